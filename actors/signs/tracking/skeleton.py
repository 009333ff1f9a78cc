"""A person as landmarks, numbered as in MediaPipe."""

from typing import NamedTuple

import numpy as np

LANDMARKS = 33
NOSE = 0
SHOULDERS, WRISTS, INDEX_FINGERS = (11, 12), (15, 16), (19, 20)  # The person's left, then their right.


class Body(NamedTuple):
    """One frame's person, in any one unit of length, with x to the right and y down."""

    pose: np.ndarray
    """The x, y and visibility of each of the pose's landmarks."""
    hands: np.ndarray
    """The left and the right hand, of shape (2, 21, 3). One that is not seen is NaN."""
