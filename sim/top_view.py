"""Draws a run from above: the world, the trail and the robot, quickly enough for every frame of a video."""

import itertools
import math
from collections.abc import Collection, Sequence

import cv2
import numpy as np

from schemas.robots.anatomy import Chassis
from schemas.shapes import Shape
from schemas.sightings import MARKER_DIAMETER_M
from schemas.world import Point, Truth, World
from sim import scenery

MARGIN_M = 0.6  # Round the world, enough for a place's circle.
TRAIL_STEP_M = 0.06  # A closer trail would show the body's sway.
SUBPIXEL_BITS = 4  # OpenCV draws at this many bits of a pixel.
CORNERS = np.array(list(itertools.product((-0.5, 0.5), repeat=3)))
PAPER = (0.96, 0.95, 0.92)
INK = (0.2, 0.2, 0.22)
TRAIL = (0.25, 0.5, 0.85)
AGENT_COLOURS = {"attractive": (0.15, 0.6, 0.3), "repulsive": (0.8, 0.15, 0.15), "neutral": (0.5, 0.5, 0.5)}


def _rgb(colour: Sequence[float]) -> list[int]:
    return [round(255 * part) for part in colour]


class TopView:
    """A square picture, with x to the right, that fits the world and all of the trail."""

    def __init__(self, world: World, chassis: Chassis, side_px: int) -> None:
        from schemas.robots.kinematics import Kinematics

        self._world, self._base, self._side_px = world, chassis.base, side_px
        self._kinematics = Kinematics(chassis)
        self._trail: list[Point] = []
        self._lost: Collection[str]
        things = [thing.at for things in (world.agents, world.objects, world.places) for thing in things]
        ends = [(at.real, at.imag) for box in scenery.walls(world) for at in scenery.corners(box)]
        corners = np.array([world.start.at, *things, *ends])
        self._low, self._high = corners.min(axis=0), corners.max(axis=0)

    def visit(self, world: World, truth: Truth, lost: Collection[str]) -> None:
        """Extends the trail. `lost` are the links that have broken off."""
        self._world, self._lost = world, lost
        here = truth.pose.x_m, truth.pose.y_m
        if not self._trail or math.dist(here, self._trail[-1]) > TRAIL_STEP_M:
            self._trail.append(here)
            self._low, self._high = np.minimum(self._low, here), np.maximum(self._high, here)

    def draw(self, truth: Truth) -> np.ndarray:
        span_m = (self._high - self._low).max() + 2 * MARGIN_M
        return self._paint(truth, (self._low + self._high) / 2, span_m, (self._side_px, self._side_px))

    def close_up(self, truth: Truth, size_px: tuple[int, int]) -> np.ndarray:
        return self._paint(truth, np.array([truth.pose.x_m, truth.pose.y_m]), 4 * self._base.front_m, size_px)

    def _paint(self, truth: Truth, centre: np.ndarray, span_m: float, size_px: tuple[int, int]) -> np.ndarray:
        world = self._world
        self._centre, self._px_m, self._middle_px = centre, size_px[0] / span_m, np.divide(size_px, 2)
        self._picture = np.empty((size_px[1], size_px[0], 3), np.uint8)
        cv2.rectangle(self._picture, (0, 0), size_px, _rgb(PAPER), cv2.FILLED)
        for place in world.places:
            self._disc(place.at, 2 * place.radius_m, np.average([place.colour, PAPER], 0, (1, 5)).tolist())
            self._disc(place.at, MARKER_DIAMETER_M, place.colour)
        for box in scenery.walls(world):
            self._box(box, INK if box.colour == world.wall_colour else box.colour)
        for place in world.places:
            self._label(place.at, place.name, -place.radius_m)  # Clear of a delivered object's name.
        if self._trail:
            trail = [self._pixels(self._trail)]
            cv2.polylines(self._picture, trail, False, _rgb(TRAIL), 1, cv2.LINE_AA, SUBPIXEL_BITS)
        for agent in world.agents:
            self._disc(agent.at, agent.diameter_m, AGENT_COLOURS[agent.kind])
            self._label(agent.at, agent.kind)
        self._draw_robot(truth)
        for item, frame in zip(world.objects, truth.frames[1:], strict=True):
            self._disc(frame[:2], item.width_m, item.colour)
            self._label(frame[:2], item.name)
        return self._picture

    def parts(self, truth: Truth) -> list[tuple[Shape, np.ndarray]]:
        """Each shape that the robot still has, with its pose as a matrix."""
        kinematics = self._kinematics
        poses = kinematics.place(truth.frames[0], truth.angles_rad).as_matrix()
        rows = zip(kinematics.owners, kinematics.shapes, poses, strict=True)
        return [(shape, pose) for link, shape, pose in rows if link not in self._lost]

    def _draw_robot(self, truth: Truth) -> None:
        """Each shape as the outline of its box, the lowest first."""
        for shape, pose in sorted(self.parts(truth), key=lambda pair: pair[1][2, 3]):
            if shape.form == "sphere":
                self._disc(pose[:2, 3].tolist(), shape.size_m[0], shape.colour)
            else:
                corners = (CORNERS * shape.size_m) @ pose[:2, :3].T + pose[:2, 3]
                outline = cv2.convexHull(self._pixels(corners))
                cv2.fillConvexPoly(self._picture, outline, _rgb(shape.colour), cv2.LINE_AA, SUBPIXEL_BITS)

    def _pixels(self, points: Sequence[Sequence[float]], bits: int = SUBPIXEL_BITS) -> np.ndarray:
        offsets = (np.array(points) - self._centre) * (self._px_m, -self._px_m)
        return ((offsets + self._middle_px) * (1 << bits)).astype(np.int32)

    def _box(self, box: Shape, colour: Sequence[float]) -> None:
        outline = self._pixels([(corner.real, corner.imag) for corner in scenery.corners(box)])
        cv2.fillConvexPoly(self._picture, outline, _rgb(colour), cv2.LINE_AA, SUBPIXEL_BITS)

    def _disc(self, at: Sequence[float], diameter_m: float, colour: Sequence[float]) -> None:
        centre, radius = (
            self._pixels([at])[0].tolist(),
            round(diameter_m * self._px_m * (1 << SUBPIXEL_BITS) / 2),
        )
        cv2.circle(self._picture, centre, radius, _rgb(colour), cv2.FILLED, cv2.LINE_AA, SUBPIXEL_BITS)

    def _label(self, at: Sequence[float], text: str, above_m: float = 0.13) -> None:
        x, y = self._pixels([(at[0], at[1] + above_m)], 0)[0].tolist()
        cv2.putText(self._picture, text, (x - 3 * len(text), y), cv2.FONT_HERSHEY_SIMPLEX, 0.45, _rgb(INK))
