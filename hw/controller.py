"""The other end of a gateway: the one controller, or a passing client that asks, arms or disarms."""

import contextlib
import math
import secrets
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
import zmq

from hw import protocol
from hw.calibration import Calibration
from hw.protocol import Picture, Refusal, Report
from schemas.description import Description
from schemas.errors import InputError

CONNECT_S = 3.0
BOARD_S = 5.0
"""For the board to restart and be set up."""
SETTLING_S = 0.15
"""For its sensors, after that."""
ARMING_S = 6.0
CLAIM_S = 0.4
BEAT_MS = 20
SILENCE_S = 0.5


class Client:
    def __init__(self, address: str, keys_file: str) -> None:
        self.address = address
        endpoint, keys = protocol.resolve(address, keys_file)
        self.socket = protocol.make_socket(zmq.Context.instance(), zmq.DEALER)
        self.socket.immediate = True  # Nothing waits for a connection.
        if keys:
            self.socket.curve_serverkey = keys.gateway[0].encode()
            self.socket.curve_publickey, self.socket.curve_secretkey = (
                key.encode() for key in keys.controller
            )
        self.socket.connect(endpoint)

    def send(self, note: protocol.Note) -> None:
        with contextlib.suppress(zmq.Again):
            self.socket.send(protocol.encode(note), zmq.NOBLOCK)

    def receive(self, timeout_ms: int) -> Any:
        with contextlib.suppress(msgspec.DecodeError):
            return protocol.decode_answer(self.socket.recv()) if self.socket.poll(timeout_ms) else None

    def ask(self, calibration: Calibration | None = None) -> Report:
        deadline = time.monotonic() + CONNECT_S
        while time.monotonic() < deadline:
            self.send(protocol.Ask(calibration))
            if isinstance(answer := self.receive(200), Refusal):
                raise InputError(answer.text)
            if answer and (calibration is None or answer.calibration == calibration):
                return answer
        raise InputError(
            f'No gateway answers at {self.address}. Run "milpies hw gateway" there, with the same keys.'
        )

    def arm(self) -> None:
        """Returns once the robot stands."""
        if not (report := self.ask()).controlled:
            raise InputError("No graph is controlling the robot, so it stays disarmed.")
        began_s, asked, settled_s = time.monotonic(), False, 0.0
        while report.state.state != "armed":
            if not asked and report.state.state != "unreachable" and time.monotonic() > settled_s:
                self.send(protocol.Arm(report.stamp))
                began_s, asked = time.monotonic(), True
            if report.state.state == "unreachable":
                settled_s = time.monotonic() + SETTLING_S
            patience_s = ARMING_S if report.state.state == "arming" else 0.6 if asked else BOARD_S
            if time.monotonic() > began_s + patience_s:
                raise InputError(
                    f"The robot cannot be armed: {report.state.reason.en or 'it did not stand up'}."
                )
            time.sleep(0.03)
            report = self.ask()

    def close(self) -> None:
        self.socket.close()


class Controller:
    """Claims the robot, and keeps the claim from a thread of its own, which also calls `deliver`."""

    def __init__(self, address: str, keys_file: str, robot: Description) -> None:
        self.idling = True
        """While true, the thread keeps the robot armed. After that only the caller's beats do."""
        self.deliver: Callable[[Report | Picture], None] = lambda _: None
        self.heard_s = -math.inf
        self._claim = protocol.Claim(protocol.VERSION, secrets.randbits(63), robot)
        self._stamp, self._refusal = 0.0, ""
        self._welcome, self._closing = threading.Event(), threading.Event()
        self.client = Client(address, keys_file)
        self.calibration = self.client.ask().calibration or Calibration(1)
        self._thread = threading.Thread(target=self._listen, args=(Client(address, keys_file),), daemon=True)
        self._thread.start()
        # A controller that was killed a moment ago keeps its claim for a second.
        if not self._welcome.wait(CONNECT_S):
            self.close()
            raise InputError(self._refusal or f"The gateway at {address} does not take a controller.")

    def beat(self, number: int = 0, angles_rad: Sequence[float] | None = None) -> None:
        angles = None if angles_rad is None else tuple(angles_rad)
        self.client.send(protocol.Beat(self._claim.session, self._stamp, number, angles))

    def request_arming(self) -> None:
        self.client.send(protocol.Arm(self._stamp))

    def close(self) -> None:
        """Disarms the robot."""
        self._closing.set()
        self._thread.join()
        self.client.send(protocol.Release(self._claim.session))
        self.client.close()

    def _listen(self, client: Client) -> None:
        claim_at_s = beat_at_s = 0.0
        while not self._closing.is_set():
            now_s = time.monotonic()
            if now_s >= claim_at_s:
                claim_at_s = now_s + (CLAIM_S if self._stamp else CLAIM_S / 8)
                client.send(self._claim)
            if self.idling and now_s >= beat_at_s:
                beat_at_s = now_s + BEAT_MS / 1000
                client.send(protocol.Beat(self._claim.session, self._stamp))
            match note := client.receive(BEAT_MS):
                case Refusal():
                    self._refusal = note.text
                case Report():
                    self._stamp, self.heard_s = note.stamp, time.monotonic()
                    if note.controlled:
                        self._welcome.set()
                    self.deliver(note)
                case Picture():
                    self.deliver(note)
        client.close()
