"""The scripted inputs, each as the messages that a device would have given."""

import json
from collections import deque
from itertools import chain, count, repeat
from pathlib import Path

from actors.capture.script import Scripted, split
from schemas.errors import InputError, suggest
from schemas.hands import Hand
from schemas.media import CHUNK_NS, CHUNK_SAMPLES, FRAME_NS, HOLD_NS, Frame, Text
from schemas.message import SECOND_NS

POSES = Path(__file__).parents[1] / "hand_poses.json"
PAUSE_NS = SECOND_NS  # The silence after a recording, which ends its last utterance.


def text(written: str) -> Scripted[Text]:
    value, start_ns = split(written)
    return Scripted(lambda: iter([(0, Text(value))]), start_ns)


def recording(written: str) -> Scripted[bytes]:
    from actors.media.recordings import audio_chunks

    path, start_ns = _file(written)
    pause = [bytes(2 * CHUNK_SAMPLES)] * (PAUSE_NS // CHUNK_NS)
    return Scripted(
        lambda: zip(count(0, CHUNK_NS), chain(audio_chunks(path), pause)),
        start_ns,
        check=lambda: deque(audio_chunks(path), maxlen=0),
    )


def video(written: str) -> Scripted[Frame | Hand]:
    from actors.media.recordings import frames

    path, start_ns = _file(written)
    return Scripted(
        lambda: ((ns, Frame(False, memoryview(data))) for ns, data in frames(path)),
        start_ns,
        check=lambda: list(frames(path, wanted=lambda time_ns: time_ns == 0)),
    )


def pose(written: str) -> Scripted[Frame | Hand]:
    """A letter's average hand, held as a photo is."""
    name, start_ns = split(written)
    poses = json.loads(POSES.read_bytes())["poses"]
    if name.upper() not in poses:
        raise InputError(f'There is no hand pose "{name}". {suggest(name, poses)}')
    hand = Hand(tuple(poses[name.upper()]))
    return Scripted(lambda: zip(range(0, HOLD_NS, FRAME_NS), repeat(hand)), start_ns)


def _file(written: str) -> tuple[str, int | None]:
    return (written, None) if Path(written).is_file() else split(written)
