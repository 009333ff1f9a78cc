"""How far the floor reaches in each direction, from one picture.

The camera is level, so whatever is taller than it crosses the horizon. Down from there, the first edge in a
column is that thing's foot, and its row gives its distance. Tiles, rugs and shadows lie below the foot, and
so are no obstacle. But that edge may be a pattern or a skirting board, with the foot lower down. So the floor
counts as free only as far as it keeps the hue that it has at the robot's feet. Between the two it is in
doubt, and left to the range sensors.
"""

import cmath
import math
from typing import NamedTuple

import cv2
import numpy as np

from actors.decision.navigation.dead_reckoning import SensorPose
from schemas.description import Camera
from schemas.media import Image

WIDTH_PX = 160  # Rows are counted as in a picture this wide.
COLUMNS = 40  # Each averages several of the picture's, and so most of their noise.
EDGE_LEVELS = 8.0  # Of 255, between two colours: five times that noise.
ONSET_SHARE = 0.3  # Of an edge's contrast, at the row where it begins.
ABOVE_HORIZON_PX = 3  # The search starts this high, in case the camera is not quite level.
ROW_ERROR_PX = 1.2  # Half a pixel, and the IMU's noise.
FAR_M = 30.0  # Stands for a foot at the horizon.
UNDERFOOT_ROWS = 8  # At the bottom of the picture, which show the floor's colour.
SHADE = 1.8  # A shadow, or another tile, may be this many times darker or lighter.
HUE_LEVELS = 10.0  # Of 255, from every such shade of the floor: another colour.
DOUBT_SHARE = 0.7  # Floor that is free for less than this share of the way to a foot ends in doubt.
SQUARE_COLUMNS, FLAT_M = 5, 0.04  # A wall is flat to within this, for so many columns to each side.


class Load(NamedTuple):
    """What the gripper holds. It fills the bottom of the picture."""

    breadth: float
    """Its width over its distance from the camera."""
    floor_rgb: np.ndarray
    """The floor's colour before it was picked up, in case it hides all the floor underfoot."""


