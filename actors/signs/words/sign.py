"""A taught word sign, ready to be matched: its templates, and how near a match must come."""

from functools import cached_property, lru_cache

import numpy as np

from actors.signs.words import postures, templates, warping
from actors.signs.words.features import Features, features_of
from schemas.hands import MAX_WORD_SIGNS, WordExamples

VOTES = 2  # A sign's distance is the mean of its nearest examples', so that one odd example decides nothing.
USED = 0.3  # A hand's mean weight in a template, from which the sign is made with it.
# A sign's limit is a sum, always under `features.UNKNOWN`. The more there is to a sign, the less other
# signing is like it by chance.
BASE = 0.39
SPREAD_WEIGHT, SPREADS = 0.4, (0.2, 0.62)  # Copies of one clip say nothing of how a signer varies.
MOVING_WEIGHT = 0.25  # Times the mean length of its `Features.movement`.
TWO_HANDED = 0.06
LENGTHS, SHORT = (4, 10), (-0.06, 0)  # By its steps with a hand in view.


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
    def spreads(self) -> np.ndarray:
        """How far each repetition is from the nearest of the others."""
        apart = np.array([self._nearest(each).min(axis=0) for each in self.repetitions])
        np.fill_diagonal(apart, np.inf)
        return apart.min(axis=1)

    @cached_property
    def limit(self) -> float:
        """The distance within which signing is this sign."""
        spread = min(self.spreads.mean(), np.median(self.spreads))  # One slip earns no room.
        limits = [
            BASE
            + SPREAD_WEIGHT * np.clip(spread, *SPREADS)
            + MOVING_WEIGHT * (np.linalg.norm(each.movement, axis=2) * each.weights).max(axis=1).mean()
            + TWO_HANDED * all(hands_of(each))
            + np.interp(each.seen.max(axis=1).sum(), LENGTHS, SHORT)
            for each in self.templates
        ]
        return float(np.mean(limits))

    def distance(self, signing: np.ndarray, either_hand: bool = True) -> float:
        """From the part of these postures that is most like the sign."""
        as_taught, mirrored = np.sort(self._nearest(signing))[:, :VOTES].mean(axis=1)
        return float(min(as_taught, mirrored) if either_hand else as_taught)

    def _nearest(self, signing: np.ndarray) -> np.ndarray:
        """By hand, then by example. The signing ends at rest, which lets a hurried one be matched."""
        rested = features_of([*signing, *[postures.NOBODY] * warping.SLOWEST])
        return warping.nearest([*self.templates, *self.mirrored_templates], rested).reshape(2, -1)


def hands_of(template: Features) -> tuple[bool, bool]:
    """Whether it is made with the left hand, and with the right."""
    left, right = template.weights.mean(axis=0) > USED
    return bool(left), bool(right)


@lru_cache(maxsize=2 * MAX_WORD_SIGNS)
def prepared(examples: WordExamples) -> WordSign:
    """Cached, since a profile is decoded again at each change to it, in the middle of a run."""
    return WordSign(examples)
