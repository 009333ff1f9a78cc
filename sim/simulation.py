"""A robot in its world, with its senses, its camera and a scorer."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np
from msgspec.structs import replace

from schemas.body import FRAME_TICKS, TICK_S, Senses, Targets
from schemas.description import Description
from schemas.mechanics import DEFAULT_ENGINE, EngineName
from schemas.media import Image
from schemas.operator import Taken
from schemas.phrase import Phrase
from schemas.robots.kinds import chassis_of
from schemas.world import Drop, Scene, Truth
from sim import dropping, scenery, textures
from sim.camera import HeadCamera
from sim.drivetrain import Drivetrain
from sim.physics import RATE_HZ, Physics
from sim.range_sensors import Sonars
from sim.renderer import Renderer
from sim.scoring import Scorer
from sim.sensors import Sensors
from sim.snapshot import Snapshot
from sim.world_file import load_world

UNMOVED = 2e-4  # In metres, or of a quaternion: a tenth of a pixel. A still scene is not drawn again.


class Simulation:
    """What the simulated body and the emulated board both move."""

    def __init__(
        self,
        world: str,
        robot: Description,
        rng: np.random.Generator,
        snapshot: str,
        rate_hz: int = RATE_HZ,
        vocabulary: str = "",
        engine: EngineName = DEFAULT_ENGINE,
        lie: Mapping[str, float] | None = None,
    ) -> None:
        """`world` is a name or a file, and `snapshot` a file to save the run in, or empty.

        `lie` changes fields of the world's terrain.
        """
        cv2.setNumThreads(1)
        self.robot, chassis = robot, chassis_of(robot)
        loaded = load_world(world, chassis.base, rng, vocabulary)
        self._world = replace(loaded, terrain=replace(loaded.terrain, **lie or {}))
        self.physics = Physics(chassis, self._world, rate_hz, engine, rng)
        self._renderer = Renderer(self._world)
        self._sensors = Sensors(self.physics, self._world, rng)
        self._camera = robot.camera and HeadCamera(robot.camera, chassis.ride_height_m, self._renderer, rng)
        self._scorer = Scorer(self._world, self.physics)
        self._targets = Targets((0.0,) * len(robot.joints()))
        self._drivetrain = None
        if robot.wheels and robot.wheels.dead_band:
            self._drivetrain = Drivetrain(robot.wheels, robot.pins.encoders, rng.spawn(1)[0])
        self._drawn: np.ndarray | None = None
        self._snapshot = None
        if snapshot:
            self._snapshot = Snapshot(Path(snapshot), self._world, chassis, round(1 / TICK_S / FRAME_TICKS))

    def scene(self) -> Scene:
        world = self._world
        known_as = {pattern: kind for kind, pattern in textures.KNOWN.items()}
        return Scene(
            world,
            tuple(scenery.fixed(world)),
            tuple(map(scenery.item, world.objects)),
            {name: cv2.imencode(".png", bgr)[1].tobytes() for name, bgr in self._renderer.textures.items()},
            {pattern: known_as.get(pattern) for pattern in textures.PATTERNS},
            textures.swatches(),
        )

    def command(self, targets: Targets) -> None:
        """Sets the motors' targets, which they keep until the next call."""
        self._targets = targets
        if self._drivetrain:
            self._drivetrain.ask(targets.wheels_rad_s)
        else:
            self.physics.command(targets)

    def power(self, angles_rad: tuple[float, ...], powers: tuple[float, float]) -> None:
        """The same from a board, which gives each wheel a share of full power."""
        top_rad_s = self.robot.wheels.speed_rad_s if self.robot.wheels else 0.0
        self.command(Targets(angles_rad, wheels_rad_s=(powers[0] * top_rad_s, powers[1] * top_rad_s)))
        if self._drivetrain:
            self._drivetrain.powers = powers

    def tick(self) -> Senses:
        if drivetrain := self._drivetrain:
            self.physics.command(replace(self._targets, wheels_rad_s=tuple(drivetrain.free_speeds_rad_s())))
        self.physics.tick()
        self._scorer.watch()
        senses = self._sensors.read()
        if drivetrain:
            return replace(senses, wheels_rad=drivetrain.counted_rad(self.physics.angles_rad[-2:]))
        return senses

    def look(self) -> tuple[Truth, Image | None]:
        """Call it every `FRAME_TICKS`. There is no image without a camera."""
        truth = self._scorer.truth()
        if not self._camera:
            view = None
        elif self._drawn is not None and abs(self._drawn - truth.frames).max() < UNMOVED:
            view = self._camera.repeat()
        else:
            self._renderer.move_objects(truth.frames[1:])
            view, self._drawn = self._camera.capture(truth.frames[0]), np.array(truth.frames)
        if self._snapshot:
            self._snapshot.add(self._world, truth, view, self.physics.lost)
        return truth, None if view is None else Image(view.shape[1], view.shape[0], view.reshape(-1).data)

    def drop(self, drop: Drop) -> Taken:
        """Puts an agent into the world, if there is room."""
        label = drop.texture or textures.KNOWN[drop.kind]
        if isinstance(agent := dropping.place(drop, self._world, self.physics), Phrase):
            return Taken(label, agent)
        self._world = replace(self._world, agents=(*self._world.agents, agent))
        shape = scenery.agent(agent)
        self._renderer.add([shape])
        self._drawn = None
        if isinstance(self._sensors.ranges, Sonars):
            self._sensors.ranges.reflectors.add(shape)
        self._scorer.admit(agent, self.physics.add_fixed(shape))
        return Taken(label)

    def close(self) -> None:
        if self._snapshot:
            self._renderer.add(self.physics.bumps())
            self._snapshot.finish(self._renderer)
        self.physics.close()
