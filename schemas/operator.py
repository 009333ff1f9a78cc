"""What a person asks for at the console, and the actors' answers."""

from typing import Literal

from schemas.command import Command
from schemas.message import Message
from schemas.phrase import Phrase

Sense = Literal["speech", "signs"]


def profile_key(sense: Sense, profile: str) -> str:
    """The name under which an operator's enrolled voice or signs are kept."""
    return f"{sense}/{profile}"


class Pressed(Message, frozen=True):
    """A button that stands for commands: stop, or one of a question's choices."""

    commands: tuple[Command, ...]

    def describe(self) -> str:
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

    An empty `label` ends the enrolment, and the recogniser saves what it has taken. Stop still stops.
    """

    sense: Sense
    label: str
    meaning: str = ""
    """If given, the step is one repetition of a word sign, whose name is `label`."""


class Taken(Message, frozen=True):
    """The answer to a `Prompt`, or to a request to learn an agent, once it has been dealt with."""

    label: str
    problem: Phrase = Phrase()
    """Empty if it was learned."""
    final: bool = False
    """Trying again would not mend the problem."""

    def describe(self) -> str:
        if self.problem:
            return f'could not learn "{self.label}": {self.problem.en}'
        return f'learned "{self.label}"'


class Mark(Message, frozen=True):
    """A researcher's mark in the log: the trial from now on, empty between two, and who takes part."""

    trial: str
    profile: str

    def describe(self) -> str:
        return f'trial "{self.trial}", profile "{self.profile}"'
