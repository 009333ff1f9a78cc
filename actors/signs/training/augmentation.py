"""Makes many hands from few: other people and viewpoints for each letter, and hands that are no letter."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from actors.signs import geometry
from actors.signs.geometry import FINGERS
from actors.signs.labels import NONE
from actors.signs.training.hand_model import posed
from actors.signs.training.handshapes import HANDSHAPES
from schemas.hands import DELETE, PALM, SEND

# Standard deviations.
TURN_DEG = (12, 22, 11)  # Pitch, yaw and roll.
MODEL_TURN = 0.5  # The share of that for the jointed model, whose views already vary.
STRETCH = (0.2, 0.2, 0.25)  # Of x, y and z. The network's depths are rough.
FINGER_LENGTH = 0.06
JITTER = 0.03  # Palm lengths.

GRAFT = 0.35  # The chance that a finger comes from another person's hand.
# Ways to straighten index, middle, ring and little finger that no letter uses.
_ODD_FINGERS = ("0100", "0010", "1001", "1010", "0101", "0110", "0011", "1011", "1101")
_ODD_PATTERNS = np.array([[int(straight) for straight in pattern] for pattern in _ODD_FINGERS])
_THUMB, _INDEX = np.eye(5)[:2]  # A share for each finger.
_UPRIGHT = ("B", "C", "D", "E", "F", "I", "O", "S", "T", PALM)
TOPPLED_DEG = (75, 180)  # An upright letter that is rolled this far is no letter.

Labelled = tuple[str, np.ndarray]


def varied(hands: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` new hands that show the same sign as `hands`."""
    made = geometry.normalised(hands[rng.integers(len(hands), size=count)])
    donors = hands[rng.integers(len(hands), size=count)]
    share = np.where(rng.random((count, 1)) < GRAFT, rng.random((count, 5)), 0)
    return disturbed(grafted(made, donors, share), rng)


def disturbed(hands: np.ndarray, rng: np.random.Generator, turn: float = 1.0) -> np.ndarray:
    """The same normalised hands with other proportions, from other viewpoints."""
    count, hands = len(hands), hands.copy()
    bases = hands[:, FINGERS[:, :1]]
    lengths = 1 + FINGER_LENGTH * (rng.normal(size=(count, 5, 1, 1)) + rng.normal(size=(count, 1, 1, 1)))
    hands[:, FINGERS] = bases + (hands[:, FINGERS] - bases) * lengths
    hands = _turned(hands, rng.normal(size=(count, 3)) * TURN_DEG * turn)
    hands *= np.exp(rng.normal(size=(count, 1, 3)) * STRETCH)
    return hands + rng.normal(size=hands.shape) * JITTER * rng.uniform(0, 2, (count, 1, 1))


def grafted(hands: np.ndarray, donors: np.ndarray, share: np.ndarray) -> np.ndarray:
    """Normalised `hands`, with each finger moved by its `share` toward the pose of the donor's."""
    donors = geometry.normalised(donors)
    posed = donors @ np.swapaxes(geometry.palm_axes(donors), 1, 2) @ geometry.palm_axes(hands)
    wanted = posed[:, FINGERS] - posed[:, FINGERS[:, :1]] + hands[:, FINGERS[:, :1]]
    hands = hands.copy()
    hands[:, FINGERS] += share[..., None, None] * (wanted - hands[:, FINGERS])
    return hands


