"""The simulated body. Each tick advances the physics by the same step, whatever the clock says."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from graph.actor import Actor, Destination, File, Output
from schemas.body import FRAME_TICKS, TICK_S, Senses, Targets
from schemas.description import Description
from schemas.description_file import load_description
from schemas.media import Image
from schemas.operator import Taken
from schemas.vital import Vital
from schemas.world import Drop, Scene, Truth

if TYPE_CHECKING:
    import numpy as np

    from sim.simulation import Simulation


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
    taken = Output(Taken)

    def prepare(self) -> dict[str, str]:
        import numpy as np

        from sim import snapshot, world_file

        world_file.load_world(self.world, load_description(self.robot), np.random.default_rng(0))
        if self.snapshot:
            snapshot.check_destination(Path(self.snapshot))
        return {}

    def simulate(self, rng: "np.random.Generator") -> "Simulation":
        """The emulated board moves one of these too."""
        from sim.simulation import Simulation

        return Simulation(self.world, load_description(self.robot), rng, self.snapshot, self.physics_hz)

    def start(self) -> None:
        self._simulation = self.simulate(self.rng)
        self._robot = self._simulation.robot
        self._servos = len(self._robot.joints())
        self._cpg = Vital()
        self._upstream_stale = False
        self._ticks = self._freezes = 0
        self.every(TICK_S, self._tick)

    def on_targets(self, targets: Targets) -> None:
        """The servos keep their last targets, so the legs freeze when no fresh ones come."""
        targets.check(self._servos)
        self._cpg.hear(self.envelope, self.now_ns)
        self._upstream_stale = targets.stale
        if not (targets.stale or targets.idle):
            self._simulation.command(targets.angles_rad)

    def on_drops(self, drop: Drop) -> None:
        if not (taken := self._simulation.drop(drop)).problem:
            self.scene.send(self._simulation.scene())
        self.taken.send(taken)

    def _tick(self) -> None:
        if self._ticks == 0:
            self.description.send(self._robot)
            self.scene.send(self._simulation.scene())
        self._freezes += self._cpg.check_stale(self.now_ns) or self._upstream_stale
        self.senses.send(self._simulation.tick(self._freezes))
        if self._ticks % FRAME_TICKS == 0:
            truth, image = self._simulation.look()
            self.truth.send(truth, causes=[self._cpg.last.id] if self._cpg.last else None)
            self.camera.send(image)
        self._ticks += 1

    def stop(self) -> None:
        self._simulation.close()
