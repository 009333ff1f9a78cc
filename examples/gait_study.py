"""The figures of a thesis on the millipede's gait: python examples/gait_study.py FOLDER

Speed and cost of transport against frequency, phase lag, segments, roughness and lost legs, in both engines.
It writes gait_study.csv and gait_study.png.
"""

import argparse
import csv
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from tqdm import tqdm

import graph

ENGINES = ("pybullet", "mujoco")
MEASURES = {"speed_m_s": "speed (m/s)", "cost_of_transport": "cost of transport"}
LEGS = [f"leg_{segment}_{side}" for segment in range(8) for side in ("left", "right")]

Settings = Callable[[Any, int, Path], dict[str, Any]]
"""Gives a run's parameters from the value that is varied, the seed, and a folder for files."""


def parameter(name: str) -> Settings:
    return lambda value, seed, folder: {name: value}


def segments(count: int, seed: int, folder: Path) -> dict[str, Any]:
    (robot := folder / f"{count}.yaml").write_text(f"version: 1\nsegments: {count}\n")
    return {"body.robot": robot}


def lost_legs(count: int, seed: int, folder: Path) -> dict[str, Any]:
    return {"body.lost": np.random.default_rng(seed).choice(LEGS, count, replace=False)}


STUDIES: dict[str, tuple[tuple[float, ...], Settings]] = {
    "frequency (Hz)": ((1, 2, 3, 4, 5), parameter("cpg.frequency_hz")),
    "phase lag (°)": ((30, 72, 120, 180, 288), parameter("cpg.phase_lag_deg")),
    "segments": ((3, 5, 8, 12, 16), segments),
    "roughness (m)": ((0, 0.01, 0.02, 0.03), parameter("body.roughness_m")),
    "lost legs": ((0, 1, 2, 4), lost_legs),
}


def measure(seeds: int, seconds: float) -> list[dict[str, Any]]:
    """A row for each run."""
    runs = [
        {"study": study, "value": value, "engine": engine, "seed": seed}
        for study, (values, _) in STUDIES.items()
        for value in values
        for engine in ENGINES
        for seed in range(seeds)
    ]
    with tempfile.TemporaryDirectory() as folder:
        for run in tqdm(runs, unit="run"):
            settings = STUDIES[run["study"]][1](run["value"], run["seed"], Path(folder))
            options = {"engine": run["engine"]}
            with graph.Session("gait", options=options, set=settings, seed=run["seed"]) as session:
                session.step(seconds)
            run |= session.summary()["gait"]
    return runs


def draw(runs: list[dict[str, Any]]) -> Figure:
    """A dot for each run, and a line through the medians."""
    figure = Figure(figsize=(3.2 * len(STUDIES), 6), layout="constrained")
    panels = figure.subplots(len(MEASURES), len(STUDIES), sharex="col", sharey="row")
    for row, (name, label) in zip(panels, MEASURES.items(), strict=True):
        for axes, (study, (values, _)) in zip(row, STUDIES.items(), strict=True):
            for engine in ENGINES:
                own = [run[name] for run in runs if (run["study"], run["engine"]) == (study, engine)]
                table = np.array(own, float).reshape(len(values), -1)
                [line] = axes.plot(values, np.nanmedian(table, axis=1), label=engine)
                axes.plot(values, table, ".", color=line.get_color(), alpha=0.5)
            axes.set(xlabel=study, ylabel=label)
            axes.grid(alpha=0.3)
            axes.label_outer()
    panels[0, 0].set_ylim(bottom=0)
    panels[1, 0].set_yscale("log")
    panels[0, 0].legend()
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new one")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=8)
    options = parser.parse_args()
    if options.folder.exists():
        parser.error(f"{options.folder} already exists. Name a new folder.")
    options.folder.mkdir(parents=True)
    runs = measure(options.seeds, options.seconds)
    with (options.folder / "gait_study.csv").open("w", newline="", encoding="utf-8-sig") as file:
        table = csv.DictWriter(file, runs[0])
        table.writeheader()
        table.writerows(runs)
    draw(runs).savefig(options.folder / "gait_study.png", dpi=100)


if __name__ == "__main__":
    main()
