"""Geared DC motors, with their straight torque-speed curve. Each has a proportional amplifier."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from schemas.body import Targets
from schemas.description import SIDES, Description, Servo, Wheel

FULL_DRIVE_RAD = 0.12  # The error at which a servo's amplifier gives the motor its whole voltage.
SPEED_GAIN = 1.5  # Of a wheel's driver. With much more, a lifted wheel would chatter at 100 steps a second.
ROTOR_TIME_S = 0.018  # A motor's mechanical time constant, which gives its geared rotor's inertia.


class Motors:
    """The servos and then the wheels. A wheel with no dead band has a driver that holds its speed.

    Any other only stops as firmly, by the friction that gives it its dead band.
    """

    def __init__(self, robot: Description, step_s: float) -> None:
        self._limits = np.array([joint.limit_rad for joint in robot.joints()])
        self._servos = len(self._limits)
        models: list[Servo | Wheel] = [robot.servo] * self._servos
        models += [robot.wheels for _ in SIDES if robot.wheels]
        self.stall_nm = np.array([model.stall_nm for model in models])
        self._top_rad_s = np.array([model.speed_rad_s for model in models])
        self._has_wheels = bool(robot.wheels)
        self._speed_gain = 0.0 if robot.wheels and robot.wheels.dead_band else SPEED_GAIN
        self.rotors_kg_m2 = ROTOR_TIME_S * self.stall_nm / self._top_rad_s
        self.targets = np.zeros(len(models))
        """An angle for each servo, and a speed for each wheel."""
        self._delayed = deque([self.targets] * round(robot.servo.delay_s / step_s))

    def command(self, targets: Targets) -> None:
        """They hold until the next call."""
        angles_rad = np.minimum(np.maximum(targets.angles_rad, -self._limits), self._limits)
        self.targets = np.concatenate((angles_rad, targets.wheels_rad_s))[: len(self.targets)]

    def cut(self, motor: int) -> None:
        """It gives no torque from now on."""
        self.stall_nm[motor] = 0

    def step(self, angles_rad: Sequence[float], speeds_rad_s: Sequence[float]) -> np.ndarray:
        """Each motor's torque, in N·m, over the next step."""
        self._delayed.append(self.targets)
        targets, wheels = self._delayed.popleft(), slice(self._servos, None)
        voltage = (targets - angles_rad) / FULL_DRIVE_RAD
        if self._has_wheels:
            errors_rad_s = targets[wheels] - speeds_rad_s[wheels]
            gains = np.where(targets[wheels], self._speed_gain, SPEED_GAIN)
            voltage[wheels] = (targets[wheels] + gains * errors_rad_s) / self._top_rad_s[wheels]
        torque = np.minimum(np.maximum(voltage, -1), 1) - speeds_rad_s / self._top_rad_s
        return self.stall_nm * np.minimum(np.maximum(torque, -1), 1)
