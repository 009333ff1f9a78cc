"""Gathers what the robot knows of the floor into one message, for display."""

import math

import cv2
import numpy as np

from actors.decision.navigation.coverage import CELL_M, CELLS
from actors.decision.state import RobotState
from schemas.floor_map import FREE, OCCUPIED, FloorMap, MappedThing
from schemas.world import Pose


def floor_map(state: RobotState) -> FloorMap:
    """Its grid is cropped to what is known."""
    coverage, pose = state.coverage, state.pose
    grid = cv2.threshold(coverage.known, 0, FREE, cv2.THRESH_BINARY)[1]
    marks = (state.map.points() - coverage.origin) / CELL_M
    grid[tuple(np.rint([marks.imag, marks.real]).astype(int).clip(0, CELLS - 1))] = OCCUPIED
    left, bottom, columns, rows = cv2.boundingRect(grid)
    corner = coverage.origin + complex(left - 0.5, bottom - 0.5) * CELL_M
    return FloorMap(
        Pose(pose.at.real, pose.at.imag, math.degrees(pose.heading_rad)),
        tuple(
            MappedThing(thing.kind, thing.name, (thing.at.real, thing.at.imag))
            for thing in (*state.objects, *state.named_places.values())
        ),
        (corner.real, corner.imag),
        CELL_M,
        columns,
        grid[bottom : bottom + rows, left : left + columns].tobytes(),
    )
