"""Turns orders, sightings and senses into a drive, and stands the robot still when an input goes stale."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta
from msgspec.structs import astuple

from actors.decision.constants import USUAL, Constants
from actors.decision.task import CONTROL_PERIOD_S, STAND, Velocity
from actors.language import vocabulary
from actors.skill import Skill
from graph.actor import Actor, File, Output
from schemas.body import Drive, Neurons, Odometry, Senses
from schemas.command import Activity, Command, CommandStatus, Order, Presence
from schemas.description import Description
from schemas.errors import suggest
from schemas.floor_map import FloorMap
from schemas.media import Image
from schemas.message import Done, Envelope, to_ns
from schemas.phrase import Phrase
from schemas.robots.kinds import chassis_of
from schemas.sightings import Sightings
from schemas.skills import Feedback, Goal
from schemas.stop import BODY, FUSION, STALE_S, Watchdog

if TYPE_CHECKING:
    from actors.decision.executive import Executive
    from actors.decision.state import RobotState

SHOW_NEURONS_S = 0.2  # As often as a person can read them.
NO_VOCABULARY = "Declare it in a file of your own, and give that with --vocabulary."
SHOW_MAP_S = 0.5
FROZEN = Phrase("los motores están detenidos", "the motors are frozen")


class Decision(Actor):
    """Carries out orders on any base, which it knows only as a `MobileBase`."""

    vocabulary: File = ""
    """For the user's own actions."""
    leash: bool | None = None
    """Every order ends by itself within a set distance and time, as it must on a real robot.
    Unless it is set, only a robot with no range sensor is on the leash."""
    stop_gap_m: Annotated[float, Meta(ge=0.03, le=0.8)] = USUAL.stop_gap_m
    """The reflex leaves this much between an obstacle and the robot's front, or its back."""
    braking_per_s: Annotated[float, Meta(ge=0.2, le=10)] = USUAL.braking_per_s
    """The speed that it allows, for each metre beyond that gap."""
    look_ahead_m: Annotated[float, Meta(ge=0.05, le=0.8)] = USUAL.look_ahead_m
    """Steering minds what is this near its front: about a second's travel."""
    lane_margin_m: Annotated[float, Meta(ge=0, le=0.8)] = USUAL.lane_margin_m
    """It wants this much more room at each side than the body takes."""
    avoidance: Annotated[float, Meta(ge=0, le=10)] = USUAL.avoidance
    """How hard an obstacle neuron inhibits its direction. The usual value just silences the wanted one."""
    restlessness: Annotated[float, Meta(ge=0, le=2)] = USUAL.restlessness
    """The stimulus that exploration always has, as a share of a threat's or a lure's."""
    fear_s: Annotated[float, Meta(ge=0.1, le=60)] = USUAL.fear_s
    """The time constant of the neuron that remembers a threat."""
    search_limit_s: Annotated[float, Meta(gt=0, le=86_400)] = USUAL.search_limit_s
    """A search gives up after this long, as a floor with no walls has no end."""

    drive = Output(Drive)
    commands = Output(Command)
    outcomes = Output(CommandStatus)
    activity = Output(Activity)
    neurons = Output(Neurons)
    map = Output(FloorMap)
    goals = Output(Goal)
    done = Output(Done)

    def validate_setup(self, senders: Mapping[str, Sequence[Actor]]) -> None:
        """Each of the user's actions needs one skill, and each skill a declared action."""
        words = vocabulary.load(self.vocabulary)
        skills = [sender for sender in senders.get("feedback", ()) if isinstance(sender, Skill)]
        for skill in skills:
            if skill.action not in words.own_actions:
                hint = suggest(skill.action, words.own_actions) if words.own_actions else NO_VOCABULARY
                raise skill.error(f'no vocabulary declares the action "{skill.action}". {hint}')
        for name in words.own_actions:
            if (count := sum(skill.action == name for skill in skills)) != 1:
                raise words.node.at("actions", name).key_error(
                    f'"{name}" needs one Skill with action = "{name}" in the graph, which has {count}.'
                )

    def start(self) -> None:
        import cv2

        from actors.decision import executive, state

        cv2.setNumThreads(1)
        self._make_state, self._make_executive = state.RobotState, executive.Executive
        self._actions = vocabulary.load(self.vocabulary).actions
        self._state: RobotState
        self._executive: Executive | None = None
        self._orders: list[tuple[Order, Envelope]] = []
        self._senses: Senses | None = None
        self._picture: tuple[Image, int] | None = None  # With when it was taken.
        self._presence = Presence()
        self._watchdogs = {FUSION: Watchdog(), BODY: Watchdog()}
        self._drive, self._odometry, self._odometry_ns = Drive(), Odometry(), -math.inf
        self._done = False
        self.every(CONTROL_PERIOD_S, self._control)
        if self.now_ns:
            self.at(self.now_ns, self._announce_restart)

    def on_description(self, robot: Description) -> None:
        if not self._executive:
            constants = Constants(*(getattr(self, name) for name in Constants._fields))
            self._state = self._make_state(chassis_of(robot).base, constants)
            leash = not robot.ranges if self.leash is None else self.leash
            self._executive = self._make_executive(self._state, self._actions, self, leash)
            if self._senses:
                self._state.pose.feel(self._senses, self.now_ns)
            self.every(SHOW_NEURONS_S, self._show_neurons)
            self.every(SHOW_MAP_S, self._show_map)

    def on_orders(self, order: Order) -> None:
        """It is obeyed at once, or as soon as the body has made itself known."""
        self._orders.append((order, self.envelope))
        self._control()

    def on_presence(self, presence: Presence) -> None:
        self._watchdogs[FUSION].hear(self.envelope, self.now_ns)
        if self._executive and presence.asking and not self._presence.asking:
            self._executive.cancel(Phrase("hay una pregunta pendiente", "a question is open"))
        self._presence = presence

    def on_senses(self, senses: Senses) -> None:
        self._watchdogs[BODY].hear(self.envelope, self.now_ns)
        if self._executive and self._senses and senses.freezes > self._senses.freezes:
            self._executive.fault(senses.fault or FROZEN, self.now_ns)
        if self._executive:
            self._state.pose.feel(senses, self.envelope.sensed_ns)
        self._senses = senses
        self._look(self.envelope.sensed_ns)

    def on_odometry(self, odometry: Odometry) -> None:
        if math.isfinite(sum(astuple(odometry))):
            self._odometry, self._odometry_ns = odometry, self.now_ns

    def on_feedback(self, feedback: Feedback) -> None:
        if self._executive:
            self._executive.delegate.hear(feedback, self.now_s)

    def on_sightings(self, sightings: Sightings) -> None:
        if self._executive and self._senses:
            self._state.see(sightings, self.envelope, self.now_s)

    def on_camera(self, image: Image) -> None:
        """A picture waits for the IMU's reading of its own moment, or at most for the next picture.

        A walker's head sways by degrees from one reading to the next, and a degree misplaces a wall by 25%.
        """
        self._look(math.inf)
        self._picture = image, self.envelope.sensed_ns
        if sensed := self._watchdogs[BODY].last:
            self._look(sensed.sensed_ns)

    def _look(self, until_ns: float) -> None:
        """Takes in the waiting picture, if it was taken by then."""
        if self._executive and self._senses and self._picture and self._picture[1] <= until_ns:
            self._state.look(*self._picture, bool(self._drive.speed_m_s))
            self._picture = None

    def _control(self) -> None:
        executive, sensed = self._executive, self._watchdogs[BODY].last
        if not executive or not self._senses or not sensed:
            self.drive.send(self._drive)
            return
        state = self._state
        asked = Velocity(self._drive.speed_m_s, self._drive.turn_rad_s)
        state.sense(self._senses, sensed.sensed_ns, self._estimate_motion(asked), asked, self.now_ns)
        for order, envelope in self._orders:
            executive.obey(order, envelope, self.now_ns)
        self._orders.clear()
        executive.lose(self._presence.lost)
        faults = (watchdog.check_fault(part, self.now_ns) for part, watchdog in self._watchdogs.items())
        if stale := list(filter(None, faults)):
            executive.fault(stale[0], self.now_ns)
        velocity = STAND if self._presence.asking else executive.step()
        self._drive = Drive(
            *velocity, height=state.stance, mandibles_open=state.gripper_open, stale=bool(stale)
        )
        self._send_with_causes(self.drive, self._drive)
        if self._presence.finished and executive.wind_up() and not self._done:
            self._done = True
            self.done.send(Done())

    def _estimate_motion(self, asked: Velocity) -> Odometry:
        """While no odometry comes, the base is taken to do as it is asked, so that every walk ends."""
        state = self._state
        state.has_odometry = self.now_ns - self._odometry_ns <= to_ns(STALE_S)
        if not state.has_odometry:
            share = (self.now_s - state.now_s) / state.base.stopping_s
            self._odometry = self._odometry.approaching(*asked, share)
        return self._odometry

    def _send_with_causes(self, port: Output, message: Drive | Activity | Goal) -> None:
        """Names the order being obeyed, and the sighting of whatever the robot is moving because of.

        With neither, a drive names the last activity, which says why the robot is idle.
        """
        assert self._executive
        sighting = self._state.attending.source if self._state.attending else None
        if causes := [cause for cause in (sighting, self._executive.cause) if cause]:
            port.send(message, causes[0].sensed_ns, [cause.id for cause in causes])
        else:
            port.send(
                message, causes=[idle] if port is self.drive and (idle := self.activity.last_id) else []
            )

    def _announce_restart(self) -> None:
        """The summary and the console would otherwise go on showing the command that died with it."""
        self.outcomes.send(CommandStatus())
        if not self._executive or not self._executive.source:
            self.goals.send(Goal(0, None))
            self.activity.send(Activity(None, Phrase("la decisión se reinició", "decision restarted")))

    def _show_neurons(self) -> None:
        self.neurons.send(Neurons(self._state.rates(), self._state.pose.heading_rad))

    def _show_map(self) -> None:
        if self.map.is_read:
            from actors.decision.navigation.map_view import floor_map

            self.map.send(floor_map(self._state))

    # What the executive tells.

    def announce(self, command: Command, order: Envelope) -> None:
        self.commands.send(command, order.sensed_ns, [order.id])

    def report_activity(self, activity: Activity) -> None:
        self._send_with_causes(self.activity, activity)

    def report_status(self, status: CommandStatus, order: Envelope) -> None:
        self.outcomes.send(status, causes=[order.id])

    def send_goal(self, goal: Goal) -> None:
        self._send_with_causes(self.goals, goal)
