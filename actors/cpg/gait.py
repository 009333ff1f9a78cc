"""Turns the oscillators' rhythm into servo angles, as a drive asks.

The oscillators never stop. A drive sets their τ and the gain of their output on each side, so the legs
start within a fraction of a cycle, and a negative gain walks backward. To stop, the legs come down where
they are: swinging them back to their stance would carry the body on.
"""

import copy
import functools
import math

import numpy as np
from msgspec.structs import replace

from actors.cpg.oscillators import Coupling, Oscillators
from actors.cpg.patterns import ALTERNATING, HEIGHTS, PATTERNS, WAVE
from actors.cpg.style import USUAL, Style
from schemas.body import TICK_S, Drive, Odometry, Targets, towards
from schemas.errors import InputError
from schemas.robots.anatomy import MANDIBLE_RAD_S, MANDIBLES_SHUT_RAD
from schemas.robots.legged import LEAST_FRICTION, PACES_HZ, LeggedChassis

SLOWEST_HZ = 1.5  # Below this, steps shorten instead: a slow wave rocks the head.
FASTEST_HZ = 3.0  # Where an MG90S runs out of speed.
PACE_HZ_S = 16.0  # How fast a side's pace may change: from rest to an ordinary walk in 0.12 s.
UNFOLDING_S = 0.1  # For the legs to leave the pose that they stopped in.
LIFTING_S = 0.06  # For the steps to reach their height, or to lose it.
HEIGHT_S = 0.5  # From the ordinary stance to the highest.
CURVE_BEND_RAD = 0.2  # The trunk bends into a curve, by this much in the hardest at an ordinary walk.
BEND_RAD_S = 0.6  # Slow enough for each foot to step across, and not be dragged.
# As a turn begins the trunk twists first, for this share of the base's `sway_s`. It was chosen
# by hand, for exact turns at every length of body, which benchmarks/walking.py measures.
TWISTING_SHARE = 0.8

SLOPE_S = 0.7  # The pitch is averaged over this long, which is more than a stride.
LEVEL_RAD = math.radians(4)  # Less may be the head's own lean, or the IMU's mounting.
LEAST_GRIP = 0.2  # Of a stride. On a steeper slope it only slides, and odometry must not run backward.

LONGEST_FLAT_PIVOT = 10  # Segments. A longer body takes its end legs off the floor to turn, as they drag.
ENDS_UP_RAD = 0.65  # By this much.
LEAST_REACH_SHARE = 0.2  # For a leg so upright that standing tall brings its foot under the hip.


