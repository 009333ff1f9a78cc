"""A jointed hand: from the angles of its fingers and the place of its thumb's tip to 21 landmarks.

Its x points to the thumb's side, y along the fingers and z out of the palm. Lengths are in units of the
distance from the wrist to the middle knuckle, and are about those that the landmark network reports.
"""

from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from actors.signs import geometry
from actors.signs.geometry import FINGERS

# From index to little finger.
KNUCKLES = np.array([(0.29, 0.97, 0.02), (0.03, 1.0, 0), (-0.2, 0.94, 0.02), (-0.41, 0.82, 0.06)])
BONES = np.array([(0.40, 0.24, 0.21), (0.44, 0.28, 0.23), (0.41, 0.26, 0.22), (0.32, 0.20, 0.19)])
THUMB_BASE, THUMB_BONE = (0.27, 0.19, 0.15), 0.35
THUMB_BOW = (1, -0.2, 0.3)  # The side to which a bent thumb's joints stand out.
# Standard deviations between people.
PALM_WIDTH, FINGER_LENGTH, THUMB_PLACE, SPREAD_DEG = 0.08, 0.06, 0.04, 2.0
FLATNESS = 0.7  # The network reports about this share of a hand's true depth.
OWN_BEND = 0.3  # The share of a joint's bend that is its finger's own. The rest is common to the hand.

Range = tuple[float, float]


class Finger(NamedTuple):
    """How far each joint may bend, in degrees from straight."""

    knuckle: Range
    middle: Range
    tip: Range


class Thumb(NamedTuple):
    """Its tip lies at the mean of some of the fingers' `landmarks`, plus an offset within these ranges."""

    landmarks: tuple[int, ...]
    x: Range = (0, 0)
    y: Range = (0, 0)
    z: Range = (0, 0)


class View(NamedTuple):
    """How the hand is turned, in degrees from upright with its palm to the camera."""

    yaw: Range = (-20, 45)  # The thumb's side goes away from the camera.
    pitch: Range = (-10, 25)  # The fingers tip toward the camera.
    roll: Range = (-15, 15)  # The fingers tip toward the thumb's side.


class Handshape(NamedTuple):
    """One way to make a sign. `spread` fans each finger toward the thumb, from a closed to an open hand."""

    fingers: tuple[Finger, Finger, Finger, Finger]
    thumb: Thumb
    view: View = View()
    spread: tuple[Range, Range, Range, Range] = ((-3, 4), (0, 0), (2, -3), (4, -8))


def posed(shape: Handshape, count: int, rng: np.random.Generator) -> np.ndarray:
    """`count` people's hands in that shape, normalised, in a picture's axes."""
    hands = np.zeros((count, 21, 3))
    hands[:, FINGERS[1:]] = _fingers(shape, count, rng)
    offset = _within([shape.thumb.x, shape.thumb.y, shape.thumb.z], rng.random((count, 3)))
    tip = hands[:, shape.thumb.landmarks].mean(axis=1) + offset + rng.normal(0, THUMB_PLACE, (count, 3))
    hands[:, FINGERS[0]] = _thumb(tip, rng)
    yaw, pitch, roll = _within(shape.view, rng.random((count, 3))).T
    turn = Rotation.from_euler("xyz", np.column_stack([pitch, yaw, -roll]), degrees=True)
    return geometry.normalised(hands @ turn.inv().as_matrix() * (1, -1, -FLATNESS))


def _fingers(shape: Handshape, count: int, rng: np.random.Generator) -> np.ndarray:
    """Of shape (count, 4 fingers, 4 landmarks, 3)."""
    share = (1 - OWN_BEND) * rng.random((count, 1, 3)) + OWN_BEND * rng.random((count, 4, 3))
    bend = np.radians(_within(shape.fingers, share)).cumsum(axis=-1)
    spread_deg = _within(shape.spread, rng.random((count, 1))) + rng.normal(0, SPREAD_DEG, (count, 4))
    spread = np.radians(spread_deg)[..., None]
    directions = np.stack([np.cos(bend) * np.sin(spread), np.cos(bend) * np.cos(spread), np.sin(bend)], -1)
    bones = directions * BONES[..., None] * rng.normal(1, FINGER_LENGTH, (count, 1, 1, 1))
    knuckles = np.tile(KNUCKLES[:, None], (count, 1, 1, 1))
    knuckles[..., 0] *= rng.normal(1, PALM_WIDTH, (count, 1, 1))
    return np.concatenate([knuckles, bones], axis=2).cumsum(axis=2)


def _thumb(tip: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Three equal bones in an arch from the thumb's base to `tip`, or straight toward it if it is too far."""
    chord = tip - THUMB_BASE
    reach = np.linalg.norm(chord, axis=-1, keepdims=True)
    along = chord / reach
    bow = THUMB_BOW + rng.normal(0, 0.2, tip.shape)
    bow -= along * (bow * along).sum(axis=-1, keepdims=True)
    bow /= np.linalg.norm(bow, axis=-1, keepdims=True)
    bone = THUMB_BONE * rng.normal(1, FINGER_LENGTH, reach.shape)
    cos = np.clip((reach / bone - 1) / 2, 0, 1)
    ahead, aside = bone * cos * along, bone * np.sqrt(1 - cos**2) * bow
    steps = [np.broadcast_to(THUMB_BASE, tip.shape), ahead + aside, bone * along, ahead - aside]
    return np.stack(steps, axis=1).cumsum(axis=1)


def _within(ranges: tuple | list, share: np.ndarray) -> np.ndarray:
    bounds = np.array(ranges, float)
    return bounds[..., 0] + share * (bounds[..., 1] - bounds[..., 0])
