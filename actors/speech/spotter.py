"""Hears a stop word at the first short pause, long before the recogniser may call the utterance over."""

from actors import parser
from actors.speech.endpointer import Endpointer
from actors.speech.engine import Engine
from actors.vocabulary import Vocabulary, split
from schemas.evidence import STOP, STOP_FROM, Candidate, Evidence

# Pauses, in chunks of 20 ms.
LOOK = 6
CLOSE = 15


class StopSpotter:
    def __init__(self, engine: Engine, vocabulary: Vocabulary) -> None:
        self._engine = engine
        self._vocabulary = vocabulary
        self._endpointer = Endpointer()

    def push(self, pcm: bytes, end_ns: int) -> tuple[Evidence, int] | None:
        """Takes 20 ms of sound. Gives a stop, with the time at which its word ended."""
        self._endpointer.push(pcm, end_ns)
        if self._endpointer.pause >= CLOSE:
            self._endpointer.close()
        if self._endpointer.pause != LOOK or not (utterance := self._endpointer.utterance()):
            return None
        for word, probability in self._engine.recognise(utterance.samples).phrases.items():
            # "para" may go on as "para atrás", so it is left to the recogniser.
            whole = split(word) not in self._vocabulary.toward
            if whole and probability >= STOP_FROM and parser.parse(word, self._vocabulary).commands == STOP:
                self._endpointer.close()
                candidates = (Candidate(STOP, round(probability, 4)),)
                return Evidence("speech", utterance.onset_ns, candidates, word, early=True), utterance.end_ns
        return None
