"""Runs on the robot's own computer, between one controller and the firmware."""

import contextlib
import math
import sys
import time
from collections.abc import Callable
from pathlib import Path

import msgspec
import zmq
from zmq.auth.thread import ThreadAuthenticator

from hw import calibration
from hw.gateway import protocol
from hw.gateway.camera import JpegCamera
from hw.uno.driver import Uno
from hw.uno.frames import REASONS, Flag, Kind, State
from hw.uno.sensors import SensorDecoder
from hw.uno.wiring import Wiring
from schemas.body import Senses
from schemas.description import Description, Part
from schemas.errors import InputError
from schemas.hardware import BodyState
from schemas.phrase import Phrase
from schemas.stop import STALE_S

FORGOTTEN_S = 1.0  # When the controller has been silent for this long, another may take over.
DISARM_S = 1.0  # How long a gateway that is ending goes on telling the firmware to disarm: some forty tries.
REPORT_S = 0.05  # The longest gap in telemetry, as when the firmware is silent.
POLL_MS = 5
NAP_S = 0.001  # About what USB adds to each answer anyway.
SETTING_UP = Phrase("se está configurando la placa", "the board is being set up")
TOO_SLOW = Phrase(
    "9,600 baudios no alcanzan para mover patas: usa USB", "9,600 baud is too slow for legs: use USB"
)
UNKNOWN_REASON = Phrase("causa desconocida", "unknown")


