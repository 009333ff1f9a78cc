"""The simulated body, which also tells where it and its joints are at every tick."""

from graph import Output
from schemas.message import Message
from sim.actor import SimBody


class Posture(Message, frozen=True):
    centre_m: tuple[float, float]
    angles_rad: tuple[float, ...]


class WatchedBody(SimBody):
    posture = Output(Posture)

    def _tick(self) -> None:
        super()._tick()
        physics = self._simulation.physics
        pose = physics.pose()
        self.posture.send(Posture((pose.x_m, pose.y_m), tuple(physics.angles_rad)))
