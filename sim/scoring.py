"""Keeps the score of a run from the simulator's ground truth."""

import math

from schemas.body import TICK_S
from schemas.world import Agent, Delivery, Truth, World
from sim.physics import Physics

REACHED_M = 0.25  # From the robot's front to an agent's surface.
SEPARATE_TOUCH_TICKS = round(1 / TICK_S)  # Touches less than a second apart are one collision.


class Scorer:
    """Counts collisions, agents reached and objects delivered."""

    def __init__(self, world: World, physics: Physics) -> None:
        self._world, self._physics = world, physics
        self._penalties = dict.fromkeys(physics.walls, "wall")
        self._agents: list[Agent] = []
        for agent, body in zip(world.agents, physics.agents, strict=True):
            self.admit(agent, body)
        self._collisions = {"wall": 0, "repulsive": 0}
        self._last_touch: dict[int, int] = {}
        self._ticks = 0
        self._reached: list[int] = []
        self._carried: set[int | None] = set()

    def admit(self, agent: Agent, body: int) -> None:
        """Scores one more agent."""
        self._agents.append(agent)
        if agent.kind == "repulsive":
            self._penalties[body] = "repulsive"

    def watch(self) -> None:
        """Call it once a tick."""
        self._ticks += 1
        self._carried |= self._physics.gripped
        for body in self._penalties.keys() & self._physics.touched:
            if self._ticks - self._last_touch.get(body, -SEPARATE_TOUCH_TICKS) >= SEPARATE_TOUCH_TICKS:
                self._collisions[self._penalties[body]] += 1
            self._last_touch[body] = self._ticks

    def truth(self) -> Truth:
        """An object is delivered while it lies in a place, after the robot has held it and let it go."""
        physics, world, robot = self._physics, self._world, self._physics.robot
        tips = physics.tips()
        for index, agent in enumerate(self._agents):
            if math.dist(tips, agent.at) - agent.diameter_m / 2 < REACHED_M and index not in self._reached:
                self._reached.append(index)
        frames = physics.object_frames()
        delivered = tuple(
            Delivery(item.name, place.name)
            for item, body, frame in zip(world.objects, physics.objects, frames, strict=True)
            if body in self._carried - physics.gripped and not physics.mandibles_shut_on(frame)
            for place in world.places
            if math.dist(frame[:2], place.at) <= place.radius_m
        )
        return Truth(
            physics.pose(),
            round(robot.length_m, 6),
            dict(self._collisions),
            tuple(self._agents[index].kind for index in self._reached),
            delivered,
            tuple(physics.angles_rad),
            (physics.head, *frames),
        )
