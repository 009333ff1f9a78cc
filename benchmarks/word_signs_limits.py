"""Fits the weights of a word sign's limit on `dgs_words`, whose licence lets it train what ships."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from actors.signs.words import postures, templates, warping
from actors.signs.words.features import Features
from actors.signs.words.sign import UNLIKE, Traits, traits_of
from benchmarks.word_signs_clips import german_clips, kept
from schemas.hands import FEWEST_REPETITIONS, REPETITIONS

SITTINGS = (0.1, 0.5, 0.9)  # Where among a word's clips each begins. No clip names its signer,
SITTING_CLIPS = 10  # so this many in a row are taken for one person's.
LESSONS = 24  # Of each word in each sitting.
UNTAUGHT_COST = 0.09  # Of taking another word's clip for a sign. Its own clips earn 1 in all.
SOFTNESS = 0.025  # Of the limit, which gives the cost a slope.
START = Traits(0.7, 0, 0, 0, 0)


class Sitting(NamedTuple):
    """Each clip's word and template, and the templates' distances (columns) from each clip (rows)."""

    words: np.ndarray
    templates: list[Features]
    distances: np.ndarray


class Lesson(NamedTuple):
    """A sign taught from three clips, and for each other clip its distance and the cost of taking it."""

    traits: Traits
    distances: np.ndarray
    costs: np.ndarray


def fitted(cache_folder: Path | None) -> Traits:
    """The weights of least cost."""
    rng = np.random.default_rng(0)
    sittings = [kept(cache_folder, f"sitting-{share}", partial(_sitting, share)) for share in SITTINGS]
    taught = [lesson for sitting in sittings for lesson in _lessons(sitting, rng)]
    traits = np.concatenate([np.tile(lesson.traits, (len(lesson.costs), 1)) for lesson in taught])
    distances = np.concatenate([lesson.distances for lesson in taught])
    costs = np.concatenate([lesson.costs for lesson in taught]) / len(taught)

    def cost_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        taken = expit((traits @ weights - distances) / SOFTNESS)
        return costs @ taken, (costs * taken * (1 - taken) / SOFTNESS) @ traits

    return Traits(*minimize(cost_and_slope, START, jac=True).x.round(2).tolist())


def _sitting(share: float) -> Sitting:
    words, examples, played = [], [], []
    for word, group in groupby(german_clips(), key=lambda clip: clip[0]):
        clips = [bodies for _, bodies in group]
        first = round(share * max(len(clips) - SITTING_CLIPS, 0))
        for signing in map(postures.resampled, clips[first : first + SITTING_CLIPS]):
            if found := templates.repetitions(signing):
                words.append(word)
                examples.append(templates.template(max(found, key=len)))
                played.append(signing)
    return Sitting(np.array(words), examples, np.array([warping.nearest(examples, each) for each in played]))


def _lessons(sitting: Sitting, rng: np.random.Generator) -> Iterator[Lesson]:
    distances = sitting.distances
    for word in np.unique(sitting.words).tolist():
        own = np.flatnonzero(sitting.words == word)
        for _ in range(LESSONS if len(own) > REPETITIONS else 0):
            shown, rest = np.split(rng.permutation(own), [REPETITIONS])
            costs = np.where(sitting.words == word, 0, UNTAUGHT_COST)
            costs[rest] = -1 / len(rest)
            is_alike = (distances[np.ix_(shown, shown)] <= UNLIKE) & ~np.eye(REPETITIONS, dtype=bool)
            if len(shown := shown[is_alike.any(axis=1)]) >= FEWEST_REPETITIONS:
                traits = traits_of([sitting.templates[at] for at in shown], distances[np.ix_(shown, shown)])
                yield Lesson(traits, distances[:, shown].mean(axis=1), costs)
