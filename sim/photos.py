"""Photographs an agent with the simulated head camera, to teach it or to test on it."""

import math
from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from schemas.description import Camera
from schemas.world import Agent, Wall
from sim import frames, random_world
from sim.camera import HeadCamera
from sim.renderer import Renderer

DISTANCE_M = (0.3, 1.5)  # From the camera to the agent's centre.
ROOM_M = (1.7, 3.5)  # From the agent to each wall.
TILT_DEG = 1.5  # The camera's rocking, as a standard deviation.
MAST_M = 0.045  # The camera rocks about a point this far below it, as on the millipede.
EDGE_DEG = 2.0  # Kept between the agent and the picture's side.
VIEWS_PER_ROOM = 4  # Each room has its own size, colours and light.


def photograph(
    texture: str, count: int, lens: Camera, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, float, float]]:
    """RGB views from any side, in varied rooms and light, each with the agent's distance and bearing."""
    for first in range(0, count, VIEWS_PER_ROOM):
        x0, y0, x1, y1 = (rng.uniform(*ROOM_M, 4) * (-1, -1, 1, 1)).tolist()
        agent = Agent("neutral", (0, 0), texture)
        walls = (Wall(((x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0))),)
        renderer = Renderer(replace(random_world.draw_looks(rng), walls=walls, agents=(agent,)))
        camera = HeadCamera(lens, lens.height_m - MAST_M, renderer, rng)
        for _ in range(min(VIEWS_PER_ROOM, count - first)):
            distance_m, side = rng.uniform(*DISTANCE_M), rng.uniform(0, math.tau)
            half_deg = math.degrees(math.asin(agent.diameter_m / 2 / distance_m))
            bearing_deg = rng.uniform(-1, 1) * max(lens.field_deg / 2 - half_deg - EDGE_DEG, 0)
            angles = (*np.radians(rng.normal(0, TILT_DEG, 2)), side + math.pi - math.radians(bearing_deg))
            at = (distance_m * math.cos(side), distance_m * math.sin(side), lens.height_m - MAST_M)
            yield camera.capture(frames.turned(at, *angles)), distance_m, bearing_deg
