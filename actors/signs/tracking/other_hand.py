"""Looks for a stop sign on every hand but the operator's: their other hand, or another person's.

The palm detector is costly, so it searches only what has changed, apart from the operator's hand.
A hand that it finds is followed only for as long as it may be showing a stop. The search also shows
whether the operator is making a sign with both hands.
"""

from collections.abc import Callable

import numpy as np

from actors.signs import geometry
from actors.signs.tracking.changes import ChangeSearch
from actors.signs.tracking.follower import CROPS, HandFollower, hand_in, is_palm_of
from actors.signs.tracking.networks import Detection, HandNetworks, Region, around
from schemas.evidence import SURE
from schemas.message import to_ns

SUSPECT = 0.2  # The probability of a stop from which a hand is followed. Low, as a first reading is rough.
DOUBTFUL_FRAMES = 3  # So many in a row under that probability end the following.
SAME_HAND = 0.6  # Palm lengths between two palms' centres, under which they are one hand found twice.
BESIDE, BESIDE_SIDE = (
    3.0,
    8.0,
)  # Palm lengths to the view in which a two-handed sign's other hand is, and across.
BESIDE_NS = to_ns(0.6)  # Between two searches of that view.

Score = Callable[[Detection], float]


class OtherHandTracker:
    """Follows one other hand at most. `score` gives the probability that a hand shows a stop."""

    def __init__(self, networks: HandNetworks) -> None:
        self._networks = networks
        self._changes = ChangeSearch()
        self._follower: HandFollower | None = None
        self._doubtful_frames = 0
        self._beside_ns = -BESIDE_NS
        self.searched_out: list[Detection] = []  # Every new hand that the latest picture's search found.

    def track(
        self, time_ns: int, picture: np.ndarray, operator: Detection | None, score: Score, beside: bool
    ) -> Detection | None:
        """A hand other than the `operator`'s that may be showing a stop. All points are in pixels.

        With `beside` it also searches next to the operator's hand, whether or not that place has changed.
        """
        found, self.searched_out = self._follow(picture, operator, score), []
        prob = score(found) if found else 0.0
        ignored = _square_of(operator) if operator else None
        if prob >= SURE:
            return found
        views = [self._changes.next_view(time_ns, picture, ignored)]
        if beside and operator and time_ns - self._beside_ns >= BESIDE_NS:
            self._beside_ns = time_ns
            views.append(_view_beside(operator, picture))
        known = [hand for hand in (operator, found) if hand]
        self.searched_out = [hand for view in views if view for hand in self._hands_in(view, picture, known)]
        best = max(self.searched_out, key=score, default=None)
        if best and score(best) >= max(SUSPECT, prob):
            self._follower, self._doubtful_frames = HandFollower(self._networks, best.points), 0
            return best
        return found

    def _follow(self, picture: np.ndarray, operator: Detection | None, score: Score) -> Detection | None:
        found = self._follower.track(picture) if self._follower else None
        if found and not (operator and _is_same(found, operator)):
            self._doubtful_frames = 0 if score(found) >= SUSPECT else self._doubtful_frames + 1
            if self._doubtful_frames < DOUBTFUL_FRAMES:
                return found
        self._follower = None
        return None

    def _hands_in(self, view: Region, picture: np.ndarray, known: list[Detection]) -> list[Detection]:
        """Those that are not `known`, read from a better crop than the palm detector gives."""
        hands = []
        for palm in self._networks.palms(picture, view):
            if any(is_palm_of(palm, hand.points) for hand in known):
                continue
            rough = hand_in(self._networks, picture, palm)
            if rough and not any(_is_same(rough, hand) for hand in known):
                hands.append(CROPS[1].read(self._networks, picture, around(rough.points)))
        return hands


def _is_same(hand: Detection, other: Detection) -> bool:
    apart = np.linalg.norm((geometry.centre(hand.points) - geometry.centre(other.points))[:2])
    return bool(apart < SAME_HAND * geometry.size(other.points))


def _view_beside(hand: Detection, picture: np.ndarray) -> Region:
    """Toward the picture's middle, where the signer's body most likely is."""
    (x, y, _), size = geometry.centre(hand.points), float(geometry.size(hand.points))
    return Region(x + np.copysign(BESIDE * size, picture.shape[1] / 2 - x), y, BESIDE_SIDE * size)


def _square_of(hand: Detection) -> Region:
    """The smallest upright square that holds its landmarks: a far hand may show right beside a near one."""
    low, high = hand.points[:, :2].min(axis=0), hand.points[:, :2].max(axis=0)
    x, y = (low + high) / 2
    return Region(x, y, (high - low).max())
