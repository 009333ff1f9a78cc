"""Hears a stop word as it ends, through talk and noise, whatever the recogniser is doing."""

from collections import deque
from pathlib import Path

import numpy as np

from actors.language import parser
from actors.language.vocabulary import Vocabulary
from actors.speech import spectra
from actors.speech.endpointer import Endpointer
from actors.speech.engine import Engine
from actors.speech.engines import TRAINED
from actors.speech.stop_network import WORDS, StopNetwork
from schemas.evidence import STOP, STOP_FROM, Candidate, Evidence
from schemas.message import to_ns

WEIGHTS = TRAINED / "stops.npz"

THRESHOLDS = {"alto": 0.8, "para": 0.8, "detente": 0.95, "cuidado": 0.6}
"""The probability from which each word stops the robot amid talk. See benchmarks/spotter/tuning.py."""

# Talk seldom jumps above its own last seconds, so a word that does is called out, and needs less.
CALLED_OUT_FROM, CALLED_OUT_DB = 0.3, 3.0

# In steps of 20 ms.
WORD_STEPS = 40  # The longest stop word, and the wait for the network's answer.
LEVEL_STEPS = 160  # The word, and the 2.4 s that it is compared with.
OPENING_STEPS = 8  # At the start of a stream, these stand for all that came before.
AVERAGED_STEPS = 3  # A word holds the network's output up for longer than a passing likeness does.
ENROLLED_PAUSE = 6  # The HMM runs after a pause this long, which outlasts the closure of a t.
ENROLLED_END = 15  # After a pause this long, the next sound is another utterance.

WORD_NS = to_ns(0.4)  # The network gives no onset. It is taken to be this long before the word was heard.
SAME_WORD_NS = to_ns(0.8)  # The output may stay up for this long after one word.

Spotted = tuple[str, float]
"""A stop word and its probability."""


def is_called_out(powers: np.ndarray) -> bool:
    """Whether the last word stands above the sound before it, from the power in each of the last steps."""
    before = powers[: max(len(powers) - WORD_STEPS, OPENING_STEPS)].max()
    return bool(powers[-WORD_STEPS:].max() > before * 10 ** (CALLED_OUT_DB / 10))


class StopSpotter:
    """Turns the network's output into stops. `enrolled` may listen too, and then either stops the robot."""

    def __init__(self, weights: str = "", enrolled: "EnrolledSpotter | None" = None) -> None:
        self._network, self._enrolled = StopNetwork(Path(weights or WEIGHTS)), enrolled
        self._recent: deque[np.ndarray] = deque([np.zeros(len(WORDS))] * AVERAGED_STEPS, AVERAGED_STEPS)
        self._powers: deque[float] = deque(maxlen=LEVEL_STEPS)
        self._deaf_until_ns = 0

    def push(self, pcm: bytes, end_ns: int) -> Evidence | None:
        """Takes 20 ms of sound that ended at `end_ns`."""
        by_enrolled = self._enrolled.push(pcm, end_ns) if self._enrolled else None
        if not (spotted := self._listen(pcm) or by_enrolled) or end_ns < self._deaf_until_ns:
            return None
        self._deaf_until_ns = end_ns + SAME_WORD_NS
        word, probability = spotted
        candidates = (Candidate(STOP, round(probability, 4)),)
        return Evidence("speech", end_ns - WORD_NS, candidates, word, early=True)

    def score(self, pcm: bytes) -> tuple[np.ndarray, bool]:
        """Takes 20 ms of sound. Gives the probability of each of `WORDS`, and whether one was called out."""
        samples = spectra.to_samples(pcm)
        self._recent.extend(self._network.push(samples))
        self._powers.append(float(samples.var()))
        probabilities = np.mean(self._recent, axis=0)
        return probabilities, probabilities.max() >= CALLED_OUT_FROM and is_called_out(np.array(self._powers))

    def _listen(self, pcm: bytes) -> Spotted | None:
        probabilities, called_out = self.score(pcm)
        word, probability = WORDS[probabilities.argmax()], float(probabilities.max())
        return (word, max(probability, STOP_FROM)) if called_out or probability >= THRESHOLDS[word] else None


class EnrolledSpotter:
    """Runs the HMM, adapted to one voice, at each short pause. It knows a voice that the network may not."""

    def __init__(self, engine: Engine, vocabulary: Vocabulary) -> None:
        self._engine = engine
        self._vocabulary = vocabulary
        self._endpointer = Endpointer()

    def push(self, pcm: bytes, end_ns: int) -> Spotted | None:
        """Takes 20 ms of sound that ended at `end_ns`."""
        self._endpointer.push(pcm, end_ns)
        if self._endpointer.pause >= ENROLLED_END:
            self._endpointer.close()
        if self._endpointer.pause != ENROLLED_PAUSE or not (utterance := self._endpointer.utterance()):
            return None
        for word, probability in self._engine.recognise(utterance.samples).phrases.items():
            # "Para" may go on as "para atrás".
            whole = word not in self._vocabulary.language.stop_prepositions
            if (
                whole
                and probability >= STOP_FROM
                and parser.parse_heard(word, self._vocabulary).commands == STOP
            ):
                self._endpointer.close()
                return word, probability
        return None