class Gait:
    """The legs' targets and the odometry that they give, a tick at a time."""

    def __init__(self, chassis: LeggedChassis, style: Style = USUAL) -> None:
        self._pattern = PATTERNS[chassis.gait]
        robot = self._robot = chassis.robot
        self._chassis, self._legs = chassis, 2 * robot.segments
        self._limits = np.array([joint.limit_rad for joint in robot.joints()])
        self._angles_rad = np.zeros_like(self._limits)
        self.targets, self.odometry = Targets(tuple(self._angles_rad.tolist())), Odometry()
        self._left_hz = self._right_hz = self._lifting = 0.0
        self._stopped_rad, self._stopped_share = np.zeros(self._legs), 0.0
        self._height = self._bend_rad = self._mandible_rad = 0.0
        self._coupling: Coupling | None = None
        self.restyle(style)
        if style.phase_lag_deg is not None:
            self.oscillators.lock()
        self.pitch_rad = self._slope_rad = 0.0
        """The IMU's latest, positive nose up, and its mean over the last strides."""
        self._friction = max(robot.leg.friction if robot.leg else 0.0, LEAST_FRICTION)
        from_middle = np.repeat(np.linspace(-1, 1, robot.segments), 2)
        self._ends_up_rad = ENDS_UP_RAD * from_middle**2 if robot.segments > LONGEST_FLAT_PIVOT else 0.0

    def restyle(self, style: Style) -> None:
        """Takes other parameters, even in mid-stride, or else raises `InputError` and changes nothing."""
        chassis = self._chassis
        if (coupling := _coupling(self._pattern.coupling, style)) != self._coupling:
            self.oscillators = copy.deepcopy(_locked(self._robot.segments, coupling))
        self._style, self._coupling, lag_deg = style, coupling, style.phase_lag_deg
        self.oscillators.set_lag(self.oscillators.own_lag_cycles if lag_deg is None else lag_deg / 360)
        self._swing_rad = chassis.swing_rad if style.swing_rad is None else style.swing_rad
        self._swing_rad = min(self._swing_rad, self._robot.limits_rad.swing)
        sweep_share = math.sin(self._swing_rad) / (math.sin(chassis.swing_rad) or 1)
        self._stride_share = (style.stride_share or 1) * sweep_share
        self._set_height(self._height)

    @property
    def parameters(self) -> dict[str, float]:
        """Those that a `GaitChange` can set. One that the style leaves open is given for an ordinary walk."""
        style, lag_deg = self._style, self._style.phase_lag_deg
        return {
            "frequency_hz": style.frequency_hz
            or self._cadence(self._chassis.tempo * PACES_HZ["ordinary"])[0],
            "phase_lag_deg": 360 * self.oscillators.own_lag_cycles if lag_deg is None else lag_deg,
            "swing_rad": self._swing_rad,
            "lift_rad": self._step_rad,
            "undulation_rad": style.undulation_rad or 0.0,
        }

    @property
    def is_stepping(self) -> bool:
        return bool(self._left_hz or self._right_hz)

    def hold(self) -> None:
        """A tick in which no joint moves."""
        self._halt()
        self.oscillators.advance(self._chassis.tempo * SLOWEST_HZ * TICK_S)
        self._estimate(0.0, 0.0)

    def step(self, drive: Drive) -> None:
        """A tick of following `drive`, within every servo's range and speed."""
        self._follow(drive)
        robot, chassis, wanted = self._robot, self._chassis, np.empty_like(self._limits)
        rhythm_hz, busiest_hz = self._cadence(max(abs(self._left_hz), abs(self._right_hz)))
        excitatory, _, motor = self.oscillators.advance(rhythm_hz * TICK_S)
        swings, lifts = wanted[chassis.swings], wanted[chassis.lifts]
        sweep, gain = self._pattern.sweep_centre - motor, 2 * self._swing_rad / busiest_hz
        swings[0::2] = sweep[0::2] * (gain * self._left_hz)
        swings[1::2] = sweep[1::2] * (gain * self._right_hz)
        swings += self._stopped_share * self._stopped_rad
        rise = np.maximum(self._pattern.lift_below - excitatory, 0.0)
        lifts[:] = rise * (self._lifting * self._step_rad / self._pattern.lift_below) + self._stance_rad
        lifts += self._ends_up_rad * abs(self._right_hz - self._left_hz) / (2 * busiest_hz)
        if robot.has_knees:
            lifts[:], wanted[chassis.knees] = self._straightened(swings, lifts)
        wanted[chassis.bends] = 2 * self._bend_rad / (robot.segments - 1)
        if self._style.undulation_rad and not robot.rigid:  # Each segment turns as its left leg swings.
            share = (self._left_hz + self._right_hz) / busiest_hz
            wanted[chassis.bends] += np.diff(sweep[0::2]) * (share * self._style.undulation_rad)
        wanted[chassis.mandibles] = self._mandible_rad
        max_step_rad = robot.servo.speed_rad_s * TICK_S
        low = np.maximum(self._angles_rad - max_step_rad, -self._limits)
        high = np.minimum(self._angles_rad + max_step_rad, self._limits)
        self._angles_rad = np.minimum(np.maximum(wanted, low), high)
        self.targets = Targets(tuple(self._angles_rad.tolist()))
        share = self._stride_share * rhythm_hz / busiest_hz
        self._estimate(drive.speed_m_s * share, drive.turn_rad_s * share)

    def _cadence(self, pace_hz: float) -> tuple[float, float]:
        """The oscillators' frequency, and the pace at which a side would take full steps.

        A set frequency takes full steps from the ordinary pace up. Up to the slow pace it goes no faster than
        it is asked, so that the robot can still brake, and creep up to a thing.
        """
        tempo = self._chassis.tempo
        if not (rhythm_hz := self._style.frequency_hz):
            full_hz = max(pace_hz, tempo * SLOWEST_HZ)
            return min(full_hz, tempo * FASTEST_HZ), full_hz
        slow_hz, ordinary_hz = tempo * PACES_HZ["slow"], tempo * PACES_HZ["ordinary"]
        true_hz, pace_hz = max(rhythm_hz * self._stride_share, slow_hz), max(pace_hz, slow_hz)
        return rhythm_hz, pace_hz / float(np.interp(pace_hz, (slow_hz, ordinary_hz), (slow_hz / true_hz, 1)))

    def _grip(self, speed_m_s: float) -> float:
        """The share of its stride that it keeps on this slope. Feet that slide lose more uphill."""
        self._slope_rad += (self.pitch_rad - self._slope_rad) * TICK_S / SLOPE_S
        if abs(self._slope_rad) < LEVEL_RAD or not speed_m_s:
            return 1.0
        climb = math.tan(self._slope_rad) * math.copysign(1, speed_m_s)
        return max(1 - self._pattern.slope_slip * climb / self._friction, LEAST_GRIP)

    def _straightened(self, swings_rad: np.ndarray, lifts_rad: np.ndarray) -> np.ndarray:
        """Lifts and knees that have each foot as high as these lifts alone would, but on a straight line."""
        limb = self._chassis.limb
        feet = (
            complex(limb.foot(0.0).real / math.cos(swing_rad), limb.foot(lift_rad).imag)
            for swing_rad, lift_rad in zip(swings_rad.tolist(), lifts_rad.tolist(), strict=True)
        )
        return np.transpose([limb.angles_rad(foot) for foot in feet])

    def _halt(self) -> None:
        """The legs stop swinging at once, and will start again from there."""
        self._left_hz = self._right_hz = 0.0
        self._stopped_rad, self._stopped_share = self._angles_rad[: self._legs], 1.0

    def _follow(self, drive: Drive) -> None:
        if drive.height != self._height:
            self._set_height(towards(self._height, drive.height, TICK_S / HEIGHT_S))
        grip = self._grip(drive.speed_m_s)
        if drive.moves:
            pace_hz = drive.speed_m_s / (self._stride_m * grip)
            turn_hz = drive.turn_rad_s / (self._chassis.turn_per_stride_rad * grip)
            ordinary_hz = self._chassis.tempo * PACES_HZ["ordinary"]
            curve = min(max(pace_hz / ordinary_hz, 0), 1) * turn_hz / ordinary_hz
            bend_rad = CURVE_BEND_RAD * min(max(curve, -1), 1) + drive.bend_rad
            bend_rad = 0.0 if self._robot.rigid else bend_rad
            pace_hz -= self._pattern.pivot_creep * max(abs(turn_hz) - abs(pace_hz), 0)
            self._left_hz = towards(self._left_hz, pace_hz - turn_hz, PACE_HZ_S * TICK_S)
            self._right_hz = towards(self._right_hz, pace_hz + turn_hz, PACE_HZ_S * TICK_S)
            self._stopped_share = towards(self._stopped_share, 0.0, TICK_S / UNFOLDING_S)
            self._bend_rad = towards(self._bend_rad, bend_rad, BEND_RAD_S * TICK_S)
        else:
            self._halt()
        self._lifting = towards(self._lifting, 1.0 if drive.moves else 0.0, TICK_S / LIFTING_S)
        mandible_rad = self._robot.limits_rad.mandible if drive.mandibles_open else MANDIBLES_SHUT_RAD
        self._mandible_rad = towards(self._mandible_rad, mandible_rad, MANDIBLE_RAD_S * TICK_S)

    def _estimate(self, speed_m_s: float, turn_rad_s: float) -> None:
        """The gait's model of itself: the body follows what the legs can do of the drive, after a lag."""
        base = self._chassis.base
        lag_s = self._pattern.starting_s if speed_m_s or turn_rad_s else base.stopping_s
        moving = self.odometry.approaching(speed_m_s, turn_rad_s, TICK_S / lag_s)
        if abs(turn_rad_s) > abs(self.odometry.turn_rad_s) and turn_rad_s * self.odometry.turn_rad_s >= 0:
            twisting = self.odometry.approaching(0, turn_rad_s, TICK_S / (TWISTING_SHARE * base.sway_s))
            moving = replace(moving, turn_rad_s=twisting.turn_rad_s)
        sideways_m_s = moving.speed_m_s * math.sin(
            self._pattern.sideslip_rad * moving.turn_rad_s / base.turn_rad_s
        )
        self.odometry = replace(moving, sideways_m_s=sideways_m_s, head_rad=self._bend_rad)

    def _set_height(self, height: float) -> None:
        self._height = height
        pattern = self._pattern
        self._stance_rad, self._step_rad, share = (
            float(np.interp(height, HEIGHTS, values))
            for values in (pattern.stance_rad, pattern.step_rad, pattern.stride_shares)
        )
        self._step_rad += pattern.sag_rad * self._chassis.traits.load
        if self._style.lift_rad is not None:
            self._step_rad = self._style.lift_rad
        if not self._robot.has_knees:  # With no knee, standing tall tucks the feet in.
            limb, ordinary_rad = self._chassis.limb, pattern.stance_rad[HEIGHTS.index(0)]
            share *= max(limb.foot(self._stance_rad).real / limb.foot(ordinary_rad).real, LEAST_REACH_SHARE)
        self._stride_m = share * self._chassis.stride_m


def _coupling(usual: Coupling, style: Style) -> Coupling:
    """A set lag needs a chain in which each segment drives only the next, as in the wave.

    Undulation lengthens the stride only if a segment's two legs take turns, as a centipede's do.
    """
    has_lag = style.phase_lag_deg is not None
    if (style.undulation_rad and usual == WAVE.coupling) or (has_lag and usual.behind <= 0):
        usual = ALTERNATING
    given = style.coupling_own, style.coupling_behind, style.coupling_opposite, style.coupling_beside
    coupling = Coupling(*(old if new is None else new for old, new in zip(usual, given, strict=True)))
    if has_lag and (coupling.beside or not coupling.behind):
        raise InputError("cpg.phase_lag_deg needs a coupling_behind, and no coupling_beside.")
    return coupling


_locked = functools.lru_cache(8)(Oscillators)  # Locking them takes a tenth as long as a short run.
