"""What a person asks for at the console, and the actors' answers."""

from typing import Literal

from schemas.command import Command
from schemas.message import Message
from schemas.phrase import Phrase

Sense = Literal["speech", "signs"]
Taught = Literal["agent", "object", "sign"]

UNKNOWN_NAME = Phrase("ya no conoce ese nombre", "it no longer knows that name")
NAME_IN_USE = Phrase("ese nombre ya está en uso: elige otro", "that name is in use: choose another")


def profile_key(sense: Sense, profile: str) -> str:
    """The name under which an operator's enrolled voice or signs are kept."""
    return f"{sense}/{profile}"


class Pressed(Message, frozen=True):
    """A button that stands for commands: stop, or one of a question's choices."""

    commands: tuple[Command, ...]
    cause: Phrase = Phrase()
    """If given, nobody pressed anything: the console stops the robot for this reason."""

    def describe(self) -> str:
        if self.cause:
            return f"the console stopped the robot: {self.cause.en}"
        return f"pressed {', then '.join(command.describe() for command in self.commands)}"


class Switches(Message, frozen=True):
    """Sent at each change, and as the console's heartbeat while a person is `commanding` from a page."""

    retained = True

    commanding: bool = False
    off: tuple[Sense, ...] = ()
    """The channels that are switched off."""


class Profile(Message, frozen=True):
    """The operator from now on, and what is kept under their `profile_key`s; None where nothing is."""

    retained = True
    personal = True

    name: str
    speech: bytes | None
    signs: bytes | None

    def describe(self) -> str:
        return f'profile "{self.name}"'


class Prompt(Message, frozen=True):
    """A step of guided enrolment: the next held sign or utterance is `label`, and commands nothing.

    Each letter or word is saved as it is taken. An empty `label` ends the enrolment, and saves a word sign.
    Stop still stops.
    """

    sense: Sense
    label: str
    meaning: str = ""
    """If given, the step is one repetition of a word sign, whose name is `label`."""


class Taken(Message, frozen=True):
    """The answer to a `Prompt`, a `Revision` or a request to learn something, once it has been dealt with."""

    label: str
    problem: Phrase = Phrase()
    """Empty if it was learned."""
    final: bool = False
    """Trying again would not mend the problem."""

    def describe(self) -> str:
        if self.problem:
            return f'could not learn "{self.label}": {self.problem.en}'
        return f'learned "{self.label}"'


class Revision(Message, frozen=True):
    """A request to rename or forget something that was taught. Its keeper answers with a `Taken`."""

    kind: Taught
    name: str
    new_name: str = ""
    """Empty to forget it."""

    def describe(self) -> str:
        what = f'the {self.kind} "{self.name}"'
        return f'rename {what} to "{self.new_name}"' if self.new_name else f"forget {what}"


class Mark(Message, frozen=True):
    """A researcher's mark in the log: the trial from now on, empty between two, and who takes part."""

    trial: str
    profile: str

    def describe(self) -> str:
        return f'trial "{self.trial}", profile "{self.profile}"'
