"""The operator's hand, what the sign recogniser makes of it, and requests to learn it."""

from typing import Annotated

import msgspec

from schemas.message import Message

Points = Annotated[tuple[float, ...], msgspec.Meta(min_length=63, max_length=63)]
"""The x, y and z of MediaPipe's 21 landmarks in turn, in picture heights: right, down and away."""


class Hand(Message, frozen=True):
    """Landmarks that were found elsewhere, or a scripted pose."""

    queue = "latest"
    personal = True

    points: Points | None
    """None when no hand is in view."""
    live: bool = False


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
    spelling: bool = False
    words: tuple[str, ...] = ()
    spelled: str = ""
    """The letters of the word in hand."""
    completion: str = ""
    """The word that lowering the hand would make of them."""
    hint: str = ""
    """The gestures that apply now, in Spanish."""
    live: bool = False


class Enrolment(Message, frozen=True):
    """Asks a running recogniser to use a profile's examples from now on."""

    personal = True

    profile: str
    state: bytes
    """As it is stored."""
    live: bool = True
