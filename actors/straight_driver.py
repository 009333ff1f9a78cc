"""The driver of the graph `gait`."""

import math
from typing import Annotated

from msgspec import Meta

from graph.actor import Actor, Output
from schemas.body import Drive, Senses, towards
from schemas.description import Description
from schemas.robots.kinds import chassis_of

PERIOD_S = 0.04  # As often as decision drives.
STEERING_PER_S = 2.0  # The turn that is asked for each radian off course. Harder, it would answer every sway.
MOST_TURN_SHARE = 0.4  # Of an ordinary pivot.


class StraightDriver(Actor):
    """Asks for one speed for ever, and keeps the heading that the robot began with."""

    speed_m_s: Annotated[float, Meta(ge=-5, le=5)] | None = None
    """Unless it is set, the body's ordinary pace."""
    height: Annotated[float, Meta(ge=-1, le=1)] = 0.0
    """Of the stance."""
    steers: bool = True
    """By the IMU. Otherwise a lopsided gait walks in a curve."""

    drive = Output(Drive)

    def start(self) -> None:
        self._heading_deg = 0.0

    def on_description(self, robot: Description) -> None:
        self._base = chassis_of(robot).base
        self.every(PERIOD_S, self._drive)

    def on_senses(self, senses: Senses) -> None:
        self._heading_deg = senses.heading_deg or 0.0

    def _drive(self) -> None:
        speed_m_s = self._base.speeds_m_s["ordinary"] if self.speed_m_s is None else self.speed_m_s
        wanted_rad_s = -STEERING_PER_S * math.radians(self._heading_deg) if self.steers and speed_m_s else 0.0
        turn_rad_s = towards(0.0, wanted_rad_s, MOST_TURN_SHARE * self._base.turn_rad_s)
        self.drive.send(Drive(speed_m_s, turn_rad_s, height=self.height))
