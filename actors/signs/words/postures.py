"""Postures: where both hands are on the signer's body, whatever the camera's distance or frame rate.

A posture has shape (2, 22, 3). For the left and then the right hand it holds the 21 landmarks, NaN if the
hand is not seen, and then the pose's guess at that hand: x, y and its visibility. Lengths are in shoulder
widths, from the base of the neck, with y down. Profiles store postures, so their meaning must not change.
"""

from collections.abc import Iterable

import numpy as np

from actors.signs.tracking.skeleton import INDEX_FINGERS, NOSE, SHOULDERS, WRISTS, Body
from schemas.message import SECOND_NS

RATE_HZ = 15
STEP_NS = SECOND_NS // RATE_HZ
SHAPE = (2, 22, 3)
STORED = "<f2"  # Half precision is good to a tenth of a millimetre.
GUESS = 21  # The row of the pose's guess.
NECK = 0.6  # From the nose down to between the shoulders.
LEAST_WIDTH = 1.2  # Of that length in the picture. Shoulders that look narrower are turned away.
FARTHEST = 10.0  # No arm reaches so far, so such a landmark is a fault.
LONGEST_GAP = 6  # Steps with no frame that are bridged. A longer gap is taken for an absence.

NOBODY = np.full(SHAPE, np.nan, np.float32)
NOBODY[:, GUESS] = (0, 2, 0)  # Both hands hang down, unseen.


def posture_of(body: Body | None) -> np.ndarray:
    if body is None:
        return NOBODY
    (left, right), nose = body.pose[SHOULDERS, :2], body.pose[NOSE, :2]
    middle = (left + right) / 2
    width = max(np.linalg.norm(left - right), LEAST_WIDTH * np.linalg.norm(nose - middle))
    if not width > 0:
        return NOBODY
    origin = (middle + nose + (0, NECK * width)) / 2  # Signs are placed by the face as well as by the chest.
    posture = np.empty(SHAPE, np.float32)
    posture[:, :GUESS, :2] = (body.hands[..., :2] - origin) / width
    posture[:, :GUESS, 2] = (body.hands[..., 2] - body.hands[:, :1, 2]) / width
    posture[:, GUESS, :2] = (body.pose[INDEX_FINGERS, :2] - origin) / width
    posture[:, GUESS, 2] = body.pose[WRISTS, 2]
    return NOBODY if (abs(posture) > FARTHEST).any() else posture


def mirrored(postures: np.ndarray) -> np.ndarray:
    """The same signing with the other hand."""
    return postures[..., ::-1, :, :] * np.array([-1, 1, 1], np.float32)


def packed(postures: np.ndarray) -> bytes:
    return postures.astype(STORED).tobytes()


def unpacked(stored: bytes) -> np.ndarray:
    """Raises `ValueError` if these are no postures."""
    postures = np.frombuffer(stored, STORED).reshape(-1, *SHAPE).astype(np.float32)
    if (abs(postures) > FARTHEST).any() or np.isnan(postures[:, :, GUESS]).any():
        raise ValueError("a word sign has an impossible posture")
    return postures


class Resampler:
    """Turns postures at a camera's times into postures at `RATE_HZ`."""

    def __init__(self) -> None:
        self._last_ns, self._last = 0, NOBODY
        self._next_ns: int | None = None

    def steps(self, time_ns: int, posture: np.ndarray) -> list[tuple[int, np.ndarray]]:
        """Those that are due with this frame, each with its time."""
        steps = []
        if self._next_ns is None or time_ns - self._next_ns > LONGEST_GAP * STEP_NS:
            steps = [(time_ns - STEP_NS * back, NOBODY) for back in range(LONGEST_GAP, 0, -1)]
            self._next_ns, self._last_ns, self._last = time_ns, time_ns - 1, posture
        while self._next_ns <= time_ns + STEP_NS // 4:  # A frame that is a little early need not wait.
            share = min(1.0, (self._next_ns - self._last_ns) / max(1, time_ns - self._last_ns))
            between = self._last + np.float32(share) * (posture - self._last)
            nearer = posture if share >= 0.5 else self._last
            steps.append((min(self._next_ns, time_ns), np.where(np.isnan(between), nearer, between)))
            self._next_ns += STEP_NS
        self._last_ns, self._last = time_ns, posture
        return steps


def resampled(bodies: Iterable[tuple[int, Body | None]]) -> np.ndarray:
    """The postures of a whole recording."""
    resampler = Resampler()
    steps = [step for time_ns, body in bodies for step in resampler.steps(time_ns, posture_of(body))]
    return np.reshape([posture for _, posture in steps], (-1, *SHAPE))
