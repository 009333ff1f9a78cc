"""A world's things as shapes, for physics, the camera, viewers and laying out worlds alike."""

import cmath
import itertools
import math
from collections.abc import Iterator

from schemas.shapes import Form, Shape
from schemas.sightings import MARKER_BAND_M, MARKER_DIAMETER_M
from schemas.world import Agent, Colour, Furniture, Item, Point, Wall, World
from sim import terrain, textures

MAGENTA = (0.9, 0.05, 0.75)
FORMS: dict[str, Form] = {"cylinder": "cylinder", "ball": "sphere", "cube": "box"}


def fixed(world: World) -> list[Shape]:
    return [*walls(world), *markers(world), *map(agent, world.agents), *terrain.stairs(world)]


def walls(world: World) -> list[Shape]:
    """A box for each straight stretch of wall, and for each piece of furniture."""
    stretches = [stretch for wall in world.walls for stretch in _stretches(wall, world.wall_colour)]
    return [*stretches, *map(_furniture, world.furniture)]


def _stretches(wall: Wall, colour: Colour) -> Iterator[Shape]:
    """Where two meet, each is longer by half its thickness, so that the corner closes."""
    points = [complex(*point) for point in wall.points]
    is_closed = points[0] == points[-1]
    for index, (start, end) in enumerate(itertools.pairwise(points)):
        yaw_rad = cmath.phase(end - start)
        overlap = cmath.rect(wall.thickness_m / 2, yaw_rad)
        if is_closed or index > 0:
            start -= overlap
        if is_closed or index < len(points) - 2:
            end += overlap
        middle, size_m = (start + end) / 2, (abs(end - start), wall.thickness_m, wall.height_m)
        yield Shape("box", size_m, (middle.real, middle.imag, wall.height_m / 2), colour, yaw_rad=yaw_rad)


def _furniture(piece: Furniture) -> Shape:
    size_m, at_m = (*piece.size_m, piece.height_m), (*piece.at, piece.height_m / 2)
    return Shape("box", size_m, at_m, piece.colour, yaw_rad=math.radians(piece.turned_deg))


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


def corners(box: Shape) -> list[complex]:
    """Of an upright box on the floor, counter-clockwise, as x + iy."""
    centre, (length_m, width_m, _) = complex(*box.at_m[:2]), box.size_m
    signs = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    return [centre + complex(x * length_m, y * width_m) * cmath.rect(0.5, box.yaw_rad) for x, y in signs]
