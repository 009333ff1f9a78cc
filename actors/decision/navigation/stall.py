"""Notices that the motors run and the base does not follow: something too low for the range sensors holds it,
it has no hold on the floor, or it has tipped over."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from actors.decision.navigation.dead_reckoning import DeadReckoning
from actors.decision.navigation.obstacle_map import ECHO_SHARE
from actors.decision.task import Velocity
from schemas.base import MobileBase
from schemas.body import Odometry, Senses
from schemas.media import Image
from schemas.phrase import Phrase

STALLED_M = 0.5  # Walked, by the odometer, while something ahead stays where it is.
STRAIGHT_RAD = 0.15  # In a curve, a wall may stay at one distance.
SAME_RANGE_M = 0.15  # Above the sensor's noise and sway, and far below `STALLED_M`.
LEVEL_DEG = 2.0  # A sensor that dips further may be ranging the floor.
SIDE_WALL_MARGIN = 1.5  # On the range at which a side sensor would find a wall that runs alongside.
NEAR_FLOOR_M = 1.0  # An edge no further off moves by a tenth of the focal length within `STALLED_M`.
SAME_EDGE_RAD = 0.035  # The camera's rocking.
EDGE_LEVELS = 6  # Of 255.
CHANGED_LEVELS, CHANGED_SHARE = 12, 0.15  # More of the floor than this has changed: it is moving.
BUSY_SHARE = 0.3  # With edges on more of its rows, a striped floor could pass for a still one.
COLUMNS = 21  # Of each half of the way ahead. An edge may differ between them, as on a chequered floor.
EDGE_PX = 3  # The rows over which a blurred edge rises.
HARD_TURN_SHARE = 0.5  # Of a pivot. Less may be only the trim that keeps a lopsided robot straight.
UNTURNED_S, TURNED_RAD = 7.0, 0.7  # A body that only wriggles covers less than this in so long a hard turn.
LAGGING_SHARE, LAGGING_S = 0.1, 2.0  # Any gait gets going, and to more of what is asked, in less time.
TILTED_DEG, TILTED_S = 25.0, 2.0  # Climbing a step tilts it for less time than this.

STUCK = Phrase(
    "el cuerpo no avanza: se atoró con algo bajo, o resbala",
    "the body does not move: it is stuck on something low, or it has no hold on the floor",
)
UNTURNED = Phrase("el cuerpo no gira", "the body does not turn")
TILTED = Phrase(
    "el cuerpo está tan inclinado que no ve el camino", "the body is tilted too far to sense the way ahead"
)


class _Reading(NamedTuple):
    value: float
    advanced_m: float
    heading_rad: float


class _SteadyReading:
    """A reading that must change as the robot walks."""

    def __init__(self, tolerance: float) -> None:
        self._tolerance = tolerance
        self._first: _Reading | None = None

    def is_still(self, value: float | None, pose: DeadReckoning) -> bool:
        """`value` is None when it tells nothing."""
        first = self._first
        if value is None:
            self._first = None
        elif (
            first
            and abs(value - first.value) < self._tolerance
            and abs(pose.heading_rad - first.heading_rad) < STRAIGHT_RAD
        ):
            return abs(pose.advanced_m - first.advanced_m) > STALLED_M
        else:
            self._first = _Reading(value, pose.advanced_m, pose.heading_rad)
        return False


class StallDetector:
    """It goes only by things that are sensed to stay still, never by seeing nothing move."""

    def __init__(self, base: MobileBase) -> None:
        self._base, self._focal_px = base, 0.0
        if camera := base.camera:
            self._focal_px = camera.focal_px(camera.width_px)
            self._first_row = round(camera.height_px / 2 + self._focal_px * camera.height_m / NEAR_FLOOR_M)
            self._columns = np.linspace(camera.width_px / 4, camera.width_px * 3 / 4, 2 * COLUMNS).astype(int)
            self._rocking = np.ones((2 * round(SAME_EDGE_RAD * self._focal_px / 2) + 1, 1), np.uint8)
        self.reset()

    def reset(self) -> None:
        """Forgets what it had noticed, as a new command begins."""
        self._range = _SteadyReading(SAME_RANGE_M)
        self._edges = [_SteadyReading(SAME_EDGE_RAD * self._focal_px) for _ in ("left", "right")]
        self._turning_s, self._turning_from_rad = 0.0, math.inf
        self._tilted_s = self._lagging_s = 0.0
        self._view: np.ndarray | None = None
        self.noticed: Phrase | None = None
        """What is wrong, once it is sure."""

    def sense(
        self, senses: Senses, asked: Velocity, odometry: Odometry, elapsed_s: float, pose: DeadReckoning
    ) -> None:
        """`asked` is what the base has been told for the last `elapsed_s`."""
        self._check_range(senses, pose)
        self._check_turn(asked.turn_rad_s, elapsed_s, pose)
        is_lagging = asked.speed_m_s and odometry.speed_m_s / asked.speed_m_s < LAGGING_SHARE
        self._lagging_s = self._lagging_s + elapsed_s if is_lagging else 0.0
        if self._lagging_s > LAGGING_S:
            self.noticed = STUCK
        tilted = math.hypot(senses.pitch_deg, senses.roll_deg) > TILTED_DEG
        self._tilted_s = self._tilted_s + elapsed_s if tilted else 0.0
        if self._tilted_s > TILTED_S:
            self.noticed = TILTED

    def _check_range(self, senses: Senses, pose: DeadReckoning) -> None:
        """A laser finds a wall alongside at a steady range too, which takes side sensors to tell."""
        if not (ranges := self._base.ranges):
            return
        front_m = senses.ranges_m[len(senses.ranges_m) // 2]
        telling = 0 < front_m < ECHO_SHARE * ranges.max_m and not senses.gripping
        if ranges.kind == "laser":
            half_rad, side_rad = math.radians(ranges.cone_deg / 2), math.radians(ranges.side_deg or 0)
            alongside_m = SIDE_WALL_MARGIN * front_m * math.sin(half_rad)
            side_m = min(senses.ranges_m[0], senses.ranges_m[-1]) * math.sin(side_rad + half_rad)
            telling = telling and side_m > alongside_m and abs(senses.pitch_deg) < LEVEL_DEG
        if self._range.is_still(front_m if telling else None, pose):
            self.noticed = STUCK

    def _check_turn(self, turn_rad_s: float, elapsed_s: float, pose: DeadReckoning) -> None:
        self._turning_s += elapsed_s
        is_gentle = abs(turn_rad_s) <= HARD_TURN_SHARE * self._base.turn_rad_s
        if is_gentle or abs(pose.measured_rad - self._turning_from_rad) > TURNED_RAD:
            self._turning_s, self._turning_from_rad = 0.0, pose.measured_rad
        elif self._turning_s > UNTURNED_S:
            self.noticed = UNTURNED

    def see(self, image: Image, carrying: bool, pose: DeadReckoning) -> None:
        """What the gripper holds stays still in the picture, and so tells nothing."""
        rgb = np.frombuffer(image.rgb, np.uint8).reshape(image.height_px, image.width_px, 3)
        view = rgb[self._first_row :, self._columns, 1].astype(np.int16)
        if not len(view):  # A high camera sees no floor so near.
            return
        if self._view is None or self._has_changed(view, self._view):
            self._view, telling = view, False
        else:
            telling = not carrying
        for edge, half in zip(self._edges, np.hsplit(view, 2), strict=True):
            if edge.is_still(self._nearest_edge(half) if telling else None, pose):
                self.noticed = STUCK

    def _has_changed(self, view: np.ndarray, before: np.ndarray) -> bool:
        """By more than the camera's rocking, which moves every edge up or down a little."""
        levels = np.maximum(view - cv2.dilate(before, self._rocking), cv2.erode(before, self._rocking) - view)
        return int(np.count_nonzero(levels > CHANGED_LEVELS)) > CHANGED_SHARE * view.size

    def _nearest_edge(self, view: np.ndarray) -> float | None:
        """Its row, negative if it is darker below. Only an edge across the way is sure to move."""
        steps = np.sort(view[EDGE_PX:] - view[:-EDGE_PX])[:, COLUMNS // 2]
        rows = np.flatnonzero(abs(steps) > EDGE_LEVELS)
        if not 0 < len(rows) < BUSY_SHARE * len(steps):
            return None
        return math.copysign(self._first_row + rows[-1], steps[rows[-1]])
