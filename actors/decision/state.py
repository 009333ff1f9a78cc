"""What every task shares: the robot's picture of its surroundings, its posture, and its way of steering."""

import cmath
import math
from collections.abc import Iterable

import numpy as np

from actors.decision.circuits import DirectionRing, Motives
from actors.decision.constants import USUAL, Constants
from actors.decision.history import is_errand
from actors.decision.navigation import floor_scan
from actors.decision.navigation.coverage import Coverage
from actors.decision.navigation.dead_reckoning import DeadReckoning
from actors.decision.navigation.localiser import Localiser
from actors.decision.navigation.obstacle_map import SURE_M, ObstacleMap
from actors.decision.navigation.reflex import Reflex
from actors.decision.navigation.stall import StallDetector
from actors.decision.navigation.surveyor import Surveyor
from actors.decision.object_memory import ObjectMemory, Optics, TrackedObject
from actors.decision.task import CONTROL_PERIOD_S, Velocity
from schemas.base import MobileBase, Pace
from schemas.body import Odometry, Senses, towards
from schemas.command import Command
from schemas.media import Image
from schemas.message import SECOND_NS, Envelope
from schemas.phrase import Phrase
from schemas.sightings import MARKER_DIAMETER_M, Sightings

FULL_TURN_RAD = 0.45  # The error in heading that calls for a turn as hard as the base's ordinary pivot.
HARDEST_TURN_SHARE = 1.3  # Of that pivot, however fast the pace: any harder, it overshoots.
PIVOT_RAD = 0.9  # With a larger error the robot turns on the spot.
SLOWING_IN_TURNS = 1 / 3  # The share of its speed that it gives up in a full turn, for the outer side's sake.
OWN_M = 0.04  # A mark this near the surface of an object that it fetches is the object.
DROPPED_S = 1.0  # The grip switch may flicker for less.
ON_COURSE_RAD = 0.15  # A command that begins this near the last turn's aim makes up what that fell short.
MARKER_PERIOD_S = 0.25  # Sightings of a marker that are closer together err alike.
ERRAND_STANCE = 0.5  # A walker's legs give less when they are straighter, so its camera keeps its height.
UNDERFOOT_M = 0.2  # An object so near its front may hide the floor at the bottom of the picture.
LOW_LOAD_M, LOW_LOAD_TURN_SHARE = 0.055, 0.35  # A walker shakes so low a load loose if it turns any harder.
BULKY_M = 0.065  # A load that is wider and taller may be too heavy to swing, so it is pushed round a curve.
WALKERS_CURVE, WHEELS_CURVE = (0.2, 0.55), (0.45, 0.8)
"""Its radius in metres, and its share of a pivot's rate. A wheel pushes hard only when asked for speed."""
POST = MARKER_DIAMETER_M / 2 * np.array([1, 1j, -1, -1j])  # A marker's outline.
POST_S = 20.0  # For so long after a sighting, it is sure enough of where that is to dodge it.
DEPARTED_M = 0.1  # A command that moved it less, as a turn does, took it nowhere.


