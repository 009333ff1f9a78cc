"""The simulated body. Each tick advances the physics by the same step, whatever the clock says."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta

from graph.actor import Actor, Destination, File, Output
from schemas.body import TICK_S, Senses, Targets
from schemas.description import Description
from schemas.description_file import load_description
from schemas.errors import RunError
from schemas.media import Image
from schemas.vital import Vital
from schemas.world import Scene, Truth

FRAME_TICKS = 5  # The camera and the ground truth come at 10 Hz.


class SimBody(Actor):
    world: File = "home"
    robot: File = ""
    snapshot: Destination = ""
    physics_hz: Annotated[int, Meta(ge=100, le=5000)] = 100

    description = Output(Description)
    senses = Output(Senses)
    camera = Output(Image)
    truth = Output(Truth)
    scene = Output(Scene)

    def prepare(self) -> dict[str, str]:
        import numpy as np

        from sim import snapshot, textures, world_file

        world = world_file.load_world(self.world, load_description(self.robot), np.random.default_rng(0))
        for agent in world.agents:
            textures.paint(textures.name_of(agent))
        if self.snapshot:
            snapshot.check_destination(Path(self.snapshot))
        return {}

    def start(self) -> None:
        import cv2

        from sim import camera, physics, referee, sensors, snapshot, stage, urdf, world_file

        cv2.setNumThreads(1)
        self._robot = robot = load_description(self.robot)
        world = world_file.load_world(self.world, robot, self.rng)
        self._scene = Scene(world, urdf.generate(robot))
        self._physics = physics.Physics(robot, world, self.physics_hz)
        self._stage = stage.Stage(world)
        self._sensors = sensors.Sensors(self._physics, self.rng)
        self._camera = camera.HeadCamera(robot, self._stage, self.rng)
        self._referee = referee.Referee(world, self._physics)
        self._snapshot = None
        if self.snapshot:
            self._snapshot = snapshot.Snapshot(
                Path(self.snapshot), world, robot, round(1 / TICK_S / FRAME_TICKS)
            )
        self._cpg = Vital()
        self._upstream_stale = False
        self._ticks = self._freezes = 0
        self.every(TICK_S, self._tick)

    def on_targets(self, targets: Targets) -> None:
        """The servos keep their last targets, so the legs freeze when no fresh ones come."""
        if len(targets.angles_rad) != (servos := len(self._physics.angles_rad)):
            raise RunError(f"The body has {servos} servos, and was sent {len(targets.angles_rad)} angles.")
        self._cpg.hear(self.envelope, self.now_ns)
        self._upstream_stale = targets.stale
        if not targets.stale:
            self._physics.command(targets.angles_rad)

    def _tick(self) -> None:
        if self._ticks == 0:
            self.description.send(self._robot)
            self.scene.send(self._scene)
        self._freezes += self._cpg.check_stale(self.now_ns) or self._upstream_stale
        self._physics.tick()
        self._referee.watch()
        self.senses.send(self._sensors.read(self._freezes))
        if self._ticks % FRAME_TICKS == 0:
            self._look()
        self._ticks += 1

    def _look(self) -> None:
        truth = self._referee.truth()
        self.truth.send(truth, causes=[self._cpg.last.id] if self._cpg.last else None)
        self._stage.move_objects(truth.frames[1:])
        view = self._camera.capture(truth.frames[0])
        self.camera.send(Image(view.shape[1], view.shape[0], view.reshape(-1).data))
        if self._snapshot:
            self._snapshot.add(truth, view)

    def stop(self) -> None:
        if self._snapshot:
            self._snapshot.finish(self._stage)
        self._physics.close()
        self._stage.close()
