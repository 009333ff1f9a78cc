"""Classifies the frames of Whisper's encoder as Spanish phonemes, and aligns phrases with them.

Whisper's decoder has little to go on in a lone word, and writes "cida" or "quita" for "gira". Its encoder
heard better than that.
"""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np

from actors.language.es.phonetics import SOUNDS, pronounce
from actors.speech import spectra, weights
from actors.speech.viterbi import SILENCE, Chains
from schemas.media import CHUNK_SAMPLES

MIN_POSTERIOR = 0.01  # No frame alone may count against a phrase by more than this probability.
STRAY_COST = 2.0  # For each frame of a sound before or after the phrase.
STRAY_DB = (-16, -4)  # Against the peak. The cost grows from nothing between these: a far voice is no fault.
MOMENT = 3  # Frames. A sound lasts this long, and a slip of the classifier seldom does.
SYLLABLE_FRAMES = 7  # An echo or a drawn-out vowel leaves fewer over.
ENDING_FRAMES = 5  # Of another sound, as the n of "buscan". One right order in a hundred has as many.
MARGIN = 6  # Frames kept on each side of the nearer voice.
PAUSE_FROM = 0.9  # A frame that is this likely to be silence is left out, so a phrase may pause anywhere.
# Against the peak. The b, d and g between vowels fall by 10 to 30 dB, and p, t and k further.
VOWEL_DB = -15
CLOSURE_DB = -35
FARTHER_DB = -28  # Whisper takes little notice of a voice below this.
NOISY_DB = -21  # Of the pauses. It is reached with noise about 5 dB below the speech.
ABOVE_NOISE_DB = 8  # Steady noise does not swing so far.
HISS_HZ, HISS_DB, HISS_FRAMES = 3500, 20, 4  # An s has most of its power above this, well over the noise's.
SYLLABLE_HOPS = 6  # Of 10 ms: the shortest vowel.


class Perceptron(NamedTuple):
    """The weights of the phoneme classifier, which has one hidden layer."""

    hidden: np.ndarray
    hidden_bias: np.ndarray
    output: np.ndarray
    """A column for silence, then one for each of `SOUNDS`."""
    output_bias: np.ndarray


class Alignment(NamedTuple):
    """A phrase's log probability against that of the likeliest phonemes: 0 at best."""

    total: float
    weakest: float
    """Of the sound that was least heard, at its clearest frame."""
    leftover: float
    """For each frame of its worst moment."""
    is_partial: bool
    """The same voice goes on before or after the phrase, or ends it with other sounds."""


def load(path: Path) -> Perceptron:
    """The classifier that benchmarks/speech_training/classifier.py saved."""
    return Perceptron(*weights.load(path, Perceptron._fields))


def classes(sounds: str) -> list[int]:
    """The class of each phoneme. Equal ones that meet are one, as in "gira a la"."""
    return [1 + SOUNDS.index(sound) for sound, _ in groupby(sounds)]


