"""What is compared between two moments of signing: each hand's place, movement, shape and orientation.

These are a sign's parameters in sign phonology. The constants were set on `lsm_words`, which
`benchmarks/word_signs.py` measures.
"""

from collections import deque
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from actors.signs import geometry
from actors.signs.words.postures import GUESS

# The difference in each parameter that costs 1, of at most 2.
PLACE = 0.26  # Shoulder widths.
MOVEMENT = 0.8  # Between directions, which are unit vectors once a hand moves briskly.
HANDSHAPE = 0.32  # Palm lengths, as the RMS over `_SPANS`.
ORIENTATION = 1.0  # The RMS over three unit vectors.
MOVEMENT_WEIGHT = 0.5  # The other three weigh 1.
UNKNOWN = 0.9  # The cost of a parameter that cannot be seen: worse than a match, and better than a mismatch.
LOWERED = 1.2  # What is added to the square when the hand that should be signing is at rest.
INTRUDING = 0.25  # The same when the hand that should be at rest is signing.

PALM = 0.3  # A palm's usual length, in shoulder widths. It looks larger as it comes toward the camera.
OWN_SIZE = 0.4  # How far a hand's shape is measured by its own palm, which is unsure when seen end on.
DEPTH = 0.3  # What nearness counts for, in shoulder widths for each factor of e.
BRISK = 0.12  # Shoulder widths a step, about 0.6 m/s.
REMEMBERED_STEPS = 7  # A lost hand's shape fades over so many steps.
LOST_WEIGHT = 0.7  # Of a step of an example in which the hand is lost.
# Each of these goes from none to full over its range.
VISIBILITY = (0.3, 0.7)  # Below it, the pose network invents raised arms.
RESTING_HEIGHT = (0.8, 1.1)  # Shoulder widths under the neck. Folded hands rest at 1.1 or lower.
STIRRING = (0.03, 0.06)  # The recent speed at which a hand as low as that is signing all the same.
STIR_KEPT = 0.6  # The share of that speed which outlasts a step.

_CENTRE = [0, 5, 8, 9, 12, 17]  # Palm and fingertips, since either may be what touches the body.
_SPANS = np.array([
    (4, 8), (4, 12), (4, 16), (4, 20), (4, 5), (4, 17), (8, 12), (12, 16), (16, 20),
    (0, 4), (0, 8), (0, 12), (0, 16), (0, 20), (5, 8), (9, 12), (13, 16), (17, 20),
]).T  # fmt: skip
_AXES = np.array([(9, 0), (5, 17), (8, 5)]).T  # Along the palm, across it, and along the index finger.


class Features(NamedTuple):
    """Each field's shape begins with (steps, hands). The last five are shares from 0 to 1."""

    place: np.ndarray
    movement: np.ndarray
    handshape: np.ndarray
    orientation: np.ndarray
    raised: np.ndarray
    seen: np.ndarray
    """The hand is raised, and its landmarks are in this very step."""
    shape_trust: np.ndarray
    place_trust: np.ndarray
    movement_trust: np.ndarray

    def at(self, steps: np.ndarray | slice) -> "Features":
        return Features(*(field[steps] for field in self))

    @property
    def weights(self) -> np.ndarray:
        """How much each hand counts at each step of an example. A lost one still has its arm's path."""
        guessed = self.place_trust * (self.place[..., 1] < RESTING_HEIGHT[0])
        return np.maximum(self.seen, LOST_WEIGHT * np.maximum(self.shape_trust, guessed))


