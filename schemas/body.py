"""The body contract: what passes between a driver, the gait or wheels, and a body, simulated or real."""

import math
from typing import Literal

from schemas.errors import RunError
from schemas.message import Message
from schemas.phrase import Phrase

TICK_S = 0.02
"""The period of targets, odometry and senses: one servo pulse."""

FRAME_TICKS = 5
"""The robot's camera, and a simulator's ground truth, come at 10 Hz."""


def towards(value: float, goal: float, step: float) -> float:
    """`value` moved to `goal`, by `step` at most."""
    return min(max(goal, value - step), value + step)


class Drive(Message, frozen=True):
    """How a driver, such as decision, wants the base to move. It is also the driver's heartbeat."""

    queue = "latest"

    speed_m_s: float = 0.0
    """Negative is backward."""
    turn_rad_s: float = 0.0
    """Positive is to the left."""
    bend_rad: float = 0.0
    """A bend of the trunk to the left, added to the one that the gait chooses. A rigid body ignores it."""
    height: float = 0.0
    """Of the stance, from -1 (crouched) to 1. A body on wheels ignores it."""
    mandibles_open: bool = False
    """Whether the gripper is open."""
    stale: bool = False
    """Something upstream is stale: freeze."""

    @property
    def moves(self) -> bool:
        return bool(self.speed_m_s or self.turn_rad_s)

    def describe(self) -> str:
        if self.stale:
            return "freeze: an input is stale"
        if not self.moves:
            return "stand"
        return f"move at {self.speed_m_s:.2f} m/s, turning {self.turn_rad_s:+.2f} rad/s"


class Odometry(Message, frozen=True):
    """How the centre of the base is moving now, in its own frame, as the gait or the wheels estimate it."""

    queue = "latest"

    speed_m_s: float = 0.0
    """Negative is backward."""
    turn_rad_s: float = 0.0
    """Positive is to the left."""
    sideways_m_s: float = 0.0
    """Positive is to the left."""
    head_rad: float = 0.0
    """How far to the left of the base's heading its sensors look, as when the trunk bends."""

    def approaching(self, speed_m_s: float, turn_rad_s: float, share: float) -> "Odometry":
        """The next step of a base that lags: it closes `share` of the gap to what it is asked for."""
        share = min(share, 1.0)
        return Odometry(
            self.speed_m_s + share * (speed_m_s - self.speed_m_s),
            self.turn_rad_s + share * (turn_rad_s - self.turn_rad_s),
        )


class Targets(Message, frozen=True):
    """What each motor is to do."""

    queue = "latest"

    angles_rad: tuple[float, ...]
    """For each servo, in the order of `Description.joints`."""
    stale: bool = False
    """Something upstream is stale, so the body keeps its pose."""
    idle: bool = False
    """Nothing is asked of the motors, so they keep whatever pose a freeze or arming left them in."""
    wheels_rad_s: tuple[float, float] = (0.0, 0.0)
    """Of the left and right wheel, if there are wheels. Positive rolls forward."""

    def check(self, servos: int) -> None:
        """Raises `RunError` unless a body with this many servos can follow them."""
        if not math.isfinite(sum(self.angles_rad) + sum(self.wheels_rad_s)):
            raise RunError("The body was sent a target that is not a number. Check its gait and its driver.")
        if len(self.angles_rad) != servos:
            raise RunError(f"The body has {servos} servos, and was sent {len(self.angles_rad)} angles.")

    def describe(self) -> str:
        return f"{'frozen ' if self.stale else ''}angles for {len(self.angles_rad)} servos"


class Hold(Message, frozen=True):
    """The fault for which the body stays still until the next order to move."""

    display = True

    reason: Phrase

    def describe(self) -> str:
        return f"still until the next order to move: {self.reason.en}"


class Senses(Message, frozen=True):
    """All that the robot senses, its camera apart. The IMU is in the first segment."""

    queue = "latest"

    ranges_m: tuple[float, ...]
    """For each range sensor from left to right, so three on the millipede. With no echo it is their `max_m`.
    One that does not answer reads 0, so that a driver which ignores `ranges_valid` stops for it."""
    heading_deg: float | None
    """Counter-clockwise from the heading at power-on, in (-180, 180]. It drifts. None with no IMU."""
    pitch_deg: float = 0.0
    """Positive is nose up."""
    roll_deg: float = 0.0
    """Positive is left side up."""
    gripping: bool = False
    """Both mandibles press on something."""
    battery_v: float | None = None
    """None for a body that has no battery."""
    freezes: int = 0
    """How many ticks the body has spent frozen by a fault."""
    wheels_rad: tuple[float, float] | None = None
    """How far the left and right wheel have turned in all, as measured. None with no encoders."""
    fault: Phrase | None = None
    """The cause of the latest of its `freezes`."""

    @property
    def ranges_valid(self) -> tuple[bool, ...]:
        """Whether each range sensor answered."""
        return tuple(range_m > 0 for range_m in self.ranges_m)


POPULATIONS = {
    "escape": Phrase("huir", "escape"),
    "approach": Phrase("acercarse", "approach"),
    "explore": Phrase("explorar", "explore"),
    "direction": Phrase("rumbo elegido", "chosen direction"),
    "obstacle": Phrase("obstáculos", "obstacles"),
    "left": Phrase("patas izquierdas", "left legs"),
    "right": Phrase("patas derechas", "right legs"),
}
"""Decision's three motives have a neuron each. Its two rings have one for each direction over the floor,
counter-clockwise from the heading at the start. The CPG's sides have one for each leg, from the head."""


class Neurons(Message, frozen=True):
    """Firing rates, from 0 to 100, by the names in `POPULATIONS`."""

    queue = "latest"
    display = True

    rates: dict[str, tuple[float, ...]]
    """A circuit of decision's that is not running has rates of 0."""
    heading_rad: float = 0.0
    """Where on the rings the robot's head points."""
    drives_motors: bool = True
    """False while the robot stands: the CPG's neurons go on, but their rhythm reaches no leg."""

    def describe(self) -> str:
        return f"rates of {', '.join(self.rates)}"


class GaitChange(Message, frozen=True):
    """A request to set some of the CPG's parameters while it runs."""

    values: dict[Literal["frequency_hz", "phase_lag_deg", "swing_rad", "lift_rad", "undulation_rad"], float]
    """With none, all return to those with which the run began."""


class GaitParameters(Message, frozen=True):
    """Those that a `GaitChange` can set, as they now are."""

    display = True
    retained = True

    values: dict[str, float]
    """One that is left to the gait has its value in an ordinary walk."""
    changed: tuple[str, ...] = ()
    problem: Phrase = Phrase()
    """Why the last change was refused, if it was."""


class Cells(Message, frozen=True):
    """The rate of every neuron of the CPG, at each tick while something reads or records it.

    Legs are in the order left, right for each segment from the head.
    """

    display = True

    rates: dict[str, tuple[float, ...]]
    """Of each leg's `excitatory`, `inhibitory` and `motor` neuron, from 0 to 100."""
