"""Getting about: to a point, to a remembered thing, or to wherever the camera has not yet been."""

import cmath
import math

import numpy as np

from actors.decision.navigation import goals
from actors.decision.navigation.follower import PathFollower
from actors.decision.navigation.obstacle_map import SURE_M
from actors.decision.navigation.wavefront import Hazard, Wavefront
from actors.decision.object_memory import TrackedObject
from actors.decision.state import RobotState
from actors.decision.task import Velocity

REPLAN_S = 1.0  # Spreading the wave costs milliseconds, and the map changes slowly.
SOONEST_S = 0.4  # Even when it has just seen the floor that it was making for.
TIGHT_REPLAN_S = 3.0  # Long enough to get through a doorway.
GOAL_TIMEOUT_S, GOAL_PACE_SHARE = 10.0, 0.4  # It writes floor off after this long, plus a walk there so slow.
SLACK_CELLS = 3  # A path may grow by this much from one plan to the next, with no new wall.
WRITE_OFF_M = 0.4
HAZARDS = {"repulsive": (1.0, 30.0), "object": (0.3, 12.0)}  # Radius in metres, and cost.
STAND_OFF_M = 0.3  # From its front to a thing, where the path ends.
AT_STANDPOINT_M = 0.15
JUST_SEEN_S, STRAIGHT_GAP_M = 1.5, 0.7  # It heads straight for a thing so lately seen, and so near.
LANE_MARGIN_M = 0.08  # But only with this much room at each side,
GOAL_RADIUS_M = 0.2  # as far as this from the thing, or for an object all the way.
NARROWEST_DOOR_M = 0.45  # On the map, where walls are thicker than in life. A lesser gap is a flaw in it.


