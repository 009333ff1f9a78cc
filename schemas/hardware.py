"""What only a real body has."""

from collections.abc import Collection
from typing import Literal

from schemas.description import Part
from schemas.message import Message
from schemas.phrase import Phrase, joined

PARTS: dict[Part, Phrase] = {
    "imu": Phrase("IMU", "IMU"),
    "ranges": Phrase("sensor de distancia", "range sensor"),
    "camera": Phrase("cámara", "camera"),
    "mandible": Phrase("pinza", "gripper"),
}


def lacking(parts: Collection[Part]) -> Phrase:
    """Tells a person that these parts were not found. It is empty if there are none."""
    if not (names := [name for part, name in PARTS.items() if part in parts]):
        return Phrase()
    listed = joined(names, ", ")
    return Phrase(f"no se encontró: {listed.es}", f"not found: {listed.en}")


class BodyState(Message, frozen=True):
    """`holding`: the servos keep their pose. Like `disarmed`, it lasts until a person arms the robot."""

    retained = True

    state: Literal["unreachable", "disarmed", "arming", "armed", "holding"]
    reason: Phrase = Phrase()
    lacks: Phrase = Phrase()
    """The parts that its file has and that it runs without."""

    def describe(self) -> str:
        state = f"{self.state}: {self.reason.en}" if self.reason else self.state
        return f"{state} ({self.lacks.en})" if self.lacks else state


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
