"""A robot in its world. Only motor torque, gravity and contact move it."""

import math
from collections.abc import Sequence
from importlib.util import find_spec
from pkgutil import resolve_name

import numpy as np

from schemas.body import TICK_S, Targets
from schemas.description import SIDES
from schemas.errors import InputError
from schemas.mechanics import DEFAULT_ENGINE, EngineName, Feet, Joints
from schemas.resolution import ANGLE_RAD, FORCE_N, POINT_M, SPEED_RAD_S, TORQUE_NM, rounded
from schemas.robots.anatomy import GRAVITY_M_S2, ROOT, Chassis
from schemas.shapes import Shape, Vector
from schemas.world import Point, Pose, World
from sim import frames, scenery, terrain
from sim.engines.engine import Contact, Engine, Setup
from sim.frames import Frame
from sim.motors import Motors

RATE_HZ = 100  # The millipede's speed is within 3% of what it is at 1000 Hz.
STEP_HEIGHT_M = 0.06  # A wall no taller is for climbing, so touching it is no collision.
JOINT_STEPS = np.array([[ANGLE_RAD], [SPEED_RAD_S], [TORQUE_NM]])
FOOT_STEPS = np.array([[FORCE_N], [POINT_M]])

ENGINES = {"pybullet": "sim.engines.bullet:BulletEngine", "mujoco": "sim.engines.mujoco:MujocoEngine"}
NOT_INSTALLED = {
    "pybullet": "PyBullet is not installed, as its wheels are for Linux x86-64 and Python 3.11. "
    "Use --set body.engine=mujoco.",
    "mujoco": 'MuJoCo is not installed. Run pip install ".[lab]" in the checkout.',
}


def engine_class(name: EngineName) -> type[Engine]:
    """Only the one that is used is imported."""
    if not find_spec(name):
        raise InputError(NOT_INSTALLED[name])
    return resolve_name(ENGINES[name])


