"""What a person asks of the robot, and what the robot says that it is doing about it."""

from typing import Any, Literal

import msgspec

from schemas.actions import ACTIONS, Topic
from schemas.message import Message
from schemas.phrase import Phrase
from schemas.task import TaskStatus

Channel = Literal["speech", "signs", "text"]


class Command(Message, frozen=True, omit_defaults=True):
    """An action and the slots that were given."""

    action: str
    """A key of `schemas.actions.ACTIONS`, or an action that the user's vocabulary declares."""
    distance_m: float | None = None
    angle_deg: float | None = None
    speed: Literal["slow", "fast"] | None = None
    object: str | None = None
    place: str | None = None
    duration_s: float | None = None
    from_: str | None = msgspec.field(default=None, name="from")
    """The place in which to look for the object first. It is `from` in JSON and in logs."""
    topic: Topic | None = None
    resumes: bool = False
    """It is a bare "sigue" or "continúa": decision takes up the errand that a person stopped, if there is
    one, and otherwise walks forward. It is no slot, and `parse` does not print it."""

    def slots(self) -> dict[str, Any]:
        """Those that were given, by their names in JSON."""
        fields = msgspec.to_builtins(self)
        return {name: value for name, value in fields.items() if name not in ("action", "resumes")}

    def describe(self) -> str:
        words = [self.action]
        for slot, value in self.slots().items():
            unit = slot.partition("_")[2]
            words.append(f"{value:g} {unit}" if unit else f"from {value}" if slot == "from" else value)
        return " ".join(words)


class CommandStatus(TaskStatus, frozen=True):
    """A command that decision announced has ended, or has been amended."""

    task: Command | None = None

    def describe(self) -> str:
        if not self.task:
            return "restarted"
        return f"{self.task.describe()}: {self.outcome}{f' ({self.reason.en})' if self.reason else ''}"


class Order(Message, frozen=True):
    """Fusion's one result: commands to run in turn. They replace what is running and queued."""

    commands: tuple[Command, ...]
    channels: tuple[Channel, ...]
    amends: bool = False
    """Later evidence for the last order: slots change or steps are added, and its progress is kept."""
    cause: Phrase = Phrase()
    """Why the robot must stop, if it is a stop that nobody gave."""

    @property
    def adjusts(self) -> bool:
        """Whether it only changes how the robot moves, and so leaves the running command running."""
        return all(each.action in ACTIONS and ACTIONS[each.action].adjusts for each in self.commands)

    def describe(self) -> str:
        if self.cause:
            return f"halt: {self.cause.en}"
        commands = ", then ".join(command.describe() for command in self.commands)
        return f"{'amended to ' if self.amends else ''}{commands} (by {' and '.join(self.channels)})"


class Presence(Message, frozen=True):
    """Fusion's heartbeat. A command is cancelled once every channel that gave it is `lost`."""

    queue = "latest"
    display = True  # Like `Streams`. What it does to the robot shows in decision's ports.

    lost: tuple[Channel, ...] = ()
    asking: bool = False
    """A question to the operator is open, so the robot stands still."""
    finished: bool = False
    """Every scripted input has ended and been dealt with: no order will follow."""


class Activity(Message, frozen=True):
    """What decision is doing, sent when that changes."""

    retained = True

    command: Command | None
    """None when the robot is idle."""
    note: Phrase = Phrase()
    """Why it changed, such as the reason for giving up."""

    def describe(self) -> str:
        doing = self.command.describe() if self.command else "idle"
        return f"{doing} ({self.note.en})" if self.note else doing
