"""Notices that the legs walk and the body does not: something holds it that is too low for the ranges."""

import math
from typing import NamedTuple

import numpy as np

from actors.decision.reckoning import Reckoning
from schemas.body import Senses
from schemas.description import Description
from schemas.media import Image

STALLED_M = 0.5  # Walked, by the odometer, while something ahead stays where it is.
STRAIGHT_RAD = 0.15  # In a curve, a wall may stay at one distance.
SAME_RANGE_M = 0.15
LEVEL_DEG = 2.0  # A head that dips further may be ranging the floor.
SIDE_WALL_MARGIN = 1.5
NEAR_FLOOR_M = 1.0  # An edge no further off moves by a tenth of the focal length within `STALLED_M`.
SAME_EDGE_RAD = 0.035  # The head's rocking.
EDGE_LEVELS = 6  # Of 255.
CHANGED_LEVELS, CHANGED_SHARE = 12, 0.15  # More of the floor than this has changed: it is moving.
BUSY_SHARE = 0.3  # With edges on more of its rows, a striped floor could pass for a still one.
COLUMNS = 21
EDGE_PX = 3  # The rows over which a blurred edge rises.


class _Reading(NamedTuple):
    value: float
    advanced_m: float
    heading_rad: float


class _Witness:
    """A reading that must change as the robot walks."""

    def __init__(self, tolerance: float) -> None:
        self._tolerance = tolerance
        self._first: _Reading | None = None

    def is_still(self, value: float | None, where: Reckoning) -> bool:
        """`value` is None when it tells nothing."""
        first = self._first
        if value is None:
            self._first = None
        elif (
            first
            and abs(value - first.value) < self._tolerance
            and abs(where.heading_rad - first.heading_rad) < STRAIGHT_RAD
        ):
            return abs(where.advanced_m - first.advanced_m) > STALLED_M
        else:
            self._first = _Reading(value, where.advanced_m, where.heading_rad)
        return False


class Stall:
    """It goes only by things that are sensed to stay still, never by seeing nothing move."""

    def __init__(self, robot: Description) -> None:
        ranges, camera = robot.ranges, robot.camera
        self._max_m = 0.95 * ranges.max_m
        # A wall alongside is at a steady range too, where the front cone's edge meets it.
        half_rad, side_rad = math.radians(ranges.cone_deg / 2), math.radians(ranges.side_deg)
        self._side_share = SIDE_WALL_MARGIN * math.sin(half_rad) / math.sin(side_rad + half_rad)
        self._focal_px = camera.width_px / 2 / math.tan(math.radians(camera.field_deg / 2))
        self._first_row = round(camera.height_px / 2 + self._focal_px * camera.height_m / NEAR_FLOOR_M)
        self._columns = np.linspace(camera.width_px / 4, camera.width_px * 3 / 4, COLUMNS).astype(int)
        self.reset()

    def reset(self) -> None:
        self._range, self._edge = _Witness(SAME_RANGE_M), _Witness(SAME_EDGE_RAD * self._focal_px)
        self._view: np.ndarray | None = None
        self.noticed = False

    def feel(self, senses: Senses, where: Reckoning) -> None:
        left_m, front_m, right_m = senses.ranges_m
        ahead = 0 < front_m < self._max_m and min(left_m, right_m) > self._side_share * front_m
        telling = ahead and abs(senses.pitch_deg) < LEVEL_DEG
        self.noticed |= self._range.is_still(front_m if telling else None, where)

    def see(self, image: Image, carrying: bool, where: Reckoning) -> None:
        """What the mandibles hold stays still in the picture, and so tells nothing."""
        rgb = np.frombuffer(image.rgb, np.uint8).reshape(image.height_px, image.width_px, 3)
        view = rgb[self._first_row :, self._columns, 1].astype(np.int16)
        if (
            self._view is None
            or np.count_nonzero(abs(view - self._view) > CHANGED_LEVELS) > CHANGED_SHARE * view.size
        ):
            self._view, edge = view, None
        else:
            edge = None if carrying else self._nearest_edge(view)
        self.noticed |= self._edge.is_still(edge, where)

    def _nearest_edge(self, view: np.ndarray) -> float | None:
        """Its row, negative if it is darker below. Only an edge across the way is sure to move."""
        steps = np.sort(view[EDGE_PX:] - view[:-EDGE_PX])[:, COLUMNS // 2]
        rows = np.flatnonzero(abs(steps) > EDGE_LEVELS)
        if not 0 < len(rows) < BUSY_SHARE * len(steps):
            return None
        return math.copysign(self._first_row + rows[-1], steps[rows[-1]])
