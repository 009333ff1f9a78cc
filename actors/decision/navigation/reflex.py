"""Collision avoidance: whatever is wanted, the base is never driven into anything that it has sensed."""

import cmath
import math

import numpy as np

from actors.decision.constants import USUAL, Constants
from schemas.base import MobileBase

SIDE_MARGIN_M = 0.03  # An echo this near the side of its lane is in the way too.
CREEP_M_S = 0.03  # Less than this is standing still.
TURN_MARGIN_M = 0.05  # Left between an obstacle and any part of it, as it turns.
WARY_M = 0.1  # With an echo this near its turning circle it turns gently, so that its sensors sway less:
WARY_TURN_SHARE = 0.55  # at this share of an ordinary pivot.
TURN_AHEAD_RAD = 0.25  # What a pivot covers before it can stop.


class Reflex:
    """Obstacles are points in the base's frame: ahead + i·left."""

    def __init__(self, base: MobileBase, constants: Constants = USUAL) -> None:
        self._base, self._constants = base, constants
        self.reach_m = math.hypot(max(base.front_m, base.back_m), base.half_width_m) + TURN_MARGIN_M
        """The radius that it needs to turn right round."""

    def limit_speed(self, speed_m_s: float, obstacles: np.ndarray, stop_gap_m: float | None = None) -> float:
        """Brakes for the nearest obstacle in its lane. One that is alongside its middle is not in the way."""
        base = self._base
        if speed_m_s > 0:  # On a short base, an echo right at the sensors must still count.
            sign, from_m, end_m = 1, min(base.front_m / 2, base.sensors_m), base.front_m
        else:
            sign, from_m, end_m = -1, base.back_m / 2, base.back_m
        along = sign * obstacles.real[abs(obstacles.imag) < base.half_width_m + SIDE_MARGIN_M]
        gap_m = float(along[along > from_m].min(initial=np.inf)) - end_m
        allowed = self._constants.braking_per_s * (gap_m - (stop_gap_m or self._constants.stop_gap_m))
        return sign * min(abs(speed_m_s), allowed) if allowed > CREEP_M_S else 0.0

    def limit_turn(self, turn_rad_s: float, obstacles: np.ndarray) -> float:
        """A turn is refused if it brings the base nearer to something that is then within the margin."""
        close = obstacles[abs(obstacles) < self.reach_m + WARY_M]
        if not turn_rad_s or not len(close):
            return turn_rad_s
        now_m = self._gaps_m(close)
        then_m = self._gaps_m(close * cmath.rect(1, -math.copysign(TURN_AHEAD_RAD, turn_rad_s)))
        if ((then_m < TURN_MARGIN_M) & (then_m < now_m)).any():
            return 0.0
        wary_rad_s = max(WARY_TURN_SHARE * self._base.turn_rad_s, self._base.gentlest_turn_rad_s)
        return math.copysign(min(abs(turn_rad_s), wary_rad_s), turn_rad_s)

    def _gaps_m(self, points: np.ndarray) -> np.ndarray:
        """From the base, taken as a rod with round ends that reach a little past its own; negative inside."""
        base = self._base
        spine = np.clip(
            points.real, base.half_width_m / 2 - base.back_m, base.front_m - base.half_width_m * 0.7
        )
        return abs(points - spine) - base.half_width_m
