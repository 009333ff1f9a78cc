"""Chooses the hand whose signs are read, and stays with the operator when others are in view."""

from collections.abc import Callable

import numpy as np

from actors.signs import geometry
from actors.signs.tracking.follower import CROPS, HandFollower, hand_in, is_palm_of
from actors.signs.tracking.networks import Detection, HandNetworks, Region, around
from actors.signs.tracking.search import PalmSearch
from schemas.message import SECOND_NS

CERTAIN = 0.9  # The presence from which an idle hand is surely one, and so tells where the operator is.
IDLE_NS = SECOND_NS // 4  # Once the followed hand has shown no sign for this long, the other may.
TRAVEL = 0.15  # Palm lengths between frames, above which a hand is on its way somewhere.
OPERATOR_NS = 5 * SECOND_NS  # How long the operator's place is kept after their hand was last seen.
BEHIND = 0.65  # A hand this much smaller than the operator's is someone's farther away.
OTHER_HAND = 0.78  # The same for one that is not where the operator's was, within `SAME_PLACE` palm lengths.
SAME_PLACE = 3.0
REACH = 8.0  # Palm lengths, about 75 cm: one person's hands are no farther apart.


class OperatorTracker:
    """Searches for a hand, and then follows it. `signing` tells whether landmarks show a sign."""

    def __init__(self, networks: HandNetworks, signing: Callable[[np.ndarray], bool]) -> None:
        self._networks, self._signing = networks, signing
        self._search = PalmSearch()
        self._picture = np.empty(0)
        self.follower: HandFollower | None = None
        self._hand: np.ndarray | None = None  # The latest landmarks, in pixels.
        self._operator: np.ndarray | None = None  # The same, of the last hand that showed a sign.
        self._has_signed = False  # Whether the followed hand has shown a sign.
        self._seen_ns = self._signed_ns = 0

    def signed(self, time_ns: int) -> None:
        """The followed hand shows a sign, so it keeps its turn."""
        self._signed_ns, self._has_signed = time_ns, True

    def track(self, time_ns: int, picture: np.ndarray) -> Detection | None:
        """The operator's hand, with its points in pixels."""
        cut = picture is not self._picture and self._search.is_cut(picture)
        self._picture = picture
        if cut:
            self.follower = None
        if cut or time_ns - self._seen_ns > OPERATOR_NS:
            self._operator = None
        before = self._hand
        found = self.follower.track(picture) if self.follower else None
        if found is None:
            self.follower = None
            found = self._scan(time_ns, None)
        elif time_ns - self._signed_ns > IDLE_NS and before is not None:
            moved = np.linalg.norm((geometry.centre(found.points) - geometry.centre(before))[:2])
            if moved < TRAVEL * geometry.size(before):
                found = self._scan(time_ns, found) or found
        if found is None:
            return None
        self._hand = found.points
        if self._has_signed:
            self._operator, self._seen_ns = found.points, time_ns
        return found

    def _scan(self, time_ns: int, idle: Detection | None) -> Detection | None:
        """Follows the nearest hand that is signing. If none is, and there is no `idle` one, the nearest."""
        for regions in self._search.regions(self._networks, time_ns, self._picture, thorough=idle is None):
            others = [region for region in regions if idle is None or not is_palm_of(region, idle.points)]
            hands = self._hands_in(others)
            if idle is not None or len(hands) > 1 or self._operator is not None:
                # A choice needs better landmarks than a palm's crop gives.
                hands = [CROPS[1].read(self._networks, self._picture, around(hand.points)) for hand in hands]
            owner = idle.points if idle and idle.presence >= CERTAIN else self._operator
            hands = [hand for hand in hands if owner is None or is_same_person(hand.points, owner)]
            signing = [hand for hand in hands if self._signing(hand.points / len(self._picture))]
            if chosen := signing or (hands if idle is None else []):
                self.follower = HandFollower(self._networks, chosen[0].points)
                self._signed_ns, self._has_signed = time_ns, False
                return chosen[0]
        return None

    def _hands_in(self, regions: list[Region]) -> list[Detection]:
        """The largest first, without those far behind it."""
        hands = [hand for palm in regions if (hand := hand_in(self._networks, self._picture, palm))]
        hands.sort(key=lambda hand: -geometry.size(hand.points))
        least = BEHIND * geometry.size(hands[0].points) if hands else 0
        return [hand for hand in hands if geometry.size(hand.points) >= least]


def is_same_person(points: np.ndarray, known: np.ndarray) -> bool:
    """Whether a hand is large and near enough to belong to whoever has the `known` one."""
    size = geometry.size(known)
    apart = abs(geometry.centre(points)[0] - geometry.centre(known)[0])
    least = BEHIND if apart <= SAME_PLACE * size else OTHER_HAND
    return bool(geometry.size(points) >= least * size and apart <= REACH * size)
