"""The range sensors, the IMU and the grip switch, with their noise."""

import math

import numpy as np

from schemas.body import TICK_S, Senses
from sim.physics import Physics

RAYS = 5  # Across each sensor's cone; the nearest hit is its reading.
RANGING_TICKS = 2  # A time-of-flight sensor takes 30 to 40 ms over a reading.
RANGE_NOISE_M = 0.003
RANGE_NOISE_SHARE = 0.015
ANGLE_NOISE_DEG = 0.15
GYRO_BIAS_DEG_S = 0.01  # What calibration leaves; one draw for each run.
GYRO_SCALE_ERROR = 0.002


class Sensors:
    def __init__(self, physics: Physics, rng: np.random.Generator) -> None:
        self._physics, self._rng = physics, rng
        robot = physics.robot
        self._max_m = robot.ranges.max_m
        fan = np.linspace(-0.5, 0.5, RAYS) * robot.ranges.cone_deg
        angles = np.radians(np.add.outer([robot.ranges.side_deg, 0, -robot.ranges.side_deg], fan)).ravel()
        height_m = robot.ranges.height_m - robot.leg.drop_m
        self._starts = [(0.0, 0.0, height_m)] * len(angles)
        self._ends = [(self._max_m * math.cos(a), self._max_m * math.sin(a), height_m) for a in angles]
        self._bias_deg_s, scale_error = rng.normal(0, (GYRO_BIAS_DEG_S, GYRO_SCALE_ERROR)).tolist()
        self._scale = 1 + scale_error
        self._yaw_deg = self._heading_deg = 0.0
        self._ranges_m = (self._max_m,) * 3
        self._ticks = 0

    def read(self, freezes: int = 0) -> Senses:
        """Call it once a tick."""
        physics = self._physics
        noise = self._rng.standard_normal(6).tolist()
        if self._ticks % RANGING_TICKS == 0:
            hits = physics.cast_from_head(self._starts, self._ends)
            left, front, right = (
                self._range(min(hits[i * RAYS : (i + 1) * RAYS]), noise[i]) for i in range(3)
            )
            self._ranges_m = left, front, right
        self._ticks += 1
        roll, pitch, yaw = map(math.degrees, physics.bullet.getEulerFromQuaternion(physics.head[3:]))
        self._heading_deg += (
            math.remainder(yaw - self._yaw_deg, 360) * self._scale + self._bias_deg_s * TICK_S
        )
        self._yaw_deg = yaw
        return Senses(
            self._ranges_m,
            math.remainder(self._heading_deg + ANGLE_NOISE_DEG * noise[3], 360),
            ANGLE_NOISE_DEG * noise[4] - pitch,
            ANGLE_NOISE_DEG * noise[5] + roll,
            gripping=bool(physics.gripped),
            freezes=freezes,
        )

    def _range(self, fraction: float, noise: float) -> float:
        if fraction >= 1:
            return self._max_m
        true_m = fraction * self._max_m
        return min(max(true_m + noise * (RANGE_NOISE_M + RANGE_NOISE_SHARE * true_m), 0.0), self._max_m)