class RobotState:
    """Tasks read it, and set its posture and its note."""

    def __init__(self, base: MobileBase, constants: Constants = USUAL) -> None:
        self.base, self.constants, self.has_odometry = base, constants, False
        self.pose = DeadReckoning(base)
        self.coverage, self._localiser = Coverage(), Localiser()
        self.map = ObstacleMap(base, self.coverage)
        self._surveyor = base.camera and Surveyor(base.camera, base, self._localiser)
        self._markers_seen_s = -math.inf
        self.objects = ObjectMemory()
        self.stall = StallDetector(base)
        self.motives, self.directions = Motives(constants), DirectionRing(constants)
        self.reflex = Reflex(base, constants)
        self.now_s = 0.0
        self.ranges_answered_s = [0.0 for _ in base.ranges.bearings_deg] if base.ranges else []
        """When each range sensor last gave a valid reading."""
        self.ranges_m = tuple(0.0 for _ in self.ranges_answered_s)
        self.pictured_s = -math.inf
        """When the camera last gave a picture."""
        self.doubts = np.zeros(0, complex)
        """Where its last picture showed something that may be a wall's foot, or only a rug."""
        self.gripping = False
        self.pace: Pace = "ordinary"
        self.usual_pace: Pace = "ordinary"
        """That of a command which has no speed of its own."""
        self.height = 0.0
        """The stance that a person has asked for."""
        self.working_height = 0.0
        """The stance that suits the errand, or the object that it is grabbing or holds."""
        self.gripper_open = False
        self.held: TrackedObject | None = None
        self.closing_on: TrackedObject | None = None
        """The object that it will hold as soon as the grip switch closes."""
        self.named_places: dict[str, TrackedObject] = {}
        """The spots that a person has named, by their plain names."""
        self.battery_v: float | None = None
        self.doing: Command | None = None
        self.aimed_rad: float | None = None
        """The heading that the last turn was to end at."""
        self.departure = 0j
        """Where the last command that took it anywhere began."""
        self.is_returning = False
        """It has set off for `departure`, and not arrived."""
        self._command_began_at = 0j
        self._gripped_s, self._gripped_at = 0.0, 0j
        self._focal_px, self._floor_rgb = 0.0, np.ones(3)
        self.note = Phrase()
        """What the task is about, for the operator."""
        self.attending: TrackedObject | None = None
        """What the task is moving because of."""
        self._around = self.obstacles = np.zeros(0, complex)
        """The marks that the reflex heeds, in the base's frame."""

    @property
    def holding(self) -> str | None:
        """The name of the object in its gripper."""
        return self.held.name if self.held else None

    @property
    def is_on_errand(self) -> bool:
        return bool(self.doing and is_errand(self.doing))

    @property
    def is_pushing(self) -> bool:
        """Whether it carries something that may be too heavy to turn on the spot with."""
        return bool(self.is_on_errand and self.held and min(self.held.width_m, self.held.height_m) > BULKY_M)

    @property
    def stance(self) -> float:
        return self.height or self.working_height

    @property
    def grip_point(self) -> complex:
        """Where a held object is."""
        return self.pose.at + cmath.rect(self.base.grip_m or 0.0, self.pose.heading_rad)

    def begin_command(self, command: Command) -> float:
        """Returns the heading that the command counts from."""
        self.doing, self.note, self.attending, self.is_returning = command, Phrase(), None, False
        if command.action != "stop":  # A stop lets the gripper finish closing.
            self.closing_on = None
        self.stall.reset()
        self._command_began_at = self.pose.at
        if self.aimed_rad is None or abs(self.aimed_rad - self.pose.heading_rad) > ON_COURSE_RAD:
            return self.pose.heading_rad
        return self.aimed_rad

    def end_command(self) -> None:
        """However it ended."""
        self.doing, self.attending, self.pace = None, None, self.usual_pace
        if not self.held:
            self.working_height = 0.0
        if abs(self.pose.at - self._command_began_at) > DEPARTED_M and not self.is_returning:
            self.departure = self._command_began_at

    def let_go(self) -> None:
        """Remembers where the object that it held now lies."""
        if self.held:
            self.objects.put_down(self.held, self._gripped_at, self.pose.at, self.now_s)
        self.held, self.working_height = None, self.working_height if self.doing else 0.0

    def sense(self, senses: Senses, sensed_ns: int, odometry: Odometry, asked: Velocity, now_ns: int) -> None:
        """`asked` is what the base has been told since the last call."""
        pose, now_s = self.pose, now_ns / SECOND_NS
        elapsed_s = now_s - self.now_s
        before, before_rad = pose.at, pose.heading_rad
        pose.advance(odometry, elapsed_s, now_ns)
        turned_rad = pose.heading_rad - before_rad
        self._localiser.move(pose.at - before, turned_rad, elapsed_s, pose.has_imu, bool(self.held))
        self.now_s, self.gripping, self.ranges_m = now_s, senses.gripping, senses.ranges_m
        self.battery_v = senses.battery_v
        if senses.gripping:
            self._gripped_s, self._gripped_at = now_s, self.grip_point
            if self.closing_on:
                self.objects.pick_up(self.closing_on, now_s)
                self.held, self.closing_on = self.closing_on, None
        elif self.held and now_s - self._gripped_s > DROPPED_S:
            self.let_go()
        readings = zip(senses.ranges_valid, self.ranges_answered_s, strict=True)
        self.ranges_answered_s = [now_s if is_valid else before_s for is_valid, before_s in readings]
        self.coverage.stand(pose.at, self.base.half_width_m)
        self.stall.sense(senses, asked, odometry, elapsed_s, pose)
        self._map_echoes(senses, sensed_ns)

    def _map_echoes(self, senses: Senses, sensed_ns: int) -> None:
        """The object that it fetches or holds is no obstacle."""
        pose, expected = self.pose, []
        if self.held:
            expected.append((self.grip_point, self.held.width_m / 2))
        if self.attending and self.attending.kind == "object":
            expected.append((self.attending.at, self.attending.width_m / 2))
        fronts = np.array([at + cmath.rect(m, cmath.phase(pose.at - at)) for at, m in expected], complex)
        self.map.hear(pose.sensors_when(sensed_ns), senses.ranges_m, pose.walked_m, fronts)
        for at, radius_m in expected:
            self.map.clear(at, radius_m + OWN_M)
        posts = [thing.at - pose.at + POST for thing in self.objects if self._is_beside_marker(thing)]
        self._around = np.concatenate([self.map.near(pose.at), *posts])
        self.obstacles = self._around * cmath.rect(1, -pose.heading_rad)

    def posts(self, but_for: TrackedObject | None) -> np.ndarray:
        """The outlines of the markers that it is sure of. The map may lack them, as a load hides a foot."""
        markers = [thing for thing in self.objects if thing is not but_for and _is_sure_marker(thing)]
        return np.array([marker.at + POST for marker in markers], complex).ravel()

    def _is_beside_marker(self, thing: TrackedObject) -> bool:
        is_fresh = self.now_s - thing.seen_s < POST_S
        return is_fresh and _is_sure_marker(thing) and abs(thing.at - self.pose.at) < SURE_M

    def look(self, image: Image, sensed_ns: int, is_moving: bool) -> None:
        """Takes in the floor that one picture shows."""
        if not self._surveyor:
            return
        sensors = self.pose.sensors_when(sensed_ns)
        camera = self._surveyor.camera(self.stance, sensors.pitch_rad)
        self.pictured_s, self._focal_px = self.now_s, camera.focal_px(image.width_px)
        reach_m = (self.base.grip_m or 0.0) - self.base.sensors_m
        load = floor_scan.Load(self.held.width_m / reach_m, self._floor_rgb) if self.held else None
        scan = floor_scan.scan(image, camera, sensors, load)
        if not self.closing_on and not (self.attending and self.gap_to(self.attending.at) < UNDERFOOT_M):
            self._floor_rgb = scan.floor_rgb
        self.doubts = scan.points(scan.doubts_m)[~np.isnan(scan.doubts_m)]
        self.map.see(scan)
        self.coverage.see(scan)
        if self.map.trusts_camera:
            self._surveyor.survey(scan, self.ranges_m, self.pose, self.stance)
            self._relocate()
        if is_moving:
            self.stall.see(image, bool(self.held), self.pose)

    def see(self, sightings: Sightings, source: Envelope, now_s: float) -> None:
        """Takes in the things that one picture shows."""
        sensors = self.pose.sensors_when(source.sensed_ns)
        height_m = self._surveyor.camera(self.stance, sensors.pitch_rad).height_m if self._surveyor else 0.0
        self.objects.see(sightings, sensors, source, now_s, Optics(self._focal_px, height_m))
        markers = [thing for thing in self.objects if thing.source is source and thing.is_landmark]
        if markers and now_s - self._markers_seen_s > MARKER_PERIOD_S:
            self._markers_seen_s = now_s
            for marker in markers:
                self._localiser.see_marker(marker.name, marker.at, sensors.at)
            self._relocate()

    def _relocate(self) -> None:
        """What it has just sensed moves with it, so that the reflex and a grab feel nothing."""
        shift, turn_rad = self._localiser.take()
        self.pose.correct(shift, turn_rad)
        self.map.shift_recent(shift)
        self.objects.shift_recent(shift, self.now_s)

    def rates(self) -> dict[str, tuple[float, ...]]:
        """Of every neuron, for display. A circuit that has not run since the last call is at rest."""
        motives = dict(zip(Motives.NAMES, self.motives.rates[:, None], strict=False))
        rings = {"direction": self.directions.rates, "obstacle": self.directions.obstacle_rates}
        shown = {}
        for circuit, populations in ((self.motives, motives), (self.directions, rings)):
            for name, rates in populations.items():
                shown[name] = tuple(rates.tolist()) if circuit.has_run else (0.0,) * len(rates)
            circuit.has_run = False
        return shown

    @property
    def cruise_m_s(self) -> float:
        return self.base.speeds_m_s[self.pace]

    def safe(self, wanted: Velocity) -> Velocity:
        """`wanted`, less whatever would hit something."""
        obstacles = self.obstacles
        if self.held and self.base.has_stances and self.held.height_m < LOW_LOAD_M:
            gentle_rad_s = towards(0.0, wanted.turn_rad_s, LOW_LOAD_TURN_SHARE * self.base.turn_rad_s)
            wanted = wanted._replace(turn_rad_s=gentle_rad_s)
        if self.is_pushing and wanted.turn_rad_s and wanted.speed_m_s >= 0:
            radius_m, turn_share = WALKERS_CURVE if self.base.has_stances else WHEELS_CURVE
            turn_rad_s = towards(0.0, wanted.turn_rad_s, turn_share * self.base.turn_rad_s)
            wanted = Velocity(max(wanted.speed_m_s, radius_m * abs(turn_rad_s)), turn_rad_s)
        speed_m_s = wanted.speed_m_s and self.reflex.limit_speed(wanted.speed_m_s, obstacles)
        return Velocity(speed_m_s, self.reflex.limit_turn(wanted.turn_rad_s, obstacles))

    def backing_m_s(self, speed_m_s: float) -> float:
        """Blind behind, it brakes for anything that it remembers there, however old or distant it was."""
        pose = self.pose
        if self.doing and self.doing.action == "backward":
            behind = self.map.behind(pose.at, pose.heading_rad, self.base.back_m)
        else:  # It backs only a step, and mostly the way that it came.
            behind = self.map.remembered(pose.at) * cmath.rect(1, -pose.heading_rad)
        return self.reflex.limit_speed(speed_m_s, behind)

    def obstacles_off_known_floor(self, beyond_m: float) -> np.ndarray:
        """`obstacles`, less those so far ahead that lie where it has once been sure of floor."""
        is_doubted = (self.obstacles.real > beyond_m) & self.coverage.was_free(self.pose.at + self._around)
        return self.obstacles[~is_doubted]

    def has_room_to_turn(self, spare_m: float = 0.0) -> bool:
        """Whether it can turn right round."""
        return abs(self._around).min(initial=math.inf) > self.reflex.reach_m + spare_m

    def turn_for(self, error_rad: float) -> float:
        """The rate of turn that corrects an error in heading."""
        hardest = min(self.cruise_m_s / self.base.speeds_m_s["ordinary"], HARDEST_TURN_SHARE)
        return self.base.turn_rad_s * min(max(error_rad / FULL_TURN_RAD, -hardest), hardest)

    def steer(self, wanted_rad: float, within_m: float = math.inf) -> Velocity:
        """Heads the nearest way to `wanted_rad` that has room, minding only what is `within_m`."""
        self.aimed_rad = None
        horizon_m = min(self.base.front_m + self.constants.look_ahead_m, within_m)
        lane_m = self.base.half_width_m + self.constants.lane_margin_m
        chosen_rad = self.directions.step(wanted_rad, self._around, lane_m, horizon_m, CONTROL_PERIOD_S)
        error_rad = self.pose.angle_to(chosen_rad)
        turn_rad_s = self.turn_for(error_rad)
        on_course = max(1 - (error_rad / PIVOT_RAD) ** 2, 0)
        slowing = SLOWING_IN_TURNS * abs(turn_rad_s) / self.base.turn_rad_s
        return Velocity(self.cruise_m_s * on_course * (1 - slowing), turn_rad_s)

    def nearest(self, things: Iterable[TrackedObject]) -> TrackedObject | None:
        return min(things, key=lambda thing: abs(thing.at - self.pose.at), default=None)

    def direction_to(self, point: complex) -> float:
        return cmath.phase(point - self.pose.at)

    def gap_to(self, point: complex) -> float:
        """From the robot's front, once it faces the point."""
        return abs(point - self.pose.at) - self.base.front_m


def _is_sure_marker(thing: TrackedObject) -> bool:
    return thing.is_landmark and abs(thing.at - thing.seen_from) < SURE_M
