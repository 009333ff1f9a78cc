"""What the recognisers tell fusion."""

from typing import Literal

import msgspec

from schemas.command import Channel, Command
from schemas.message import Message


class Candidate(msgspec.Struct, frozen=True):
    commands: tuple[Command, ...]
    probability: float


class Evidence(Message, frozen=True):
    """One utterance or one held sign. What the candidates leave of 1 is the chance of no command.

    The envelope's `sensed_ns` is when the utterance or sign ended.
    """

    channel: Channel
    onset_ns: int
    candidates: tuple[Candidate, ...]
    """The likeliest first."""
    text: str = ""
    """The words or letter. Empty for talk that was no command, which is personal."""
    attention: bool = False
    """The operator called the robot: its name, or the attention letter."""
    live: bool = False
    """It came from a live microphone or webcam."""

    def describe(self) -> str:
        if not self.candidates:
            return f"{self.channel}: no command"
        best = self.candidates[0]
        commands = ", then ".join(command.describe() for command in best.commands)
        return f'{self.channel}: "{self.text}" means {commands} (p = {best.probability:.2f})'


class ChannelState(Message, frozen=True):
    """A recogniser's heartbeat: sent at every change, and ten times a second while it is not working."""

    channel: Channel
    state: Literal["idle", "pending", "ended", "lost"]
    """`pending`: an utterance or sign has begun. `ended`: its files are over, or it has no input in this
    run, and all its evidence is sent. `lost`: its device is gone."""


class Caption(Message, frozen=True):
    """All that was heard or spelled, command or not."""

    display = True
    personal = True

    text: str

    def describe(self) -> str:
        return f'heard "{self.text}"'