def posteriors(network: Perceptron, encoded: np.ndarray) -> np.ndarray:
    """For each of the encoder's frames, the probability of each class."""
    logits = (
        np.maximum(encoded @ network.hidden + network.hidden_bias, 0) @ network.output + network.output_bias
    )
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def without_farther_voice(samples: np.ndarray, frames: np.ndarray) -> np.ndarray | None:
    """Only the stretch in which the nearer voice speaks, by its `posteriors`. None if the rest is quiet."""
    spoken = np.flatnonzero(np.convolve(frames[:, SILENCE] < 0.5, np.ones(MOMENT), "valid") == MOMENT)
    if not len(spoken):
        return None
    start, end = max(0, spoken[0] - MARGIN) * CHUNK_SAMPLES, (spoken[-1] + MOMENT + MARGIN) * CHUNK_SAMPLES
    level_db = _level_db(samples)
    audible = level_db > max(FARTHER_DB, np.quantile(level_db, 0.1) + ABOVE_NOISE_DB)
    audible[start // spectra.HOP : end // spectra.HOP] = False
    return samples[start:end] if np.count_nonzero(audible) >= SYLLABLE_HOPS else None


def relative_log_posteriors(frames: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """For each of `posteriors` that is no pause, each class's log probability against the likeliest's."""
    frames, (hiss,) = frames.copy(), classes("s")
    frames[_hisses(samples)[: len(frames)] & (frames[:, SILENCE] > 0.5)] = np.eye(frames.shape[1])[hiss]
    kept = np.flatnonzero(frames[:, SILENCE] < PAUSE_FROM)
    spoken = frames[kept] + MIN_POSTERIOR
    logs = np.log(spoken / spoken.max(axis=1, keepdims=True))
    stray = np.interp(_level_db(samples, 4)[2 * kept], STRAY_DB, (0, STRAY_COST))
    stray[logs.argmax(axis=1) == hiss] = STRAY_COST  # It has no level where vowels are.
    logs[:, SILENCE] = np.maximum(logs[:, SILENCE], -stray)
    return logs


class Phrases:
    """Phrases to be aligned with the frames of `relative_log_posteriors`."""

    def __init__(self, texts: Sequence[str]) -> None:
        chains = [classes(pronounce(text)) for text in texts]
        self._chains, self._longest = Chains(chains), max(map(len, chains))

    def totals(self, frames: np.ndarray) -> list[float]:
        """The `total` of each one's alignment."""
        return list(self._chains.search(self._padded(frames))[0].tolist())

    def align(self, frames: np.ndarray) -> list[Alignment]:
        """The forced alignment of each."""
        padded, found = self._padded(frames), []
        for total, path in zip(*self._chains.search(padded), strict=True):
            fits, starts = padded[np.arange(len(path)), path], np.flatnonzero(np.diff(path, prepend=-1))
            weakest = np.maximum.reduceat(fits, starts)[path[starts] != SILENCE].min()
            leftover = np.convolve(fits, np.ones(MOMENT), "valid").min() / MOMENT
            found.append(Alignment(float(total), float(weakest), float(leftover), _is_partial(padded, path)))
        return found

    def _padded(self, frames: np.ndarray) -> np.ndarray:
        """A sound that was swallowed has no frame of its own, and may borrow a silent one."""
        silent = np.full((max(2, self._longest - len(frames)), frames.shape[1]), np.log(MIN_POSTERIOR))
        silent[:, SILENCE] = 0
        return np.concatenate([silent, frames, silent])


def _is_partial(frames: np.ndarray, path: np.ndarray) -> bool:
    spoken = np.flatnonzero(path != SILENCE)
    is_stray = (path == SILENCE) & (frames[:, SILENCE] < -STRAY_COST / 2)
    strays = max(map(np.count_nonzero, np.split(is_stray, spoken[:1])))
    last_starts = np.flatnonzero(np.diff(path[: spoken[-1] + 1], prepend=-1))[-1]
    ending = frames[last_starts : spoken[-1] + 1 + SYLLABLE_FRAMES].argmax(axis=1)
    others = np.count_nonzero((ending != SILENCE) & (ending != path[spoken[-1]]))
    return bool(strays >= SYLLABLE_FRAMES or others >= ENDING_FRAMES)


def closures(samples: np.ndarray) -> int:
    """How often the sound stops dead between two vowels. `align` takes no notice of such pauses."""
    level_db = _level_db(samples)
    dips_db = np.minimum.reduceat(level_db, np.flatnonzero(level_db > VOWEL_DB))[:-1]
    return int(np.count_nonzero(dips_db < CLOSURE_DB))


def is_noisy(samples: np.ndarray) -> bool:
    """Whether the noise is loud enough to hide consonants."""
    return bool(np.quantile(_level_db(samples), 0.1) > NOISY_DB)


def _hisses(samples: np.ndarray) -> np.ndarray:
    """For each 20 ms, whether it is part of a clear s. The classifier is apt to miss one that ends a word."""
    power = spectra.power(samples)[::2]
    is_high = spectra.FREQUENCIES_HZ > HISS_HZ
    high_db, low_db = (10 * np.log10(power @ band + 1e-12) for band in (is_high, ~is_high))
    least_db = max(low_db.max() + FARTHER_DB, high_db.min() + HISS_DB)
    runs = (
        np.convolve((high_db > low_db) & (high_db > least_db), np.ones(HISS_FRAMES), "valid") == HISS_FRAMES
    )
    return np.convolve(runs, np.ones(HISS_FRAMES)) > 0


def _level_db(samples: np.ndarray, smoothing: int = 1) -> np.ndarray:
    """For each 10 ms, against the peak, in the bands where vowels are."""
    power = np.convolve(spectra.power(samples) @ spectra.VOWEL_BANDS.sum(axis=1), np.ones(smoothing), "same")
    return 10 * np.log10((power + 1e-12) / (power.max() + 1e-12))
