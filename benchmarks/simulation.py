"""The graph's speed beside a bare loop of its engine, in alternating rounds: python -m benchmarks.simulation

The bare loop replays the graph's own joint targets in the same world, so it does the same physics, range
rays and rendering, with no CPG, perception, decision, scoring, camera noise or messages.
"""

import json
import statistics
import subprocess
import sys
import time
import typing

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
ROUNDS = 3
SEED = 1000
CASES = (("avanza veinte metros despacio", "home"), ("explora", "home"))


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


def graph_run(order: str, world: str, *more: str) -> float:
    """Seconds on the wall clock, from the first tick to the last."""
    options = ["--say", order, "--world", world, "--seed", str(SEED), "--duration", str(DURATION_S), *more]
    command = [sys.executable, "-m", "run", "robot", "--fast", "--headless", "--json", *options]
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


def main() -> None:
    for engine in typing.get_args(EngineName):
        gait_rounds(engine)
    for order, world in CASES:
        _, messages = simulate([order], world, SEED, DURATION_S, ["cpg.targets", "body.scene"])
        rounds = [
            (
                bare_loop(messages["body.scene"][0][1].world, messages["cpg.targets"]),
                graph_run(order, world, "--local"),
                graph_run(order, world),
            )
            for _ in range(ROUNDS)
        ]
        bare, local, ray = (DURATION_S / statistics.median(times) for times in zip(*rounds, strict=True))
        print(f'"{order}": bare {bare:.1f}×, --local {local:.1f}× ({local / bare:.0%}), on Ray {ray:.1f}×')


if __name__ == "__main__":
    main()
