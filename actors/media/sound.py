"""Turns a file's sound track into 16 kHz mono int16, with silence where the file has a gap."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np

from actors.media import containers
from schemas.errors import InputError
from schemas.media import CHUNK_NS, CHUNK_SAMPLES, SAMPLE_RATE_HZ

SAMPLE_RATES_HZ = (4_000, 384_000)


def samples(path: Path | str) -> Iterator[bytes]:
    """The track that a player would choose, in pieces of any length."""
    with containers.opened(path, "sound") as container:
        if not (stream := container.streams.best("audio")):
            raise InputError(f"{path}: has no sound.")
        mixer, given_ns = None, 0
        for start_ns, end_ns, frame in containers.timed_frames(path, container, stream):
            has_gap = start_ns - given_ns > containers.GAP_NS
            if mixer is None or has_gap or mixer.takes != _kind(frame):
                yield from mixer.mix(None) if mixer else ()
                _check_rate(path, frame.rate)
                mixer = _Mixer(frame)
            while has_gap and given_ns + CHUNK_NS <= start_ns:
                yield bytes(2 * CHUNK_SAMPLES)
                given_ns += CHUNK_NS
            yield from mixer.mix(frame)
            given_ns += end_ns - start_ns
        yield from mixer.mix(None) if mixer else ()


class _Mixer:
    """Mixes down and resamples frames of the same kind as `first`.

    Every channel counts, even the one that FFmpeg's own mix drops as a subwoofer's. Each has another weight,
    so that a pair wired in antiphase does not cancel out.
    """

    def __init__(self, first: av.AudioFrame) -> None:
        self.takes = sample_format, layout, rate_hz = _kind(first)
        weights = np.linspace(2, 1, first.layout.nb_channels)
        mean = "+".join(f"{weight:f}*c{channel}" for channel, weight in enumerate(weights))
        graph = self._graph = av.filter.Graph()
        graph.threads = 1
        graph.link_nodes(
            graph.add("abuffer", sample_fmt=sample_format, channel_layout=layout, sample_rate=str(rate_hz)),
            *([graph.add("pan", f"mono|c0<{mean}")] if len(weights) > 1 else []),
            graph.add("aformat", sample_fmts="s16", channel_layouts="mono", sample_rates=str(SAMPLE_RATE_HZ)),
            graph.add("abuffersink"),
        ).configure()

    def mix(self, frame: av.AudioFrame | None) -> Iterator[bytes]:
        """None gives what is left."""
        self._graph.push(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                yield self._graph.pull().to_ndarray().tobytes()


def _kind(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.rate


def _check_rate(path: Path | str, rate_hz: int) -> None:
    lowest, highest = SAMPLE_RATES_HZ
    if not lowest <= rate_hz <= highest:
        raise InputError(f"{path}: its rate of {rate_hz} Hz is outside {lowest} to {highest} Hz.")
