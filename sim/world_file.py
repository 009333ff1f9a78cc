"""Finds a world by name or file, and lets the seed vary it."""

import cmath
import math
from collections import ChainMap
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from schemas import documents, overlays, referred, things
from schemas.base import MobileBase
from schemas.documents import Node
from schemas.errors import InputError, suggest
from schemas.world import Agent, World, plain_name
from sim import scenery, textures

BUNDLED = Path(__file__).with_name("worlds")
GENERATED = RANDOM, HOUSE = "random", "house"
START_POINTS = 32  # Along the robot, at which there must be room for it: two for each of 16 segments.
MAX_STRETCHES = 1000  # Of wall. Every one is drawn in every frame.


def read_world(name: str, base: MobileBase, vocabulary: str) -> World:
    """A bundled world or a file, checked. A thing with no colour is as `vocabulary` has it."""
    bundled = {path.stem: path for path in BUNDLED.glob("*.yaml")}
    path = bundled.get(name, Path(name))
    if not path.exists():
        hint = "" if path.suffix else f" {suggest(name, [*bundled, *GENERATED])}"
        raise InputError(f'There is no world or file "{name}".{hint}')
    node = overlays.read(path, "world", bundled)
    _fill_in_things(node, [things.read(vocabulary), things.read()])
    world: World = documents.convert(node, World, "the file")
    _check_start(world, base, path)
    agents = map(_with_picture_found, world.agents, node.child("agents").items())
    return replace(world, agents=tuple(agents))


def _with_picture_found(agent: Agent, given: Node) -> Agent:
    if textures.name_of(agent) in textures.PATTERNS:
        return agent
    if not (picture := referred.resolve(given.folder / "world", agent.texture)).is_file():
        hint = suggest(agent.texture, textures.PATTERNS)
        raise given.at("texture").error(f'the texture "{agent.texture}" is no pattern or file. {hint}')
    return replace(agent, texture=str(picture))


def load_world(name: str, base: MobileBase, rng: np.random.Generator, vocabulary: str = "") -> World:
    """The world of one run, whose pictures can all be read."""
    if name == RANDOM:
        from sim import random_world

        return random_world.draw(base, rng)
    if name == HOUSE:
        from sim import house

        return house.draw(things.load(vocabulary), rng)
    world = read_world(name, base, vocabulary)
    for texture in dict.fromkeys(map(textures.name_of, world.agents)):
        textures.paint(texture)
    shifts = rng.uniform(-world.scatter_m, world.scatter_m, (len(world.objects), 2)).tolist()
    objects = tuple(
        replace(item, at=(item.at[0] + dx, item.at[1] + dy))
        for item, (dx, dy) in zip(world.objects, shifts, strict=True)
    )
    return replace(world, objects=objects)


def _fill_in_things(world: Node, vocabularies: list[Node]) -> None:
    """A world keeps a bundled thing that the user's vocabulary has removed."""
    for section in things.SECTIONS:
        known = ChainMap(*(vocabulary.child(section).entries() for vocabulary in vocabularies))
        spellings = {plain_name(str(name)): name for name in known}
        for thing in world.child(section).items():
            if not thing.child("colour").value and isinstance(name := thing.child("name").value, str):
                if (name := spellings.get(plain_name(name), name)) not in known:
                    raise thing.error(
                        f'"{name}" needs a "colour", as no vocabulary has it. {suggest(name, known)}'
                    )
                for key in known[name].entries().keys() - {"words"}:
                    thing.entries().setdefault(key, known[name].child(key))


def _check_start(world: World, base: MobileBase, path: Path) -> None:
    if (stretches := sum(len(wall.points) - 1 for wall in world.walls)) > MAX_STRETCHES:
        raise InputError(f"{path}: has {stretches} stretches of wall; the limit is {MAX_STRETCHES}.")
    solids = scenery.fixed(world)
    back_m, front_m = base.half_width_m - base.back_m, base.front_m - base.half_width_m
    (x_m, y_m), ahead = world.start.at, cmath.rect(1, math.radians(world.start.heading_deg))
    for at in complex(x_m, y_m) + ahead * np.linspace(back_m, front_m, START_POINTS):
        if any(scenery.gap_m(solid, (at.real, at.imag)) < base.half_width_m for solid in solids):
            raise InputError(
                f"{path}: a wall, agent, marker or piece of furniture stands where the robot starts, which "
                f"is from {base.back_m:.2f} m behind ({x_m:g}, {y_m:g}) to {base.front_m:.2f} m ahead of it. "
                'Move it, or give another "start".'
            )
