"""Keeps dead reckoning true by the walls and markers that the robot sees again: an extended Kalman filter.

Its state is the error of the pose (x, y, heading), the gyro's drift and the odometer's error with and
without a load, and then the landmarks: a direction for each family of walls that are square to one another,
an offset for each wall, and x and y for each marker. A house's walls are nearly all of one family, so even a
new one corrects the heading.
"""

import cmath
import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from actors.decision.navigation.wall_lines import Stretch

X, Y, HEADING, DRIFT, SCALE, LOADED_SCALE, LANDMARKS = range(7)  # The last is where those begin.
QUARTER_RAD = math.pi / 2
MAX_STATES = 400  # Twice what a house of eight rooms takes. Beyond it, landmarks are no longer added.
UNKNOWN = 100.0  # The variance of a new landmark, before its first measurement.

# Standard deviations of dead reckoning, which grow as the root of the metres, radians or seconds.
SLIP_PER_M, SLIP_PER_RAD = 0.04, 0.025  # In metres. A walker's pivot is not quite on the spot.
GYRO_PER_S = GYRO_PER_RAD = math.radians(0.1)
DRIFT_RAD_S = math.radians(0.015)  # Of a calibrated gyro. It is steady, and so can be learned.
SCALE_SHARE = 0.05  # Of an odometer, likewise.
LOADED_SHARE = 0.04  # What a load adds to that, as it makes wheels or feet slip.
VEER_PER_M = VEER_PER_RAD = math.radians(4)  # With no IMU.

# Of one measurement. They are generous, since successive pictures err alike.
WALL_M, WALL_PER_M2, ECHO_SHARE = 0.07, 0.08, 0.02
WALL_RAD, WALL_RAD_PER_M = math.radians(2), math.radians(3)
MARKER_M, MARKER_SHARE, MARKER_RAD = 0.06, 0.12, math.radians(3)

GATE = 2.5  # A measurement further than so many standard deviations from a landmark is of something else.
FAMILY_RAD = math.radians(9)
SAME_WALL_M, OVERLAP_M = 0.5, 0.4  # Across a wall, and beyond its known ends.
NEW_WALL_M = 0.45  # A shorter stretch may be of a known wall, but is not learned.
SAME_WALL_SPREAD_M = 0.1  # However rough a measurement, it is matched as strictly as this.
FAMILY_SHARE = 0.2  # A family that is seen less may be a slanted table, or only noise.
MARKER_REACH_M = 2.5
SLIPPED_SIGHTINGS, SLIPPED_M = 4, 1.5
"""A marker that is out of place so many times running shows that the robot has slipped, if by less than this.
Otherwise it is the marker that was moved."""


class Correction(NamedTuple):
    """To be added to the pose."""

    shift: complex
    turn_rad: float


@dataclass
class _Wall:
    family: int
    quarters: int
    """From its family's direction to its normal."""
    offset: int
    """The index of its distance from `anchor`, along its normal."""
    anchor: complex
    right_m: float = 0.0
    left_m: float = 0.0
    """Its known ends, from `anchor`."""


class _Measurement(NamedTuple):
    """A quantity that would be zero if the state were right, and its gradient by the states' indices."""

    value: float
    gradient: dict[int, float]
    deviation: float


