"""Fits the weights of a word sign's limit, with all the words of `lsm_words` or without one of them."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from actors.signs.words import postures, templates, warping
from actors.signs.words.features import Features
from actors.signs.words.sign import UNLIKE, Traits, traits_of
from benchmarks.word_signs_clips import REST, SESSIONS, bodies_of, clips_of, kept, shows, stranger_videos
from schemas.hands import FEWEST_REPETITIONS, REPETITIONS

LESSONS = 24  # Of each word in each session.
# The cost of taking another word's clip, or a stranger's video, for a sign. Its own clips earn 1 in all.
UNTAUGHT_COST, STRANGER_COST = 0.03, 0.15
SOFTNESS = 0.025  # Of the limit, which gives the cost a slope.
START = Traits(0.7, 0, 0, 0, 0, 0)


class Session(NamedTuple):
    """Each clip's word and template, and the templates' distances (columns) from each recording (rows)."""

    words: np.ndarray
    templates: list[Features]
    from_clips: np.ndarray
    videos: list[str]
    from_videos: np.ndarray


class Lesson(NamedTuple):
    """A sign taught from three clips, and for each other recording its word, distance and cost."""

    word: str
    traits: Traits
    words: np.ndarray
    distances: np.ndarray
    costs: np.ndarray


def lessons(cache_folder: Path | None) -> list[Lesson]:
    rng = np.random.default_rng(0)
    sessions = [kept(cache_folder, name, partial(_session, name, cache_folder)) for name in SESSIONS]
    return [lesson for session in sessions for lesson in _lessons(session, rng)]


def fitted(taught: list[Lesson], without: str = "") -> Traits:
    """The weights of least cost. The word `without` is neither taught nor played."""
    taught = [lesson for lesson in taught if lesson.word != without]
    traits = np.concatenate([np.tile(lesson.traits, (len(lesson.costs), 1)) for lesson in taught])
    distances = np.concatenate([lesson.distances for lesson in taught])
    costs = np.concatenate([lesson.costs * (lesson.words != without) for lesson in taught]) / len(taught)

    def cost_and_slope(weights: np.ndarray) -> tuple[float, np.ndarray]:
        taken = expit((traits @ weights - distances) / SOFTNESS)
        return costs @ taken, (costs * taken * (1 - taken) / SOFTNESS) @ traits

    return Traits(*minimize(cost_and_slope, START, jac=True).x.round(2).tolist())


def _session(name: str, cache_folder: Path | None) -> Session:
    words, examples, played = [], [], []
    for word, paths in clips_of(name).items():
        for signing in (postures.resampled(bodies_of(path)) for path in paths if word != REST):
            if found := templates.repetitions(signing):
                words.append(word)
                examples.append(templates.template(max(found, key=len)))
                played.append(signing)
    videos = stranger_videos(cache_folder)
    from_clips, from_videos = (
        np.array([warping.nearest(examples, signing) for signing in recordings])
        for recordings in (played, map(postures.resampled, videos.values()))
    )
    return Session(np.array(words), examples, from_clips, list(videos), from_videos)


def _lessons(session: Session, rng: np.random.Generator) -> Iterator[Lesson]:
    names = np.array([*session.words, *session.videos])
    distances = np.vstack([session.from_clips, session.from_videos])
    prices = np.repeat([UNTAUGHT_COST, STRANGER_COST], [len(session.words), len(session.videos)])
    for word in np.unique(session.words).tolist():
        own = np.flatnonzero(session.words == word)
        false_costs = np.where([shows(name, word) for name in names], 0, prices)
        for _ in range(LESSONS):
            shown, rest = np.split(rng.permutation(own), [REPETITIONS])
            costs = false_costs.copy()
            costs[rest] = -1 / len(rest)
            is_alike = (distances[np.ix_(shown, shown)] <= UNLIKE) & ~np.eye(REPETITIONS, dtype=bool)
            if len(shown := shown[is_alike.any(axis=1)]) >= FEWEST_REPETITIONS:
                traits = traits_of([session.templates[at] for at in shown], distances[np.ix_(shown, shown)])
                yield Lesson(word, traits, names, distances[:, shown].mean(axis=1), costs)
