"""Subsequence dynamic time warping of a stream against many templates at once, a step at a time.

Every step of a template is matched once, to the same step of the stream as the one before or to a later
one. So a match's distance is a weighted RMS over the template, and long and short signs can be compared.
"""

from collections.abc import Sequence

import numpy as np

from actors.signs.words.features import Features, features_of, joined, squared_costs
from actors.signs.words.postures import NOBODY

SLOWEST, FASTEST = 4, 3  # How many times slower or faster than an example a sign may be made.
# Added to a template step's squared cost.
SLOWER = 0.1  # For each step of the stream that is passed over before it.
FASTER = 0.2  # If it shares its step of the stream with the one before.


class TimeWarper:
    """After each `step`, holds the best match that ends now of every beginning of every template.

    The templates lie end to end. `distances` and `starts` have an entry for each of their steps, `owners`
    says whose it is, and `ends` are the entries of whole templates.
    """

    def __init__(self, templates: Sequence[Features]) -> None:
        self._taught = joined(templates)
        lengths = np.array([len(template.place) for template in templates])
        self.owners = np.repeat(np.arange(len(templates)), lengths)
        self.ends = np.cumsum(lengths) - 1
        self._firsts = self.ends - lengths + 1
        self.steps_left = self.ends[self.owners] - np.arange(len(self.owners))
        weights = np.split(self._taught.weights.sum(axis=1), self._firsts[1:])
        self._weights = np.concatenate([each / each.sum() for each in weights])
        self.progress = np.concatenate([each.cumsum() / each.sum() for each in weights])
        self._share = 1 / lengths[self.owners]
        # The latest steps' sums and starts, the newest first.
        self._sums = np.full((SLOWEST, len(self.owners)), np.inf)
        self._starts = np.zeros(self._sums.shape, np.int64)
        self._passed_over = SLOWER * np.arange(SLOWEST)[:, None] * self._share

    @property
    def distances(self) -> np.ndarray:
        return np.sqrt(self._sums[0] / self.progress)

    @property
    def starts(self) -> np.ndarray:
        return self._starts[0]

    def step(self, time_ns: int, signed: Features) -> None:
        added = self._weights * squared_costs(self._taught, signed)[:, 0]
        earlier = self._sums + self._passed_over
        chosen = earlier.argmin(axis=0), np.arange(len(added))
        sums = self._advanced(earlier[chosen], 0) + added
        starts = self._advanced(self._starts[chosen], time_ns)
        best, best_starts = sums, starts
        for _ in range(FASTEST - 1):
            sums = self._advanced(sums, np.inf) + added + FASTER * self._share
            starts = self._advanced(starts, time_ns)
            best, best_starts = np.minimum(sums, best), np.where(sums < best, starts, best_starts)
        self._sums = np.vstack([best, self._sums[:-1]])
        self._starts = np.vstack([best_starts, self._starts[:-1]])

    def forget(self, before_ns: int, templates: np.ndarray) -> None:
        """Drops the matches that began before then, of the templates that this mask picks."""
        self._sums[(self._starts < before_ns) & templates[self.owners]] = np.inf

    def _advanced(self, values: np.ndarray, first: float) -> np.ndarray:
        """Each template step's predecessor's value."""
        moved = np.empty_like(values)
        moved[1:], moved[self._firsts] = values[:-1], first
        return moved


def nearest(templates: Sequence[Features], postures: np.ndarray) -> np.ndarray:
    """Each template's distance from the part of these postures that is most like it."""
    signing = features_of([*postures, *[NOBODY] * SLOWEST])  # Ending at rest lets a hurried sign be matched.
    warper, best = TimeWarper(templates), np.full(len(templates), np.inf)
    for step in range(len(signing.place)):
        warper.step(step, signing.at(slice(step, step + 1)))
        best = np.minimum(best, warper.distances[warper.ends])
    return best
