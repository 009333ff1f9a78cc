"""What an HC-SR04 hears.

At 40 kHz a room is a hall of mirrors. A wall echoes only from the foot of its perpendicular, so it is lost
once that point is outside the beam. A right-angled corner, an edge and a round thing echo from any side.
The sensor reports the nearest echo whose level, in decibels over its threshold, is above zero:

    SOURCE_DB − 20·log₁₀(d) − ABSORPTION_DB_M·d − BEAM_DB·(angle / half cone)² + 10·k·log₁₀(r / (r + d))

`r` is the reflector's radius, and `k` the number of ways in which it curves: 0, 1 for a post, 2 for a ball.
Echoes that bounce twice between distant surfaces, and soft things that swallow sound, are not modelled.
"""

import cmath
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from schemas.description import Ranges
from schemas.shapes import Shape
from sim import scenery

# These two fit the tests that G. Dyrkacz reports in HC-SR04-beam-tests: with a 30° cone, a 9 cm post is heard
# up to 25° off the axis at 0.6 m, and not at all beyond 2.3 m. A wall is then lost past 23° at 2 m, and past
# 34° at 0.3 m.
SOURCE_DB, BEAM_DB = 30.4, 7.8
ABSORPTION_DB_M = 2.6  # Of room air at 40 kHz, there and back.
FLICKER_DB = 1.0  # From ping to ping, so that an echo at the beam's rim comes and goes.
VERTICAL_HALF_RAD = math.radians(6.5)  # From the same report. Something lower than this passes under it.
NARROWEST_CONE_DEG = 1.0  # A cone of no width would hear nothing.
EDGE_RADIUS_M = 0.002  # Of a door's jamb or a cupboard's edge, which is then heard within about a metre.
PROBES = 0.005 * np.exp(1j * math.tau * (np.arange(16) + 0.5) / 16)
"""Round a point. The share of them that lie in a solid tells an edge from a flush joint or a corner."""
EDGE_SHARE, CORNER_SHARE = 7 / 16, 12 / 16
CURVATURES = {"cylinder": 1, "sphere": 2, "box": 1}  # A small cube scatters much as a post does.
WIDEST = 3.0  # Half cones. By the equation, nothing further off the axis is heard at any distance.


class PointReflector(NamedTuple):
    """An edge, a corner or a round thing, which echoes to any side."""

    at: complex
    radius_m: float
    curvature: int
    """The `k` above."""
    top_m: float


