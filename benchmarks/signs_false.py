"""Counts the movements and stops that signing and scenes cause, though none of them is an order.

    python -m benchmarks.signs_false DATA

Each recording goes to a fresh reader. Each set is halved, so that a new rule can be tuned on one half.
"""

import argparse
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import av

from actors.signs.actor import Signs
from actors.signs.reader import Reader, SignEvent
from benchmarks import signs_clips
from schemas.evidence import STOP
from schemas.hands import STATIC
from schemas.media import FRAME_NS
from schemas.message import SECOND_NS

FILES = ("signs/lsm_word_videos/*.mp4", "signs/lsm_tec/NONE/*.mp4", "vision/scenes/*.jpg")


class Played(NamedTuple):
    """What was read from one recording. A photo has no length."""

    source: str
    half: int
    name: str
    length_s: float
    events: list[SignEvent]


def files(data: Path, new_reader: Callable[[], Reader]) -> Iterator[Played]:
    for pattern in FILES:
        source = pattern.split("/")[1]
        for path in sorted(data.glob(pattern)):
            half = 0 if source == "lsm_tec" else zlib.crc32(path.name.encode()) % 2
            with av.open(path) as container:
                length_s = (container.duration or 0) / av.time_base if path.suffix == ".mp4" else 0
            yield Played(source, half, path.stem, length_s, new_reader().file(path))


def clips(data: Path, new_reader: Callable[[], Reader]) -> Iterator[Played]:
    """Halved by word, except `lsm_avalos_seq`, which has too few and is halved by clip."""
    sources: dict[str, dict[str, list[signs_clips.Pair]]] = {
        "lsm_words": signs_clips.lsm_words(data),
        "dgs_words": signs_clips.dgs_words(data),
        "lsm_avalos_seq": {
            name: [(clip, []) for clip in takes]
            for name, takes in signs_clips.avalos(data).items()
            if name not in STATIC
        },
    }
    for source, by_word in sources.items():
        for word_at, (word, takes) in enumerate(by_word.items()):
            for take_at, (clip, others) in enumerate(takes):
                half = (take_at if source == "lsm_avalos_seq" else word_at) % 2
                length_s = len(clip) * FRAME_NS / SECOND_NS
                yield Played(source, half, word, length_s, signs_clips.play(new_reader(), clip, others))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds signs/ and vision/")
    data, new_reader = parser.parse_args().data, Signs().readers()
    counts: dict[tuple[str, int], Counter[str]] = defaultdict(Counter)
    minutes: dict[tuple[str, int], float] = defaultdict(float)
    for group in (clips(data / "signs", new_reader), files(data, new_reader)):
        for source, half, name, length_s, events in group:
            moved = [event.sign.label for event in events if event.commands not in ((), STOP)]
            stops = sum(event.commands == STOP for event in events)
            counts[source, half].update(recordings=1, movements=len(moved), stops=stops)
            minutes[source, half] += length_s / 60
            if moved:
                print(f"{source}, {name}: {' '.join(moved)}", flush=True)
    for (source, half), count in sorted(counts.items()):
        print(f"{source}, half {half}: {minutes[source, half]:.1f} minutes, {dict(count)}")


if __name__ == "__main__":
    main()
