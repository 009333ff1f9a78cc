"""The ROS 2 body: the simulated one's ports, over a base's topics."""

import importlib.util
import os
import re
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from functools import partial
from pathlib import Path

from graph import File
from graph.processes import DETACHED
from hw.real_body import RealBody
from hw.ros2 import protocol
from hw.ros2.protocol import Arm, Found, Packet, Picture, Refused, Settings, Telemetry, Velocity
from schemas.body import TICK_S, Targets
from schemas.description import Description
from schemas.errors import InputError, RunError
from schemas.hardware import PARTS, Arming, lacking
from schemas.media import Image
from schemas.robots.files import load_description
from schemas.robots.wheeled import WheeledChassis

ROOT = Path(__file__).parents[2]
BRIDGE = [sys.executable, "-m", "hw.ros2.bridge"]
LAST_DOMAIN = 232  # The ports of a later one would pass 65535.
NAME = re.compile(r"/?([A-Za-z_]\w{0,99}(/|$)){0,20}", re.ASCII)
END_S = 10.0  # The bridge takes a few seconds at most to stop the base.


class Ros2Body(RealBody):
    """Any ROS 2 base that takes `cmd_vel`. It keeps the stop rule, and its bridge does the rest."""

    robot: File = "turtlebot"
    arm: bool = False
    domain: int | None = None
    """By default `ROS_DOMAIN_ID`, or 0."""
    peers: list[str] = []  # noqa: RUF012
    """Other computers on which to look for the base."""
    interface: str = ""
    """A network interface on which to look for it, by multicast."""
    namespace: str = ""
    cmd_vel_topic: str = ""
    odom_topic: str = ""
    scan_topic: str = ""
    camera_topic: str = ""

    def validate_setup(self, senders: object) -> None:
        self._settings()

    def prepare(self) -> dict[str, str]:
        if not importlib.util.find_spec("cyclonedds"):
            raise InputError(
                '--body ros2 needs the extra "milpies[ros2]". In a checkout, run: pip install ".[ros2]"'
            )
        return {}

    def start(self) -> None:
        settings = self._settings()
        robot = self._start_bridge(settings)
        assert robot.wheels
        self._chassis = WheeledChassis(robot, robot.wheels)
        missing = [part for part in PARTS if getattr(settings.robot, part) and not getattr(robot, part)]
        self._embody(robot, lacking(missing))
        self._velocity = Velocity()
        self._last_word = ""
        self._reader = threading.Thread(target=self._read_bridge, daemon=True)
        self._reader.start()
        self._arms_itself = self.arm and not self.now_ns  # After a restart, a person must arm it.
        self.at(0, self._begin)

    def stop(self) -> None:
        """The bridge sends zero as its input closes."""
        assert self._bridge.stdin
        with suppress(OSError):
            self._bridge.stdin.close()
        self._reader.join(END_S)
        self._bridge.kill()
        self._bridge.wait()
        if self._last_word:
            raise RunError(self._last_word)

    def on_targets(self, targets: Targets) -> None:
        targets.check(servos=0)
        if self._latch.admits(targets, self.envelope, self.now_ns):
            self._move(targets)

    def on_arming(self, arming: Arming) -> None:
        self._tell(Arm(arming.armed))

    def _settings(self) -> Settings:
        robot = load_description(self.robot)
        if not robot.wheels:
            raise InputError(
                f'--body ros2 drives a base by its velocity, and "{self.robot or "millipede"}" has legs. '
                'Leave out --robot, or give a file with "extends: turtlebot".'
            )
        names = self.namespace, self.cmd_vel_topic, self.odom_topic, self.scan_topic, self.camera_topic
        for name in names:
            if not NAME.fullmatch(name):
                raise InputError(f'"{name}" is no ROS 2 name, such as "odom" or "/robot_1/odom".')
        domain = os.environ.get("ROS_DOMAIN_ID") or "0" if self.domain is None else str(self.domain)
        if not re.fullmatch("[0-9]{1,3}", domain) or int(domain) > LAST_DOMAIN:
            source = "ROS_DOMAIN_ID" if self.domain is None else "The ROS 2 domain"
            raise InputError(f'{source} must be from 0 to {LAST_DOMAIN}, not "{domain}".')
        return Settings(robot, int(domain), tuple(self.peers), self.interface, *names)

    def _start_bridge(self, settings: Settings) -> Description:
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self._bridge = subprocess.Popen(
            BRIDGE,
            cwd=ROOT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._errors,
            **DETACHED,
        )
        assert self._bridge.stdout
        self._tell(settings)
        if isinstance(answer := protocol.read(self._bridge.stdout), Found):
            return answer.robot
        self._bridge.communicate(timeout=END_S)
        raise InputError(answer.problem) if answer else self._bridge_failure()

    def _begin(self) -> None:
        self.description.send(self._robot)
        self._tell(Arm(self._arms_itself))
        self.every(TICK_S, self._tick)

    def _tick(self) -> None:
        self._check_armed()
        if resting := self._latch.tick(self.now_ns):
            self._move(resting)
        else:
            self._tell(self._velocity)

    def _move(self, targets: Targets) -> None:
        """Wheels that are asked for more than their top speed are slowed along the same curve."""
        wheels, (left, right) = self._chassis.wheels, targets.wheels_rad_s
        to_m_s = wheels.diameter_m / 2 * wheels.speed_rad_s / max(abs(left), abs(right), wheels.speed_rad_s)
        velocity = Velocity(
            to_m_s * (left + right) / 2, to_m_s * (right - left) / (2 * self._chassis.half_track_m)
        )
        self._velocity = velocity if self._is_armed else Velocity()
        self._tell(self._velocity)

    def _tell(self, packet: Packet) -> None:
        assert self._bridge.stdin
        with suppress(OSError):  # The reader reports a bridge that has ended.
            protocol.write(self._bridge.stdin, packet)

    def _read_bridge(self) -> None:
        assert self._bridge.stdout and self._bridge.stdin
        while packet := protocol.read(self._bridge.stdout):
            if isinstance(packet, Refused):
                self._last_word = packet.problem
            else:
                self.post(partial(self._take, packet, self.read_clock_ns()))
        if not self._bridge.stdin.closed:
            self.post(self._fail)

    def _take(self, packet: Telemetry | Picture, heard_ns: int) -> None:
        if isinstance(packet, Picture):
            if camera := self._robot.camera:
                self.camera.send(Image(camera.width_px, camera.height_px, memoryview(packet.rgb)), heard_ns)
            return
        if self._announce(packet.state):
            self._velocity = Velocity()
        self._sense(packet.senses, heard_ns)

    def _fail(self) -> None:
        raise self._bridge_failure()

    def _bridge_failure(self) -> RunError:
        self._errors.seek(0)
        details = self._errors.read().decode(errors="replace")
        return RunError(
            f"The bridge to ROS 2 has ended. If the base moves, switch it off.\n{details}".strip()
        )
