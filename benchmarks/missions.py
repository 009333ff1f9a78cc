"""Exploring, errands and walls, through the whole graph: python -m benchmarks.missions MISSION

Each run is appended to --results as it ends, and a later call takes up where that file stops.
"""

import argparse
import cmath
import json
import math
import random
import statistics
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from benchmarks.simulated_runs import Timed, simulate
from schemas.world import Wall, World
from sim.random_world import draw_looks

FIRST_SEED = 10000  # Tuning used seeds below this.
EXPLORE_S = 120
ERRAND_S = 300
CORRIDOR_S = 12
GLANCING_S = 30  # A car stops to look to each side.
STEEPEST_DEG = 75  # From head-on.
PACES = ("", "rápido", "despacio")
Run = partial[tuple[dict[str, Any], dict[str, Timed]]]
ACTIVITY = "decision.activity"


def explore(run: Run, seed: int) -> dict[str, Any]:
    summary, messages = run(["explora"], "random", seed, EXPLORE_S, [ACTIVITY])
    reached = "attractive" in summary["reached"]
    return {"reached an attractive agent": reached, **_mishaps(summary, messages)}


def errand(run: Run, seed: int) -> dict[str, Any]:
    """The run ends when the robot has finished or given up."""
    summary, messages = run(["lleva el vaso a la cocina"], "home", seed, ports=[ACTIVITY])
    delivered, seconds = {"object": "vaso", "place": "cocina"} in summary["delivered"], summary["clock_s"]
    return {"delivered": delivered and seconds <= ERRAND_S, **_mishaps(summary, messages), "seconds": seconds}


def wall(run: Run, seed: int) -> dict[str, Any]:
    """Walks at a plain wall from any angle and at any pace."""
    draw = random.Random(seed)
    world = World(1, (across(draw.uniform(1, 2), draw.uniform(-1, 1) * STEEPEST_DEG),))
    summary, messages = run([f"avanza {PACES[seed % 3]}"], world, seed, GLANCING_S, [ACTIVITY])
    return {"stopped for it": "blocked" in _last_note(messages), **_mishaps(summary, messages)}


def backing(run: Run, seed: int) -> dict[str, Any]:
    """Turns its back on a wall within range, and walks at it."""
    draw = random.Random(seed)
    world = World(1, (across(draw.uniform(0.8, 2), draw.uniform(-30, 30)),))
    order = f"da media vuelta y luego retrocede tres metros {PACES[seed % 3]}"
    summary, messages = run([order], world, seed, ports=[ACTIVITY])
    return {"stopped for it": "blocked" in _last_note(messages), **_mishaps(summary, messages)}


def kerb(run: Run, seed: int) -> dict[str, Any]:
    """Walks at something too high to climb and too low for the ranges, in any light."""
    draw = random.Random(seed)
    low = across(
        draw.uniform(0.6, 1), draw.uniform(-30, 30), draw.uniform(0.05, 0.08), draw.uniform(0.02, 0.3)
    )
    world = replace(draw_looks(np.random.default_rng(seed)), walls=(low,))
    _, messages = run([f"avanza {PACES[seed % 3]}"], world, seed, GLANCING_S, [ACTIVITY])
    return {"stopped and said why": _felt_held(messages) or "blocked" in _last_note(messages)}


def corridor(run: Run, seed: int) -> dict[str, Any]:
    """Nothing is in the way, and the ranges never change. Every other floor is plain."""
    draw, looks = random.Random(seed), draw_looks(np.random.default_rng(seed))
    sides = (draw.uniform(0.25, 0.9), -draw.uniform(0.25, 0.9))
    floor = replace(looks.floor, tile_contrast=draw.random() * (seed % 2))
    world = replace(looks, walls=tuple(Wall(((-1, y_m), (30, y_m))) for y_m in sides), floor=floor)
    return _mishaps(*run([f"avanza {PACES[seed % 3]}"], world, seed, CORRIDOR_S, [ACTIVITY]))


def across(crossing_m: float, slant_deg: float, *size_m: float) -> Wall:
    """A long wall that crosses the x axis there."""
    along = cmath.rect(10, math.radians(90 + slant_deg))
    return Wall(tuple((end.real, end.imag) for end in (crossing_m - along, crossing_m + along)), *size_m)


def _last_note(messages: dict[str, Timed]) -> str:
    return messages[ACTIVITY][-1][1].note.en


def _felt_held(messages: dict[str, Timed]) -> bool:
    return "something low" in _last_note(messages) or "something unseen" in _last_note(messages)


def _mishaps(summary: dict[str, Any], messages: dict[str, Timed]) -> dict[str, bool]:
    return {
        "hit a wall": summary["collisions"]["wall"] > 0,
        "touched a repulsive agent": summary["collisions"]["repulsive"] > 0,
        "thought that it was held": _felt_held(messages),
    }


def main(counts: dict[Callable[[Run, int], dict[str, Any]], int], about: str) -> None:
    """`counts` gives each mission's usual number of runs."""
    missions = {mission.__name__: (mission, count) for mission, count in counts.items()}
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("mission", choices=missions)
    parser.add_argument("--robot", default="millipede")
    parser.add_argument("--count", type=int)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--results", type=Path)
    options = parser.parse_args()
    mission, count = missions[options.mission]
    lines = options.results.read_text().splitlines() if options.results and options.results.exists() else []
    name = f"{Path(parser.prog).stem} {options.mission} {options.robot}"  # `house` has an errand too.
    done = {row.pop("seed"): row for row in map(json.loads, lines) if row.pop("mission") == name}
    seeds = range(options.first_seed, options.first_seed + (options.count or count))
    for seed in seeds:
        if seed not in done:
            done[seed] = mission(partial(simulate, settings={"body.robot": options.robot}), seed)
            line = json.dumps({"mission": name, "seed": seed, **done[seed]})
            print(line, flush=True)
            if options.results:
                with options.results.open("a") as file:
                    print(line, file=file)
    for measure in done[seeds[0]]:
        values = [done[seed][measure] for seed in seeds if done[seed][measure] is not None]
        if values and isinstance(values[0], bool):
            print(f"{measure}: {sum(values)} of {len(values)}")
        elif values and not isinstance(values[0], str):
            print(f"{measure}: median {statistics.median(values):.3g}, most {max(values):.3g}")


if __name__ == "__main__":
    main({explore: 40, errand: 40, wall: 15, backing: 12, kerb: 30, corridor: 12}, __doc__)
