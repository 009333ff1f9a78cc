"""Finds where an utterance begins and pauses, in a stream of 20 ms chunks.

webrtcvad alone calls most steady noise speech. So a chunk is speech only if it also stands above the noise
floor, which is followed band by band, in the bands where vowels are.
"""

from collections import deque
from itertools import islice
from typing import NamedTuple

import numpy as np
import webrtcvad

from actors.speech import spectra
from actors.speech.spectra import VOWEL_BANDS
from schemas.media import CHUNK_NS, SAMPLE_RATE_HZ

# Lengths are in chunks.
FLOOR_SPAN = 125  # The noise floor is taken over this: longer than most phrases, yet quick to follow a fan.
ONSET_RUN = 4  # A vowel lasts longer than this, and a click does not.
RESUME_RUN = 2  # Within an utterance, this much speech ends a pause.
SMOOTHING = 3  # Within an utterance, the level is averaged over this.
LEAD = 15  # Kept before the onset, for a first syllable that is too weak to be noticed.
BURST = 60  # Sound this short between two mutes is a word that was trimmed or gated, with no room around it.
MASKED = 20  # A masked utterance may have begun this much earlier than it seems, and go on this much longer.
NEW_ROOM = 25  # After a mute this long the noise may be another, and its floor is learned anew.
LONGEST = 1000  # 20 s without a pause is no command, and only its end is kept.

FLOOR_QUANTILE = 0.3  # The gaps between words take up more of the time than this.
ONSET_DB = 8.0  # Above the floor, in the best third of the bands. Steady noise does not swing so far.
SUSTAIN_DB = 5.5  # The same within an utterance, where a weak last syllable must not be cut off.
BELOW_PEAK_DB = 27.0  # Fainter than this is the room's echo, or someone else.
FADED_DB = 18.0  # Against the peak. Below this, only a breath or an echo may be left of the last word.
MASKED_DB = 18.0  # Of the peak, above the floor. It is so with noise about 5 dB below the speech.
VAD_PEAK = 0.5  # webrtcvad goes by level, so quiet sound is raised to this.
SILENT = 1e-11  # The power of a muted input, which says nothing of the room's noise.


class Utterance(NamedTuple):
    """A stretch of speech. Its samples include some of the quiet around it."""

    samples: np.ndarray
    onset_ns: int
    end_ns: int

    @property
    def peak_db(self) -> float:
        """The level of its loudest vowel."""
        return 10 * float(np.log10((spectra.power(self.samples) @ VOWEL_BANDS).sum(axis=1).max() + SILENT))


class Chunk(NamedTuple):
    """20 ms of sound."""

    samples: np.ndarray
    bands: np.ndarray
    """Its power in each of `VOWEL_BANDS`."""
    voice: bool
    """What webrtcvad says of it."""
    end_ns: int


