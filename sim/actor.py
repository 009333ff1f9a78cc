"""The simulated body. Each tick advances the physics by the same step, whatever the clock says."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta
from msgspec.structs import replace

from graph.actor import Actor, Destination, File, Output
from schemas.body import FRAME_TICKS, TICK_S, Hold, Senses, Targets
from schemas.description import Description
from schemas.latched import LatchInputs
from schemas.mechanics import DEFAULT_ENGINE, EngineName, Feet, Joints
from schemas.media import Image
from schemas.operator import Taken
from schemas.robots.anatomy import Chassis
from schemas.robots.files import load_description
from schemas.robots.kinds import chassis_of
from schemas.stop import StopLatch
from schemas.world import Drop, Rise, Scene, Slope, Truth
from sim import injuries

if TYPE_CHECKING:
    import numpy as np

    from sim.simulation import Simulation

TERRAIN_KEYS = ("slope_deg", "roughness_m", "step_m")


class SimBody(Actor, LatchInputs):
    """Any robot, in PyBullet or MuJoCo."""

    world: File = "home"
    robot: File = ""
    vocabulary: File = ""
    snapshot: Destination = ""
    physics_hz: Annotated[int, Meta(ge=100, le=5000)] = 100
    engine: EngineName = DEFAULT_ENGINE
    blind: bool = False
    """It has no camera or range sensor, which take longer to simulate than the physics does."""
    slope_deg: Slope | None = None
    roughness_m: Rise | None = None
    step_m: Rise | None = None
    """Each of these three, if it is set, replaces that of the world's terrain."""
    locked: list[str] = []  # noqa: RUF012
    """Joints whose gears seize, as in "swing_3_left@2.5". With no time, from the start."""
    limp: list[str] = []  # noqa: RUF012
    """Joints whose motors fail, likewise."""
    lost: list[str] = []  # noqa: RUF012
    """Legs that break off, as in "leg_3_left@2.5"."""

    description = Output(Description)
    senses = Output(Senses)
    camera = Output(Image)
    truth = Output(Truth)
    joints = Output(Joints)
    feet = Output(Feet)
    scene = Output(Scene)
    hold = Output(Hold)
    taken = Output(Taken)

    def validate_setup(self, senders: object) -> None:
        from sim import world_file

        chassis = chassis_of(load_description(self.robot))
        self._schedule_injuries(chassis)
        if self.world not in world_file.GENERATED:
            world_file.read_world(self.world, chassis.base, self.vocabulary)

    def _schedule_injuries(self, chassis: Chassis) -> list[injuries.Injury]:
        return injuries.schedule(chassis, locked=self.locked, limp=self.limp, lost=self.lost)

    def missing_library(self) -> str:
        return "" if find_spec(self.engine) else self.engine

    def prepare(self) -> dict[str, str]:
        import numpy as np

        from sim import physics, snapshot, world_file

        physics.engine_class(self.engine)
        base = chassis_of(load_description(self.robot)).base
        world_file.load_world(self.world, base, np.random.default_rng(0), self.vocabulary)
        if self.snapshot:
            snapshot.check_destination(Path(self.snapshot))
        return {}

    def simulate(self, rng: "np.random.Generator") -> "Simulation":
        """The emulated board moves one of these too."""
        from sim.simulation import Simulation

        robot = load_description(self.robot)
        if self.blind:
            robot = replace(robot, camera=None, ranges=None)
        lie = {key: value for key in TERRAIN_KEYS if (value := getattr(self, key)) is not None}
        return Simulation(
            self.world, robot, rng, self.snapshot, self.physics_hz, self.vocabulary, self.engine, lie
        )

    def start(self) -> None:
        self._simulation = self.simulate(self.rng)
        self._robot = self._simulation.robot
        self._servos = len(self._robot.joints())
        self._ticks = 0
        self._injuries = self._schedule_injuries(self._simulation.physics.chassis)
        self._latch = StopLatch(
            self._robot, lambda hold: self.hold.send(hold), bool(self.now_ns and "orders" in self.fed)
        )
        self.every(TICK_S, self._tick)

    def on_targets(self, targets: Targets) -> None:
        targets.check(self._servos)
        if self._latch.admits(targets, self.envelope, self.now_ns):
            self._simulation.command(targets)

    def on_drops(self, drop: Drop) -> None:
        if not (taken := self._simulation.drop(drop)).problem:
            self.scene.send(self._simulation.scene())
        self.taken.send(taken)

    def _tick(self) -> None:
        if self._ticks == 0:
            self.description.send(self._robot)
            self.scene.send(self._simulation.scene())
        if resting := self._latch.tick(self.now_ns):
            self._simulation.command(resting)
        physics = self._simulation.physics
        while self._injuries and self._injuries[0].at_s <= self.now_s:
            _, kind, part = self._injuries.pop(0)
            {"locked": physics.lock, "limp": physics.let_go_limp, "lost": physics.lose}[kind](part)
        senses = self._simulation.tick()
        if self._latch.freezes:
            senses = replace(senses, freezes=self._latch.freezes, fault=self._latch.last_fault)
        self.senses.send(senses)
        if self.joints.is_read:
            self.joints.send(physics.joints())
        if self.feet.is_read:
            self.feet.send(physics.feet())
        if self._ticks % FRAME_TICKS == 0:
            truth, image = self._simulation.look()
            targets = self._latch.gait.last
            self.truth.send(truth, causes=[targets.id] if targets else None)
            if image:
                self.camera.send(image)
        self._ticks += 1

    def stop(self) -> None:
        self._simulation.close()
