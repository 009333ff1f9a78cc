"""The robot's memory of what stands on the floor: the feet that the camera saw, and the echoes that it heard.

Ultrasound gets no echo from a slanted wall, so silence proves nothing. What the camera saw is forgotten only
when it sees floor there, and an echo only by that, or when the same ping no longer hears it.
"""

import cmath
import math
from collections.abc import Sequence

import numpy as np

from actors.decision.navigation.coverage import TRODDEN, Coverage
from actors.decision.navigation.dead_reckoning import SensorPose
from actors.decision.navigation.floor_scan import COLUMNS, FloorScan
from schemas.base import MobileBase

SPACING_M = 0.04  # It keeps one mark in a square of this side.
SIGHT_M = 2.4  # Further off, one row of the picture spans half a metre of floor.
SURE_M = 1.2  # A mark made from further off may shut a doorway, so the reflex does not heed it.
KEPT_M = 25.0  # From the robot: more than across a house.
NEAR_M = 1.0  # Beyond its sensors, what steering and the reflex attend to.
RECENT_M = 4.0  # After walking this far, dead reckoning has drifted too much to dodge by an old mark.
HIDDEN_SHARE = 0.2  # Of the picture's columns.
CARRIED_M = 1.5  # Marks made within so short a walk move with the robot when its position is corrected.

ECHO_SHARE = 0.95  # A reading above this share of a sensor's range is taken for no echo.
FLOOR_SHARE = 0.65  # A tilted laser that has dropped this share of its height has met the floor.
ARC_POINTS = 7
SONAR_ARC, SONAR_BEAM = 1.5, 3.0  # In cones: where an echo most likely is, and where it can be.
SAME_PING_RAD = 0.05  # A sensor that points this nearly as it did would hear the same thing again.
SAME_PING_TICKS = 3  # A reading is repeated until the next ping, and by then the sensor points elsewhere.
RANGE_ERROR_M, RANGE_ERROR_SHARE = 0.07, 0.05  # With what the robot moves while a reading is on its way.
PHANTOM_M, PHANTOM_PICTURES = 0.8, 3  # A wall so near and square to it, in so many pictures, must echo.
DISTRUST_M = 1.5  # If it does not, the camera finds no walls until the robot has walked this far.
CLOSE_M = 0.5  # So near, an echo is believed even where the camera sees floor: it may be glass.

MARK = np.dtype(
    [
        ("at", complex),
        ("from_m", float),  # How far off it was sensed.
        ("walked_m", float),  # The odometer then.
        ("axis", complex),  # For an echo, the way that its sensor pointed,
        ("invisible", bool),  # and whether the camera saw floor there.
    ]
)