class Endpointer:
    """Tells speech from noise, and keeps the sound of the current utterance."""

    def __init__(self) -> None:
        self.in_utterance = False
        """An utterance has begun, and has not been closed."""
        self.pause = 0
        """The chunks since its last speech."""
        self.faded = 0
        """The chunks since its last speech that was not far below its peak."""
        self._vad = webrtcvad.Vad(1)
        self._chunks: deque[Chunk] = deque(maxlen=LONGEST)
        self._history = np.zeros((FLOOR_SPAN, VOWEL_BANDS.shape[1]), np.float32)
        self._heard = 0
        self._floor = np.ones(VOWEL_BANDS.shape[1], np.float32)
        self._previous = np.zeros(spectra.WINDOW, np.float32)
        self._level = 0.0
        self._peak = 0.0
        self._run = 0
        self._unmuted = 0
        self._muted = 0

    @property
    def overlong(self) -> bool:
        """Whether the utterance has lost its beginning, for being longer than any command."""
        return len(self._chunks) == LONGEST

    @property
    def margin(self) -> int:
        """The chunks at each end of the utterance in which the noise may hide weak syllables."""
        return MASKED if self._peak < self._floor.sum() * 10 ** (MASKED_DB / 10) else 0

    @property
    def latest(self) -> Chunk:
        """The chunk that was last pushed."""
        return self._chunks[-1]

    @property
    def resuming(self) -> bool:
        """Whether the last chunk was speech, which ends a pause if it goes on."""
        return self._run > 0

    def push(self, pcm: bytes, end_ns: int) -> None:
        """Takes one chunk, which ended at `end_ns`."""
        chunk = self._measure(spectra.to_samples(pcm), end_ns)
        self._chunks.append(chunk)
        if self.in_utterance:
            recent = np.mean([self._chunks[-back].bands for back in range(1, SMOOTHING + 1)], axis=0)
            speech = chunk.voice and self._stands_out(np.minimum(recent, 2 * chunk.bands), SUSTAIN_DB)
        else:
            speech = chunk.voice and self._stands_out(chunk.bands, ONSET_DB)
        self._run = self._run + 1 if speech else 0
        if self._run >= (RESUME_RUN if self.in_utterance else ONSET_RUN):
            self.in_utterance, self.pause = True, 0
            self._peak = max(self._peak, power := float(chunk.bands.sum()))
            self.faded = 0 if power > self._peak * 10 ** (-FADED_DB / 10) else self.faded + 1
        elif self.in_utterance:
            self.pause, self.faded = self.pause + 1, self.faded + 1
        elif len(self._chunks) > BURST:
            self._chunks.popleft()

    def utterance(self) -> Utterance | None:
        """The open utterance so far. None if, by what is now known of the floor, it was only noise."""
        bands = np.array([chunk.bands for chunk in self._chunks])
        speech = self._stands_out(bands, ONSET_DB) & [chunk.voice for chunk in self._chunks]
        runs = np.flatnonzero(np.convolve(speech, np.ones(ONSET_RUN), "valid") == ONSET_RUN)
        if not len(runs):
            return None
        kept = [chunk.samples for chunk in islice(self._chunks, max(0, runs[0] - LEAD - self.margin), None)]
        onset_ns, end_ns = self._chunks[runs[0]].end_ns - CHUNK_NS, self._chunks[-1 - self.pause].end_ns
        return Utterance(np.concatenate(kept), onset_ns, end_ns)

    def close(self) -> None:
        """Ends the utterance, and keeps the last of its pause as the lead of the next."""
        for _ in range(len(self._chunks) - min(LEAD, self.pause)):
            self._chunks.popleft()
        self.in_utterance, self.pause, self._peak = False, 0, 0.0
        self._unmuted = BURST if self._unmuted else 0  # Sound that outlasted an utterance is no burst.

    def _measure(self, samples: np.ndarray, end_ns: int) -> Chunk:
        self._previous = np.concatenate([self._previous, samples])[-spectra.WINDOW :]
        bands = spectra.window_power(self._previous) @ VOWEL_BANDS
        if bands.sum() < SILENT:
            if 2 * ONSET_RUN <= self._unmuted < BURST and self.pause <= ONSET_RUN:
                self._floor, self._heard = np.full_like(self._floor, SILENT), 0
                self.in_utterance, self.pause, self.faded = True, 0, 0
            self._unmuted, self._muted = 0, self._muted + 1
            if self._muted == NEW_ROOM:
                self._heard = 0
            return Chunk(samples, bands, False, end_ns)
        self._unmuted, self._muted = self._unmuted + 1, 0
        self._history[self._heard % FLOOR_SPAN] = bands
        self._heard += 1
        known = self._history[: self._heard]
        rank = int(FLOOR_QUANTILE * len(known))
        self._floor = np.partition(known, rank, axis=0)[rank] + SILENT
        self._level = max(float(np.abs(samples).max()), self._level * 0.99, 1e-4)
        raised = (samples * (32767 * VAD_PEAK / self._level)).astype("<i2")
        return Chunk(samples, bands, self._vad.is_speech(raised.tobytes(), SAMPLE_RATE_HZ), end_ns)

    def _stands_out(self, bands: np.ndarray, by_db: float) -> np.ndarray:
        best = np.sort(bands / self._floor)[..., -VOWEL_BANDS.shape[1] // 3 :]
        above = 10 * np.log10(best + SILENT).mean(axis=-1) > by_db
        return above & (bands.sum(axis=-1) > self._peak * 10 ** (-BELOW_PEAK_DB / 10))
