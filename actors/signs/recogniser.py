"""From one picture, or one set of landmarks, to where the hand is and what it may be showing."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from actors.signs import geometry
from actors.signs.labels import NONE, Method
from actors.signs.models import HANDS
from actors.signs.perceptron import Perceptron
from actors.signs.pictures import PictureDecoder
from actors.signs.profile import SignProfile
from actors.signs.thesis import contour, depth
from actors.signs.tracking.networks import Detection, HandNetworks
from actors.signs.tracking.operator_hand import OperatorTracker, is_same_person
from actors.signs.tracking.other_hand import OtherHandTracker

# Shares of the picture's height below which a far hand is lowered: `LOW`, or up to `MIDDLE` if it hangs down.
LOW, LOW_HANGING, MIDDLE = 0.85, 0.68, 0.45
ARM_DOWN = 7.5  # Palm lengths under the picture's top, about a head and an arm: a hand there is no M or N.
CLOSE = 0.14  # A palm's length in picture heights, at about half a metre from a webcam.
OUT_OF_VIEW = 10  # Landmarks below the picture's edge.
# Trust in the landmarks rises from none to full over each of these ranges.
PRESENCE = (0.4, 0.85)  # Hair and printed cloth score between these; hands above.
GRAINS = (10, 18)  # Usable pixels along a palm. With fewer, the network mostly guesses an open hand.
LEVEL = 2.0  # Palm lengths up or down within which the two hands of one sign keep, side by side or touching.

DESCRIBERS = {"contour": contour.describe, "depth": depth.describe}

Probs = dict[str, float]


class RaisedHand(NamedTuple):
    """One frame's hand, in picture heights. `keypoints` are its 2D landmarks, or its box's corners."""

    keypoints: np.ndarray
    size: float
    probs: Probs
    moved: bool = True
    points: np.ndarray | None = None
    grains: float = np.inf  # Usable pixels along its palm, if it comes from a picture.
    paired: bool = False  # Whether the signer's other hand was seen beside it in this frame.

    @property
    def signing(self) -> bool:
        """Whether it more likely shows some sign than none."""
        return self.probs.get(NONE, 0) < 0.5

    def beside(self, others: Iterable["RaisedHand | None"]) -> "RaisedHand":
        """The same hand, `paired` if one of these may be making a two-handed sign with it."""
        for other in others:
            if other and other.points is not None and self.points is not None:
                rise = abs(geometry.centre(other.points) - geometry.centre(self.points))[1]
                if rise <= LEVEL * self.size and is_same_person(other.points, self.points):
                    return self._replace(paired=True)
        return self


class FrameRecogniser:
    """Tracks the hands, and classifies them. With no `networks` it uses a thesis's recogniser."""

    def __init__(self, perceptron: Perceptron, profile: SignProfile, networks: HandNetworks | None) -> None:
        self.profile = profile
        self._perceptron = perceptron
        self._tracker = networks and OperatorTracker(networks, self._is_signing)
        self._other_tracker = networks and OtherHandTracker(networks)
        self._followed: Detection | None = None
        self.pictures = PictureDecoder(perceptron.method)

    def picture(self, time_ns: int, encoded: bytes | memoryview) -> RaisedHand | None:
        """The hand whose signs are read."""
        if (picture := self.pictures.update(encoded)) is None:
            return None
        if not self._tracker:
            return self._outlined(picture)
        self._followed = self._tracker.track(time_ns, picture)
        raised = self._raised_hand(self._followed)
        if raised and raised.signing:
            self._tracker.signed(time_ns)
        return raised

    def other_hand(self, time_ns: int, stops: Collection[str], beside: bool) -> RaisedHand | None:
        """Any other hand in the latest picture that may be showing one of `stops`.

        With `beside`, the place next to the followed hand is searched too.
        """
        if not self._other_tracker or (picture := self.pictures.latest) is None:
            return None

        def stop_probability(found: Detection) -> float:
            raised = self._raised_hand(found)
            return probability_of(stops, raised.probs) if raised else 0.0

        found = self._other_tracker.track(time_ns, picture, self._followed, stop_probability, beside)
        return self._raised_hand(found)

    def hands_searched_out(self) -> list[RaisedHand | None]:
        """The sure hands, of any shape, that `other_hand` has just come across."""
        found = self._other_tracker.searched_out if self._other_tracker else []
        return [self._raised_hand(each) for each in found if each.presence >= PRESENCE[1]]

    def hand(self, points: np.ndarray, trust: float = 1.0) -> RaisedHand | None:
        if not is_raised(points):
            return None
        features = geometry.features(points)
        probs = self.profile.adapt(features, self._classify(features))
        probs = {label: trust * prob for label, prob in probs.items()}
        probs[NONE] = probs.get(NONE, 0) + 1 - trust
        return RaisedHand(points[:, :2], float(geometry.size(points)), probs, points=points)

    def _raised_hand(self, found: Detection | None) -> RaisedHand | None:
        if not found or (picture := self.pictures.latest) is None:
            return None
        grains = geometry.size(found.points) / self.pictures.exposure.grain_px
        trust = float(np.interp(found.presence, PRESENCE, (0, 1)) * np.interp(grains, GRAINS, (0, 1)))
        raised = self.hand(found.points / len(picture), trust)
        return raised and raised._replace(moved=found.moved, grains=float(grains))

    def _outlined(self, picture: np.ndarray) -> RaisedHand | None:
        if not (described := DESCRIBERS[self._perceptron.method](picture)):
            return None
        features, outline = described
        box = np.array([outline.min(axis=0), outline.max(axis=0)])
        return RaisedHand(box, float(np.ptp(box, axis=0).max() / 2), self._classify(features))

    def _classify(self, features: np.ndarray) -> Probs:
        return dict(zip(self._perceptron.labels, self._perceptron(features).tolist(), strict=True))

    def _is_signing(self, points: np.ndarray) -> bool:
        raised = self.hand(points)
        return raised is not None and raised.signing


def probability_of(labels: Collection[str], probs: Probs) -> float:
    """Summed in a fixed order, so that a replay gives the same figure."""
    return sum(probs.get(label, 0) for label in sorted(labels))


def networks_for(method: Method) -> HandNetworks | None:
    return HandNetworks(HANDS.folder()) if method == "landmarks" else None


def is_raised(points: np.ndarray) -> bool:
    """Whether the hand is high or close enough to be signing, and not at rest."""
    if not np.isfinite(points).all() or (points[:, 1] > 1).sum() >= OUT_OF_VIEW:
        return False
    height = geometry.centre(points)[1]
    hanging = height > points[geometry.WRIST, 1]
    size = geometry.size(points)
    limit = np.clip(ARM_DOWN * size, MIDDLE, LOW_HANGING) if hanging else LOW
    return bool(size > CLOSE or height < limit)
