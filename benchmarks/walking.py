"""Speed, response, turning, climbing and accuracy, through the whole graph: python -m benchmarks.walking"""

import math
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.simulated_runs import Timed, columns, simulate, watch
from schemas.body import TICK_S
from schemas.world import Wall, World

SEEDS = range(3000, 3005)
TRUTH = "body.truth"
MOVING_RAD = 0.05
SETTLED_M = 0.002
PHASES = 10  # Moments, spread over a cycle of the legs, to command at.


def _track(truths: Timed, from_s: float, to_s: float = math.inf) -> np.ndarray:
    """Rows of time, x, y and unwrapped heading."""
    rows = np.array(
        [(t, m.pose.x_m, m.pose.y_m, m.pose.heading_deg) for t, m in truths if from_s <= t <= to_s]
    )
    rows[:, 3] = np.unwrap(rows[:, 3], period=360)
    return rows


def speed(order: str, settings: dict[str, Any] | None = None) -> str:
    summary, messages = simulate(
        [order], seed=SEEDS[0], duration_s=9, ports=[TRUTH, "cpg.targets"], settings=settings
    )
    first, last = _track(messages[TRUTH], 1)[[0, -1]]
    lengths_s = math.dist(first[1:3], last[1:3]) / (last[0] - first[0]) / summary["body_length_m"]
    swing = np.array([targets.angles_rad[0] for t, targets in messages["cpg.targets"] if t >= 1])
    rises = np.flatnonzero(np.diff(np.sign(swing - swing.mean())) > 0)
    return f"{lengths_s:.2f} body lengths/s at {1 / np.diff(rises).mean() / TICK_S:.2f} Hz"


def response(order: str) -> str:
    starts, settles = [], []
    for phase in range(PHASES):
        go_s, stop_s = 1.0 + 0.053 * phase, 3.0 + 0.053 * phase
        summary = watch({"capture.say": [f"{order}@{go_s}", f"alto@{stop_s}"]}, duration_s=5)
        times, angles, centres = columns(summary, "angles_rad", "centre_m")
        moved = abs(angles - angles[times <= go_s][-1]).max(axis=1) > MOVING_RAD
        starts.append(times[moved & (times > go_s)][0] - go_s)
        unsettled = np.hypot(*(centres - centres[-1]).T) > SETTLED_M
        settles.append(times[unsettled][-1] + TICK_S - stop_s)
    return f"moving by {_spread(starts)} s, settled by {_spread(settles)} s"


def turning_rate() -> str:
    track = _track(simulate(["gira a la izquierda 360 grados"], ports=[TRUTH])[1][TRUTH], 0.5, 3.5)
    return f"{np.polyfit(track[:, 0], track[:, 3], 1)[0]:.0f}°/s"


def highest_step(order: str) -> str:
    climbed_mm = 0
    for height_mm in range(10, 90, 10):
        platform = World(1, (Wall(((2.6, -1), (2.6, 1)), height_mm / 1000, 3),))  # It begins at x = 1.1 m.
        summary, _ = simulate([order], platform, SEEDS[0])
        if summary["pose"]["x_m"] < 1.1 + summary["body_length_m"]:
            break
        climbed_mm = height_mm
    return f"{climbed_mm} mm"


def outcome(order: str, field: str, settings: dict[str, Any] | None = None, seeds: range = SEEDS) -> str:
    return _spread([simulate([order], seed=seed, settings=settings)[0]["pose"][field] for seed in seeds])


def _spread(values: list[float]) -> str:
    return f"{min(values):.2f}" + (f" to {max(values):.2f}" if len(values) > 1 else "")


def main() -> None:
    for order in ("avanza despacio", "avanza", "avanza rápido"):
        print(
            f'"{order}": {speed(order)}; with physics at 1000 Hz, {speed(order, {"body.physics_hz": 1000})}'
        )
    for order in ("avanza", "avanza rápido"):
        print(f'"{order}", then "alto": {response(order)}')
    print(f"turning: {turning_rate()}")
    for order in ("avanza dos metros", "sube y luego avanza dos metros"):
        print(f'"{order}": {outcome(order, "x_m")} m; climbs a step of {highest_step(order)}')
    print(f'"gira a la izquierda 90 grados": {outcome("gira a la izquierda 90 grados", "heading_deg")}°')
    with tempfile.TemporaryDirectory() as folder:
        for segments in (2, 4, 6, 12, 16):
            (file := Path(folder, "robot.yaml")).write_text(f"version: 1\nsegments: {segments}\n")
            robot, seeds = {"body.robot": str(file)}, SEEDS[:1]
            walked, turned = (
                outcome("avanza dos metros", "x_m", robot, seeds),
                outcome("izquierda", "heading_deg", robot, seeds),
            )
            print(f"{segments} segments: {walked} m for 2, {turned}° for 90")


if __name__ == "__main__":
    main()
