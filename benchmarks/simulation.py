"""The graph's speed beside a bare loop of its engine, in alternating rounds: python -m benchmarks.simulation

The bare loop replays the graph's own joint targets in the same world, so it does the same physics, range
rays and rendering, with no CPG, perception, decision, scoring, camera noise or messages. The same orders
are given to version 0.1.0, which is taken from this checkout's history.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
import typing
from pathlib import Path

import numpy as np

import graph
from benchmarks.simulated_runs import Timed, simulate
from schemas.body import FRAME_TICKS, TICK_S
from schemas.mechanics import EngineName
from schemas.robots.files import load_description
from schemas.robots.kinds import chassis_of
from schemas.world import World
from sim.camera import render_view
from sim.physics import Physics
from sim.renderer import Renderer
from sim.sensors import Sensors

DURATION_S = 20
ROUNDS = 5
SEED = 1000
ORDERS = ("avanza veinte metros despacio", "explora", "lleva el vaso a la cocina")
CHECKOUT, RELEASE = Path(__file__).parents[1], "71396af"


def bare_loop(world: World, targets: Timed) -> float:
    """Seconds on the wall clock."""
    chassis = chassis_of(load_description())
    physics, renderer = Physics(chassis, world), Renderer(world)
    sensors = Sensors(physics, world, np.random.default_rng(SEED))
    began = time.perf_counter()
    for tick, (_, message) in enumerate(targets):
        physics.advance()
        sensors.read()
        physics.command(message)
        if tick % FRAME_TICKS == 0:
            renderer.move_objects(physics.object_frames())
            render_view(renderer, chassis.robot.camera, chassis.ride_height_m, physics.head)
    elapsed_s = time.perf_counter() - began
    physics.close()
    return elapsed_s


def graph_run(folder: Path, order: str, *more: str) -> float:
    """Seconds on the wall clock, from the first tick to the last, of the code in this folder."""
    options = ["--say", order, "--world", "home", "--seed", str(SEED), "--duration", str(DURATION_S), *more]
    command = [sys.executable, folder / "run.py", "robot", "--fast", "--headless", "--json", *options]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["wall_s"]


def gait_rounds(engine: EngineName) -> None:
    """The graph `gait` beside its physics alone, with no senses at all."""
    with graph.Session("gait", options={"engine": engine}) as session:
        targets = [
            session.step(TICK_S) or session.latest("cpg.targets") for _ in range(round(DURATION_S / TICK_S))
        ]
    rounds = []
    for _ in range(ROUNDS):
        physics, began = Physics(chassis_of(load_description()), World(1), engine=engine), time.perf_counter()
        for message in targets:
            physics.advance()
            physics.command(message)
        bare_s = time.perf_counter() - began
        physics.close()
        summary = graph.run("gait", options={"engine": engine}, duration_s=DURATION_S, fast=True, local=True)
        rounds.append((bare_s, summary["wall_s"]))
    bare, local = (DURATION_S / statistics.median(times) for times in zip(*rounds, strict=True))
    print(f"gait in {engine}: bare {bare:.1f}×, --local {local:.1f}× ({local / bare:.0%})")


def order_rounds(order: str, release: Path) -> None:
    _, messages = simulate([order], "home", SEED, DURATION_S, ["cpg.targets", "body.scene"])
    rounds = [
        {
            "bare": bare_loop(messages["body.scene"][0][1].world, messages["cpg.targets"]),
            "--local": graph_run(CHECKOUT, order, "--local"),
            "--local in MuJoCo": graph_run(CHECKOUT, order, "--local", "--engine", "mujoco"),
            "on Ray": graph_run(CHECKOUT, order),
            "0.1.0 --local": graph_run(release, order, "--local"),
            "0.1.0 on Ray": graph_run(release, order),
        }
        for _ in range(ROUNDS)
    ]
    speeds = {name: DURATION_S / statistics.median(each[name] for each in rounds) for name in rounds[0]}
    print(f'"{order}":', ", ".join(f"{name} {speed:.1f}×" for name, speed in speeds.items()))


def main() -> None:
    for engine in typing.get_args(EngineName):
        gait_rounds(engine)
    with tempfile.TemporaryDirectory() as release:
        archive = subprocess.run(["git", "archive", RELEASE], cwd=CHECKOUT, capture_output=True, check=True)
        subprocess.run(["tar", "-x", "-C", release], input=archive.stdout, check=True)
        for order in ORDERS:
            order_rounds(order, Path(release))


if __name__ == "__main__":
    main()
