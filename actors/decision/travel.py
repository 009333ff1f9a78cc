"""Getting about: to a remembered thing, or to wherever the camera has not yet been."""

import cmath
import math

import numpy as np

from actors.decision import moves
from actors.decision.mind import STAND, Mind, Move, Task
from actors.decision.things import Thing
from actors.decision.wavefront import Hazard, Wavefront

REPLAN_S = 1.2
WAYPOINT_CELLS = 5  # How far along the path the robot aims.
TURNING_COST = 12.0  # Of setting off straight behind, in cells of walking.
GOAL_PATIENCE_S = 20.0
HAZARDS = {"repulsive": (1.0, 30.0), "object": (0.35, 20.0)}  # Radius in metres, and cost.
STAND_OFF_M = 0.3  # From the mandibles to a goal, where the path ends.
JUST_SEEN_S = 1.5
STRAIGHT_GAP_M = 0.7
GOAL_RADIUS_M = 0.2  # Echoes this near a goal are the goal's own.
BLOCKED_S = 0.4
RETREAT_M = 1.5
DITHER_S = 8.0  # With less than DITHER_M gained in this time, the robot is going nowhere.
DITHER_M = 0.15


class Traveller:
    """Gives one move a tick, so that a task may change its mind at any time."""

    def __init__(self, mind: Mind, thorough: bool = False) -> None:
        """If `thorough`, it also looks beyond narrow gaps, once it has seen everywhere else."""
        self._thorough = thorough
        self._mind = mind
        self._path = np.zeros(0, complex)
        self._planned_s = -math.inf
        self._goal: Thing | None = None
        self._unseen: complex | None = None
        self._unseen_until_s = 0.0
        self._squeezing = False
        self._moved_s = mind.now_s
        self._progress = mind.now_s, mind.where.at
        self._escape: Task[None] | None = None

    def towards(self, thing: Thing) -> Move:
        """By the map to the side that it was seen from, which is known to be open, and then straight."""
        mind = self._mind
        distance_m = abs(thing.at - mind.where.at)
        before_it = thing.at + cmath.rect(
            mind.robot.nose_m + STAND_OFF_M, cmath.phase(thing.seen_from - thing.at)
        )
        within_m = max(distance_m - GOAL_RADIUS_M, GOAL_RADIUS_M)
        just_seen = mind.now_s - thing.seen_s < JUST_SEEN_S and mind.gap_to(thing.at) < STRAIGHT_GAP_M
        if just_seen or abs(before_it - mind.where.at) < STAND_OFF_M:
            self._planned_s = -math.inf
            return self._unstuck(mind.steer(mind.direction_to(thing.at), within_m))
        if thing is not self._goal or mind.now_s - self._planned_s > REPLAN_S:
            self._goal = thing
            self._path = self._spread(True, before_it).path_to(before_it)
        return self._follow(within_m)

    def onwards(self) -> Move:
        """To the handiest place that has not been seen; when there is none, it starts afresh."""
        mind, floor = self._mind, self._mind.floor
        if self._goal or mind.now_s - self._planned_s > REPLAN_S:
            self._goal = None
            wave = self._spread(self._squeezing)
            if self._unseen is None or mind.now_s > self._unseen_until_s or floor.has_seen(self._unseen):
                if self._unseen is not None and mind.now_s > self._unseen_until_s:
                    floor.write_off(self._unseen)
                self._unseen = wave.unseen_place(cmath.rect(1, mind.where.heading_rad), TURNING_COST)
                self._unseen_until_s = mind.now_s + GOAL_PATIENCE_S
            if self._unseen is None:
                self._squeezing = self._thorough and not self._squeezing
                if not self._squeezing:
                    floor.forget()
            self._path = wave.path_to(mind.where.head.at if self._unseen is None else self._unseen)
        return self._follow(math.inf)

    def away_from(self, thing: Thing) -> Move:
        self._planned_s = -math.inf
        return self._unstuck(self._mind.steer(self._mind.direction_to(thing.at) + math.pi))

    def _spread(self, squeeze: bool, end: complex | None = None) -> Wavefront:
        mind, goal = self._mind, self._goal
        self._planned_s = mind.now_s
        hazards = [Hazard(t.at, *HAZARDS[t.kind]) for t in mind.things if t.kind in HAZARDS and t is not goal]
        return Wavefront(mind.floor, mind.robot, mind.where.at, hazards, end, squeeze)

    def _follow(self, within_m: float) -> Move:
        mind = self._mind
        passed = int(abs(self._path - mind.where.at).argmin())
        waypoint = complex(self._path[min(passed + WAYPOINT_CELLS, len(self._path) - 1)])
        return self._unstuck(mind.steer(mind.direction_to(waypoint), within_m))

    def _unstuck(self, wanted: Move) -> Move:
        """Where the reflex allows nothing, or the robot dithers, it gets out the way that it came."""
        mind = self._mind
        if self._escape and (move := next(self._escape, None)):
            self._moved_s, self._planned_s = mind.now_s, -math.inf
            return move
        move = mind.safe(wanted)
        if move.speed_m_s or abs(move.turn) > moves.GENTLEST_TURN:
            self._moved_s = mind.now_s
        if abs(mind.where.at - self._progress[1]) > DITHER_M:
            self._progress = mind.now_s, mind.where.at
        if mind.now_s - self._moved_s > BLOCKED_S or mind.now_s - self._progress[0] > DITHER_S:
            self._moved_s, self._progress = mind.now_s, (mind.now_s, mind.where.at)
            self._unseen_until_s = -math.inf
            self._escape = moves.make_room(mind, RETREAT_M)
            return STAND
        return move
