"""A walker: a chain of segments, rigid or bending, with two legs on each."""

import functools
import math

from msgspec.structs import replace

from schemas.base import MobileBase, Pace
from schemas.body import Targets
from schemas.description import MIN_SEGMENTS, SIDES, Description, Leg
from schemas.phrase import Phrase
from schemas.robots.anatomy import BLADE_HEIGHT_M, DARK, GRAVITY_M_S2, ROOT, Chassis, Hinge, Link
from schemas.robots.limb import Limb
from schemas.robots.stride import EASY_LOAD, PIVOT_WEIGHTS, STRIDE_WEIGHTS, GaitName, Traits
from schemas.shapes import Shape, rod, sphere

PACES_HZ: dict[Pace, float] = {"slow": 1.0, "ordinary": 2.0, "fast": 2.8}
"""Strides a second. An MG90S runs out of speed at 3."""
STOPPING_S = 0.08  # From benchmarks/gait_calibration.py.
GENTLEST_TURN_SHARE = 0.12  # Of an ordinary pivot. Shorter steps only scuff.
SETTLING_S = 1.0  # A pivot bends the trunk, which straightens as every leg steps twice more.
SWAY_S = 0.35  # In a turn the head wags with each cycle of the legs.
STIFF_SEGMENTS = 8  # On a longer trunk than this, both take longer by the square of its length.
RIGID_SLACKNESS = 0.5  # And on a rigid one, this share as long.

SHORTEST_WAVE = 5  # Segments. A shorter body cannot stand on a wave.
BALANCED_SWEEP_SHARES: dict[GaitName, float] = {"trot": 0.2, "tripod": 0.26}
"""How far a foot goes to either side, as a share of the gap between hips. Any further, and the body tips."""
STRAIGHTEST_SWING_RAD = 0.6  # Beyond it, a knee cannot stretch the leg enough to keep the foot on its line.
SWINGS_PER_S = 16.9  # The millipede's servo speed over its swing. With less, a walker steps more slowly.
BRISK_REACH_M = 0.07  # So does one with longer legs, by the square root, as a pendulum would.
HEAVIEST_LOAD = 0.6  # Up to half of the legs are in the air, and with more than this the rest give way.
MOST_RATIO = 2.0  # The stride model has seen no trait above this, and is not stretched past it.
MOST_TUCK = -0.2  # Nor a `splay` below this.
LOCKED_SWEEP_M = 0.001  # A foot that sweeps no further is locked. Nothing is divided by a stride of 0.
LEAST_FRICTION = 0.05  # That of ice.

LEG_RADIUS_M = 0.004  # Also of the ball that is its foot.
HIP_MASS_SHARE = 0.8  # The lift servo is most of a leg's weight.
SHELL = (0.3, 0.15, 0.1)
BAND = (0.93, 0.62, 0.16)
LIMB = (0.85, 0.4, 0.12)
BOARD = (0.05, 0.4, 0.55)
SERVO = Shape("box", (0.014, 0.012, 0.014), (0, 0, 0), DARK)

_ON_ITS_BELLY = Phrase(
    "el cuerpo está sobre su vientre y las patas no llegan al suelo",
    "the body lies on its belly, as its segments are too tall for its legs",
)
_LOCKED = Phrase(
    'el cuerpo no avanza: "limits_rad" no deja mover las patas',
    'the body does not move: "limits_rad" locks its legs',
)
_SLIPPERY = Phrase(
    "las patas casi no tienen fricción, y el cuerpo no avanza",
    "its feet have next to no friction, so the body does not move",
)


