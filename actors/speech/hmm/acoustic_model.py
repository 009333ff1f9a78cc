"""The acoustic model: a mixture of Gaussians for each state of each sound, and its adaptation to a voice."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import msgspec
import numpy as np

from actors.language.es.phonetics import SOUNDS, pronounce
from actors.speech import spectra, weights
from actors.speech.hmm import features
from actors.speech.viterbi import SILENCE, STATES_PER_SOUND, Chains
from graph.storage.learned import DamagedError

VOICE_VERSION = 1
PRIOR_FRAMES = 4.0  # In MAP adaptation, the shipped mean weighs as much as this many frames of the new voice.

# Release 0.1.0 stored voices with no checksum, so damage has to show in their values.
MAX_OFFSET = 8.0  # Of a Gaussian's frames from its mean, in standard deviations. Clipped shouts reach 5.
MAX_SHIFT = 4.0  # Of the whole voice along one direction. One word over a hum or a telephone reaches 2.1.
MAX_FRAMES = 1e6  # In one Gaussian: three hours of one sound.

_STORED = ("words", "units", "projection", "log_weights", "means", "variances")


def triphones(sounds: str) -> list[str]:
    """Each sound with its neighbours, as "_al", "alt", "lto", "to_"."""
    return [f"_{sounds}_"[at : at + 3] for at in range(len(sounds))]


class VoiceStatistics(msgspec.Struct):
    """What enrolment keeps of a speaker: each Gaussian's share of their frames, and those frames' sum."""

    version: int
    model: str
    """The digest of the acoustic model that it adapts."""
    counts: bytes
    sums: bytes


class UnusableVoiceError(DamagedError):
    """An enrolled voice that is damaged, or that adapts another model."""

    remedy = 'Enrol it again with "milpies speech enroll --anew".'


@dataclass(frozen=True)
class AcousticModel:
    """Scores frames against states. It never changes: `adapted` gives a new one."""

    words: list[str]
    """Those that it was trained to recognise."""
    units: list[str]
    """Sounds, alone or as `triphones` gives them. Unit u has the states from 1 + 3u; state 0 is silence."""
    projection: np.ndarray
    """From cepstra in context to the few directions that tell states apart."""
    log_weights: np.ndarray
    """[Gaussian, state]"""
    means: np.ndarray
    """[Gaussian, state, direction]"""
    variances: np.ndarray

    @classmethod
    def load(cls, path: Path, voice: bytes | None = None) -> "AcousticModel":
        """The model in `path`, adapted to `voice` if there is one."""
        words, units, *numbers = weights.load(path, _STORED)
        model = cls(words.tolist(), units.tolist(), *numbers)
        return model if voice is None else model.adapted(voice)

    def save(self, path: Path) -> None:
        """Writes what `load` reads."""
        weights.save(path, {name: getattr(self, name) for name in _STORED})

    def digest(self) -> str:
        """Identifies the model, so that a voice is used only with the one that it was enrolled on."""
        return hashlib.sha256(self.means.tobytes()).hexdigest()

    def states(self, text: str) -> list[int]:
        """The chain for `text`."""
        return self._chain(pronounce(text))

    def _chain(self, sounds: str) -> list[int]:
        """A sound with no model between these neighbours takes its plain one."""
        units = (self.units.index(unit if unit in self.units else unit[1]) for unit in triphones(sounds))
        return [1 + STATES_PER_SOUND * unit + step for unit in units for step in range(STATES_PER_SOUND)]

    def frames(self, samples: np.ndarray) -> np.ndarray:
        """The feature vector of each 10 ms."""
        return features.in_context(features.cepstra(spectra.power(samples))) @ self.projection

    def emissions(self, frames: np.ndarray) -> np.ndarray:
        """Log likelihoods, as [frame, state]."""
        each = self._gaussians(frames)
        top = each.max(axis=1)
        return top + np.log(np.exp(each - top[:, None]).sum(axis=1))

    def align(self, samples: np.ndarray, sounds: str) -> np.ndarray:
        """For each 10 ms in which `sounds` are said: 0 in silence, or 1 and the sound's place in `SOUNDS`."""
        chain = [SILENCE, *self._chain(sounds)]
        places = Chains([range(1, len(chain))]).search(self.emissions(self.frames(samples))[:, chain])[1][0]
        spoken = [1 + SOUNDS.index(sound) for sound in sounds]
        return np.array([SILENCE, *np.repeat(spoken, STATES_PER_SOUND)])[places]

    def enrol(self, said: Sequence[tuple[np.ndarray, str]], earlier: bytes | None) -> bytes:
        """A voice for `adapted`, from utterances with their words, added to an earlier one."""
        counts, sums = self._statistics(earlier)
        for samples, text in said:
            frames = self.frames(samples)
            path = Chains([self.states(text)]).search(self.emissions(frames))[1][0]
            shares = self._gaussians(frames)[np.arange(len(frames)), :, path]
            shares = np.exp(shares - np.logaddexp.reduce(shares, axis=1, keepdims=True))
            np.add.at(counts.T, path, shares)
            np.add.at(sums.swapaxes(0, 1), path, shares[:, :, None] * frames[:, None])
        return self._voice(counts, sums)

    def joined(self, earlier: bytes | None, later: bytes) -> bytes:
        """The voice that holds the utterances of both."""
        (counts, sums), (more_counts, more_sums) = self._statistics(earlier), self._statistics(later)
        return self._voice(counts + more_counts, sums + more_sums)

    def adapted(self, voice: bytes) -> "AcousticModel":
        """Shifts all means by the voice's average offset (MLLR, bias only), then each by its own (MAP)."""
        counts, sums = self._statistics(voice)
        shifted = self.means.copy()
        shifted[:, 1:] += self._shift(counts, sums)
        means = (PRIOR_FRAMES * shifted + sums) / (PRIOR_FRAMES + counts[..., None])
        means[:, 0] = self.means[:, 0]  # Silence belongs to the room, and not to the speaker.
        return replace(self, means=means)

    def _shift(self, counts: np.ndarray, sums: np.ndarray) -> np.ndarray:
        offsets = (sums - counts[..., None] * self.means)[:, 1:]
        return offsets.sum(axis=(0, 1)) / (counts[:, 1:].sum() + PRIOR_FRAMES)

    def _voice(self, counts: np.ndarray, sums: np.ndarray) -> bytes:
        voice = VoiceStatistics(VOICE_VERSION, self.digest(), counts.tobytes(), sums.tobytes())
        return msgspec.msgpack.encode(voice)

    def _statistics(self, stored: bytes | None) -> tuple[np.ndarray, np.ndarray]:
        if stored is None:
            return np.zeros_like(self.log_weights), np.zeros_like(self.means)
        try:
            voice = msgspec.msgpack.decode(stored, type=VoiceStatistics)
            if (voice.version, voice.model) != (VOICE_VERSION, self.digest()):
                raise ValueError("it was made for another model")
            counts = np.frombuffer(voice.counts, "<f4").reshape(self.log_weights.shape)
            sums = np.frombuffer(voice.sums, "<f4").reshape(self.means.shape)
            if not self._is_plausible(counts, sums):
                raise ValueError("it holds values that no voice gives")
        except ValueError as error:
            raise UnusableVoiceError("The enrolled voice", error) from None
        return counts.copy(), sums.copy()

    def _is_plausible(self, counts: np.ndarray, sums: np.ndarray) -> bool:
        """Each comparison is written so that a NaN fails it."""
        frames = counts[..., None]
        with np.errstate(all="ignore"):
            deviations = np.abs(sums - frames * self.means) / np.sqrt(self.variances)
            return bool(
                ((counts >= 0) & (counts <= MAX_FRAMES)).all()
                and (deviations <= MAX_OFFSET * frames + 1).all()
                and (np.abs(self._shift(counts, sums)) <= MAX_SHIFT).all()
            )

    def _gaussians(self, frames: np.ndarray) -> np.ndarray:
        """Weighted log densities, as [frame, Gaussian, state]."""
        matrix, constants = self._quadratic
        return (np.hstack([frames, frames**2]) @ matrix).reshape(len(frames), *constants.shape) + constants

    @cached_property
    def _quadratic(self) -> tuple[np.ndarray, np.ndarray]:
        """A log density is linear in a frame and its square, so one product scores every Gaussian."""
        terms = np.concatenate([self.means / self.variances, -0.5 / self.variances], axis=2)
        offsets = (self.means**2 / self.variances + np.log(self.variances)).sum(axis=2)
        return terms.reshape(-1, terms.shape[2]).T, self.log_weights - 0.5 * offsets