class Navigator:
    """Gives one velocity a tick, so that a task may change its mind at any time."""

    def __init__(self, state: RobotState, thorough: bool = False, sceptical: bool = False) -> None:
        """If `thorough`, it also looks into nooks and beyond narrow gaps.

        If `sceptical`, it goes up to the walls that it has seen only from afar, in case one has a door.
        """
        self._is_sceptical = sceptical
        self._origin = state.pose.at if thorough else None
        self._narrowest_m = max(NARROWEST_DOOR_M, 0.0 if thorough else 2 * state.base.front_m)
        self._state, self._follower = state, PathFollower(state)
        self._planned_s = -math.inf
        self._goal: TrackedObject | complex | None = None
        self._stood_before: TrackedObject | None = None
        self._unsearched: complex | None = None
        self._unsearched_until_s = 0.0

    def to(self, point: complex) -> Velocity:
        """By the map, as near as it can get."""
        if point != self._goal or self._is_due(REPLAN_S):
            self._goal = point
            self._follower.path = self._spread_to(point).path_to(point)
        return self._follower.follow(abs(point - self._state.pose.at) + self._state.base.front_m)

    def towards(self, thing: TrackedObject) -> Velocity:
        """By the map to where there is room to face it, and then straight."""
        state = self._state
        within_m = max(abs(thing.at - state.pose.at) - GOAL_RADIUS_M, GOAL_RADIUS_M)
        is_near = state.gap_to(thing.at) < STRAIGHT_GAP_M
        just_seen = state.now_s - thing.seen_s < JUST_SEEN_S
        if self.has_been_at_standpoint(thing) or (is_near and just_seen and self.has_way_in(thing)):
            if not is_near:  # It was further than it seemed.
                self._stood_before = self._goal = None
            return self._follower.drive(state.steer(state.direction_to(thing.at), within_m))
        if thing is not self._goal or self._is_due(REPLAN_S):
            self._goal, wave = thing, self._spread_to(thing.seen_from, thing)
            distance_m = state.base.front_m + STAND_OFF_M
            obstacles = np.append(state.map.points(), state.posts(but_for=thing))
            self._follower.path = wave.path_to(
                goals.standpoint(wave, thing, distance_m, state.base.half_width_m, obstacles)
            )
        return self._follower.follow(within_m)

    def has_been_at_standpoint(self, thing: TrackedObject) -> bool:
        """Whether it has come to the end of its path to the thing, and so can do no better."""
        if thing is self._goal and abs(self._follower.path[-1] - self._state.pose.at) < AT_STANDPOINT_M:
            self._stood_before = thing
        return thing is self._stood_before

    def has_way_in(self, thing: TrackedObject) -> bool:
        """Whether it could go straight up to the thing from here."""
        state = self._state
        way = state.pose.at - thing.at
        if thing.was_hidden and not thing.in_view(state.now_s):
            return False
        obstacles = goals.around(thing, state.pose.at + state.map.near(state.pose.at))
        local = obstacles * cmath.rect(1, -cmath.phase(way))
        from_m = 0.0 if thing.kind == "object" else GOAL_RADIUS_M
        beside = abs(local.imag[(local.real > from_m) & (local.real < abs(way))])
        return not (beside < state.base.half_width_m + LANE_MARGIN_M).any()

    def onwards(self, near: tuple[complex, float] | None = None) -> Velocity | None:
        """To the handiest floor that has not been searched; None when there is none.

        With `near`, only to floor within so many metres of a point.
        """
        state, target = self._state, self._unsearched
        is_reached = target is not None and state.coverage.has_searched(target)
        if self._goal is not None or self._is_due(SOONEST_S if is_reached else REPLAN_S):
            self._goal, wave = None, self._spread(is_searching=True)
            if target is not None and (self._follower.dithered or state.now_s > self._unsearched_until_s):
                state.coverage.write_off(target, WRITE_OFF_M)
                wave, is_reached = self._spread(is_searching=True), True
            if target is None or is_reached or not self._is_still_handy(wave, target):
                within = abs(wave.points - near[0]) < near[1] if near else True
                target = self._unsearched = goals.unsearched_floor(
                    wave, state.pose.at, state.pose.heading_rad, self._origin, within
                )
                if target is None:
                    self._planned_s = -math.inf
                    return None
                walk_s = abs(np.diff(wave.path_to(target))).sum() / (GOAL_PACE_SHARE * state.cruise_m_s)
                self._unsearched_until_s = state.now_s + GOAL_TIMEOUT_S + walk_s
                self._follower.dithered = False
            self._follower.path = wave.path_to(target)
        return self._follower.look_at_end() or self._follower.follow(math.inf)

    def _is_still_handy(self, wave: Wavefront, target: complex) -> bool:
        """It is not, once a wall has come to light that shuts it off or makes the way there longer."""
        is_longer = len(wave.path_to(target)) > len(self._follower.path) + SLACK_CELLS
        return bool(wave.reachable[wave.cell(target)]) and not is_longer

    def away_from(self, thing: TrackedObject) -> Velocity:
        """Straight away from it, as far as there is room."""
        self._planned_s = -math.inf
        return self._follower.drive(self._state.steer(self._state.direction_to(thing.at) + math.pi))

    def _is_due(self, period_s: float) -> bool:
        """In a doorway it keeps to its plan for longer, since a new one may ask it to turn round."""
        period_s = TIGHT_REPLAN_S if self._follower.is_tight else period_s
        return self._follower.needs_plan or self._state.now_s - self._planned_s > period_s

    def _spread_to(self, point: complex, thing: TrackedObject | None = None) -> Wavefront:
        """Where the map shuts off a point that the robot has been at, the map is wrong."""
        end = thing.at if thing else point
        wave = self._spread(end, thing)
        if wave.reachable[abs(wave.points - point) < STAND_OFF_M].any():
            return wave
        self._doubt_barriers(wave, point)
        return self._spread(end, thing)

    def reopen(self) -> bool:
        """Stray marks may have shut a way that it has seen through. False if there is no such way."""
        wave = self._spread(is_searching=True)
        if (point := goals.shut_off_floor(wave, self._state.coverage.was_free(wave.points))) is not None:
            self._doubt_barriers(wave, point)
        return point is not None

    def _doubt_barriers(self, wave: Wavefront, point: complex) -> None:
        """Forgets what bars the likeliest way to a point. If it is real, it will be sensed again."""
        state = self._state
        for step in wave.path_to(point).tolist():
            is_beside = abs(step - state.pose.at) <= state.reflex.reach_m + STAND_OFF_M
            if wave.blocked[wave.cell(step)] and not is_beside:
                state.map.clear(step, STAND_OFF_M)

    def _spread(
        self, end: complex | None = None, thing: TrackedObject | None = None, is_searching: bool = False
    ) -> Wavefront:
        state = self._state
        self._planned_s, self._follower.needs_plan = state.now_s, False
        hazards = [
            Hazard(t.at, *HAZARDS[t.kind]) for t in state.objects if t.kind in HAZARDS and t is not thing
        ]
        narrowest_m = self._narrowest_m if is_searching else 0.0
        obstacles, doubtful = state.map.points(is_hopeful=is_searching), None
        if self._is_sceptical:
            obstacles, doubtful = state.map.points(within_m=SURE_M), obstacles
        obstacles = np.append(obstacles, state.posts(but_for=thing))
        return Wavefront(
            obstacles, state.coverage, state.base, state.pose.at, hazards, end, narrowest_m, doubtful
        )
