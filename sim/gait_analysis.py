"""A gait's speed, cost, duty factor, slip and stability, from running sums."""

import cmath
import math

import cv2
import numpy as np

from schemas.body import TICK_S
from schemas.description import Description
from schemas.mechanics import Feet, GaitReport, Joints
from schemas.robots.anatomy import GRAVITY_M_S2
from schemas.robots.kinds import chassis_of
from schemas.shapes import Vector
from schemas.world import Truth, World
from sim import frames, terrain
from sim.motors import Motors

NOWHERE_M = 0.01  # A shorter walk is only rocking.
FALLEN_RAD = math.radians(60)  # From the floor's own up.
SQUARE_TO_FLOOR = (0.0, 0.0, 1.0)


class GaitAnalysis:
    """Measures from the `Truth` that it is made with."""

    def __init__(self, robot: Description, world: World, first: Truth) -> None:
        self._mass_kg = sum(link.mass_kg for link in chassis_of(robot).links())
        self._up, self._first = terrain.up(world), first
        self._ahead = cmath.rect(1, math.radians(world.start.heading_deg))
        self._ticks = self._pairs_down = 0
        self._work_j = self._duty = self._slid_m = self._borne_n = 0.0
        self._points_m: dict[str, Vector] = {}
        self._margins_m = self._ground_m = 0.0  # The second is the height of the lowest foot.
        self._first_ground_m: float | None = None
        self._tilts, self._tilt_sum, self._tilt_squares = 0, 0j, 0.0  # Pitch + i·roll.
        self._fell = False
        self._stall_nm = Motors(robot, TICK_S).stall_nm
        self._torques_nm: list[list[float]] = []  # Since the last `Truth`.
        self._torque_squares = np.zeros_like(self._stall_nm)

    def add_joints(self, joints: Joints) -> None:
        self._work_j += joints.power_w * TICK_S
        self._torques_nm.append(list(joints.torques_nm.values()))

    def add_feet(self, feet: Feet) -> None:
        self._ticks += 1
        self._duty += len(feet.points_m) / len(feet.contacts)
        for foot, (x, y, _) in feet.points_m.items():
            force_n = feet.forces_n[foot]
            self._borne_n += force_n[0] * self._up[0] + force_n[2] * self._up[2]
            if (before := self._points_m.get(foot)) and foot.startswith("leg_"):
                self._slid_m += math.hypot(x - before[0], y - before[1])
                self._pairs_down += 1
        self._points_m = feet.points_m
        if feet.points_m:
            self._ground_m = min(z for _, _, z in feet.points_m.values())
            self._first_ground_m = self._ground_m if self._first_ground_m is None else self._first_ground_m

    def add_truth(self, truth: Truth) -> GaitReport:
        tilt = complex(*frames.tilt_rad(truth.frames[0], SQUARE_TO_FLOOR))
        self._tilts += 1
        self._tilt_sum += tilt
        self._tilt_squares += abs(tilt) ** 2
        self._fell |= abs(tilt) > FALLEN_RAD
        self._torque_squares += np.square(self._torques_nm).sum(axis=0)
        self._torques_nm.clear()
        self._margins_m += self._margin_m(truth)
        return self._report(truth)

    def _margin_m(self, truth: Truth) -> float:
        """The centre and the feet are seen along gravity. In flight it counts as half a body outside."""
        if not self._points_m:
            return -truth.body_length_m / 2
        lean = self._up[0] / self._up[2]
        feet = np.array([(x - lean * z, y) for x, y, z in self._points_m.values()], np.float32)
        centre = truth.pose.x_m - lean * truth.frames[0][2], truth.pose.y_m
        return float(cv2.pointPolygonTest(cv2.convexHull(feet), centre, measureDist=True))

    def _report(self, truth: Truth) -> GaitReport:
        first, ticks = self._first, max(self._ticks, 1)
        seconds, weight_n = ticks * TICK_S, self._mass_kg * GRAVITY_M_S2
        moved = complex(truth.pose.x_m - first.pose.x_m, truth.pose.y_m - first.pose.y_m)
        way, risen_m = moved / self._ahead, self._ground_m - (self._first_ground_m or 0.0)
        speed_m_s, has_moved = way.real / seconds, abs(way.real) > NOWHERE_M
        slip = None
        if has_moved and self._pairs_down:
            slip = self._slid_m / (self._pairs_down * TICK_S) / abs(speed_m_s)
        variance = self._tilt_squares / self._tilts - abs(self._tilt_sum / self._tilts) ** 2
        return GaitReport(
            speed_m_s=speed_m_s,
            body_lengths_s=speed_m_s / truth.body_length_m,
            drift_m=way.imag,
            climbed_m=moved.real * self._up[0] + risen_m * self._up[2],
            power_w=self._work_j / seconds,
            work_j=self._work_j,
            hardest_load=float((np.sqrt(self._torque_squares / ticks) / self._stall_nm).max()),
            cost_of_transport=self._work_j / (weight_n * abs(way.real)) if has_moved else None,
            duty_factor=self._duty / ticks,
            slip=slip,
            support=self._borne_n / ticks / weight_n,
            stability_margin_m=self._margins_m / self._tilts,
            rocking_deg=math.degrees(math.sqrt(max(variance, 0))),
            fell=self._fell,
            mass_kg=self._mass_kg,
            measured_s=seconds,
        )
