"""Follows one person's pose and both their hands, for word signs.

The pose network costs as much as four readings of a hand, and shoulders move slowly. So each hand is followed
by itself, and the pose is read only now and then, or to find a hand again.
"""

import numpy as np

from actors.signs import geometry
from actors.signs.tracking.follower import hand_in, is_palm_of
from actors.signs.tracking.networks import HandNetworks, Region, around
from actors.signs.tracking.pose_networks import PoseNetworks
from actors.signs.tracking.search import differs, thumbnail, whole
from actors.signs.tracking.skeleton import INDEX_FINGERS, SHOULDERS, WRISTS, Body
from schemas.message import to_ns

POSE_NS = to_ns(0.12)  # Between two poses, while a hand may be about to rise or has been lost.
SLOW_POSE_NS = to_ns(0.3)  # The same while every raised hand is followed.
SEARCH_NS = to_ns(0.3)  # Between two searches for a person, when there is none.
NEARER_NS = to_ns(2)  # Between two searches for someone nearer than the person who is followed.
NEARER = 1.3  # So much larger, and another person takes over.
VISIBLE = 0.1  # The visibility of a wrist from which its hand is looked for, as in MediaPipe's Holistic.
# In shoulder widths.
LOWERED = 1.4  # A wrist so far under the shoulders is at rest, and its hand is not read.
ASTRAY = 0.6  # A hand so far from its wrist in a new pose is the other hand, or another person's.
SEARCHED = 1.8  # The side of the square in which a hand is looked for, where the pose says it is.
SAME_HAND = 0.3  # Palm lengths between two hands' landmarks, under which they are one hand found twice.


class BodyTracker:
    """Takes each picture in turn. While nothing in the picture changes, the last pose stands."""

    def __init__(self, poses: PoseNetworks, hands: HandNetworks) -> None:
        self._poses, self._hands = poses, hands
        self._body: Body | None = None
        self._region: Region | None = None
        self._posed_ns = self._searched_ns = -NEARER_NS
        self._posed_thumbnail: np.ndarray | None = None

    def track(self, time_ns: int, picture: np.ndarray) -> Body | None:
        """The person in this BGR picture, in pixels."""
        hands = np.full((2, 21, 3), np.nan)
        if before := self._body:
            for side in _seen(before.hands):
                hands[side] = self._read(picture, around(before.hands[side]))
            self._body = Body(before.pose, hands)
        if self._pose_is_due(time_ns, self._body) and self._has_changed(picture):
            self._posed_ns = time_ns
            pose = self._pose(time_ns, picture)
            self._body = None if pose is None else Body(pose, self._at_wrists(picture, pose, hands))
        if self._body:
            _drop_duplicate(self._body)
        return self._body

    def _pose_is_due(self, time_ns: int, body: Body | None) -> bool:
        if body is None:
            return time_ns - self._posed_ns >= SEARCH_NS
        seen = _seen(body.hands)
        followed = bool(seen) and all(side in seen for side in range(2) if _is_raised(body.pose, side))
        return time_ns - self._posed_ns >= (SLOW_POSE_NS if followed else POSE_NS)

    def _has_changed(self, picture: np.ndarray) -> bool:
        latest = thumbnail(picture)
        if self._posed_thumbnail is not None and not differs(self._posed_thumbnail, latest):
            return False
        self._posed_thumbnail = latest
        return True

    def _pose(self, time_ns: int, picture: np.ndarray) -> np.ndarray | None:
        found = self._region and self._poses.pose(picture, self._region)
        if not found or time_ns - self._searched_ns >= NEARER_NS:
            self._searched_ns = time_ns
            person = self._poses.person(picture, whole(picture))
            if person and (not found or person.side > NEARER * found[1].side):
                rough = self._poses.pose(picture, person)  # The detector's crop is a poor one.
                found = (rough and self._poses.pose(picture, rough[1])) or found
        pose, self._region = found or (None, None)
        return pose

    def _at_wrists(self, picture: np.ndarray, pose: np.ndarray, followed: np.ndarray) -> np.ndarray:
        """The followed hands that are still at their wrists, and any that can be found at the others."""
        width, wrists, hands = _shoulder_width(pose), pose[WRISTS, :2], followed.copy()
        raised = np.array([_is_raised(pose, side) for side in range(2)])
        kept = raised & (np.linalg.norm(hands[:, geometry.WRIST, :2] - wrists, axis=1) < ASTRAY * width)
        hands[~kept] = np.nan
        if not (wanted := raised & ~kept).any():
            return hands
        around_hands = pose[INDEX_FINGERS, :2][wanted]
        x, y = around_hands.mean(axis=0)
        view = Region(x, y, np.ptp(around_hands, axis=0).max() + SEARCHED * width)
        for palm in self._hands.palms(picture, view):
            apart = np.where(wanted, np.linalg.norm(pose[INDEX_FINGERS, :2] - palm[:2], axis=1), np.inf)
            if apart.min() < ASTRAY * width and not any(is_palm_of(palm, hand) for hand in hands):
                side = apart.argmin()
                hands[side] = self._read(picture, palm)
                wanted[side] = side not in _seen(hands)
        return hands

    def _read(self, picture: np.ndarray, region: Region) -> np.ndarray | float:
        found = hand_in(self._hands, picture, region)
        return found.points if found else np.nan


def _seen(hands: np.ndarray) -> list[int]:
    return [side for side in range(2) if not np.isnan(hands[side, 0, 0])]


def _shoulder_width(pose: np.ndarray) -> float:
    return float(np.linalg.norm(pose[SHOULDERS[0], :2] - pose[SHOULDERS[1], :2]))


def _is_raised(pose: np.ndarray, side: int) -> bool:
    _, height, visibility = pose[WRISTS[side]]
    return visibility >= VISIBLE and height - pose[SHOULDERS, 1].mean() < LOWERED * _shoulder_width(pose)


def _drop_duplicate(body: Body) -> None:
    """When the hands meet, both crops may settle on one. It stays with the wrist that is nearer to it."""
    left, right = body.hands[..., :2]
    if np.linalg.norm(left - right, axis=1).mean() < SAME_HAND * geometry.size(body.hands[0]):
        apart = np.linalg.norm(body.pose[WRISTS, :2] - left[geometry.WRIST], axis=1)
        body.hands[apart.argmax()] = np.nan
