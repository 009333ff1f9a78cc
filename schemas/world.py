"""A simulated world, as its file gives it, and the simulator's ground truth about it."""

import functools
import re
import unicodedata
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from schemas.message import Message
from schemas.shapes import Shape
from schemas.sightings import AGENT_DIAMETER_M, Valence

MAX_THINGS = 200  # Of each sort. Every one is drawn in every frame.
MAX_COORDINATE_M = 100
TILE_M = 0.5  # Of the floor.
ACCENT = re.compile("(?<!n)\u0303|[\u0300-\u0302\u0304-\u036f]")  # In decomposed text.

Coordinate = Annotated[float, Meta(ge=-MAX_COORDINATE_M, le=MAX_COORDINATE_M)]
Point = tuple[Coordinate, Coordinate]
Size = Annotated[float, Meta(ge=0.005, le=3)]
Degrees = Annotated[float, Meta(ge=-360, le=360)]
Fraction = Annotated[float, Meta(ge=0, le=1)]
Colour = tuple[Fraction, Fraction, Fraction]


@functools.lru_cache(MAX_THINGS)
def plain_name(name: str) -> str:
    """Without capitals or accents, so that "Recámara" and "recamara" are one place. An ñ is no accent."""
    letters = unicodedata.normalize("NFD", name.casefold())
    return ACCENT.sub("", letters)


class Wall(msgspec.Struct, frozen=True):
    """Straight stretches through each of `points` in turn. A low, thick one is a step."""

    points: Annotated[tuple[Point, ...], Meta(min_length=2, max_length=MAX_THINGS)]
    height_m: Size = 0.5
    thickness_m: Size = 0.06


class Furniture(msgspec.Struct, frozen=True):
    """A box that stands on the floor, with its centre `at`."""

    at: Point
    size_m: tuple[Size, Size]
    """Along x and along y, before it is turned."""
    height_m: Size = 0.45
    turned_deg: Degrees = 0.0
    colour: Colour = (0.42, 0.34, 0.28)


class Start(msgspec.Struct, frozen=True):
    """Where the robot's centre is at first. `heading_deg` is counter-clockwise from x."""

    at: Point = (0.0, 0.0)
    heading_deg: Degrees = 0.0


class Agent(msgspec.Struct, frozen=True):
    """A textured cylinder. `kind` is only for scoring: the robot goes by what it was taught."""

    kind: Valence
    at: Point
    texture: str = ""
    """A pattern's name or a picture file; by default the pattern that the robot knows as `kind`."""
    diameter_m: Size = AGENT_DIAMETER_M
    height_m: Size = 0.32
    turned_deg: float = 0.0


class Item(msgspec.Struct, frozen=True):
    """A light object that the mandibles can hold."""

    name: str
    at: Point
    colour: Colour
    shape: Literal["cylinder", "ball", "cube"] = "cylinder"
    width_m: Size = 0.05
    height_m: Size = 0.05
    mass_kg: Annotated[float, Meta(ge=0.001, le=5)] = 0.015


class Place(msgspec.Struct, frozen=True):
    """The floor within `radius_m` of a marker: a post with a magenta band over a band of `colour`."""

    name: str
    at: Point
    colour: Colour
    radius_m: Size = 0.6


class Light(msgspec.Struct, frozen=True):
    """One distant lamp. `from_deg` is counter-clockwise from x."""

    brightness: Annotated[float, Meta(ge=0, le=2)] = 1.0
    from_deg: float = 130.0


class Floor(msgspec.Struct, frozen=True):
    """It is chequered, and its dark tiles are darker by `tile_contrast`."""

    colour: Colour = (0.72, 0.68, 0.6)
    tile_contrast: Fraction = 0.08


Slope = Annotated[float, Meta(ge=-45, le=45)]
Rise = Annotated[float, Meta(ge=0, le=0.2)]


