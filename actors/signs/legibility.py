"""How far to trust a letter that would move the robot, given how well the hand can be seen.

The perceptron reads landmarks, and cannot tell when the networks have guessed them. Stops are not doubted.
"""

import numpy as np

from actors.signs import geometry
from actors.signs.recogniser import RaisedHand

DOUBTED = 0.75  # Under `SURE`: the letter is still named, and a spoken word can confirm it.
# Trust rises from `DOUBTED` to full over these ranges of usable pixels along a palm.
GRAINS = (18, 22)  # A smaller hand is often a bystander's, or no hand.
FINE_GRAINS = {"R": (24, 32), "S": (24, 32)}  # From afar D and U look like R, and T like S.
# Trust falls over this range of the landmarks' scatter between frames, in palm lengths. Each frame is another
# crop: they agree on a real hand to about 0.03, and not on fruit, cloth or a hand that is half hidden.
SCATTER = (0.08, 0.12)


def trust(label: str, frames: list[RaisedHand]) -> float:
    """From `DOUBTED` to 1, for the frames of one hold."""
    hands = [raised.points for raised in frames if raised.points is not None]
    if not hands:
        return 1.0
    shapes = geometry.normalised(np.array(hands))[..., :2]
    scatter = np.linalg.norm(shapes - shapes.mean(axis=0), axis=-1).mean()
    grains = np.mean([raised.grains for raised in frames])
    by_size = np.interp(grains, FINE_GRAINS.get(label, GRAINS), (DOUBTED, 1))
    return float(min(by_size, np.interp(scatter, SCATTER, (1, DOUBTED))))
