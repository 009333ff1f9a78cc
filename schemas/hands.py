"""The operator's hand, what the sign recogniser makes of it, and requests to learn it."""

from typing import Annotated

import msgspec

from schemas.message import Message

GESTURES = "baja la mano: fin de palabra · pulgar arriba: enviar · pulgar abajo: borrar · palma: cancelar"

Points = Annotated[tuple[float, ...], msgspec.Meta(min_length=63, max_length=63)]
"""The x, y and z of MediaPipe's 21 landmarks in turn, in picture heights: right, down and away."""


class Hand(Message, frozen=True):
    """Landmarks that were found elsewhere, or a scripted pose."""

    queue = "latest"
    personal = True

    points: Points | None
    """None when no hand is in view."""
    live: bool = False


class Spelled(Message, frozen=True):
    """The command that is being spelled."""

    display = True
    personal = True

    words: tuple[str, ...]
    letters: str
    """Of the word in hand."""
    completion: str
    """The word that lowering the hand would make of them."""

    def describe(self) -> str:
        if self.letters:
            return f"deletreo: {' '.join([*self.words, self.letters.upper()])} → {self.completion}"
        return f"deletreo: {' '.join(self.words) or '…'}  ({GESTURES})"


class SignView(Message, frozen=True):
    """What the operator needs to see while signing. It is sent when it changes."""

    queue = "latest"
    display = True
    personal = True

    points: Points | None = None
    letter: str = ""
    """The sign that the hand shows now, if it is clear."""
    hold: float = 0.0
    """How much of its hold has passed, from 0 to 1."""
    spelled: Spelled | None = None


class Lesson(msgspec.Struct, frozen=True):
    hands: Annotated[tuple[Points, ...], msgspec.Meta(min_length=1, max_length=100)]
    meaning: str = ""
    """The command, in words, of a sign of the operator's own. A letter's is in the vocabulary."""


class Enrolment(Message, frozen=True):
    """Asks the recogniser to learn how one operator makes some signs, in place of what it knew of them."""

    personal = True

    profile: str
    lessons: dict[str, Lesson] = msgspec.field(default_factory=dict)
    forget: tuple[str, ...] = ()
