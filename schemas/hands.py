"""The operator's hand, what the sign recogniser makes of it, and requests to learn it."""

from typing import Annotated, NamedTuple

import msgspec

from schemas.message import Message
from schemas.phrase import Phrase

STATIC = tuple("ABCDEFGHILMNOPRSTUVWY")  # The letters of the LSM alphabet that have no movement.
PALM = "PALM"  # An open hand, which means stop.
SEND, DELETE = "THUMB UP", "THUMB DOWN"
"""The two gestures of spelling that are no letter."""

FEWEST_REPETITIONS, REPETITIONS, MAX_REPETITIONS = 2, 3, 10
"""Of a word sign. Three are asked for, and two will do if one shows no hand."""
MAX_WORD_SIGNS = 100  # In one profile.
MAX_WORD_NAME = 40  # Characters.
MAX_REPETITION_BYTES = 32_000  # About 8 s.

BONES = (
    *((0, base) for base in (1, 5, 17)),
    *((knuckle, knuckle + 4) for knuckle in (5, 9, 13)),
    *((joint, joint + 1) for joint in range(1, 20) if joint % 4),
)
"""The pairs of landmarks to join in a drawing."""

SPELLING_GESTURES = (
    ("", Phrase("baja la mano: fin de palabra", "lower the hand: end of word")),
    (SEND, Phrase("pulgar arriba: enviar", "thumb up: send")),
    (DELETE, Phrase("pulgar abajo: borrar", "thumb down: delete")),
    (PALM, Phrase("palma: cancelar", "palm: cancel")),
)
"""Each with its pose in actors/hand_poses.json if it has one."""


class Motion(NamedTuple):
    """A sketch of a moving letter, from its description: a right hand, as a camera sees it."""

    pose: str
    """A key of actors/hand_poses.json."""
    landmark: int
    path: tuple[tuple[float, float], ...]
    """Where that landmark goes from its place in the pose, in the pose's units."""


MOTIONS = {
    "J": Motion("I", 20, ((0, 0), (0, 0.13), (0.03, 0.19), (0.09, 0.2), (0.14, 0.15))),
    "K": Motion("P", 12, ((0, 0), (0.03, -0.06), (0.01, -0.13))),
    "Ñ": Motion("N", 8, ((0, 0), (0.08, 0.01), (-0.08, 0.02))),
    "Q": Motion("Q", 8, ((0, 0), (0.06, 0.03), (0, 0.06), (-0.06, 0.03))),
    "X": Motion("X", 8, ((0, 0), (-0.14, 0))),
    "Z": Motion("D", 8, ((0, 0), (-0.15, 0), (0, 0.14), (-0.15, 0.14))),
    "LL": Motion("L", 9, ((0, 0), (-0.2, 0))),
    "RR": Motion("R", 9, ((0, 0), (-0.2, 0))),
}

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
    """Those of the word that is being spelled."""
    completion: str
    """The word that lowering the hand would make of them."""

    def describe(self) -> str:
        if self.letters:
            return f"deletreo: {' '.join([*self.words, self.letters.upper()])} → {self.completion}"
        gestures = " · ".join(phrase.es for _, phrase in SPELLING_GESTURES)
        return f"deletreo: {' '.join(self.words) or '…'}  ({gestures})"


class SignView(Message, frozen=True):
    """What the operator needs to see while signing. It is sent when it changes."""

    queue = "latest"
    display = True
    personal = True

    points: Points | None = None
    letter: str = ""
    """The sign that the hand shows now, if it is clear."""
    hold: float = 0.0
    """How much of its hold has passed, from 0 to 1. In guided enrolment, how much has been gathered."""
    spelled: Spelled | None = None
    words: tuple[str, ...] = ()
    """The meanings of the word signs that wait for the rest of their order."""


class SignExamples(msgspec.Struct, frozen=True):
    """How one operator makes one sign."""

    hands: Annotated[tuple[Points, ...], msgspec.Meta(min_length=1, max_length=100)]
    meaning: str = ""
    """The command, in words, of a sign of the operator's own. A letter's is in the vocabulary."""


class WordExamples(msgspec.Struct, frozen=True):
    """How one operator makes one word sign."""

    repetitions: Annotated[
        tuple[Annotated[bytes, msgspec.Meta(min_length=1, max_length=MAX_REPETITION_BYTES)], ...],
        msgspec.Meta(min_length=FEWEST_REPETITIONS, max_length=MAX_REPETITIONS),
    ]
    """Each is where the hands were, as `actors.signs.words.postures` packs it."""
    meaning: str
    """An order, or one word of one."""


class KnownSigns(Message, frozen=True):
    """What the operator's profile holds."""

    display = True
    retained = True

    letters: tuple[str, ...]
    """Those, and the palm, that the operator has shown in their own way."""
    meanings: dict[str, str]
    """Of the operator's own signs, by name."""


class Enrolment(Message, frozen=True):
    """Asks the recogniser to learn how one operator makes some signs, in place of what it knew of them."""

    personal = True

    profile: str
    lessons: dict[str, SignExamples] = msgspec.field(default_factory=dict)
    forget: tuple[str, ...] = ()
    words: dict[str, WordExamples] = msgspec.field(default_factory=dict)
