"""Finds room for an agent that a person drops into the running world."""

import cmath
import math

from msgspec.structs import replace

from schemas.phrase import Phrase
from schemas.world import MAX_COORDINATE_M, MAX_THINGS, Agent, Drop, Point, World
from sim import scenery, textures
from sim.physics import Physics

CLEAR_M = 0.02  # Left round a new agent.
AHEAD_M = (1.0, 0.8, 1.3, 0.6, 1.6, 0.45)  # From the camera, best first.
ASIDE = (0.0, 0.3, -0.3, 0.6, -0.6)  # Of the way from the middle of the picture to its side.


def place(drop: Drop, world: World, physics: Physics) -> Agent | Phrase:
    """The agent where it can stand, or why it cannot."""
    if drop.texture and drop.texture not in textures.PATTERNS:
        return Phrase("no existe ese patrón", "there is no such pattern")
    if len(world.agents) >= MAX_THINGS:
        return Phrase(f"el mundo ya tiene {MAX_THINGS} agentes", f"the world already has {MAX_THINGS} agents")
    if drop.at:
        agent = Agent(drop.kind, drop.at, drop.texture)
        return _objection(agent, world, physics) or agent
    for at in _spots_in_view(physics):
        if not _objection(agent := Agent(drop.kind, at, drop.texture), world, physics):
            return agent
    return Phrase("no hay piso libre frente al robot", "there is no free floor ahead of the robot")


def _spots_in_view(physics: Physics) -> list[Point]:
    if not (camera := physics.robot.camera):
        return []
    eye_m, half_rad = camera.height_m - physics.chassis.ride_height_m, math.radians(camera.field_deg) / 2
    spots = [cmath.rect(ahead_m, aside * half_rad) for ahead_m in AHEAD_M for aside in ASIDE]
    ends = [(spot.real, spot.imag, eye_m) for spot in spots]
    reaches = physics.cast_from_head((0, 0, eye_m), ends)
    return [physics.from_head(end) for end, reach in zip(ends, reaches, strict=True) if reach >= 1]


def _objection(agent: Agent, world: World, physics: Physics) -> Phrase:
    room_m = agent.diameter_m / 2 + CLEAR_M
    if not all(abs(along_m) <= MAX_COORDINATE_M for along_m in agent.at):
        return Phrase("ese punto queda fuera del mundo", "that point is outside the world")
    if any(math.dist(at, agent.at) < room_m + physics.base.half_width_m for at in physics.midline()):
        return Phrase("caería sobre el robot", "it would land on the robot")
    if any(scenery.gap_m(wall, agent.at) < room_m for wall in scenery.walls(world)):
        return Phrase("caería sobre una pared", "it would land on a wall")
    things = scenery.markers(world) + [scenery.agent(other) for other in world.agents]
    for item, (x, y, z, *_) in zip(world.objects, physics.object_frames(), strict=True):
        things.append(replace(scenery.item(item), at_m=(x, y, z)))
    if any(scenery.gap_m(thing, agent.at) < room_m for thing in things):
        return Phrase("ya hay algo en ese lugar", "something is already there")
    return Phrase()
