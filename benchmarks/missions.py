"""Exploring, errands and walls, through the whole graph: python -m benchmarks.missions explore|errand|wall

Each run is appended to --results as it ends, and a later call takes up where that file stops.
"""

import argparse
import cmath
import json
import math
import random
import statistics
from pathlib import Path
from typing import Any

from benchmarks.simulated_runs import simulate
from schemas.world import Wall, World

FIRST_SEED = 2000  # Tuning used seeds below this.
EXPLORE_S = 120
ERRAND_S = 300
WALL_S = 12
STEEPEST_DEG = 75  # From head-on.


def explore(seed: int) -> dict[str, Any]:
    summary, _ = simulate(["explora"], "random", seed, EXPLORE_S)
    return {"reached an attractive agent": "attractive" in summary["reached"], **_touches(summary)}


def errand(seed: int) -> dict[str, Any]:
    """The run ends when the robot has finished or given up."""
    summary, _ = simulate(["lleva el vaso a la cocina"], "home", seed)
    delivered = {"object": "vaso", "place": "cocina"} in summary["delivered"] and summary[
        "clock_s"
    ] <= ERRAND_S
    return {"delivered": delivered, **_touches(summary), "seconds": summary["clock_s"]}


def wall(seed: int) -> dict[str, Any]:
    """Walks at a plain wall from any angle and at any pace."""
    draw = random.Random(seed)
    crossing, along = (
        draw.uniform(1, 2),
        cmath.rect(10, math.radians(90 + draw.uniform(-1, 1) * STEEPEST_DEG)),
    )
    ends = tuple((end.real, end.imag) for end in (crossing - along, crossing + along))
    order = ("avanza", "avanza rápido", "avanza despacio")[seed % 3]
    summary, messages = simulate([order], World(1, (Wall(ends),)), seed, WALL_S, ["decision.activity"])
    return {"stopped for it": "blocked" in messages["decision.activity"][-1][1].note.en, **_touches(summary)}


def _touches(summary: dict[str, Any]) -> dict[str, bool]:
    collisions = summary["collisions"]
    return {"hit a wall": collisions["wall"] > 0, "touched a repulsive agent": collisions["repulsive"] > 0}


MISSIONS = {"explore": (explore, 100), "errand": (errand, 20), "wall": (wall, 30)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mission", choices=MISSIONS)
    parser.add_argument("--count", type=int)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--results", type=Path)
    options = parser.parse_args()
    mission, count = MISSIONS[options.mission]
    lines = options.results.read_text().splitlines() if options.results and options.results.exists() else []
    done = {row.pop("seed"): row for row in map(json.loads, lines) if row.pop("mission") == options.mission}
    seeds = range(options.first_seed, options.first_seed + (options.count or count))
    for seed in seeds:
        if seed not in done:
            done[seed] = mission(seed)
            line = json.dumps({"mission": options.mission, "seed": seed, **done[seed]})
            print(line, flush=True)
            if options.results:
                with options.results.open("a") as file:
                    print(line, file=file)
    for measure, first in done[seeds[0]].items():
        values = [done[seed][measure] for seed in seeds]
        if isinstance(first, bool):
            print(f"{measure}: {sum(values)} of {len(values)}")
        else:
            print(f"{measure}: median {statistics.median(values):.0f}, most {max(values):.0f}")


if __name__ == "__main__":
    main()
