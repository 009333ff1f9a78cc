"""When each scripted text, recording and video plays.

An item with a time starts then. The others follow one another from 0. Those that began before
`from_ns` are left out, so that a restart repeats no command.
"""

import heapq
import re
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Generic, NamedTuple, TypeVar

from schemas.errors import InputError
from schemas.media import CHUNK_NS, FRAME_NS, HOLD_NS, Audio
from schemas.message import to_ns

LATEST_START_S = 86_400  # A day. A later time is a typing mistake.

T = TypeVar("T")
Timed = Iterator[tuple[int, T]]  # In order of time, in nanoseconds.


class Scripted(NamedTuple, Generic[T]):
    """One text, recording, video or pose. `play` gives its messages, timed from its start.

    `check` reads a file to its end, and raises `InputError` for what `play` would meet on the way.
    """

    play: Callable[[], Timed[T]]
    start_ns: int | None
    check: Callable[[], object] = lambda: None


def split(written: str) -> tuple[str, int | None]:
    """A value and the time of its closing "@SECONDS". Any other "@" is part of the value."""
    found = re.fullmatch(r"(.*)@\s*(-?[\d.,]+(?:e-?\d+)?)\s*", written, re.DOTALL)
    if not found:
        return written, None
    try:
        seconds = float(found[2].replace(",", "."))
    except ValueError:
        seconds = -1
    if not 0 <= seconds <= LATEST_START_S:
        raise InputError(f'"{written}": the time after "@" must be from 0 to {LATEST_START_S} seconds.')
    return found[1], to_ns(seconds)


def texts(items: list[Scripted[T]], from_ns: int) -> Timed[T]:
    """Each text once. Those with no time come `HOLD_NS` apart."""
    return ((time_ns, text) for time_ns, _, text in _merged(items, from_ns, HOLD_NS) if text is not None)


def sound(items: list[Scripted[bytes]], from_ns: int) -> Timed[Audio]:
    """Chunks on one 20 ms grid, each at its last sample's time. Recordings that overlap are mixed."""
    import numpy as np

    heard = ((time_ns // CHUNK_NS + 1, pcm) for time_ns, _, pcm in _merged(items, from_ns, CHUNK_NS) if pcm)
    for step, chunks in groupby(heard, itemgetter(0)):
        mixed = np.sum([np.frombuffer(pcm, "<i2") for _, pcm in chunks], axis=0)
        yield step * CHUNK_NS, Audio(mixed.clip(-32768, 32767).astype("<i2").tobytes())


def pictures(items: list[Scripted[T]], from_ns: int) -> Timed[T]:
    """Where videos overlap, the one that began last is in view."""
    playing: list[Scripted[T]] = []
    for time_ns, item, picture in _merged(items, from_ns, FRAME_NS):
        if picture is None:
            playing.remove(item)
            continue
        if item not in playing:
            playing.append(item)
        if item is playing[-1]:
            yield time_ns, picture


def _merged(items: list[Scripted[T]], from_ns: int, rest_ns: int) -> Iterator[tuple[int, Scripted, T | None]]:
    """Every item's data in order of time, and None after its last. A file is open only while it plays."""

    def in_turn(queue: list[Scripted[T]], start_ns: int) -> Iterator[tuple[int, Scripted | None, T | None]]:
        yield start_ns, None, None
        for item in queue:
            time_ns = None
            for offset_ns, thing in item.play():
                time_ns = start_ns + offset_ns
                yield time_ns, item if start_ns >= from_ns else None, thing
            if time_ns is not None:
                yield time_ns, item if start_ns >= from_ns else None, None
                start_ns = time_ns + rest_ns

    tracks = [in_turn([item for item in items if item.start_ns is None], 0)]
    tracks += [in_turn([item], item.start_ns) for item in items if item.start_ns is not None]
    for time_ns, item, thing in heapq.merge(*tracks, key=itemgetter(0)):
        if item:
            yield time_ns, item, thing
