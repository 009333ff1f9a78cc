"""Tells a letter that is shown as a command from the same shape in the flow of signing.

Many words pause on a letter's shape, so the shape cannot tell them apart. How the hand came to it can, how
steady it then stays, and whether the other hand takes part. Lengths are in palm lengths.
"""

from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np

from actors.signs import geometry
from actors.signs.labels import NONE, STARTS
from actors.signs.recogniser import RaisedHand
from schemas.evidence import SURE
from schemas.message import SECOND_NS, to_ns

MEMORY_NS = to_ns(1.5)  # How long before a hold the hand's movements bear on it.
DOWN_NS = to_ns(0.5)  # A hand that has been down for this long starts afresh.
MOVING = 1.0  # Palm lengths a second. A slower hand is at rest, or its landmarks jitter.
RISING = 0.5  # The least slope of a hand that is being raised.
IN_PLACE = 0.15  # A hand that has travelled less made its letter where it was.
WANDER = 0.6  # More travel than this, other than upward, is part of a word.
PASSED_FRAMES = 3  # Another letter in so many frames in a row, which never counted, is fingerspelling.
PAIRED_NS = to_ns(0.3)  # A second hand is searched for only now and then, so it may be seen before the hold.

CLEAR = 0.95  # The probability from which a letter may count early.
# What is taken off the hold, or added to it.
EARLY_NS, LINGER_NS, WARY_NS, TWO_HANDED_NS = to_ns(0.25), to_ns(0.25), to_ns(0.7), to_ns(1.2)
EARLIEST = 0.55  # Of the hold, however short that is set.
SWAY = 0.06  # How far a steady hand strays from its mean place.
RESHAPE = 0.06  # How far any of its landmarks moves within it, from the first half of a hold to the second.
# The same in a hold of fewer frames than this, which has not averaged out what the tracker's crops differ by.
BRIEF_FRAMES, BRIEF_RESHAPE = 8, 0.12
UPRIGHT = 0.45  # How far a finger's tip is above its knuckle, from which it points up.
FLUTTER = 0.085  # The standard deviation of that height in a finger that bends again and again, as in SÍ.

Approach = Literal["in place", "raised", "in flow", "two-handed"]


class Hold(NamedTuple):
    """One way for a letter to count: held for so long, and perhaps `steady` too."""

    duration_ns: int
    steady: bool


class FlowDetector:
    """Keeps what the hand has done since it came up, or since its last sign counted."""

    def __init__(self) -> None:
        self._trail: list[tuple[int, RaisedHand]] = []

    def update(self, time_ns: int, raised: RaisedHand, hold_began_ns: int) -> None:
        if self._trail and time_ns - self._trail[-1][0] > DOWN_NS:
            self.forget()
        self._trail = [seen for seen in self._trail if seen[0] >= hold_began_ns - MEMORY_NS]
        self._trail.append((time_ns, raised))

    def forget(self) -> None:
        self._trail = []

    def approach(self, label: str, hold_began_ns: int) -> Approach:
        """How the hand came to the letter that it now holds."""
        if any(raised.paired for then_ns, raised in self._trail if then_ns >= hold_began_ns - PAIRED_NS):
            return "two-handed"
        before = [(then_ns, raised) for then_ns, raised in self._trail if then_ns <= hold_began_ns]
        if len(before) < 2:
            return "in place"
        times_ns, frames = zip(*before, strict=True)
        places = np.array([raised.keypoints.mean(axis=0) for raised in frames])
        steps = np.diff(places, axis=0) / np.median([raised.size for raised in frames])
        lengths = np.linalg.norm(steps, axis=1)
        moving = lengths > MOVING * np.diff(times_ns) / SECOND_NS
        rising = moving & (-steps[:, 1] > RISING * abs(steps[:, 0]))
        # A hand on its way up has some shape, often a fist or an open palm, and that is no letter.
        shown = [NONE if up else _sure_letter(each) for each, up in zip(frames[1:], rising, strict=True)]
        passed = any(
            letter not in (label, NONE) and len(list(run)) >= PASSED_FRAMES for letter, run in groupby(shown)
        )
        if passed or lengths[moving & ~rising].sum() > WANDER:
            return "in flow"
        return "raised" if lengths[moving].sum() > IN_PLACE else "in place"


def holds_to_command(label: str, probability: float, approach: Approach, hold_ns: int) -> list[Hold]:
    """The holds after which a letter that moves the robot counts, the shortest first."""
    if approach == "two-handed":
        return [Hold(hold_ns + TWO_HANDED_NS, steady=False)]
    wary = Hold(hold_ns + WARY_NS, steady=False)
    if approach == "in flow":
        return [wary]
    if label in STARTS and approach == "raised":
        return [Hold(hold_ns + LINGER_NS, steady=True), wary]
    usual = [Hold(hold_ns, steady=True), wary]
    if approach == "in place" and probability >= CLEAR and label not in STARTS:
        return [Hold(max(hold_ns - EARLY_NS, round(EARLIEST * hold_ns)), steady=True), *usual]
    return usual


def is_steady(frames: list[RaisedHand]) -> bool:
    """Whether the hand keeps its place and its shape. Averaging removes jitter, but not a tap or a bend."""
    keypoints = np.array([raised.keypoints for raised in frames]) / np.mean([each.size for each in frames])
    if frames[0].points is not None and _flutters(keypoints):
        return False
    places = keypoints.mean(axis=1)
    shapes, half = keypoints - places[:, None], len(frames) // 2
    sway = (places[1:] + places[:-1]) / 2 - places.mean(axis=0)
    reshape = shapes[half:].mean(axis=0) - shapes[:half].mean(axis=0)
    limit = BRIEF_RESHAPE if len(frames) < BRIEF_FRAMES else RESHAPE
    return bool(np.linalg.norm(sway, axis=1).max() <= SWAY and np.linalg.norm(reshape, axis=1).max() <= limit)


def _flutters(keypoints: np.ndarray) -> bool:
    heights = keypoints[:, geometry.KNUCKLES, 1] - keypoints[:, geometry.TIPS[1:], 1]
    return bool(((heights.mean(axis=0) > UPRIGHT) & (heights.std(axis=0) > FLUTTER)).any())


def _sure_letter(raised: RaisedHand) -> str:
    return next((label for label, prob in raised.probs.items() if prob >= SURE), NONE)
