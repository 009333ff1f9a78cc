"""The HMM engine: one-word commands, each weighed against a filler that may say anything."""

import math
from typing import NamedTuple

import numpy as np

from actors import parser
from actors.speech.engine import Heard, probabilities
from actors.speech.hmm import viterbi
from actors.speech.hmm.acoustics import Acoustics
from actors.speech.phonetics import pronounce
from actors.vocabulary import Vocabulary
from schemas.media import SAMPLE_RATE_HZ

LONGEST_S = 2.5  # One word, with the quiet around it.
STRAY_COST = 8.0  # For each frame of another sound beside the word, such as a click or a far voice.
SOUND_COST = 30.0  # For each sound that the filler uses.
CLEAR_LEAD = 5.0  # A greater lead over the next word says no more.
UNKNOWN = "…"  # The transcript of what the filler explains better than any word.


class Clues(NamedTuple):
    """What speaks for the best word. The last three are differences of log likelihoods."""

    bias: float
    length: float
    """The log of its number of sounds."""
    over_filler: float
    """For each of its frames."""
    over_rival: float
    """For each of its frames."""
    stray: float
    """Of all that was heard around it, against the best states."""


# Log odds against "no command", by logistic regression on the tuning speakers and phrases.
WEIGHTS = Clues(-2.26, 0.60, 1.34, 0.31, 0.0013)


class Hmm:
    def __init__(self, acoustics: Acoustics, vocabulary: Vocabulary) -> None:
        self._acoustics = acoustics
        self._chains = viterbi.Chains([acoustics.states(word) for word in acoustics.words])
        self._meant = {word for word in acoustics.words if parser.parse(word, vocabulary).meant}

    def recognise(self, samples: np.ndarray) -> Heard:
        if len(samples) > LONGEST_S * SAMPLE_RATE_HZ:
            return Heard(UNKNOWN, {})
        emissions = self._acoustics.emissions(self._acoustics.frames(samples))
        emissions -= emissions.max(axis=1, keepdims=True)
        silence = emissions[:, viterbi.SILENCE]
        np.maximum(silence, -STRAY_COST, out=silence)
        totals, paths = self._chains.search(emissions)
        second, first = np.argsort(totals)[-2:]
        word, around = self._acoustics.words[first], paths[first] == viterbi.SILENCE
        frames = len(around) - around.sum()
        if word not in self._meant or not np.isfinite(totals[second]):
            return Heard(UNKNOWN, {})
        clues = Clues(
            bias=1,
            length=math.log(len(pronounce(word))),
            over_filler=(totals[first] - viterbi.filler(emissions, SOUND_COST)) / frames,
            over_rival=min((totals[first] - totals[second]) / frames, CLEAR_LEAD),
            stray=silence[around].sum(),
        )
        odds = float(np.dot(WEIGHTS, clues))
        return Heard(word if odds > 0 else UNKNOWN, probabilities({word: odds}))
