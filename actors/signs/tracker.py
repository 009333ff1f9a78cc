"""Follows the operator's hand from picture to picture.

Each look crops the hand another way, and the two landmark networks take turns. Their errors differ, so the
average over a hold is better than any one look, at no extra cost.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from actors.signs import geometry
from actors.signs.networks import Found, HandNetworks, Region, around
from actors.signs.search import Search, differs, thumbnail
from schemas.message import SECOND_NS

PRESENT, CERTAIN = 0.5, 0.9
UNLIKELY = 0.05  # From here to `PRESENT`, the small network's verdict is checked with the large one.
SETTLING_LOOKS = 2  # A crop that came from a palm or from another pose takes this many looks to fit.
IDLE_NS = SECOND_NS // 4  # Once the followed hand has shown no sign for this long, the other may.
TRAVEL = 0.15  # Palm lengths between looks, above which a hand is on its way somewhere.
OPERATOR_NS = 5 * SECOND_NS  # How long the operator's place is kept after their hand was last seen.
BEHIND = 0.65  # A hand this much smaller than the operator's is someone's farther away.
OTHER_HAND = 0.78  # The same for one that is not where the operator's was, within `SAME_PLACE` palm lengths.
SAME_PLACE = 3.0
REACH = 8.0  # Palm lengths, about 75 cm: one person's hands are no farther apart.


class Crop(NamedTuple):
    lite: bool
    mirrored: bool
    growth: float
    turn: float

    def read(self, networks: HandNetworks, picture: np.ndarray, region: Region) -> Found:
        region = Region(region.x, region.y, region.side * self.growth, region.angle + self.turn)
        return networks.landmarks(picture, region, self.lite, self.mirrored)


CROPS = (
    Crop(False, False, 1.0, 0.0),
    Crop(True, True, 1.0, 0.0),
    Crop(True, False, 1.15, 0.15),
    Crop(False, True, 1.1, 0.0),
    Crop(True, False, 1.0, -0.15),
    Crop(True, True, 1.15, 0.15),
)


class Tracker:
    def __init__(self, networks: HandNetworks, signing: Callable[[np.ndarray], bool]) -> None:
        """`signing` tells whether landmarks show a sign."""
        self._networks, self._signing = networks, signing
        self._search = Search()
        self._picture = np.empty(0)
        self.region: Region | None = None
        self._hand: np.ndarray | None = None  # The latest landmarks, in pixels.
        self._operator: np.ndarray | None = None  # The same, of the last hand that showed a sign.
        self._proven = False
        self._seen_ns = self._signed_ns = 0
        self._patch: tuple[tuple[slice, slice], np.ndarray] | None = None
        self._looks = self._calm_looks = 0
        self._results: dict[Crop, Found] = {}

    def signed(self, time_ns: int) -> None:
        """The followed hand shows a sign, so it keeps its turn."""
        self._signed_ns, self._proven = time_ns, True

    def look(self, time_ns: int, picture: np.ndarray) -> Found | None:
        """The operator's hand, with its points in picture heights."""
        cut = picture is not self._picture and self._search.is_cut(picture)
        self._picture = picture
        if cut:
            self.region = None
        if cut or time_ns - self._seen_ns > OPERATOR_NS:
            self._operator = None
        before = self._hand
        found = self._follow() if self.region else None
        if found is None:
            found = self._scan(time_ns, None)
        elif time_ns - self._signed_ns > IDLE_NS and before is not None:
            moved = np.linalg.norm((geometry.centre(found.points) - geometry.centre(before))[:2])
            if moved < TRAVEL * geometry.size(before):
                found = self._scan(time_ns, found) or found
        if found is None:
            return None
        self._hand = found.points
        if self._proven:
            self._operator, self._seen_ns = found.points, time_ns
        return found._replace(points=found.points / len(picture))

    def _follow(self) -> Found | None:
        assert self.region
        if self._patch is None or differs(self._patch[1], thumbnail(self._picture[self._patch[0]])):
            box = _box(self.region, self._picture)
            self._patch, self._calm_looks = (box, thumbnail(self._picture[box])), 0
            self._results.clear()
        crop = CROPS[self._looks % len(CROPS)]
        found = self._results.get(crop) or crop.read(self._networks, self._picture, self.region)
        stirred = self._calm_looks < SETTLING_LOOKS
        if stirred and UNLIKELY < found.presence < PRESENT and crop.lite:
            found = CROPS[0].read(self._networks, self._picture, self.region)
        self._looks += 1
        self._calm_looks += 1
        if not stirred:
            self._results[crop] = found
        elif found.presence < PRESENT:
            self.region = None
            return None
        else:
            self.region = around(found.points)
        return found._replace(stirred=stirred)

    def _scan(self, time_ns: int, idle: Found | None) -> Found | None:
        """Takes up the nearest hand that is signing; or else, unless one is followed `idle`, the nearest."""
        for regions in self._search.regions(self._networks, time_ns, self._picture, thorough=idle is None):
            hands = self._hands_in(
                [region for region in regions if idle is None or not _holds(region, idle.points)]
            )
            if idle is not None or len(hands) > 1 or self._operator is not None:
                # A choice needs better landmarks than a palm's crop gives.
                hands = [CROPS[1].read(self._networks, self._picture, around(hand.points)) for hand in hands]
            owner = idle.points if idle and idle.presence >= CERTAIN else self._operator
            hands = [hand for hand in hands if owner is None or _same_person(hand.points, owner)]
            signing = [hand for hand in hands if self._signing(hand.points / len(self._picture))]
            if chosen := signing or (hands if idle is None else []):
                self.region, self._patch, self._looks = around(chosen[0].points), None, 0
                self._signed_ns, self._proven = time_ns, False
                return chosen[0]
        return None

    def _hands_in(self, regions: list[Region]) -> list[Found]:
        """The largest first, without those far behind it."""
        hands = []
        for region in regions:
            found = self._networks.landmarks(self._picture, region, lite=True)
            if UNLIKELY < found.presence < PRESENT:
                found = self._networks.landmarks(self._picture, region)
            if found.presence >= PRESENT:
                hands.append(found)
        hands.sort(key=lambda hand: -geometry.size(hand.points))
        return [
            hand for hand in hands if geometry.size(hand.points) >= BEHIND * geometry.size(hands[0].points)
        ]


def _same_person(points: np.ndarray, known: np.ndarray) -> bool:
    size = geometry.size(known)
    apart = abs(geometry.centre(points)[0] - geometry.centre(known)[0])
    least = BEHIND if apart <= SAME_PLACE * size else OTHER_HAND
    return bool(geometry.size(points) >= least * size and apart <= REACH * size)


def _holds(region: Region, points: np.ndarray) -> bool:
    return bool(np.linalg.norm(points[9, :2] - (region.x, region.y)) < region.side / 4)


def _box(region: Region, picture: np.ndarray) -> tuple[slice, slice]:
    """The rows and columns around a region; never empty."""

    def span(middle: float, limit: int) -> slice:
        first = min(max(0, int(middle - 0.4 * region.side)), limit - 1)
        return slice(first, max(first + 1, int(middle + 0.4 * region.side)))

    return span(region.y, picture.shape[0]), span(region.x, picture.shape[1])