class Terrain(msgspec.Struct, frozen=True):
    """The lie of the floor. Everything in the world tilts with it, and positions are measured along it."""

    slope_deg: Slope = 0.0
    """Positive rises along x."""
    roughness_m: Rise = 0.0
    """The floor is of 10 cm blocks, whose heights the seed draws from 0 to this."""
    step_m: Rise = 0.0
    """The rise of each step of a stair that climbs along x, from 0.8 m ahead of the start."""
    tread_m: Size = 0.6
    """From one step to the next."""


class World(msgspec.Struct, frozen=True):
    """Unless `start` says otherwise, the robot is at (0, 0), facing along x, with y to its left."""

    version: Literal[1]
    walls: Annotated[tuple[Wall, ...], Meta(max_length=MAX_THINGS)] = ()
    agents: Annotated[tuple[Agent, ...], Meta(max_length=MAX_THINGS)] = ()
    objects: Annotated[tuple[Item, ...], Meta(max_length=MAX_THINGS)] = ()
    places: Annotated[tuple[Place, ...], Meta(max_length=MAX_THINGS)] = ()
    scatter_m: Annotated[float, Meta(ge=0, le=3)] = 0.0
    """The seed moves each object by up to this much along x and along y."""
    wall_colour: Colour = (0.86, 0.85, 0.82)
    floor: Floor = Floor()
    light: Light = Light()
    furniture: Annotated[tuple[Furniture, ...], Meta(max_length=MAX_THINGS)] = ()
    start: Start = Start()
    terrain: Terrain = Terrain()


class Drop(Message, frozen=True):
    """A request to put an agent into the running world. The body answers with a `Taken`."""

    kind: Valence
    texture: str = ""
    """One of `Scene.patterns`; by default the one that the robot knows as `kind`."""
    at: tuple[float, float] | None = None
    """By default on free floor, in view ahead of the robot."""

    def describe(self) -> str:
        return f"drop an agent: {self.kind} {self.texture}".strip()


class Scene(Message, frozen=True):
    """What a viewer needs to draw the world. `Truth` moves its objects."""

    queue = "latest"
    display = True
    retained = True

    world: World
    """For its floor and light, and the names and kinds of its things."""
    fixed: tuple[Shape, ...]
    """Walls, markers and agents."""
    objects: tuple[Shape, ...]
    """Where each of `world.objects` starts. After that its centre is at its one of `Truth.frames[1:]`."""
    textures: dict[str, bytes]
    """PNG pictures, by the names that the shapes give."""
    patterns: dict[str, Valence | None]
    """What a `Drop` may wear, and the kind that the robot comes knowing each as."""
    swatches: dict[str, bytes] = msgspec.field(default_factory=dict)
    """A small PNG picture of each of those patterns."""

    def describe(self) -> str:
        return f"a world of {len(self.world.walls)} walls and {len(self.world.agents)} agents"


class Pose(msgspec.Struct, frozen=True):
    """On the floor, in the world's coordinates. The heading is counter-clockwise from x."""

    x_m: float
    y_m: float
    heading_deg: float


class Delivery(msgspec.Struct, frozen=True):
    """An object that the robot has left in a place."""

    object: str
    place: str


class Truth(Message, frozen=True):
    """For scoring and display alone: the real robot knows none of it."""

    queue = "latest"

    pose: Pose
    """Of the body's centre."""
    body_length_m: float
    collisions: dict[str, int]
    """Separate touches of a `wall` and of a `repulsive` agent."""
    reached: tuple[Valence, ...]
    """The kind of each agent that the mandibles have come near, in order."""
    delivered: tuple[Delivery, ...]
    angles_rad: tuple[float, ...]
    """Of the joints, in the order of `Description.joints`."""
    frames: tuple[tuple[float, ...], ...]
    """Position and quaternion (x, y, z, then x, y, z, w) of the head, then of each object."""

    def describe(self) -> str:
        return f"at ({self.pose.x_m:.2f}, {self.pose.y_m:.2f}) m, heading {self.pose.heading_deg:.0f}°"
