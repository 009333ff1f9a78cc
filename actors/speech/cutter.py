"""Cuts a stream of sound into utterances, at its pauses."""

from actors.speech.endpointer import Endpointer, Utterance

# Pauses, in chunks of 20 ms.
LOOK = 9  # The closures of consonants within a phrase reach 8.
HOLD = 20


class Cutter:
    def __init__(self) -> None:
        self.draft: Utterance | None = None
        """During a pause, the utterance as it will be if no more follows."""
        self._endpointer = Endpointer()

    @property
    def open(self) -> bool:
        return self._endpointer.open

    def push(self, pcm: bytes, end_ns: int) -> Utterance | None:
        """Takes 20 ms of sound that ended at `end_ns`. Gives an utterance once it is over."""
        self._endpointer.push(pcm, end_ns)
        if self._endpointer.pause < LOOK:
            self.draft = None
        elif self._endpointer.reached(LOOK) and not self._endpointer.overlong:
            self.draft = self._endpointer.utterance()
        if self._endpointer.pause < HOLD:
            return None
        self._endpointer.close()
        utterance, self.draft = self.draft, None
        return utterance
