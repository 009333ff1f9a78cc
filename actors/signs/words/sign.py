"""A taught word sign, ready to be matched: its templates, and how near a match must come."""

from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from actors.signs.words import postures, templates, warping
from actors.signs.words.features import Features
from schemas.hands import MAX_WORD_SIGNS, WordExamples

VOTES = 3  # A sign's distance is the mean of so many of its nearest examples', so that no one decides alone.
USED = 0.3  # A hand's mean weight in a template, from which the sign is made with it.
UNLIKE = 0.95  # The distance from which signing is another sign, however much the repetitions differ.
# A spread is kept within these, for a moving sign and for a still one. Copies of one clip say nothing of how
# a signer varies, and a still sign's repetitions differ much only by a slip.
LEAST_SPREAD, MOST_SPREAD = (0.3, 0.2), (1.0, 0.6)
LENGTHS = (5, 11)  # The steps of a short sign, and of a usual one.
MOVEMENTS = (0.3, 0.55)  # The mean length of `Features.movement` in a nearly still sign, and in a moving one.


class Traits(NamedTuple):
    """What a sign's limit depends on. The more there is to a sign, the less other signing is like it."""

    base: float
    spread: float
    """How far its repetitions are from each other."""
    still: float
    """From 0 to 1 as a one-handed sign moves less. Other signing often pauses on such a hand."""
    two_handed: float
    short: float
    """From 0 to 1 as it has fewer steps."""


# From `python -m benchmarks.word_signs fit`.
LIMIT_WEIGHTS = Traits(base=0.6, spread=0.38, still=-0.08, two_handed=0.0, short=-0.19)


class WordSign:
    """Made from what a profile stores. Raises `ValueError` if that is no usable sign."""

    def __init__(self, examples: WordExamples) -> None:
        self.meaning = examples.meaning
        self.repetitions = [postures.unpacked(each) for each in examples.repetitions]
        self.templates = [templates.template(each) for each in self.repetitions]
        if not all((template.seen > templates.PRESENT).any() for template in self.templates):
            raise ValueError("a repetition shows no hand")

    @cached_property
    def mirrored_templates(self) -> list[Features]:
        """For the other hand, or a camera that mirrors its picture."""
        return [templates.template(postures.mirrored(each)) for each in self.repetitions]

    @cached_property
    def apart(self) -> np.ndarray:
        """How far each repetition (rows) is from each template."""
        return np.array([self._nearest(each).min(axis=0) for each in self.repetitions])

    @property
    def spreads(self) -> np.ndarray:
        """How far each repetition is from the nearest of the others."""
        return _from_others(self.apart)[:, 0]

    @cached_property
    def limit(self) -> float:
        """The distance within which signing is this sign."""
        return min(UNLIKE, float(np.dot(LIMIT_WEIGHTS, traits_of(self.templates, self.apart))))

    def distance(self, signing: np.ndarray, either_hand: bool = True) -> float:
        """From the part of these postures that is most like the sign."""
        as_taught, mirrored = np.sort(self._nearest(signing))[:, :VOTES].mean(axis=1)
        return float(min(as_taught, mirrored) if either_hand else as_taught)

    def _nearest(self, signing: np.ndarray) -> np.ndarray:
        """By hand, then by example."""
        return warping.nearest([*self.templates, *self.mirrored_templates], signing).reshape(2, -1)


def traits_of(examples: list[Features], apart: np.ndarray) -> Traits:
    """Of the sign that has these templates, and that `WordSign.apart`."""
    moves = [(np.linalg.norm(each.movement, axis=2) * each.weights).max(axis=1).mean() for each in examples]
    two_handed = float(np.mean([all(hands_of(each)) for each in examples]))
    still = float(np.interp(np.mean(moves), MOVEMENTS, (1, 0))) * (1 - two_handed)
    spread = _from_others(apart)[:, : VOTES - 1].mean()
    least, most = (np.interp(still, (0, 1), bounds) for bounds in (LEAST_SPREAD, MOST_SPREAD))
    return Traits(
        base=1.0,
        spread=float(np.clip(spread, least, most)),
        still=still,
        two_handed=two_handed,
        short=float(np.interp(np.mean([len(each.place) for each in examples]), LENGTHS, (1, 0))),
    )


def _from_others(apart: np.ndarray) -> np.ndarray:
    """Each repetition's distances from the others, the nearest first."""
    return np.sort(apart[~np.eye(len(apart), dtype=bool)].reshape(len(apart), -1))


def hands_of(template: Features) -> tuple[bool, bool]:
    """Whether it is made with the left hand, and with the right."""
    left, right = template.weights.mean(axis=0) > USED
    return bool(left), bool(right)


@lru_cache(maxsize=2 * MAX_WORD_SIGNS)
def prepared(examples: WordExamples) -> WordSign:
    """Cached, since a profile is decoded again at each change to it, in the middle of a run."""
    return WordSign(examples)
