"""The hardware path with no hardware: a gateway, and the firmware on an emulated board that moves the
simulated body. Each is a process of its own, as on a robot."""

import contextlib
import tempfile
import threading
from functools import partial
from pathlib import Path

import msgspec

from graph import Destination, File, Output
from graph.actor import outputs
from hw import build, calibration
from hw.actor import HwBody
from hw.gateway.process import ANY_PORT, spawn, start_gateway
from hw.uno.frames import REASONS, SILENCE, STARTED
from schemas.description import Description
from schemas.hardware import BodyState
from schemas.mechanics import DEFAULT_ENGINE, EngineName
from schemas.operator import Taken
from schemas.world import Drop


class EmulatedBody(HwBody):
    """Starts the emulator and a gateway. With `arm`, it arms again after a reset or a silence."""

    world: File = "home"
    vocabulary: File = ""
    snapshot: Destination = ""
    engine: EngineName = DEFAULT_ENGINE
    arm: bool = True

    taken = Output(Taken)

    def silent(self) -> set[str]:
        return set()

    def prepare(self) -> dict[str, str]:
        build.firmware()
        build.rig()
        return {}

    def _find_gateway(self, stack: contextlib.ExitStack, robot: Description) -> str:
        self._begun = False
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        port, camera, saved = folder / "uno", folder / "camera.jpg", folder / "calibration.json"
        options = {
            "port": port,
            "camera": camera,
            "world": self.world,
            "robot": self.robot,
            "vocabulary": self.vocabulary,
            "snapshot": self.snapshot,
            "engine": self.engine,
        }
        named = (f"--{name}={value}" for name, value in options.items())
        self._emulator, self._first_line = spawn(
            stack, "emulate", *named, "--overwrite", "--seed", *self._seed
        )
        threading.Thread(target=self._read_emulator, daemon=True).start()
        calibration.save(calibration.Calibration.nominal(robot), saved)
        return start_gateway(stack, ANY_PORT, port, camera, f"--calibration={saved}")

    def on_drops(self, drop: Drop) -> None:
        print(msgspec.msgpack.encode(drop).hex(), file=self._emulator.stdin, flush=True)

    def _begin(self) -> None:
        self._relay(self._first_line)
        self._begun = True
        super()._begin()

    def _lapse(self, state: BodyState) -> None:
        if (
            self.arm
            and state.reason in (REASONS[STARTED], REASONS[SILENCE])
            and not self._controller.disarming
        ):
            self._controller.request_arming()

    def _read_emulator(self) -> None:
        assert self._emulator.stdout
        for line in self._emulator.stdout:
            if self._begun:
                self.post(partial(self._relay, line))

    def _relay(self, line: str) -> None:
        name, message = line.split()
        port: Output = getattr(self, name)
        port.send(msgspec.msgpack.decode(bytes.fromhex(message), type=outputs(type(self))[name]))