class FloorScan(NamedTuple):
    """A value for each column, from right to left. It is NaN where the picture does not tell."""

    sensors: SensorPose
    bearings_rad: np.ndarray
    distances_m: np.ndarray
    free_m: np.ndarray
    """The floor is surely free this far, in the column and in those beside it."""
    doubts_m: np.ndarray
    """Where something of another colour begins, well short of the foot."""
    error_per_m2: float
    """A distance may be wrong by this much times its square."""
    floor_rgb: np.ndarray

    @property
    def feet(self) -> np.ndarray:
        """Where the floor ends, as points on the map."""
        return self.points(self.distances_m)

    def points(self, distances_m: np.ndarray) -> np.ndarray:
        """On the map, at these distances along the columns."""
        return self.sensors.at + distances_m * np.exp(1j * (self.sensors.heading_rad + self.bearings_rad))

    def square_wall_m(self) -> float:
        """The distance to a flat wall that stands square across the way, or NaN."""
        ahead = slice(COLUMNS // 2 - SQUARE_COLUMNS, COLUMNS // 2 + SQUARE_COLUMNS)
        depths_m = self.distances_m[ahead] * np.cos(self.bearings_rad[ahead])
        return float(depths_m.mean()) if np.ptp(depths_m) < FLAT_M else math.nan

    def locate(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each point's distance and column. One that is out of view gets an outer column."""
        ways = (points - self.sensors.at) * cmath.rect(1, -self.sensors.heading_rad)
        return abs(ways), np.searchsorted(
            (self.bearings_rad[1:] + self.bearings_rad[:-1]) / 2, np.angle(ways)
        )

    def sees_past(self, points: np.ndarray) -> np.ndarray:
        """Whether there is free floor at each point."""
        distances_m, columns = self.locate(points)
        return distances_m < self.free_m[columns]


def scan(image: Image, camera: Camera, sensors: SensorPose, load: Load | None = None) -> FloorScan:
    """`sensors` is the camera's pose as it took the picture. Its strips are by colour, row and column."""
    rows, focal = round(image.height_px * WIDTH_PX / image.width_px), camera.focal_px(WIDTH_PX)
    rgb = np.frombuffer(image.rgb, np.uint8).reshape(image.height_px, image.width_px, 3)
    left = (np.arange(COLUMNS) + 0.5 - COLUMNS / 2) * WIDTH_PX / COLUMNS / focal
    horizons = rows / 2 + focal * (sensors.pitch_rad + sensors.roll_rad * left)
    top = min(max(int(min(horizons[0], horizons[-1])) - 2 * ABOVE_HORIZON_PX, 0), rows // 2)
    below = cv2.resize(rgb, (COLUMNS, rows), interpolation=cv2.INTER_AREA)[top:, ::-1]
    strips, rows, horizons = (
        np.ascontiguousarray(below.transpose(2, 0, 1), np.float32),
        len(below),
        horizons - top,
    )
    drops_px = _first_edges(strips, horizons - ABOVE_HORIZON_PX) - horizons
    behind_it = abs(left) < (load.breadth if load else 0.0)
    floor_rgb = (
        load.floor_rgb if load and behind_it.all() else _commonest(strips[:, -UNDERFOOT_ROWS:, ~behind_it])
    )
    is_floor = _is_shade_of(floor_rgb, strips)
    if load:  # Its top hides any foot below it, and would pass for one. So a foot must have floor under it.
        under = np.fmax(drops_px + horizons, 0).astype(int) + np.arange(1, 3)[:, None]
        drops_px[behind_it & ~is_floor[np.minimum(under, rows - 1), np.arange(COLUMNS)].all(axis=0)] = np.nan
        is_floor[:, behind_it] = True
    is_other = ~(is_floor[1:] | is_floor[:-1])  # A single row may be grout.
    floor_drops_px = np.where(is_other.any(axis=0), rows - is_other[::-1].argmax(axis=0), 0) - horizons
    scale_m = focal * camera.height_m * np.hypot(1, left)
    distances_m, floor_m = scale_m / np.maximum([drops_px, floor_drops_px], scale_m / FAR_M)
    lowest_px = np.maximum(np.maximum(drops_px, floor_drops_px), 0)
    surely_m = np.concatenate([[np.nan], scale_m / (lowest_px + ROW_ERROR_PX), [np.nan]])
    free_m = np.minimum(np.minimum(surely_m[:-2], surely_m[2:]), surely_m[1:-1])
    doubts_m = np.where(floor_m < DOUBT_SHARE * np.fmin(distances_m, FAR_M), floor_m, np.nan)
    error_per_m2 = ROW_ERROR_PX / focal / camera.height_m
    return FloorScan(sensors, np.arctan(left), distances_m, free_m, doubts_m, error_per_m2, floor_rgb)


def _commonest(strips: np.ndarray) -> np.ndarray:
    """The colour of middling brightness. It is never quite black."""
    pixels = strips.reshape(3, -1)
    return pixels[:, np.argsort(pixels[1], kind="stable")[pixels.shape[1] // 2]] + 1


def _squared(colours: np.ndarray) -> np.ndarray:
    """The squared length of each."""
    red, green, blue = colours * colours
    return red + green + blue


def _is_shade_of(floor: np.ndarray, strips: np.ndarray) -> np.ndarray:
    pixels = strips.reshape(3, -1)
    shades = np.minimum(np.maximum(floor / (floor @ floor) @ pixels, 1 / SHADE), SHADE)
    return _squared(pixels - floor[:, None] * shades).reshape(-1, COLUMNS) < HUE_LEVELS**2


def _first_edges(strips: np.ndarray, from_rows: np.ndarray) -> np.ndarray:
    """In each column, the top of the first row of a new colour. Shading changes too slowly to count."""
    columns = np.arange(COLUMNS)
    pairs = (strips[:, :-1] + strips[:, 1:]) / 2
    steps = _squared(pairs[:, 3:-1] - pairs[:, :-4]) > EDGE_LEVELS**2
    steps &= np.arange(len(steps))[:, None] + 3 >= from_rows
    above = steps.argmax(axis=0)
    below = above + np.arange(2, 6)[:, None]
    contrasts = np.sqrt(_squared(strips[:, below, columns] - pairs[:, None, above, columns]))
    begun = contrasts >= np.maximum(ONSET_SHARE * contrasts.max(axis=0), EDGE_LEVELS)
    return np.where(steps.any(axis=0), below[begun.argmax(axis=0), columns], np.nan)
