"""How finely the readings that come at every tick are given. Further digits are noise, which fills a log.

Each is a power of two, so that a rounded float ends in zero bytes.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

ANGLE_RAD = 2**-13
SPEED_RAD_S = 2**-8
TORQUE_NM = 2**-14
FORCE_N = 2**-10
POINT_M = 2**-16
RATE = 2**-6  # Of a neuron, from 0 to 100.


def rounded(values: "np.ndarray", step: "float | np.ndarray") -> "np.ndarray":
    return (values / step + 0.5) // 1 * step
