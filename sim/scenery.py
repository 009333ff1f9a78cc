"""A world's things as shapes, for physics, the camera, viewers and laying out worlds alike."""

import itertools
import math

from schemas.shapes import Form, Shape
from schemas.sightings import MARKER_BAND_M, MARKER_DIAMETER_M
from schemas.world import Agent, Item, Point, World
from sim import textures

MAGENTA = (0.9, 0.05, 0.75)
FORMS: dict[str, Form] = {"cylinder": "cylinder", "ball": "sphere", "cube": "box"}


def fixed(world: World) -> list[Shape]:
    return [*walls(world), *markers(world), *map(agent, world.agents)]


def walls(world: World) -> list[Shape]:
    """A box for each straight stretch, longer by its thickness so that corners close."""
    return [
        Shape(
            "box",
            (math.hypot(x1 - x0, y1 - y0) + wall.thickness_m, wall.thickness_m, wall.height_m),
            ((x0 + x1) / 2, (y0 + y1) / 2, wall.height_m / 2),
            world.wall_colour,
            yaw_rad=math.atan2(y1 - y0, x1 - x0),
        )
        for wall in world.walls
        for (x0, y0), (x1, y1) in itertools.pairwise(wall.points)
    ]


def markers(world: World) -> list[Shape]:
    size = (MARKER_DIAMETER_M, MARKER_DIAMETER_M, MARKER_BAND_M)
    return [
        Shape("cylinder", size, (*place.at, (band + 0.5) * MARKER_BAND_M), colour)
        for place in world.places
        for band, colour in enumerate((place.colour, MAGENTA))
    ]


def agent(agent: Agent) -> Shape:
    return Shape(
        "cylinder",
        (agent.diameter_m, agent.diameter_m, agent.height_m),
        (*agent.at, agent.height_m / 2),
        yaw_rad=math.radians(agent.turned_deg),
        texture=textures.name_of(agent),
    )


def item(item: Item) -> Shape:
    """Where it starts."""
    height_m = item.width_m if item.shape == "ball" else item.height_m
    size = (item.width_m, item.width_m, height_m)
    return Shape(FORMS[item.shape], size, (*item.at, height_m / 2), item.colour)


def gap_m(shape: Shape, point: Point) -> float:
    """Over the floor, from a point to an upright shape; 0 inside it."""
    dx, dy = point[0] - shape.at_m[0], point[1] - shape.at_m[1]
    if shape.form != "box":
        return max(math.hypot(dx, dy) - shape.size_m[0] / 2, 0)
    cos, sin = math.cos(shape.yaw_rad), math.sin(shape.yaw_rad)
    along, across = abs(dx * cos + dy * sin), abs(dy * cos - dx * sin)
    return math.hypot(max(along - shape.size_m[0] / 2, 0), max(across - shape.size_m[1] / 2, 0))
