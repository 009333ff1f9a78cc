"""Walking by ultrasound alone, which hears a slanted wall only when a sensor turns to face it."""

import cmath
import math

from actors.decision.navigation import manoeuvres
from actors.decision.state import RobotState
from actors.decision.task import Task

STRIDE_M = 0.25  # Walked before the first glance, so that it obeys at once.
NO_PICTURE_S = 1.0  # A camera that is silent for this long is as good as none.
GLANCE_DEG = 55.0  # How far aside its outer sensor must look. Its beam then finds a wall 80° from head-on.
DOUBT_AHEAD_M, DOUBT_ASIDE_M = 0.35, 0.15  # It checks what is in doubt this near its front, or its lane,
DOUBTFUL_COLUMNS = 6  # if that is wider in the picture than a small object.
WORTH_WALKING_M = 0.1  # With less than this free, it is blocked.


def walk_warily(state: RobotState, until_walked_m: float, heading_rad: float) -> Task[bool]:
    """As `manoeuvres.walk`, forward. If it must, it glances to each side to learn how far it may go."""
    free_m = STRIDE_M
    while free_m > WORTH_WALKING_M:
        leg_end_m = state.pose.walked_m + free_m
        walk = manoeuvres.walk(state, 1, until_walked_m, heading_rad)
        while state.pose.walked_m < leg_end_m or not must_glance(state):
            try:
                yield next(walk)
            except StopIteration as end:
                return bool(end.value)
        free_m = yield from glance(state, heading_rad)
    return False


def must_glance(state: RobotState) -> bool:
    """Side sensors miss only the most slanted walls, so with them it glances only if it has no camera."""
    base = state.base
    if not (ranges := base.ranges) or ranges.kind == "laser" or max(ranges.bearings_deg) >= GLANCE_DEG:
        return False
    if ranges.side_deg:
        return not base.camera
    doubts = (state.doubts - state.pose.at) * cmath.rect(1, -state.pose.heading_rad)
    in_way = (doubts.real < base.front_m + DOUBT_AHEAD_M) & (
        abs(doubts.imag) < base.half_width_m + DOUBT_ASIDE_M
    )
    is_blind = state.now_s - state.pictured_s > NO_PICTURE_S or not state.map.trusts_camera
    return is_blind or in_way.sum() >= DOUBTFUL_COLUMNS


def glance(state: RobotState, heading_rad: float) -> Task[float]:
    """How far it may walk, if each echo is of a wall square to its sensor."""
    base, frees_m = state.base, []
    assert base.ranges
    swing_rad = math.radians(GLANCE_DEG - max(base.ranges.bearings_deg))
    for aside_rad, trimming_s in ((swing_rad, 0.0), (-swing_rad, 0.0), (0.0, base.settling_s)):
        for move in manoeuvres.pivot(state, heading_rad + aside_rad, trimming_s):
            yield move
            turned_rad = state.pose.sensors.heading_rad - heading_rad
            for bearing_deg, range_m in zip(base.ranges.bearings_deg, state.ranges_m, strict=True):
                off_rad = min(abs(turned_rad + math.radians(bearing_deg)), math.radians(GLANCE_DEG))
                body_m = (base.front_m - base.sensors_m) * math.cos(off_rad) + base.half_width_m * math.sin(
                    off_rad
                )
                frees_m.append((range_m - body_m - state.constants.stop_gap_m) / math.cos(off_rad))
    return min(frees_m, default=0.0)
