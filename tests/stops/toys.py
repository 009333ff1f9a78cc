"""A body that can be watched, and actors as a user might write them, with no thought for stops or faults."""

import math

from graph import Actor, Output
from schemas.body import TICK_S, Drive, Neurons, Senses, Targets
from schemas.command import Command
from schemas.description import Description
from schemas.evidence import Candidate, Evidence
from schemas.message import Message, to_ns
from sim.actor import SimBody


class Posture(Message, frozen=True):
    centre_m: tuple[float, float]
    targets_rad: tuple[float, ...]


class WatchedBody(SimBody):
    """Also tells, at every tick, where it is and what its motors were last told."""

    posture = Output(Posture)

    def _tick(self):
        super()._tick()
        physics = self._simulation.physics
        pose = physics.pose()
        self.posture.send(Posture((pose.x_m, pose.y_m), tuple(physics.motors.targets.tolist())))


class Circler(Actor):
    drive = Output(Drive)

    def on_senses(self, senses: Senses):
        self.drive.send(Drive(speed_m_s=0.2, turn_rad_s=0.3))


class Cautious(Actor):
    drive = Output(Drive)

    def on_wanted(self, drive: Drive):
        self.drive.send(Drive(min(drive.speed_m_s, 0.2), drive.turn_rad_s))


class FailingDriver(Actor):
    """Fails for a second, and then drives on as if nothing had happened."""

    fault: str = ""
    drive = Output(Drive)

    def on_senses(self, senses: Senses):
        is_failing = 1 <= self.now_s < 2
        if not (is_failing and self.fault == "falls_silent"):
            self.drive.send(Drive(speed_m_s=0.2, stale=is_failing))


class SineGait(Actor):
    targets = Output(Targets)
    neurons = Output(Neurons)

    def start(self):
        self.joints, self.walking = [], False
        self.every(TICK_S, self.tick)

    def on_description(self, robot: Description):
        self.joints = [joint.name.split("_") for joint in robot.joints()]

    def on_drive(self, drive: Drive):
        self.walking = drive.moves

    def tick(self):
        if self.joints:
            self.targets.send(Targets(tuple(self.walking * self.angle_rad(*name) for name in self.joints)))

    def angle_rad(self, kind, place, side=""):
        if kind not in ("swing", "lift"):
            return 0.0
        phase = (
            2 * math.pi * 2 * self.now_s + 1.2 * int(place) + math.pi * (side == "left")
        )  # Or it would hop.
        return 0.5 * math.sin(phase) if kind == "swing" else max(0.0, 0.4 * math.cos(phase))


class Roller(Actor):
    """Goes on with its last drive, even a stale one."""

    targets = Output(Targets)

    def start(self):
        self.speed_rad_s = 0.0
        self.every(TICK_S, self.tick)

    def on_description(self, robot: Description):
        pass

    def on_drive(self, drive: Drive):
        self.speed_rad_s = 10.0 if drive.moves else self.speed_rad_s

    def tick(self):
        self.targets.send(Targets((0.0, 0.0), wheels_rad_s=(self.speed_rad_s, self.speed_rad_s)))


class LateRecogniser(Actor):
    """Reports each of `heard`: when it arrives, when it was said, and its action."""

    heard: list[tuple[float, float, str]] = []  # noqa: RUF012
    evidence = Output(Evidence)

    def start(self):
        self.coming = sorted(self.heard)
        self.wait()

    def wait(self):
        if self.coming:
            self.at(to_ns(self.coming[0][0]), self.report)

    def report(self):
        _, said_s, action = self.coming.pop(0)
        candidates = (Candidate((Command(action),), 0.99),)
        self.evidence.send(Evidence("speech", to_ns(said_s - 0.3), candidates), to_ns(said_s))
        self.wait()