class LeggedChassis(Chassis):
    """The root is the head, with its frame at its centre."""

    locomotion = "legs"
    mandible_drop_m = 0.015  # Low on an object, yet clear of a 30 mm step.

    def __init__(self, robot: Description, leg: Leg) -> None:
        self.robot, self._leg, self.ride_height_m = robot, leg, leg.drop_m
        self.gait, self.limb = _gait_of(robot), Limb(leg)
        self._legs = len(SIDES) * robot.segments
        kinds = [joint.name.partition("_")[0] for joint in robot.joints()]
        self.swings, self.lifts, self.knees, self.bends, self.mandibles = (
            _span(kinds, kind) for kind in ("swing", "lift", "knee", "bend", "mandible")
        )
        """Where each kind of joint is in `Targets.angles_rad`."""
        self.hip_gap_m = robot.length_m / (robot.segments - 1) if robot.rigid else robot.segment.length_m
        """From a hip to the next behind. A rigid trunk has its end hips at its corners."""
        self.mass_kg = sum(link.mass_kg for link in self.links())
        self.load = self.mass_kg * GRAVITY_M_S2 * leg.reach_m / (self._legs * robot.servo.stall_nm)
        """The share of its stall torque that a lift servo needs, standing on every leg."""
        self._size_steps()
        self._model_strides()
        self.base = self._walking_base()

    def _size_steps(self) -> None:
        robot, leg = self.robot, self._leg
        self.swing_rad = robot.limits_rad.swing
        """How far a leg swings to either side in a full step."""
        if share := BALANCED_SWEEP_SHARES.get(self.gait):
            self.swing_rad = min(self.swing_rad, math.asin(min(share * self.hip_gap_m / leg.reach_m, 1)))
        self.swing_rad = min(self.swing_rad, STRAIGHTEST_SWING_RAD) if leg.knee else self.swing_rad
        half_sweep = math.tan(self.swing_rad) if leg.knee else math.sin(self.swing_rad)
        self._sweep_m = max(2 * leg.reach_m * half_sweep, LOCKED_SWEEP_M)
        by_servos = robot.servo.speed_rad_s / max(SWINGS_PER_S * self.swing_rad, robot.servo.speed_rad_s)
        self.tempo = min(by_servos, math.sqrt(BRISK_REACH_M / leg.reach_m))
        """The share of `PACES_HZ` at which it steps."""

    def _model_strides(self) -> None:
        """A robot file's own figures, where it has them, come before the model's."""
        robot, leg = self.robot, self._leg
        # If feet drag alike, those beside the centre drive a pivot, and those at the ends resist it.
        self._half_width_m = robot.segment.width_m / 2 + leg.reach_m
        spread_m2 = self.hip_gap_m**2 * (robot.segments**2 - 1) / 12
        self.lever_m = self._half_width_m + spread_m2 / self._half_width_m
        load = min(self.load, HEAVIEST_LOAD)
        self.traits = Traits(
            constant=1.0,
            load=load,
            overload=max(load - EASY_LOAD, 0) ** 2,
            drag=load * leg.friction,
            tallness=min(leg.drop_m / leg.reach_m, MOST_RATIO),
            crowding=min(self._sweep_m / self.hip_gap_m, MOST_RATIO),
            shortness=1 / robot.segments,
            slenderness=math.log(self.lever_m / self._half_width_m),
            knees=1.0 if leg.knee else 0.0,
            splay=max(1 - leg.knee.thigh_m / leg.reach_m, MOST_TUCK) if leg.knee else 0.0,
        )
        self.ideal_stride_m = 2 * self._sweep_m
        """If two sets of feet took turns, and never slipped."""
        self.stride_m = self.ideal_stride_m * self.traits.share(STRIDE_WEIGHTS[self.gait])
        """The ground covered in one cycle of the legs."""
        if robot.stride_per_reach:
            self.stride_m = self._calibrated(robot.stride_per_reach) * leg.reach_m
        self._pivot_gain = self.traits.share(PIVOT_WEIGHTS[self.gait])
        if robot.pivot_gain:
            self._pivot_gain = self._calibrated(robot.pivot_gain)
        self.turn_per_stride_rad = self._pivot_gain * self.stride_m / self.lever_m
        """The turn in one cycle with the two sides stepping in opposite directions."""

    def _calibrated(self, values: tuple[float, ...]) -> float:
        return values[min(self.robot.segments - MIN_SEGMENTS, len(values) - 1)]

    def _walking_base(self) -> MobileBase:
        robot = self.robot
        turn_rad_s = self.tempo * PACES_HZ["ordinary"] * self.turn_per_stride_rad
        slackness = RIGID_SLACKNESS if robot.rigid else max(robot.segments / STIFF_SEGMENTS, 1) ** 2
        overhang_m = self._sweep_m / 2 - (0.0 if robot.rigid else robot.segment.length_m / 2)
        return self._make_base(
            defect=self._defect(),
            overhang_m=overhang_m,
            back_m=robot.length_m / 2 + max(self._leg.reach_m / 2, overhang_m),
            half_width_m=self._half_width_m,
            speeds_m_s={pace: self.tempo * hz * self.stride_m for pace, hz in PACES_HZ.items()},
            turn_rad_s=turn_rad_s,
            gentlest_turn_rad_s=GENTLEST_TURN_SHARE * turn_rad_s,
            stopping_s=STOPPING_S,
            settling_s=SETTLING_S * slackness,
            sway_s=SWAY_S * slackness,
            has_stances=True,
        )

    def _defect(self) -> Phrase | None:
        leg, limits = self._leg, self.robot.limits_rad
        if self.robot.segment.height_m / 2 >= math.hypot(leg.reach_m, leg.drop_m):
            return _ON_ITS_BELLY
        if self.load > HEAVIEST_LOAD:
            kg, most_kg = f"{self.mass_kg:.2f} kg", f"{self.mass_kg * HEAVIEST_LOAD / self.load:.2f} kg"
            return Phrase(
                f"el cuerpo no avanza: pesa {kg}, y con estas patas sus servos cargan {most_kg}",
                f"the body does not move: it weighs {kg}, and on these legs its servos carry {most_kg}",
            )
        if self._sweep_m <= LOCKED_SWEEP_M or not limits.lift:
            return _LOCKED
        return _SLIPPERY if leg.friction < LEAST_FRICTION else None

    def calibrated_robot(self) -> Description:
        """Its description, with the stride and the pivot that odometry uses written in."""
        stride = self.robot.stride_per_reach or (_rounded(self.stride_m / self._leg.reach_m),)
        pivot = self.robot.pivot_gain or (_rounded(self._pivot_gain),)
        return replace(self.robot, stride_per_reach=stride, pivot_gain=pivot)

    def travels(self, before: Targets, after: Targets) -> bool:
        """It does if a leg swings or the trunk bends."""
        return bool(before.angles_rad) and any(
            before.angles_rad[joints] != after.angles_rad[joints] for joints in (self.swings, self.bends)
        )

    def at_rest(self, targets: Targets) -> Targets:
        """Every leg is as low as the lowest, since on raised legs a body goes on rocking."""
        angles = list(targets.angles_rad)
        if self._leg.knee:
            feet = list(map(self.limb.foot, angles[self.lifts], angles[self.knees]))
            lowest_m = min(foot.imag for foot in feet)
            lowered = (self.limb.angles_rad(complex(foot.real, lowest_m)) for foot in feet)
            angles[self.lifts], angles[self.knees] = zip(*lowered, strict=True)
        else:
            angles[self.lifts] = [min(angles[self.lifts])] * self._legs
        return Targets(tuple(angles))

    def links(self) -> list[Link]:
        return list(self._links)

    @functools.cached_property
    def _links(self) -> list[Link]:
        found = [self._plate()] if self.robot.rigid else []
        for index in range(self.robot.segments):
            found += [] if self.robot.rigid else [self._segment(index)]
            found += [*self._limb(index, "left", 1), *self._limb(index, "right", -1)]
        return found + self._mandibles()

    def _centre_m(self, index: int) -> float:
        """Behind the head, a segment's frame is at the joint in front of it."""
        return -self.robot.segment.length_m / 2 if index else 0.0

    def _plate(self) -> Link:
        """A rigid trunk, with its boards on top."""
        robot, segment = self.robot, self.robot.segment
        x = (segment.length_m - robot.length_m) / 2
        trunk = Shape("box", (robot.length_m, segment.width_m, segment.height_m), (x, 0, 0), SHELL)
        size_m = (robot.length_m * 0.6, segment.width_m * 0.7, 0.008)
        boards = Shape("box", size_m, (x - robot.length_m * 0.1, 0, segment.height_m / 2 + 0.004), BOARD)
        mast = rod((-0.008, 0, 0), (-0.008, 0, self._mast_m()), 0.004, BAND)
        colliders = (trunk, self._chin()) if robot.mandible else (trunk,)
        shapes = (*colliders, boards, mast, *self._camera_shapes())
        return Link(ROOT, None, shapes, colliders, robot.segments * segment.mass_kg, trunk)

    def _mast_m(self) -> float:
        heights_m = [sensor.height_m for sensor in (self.robot.camera, self.robot.ranges) if sensor]
        return max([self.robot.segment.height_m / 2, *(each - self.ride_height_m for each in heights_m)])

    def _chin(self) -> Shape:
        """As low as the mandibles, or what they push would wedge under the head."""
        at_m = (self.robot.segment.length_m / 2 - 0.003, 0, -self.mandible_drop_m)
        return Shape("box", (0.01, self.robot.segment.width_m / 2, BLADE_HEIGHT_M), at_m, DARK)

    def _segment(self, index: int) -> Link:
        segment, x = self.robot.segment, self._centre_m(index)
        length, radius = segment.length_m, segment.width_m / 2
        z = radius - segment.height_m / 2  # A round shell, level with the belly.
        shapes = [rod((x - length / 2, 0, z), (x + length / 2, 0, z), radius * 0.94, SHELL)]
        for band in (x - length * 0.42, x + length * 0.08):
            shapes.append(rod((band, 0, z), (band + length * 0.1, 0, z), radius, BAND))
        for end, sign in ((0, 1), (self.robot.segments - 1, -1)):
            if index == end:
                shapes.append(sphere((x + sign * length * 0.4, 0, z), radius * 0.94, SHELL))
        trunk = Shape("box", (length, segment.width_m, segment.height_m), (x, 0, 0))
        if index:
            behind = (self._centre_m(index - 1) - length / 2, 0, 0)
            hinge = Hinge(f"bend_{index}", f"segment_{index - 1}", behind, (0, 0, -1))
            return Link(f"segment_{index}", hinge, tuple(shapes), (trunk,), segment.mass_kg, trunk)
        chin = self._chin()
        shapes += [chin, *self._camera_shapes()]
        for sign in (1, -1):  # The antennae.
            elbow = (length * 0.65 + 0.02, sign * 0.03, 0.05)
            shapes.append(rod((length * 0.65, sign * 0.012, 0.03), elbow, 0.0018, LIMB))
            shapes.append(rod(elbow, (length * 0.65 + 0.045, sign * 0.05, 0.04), 0.0018, LIMB))
        return Link(ROOT, None, tuple(shapes), (trunk, chin), segment.mass_kg, trunk)

    def _limb(self, index: int, side: str, sign: int) -> list[Link]:
        """The link that has the foot is always `leg_N_side`."""
        leg, name, origin = self._leg, f"{index}_{side}", (0, 0, 0)
        trunk, x = f"segment_{index}", self._centre_m(index)
        if self.robot.rigid:
            trunk, x = ROOT, self.robot.segment.length_m / 2 - index * self.hip_gap_m
        socket = (x, sign * self.robot.segment.width_m / 2, 0)
        swing = Hinge(f"swing_{name}", trunk, socket, (0, 0, -sign))
        hip_kg = leg.mass_kg * HIP_MASS_SHARE
        hip = Link(f"hip_{name}", swing, (SERVO,), (), hip_kg, Shape("box", (0.02, 0.02, 0.02), origin))
        lift = Hinge(f"lift_{name}", hip.name, origin, (sign, 0, 0))
        if not leg.knee:
            return [hip, self._shin(name, lift, sign * leg.reach_m, leg.mass_kg - hip_kg)]
        end = (0, sign * leg.knee.thigh_m, 0)
        servo_kg = leg.knee.mass_kg * HIP_MASS_SHARE
        shapes = (rod(origin, end, LEG_RADIUS_M, LIMB), replace(SERVO, at_m=end))
        bulk = Shape("box", (0.02, leg.knee.thigh_m, 0.02), (0, end[1] * HIP_MASS_SHARE, 0))
        thigh = Link(f"thigh_{name}", lift, shapes, (), leg.mass_kg - hip_kg + servo_kg, bulk)
        knee = Hinge(f"knee_{name}", thigh.name, end, (sign, 0, 0))
        return [hip, thigh, self._shin(name, knee, sign * leg.reach_m - end[1], leg.knee.mass_kg - servo_kg)]

    def _shin(self, name: str, hinge: Hinge, left_m: float, mass_kg: float) -> Link:
        """A bowed rod from a leg's last joint to its foot, which is `left_m` to the left."""
        drop_m, thickness_m = self._leg.drop_m, 2 * LEG_RADIUS_M
        bow, foot = (0, left_m * 0.65, 0.004), (0, left_m, LEG_RADIUS_M - drop_m)
        return Link(
            f"leg_{name}",
            hinge,
            (rod((0, 0, 0), bow, LEG_RADIUS_M, LIMB), rod(bow, foot, LEG_RADIUS_M * 0.8, LIMB)),
            (sphere(foot, LEG_RADIUS_M, LIMB),),
            mass_kg,
            Shape("box", (thickness_m, max(abs(left_m), thickness_m), drop_m), (0, left_m / 2, foot[2] / 3)),
            self._leg.friction,
        )


def _gait_of(robot: Description) -> GaitName:
    has_four_legs = robot.segments == MIN_SEGMENTS
    if robot.rigid:
        return "trot" if has_four_legs else "tripod"
    return "waddle" if has_four_legs else "scurry" if robot.segments < SHORTEST_WAVE else "wave"


def _rounded(figure: float) -> float:
    """To three significant digits, as a robot file would give it."""
    return float(f"{figure:.3g}")


def _span(kinds: list[str], kind: str) -> slice:
    first = kinds.index(kind) if kind in kinds else 0
    return slice(first, first + kinds.count(kind))
