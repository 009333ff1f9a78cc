"""Cuts the repetitions of a sign out of a recording, and reduces each to the steps that make the sign."""

import numpy as np

from actors.signs.words.features import RESTING_HEIGHT, Features, features_of

PAUSE_STEPS = 8  # About half a second at rest parts two repetitions.
FEWEST_STEPS = 3  # With a hand in view. Fewer are a slip of the tracker.
MARGIN_STEPS = 2  # Kept before a repetition, so that its first movement can be worked out.
PRESENT = 0.3  # The share of `Features.shape_trust` or `seen` from which a hand is taken to be signing.
FAINT, PLACED = 0.2, 0.5  # The `Features.weights` from which a step is kept, and may begin or end a sign.
TRAVELLING = 0.45  # The upward or downward part of `Features.movement` of a hand on its way from or to rest.
STILL = 0.25  # The length of `Features.movement` under which a hand is held.
HELD_STEPS = 4  # What is kept of a final hold, which a fluent signer leaves out.


def is_signing(features: Features) -> np.ndarray:
    """For each step, whether a hand is up, seen or not."""
    guessed = (features.raised * features.place_trust).max(axis=1) > 2 * PRESENT
    return guessed | (features.seen.max(axis=1) > PRESENT)


def goes_on(features: Features) -> np.ndarray:
    """For each step, whether a hand is seen to move, other than down to rest."""
    moving = np.linalg.norm(features.movement, axis=2) > TRAVELLING
    return (moving & (features.movement[..., 1] < TRAVELLING) & (features.seen > PRESENT)).any(axis=1)


def repetitions(postures: np.ndarray) -> list[np.ndarray]:
    """The stretches of signing between rests, without those much shorter than the longest."""
    if not len(postures):
        return []
    features = features_of(postures)
    seen = features.seen.max(axis=1) > PRESENT
    active = np.flatnonzero(is_signing(features))
    stretches = np.split(active, np.flatnonzero(np.diff(active) > PAUSE_STEPS) + 1)
    least = max(FEWEST_STEPS, max(seen[steps].sum() for steps in stretches) / 2)
    return [
        postures[max(0, steps[0] - MARGIN_STEPS) : steps[-1] + 1 + MARGIN_STEPS]
        for steps in stretches
        if seen[steps].sum() >= least
    ]


def template(postures: np.ndarray) -> Features:
    """One repetition, without the way up from rest and back down, which signs in a sentence do not have."""
    features = features_of(postures)
    features = features.at(features.weights.max(axis=1) > FAINT)
    placed = features.weights > PLACED
    high = np.flatnonzero((placed & (features.place[..., 1] < RESTING_HEIGHT[0])).any(axis=1))
    steps = high if len(high) >= FEWEST_STEPS else np.flatnonzero(placed.any(axis=1))
    if not len(steps):
        return features
    first, last = steps[0], steps[-1]
    downward = (features.movement[..., 1] * features.weights).sum(axis=1) / features.weights.sum(axis=1)
    still = (np.linalg.norm(features.movement, axis=2) * features.weights).max(axis=1) < STILL
    shortest = max(FEWEST_STEPS, (last - first) // 2)
    while last - first > shortest and downward[last] > TRAVELLING:
        last -= 1
    while last - first > shortest and downward[first] < -TRAVELLING:
        first += 1
    while last - first > 2 * HELD_STEPS and still[last - HELD_STEPS : last + 1].all():
        last -= 1
    return features.at(slice(first, last + 1))
