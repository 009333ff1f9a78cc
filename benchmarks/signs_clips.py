"""Reads the public sets of landmark clips as hands' landmarks over time, in picture heights.

All are taken to be 4:3 at 30 frames a second, which only `lsm_words` states.
"""

from collections import defaultdict
from itertools import zip_longest
from pathlib import Path

import numpy as np

from actors.signs.reader import Reader, SignEvent
from schemas.media import FRAME_NS

ASPECT = (4 / 3, 1, 4 / 3)
# `lsm_words` is in shoulder widths from between the shoulders. These put its signer at a desk's webcam.
SHOULDERS, SHOULDER_WIDTH = (0.5, 0.6, 0), 0.33

Clip = list[np.ndarray | None]
Pair = tuple[Clip, Clip]  # The hand that signs, and the other.


def play(reader: Reader, clip: Clip, others: Clip | None = None) -> list[SignEvent]:
    frames = enumerate(zip_longest(clip, others or []))
    reads = [reader.hand(at * FRAME_NS, points, other=other) for at, (points, other) in frames]
    return [read for read in (*reads, reader.end()) if read]


def avalos(data: Path) -> dict[str, list[Clip]]:
    """By letter, each with the hand that is longest in view."""
    found = defaultdict(list)
    for path in sorted((data / "lsm_avalos_seq").glob("*/*.npy")):
        frames = np.load(path, allow_pickle=False).astype(float) * ASPECT
        hand = frames[:, frames.any(axis=(2, 3)).sum(axis=0).argmax()]
        found[path.parent.name.replace("ENE", "Ñ")].append([p if p.any() else None for p in hand])
    return found


def lsm_words(data: Path) -> dict[str, list[Pair]]:
    """By word."""
    found = defaultdict(list)
    for path in sorted((data / "lsm_words").glob("*/*/*.npy")):
        hands = np.load(path, allow_pickle=False).astype(float)[:, 33 * 4 :].reshape(-1, 2, 21, 3)
        seen = hands.any(axis=(2, 3), keepdims=True)
        found[path.parent.name].append(_by_height(np.where(seen, hands * SHOULDER_WIDTH + SHOULDERS, 0)))
    return found


def dgs_words(data: Path) -> dict[str, list[Pair]]:
    """By word."""
    found = {}
    for path in sorted((data / "dgs_words").glob("*.npz")):
        with np.load(path, allow_pickle=False) as clips:
            found[path.stem] = [
                _by_height(c.astype(float)[:, 2:].reshape(-1, 2, 21, 3)) for c in clips.values()
            ]
    return found


def _by_height(frames: np.ndarray) -> Pair:
    """The higher of two hands is the one that signs."""
    in_view = [sorted(filter(np.any, hands), key=lambda hand: hand[:, 1].mean()) for hands in frames * ASPECT]
    higher, lower = ([hands[at] if at < len(hands) else None for hands in in_view] for at in range(2))
    return higher, lower