class Physics:
    """The one place that steps an engine. `head` is the frame of the robot's root link."""

    def __init__(
        self,
        chassis: Chassis,
        world: World,
        rate_hz: int = RATE_HZ,
        engine: EngineName = DEFAULT_ENGINE,
        rng: np.random.Generator | None = None,
    ) -> None:
        """`rng` draws rough ground."""
        self.chassis, self.robot, self.base = chassis, chassis.robot, chassis.base
        self._steps = max(1, round(rate_hz * TICK_S))
        self.motors = Motors(self.robot, TICK_S / self._steps)
        self.up = x, y, z = terrain.up(world)
        walls = scenery.walls(world) + scenery.markers(world)
        fixed = [*walls, *map(scenery.agent, world.agents), *terrain.stairs(world)]
        self.walls = [body for body, shape in enumerate(walls) if shape.size_m[2] > STEP_HEIGHT_M]
        self.agents = range(len(walls), len(walls) + len(world.agents))
        self.objects = range(len(fixed), len(fixed) + len(world.objects))
        self._ground = None
        if world.terrain.roughness_m:
            reach_m = math.hypot(max(self.base.front_m, self.base.back_m), self.base.half_width_m)
            self._ground = terrain.RoughGround(world, reach_m, rng or np.random.default_rng(0))
        start = frames.upright((*world.start.at, 0), math.radians(world.start.heading_deg))
        setup = Setup(
            chassis=chassis,
            root=(*frames.placed(start, (self.base.sensors_m, 0, chassis.ride_height_m)), *start[3:]),
            rotors_kg_m2=self.motors.rotors_kg_m2.tolist(),
            step_s=TICK_S / self._steps,
            gravity_m_s2=(-GRAVITY_M_S2 * x, -GRAVITY_M_S2 * y, -GRAVITY_M_S2 * z),
            fixed=fixed,
            loose=[(scenery.item(item), item.mass_kg) for item in world.objects],
            blocks=self.bumps(),
        )
        self._engine = engine_class(engine)(setup)  # type: ignore[call-arg]
        self._joint_names, self._feet = chassis.joint_names(), chassis.feet()
        self._mandibles = [f"mandible_{side}" for side in SIDES if self.robot.mandible]
        self.angles_rad, self._speeds_rad_s = self._engine.joints()
        self._torques_nm: list[np.ndarray] = []  # In each step of the last tick,
        self._step_speeds_rad_s: list[Sequence[float]] = []  # and the speeds after it.
        self._contacts: list[Contact] = []
        self.head = self._engine.link_frame(ROOT)
        self.lost: set[str] = set()
        """The legs that have broken off."""
        self.touched: set[int | None] = set()
        """The bodies that any part of the robot presses on."""
        self.gripped: set[int | None] = set()
        """The bodies that both mandibles press on."""

    def add_fixed(self, shape: Shape) -> int:
        """Returns its body's number."""
        return self._engine.add_fixed(shape)

    def command(self, targets: Targets) -> None:
        """Sets the motors' targets, which they keep until the next call."""
        self.motors.command(targets)

    def advance(self) -> None:
        """Steps the motors and the dynamics by `TICK_S`."""
        engine, self._torques_nm, self._step_speeds_rad_s = self._engine, [], []
        for _ in range(self._steps):
            engine.step(torques_nm := self.motors.step(self.angles_rad, self._speeds_rad_s))
            self.angles_rad, self._speeds_rad_s = engine.joints()
            self._torques_nm.append(torques_nm)
            self._step_speeds_rad_s.append(self._speeds_rad_s)
        self.head = engine.link_frame(ROOT)
        for move in self._ground.follow(self._centre()) if self._ground else ():
            engine.move_block(*move)

    def tick(self) -> None:
        """Advances, and notes what the robot then touches."""
        self.advance()
        contacts = self._contacts = self._engine.contacts()
        self.touched = {body for _, body, _, _ in contacts}
        self.gripped = self.touched - {None} if self._mandibles else set()
        for jaw in self._mandibles if self.gripped else ():
            self.gripped &= {body for link, body, _, _ in contacts if link == jaw}

    def joints(self) -> Joints:
        """After a tick."""
        torques_nm = np.array(self._torques_nm) / self._steps
        power_w = float(np.maximum(torques_nm * self._step_speeds_rad_s, 0).sum())
        exact = np.array([self.angles_rad, self._speeds_rad_s, torques_nm.sum(axis=0)])
        columns = rounded(exact, JOINT_STEPS).tolist()
        angles, speeds, torques = (dict(zip(self._joint_names, each, strict=True)) for each in columns)
        return Joints(angles, speeds, torques, power_w)

    def feet(self) -> Feet:
        """After a tick."""
        forces_n, points_m, belly_n = dict.fromkeys(self._feet, (0.0, 0.0, 0.0)), {}, 0.0
        for link, _, at_m, (x, y, z) in self._contacts:
            if before := forces_n.get(link):
                forces_n[link], points_m[link] = (before[0] + x, before[1] + y, before[2] + z), at_m
            else:
                belly_n += z
        if points_m:
            exact = np.array([(forces_n[foot], at_m) for foot, at_m in points_m.items()])
            for foot, (force_n, at_m) in zip(points_m, rounded(exact, FOOT_STEPS).tolist(), strict=True):
                forces_n[foot], points_m[foot] = tuple(force_n), tuple(at_m)
        return Feet({foot: foot in points_m for foot in self._feet}, forces_n, points_m, belly_n)

    def lock(self, joint: str) -> None:
        """Its gears seize where they are."""
        self._engine.lock(self._joint_names.index(joint))
        self.let_go_limp(joint)

    def let_go_limp(self, joint: str) -> None:
        """Its motor gives no more torque."""
        self.motors.cut(self._joint_names.index(joint))

    def lose(self, leg: str) -> None:
        """It breaks off below its servos, which stay on the body, and stop."""
        self._engine.make_intangible(leg)
        self.lost.add(leg)
        for joint in self.chassis.joints_of(leg):
            self.lock(joint)

    def cast(self, starts: Sequence[Vector], ends: Sequence[Vector]) -> list[float]:
        """How far along each ray it first hits something; 1 if never."""
        return self._engine.cast(starts, ends)

    def cast_from_head(self, start: Vector, ends: Sequence[Vector]) -> list[float]:
        """The same for rays from one point, which are given in the head's frame."""
        start, *ends = (frames.placed(self.head, point) for point in (start, *ends))
        return self.cast([start] * len(ends), ends)

    def from_head(self, offset_m: Vector) -> Point:
        """The place on the floor under a point in the head's frame."""
        return frames.placed(self.head, offset_m)[:2]

    def tips(self) -> Point:
        """The place on the floor under the robot's front."""
        return self.from_head((self.base.front_m - self.base.sensors_m, 0, 0))

    def midline(self) -> list[Point]:
        """Its front, and each segment's centre."""
        return [self.tips(), *((x, y) for x, y, *_ in map(self._segment_frame, range(self.robot.segments)))]

    def _centre(self) -> Point:
        pose = self.pose()
        return pose.x_m, pose.y_m

    def _segment_frame(self, index: int) -> Frame:
        if not self.robot.rigid:
            return self._engine.link_frame(f"segment_{index}")
        return (*self.from_head((-index * self.robot.segment.length_m, 0, 0)), *self.head[2:])

    def mandibles_shut_on(self, frame: Frame) -> bool:
        """Whether they cage an object there, pressing on it or not."""
        jaws_rad = self.angles_rad[: len(self.robot.joints())][-2:]
        shut = max(jaws_rad) < self.robot.limits_rad.mandible / 2
        return shut and math.dist(frame[:2], self.head[:2]) < self.base.front_m - self.base.sensors_m

    def bumps(self) -> list[Shape]:
        """The blocks of rough ground that are now round the robot."""
        return self._ground.blocks() if self._ground else []

    def object_frames(self) -> list[Frame]:
        return self._engine.loose_frames()

    def pose(self) -> Pose:
        """Of the middle segment, or midway between the middle two."""
        front, back = (self._segment_frame((self.robot.segments - before) // 2) for before in (1, 0))
        yaws = frames.yaw_rad(front), frames.yaw_rad(back)
        heading = math.atan2(sum(map(math.sin, yaws)), sum(map(math.cos, yaws)))
        return Pose((front[0] + back[0]) / 2, (front[1] + back[1]) / 2, math.degrees(heading))

    def close(self) -> None:
        self._engine.close()
