"""The geometry, in metres, of the two views from above: the simulated room, and the robot's own map."""

import cmath
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from actors.console import drawings
from schemas.floor_map import FloorMap
from schemas.world import Scene

LEAST_SPAN_M = 2.0
MARGIN_M = 0.4
GROWTH_M = 0.5  # The view grows by such steps, so that it does not swim as the robot walks.
LABELS_HIGH = 17  # So many lines of text fit in a view.
ASPECT = 1.5  # Of a usual view, its width over its height.
TRAIL_POINTS = 600


class Window(NamedTuple):
    """An SVG `viewBox`, in which y points down, and the size of text that suits it."""

    box: str
    text_m: float


def window(points: Iterable[complex]) -> Window:
    """One that holds all these points."""
    corners = np.array([(point.real, -point.imag) for point in points])
    low = np.floor((corners.min(axis=0) - MARGIN_M) / GROWTH_M) * GROWTH_M
    high = np.ceil((corners.max(axis=0) + MARGIN_M) / GROWTH_M) * GROWTH_M
    size = np.maximum(high - low, LEAST_SPAN_M)
    box = " ".join(f"{number:g}" for number in (*(low + high - size) / 2, *size))
    return Window(box, round(max(size[0] / ASPECT, size[1]) / LABELS_HIGH, 3))


def room(scene: Scene, trail: Iterable[complex]) -> Window:
    """It holds everything that stands in the world, and the robot's recent trail."""
    points = [complex(*scene.world.start.at), *list(trail)[-TRAIL_POINTS:]]
    for shape in (*scene.fixed, *scene.objects):
        reach = cmath.rect(shape.size_m[0] / 2, shape.yaw_rad)
        points += [complex(*shape.at_m[:2]) + reach, complex(*shape.at_m[:2]) - reach]
    return window(points)


def trail(points: Iterable[complex]) -> str:
    return " ".join(f"{point.real:.2f},{-point.imag:.2f}" for point in list(points)[-TRAIL_POINTS:])


def known(floor: FloorMap) -> Window:
    corner = complex(*floor.corner_m)
    size = complex(floor.columns, len(floor.cells) // (floor.columns or 1)) * floor.cell_m
    return window([corner, corner + size, *(complex(*thing.at_m) for thing in floor.things)])


def cells(floor: FloorMap, state: int) -> str:
    """A path of the map's cells that are in this state, each a unit square."""
    return drawings.cells(np.frombuffer(floor.cells, np.uint8).reshape(-1, floor.columns or 1) == state)
