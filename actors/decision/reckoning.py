"""Where the robot believes it is: the IMU's heading, and a copy of what the legs were told."""

import cmath
import math
from collections import deque
from typing import NamedTuple

from schemas.body import BEND_RAD_S, Drive, towards
from schemas.description import Description

HISTORY = 25  # Ticks: longer than a picture takes to be understood.


class Viewpoint(NamedTuple):
    """The head. Points on the floor are complex numbers: x + iy, in metres from the start."""

    at: complex
    heading_rad: float

    def place(self, distance_m: float, bearing_rad: float) -> complex:
        return self.at + cmath.rect(distance_m, self.heading_rad + bearing_rad)


class Reckoning:
    def __init__(self, robot: Description) -> None:
        self._head_m = robot.head_m
        self.at = 0j
        """The body's centre."""
        self.heading_rad = 0.0
        """The body's, counting whole turns."""
        self.walked_m = 0.0
        """Forward and backward alike."""
        self.head = Viewpoint(complex(robot.head_m), 0.0)
        self.bend_rad = 0.0
        self._history: deque[tuple[int, Viewpoint]] = deque(maxlen=HISTORY)

    def advance(self, drive: Drive, elapsed_s: float, imu_deg: float, sensed_ns: int) -> None:
        """`drive` is what the legs have followed since the last call."""
        head_rad = self.head.heading_rad + math.remainder(
            math.radians(imu_deg) - self.head.heading_rad, math.tau
        )
        self.bend_rad = towards(self.bend_rad, drive.bend_rad, BEND_RAD_S * elapsed_s)
        self.heading_rad = head_rad - self.bend_rad
        self.at += cmath.rect(drive.speed_m_s * elapsed_s, self.heading_rad)
        self.walked_m += abs(drive.speed_m_s) * elapsed_s
        self.head = Viewpoint(self.at + cmath.rect(self._head_m, head_rad - self.bend_rad / 2), head_rad)
        self._history.append((sensed_ns, self.head))

    def head_when(self, time_ns: int) -> Viewpoint:
        return min(self._history, key=lambda entry: abs(entry[0] - time_ns), default=(0, self.head))[1]

    def angle_to(self, direction_rad: float) -> float:
        """The shorter turn onto a direction; positive is left."""
        return math.remainder(direction_rad - self.heading_rad, math.tau)
