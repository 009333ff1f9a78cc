"""Cuts a stream of sound into utterances, at its pauses."""

from actors.speech.endpointer import Chunk, Endpointer, Utterance

# In chunks of 20 ms. After a voice has faded, its echo or a breath may still pass for speech.
DRAFT_PAUSE = 9  # The engine may start after this. The closures of consonants within a phrase reach 8.
EARLY_PAUSE = 15  # A sure command may go out after this. Few pauses within a sentence are as long.
ECHO = 5  # Up to this much of those two may be faded speech.
FINAL_PAUSE = 20  # The utterance is over after this.


class Segmenter:
    """Gives each utterance once it is over, and a draft of it early in its last pause."""

    def __init__(self) -> None:
        self.draft: Utterance | None = None
        """During a pause, the utterance as it will be if no more follows."""
        self._endpointer = Endpointer()
        self._is_drafted = False

    @property
    def in_utterance(self) -> bool:
        """Whether an utterance has begun and is not yet over."""
        return self._endpointer.in_utterance

    @property
    def has_faded(self) -> bool:
        """Whether the open utterance is likely over."""
        return self._has_paused(EARLY_PAUSE)

    @property
    def latest(self) -> Chunk:
        """The chunk that was last pushed."""
        return self._endpointer.latest

    def push(self, pcm: bytes, end_ns: int) -> Utterance | None:
        """Takes 20 ms of sound that ended at `end_ns`. Gives an utterance once it is over."""
        self._endpointer.push(pcm, end_ns)
        if not self._endpointer.pause:
            self.draft, self._is_drafted = None, False
        elif not self._is_drafted and self._has_paused(DRAFT_PAUSE):
            self.draft = None if self._endpointer.overlong else self._endpointer.utterance()
            self._is_drafted = True
        if self._endpointer.pause < FINAL_PAUSE + self._endpointer.margin:
            return None
        self._endpointer.close()
        utterance, self.draft = self.draft, None
        return utterance

    def _has_paused(self, chunks: int) -> bool:
        pause, faded = self._endpointer.pause, self._endpointer.faded
        echo = faded - pause if faded - pause <= 2 * ECHO else 0  # A longer one is a farther voice.
        needed = chunks + self._endpointer.margin
        return pause + min(echo, ECHO) >= needed and not self._endpointer.resuming
