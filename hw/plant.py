"""Moves a simulated body by the emulated board's pulses, in real time, and gives the board its senses."""

import itertools
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from queue import SimpleQueue
from typing import Protocol

import cv2
import numpy as np

from hw.emulator import Emulator
from schemas.body import FRAME_TICKS, TICK_S, Senses
from schemas.media import Image
from schemas.message import Message
from schemas.operator import Taken
from schemas.world import Drop, Scene, Truth

CATCH_UP_S = 0.1


class Plant(Protocol):
    """The simulation, which this package does not import."""

    def scene(self) -> Scene: ...
    def command(self, angles_rad: Sequence[float]) -> None: ...
    def tick(self) -> Senses: ...
    def look(self) -> tuple[Truth, Image]: ...
    def drop(self, drop: Drop) -> Taken: ...


def animate(
    emulator: Emulator,
    plant: Plant,
    camera: Path,
    drops: SimpleQueue[Drop],
    tell: Callable[[str, Message], None],
) -> None:
    """Until it is interrupted. `tell` is given a body's `scene`, `truth` and `taken`, with their names."""
    angles = [0.0] * len(emulator.angles_rad())
    tell("scene", plant.scene())
    due_s = time.monotonic()
    for tick in itertools.count():
        emulator.check()
        # The simulated servos cannot go limp: with no pulse, they stay where they are.
        angles = [old if new is None else new for old, new in zip(angles, emulator.angles_rad(), strict=True)]
        plant.command(angles)
        emulator.feel(plant.tick())
        if tick % FRAME_TICKS == 0:
            truth, image = plant.look()
            _save(image, camera)
            tell("truth", truth)
        if not drops.empty():
            if not (taken := plant.drop(drops.get())).problem:
                tell("scene", plant.scene())
            tell("taken", taken)
        due_s = max(due_s + TICK_S, time.monotonic() - CATCH_UP_S)
        time.sleep(max(0, due_s - time.monotonic()))


def _save(image: Image, path: Path) -> None:
    pixels = np.frombuffer(image.rgb, np.uint8).reshape(image.height_px, image.width_px, 3)
    draft = path.with_name(f".{path.name}")
    draft.write_bytes(cv2.imencode(".jpg", pixels[..., ::-1])[1].tobytes())
    draft.replace(path)