def invented(by_label: dict[str, np.ndarray], count: int, rng: np.random.Generator) -> Iterator[Labelled]:
    """Batches of `count` hands that the pictures lack, made from those that they have."""

    def some(*labels: str) -> np.ndarray:
        hands = np.concatenate([by_label[label] for label in labels if label in by_label])
        return geometry.normalised(hands[rng.integers(len(hands), size=count)])

    def made() -> Iterator[Labelled]:
        if by_label.keys() & _UPRIGHT:
            yield NONE, _rolled(some(*_UPRIGHT), TOPPLED_DEG, rng)
        if NONE in by_label:
            yield NONE, _rolled(some(NONE), (0, 180), rng)
        if not by_label.keys() >= {"A", "B", "C", "S", "V", PALM}:
            return
        straight = np.column_stack([rng.random(count) < 0.3, rng.choice(_ODD_PATTERNS, count)])
        yield NONE, _rolled(grafted(some("A", "S"), some("B", PALM), straight), (0, 60), rng)
        curled = np.column_stack([np.zeros(count), 1 - rng.choice(_ODD_PATTERNS, count)])
        yield NONE, _rolled(grafted(some("B", PALM), some("S", "A"), curled), (0, 40), rng)
        yield NONE, grafted(some("U", "V", "W"), some(PALM, "L"), _THUMB)
        slack = grafted(some(PALM, "B"), some("C", "A"), rng.uniform(0.1, 0.6, (count, 1)))
        yield NONE, _rolled(slack, (60, 180), rng)
        # A fist that props up a head shows the camera its back.
        yield NONE, _turned(some("A", "S", "T", "E"), rng.uniform(130, 230, (count, 1)) * (0, 1, 0))
        yield PALM, grafted(some("B"), some(PALM), _THUMB)
        yield from thumbs(some("A"))
        if "P" in by_label:
            yield "P", thumb_between(some("V"), rng)
        if by_label.keys() >= {"D", "I"}:
            yield NONE, grafted(some("I"), some("D", "V"), _INDEX)  # Horns.

    return ((label, disturbed(hands, rng)) for label, hands in made())


def modelled(counts: dict[str, int], rng: np.random.Generator) -> Iterator[Labelled]:
    """About so many hands of the jointed model for each label that it knows, shared among its variants."""
    for label, shapes in HANDSHAPES.items():
        if label in counts:
            shares = 2 if label == NONE else len(shapes)  # NONE's shapes are unalike, so each needs more.
            each = max(1, counts[label] // shares)
            yield from ((label, disturbed(posed(shape, each, rng), rng, MODEL_TURN)) for shape in shapes)


def thumb_between(hands: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Normalised hands with the thumb's tip between index and middle finger, which makes a P of a V."""
    count, hands = len(hands), hands.copy()
    knuckles, joints = hands[:, [5, 9]].mean(axis=1), hands[:, [6, 10]].mean(axis=1)
    side, _, front = np.moveaxis(geometry.palm_axes(hands), 1, 0)
    tip = knuckles + rng.uniform(0.35, 1.1, (count, 1)) * (joints - knuckles) + 0.1 * front
    bow = rng.uniform(0.05, 0.2, (count, 1)) * side
    hands[:, FINGERS[0, 1:]] = np.linspace(hands[:, 1], tip, 4, axis=1)[:, 1:]
    hands[:, [2, 3]] += bow[:, None]
    return hands


def thumbs(fists: np.ndarray) -> list[Labelled]:
    """The two gestures of spelling, from normalised hands that show A."""
    quarter_deg = 90 * np.sign(fists[:, 4, :1]) * (0, 0, 1)
    return [(SEND, _turned(fists, quarter_deg)), (DELETE, _turned(fists, -1.2 * quarter_deg))]


def set_upright(views: np.ndarray, models: np.ndarray) -> np.ndarray:
    """One picture's hands, by the quarter turn that brings them nearest to some upright `models`."""
    models = geometry.canonical(models)

    def distance(hands: np.ndarray) -> float:
        return np.sort(((geometry.canonical(hands[0]) - models) ** 2).sum(axis=(1, 2)))[:5].mean()

    return min((_turned(views, np.array([0, 0, 90 * quarters])) for quarters in range(4)), key=distance)


def _rolled(hands: np.ndarray, range_deg: tuple[float, float], rng: np.random.Generator) -> np.ndarray:
    roll = rng.uniform(*range_deg, len(hands)) * rng.choice((-1, 1), len(hands))
    return _turned(hands, roll[:, None] * (0, 0, 1))


def _turned(hands: np.ndarray, angles_deg: np.ndarray) -> np.ndarray:
    return hands @ Rotation.from_euler("xyz", angles_deg, degrees=True).as_matrix()