class Gateway:
    """Passes the controller's targets to the UNO, and the robot's state, senses and pictures back."""

    def __init__(
        self, address: str, keys_file: str, uno: Uno, camera: JpegCamera | None, calibration_path: Path
    ) -> None:
        endpoint, self._keys = protocol.resolve(address, keys_file)
        self._uno, self._camera, self._calibration_path = uno, camera, calibration_path
        self._calibration = calibration.load(calibration_path)
        self._sensors: SensorDecoder | None = None
        self._senses: Senses | None = None
        self._session: int | None = None
        self._peer = b""
        self._beat_s = self._claimed_s = self._reported_s = -math.inf
        self._context: zmq.Context = zmq.Context()
        self._socket = protocol.make_socket(self._context, zmq.ROUTER)
        self._authenticator = ThreadAuthenticator(self._context)
        if self._keys:
            self._authenticator.configure_curve_callback(credentials_provider=self)
            self._authenticator.start()
            self._socket.curve_server, self._socket.curve_secretkey = True, self._keys.gateway[1].encode()
        try:
            self._socket.bind(endpoint)
        except zmq.ZMQError as error:
            self._close()
            raise InputError(f"The gateway cannot listen at {address}: {error.strerror}.") from None
        self.address = self._socket.get_string(zmq.LAST_ENDPOINT).removeprefix("tcp://")

    def callback(self, domain: str, key: bytes) -> bool:
        """Whether a peer's key is let in. The authenticator calls it by this name."""
        return bool(self._keys and key == self._keys.controller[0].encode())

    def serve(self, say: Callable[[str], None]) -> None:
        """Runs until interrupted, passing each new state to `say`. It leaves the robot disarmed."""
        shown = ""
        try:
            while True:
                self._step()
                if (state := self._state().describe()) != shown:
                    shown = state
                    say(state)
        finally:
            self._uno.disarm()
            deadline = time.monotonic() + DISARM_S
            while self._uno.line and self._uno.disarming and time.monotonic() < deadline:
                self._uno.step()
                time.sleep(0.002)
            if self._session is not None:
                self._send(self._peer, self._report(None))
            self._uno.close()
            self._close()

    def _close(self) -> None:
        self._socket.close()
        if self._camera:
            self._camera.close()
        if self._keys:
            self._authenticator.stop()

    def _wait(self) -> None:
        """For the controller or the board. Only Linux can wait for a serial port and a socket at once."""
        if sys.platform == "linux":
            line = [self._uno.line.fileno()] if self._uno.line else []
            zmq.zmq_poll([(source, zmq.POLLIN) for source in (self._socket, *line)], POLL_MS)
        elif not self._socket.poll(0):
            time.sleep(NAP_S)

    def _step(self) -> None:
        uno = self._uno
        self._wait()
        uno.set_controlled(self._controlled())  # Before reading, so that late beats cannot hide a silence.
        with contextlib.suppress(zmq.Again):
            for _ in range(64):
                peer, *parts = self._socket.recv_multipart(zmq.NOBLOCK)
                self._handle(peer, parts[0])
        fresh = uno.step()
        if self._sensors and not uno.ready:
            self._sensors.restart()
            self._senses = None
        elif self._sensors and fresh and uno.status:
            self._senses = self._sensors.read(uno.status)
        if self._session is not None:
            if fresh or time.monotonic() > self._reported_s + REPORT_S:
                self._reported_s = time.monotonic()
                self._send(self._peer, self._report(self._senses if fresh else None))
            if self._camera and (jpeg := self._camera.take()):
                self._send(self._peer, protocol.Picture(jpeg))

    def _controlled(self) -> bool:
        return time.monotonic() < self._beat_s + STALE_S

    def _is_taken(self) -> bool:
        return time.monotonic() < max(self._beat_s, self._claimed_s) + FORGOTTEN_S

    def _handle(self, peer: bytes, data: bytes) -> None:
        try:
            match packet := protocol.decode_request(data):
                case protocol.Beat() if packet.session == self._session and _is_fresh(packet.stamp):
                    self._beat(packet)
                case protocol.Claim():
                    self._claim(peer, packet)
                case protocol.Release() if packet.session == self._session:
                    self._uno.disarm()
                    self._session, self._beat_s, self._claimed_s = None, -math.inf, -math.inf
                case protocol.Arm() if _is_fresh(packet.stamp):
                    self._arm(Kind.ARM)
                case protocol.Resume() if packet.session == self._session and _is_fresh(packet.stamp):
                    self._arm(Kind.RESUME)
                case protocol.Disarm():
                    self._uno.disarm()
                case protocol.Query():
                    if packet.calibration:
                        self._calibrate(packet.calibration, packet.changed_from)
                    self._send(peer, self._report(self._senses, with_calibration=True))
        except msgspec.DecodeError as error:
            text = f"The gateway cannot read a packet ({error}). Is it the same Milpiés?"
            self._send(peer, protocol.Refusal(text))
        except (InputError, OSError) as error:
            self._send(peer, protocol.Refusal(str(error)))

    def _beat(self, beat: protocol.Beat) -> None:
        if not self._controlled() and self._state().state in ("armed", "arming"):
            return  # The firmware has yet to hold, as it must after any silence.
        self._beat_s = time.monotonic()
        self._uno.set_controlled(True)
        wiring, angles = self._uno.wiring, beat.angles_rad
        if not wiring or not math.isfinite(sum(angles or ()) + sum(beat.wheels_rad_s)):
            return
        if wiring.wheels if angles is None else len(angles) == len(wiring.servos):
            battery_v = self._senses.battery_v if self._senses else None
            self._uno.follow(beat.number, wiring.targets(angles, beat.wheels_rad_s, battery_v))

    def _arm(self, kind: Kind) -> None:
        if self._state().state in (("holding",) if kind == Kind.RESUME else ("holding", "disarmed")):
            self._uno.arm(kind)

    def _claim(self, peer: bytes, claim: protocol.Claim) -> None:
        if claim.version != protocol.VERSION:
            raise InputError(
                f"The gateway has protocol {protocol.VERSION}, and its controller {claim.version}."
            )
        if claim.session != self._session:
            if self._is_taken():
                raise InputError("Another controller has the robot.")
            self._wire(claim.robot, claim.calibration or self._calibration)
        self._session, self._peer, self._claimed_s = claim.session, peer, time.monotonic()
        self._send(peer, self._report(None, with_calibration=True))

    def _wire(self, robot: Description, corrections: calibration.Calibration) -> None:
        self._uno.wiring = Wiring(robot, corrections)
        self._sensors, self._senses = SensorDecoder(self._uno.wiring), None

    def _calibrate(self, new: calibration.Calibration, old: calibration.Calibration | None) -> None:
        if self._is_taken():
            raise InputError("A controller has the robot. End its run before calibrating.")
        if old and self._calibration not in (old, new):  # It is `new` when the packet is a repeat.
            raise InputError("Another command changed the calibration meanwhile. Run this one again.")
        calibration.save(new, self._calibration_path)
        self._calibration, self._session = new, None
        if self._uno.wiring:
            self._wire(self._uno.wiring.robot, new)

    def _state(self) -> BodyState:
        if not (status := self._uno.status):
            return BodyState("unreachable", self._uno.problem)
        if self._uno.wiring and not self._uno.ready:
            return BodyState("unreachable", SETTING_UP)
        if self._uno.wiring and self._uno.wiring.robot.leg and Flag.SLOW_LINK in status.flags:
            return BodyState("unreachable", TOO_SLOW)
        reason = REASONS[status.reason] if status.reason < len(REASONS) else UNKNOWN_REASON
        return BodyState(State(status.state).name.lower(), reason)  # type: ignore[arg-type]

    def _report(self, senses: Senses | None, with_calibration: bool = False) -> protocol.Telemetry:
        shared = self._calibration if with_calibration else None
        return protocol.Telemetry(
            time.monotonic(),
            self._state(),
            senses,
            self._controlled(),
            self._uno.applied,
            shared,
            self._missing(),
            self._camera.size_px if self._camera else None,
        )

    def _missing(self) -> tuple[Part, ...]:
        if not (self._sensors and self._uno.wiring and self._uno.status):
            return ()
        lacks_camera = self._uno.wiring.robot.camera and not self._camera
        return (*self._sensors.missing(self._uno.status), *(("camera",) if lacks_camera else ()))

    def _send(self, peer: bytes, packet: protocol.Packet) -> None:
        self._socket.send_multipart((peer, protocol.encode(packet)))  # A full queue drops it.


def _is_fresh(stamp: float) -> bool:
    return 0 <= time.monotonic() - stamp <= STALE_S + REPORT_S
