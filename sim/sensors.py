"""The range sensors, the IMU and the grip switch, with their noise."""

import math

import numpy as np

from schemas.body import TICK_S, Senses
from schemas.world import World
from sim import frames
from sim.physics import Physics
from sim.range_sensors import Lasers, Sonars

ANGLE_NOISE_DEG = 0.15  # A standard deviation, of the order of a filtered hobby IMU's.
GYRO_BIAS_DEG_S, GYRO_SCALE_ERROR = 0.01, 0.002  # What calibration leaves; one draw of each for a run.


class Sensors:
    """Reads those that the robot has."""

    def __init__(self, physics: Physics, world: World, rng: np.random.Generator) -> None:
        self._physics, self._rng = physics, rng
        self.ranges: Lasers | Sonars | None = None
        if ranges := physics.robot.ranges:
            is_laser = ranges.kind == "laser"
            self.ranges = Lasers(physics, ranges, rng) if is_laser else Sonars(physics, ranges, world, rng)
        self._bias_deg_s, scale_error = rng.normal(0, (GYRO_BIAS_DEG_S, GYRO_SCALE_ERROR)).tolist()
        self._scale = 1 + scale_error
        self._yaw_deg, self._heading_deg = world.start.heading_deg, 0.0

    def read(self) -> Senses:
        """Call it once a tick."""
        physics = self._physics
        heading_noise, pitch_noise, roll_noise = self._rng.standard_normal(3).tolist()
        ranges_m = self.ranges.read() if self.ranges else ()
        if not physics.robot.imu:
            return Senses(ranges_m, None, gripping=bool(physics.gripped))
        pitch, roll = map(math.degrees, frames.tilt_rad(physics.head, physics.up))
        yaw = math.degrees(frames.yaw_rad(physics.head))
        turned_deg, self._yaw_deg = math.remainder(yaw - self._yaw_deg, 360), yaw
        self._heading_deg += turned_deg * self._scale + self._bias_deg_s * TICK_S
        return Senses(
            ranges_m,
            math.remainder(self._heading_deg + ANGLE_NOISE_DEG * heading_noise, 360),
            ANGLE_NOISE_DEG * pitch_noise + pitch,
            ANGLE_NOISE_DEG * roll_noise + roll,
            gripping=bool(physics.gripped),
        )
