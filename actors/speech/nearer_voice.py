"""Finds what a nearer voice says over other talk, which leaves no pause around it.

The talk has a ceiling: the level that its loudest vowels reach. A nearer voice begins where the sound rises
well above that, and ends when the sound has stayed under it for a while.
"""

from collections import deque

import numpy as np
from numpy.typing import ArrayLike

from actors.speech.endpointer import Chunk, Utterance
from schemas.media import CHUNK_NS

# Lengths are in chunks of 20 ms.
SMOOTHING = 3  # A level is the least of this many chunks', so that a click has none.
TALK_SPAN = 200  # The ceiling is taken over this: several phrases.
LEAST_TALK = 8  # With less of it before, the pauses will do.
OWN_WORDS = 50  # What is heard within this before a loud word may be the same sentence, said more softly.
RISE = 8  # A voice takes up to this to rise or fall, which must not count as talk.
PAUSE = 25  # Longer than the weak syllables of an order last.
LEAD, TAIL = 15, 16  # Kept before and after the loud chunks, for weak syllables.
LONGEST = 400  # 8 s. A voice that goes on for longer has become the talk.

CEILING_QUANTILE = 0.93  # Of the chunks within `SOUNDING_DB` of the loudest, so that pauses do not lower it.
SOUNDING_DB = 25.0
TALK_ABOVE_FLOOR_DB = 8.0  # Steady noise does not swing so far.
ONSET_DB, SUSTAIN_DB = 4.0, 1.5  # Above the ceiling.
BELOW_PEAK_DB = 12.0  # Fainter than this is the talk, even if that has grown louder than its ceiling.
NEARER_DB = 6.0  # Of its peak, above the talk before and after it. A stressed word seldom stands out so far.


class NearerVoice:
    """Gives each utterance that stands above the talk around it."""

    def __init__(self) -> None:
        self._chunks: deque[Chunk] = deque(maxlen=LEAD + LONGEST)
        self._powers: deque[float] = deque(maxlen=SMOOTHING)
        self._talk_db: deque[float] = deque(maxlen=TALK_SPAN)
        self._voice_db: list[float] = []
        self._loud_from_db = 0.0
        self._pause = 0

    @property
    def in_utterance(self) -> bool:
        """Whether one may have begun, and has not been taken."""
        return bool(self._voice_db)

    def push(self, chunk: Chunk) -> None:
        """Takes 20 ms of sound."""
        self._chunks.append(chunk)
        self._powers.append(float(chunk.bands.sum()))
        level_db = 10 * float(np.log10(min(self._powers) + 1e-12))
        if self._voice_db:
            self._voice_db.append(level_db)
            self._loud_from_db = max(self._loud_from_db, level_db - BELOW_PEAK_DB)
            self._pause = 0 if level_db > self._loud_from_db else self._pause + 1
        else:
            self._talk_db.append(level_db)
            self._begin_if_above(level_db)
        if len(self._voice_db) == LONGEST:
            self._talk_db.extend(self._voice_db)
            self._voice_db = []

    def take(self) -> Utterance | None:
        """The utterance, once it is over."""
        if not self._voice_db or self._pause < PAUSE:
            return None
        voice_db, self._voice_db = np.array(self._voice_db), []
        loud = np.flatnonzero(voice_db > self._loud_from_db)
        first, last = loud[0], loud[-1]
        around_db = [*voice_db[: max(0, first - RISE)], *voice_db[last + RISE :]]
        ceiling_db = max(_ceiling_db([*self._talk_db, *around_db]), _ceiling_db(around_db))
        is_amid_talk = self._holds_talk(list(self._talk_db)[:-OWN_WORDS]) or self._holds_talk(
            voice_db[-TAIL:]
        )
        if voice_db.max() < ceiling_db + NEARER_DB or not is_amid_talk:
            self._talk_db.extend(voice_db)
            return None
        self._talk_db.extend(around_db)
        chunks, before = list(self._chunks), len(self._chunks) - len(voice_db)
        kept = chunks[max(0, before + first - LEAD) : before + last + TAIL]
        onset_ns, end_ns = chunks[before + first].end_ns - RISE * CHUNK_NS, chunks[before + last].end_ns
        return Utterance(np.concatenate([each.samples for each in kept]), onset_ns, end_ns + RISE * CHUNK_NS)

    def _begin_if_above(self, level_db: float) -> None:
        if len(self._talk_db) < LEAST_TALK + RISE or not self._chunks[-1].voice:
            return
        talk_db = list(self._talk_db)[:-RISE]
        if level_db > _ceiling_db(talk_db) + ONSET_DB and self._holds_talk(talk_db):
            self._voice_db = [self._talk_db.pop() for _ in range(RISE)][::-1]
            self._loud_from_db, self._pause = (
                max(_ceiling_db(talk_db) + SUSTAIN_DB, level_db - BELOW_PEAK_DB),
                0,
            )

    def _holds_talk(self, levels_db: ArrayLike) -> bool:
        floor_db = sorted(self._talk_db)[len(self._talk_db) // 10]
        return bool(np.count_nonzero(np.greater(levels_db, floor_db + TALK_ABOVE_FLOOR_DB)) >= LEAST_TALK)


def _ceiling_db(levels_db: list[float]) -> float:
    least_db = max(levels_db) - SOUNDING_DB
    sounding = sorted(level_db for level_db in levels_db if level_db >= least_db)
    return sounding[int(CEILING_QUANTILE * len(sounding))]
