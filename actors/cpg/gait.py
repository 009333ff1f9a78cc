"""Turns the oscillators' rhythm into servo angles, as a drive asks.

The oscillators never stop. A drive sets their τ and the gain of their output on each side, so the legs
start within a fraction of a cycle, and a negative gain walks backward. To stop, the legs come down where
they are: swinging them back to their stance would carry the body on.
"""

import numpy as np

from actors.cpg.oscillators import SHORTEST_WAVE, Oscillators
from schemas.body import BEND_RAD_S, ORDINARY_HZ, TICK_S, Drive, towards
from schemas.description import Description

SLOWEST_HZ = 1.5  # Below this, steps shorten instead: a slow wave rocks the head.
FASTEST_HZ = 3.0  # Where an MG90S runs out of speed.
PACE_HZ_S = 16.0  # How fast a side's pace may change: from rest to an ordinary walk in 0.12 s.
UNFOLDING_S = 0.1  # For the legs to leave the pose that they stopped in.
LIFTING_S = 0.06  # For the steps to reach their height, or to lose it.
HEIGHT_S = 0.5  # From the ordinary stance to the highest.
MANDIBLE_RAD_S = 2.5  # Gentle enough not to bat an object away.

HEIGHTS = (-1.0, 0.0, 1.0)
STANCE_RAD = (0.2, 0.0, -0.28)  # The lift servos' rest angle at each of HEIGHTS.
STEP_RAD = (0.4, 0.55, 0.95)  # How far a swinging leg rises from there.
FOUR_LEGGED_STANCE_RAD = (0.3, 0.25, 0.17)  # Two segments topple if they stand any taller.
TROT_STEP_SHARE = 0.6  # A trotting body rocks onto the legs that it lifts.
STRIDE_SHARES = (1.06, 1.0, 0.79)  # Measured: standing tall tucks the feet in.
PIVOT_CREEP = 0.13  # Measured: in a pivot the forward side grips better, by this share of the pace.
LONGEST_FLAT_PIVOT = 10  # Segments. A longer body takes its end legs off the floor to turn, as they drag.
ENDS_UP_RAD = 0.35
LIFT_BELOW = 0.9  # A leg rises as its E falls below this level.
MANDIBLES_SHUT_RAD = -0.1  # The tips meet.


class Gait:
    def __init__(self, robot: Description) -> None:
        self._robot = robot
        self.oscillators = Oscillators(robot.segments)
        self._limits = np.array([joint.limit_rad for joint in robot.joints()])
        self._max_step_rad = robot.servo.speed_rad_s * TICK_S
        self._wanted = np.zeros_like(self._limits)
        self.angles_rad = np.zeros_like(self._limits)
        self._left_hz = self._right_hz = self._lifting = 0.0
        self._stopped_rad, self._stopped_share = np.zeros(2 * robot.segments), 0.0
        self._height = self._bend_rad = self._mandible_rad = 0.0
        self._set_height(0.0)
        from_middle = np.repeat(np.linspace(-1, 1, robot.segments), 2)
        self._ends = ENDS_UP_RAD * from_middle**2 if robot.segments > LONGEST_FLAT_PIVOT else None

    def hold(self) -> None:
        """A tick in which no joint moves."""
        self._halt()
        self.oscillators.advance(SLOWEST_HZ * TICK_S)

    def _halt(self) -> None:
        """The legs stop swinging at once, and will start again from there."""
        self._left_hz = self._right_hz = 0.0
        self._stopped_rad, self._stopped_share = self.angles_rad[: len(self._stopped_rad)], 1.0

    def step(self, drive: Drive) -> np.ndarray:
        """The angles one tick later, within every servo's range and speed."""
        self._follow(drive)
        robot, wanted, legs = self._robot, self._wanted, 2 * self._robot.segments
        busiest_hz = max(abs(self._left_hz), abs(self._right_hz), SLOWEST_HZ)
        excitatory, _, motor = self.oscillators.advance(min(busiest_hz, FASTEST_HZ) * TICK_S)
        sweep, gain = 0.5 - motor, 2 * robot.limits_rad.swing / busiest_hz
        wanted[0:legs:2] = sweep[0::2] * (gain * self._left_hz)
        wanted[1:legs:2] = sweep[1::2] * (gain * self._right_hz)
        if self._stopped_share:
            wanted[:legs] += self._stopped_share * self._stopped_rad
        rise = np.maximum(LIFT_BELOW - excitatory, 0.0)
        wanted[legs : 2 * legs] = rise * (self._lifting * self._step_rad / LIFT_BELOW) + self._stance_rad
        if self._ends is not None:
            wanted[legs : 2 * legs] += self._ends * abs(self._right_hz - self._left_hz) / (2 * busiest_hz)
        wanted[2 * legs : -2] = 2 * self._bend_rad / (robot.segments - 1)
        wanted[-2:] = self._mandible_rad
        low = np.maximum(self.angles_rad - self._max_step_rad, -self._limits)
        high = np.minimum(self.angles_rad + self._max_step_rad, self._limits)
        self.angles_rad = np.minimum(np.maximum(wanted, low), high)
        return self.angles_rad

    def _follow(self, drive: Drive) -> None:
        if drive.height != self._height:
            self._set_height(towards(self._height, drive.height, TICK_S / HEIGHT_S))
        pace_hz, turn_hz = drive.speed_m_s / self._stride_m, drive.turn * ORDINARY_HZ
        pace_hz -= PIVOT_CREEP * max(abs(turn_hz) - abs(pace_hz), 0)
        if drive.moves:
            self._left_hz = towards(self._left_hz, pace_hz - turn_hz, PACE_HZ_S * TICK_S)
            self._right_hz = towards(self._right_hz, pace_hz + turn_hz, PACE_HZ_S * TICK_S)
            self._stopped_share = towards(self._stopped_share, 0.0, TICK_S / UNFOLDING_S)
            self._bend_rad = towards(self._bend_rad, drive.bend_rad, BEND_RAD_S * TICK_S)
        else:
            self._halt()
        self._lifting = towards(self._lifting, float(drive.moves), TICK_S / LIFTING_S)
        mandible_rad = self._robot.limits_rad.mandible if drive.mandibles_open else MANDIBLES_SHUT_RAD
        self._mandible_rad = towards(self._mandible_rad, mandible_rad, MANDIBLE_RAD_S * TICK_S)

    def _set_height(self, height: float) -> None:
        self._height = height
        segments = self._robot.segments
        stances_rad = STANCE_RAD if segments > 2 else FOUR_LEGGED_STANCE_RAD
        self._stance_rad = float(np.interp(height, HEIGHTS, stances_rad))
        self._step_rad = float(np.interp(height, HEIGHTS, STEP_RAD))
        self._step_rad *= 1 if segments >= SHORTEST_WAVE else TROT_STEP_SHARE
        self._stride_m = float(np.interp(height, HEIGHTS, STRIDE_SHARES)) * self._robot.stride_m
