"""Fits the logistic weights that turn an engine's features into probabilities.

    python -m actors.speech.training.calibration DATA SYNTHETIC

The folders are those of acoustic.py. It prints the HMM engine's `WEIGHTS`, as its source has them. Whisper's
need more recordings: see benchmarks/speech_training/calibration.py.

A model is too sure of the voices that it was trained on. So each fold trains its own acoustic model, and
takes the features from a real speaker and a synthetic voice that it left out. The test speaker has no part.
"""

import argparse
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import Bounds, minimize
from tqdm import tqdm

from actors.language import parser, vocabulary
from actors.speech import engines
from actors.speech.hmm import engine as hmm_engine
from actors.speech.hmm.acoustic_model import AcousticModel
from actors.speech.training import acoustic, augmentation
from actors.speech.training.clips import chunked, loudest_utterance
from schemas.media import SAMPLE_RATE_HZ

FOLDS = (("h", "ef_dora"), ("untagged", "em_alex"))
SNR_DB = (3, 15)  # Each clip is heard as it is, and once with noise this far below it.
RIDGE = 0.05  # Keeps a weight finite where a rare feature happens to split the examples perfectly.
TALK_WEIGHT = 4.0  # Of an utterance that must be refused. A wrong movement costs more than a missed word.
PHRASE_WEIGHT = 3.0  # Of a command of several words, since the clips have three lone words for each.


class Example(NamedTuple):
    """One utterance: a row of features for each phrase that it may have been."""

    features: np.ndarray
    meanings: np.ndarray
    """For each row, a number that it shares with the rows that mean the same."""
    right: int | None
    """The number of the meaning that was said. None if no row has it, so that "no command" is right."""
    weight: float
    """How many utterances it counts for."""


def loss(coefficients: np.ndarray, examples: list[Example]) -> tuple[float, np.ndarray]:
    """The negative log likelihood and its gradient. As in the engines, a meaning's best wording counts."""
    total, gradient = RIDGE * coefficients @ coefficients / 2, RIDGE * coefficients
    for features, meanings, right, weight in examples:
        ranked = np.argsort(-(features @ coefficients))
        best = features[ranked[np.unique(meanings[ranked], return_index=True)[1]]]
        rows = np.vstack([best, np.zeros(len(coefficients))])  # "No command" has log odds of 0.
        log_probabilities = rows @ coefficients - np.logaddexp.reduce(rows @ coefficients)
        wanted = -1 if right is None else right
        total -= weight * log_probabilities[wanted]
        gradient += weight * (np.exp(log_probabilities) @ rows - rows[wanted])
    return total, gradient


def fit(examples: list[Example], least: ArrayLike = -np.inf, most: ArrayLike = np.inf) -> np.ndarray:
    """The weights of a multinomial logistic regression, each between its `least` and its `most`."""
    start = np.zeros(examples[0].features.shape[1])
    return minimize(loss, start, (examples,), jac=True, method="L-BFGS-B", bounds=Bounds(least, most)).x


def heard(
    said: acoustic.Said, backgrounds: list[np.ndarray], rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, str]]:
    """Each utterance with its text, as it is and in noise."""
    for samples, clip in tqdm(said, disable=None):
        yield samples, clip.text
        if (utterance := in_noise(clip.samples(), backgrounds, rng)) is not None:
            yield utterance, clip.text


def in_noise(
    samples: np.ndarray, backgrounds: list[np.ndarray], rng: np.random.Generator
) -> np.ndarray | None:
    """A recording's utterance, as an engine would get it with one of the noises behind it."""
    padded, noise = np.pad(samples, SAMPLE_RATE_HZ // 2), backgrounds[rng.integers(len(backgrounds))]
    return loudest_utterance(chunked(augmentation.mix(padded, noise, rng.uniform(*SNR_DB), rng)))


def gather(data: Path, synthetic: Path) -> Iterator[Example]:
    """The HMM engine's examples, from all the folds."""
    said = [each for each in acoustic.utterances(data, synthetic) if each[1].speaker != acoustic.TEST_SPEAKER]
    backgrounds, words = acoustic.noises(data, 0), vocabulary.load()
    for left_out in FOLDS:
        with tempfile.TemporaryDirectory() as name:
            acoustic.save_hmm(said, backgrounds, left_out, folder := Path(name))
            hmm = hmm_engine.Hmm(AcousticModel.load(folder / engines.HMM.name), words)
        own = [each for each in said if each[1].speaker in left_out]
        for samples, text in heard(own, backgrounds, np.random.default_rng(0)):
            if found := hmm.best_word(samples):
                word, features = found
                meant, said_meant = parser.parse_heard(word, words), parser.parse_heard(text, words)
                yield example([features], [meant], said_meant, text)


def example(rows: list, meanings: list[object], said: object, text: str) -> Example:
    """Of an utterance of `text`, which means `said`. Each row is of a phrase, and has one of `meanings`."""
    distinct = list(dict.fromkeys(meanings))
    right = distinct.index(said) if said in distinct else None
    weight = TALK_WEIGHT if right is None else PHRASE_WEIGHT if " " in text else 1
    return Example(np.array(rows, float), np.array(list(map(distinct.index, meanings))), right, weight)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "synthetic"):
        arguments.add_argument(name, type=Path)
    options = arguments.parse_args()
    weights = fit(list(gather(options.data, options.synthetic)))
    print(f"WEIGHTS = {hmm_engine.Features(*weights.round(2).tolist())}")


if __name__ == "__main__":
    main()