class FeatureStream:
    """Takes each posture in turn."""

    def __init__(self) -> None:
        self._places: deque[tuple[np.ndarray, np.ndarray]] = deque(maxlen=3)
        self._hands = np.zeros((2, 21, 3), np.float32)
        self._remembered, self._stir, self._nearness = np.zeros((3, 2))

    def step(self, posture: np.ndarray) -> Features:
        hands, guess = posture[:, :GUESS], posture[:, GUESS]
        seen = ~np.isnan(hands).any(axis=(1, 2))
        place = np.where(seen[:, None], hands[:, _CENTRE, :2].mean(axis=1), guess[:, :2])
        self._nearness = np.where(seen, DEPTH * np.log(geometry.size(hands) / PALM), self._nearness)
        place = np.column_stack([place, self._nearness])
        trust = np.where(seen, 1, np.interp(guess[:, 2], VISIBILITY, (0, 1)))
        self._places.append((place, trust))
        earlier, earlier_trust = self._places[0]
        velocity = (place - earlier) / max(1, len(self._places) - 1)
        speed, movement_trust = np.linalg.norm(velocity, axis=1), np.minimum(trust, earlier_trust)
        self._stir = STIR_KEPT * self._stir + (1 - STIR_KEPT) * speed * seen * (self._remembered > 0)
        raised = np.maximum(
            np.interp(place[:, 1], RESTING_HEIGHT, (1, 0)), np.interp(self._stir, STIRRING, (0, 1))
        )
        self._hands = np.where(seen[:, None, None], hands, self._hands)
        self._remembered = np.where(seen, 1, np.maximum(0, self._remembered - 1 / REMEMBERED_STEPS))
        points = self._hands / ((1 - OWN_SIZE) * PALM + OWN_SIZE * geometry.size(self._hands))[:, None, None]
        spans = np.linalg.norm(points[:, _SPANS[0]] - points[:, _SPANS[1]], axis=2)
        axes = points[:, _AXES[0]] - points[:, _AXES[1]]
        axes /= np.linalg.norm(axes, axis=2, keepdims=True) + 1e-9
        fields = (
            place,
            velocity / np.hypot(speed, BRISK)[:, None],
            spans / np.sqrt(spans.shape[1]),
            axes.reshape(2, -1) / np.sqrt(axes.shape[1]),
            raised,
            seen * raised,
            self._remembered * raised,
            trust,
            movement_trust,
        )
        return Features(*(field[None].astype(np.float32) for field in fields))


def features_of(postures: Iterable[np.ndarray]) -> Features:
    return joined(map(FeatureStream().step, postures))


def joined(parts: Iterable[Features]) -> Features:
    return Features(*map(np.concatenate, zip(*parts, strict=True)))


def squared_costs(taught: Features, signed: Features) -> np.ndarray:
    """How unlike each step of an example (rows) is to each step of some signing.

    Squares are averaged, so a sign that is wrong in one parameter alone, such as its place, is another sign.
    """

    def excess(ours: np.ndarray, theirs: np.ndarray, scale: float) -> np.ndarray:
        """The squared cost, less `UNKNOWN`'s. It saturates, so that a stray landmark has a bounded cost."""
        ours, theirs = ours.swapaxes(0, 1), theirs.swapaxes(0, 1)
        squared = np.einsum("hik,hik->hi", ours, ours)[:, :, None] + (theirs**2).sum(axis=2)[:, None, :]
        squared -= 2 * (ours @ theirs.swapaxes(1, 2))
        return (2 * squared / (squared + scale**2)) ** 2 - UNKNOWN**2

    def rows(shares: np.ndarray) -> np.ndarray:
        return shares.T[:, :, None]

    def columns(shares: np.ndarray) -> np.ndarray:
        return shares.T[:, None, :]

    hand = excess(taught.handshape, signed.handshape, HANDSHAPE)
    hand += excess(taught.orientation, signed.orientation, ORIENTATION)
    place = excess(taught.place, signed.place, PLACE)
    movement = excess(taught.movement, signed.movement, MOVEMENT)
    each_hand = UNKNOWN**2 + LOWERED * columns(1 - signed.raised) + (
        hand * rows(taught.shape_trust) * columns(signed.shape_trust)
        + place * columns(np.maximum(signed.place_trust, 1 - signed.raised))
        + movement * MOVEMENT_WEIGHT * rows(taught.movement_trust) * columns(signed.movement_trust)
    ) / (3 + MOVEMENT_WEIGHT)  # fmt: skip
    resting = 1 - np.maximum(taught.shape_trust, taught.raised * taught.place_trust)
    total = (rows(taught.weights) * each_hand).sum(axis=0) + INTRUDING * resting @ signed.seen.T
    return np.maximum(0, total / taught.weights.sum(axis=1, keepdims=True))