class Reflectors:
    """The surfaces of a world. Points on the floor are complex numbers."""

    def __init__(self, fixed: Sequence[Shape]) -> None:
        boxes = [shape for shape in fixed if shape.form == "box"]
        corners = np.array([scenery.corners(box) for box in boxes], complex).reshape(-1, 4)
        self._starts, sides = corners.ravel(), (np.roll(corners, -1, axis=1) - corners).ravel()
        self._lengths_m, self._along = abs(sides), sides / abs(sides)
        self._tops_m = np.repeat([_top_m(box) for box in boxes], 4)
        self._points = [*self._joints(boxes), *(point(shape) for shape in fixed if shape.form != "box")]
        self._index_points()

    def _index_points(self) -> None:
        self._centres = np.array([each.at for each in self._points], complex)
        self._radii_m = np.array([each.radius_m for each in self._points])

    def add(self, post: Shape) -> None:
        """One more round thing that stays where it is."""
        self._points.append(point(post))
        self._index_points()

    def echoes(
        self,
        sensor: Sequence[float],
        axis: tuple[float, float],
        ranges: Ranges,
        loose: Sequence[PointReflector],
        flicker: float,
    ) -> list[complex]:
        """The way over the floor to each echo that is in range and loud enough, nearest first.

        Something may hide it.
        `sensor` is x, y and z, `axis` its yaw and its pitch upwards, and `flicker` a standard normal draw.
        """
        at, (yaw_rad, pitch_rad) = complex(*sensor[:2]), axis
        half_rad, ahead = math.radians(max(ranges.cone_deg, NARROWEST_CONE_DEG) / 2), cmath.rect(1, yaw_rad)
        slope, heard = math.tan(pitch_rad - VERTICAL_HALF_RAD), []
        for way, curved_db, top_m in self._candidates(at, ahead, WIDEST * half_rad, ranges.max_m, loose):
            distance_m = max(abs(way), 1e-6)
            level_db = SOURCE_DB + FLICKER_DB * flicker - BEAM_DB * (cmath.phase(way / ahead) / half_rad) ** 2
            level_db += curved_db - 20 * math.log10(distance_m) - ABSORPTION_DB_M * distance_m
            if level_db > 0 and distance_m < ranges.max_m and top_m >= sensor[2] + distance_m * slope:
                heard.append(way)
        return sorted(heard, key=abs)

    def _candidates(
        self, at: complex, ahead: complex, within_rad: float, within_m: float, loose: Sequence[PointReflector]
    ) -> Iterator[tuple[complex, float, float]]:
        """The way to each reflector that is roughly ahead, what its curve loses, and its top."""
        ways, least = (self._centres - at) / ahead, math.cos(min(within_rad, math.pi))
        distances_m = abs(ways)
        (near,) = np.nonzero((ways.real >= least * distances_m) & (distances_m - self._radii_m < within_m))
        for centre, radius_m, curvature, top_m in (*(self._points[index] for index in near.tolist()), *loose):
            way = centre - at
            if curvature:
                way *= 1 - min(radius_m / max(abs(way), 1e-6), 0.999)
            yield way, 10 * curvature * math.log10(radius_m / (radius_m + abs(way))), top_m
        local = (at - self._starts) / self._along
        for side in np.nonzero((local.imag < 0) & (local.real > 0) & (local.real < self._lengths_m))[
            0
        ].tolist():
            yield -1j * local.item(side).imag * self._along.item(side), 0.0, self._tops_m.item(side)

    def _joints(self, boxes: Sequence[Shape]) -> Iterator[PointReflector]:
        """The boxes' bare edges, and the right-angled corners that they make with each other."""
        points, tops_m = [self._starts], [self._tops_m]
        for start, along, length_m, top_m in zip(
            self._starts, self._along, self._lengths_m, self._tops_m, strict=True
        ):
            first = (self._starts - start) / along
            last = first + self._lengths_m * self._along / along
            crosses = (first.imag < 1e-6) & (last.imag > -1e-6) & (last.imag - first.imag > 1e-3)
            first, last = first[crosses], last[crosses]
            along_m = (first + (last - first) * first.imag / (first.imag - last.imag)).real
            on_it = (along_m > 0) & (along_m < length_m)
            points.append(start + along * along_m[on_it])
            tops_m.append(np.minimum(self._tops_m[crosses][on_it], top_m))
        joints, joint_tops_m = np.concatenate(points), np.concatenate(tops_m)
        solid = np.zeros((len(joints), len(PROBES)), bool)
        for box in boxes:
            centre, (length_m, width_m, _) = complex(*box.at_m[:2]), box.size_m
            near = (abs(joints - centre) < length_m + width_m) & (joint_tops_m <= _top_m(box))
            local = (joints[near, None] + PROBES - centre) * np.exp(-1j * box.yaw_rad)
            solid[near] |= (abs(local.real) < length_m / 2) & (abs(local.imag) < width_m / 2)
        for joint, top_m, share in zip(joints, joint_tops_m, solid.mean(axis=1), strict=True):
            if share < EDGE_SHARE or share == CORNER_SHARE:
                yield PointReflector(
                    complex(joint), EDGE_RADIUS_M, 1 if share < EDGE_SHARE else 0, float(top_m)
                )


def _top_m(shape: Shape) -> float:
    return shape.at_m[2] + shape.size_m[2] / 2


def point(shape: Shape, at_m: Sequence[float] | None = None) -> PointReflector:
    """A small or round shape, which may have moved to `at_m`."""
    x, y, z = at_m or shape.at_m
    return PointReflector(complex(x, y), shape.size_m[0] / 2, CURVATURES[shape.form], z + shape.size_m[2] / 2)
