"""Turns a page's sound and pictures into capture's messages."""

import math
import struct
from collections.abc import Iterator

import av
import numpy as np

from schemas.media import CHUNK_SAMPLES, SAMPLE_RATE_HZ, Audio, Frame

HEAD = struct.Struct("<dd")
"""Its time on the run's clock, and the sample rate of the 32-bit floats that follow, or 0 for a JPEG."""
LOWEST_HZ, HIGHEST_HZ = 8_000, 384_000


class MediaDecoder:
    """One for each socket, since the resampler keeps state between packets."""

    def __init__(self) -> None:
        self._rate_hz = 0.0

    @property
    def takes_pictures(self) -> bool:
        return not self._rate_hz

    def decode(self, data: bytes) -> Iterator[tuple[Audio | Frame, float]]:
        """Gives each one's time too. Raises `ValueError` or `struct.error` for what no page of ours sends."""
        at_s, rate_hz = HEAD.unpack_from(data)
        if not math.isfinite(at_s) or (rate_hz and not LOWEST_HZ <= rate_hz <= HIGHEST_HZ):
            raise ValueError(f"{at_s} s is no time, or {rate_hz} Hz no microphone's rate.")
        if not rate_hz:
            yield Frame(True, memoryview(data)[HEAD.size :]), at_s
            return
        if rate_hz != self._rate_hz:
            self._rate_hz = rate_hz
            self._resampler = av.AudioResampler("s16", "mono", SAMPLE_RATE_HZ, CHUNK_SAMPLES)
        sound = av.AudioFrame.from_ndarray(np.frombuffer(data, "<f4", offset=HEAD.size)[None], "flt", "mono")
        sound.sample_rate = round(rate_hz)
        for chunk in self._resampler.resample(sound):
            yield Audio(chunk.to_ndarray().tobytes(), live=True), at_s
