"""Reads the signer in a NumPy file of MediaPipe Holistic's landmarks."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from actors.signs.tracking.skeleton import LANDMARKS, Body
from schemas.errors import InputError
from schemas.media import FRAME_NS

POSE_VALUES, HAND_VALUES = LANDMARKS * 4, 2 * 21 * 3  # They begin and end a frame.
WIDTHS = (258, 1662, 1692)  # With no face between them, and with one of 468 or 478 landmarks.
ASPECT = 4 / 3  # The file does not say. Holistic gives x and z in picture widths, and y in heights.
MAX_FRAMES = 30 * 3600  # An hour.
LARGEST = 1e9  # A value beyond it, or NaN, is a fault, and is taken for a missing one.


def is_landmarks(path: Path | str) -> bool:
    return Path(path).suffix.lower() == ".npy"


def holistic_bodies(path: Path | str) -> Iterator[tuple[int, Body | None]]:
    """Each frame's time, at 30 a second, and its person. Any origin and scale will do."""
    for index, row in enumerate(_holistic_frames(path)):
        frame = np.array(row, float)
        frame[~(abs(frame) < LARGEST)] = 0
        pose = frame[:POSE_VALUES].reshape(LANDMARKS, 4)[:, [0, 1, 3]] * (ASPECT, 1, 1)
        hands = frame[-HAND_VALUES:].reshape(2, 21, 3) * (ASPECT, 1, ASPECT)
        hands[np.ptp(hands, axis=1).max(axis=1) == 0] = np.nan  # Zeros, even if they were shifted since.
        yield index * FRAME_NS, Body(pose, hands) if pose.any() else None


def _holistic_frames(path: Path | str) -> np.ndarray:
    try:
        frames = np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    except (ValueError, SyntaxError, EOFError):
        raise InputError(
            f"{path}: cannot be read as a NumPy array: it is damaged or of another kind."
        ) from None
    if frames.ndim != 2 or frames.shape[1] not in WIDTHS or frames.dtype.kind != "f":
        raise InputError(
            f"{path}: holds {frames.dtype} of shape {frames.shape}. Holistic's frames are floats of "
            f"shape (frames, {WIDTHS[0]}): the pose as 33×4, then the left and the right hand as 21×3."
        )
    if len(frames) > MAX_FRAMES:
        raise InputError(f"{path}: its {len(frames)} frames are over the limit of {MAX_FRAMES}.")
    return frames
