"""What only a real body has."""

from typing import Literal

from schemas.message import Message
from schemas.phrase import Phrase


class BodyState(Message, frozen=True):
    """`holding`: the servos keep their pose. Like `disarmed`, it lasts until a person arms the robot."""

    retained = True

    state: Literal["unreachable", "disarmed", "arming", "armed", "holding"]
    reason: Phrase = Phrase()

    def describe(self) -> str:
        return f"{self.state}: {self.reason.en}" if self.reason else self.state


class Arming(Message, frozen=True):
    """A person's request."""

    armed: bool


class LinkCounts(Message, frozen=True):
    """Of the targets sent while armed, since the run began."""

    display = True

    sent: int
    applied: int
    latency_p99_ms: float
    """From the CPG's step until word is back that the servo boards have its targets."""
