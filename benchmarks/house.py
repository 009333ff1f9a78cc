"""Errands in generated houses, through the whole graph: python -m benchmarks.house MISSION

It takes the options of `benchmarks.missions`.
"""

import math
import random
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from benchmarks import missions
from benchmarks.missions import Run
from benchmarks.simulated_runs import Timed
from schemas import things
from schemas.robots.files import load_description
from schemas.robots.kinds import chassis_of
from schemas.world import Item, Place, Point, Truth, Wall, World
from sim import house
from sim.floor_plan import FloorPlan

ERRAND_S, WALKING_S = 360, 600
NEAR_M = 0.4
DETOUR = 1.3
PATH_STEP = 5  # Of the truth's frames: half a second, over which a walker's sway adds little to its path.
OBJECTS, PLACES = ("el vaso", "la botella", "la pelota", "el cubo"), ("cocina", "sala", "puerta")
SENSES = "body.senses"
WATCHED = {"truths": {"every": "body.truth"}, "world": {"last": "body.scene", "field": "world"}}
MUG = Item("vaso", (0, 0), (0.05, 0.3, 0.95), width_m=0.08, height_m=0.095, mass_kg=0.25)
MUG_VOCABULARY = "version: 1\nobjects: {vaso: {width_m: 0.08, height_m: 0.095}}"
BESIDE_M = (0.03, 0.1)  # From an object's side to the wall.


def in_house(run: Run, say: list[str], seed: int) -> tuple[dict[str, Any], World, Timed]:
    """A run's summary, its house, and the ground truth at each frame."""
    summary, _ = run(say, "house", seed, summarise=WATCHED)
    truths = [(row["t_s"], msgspec.convert(row, Truth)) for row in summary["truths"]]
    return summary, msgspec.convert(summary["world"], World), truths


def errand(run: Run, seed: int) -> dict[str, Any]:
    """Delivers a thing that it must search for, goes back to the start, and brings the thing there."""
    words, place, back = OBJECTS[seed % 4], PLACES[seed % 3], ("regresa", "ven")[seed // 4 % 2]
    order = f"lleva {words} a la {place} y luego {back} y luego tráeme {words}"
    summary, world, truths = in_house(run, [order], seed)
    name = words.split()[1]
    ends_s = [command["end_s"] for command in summary["commands"] if command["outcome"] == "done"]
    delivery = _until(truths, ends_s[0] if ends_s else math.inf)[-1][1]
    is_delivered = bool(ends_s) and (name, place) in [
        (each.object, each.place) for each in delivery.delivered
    ]
    row: dict[str, Any] = {
        "delivered in time, with no collision": (
            is_delivered and ends_s[0] <= ERRAND_S and not delivery.collisions["wall"]
        ),
        "delivered": is_delivered,
        "seconds": ends_s[0] if is_delivered else None,
        "hit a wall in any of the three": summary["collisions"]["wall"] > 0,
        "failure": next((each["reason"] for each in summary["commands"] if each["outcome"] != "done"), None),
    }
    frame = 1 + [item.name for item in world.objects].index(name)
    back_m = brought_m = shortest_m = detour = None
    if len(ends_s) > 1:
        before = _until(truths, ends_s[1])
        here, thing = _at(before[-1][1]), before[-1][1].frames[frame][:2]
        back_m = math.dist(here, world.start.at)
    if len(ends_s) > 2:
        last = truths[-1][1]
        brought_m = max(math.dist(at, world.start.at) for at in (_at(last), last.frames[frame][:2]))
        base = chassis_of(load_description(run.keywords["settings"]["body.robot"])).base
        shortest_m = 2 * FloorPlan(world).shortest_m(here, thing, base.half_width_m, base.grip_m or 0.0)
        detour = _length_m(truths[len(before) :]) / shortest_m
    return row | {
        "back within 0.4 m": back_m is not None and back_m <= NEAR_M,
        "metres from the start": back_m,
        "brought within 0.4 m": brought_m is not None and brought_m <= NEAR_M,
        "metres of the robot or the thing from the start": brought_m,
        "within 1.3 times the shortest way": detour is not None and detour <= DETOUR,
        "times the shortest way": detour,
        "metres of the shortest way": shortest_m,
    }


def absent(run: Run, seed: int) -> dict[str, Any]:
    """Searches for a thing that is not there."""
    world = house.draw(things.load(), np.random.default_rng(seed))
    world = replace(world, objects=tuple(item for item in world.objects if item.name != "vaso"))
    summary, _ = run(["busca el vaso"], world, seed)
    return {
        "said that it had looked everywhere": "everywhere" in summary["commands"][0]["reason"],
        "hit a wall": summary["collisions"]["wall"] > 0,
        "seconds": summary["clock_s"],
    }


def roam(run: Run, seed: int) -> dict[str, Any]:
    """Explores for ten minutes, and then finds the start by its map."""
    summary, world, truths = in_house(run, ["explora", f"ven@{WALKING_S}"], seed)
    back_m = math.dist(_at(truths[-1][1]), world.start.at)
    return {
        "back within 0.4 m": back_m <= NEAR_M,
        "hit a wall": summary["collisions"]["wall"] > 0,
        "metres from the start": back_m,
        "metres walked": _length_m(truths),
    }


def mug(run: Run, seed: int) -> dict[str, Any]:
    """Carries a mug of 8 by 9.5 cm and 250 g across a room."""
    draw = random.Random(seed)
    item = replace(MUG, at=(draw.uniform(0.8, 1.6), draw.uniform(-0.8, 0.8)))
    room = Wall(((-1.5, -2), (2.5, -2), (2.5, 2), (-1.5, 2), (-1.5, -2)))
    place = Place("sala", (draw.uniform(-1, 0), draw.choice((-1.4, 1.4))), (1, 0.45, 0))
    world = World(1, (room,), objects=(item,), places=(place,))
    summary, messages = run(
        ["lleva el vaso a la sala"], world, seed, ports=[SENSES], vocabulary=MUG_VOCABULARY
    )
    return {
        "gripped": any(senses.gripping for _, senses in messages[SENSES]),
        "delivered": bool(summary["delivered"]) and summary["commands"][0]["outcome"] == "done",
        "hit a wall": summary["collisions"]["wall"] > 0,
    }


def beside(run: Run, seed: int) -> dict[str, Any]:
    """Grabs a glass that stands 3 to 10 cm from a wall, which is up to 75° from square to the robot."""
    draw = random.Random(seed)
    item = Item("vaso", (1.2, 0), MUG.colour, height_m=0.06)
    slant_deg = draw.uniform(-1, 1) * missions.STEEPEST_DEG
    gap_m = draw.uniform(*BESIDE_M) + (item.width_m + Wall(((0, 0), (0, 0))).thickness_m) / 2
    wall = missions.across(1.2 + gap_m / math.cos(math.radians(slant_deg)), slant_deg)
    summary, _ = run(["agarra el vaso"], World(1, (wall,), objects=(item,)), seed)
    is_held = summary["commands"][0]["outcome"] == "done"
    return {"held": is_held, "hit a wall": summary["collisions"]["wall"] > 0}


def _until(truths: Timed, end_s: float) -> Timed:
    return [each for each in truths if each[0] <= end_s]


def _at(truth: Truth) -> Point:
    return truth.pose.x_m, truth.pose.y_m


def _length_m(truths: Timed) -> float:
    return float(np.hypot(*np.diff([_at(truth) for _, truth in truths[::PATH_STEP]], axis=0).T).sum())


if __name__ == "__main__":
    missions.main({errand: 40, absent: 5, roam: 5, mug: 10, beside: 10}, __doc__)