class Localiser:
    """Tell it each movement and what is seen, and then `take` the correction."""

    def __init__(self) -> None:
        self._covariance = np.diag([0, 0, 0, DRIFT_RAD_S, SCALE_SHARE, LOADED_SHARE]) ** 2
        self._state = np.zeros(len(self._covariance))
        self._families: Counter[int] = Counter()  # By index, how often each was seen.
        self._walls: list[_Wall] = []
        self._markers: dict[str, int] = {}
        self._misplaced = 0

    def move(
        self, moved: complex, turned_rad: float, elapsed_s: float, has_imu: bool, is_loaded: bool
    ) -> None:
        jacobian, loaded = np.eye(LANDMARKS), moved if is_loaded else 0j
        jacobian[X, HEADING:] = -moved.imag, 0, moved.real, loaded.real
        jacobian[Y, HEADING:] = moved.real, 0, moved.imag, loaded.imag
        jacobian[HEADING, DRIFT] = elapsed_s if has_imu else 0.0
        covariance = self._covariance
        covariance[:LANDMARKS] = jacobian @ covariance[:LANDMARKS]
        covariance[:, :LANDMARKS] = covariance[:, :LANDMARKS] @ jacobian.T
        self._state[:DRIFT] += jacobian[:DRIFT, DRIFT:] @ self._state[DRIFT:LANDMARKS]
        for axis in (X, Y):
            covariance[axis, axis] += SLIP_PER_M**2 * abs(moved) + SLIP_PER_RAD**2 * abs(turned_rad)
        if has_imu:
            covariance[HEADING, HEADING] += GYRO_PER_S**2 * elapsed_s + GYRO_PER_RAD**2 * abs(turned_rad)
        else:
            covariance[HEADING, HEADING] += VEER_PER_M**2 * abs(moved) + VEER_PER_RAD**2 * abs(turned_rad)

    def take(self) -> Correction:
        """What has been learned of the pose since the last call."""
        x, y, turn_rad = self._state[:3].tolist()
        self._state[:3] = 0
        return Correction(complex(x, y), turn_rad)

    def see_wall(self, stretch: Stretch, camera_at: complex) -> None:
        normal_rad = cmath.phase(stretch.normal)
        if (family := self._family_of(stretch)) is None:
            return
        self._families[family] += 1
        if self._families[family] < FAMILY_SHARE * self._families.total():
            return
        quarters = round((normal_rad - self._state[family]) / QUARTER_RAD) % 4
        off_rad = math.remainder(normal_rad + self._state[HEADING] - self._state[family], QUARTER_RAD)
        deviation_rad = WALL_RAD + WALL_RAD_PER_M * abs(stretch.foot(camera_at))
        self._fuse(_Measurement(off_rad, {HEADING: 1, family: -1}, deviation_rad))
        fits = [
            (self._surprise(gap._replace(deviation=SAME_WALL_SPREAD_M)), gap, wall)
            for wall in self._walls
            if (wall.family, wall.quarters) == (family, quarters) and self._overlaps(wall, stretch)
            if abs((gap := self._gap(wall, stretch, camera_at)).value) < SAME_WALL_M
        ]
        if fits and (best := min(fits, key=lambda fit: fit[0]))[0] < GATE:
            _, gap, wall = best
        elif len(self._state) < MAX_STATES and abs(stretch.end - stretch.start) >= NEW_WALL_M:
            self._walls.append(wall := _Wall(family, quarters, self._add(0.0), stretch.middle))
            gap = self._gap(wall, stretch, camera_at)
        else:
            return
        self._fuse(gap)
        right_m, left_m = self._ends_m(wall, stretch)
        wall.right_m, wall.left_m = min(wall.right_m, right_m), max(wall.left_m, left_m)

    def see_marker(self, name: str, at: complex, camera_at: complex) -> None:
        """`at` is where dead reckoning puts it."""
        if abs(at - camera_at) > MARKER_REACH_M:
            return
        if name not in self._markers:
            self._markers[name] = self._add(at.real)
            self._add(at.imag)
        index = self._markers[name]
        gaps = [self._marker_gap(index, at, camera_at, across) for across in (False, True)]
        self._misplaced = self._misplaced + 1 if max(map(self._surprise, gaps)) > GATE else 0
        if self._misplaced >= SLIPPED_SIGHTINGS:
            off_m = math.hypot(*(gap.value for gap in gaps))
            doubted = [X, Y] if off_m < SLIPPED_M else [index, index + 1]
            self._covariance[doubted, doubted] += UNKNOWN
            self._misplaced = 0
        if not self._misplaced:
            for across in (False, True):
                self._fuse(self._marker_gap(index, at, camera_at, across))

    def _family_of(self, stretch: Stretch) -> int | None:
        """The commonest that it fits, or a new one."""
        normal_rad = cmath.phase(stretch.normal)
        within_rad = FAMILY_RAD + math.sqrt(self._covariance[HEADING, HEADING])
        for family, _ in self._families.most_common():
            if abs(math.remainder(normal_rad - self._state[family], QUARTER_RAD)) < within_rad:
                return family
        if abs(stretch.end - stretch.start) < NEW_WALL_M:
            return None
        return self._add(normal_rad)

    def _normal(self, wall: _Wall) -> complex:
        return cmath.rect(1, self._state[wall.family] + wall.quarters * QUARTER_RAD)

    def _ends_m(self, wall: _Wall, stretch: Stretch) -> tuple[float, float]:
        normal = self._normal(wall)
        return ((stretch.start - wall.anchor) / normal).imag, ((stretch.end - wall.anchor) / normal).imag

    def _overlaps(self, wall: _Wall, stretch: Stretch) -> bool:
        right_m, left_m = self._ends_m(wall, stretch)
        return right_m < wall.left_m + OVERLAP_M and left_m > wall.right_m - OVERLAP_M

    def _gap(self, wall: _Wall, stretch: Stretch, camera_at: complex) -> _Measurement:
        """From the wall to the stretch's middle."""
        normal, way = self._normal(wall), stretch.middle - camera_at
        local = (self._corrected(stretch.middle, camera_at) - wall.anchor) / normal
        gradient = _by_pose(normal, way) | {wall.family: local.imag, wall.offset: -1}
        share = ECHO_SHARE if stretch.is_ranged else WALL_PER_M2 * abs(way)
        deviation_m = WALL_M + share * abs((way / normal).real)
        return _Measurement(local.real - self._state[wall.offset], gradient, deviation_m)

    def _marker_gap(self, index: int, at: complex, camera_at: complex, across: bool) -> _Measurement:
        """Along the line of sight, or across it."""
        way = at - camera_at
        axis = cmath.rect(1, cmath.phase(way) + (QUARTER_RAD if across else 0))
        gap = (self._corrected(at, camera_at) - complex(*self._state[index : index + 2])) / axis
        gradient = _by_pose(axis, way) | {index: -axis.real, index + 1: -axis.imag}
        return _Measurement(
            gap.real, gradient, MARKER_M + abs(way) * (MARKER_RAD if across else MARKER_SHARE)
        )

    def _corrected(self, point: complex, camera_at: complex) -> complex:
        x, y, turn_rad = self._state[:3].tolist()
        return point + complex(x, y) + 1j * turn_rad * (point - camera_at)

    def _add(self, value: float) -> int:
        self._state, self._covariance = np.append(self._state, value), np.pad(self._covariance, (0, 1))
        self._covariance[-1, -1] = UNKNOWN
        return len(self._state) - 1

    def _spread(self, measurement: _Measurement) -> tuple[np.ndarray, float]:
        """Its covariance with the state, and its variance."""
        indices, slopes = list(measurement.gradient), list(measurement.gradient.values())
        with_state = self._covariance[:, indices] @ slopes
        return with_state, float(with_state[indices] @ slopes) + measurement.deviation**2

    def _surprise(self, measurement: _Measurement) -> float:
        """In standard deviations."""
        return abs(measurement.value) / math.sqrt(self._spread(measurement)[1])

    def _fuse(self, measurement: _Measurement) -> None:
        with_state, variance = self._spread(measurement)
        self._state -= with_state * measurement.value / variance
        self._covariance -= np.outer(with_state, with_state) / variance


def _by_pose(axis: complex, way: complex) -> dict[int, float]:
    """How a point that is seen at the end of `way` moves along `axis` with the pose."""
    return {X: axis.real, Y: axis.imag, HEADING: (1j * way / axis).real}