class ObstacleMap:
    """Points on the floor, as complex numbers."""

    def __init__(self, base: MobileBase, coverage: Coverage) -> None:
        self._coverage = coverage
        self._ranges, self._near_m = base.ranges, NEAR_M + base.sensors_m
        self._seen, self._heard = np.zeros(0, MARK), np.zeros(0, MARK)
        self._scan: FloorScan | None = None
        self._is_floor_hidden = False
        self._walked_m = self._ahead_m = 0.0
        self._readings: dict[int, tuple[float, int]] = {}  # Each sensor's last, and its repeats.
        self._phantoms, self._distrusted_until_m = 0, -math.inf
        self._is_laser = bool(base.ranges and base.ranges.kind == "laser")
        half_rad = math.radians(base.ranges.cone_deg / 2) if base.ranges else 0.0
        self._arc_rad = half_rad * (1 if self._is_laser else SONAR_ARC)
        self._beam_rad = half_rad * (1 if self._is_laser else SONAR_BEAM) + SAME_PING_RAD
        self._arc = np.exp(1j * np.linspace(-1, 1, ARC_POINTS) * self._arc_rad)

    def see(self, scan: FloorScan) -> None:
        """A nearer look replaces a further one."""
        self._check_for_phantom(scan)
        if not self.trusts_camera:
            return
        self._scan, seen, heard = scan, self._seen, self._heard
        self._is_floor_hidden = int(np.isnan(scan.distances_m).sum()) > HIDDEN_SHARE * COLUMNS
        self._heard = heard.compress(heard["invisible"] | ~scan.sees_past(heard["at"]))
        offsets_m = abs(seen["at"] - scan.sensors.at)
        near = seen.compress(offsets_m < SIGHT_M)
        distances_m, columns = scan.locate(near["at"])
        error_m = SPACING_M + scan.error_per_m2 * near["from_m"] ** 2
        again = (abs(distances_m - scan.distances_m[columns]) < error_m) & (near["from_m"] > distances_m)
        gone = (distances_m < scan.free_m[columns]) | (again & ~np.isnan(scan.free_m[columns]))
        hit = scan.distances_m < SIGHT_M
        fresh = _thinned(near.compress(~gone), self._marks(scan.feet[hit], scan.distances_m[hit]))
        self._seen = _joined(seen.compress((offsets_m >= SIGHT_M) & (offsets_m < KEPT_M)), fresh)

    def _check_for_phantom(self, scan: FloorScan) -> None:
        """The edge of a rug or a shadow passes for a foot if no other shows, as when the camera dips."""
        wall_m = scan.square_wall_m()
        is_silent = wall_m < PHANTOM_M and self._ahead_m > wall_m + CLOSE_M
        self._phantoms = self._phantoms + 1 if is_silent else 0
        if self._phantoms >= PHANTOM_PICTURES:
            self._scan, self._distrusted_until_m = None, self._walked_m + DISTRUST_M
            self._seen = self._seen[self._seen["walked_m"] < self._walked_m - DISTRUST_M]

    @property
    def trusts_camera(self) -> bool:
        """Not for a while after it has shown a wall that is not there."""
        return self._walked_m > self._distrusted_until_m

    def hear(
        self, sensors: SensorPose, ranges_m: Sequence[float], walked_m: float, expected: np.ndarray
    ) -> None:
        """An echo from one of the `expected` points is no obstacle."""
        self._walked_m = walked_m
        if not (ranges := self._ranges):
            return
        self._ahead_m = ranges_m[len(ranges_m) // 2]
        for point in expected if len(self._heard) else ():
            self._forget_echoes_of(point)
        for index, (bearing_deg, range_m) in enumerate(zip(ranges.bearings_deg, ranges_m, strict=True)):
            before_m, repeats = self._readings.get(index, (math.nan, 0))
            self._readings[index] = range_m, (repeats := repeats + 1 if range_m == before_m else 0)
            if repeats % SAME_PING_TICKS:
                continue
            bearing = cmath.rect(1, math.radians(bearing_deg))
            axis = bearing * cmath.rect(1, sensors.heading_rad)
            if len(self._heard):
                self._forget_silent(sensors.at, axis, min(range_m, ranges.max_m))
            drop_m = -range_m * (sensors.pitch_rad * bearing.real + sensors.roll_rad * bearing.imag)
            is_floor = self._is_laser and drop_m > FLOOR_SHARE * ranges.height_m
            if 0 < range_m < ECHO_SHARE * ranges.max_m and not is_floor:
                self._mark_echo(sensors.at, axis, range_m, expected)

    def _forget_echoes_of(self, point: complex) -> None:
        """An object that is lower than the camera passes for glass, until it is known to be what echoed."""
        heard = self._heard
        offsets = (heard["at"] - point) / heard["axis"]
        is_abreast = abs(offsets.real) < RANGE_ERROR_M
        is_in_arc = abs(offsets.imag) < heard["from_m"] * 2 * self._arc_rad
        self._heard = heard.compress(~(heard["invisible"] & is_abreast & is_in_arc))

    def _forget_silent(self, sensor: complex, axis: complex, range_m: float) -> None:
        heard = self._heard
        ways = (heard["at"] - sensor) / axis
        silent = (abs(ways) < range_m - RANGE_ERROR_M) & (abs(np.angle(ways)) < self._arc_rad + SAME_PING_RAD)
        if not self._is_laser:
            silent &= abs(heard["axis"] - axis) < SAME_PING_RAD
        if silent.any():
            self._heard = heard.compress(~silent)

    def _mark_echo(self, sensor: complex, axis: complex, range_m: float, expected: np.ndarray) -> None:
        """Unless something known explains it, marks the part of its arc where the camera sees no floor."""
        ways = (np.concatenate([expected, self._seen["at"]]) - sensor) / axis
        explains = abs(abs(ways) - range_m) < RANGE_ERROR_M + RANGE_ERROR_SHARE * range_m
        explains[explains] = abs(np.angle(ways[explains])) < self._beam_rad
        if explains.any():
            if range_m < CLOSE_M:  # The reflex must then heed what explains it, however old that is.
                confirmed = explains[len(expected) :]
                self._seen["walked_m"][confirmed], self._seen["from_m"][confirmed] = self._walked_m, range_m
            return
        arc = sensor + axis * range_m * self._arc
        free = self._scan.sees_past(arc) if self._scan else np.zeros(ARC_POINTS, bool)
        invisible = bool(free.all()) and range_m < CLOSE_M
        marks = self._marks(arc if invisible else arc[~free], range_m)
        marks["axis"], marks["invisible"] = axis, invisible
        heard = self._heard
        is_lapsed = heard["invisible"] & (heard["walked_m"] < self._walked_m - RECENT_M)
        self._heard = _thinned(heard.compress(~is_lapsed & (abs(heard["at"] - sensor) < KEPT_M)), marks)

    def _marks(self, points: np.ndarray, from_m: np.ndarray | float) -> np.ndarray:
        marks = np.zeros(len(points), MARK)
        marks["at"], marks["from_m"], marks["walked_m"] = points, from_m, self._walked_m
        return marks

    def points(self, is_hopeful: bool = True, within_m: float = math.inf) -> np.ndarray:
        """Everything that a route must go round, and that was sensed from `within_m`.

        Only a fresh mark, made from near, shuts a way that was walked. One that was seen free is not shut by
        an echo, nor, if it `is_hopeful`, by a far look.
        """
        marks = _joined(self._seen, self._heard.compress(self._heard["from_m"] < SURE_M))
        marks = marks.compress(marks["from_m"] < within_m)
        is_fresh = marks["walked_m"] > self._walked_m - CARRIED_M
        is_near = marks["from_m"] < SURE_M
        is_sure = (is_near | (not is_hopeful)) & ((marks["axis"] == 0) | (marks["invisible"] & is_fresh))
        points, coverage = marks["at"], self._coverage
        return points[
            np.where(
                is_sure,
                (is_fresh & is_near) | ~coverage.was_free(points, TRODDEN),
                ~coverage.was_free(points),
            )
        ]

    def near(self, point: complex) -> np.ndarray:
        """The sure marks round `point`, relative to it. Old ones count only while the floor is hidden."""
        since_m = self._walked_m - RECENT_M
        seen_since_m = -math.inf if self._scan and self._is_floor_hidden else since_m
        sure = [
            marks["at"][(marks["walked_m"] > walked_m) & (marks["from_m"] < SURE_M)]
            for marks, walked_m in ((self._seen, seen_since_m), (self._heard, since_m))
        ]
        offsets = np.concatenate(sure) - point
        return offsets[abs(offsets) < self._near_m]

    def remembered(self, point: complex, within_m: float | None = None) -> np.ndarray:
        """Every mark round `point`, relative to it."""
        offsets = np.concatenate([self._seen["at"], self._heard["at"]]) - point
        return offsets[abs(offsets) < (within_m or self._near_m)]

    def behind(self, point: complex, heading_rad: float, back_m: float) -> np.ndarray:
        """Every mark in a base's frame. One behind it is as near as the camera's error allows."""
        marks = _joined(self._seen, self._heard)
        offsets = (marks["at"] - point) * cmath.rect(1, -heading_rad)
        errors_m = (
            (self._scan.error_per_m2 if self._scan else 0.0) * marks["from_m"] ** 2 * (marks["axis"] == 0)
        )
        return offsets + np.clip(-back_m - offsets.real, 0, errors_m)

    def clear(self, point: complex, radius_m: float) -> None:
        """Forgets the marks round a point. What is really there is soon sensed again."""
        self._seen, self._heard = (
            m.compress(abs(m["at"] - point) > radius_m) for m in (self._seen, self._heard)
        )

    def forget_doubtful(self) -> None:
        """Keeps only what was seen from near. What echoes is soon heard again."""
        self._seen = self._seen[self._seen["from_m"] < SURE_M]
        self._heard = self._heard[:0]

    def shift_recent(self, by: complex) -> None:
        """The robot's position has been corrected, and so has that of whatever it has just sensed."""
        for marks in (self._seen, self._heard):
            marks["at"][marks["walked_m"] > self._walked_m - CARRIED_M] += by


def _joined(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """As bytes, since joining records is slow. So is masking them, which is why `compress` is used."""
    return np.concatenate([first.view(np.uint8), second.view(np.uint8)]).view(MARK)


def _thinned(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """One mark to a square: the newest, unless another there is sure and it is not."""
    marks = _joined(new, old)
    marks = marks.take(np.argsort(marks["from_m"] >= SURE_M, kind="stable"))
    squares = marks["at"] / SPACING_M
    return marks.take(np.unique(np.rint(squares.real) * 2**20 + np.rint(squares.imag), return_index=True)[1])
