"""The hardware path with no hardware: a gateway, and the firmware on an emulated board that moves the
simulated body. Each is a process of its own, as on a robot."""

import contextlib
import subprocess
import sys
import tempfile
import threading
from functools import partial
from pathlib import Path
from typing import IO

import msgspec

from graph import Destination, File
from hw import build
from hw.actor import HwBody
from hw.frames import REASONS, SILENCE, STARTED
from schemas.errors import InputError
from schemas.hardware import BodyState
from schemas.world import Scene, Truth

ROOT = Path(__file__).parent.parent


class EmulatedBody(HwBody):
    world: File = "home"
    snapshot: Destination = ""
    arm: bool = True

    def silent(self) -> set[str]:
        return set()

    def prepare(self) -> dict[str, str]:
        build.firmware()
        build.rig()
        return {}

    def start(self) -> None:
        with contextlib.ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory())
            shared = "--port", f"{folder}/uno", "--camera", f"{folder}/camera.jpg"
            scenery = "--world", self.world, "--robot", self.robot, "--snapshot", self.snapshot
            seed = "--seed", str(self._seed[0])
            self._scene_line, self._truths = _spawn(stack, "emulate", *shared, *scenery, *seed, "--json")
            listen = "--listen", "127.0.0.1:0", "--calibration", f"{folder}/none.json"
            self.gateway = _spawn(stack, "gateway", *shared, *listen)[0].split()[-1].decode()
            super().start()
            self._children = stack.pop_all()
        threading.Thread(target=self._watch_truth, daemon=True).start()

    def stop(self) -> None:
        super().stop()
        self._children.close()

    def _begin(self) -> None:
        self.scene.send(msgspec.json.decode(self._scene_line, type=Scene))
        super()._begin()

    def _announce(self, state: BodyState) -> None:
        super()._announce(state)
        if self.arm and state.reason in (REASONS[STARTED], REASONS[SILENCE]):
            self._controller.request_arming()

    def _watch_truth(self) -> None:
        with contextlib.suppress(ValueError):  # The pipe was closed.
            for line in self._truths:
                if self.read_clock_ns() >= 0:
                    self.post(partial(self._tell_truth, line))

    def _tell_truth(self, line: bytes) -> None:
        self.truth.send(msgspec.json.decode(line, type=Truth))


def _spawn(stack: contextlib.ExitStack, *arguments: str) -> tuple[bytes, IO[bytes]]:
    """Starts `milpies hw …`, which ends when its input closes. Returns its first line, and the rest."""
    errors = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    command = [sys.executable, "-m", "run", "hw", *arguments, "--attached"]
    process = subprocess.Popen(
        command,
        cwd=ROOT,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=errors,
        start_new_session=True,
    )
    assert process.stdin and process.stdout
    stack.callback(process.wait)
    stack.callback(process.stdin.close)
    if not (line := process.stdout.readline()):
        errors.seek(0)
        raise InputError(errors.read().decode().strip())
    return line, process.stdout
