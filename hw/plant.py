"""Moves a simulated body by the emulated board's pulses, in real time, and gives the board its senses."""

import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from graph import Actor
from graph.testing import Bench
from hw.emulator import Emulator
from schemas.body import TICK_S, Targets
from schemas.media import Image
from schemas.message import Message

CATCH_UP_S = 0.1


def animate(
    emulator: Emulator, body: Actor, seed: int, camera: Path, tell: Callable[[Message], None]
) -> None:
    """Until it is interrupted. `tell` is given the scene, and then the ground truth as it comes."""
    bench = Bench(body, seed, name="body")
    angles = [0.0] * len(emulator.angles_rad())
    due_s = time.monotonic()
    try:
        while True:
            emulator.check()
            # The simulated servos cannot go limp: with no pulse, they stay where they are.
            angles = [
                old if new is None else new for old, new in zip(angles, emulator.angles_rad(), strict=True)
            ]
            bench.send("targets", Targets(tuple(angles)))
            bench.run(TICK_S)
            emulator.feel(bench.sent["senses"][-1])
            for image in bench.sent["camera"]:
                _save(image, camera)
            for message in (*bench.sent["scene"], *bench.sent["truth"]):
                tell(message)
            for kept in (*bench.sent.values(), *bench.envelopes.values()):
                kept.clear()
            due_s = max(due_s + TICK_S, time.monotonic() - CATCH_UP_S)
            time.sleep(max(0, due_s - time.monotonic()))
    finally:
        body.stop()


def _save(image: Image, path: Path) -> None:
    pixels = np.frombuffer(image.rgb, np.uint8).reshape(image.height_px, image.width_px, 3)
    draft = path.with_name(f".{path.name}")
    draft.write_bytes(cv2.imencode(".jpg", pixels[..., ::-1])[1].tobytes())
    draft.replace(path)
