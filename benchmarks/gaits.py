"""The gaits that ship, on each ground and in both engines: python -m benchmarks.gaits"""

import statistics

import numpy as np

import graph
from actors.cpg.style import BUNDLED

SEEDS = range(7000, 7030)  # No tuning used these. On bumps, one seed's speed is anything from a tenth to all.
WALK_S = 10
ENGINES = ("pybullet", "mujoco")
LEGS = [f"leg_{segment}_{side}" for segment in range(8) for side in ("left", "right")]
GROUNDS = {
    "level": lambda _: {},
    "bumps of 20 mm": lambda _: {"roughness": 0.02},
    "15° uphill": lambda _: {"slope": 15},
    "two legs lost": lambda seed: {
        "lose": np.random.default_rng(seed).choice(LEGS, 2, replace=False).tolist()
    },
}
SEEDED = ("bumps of 20 mm", "two legs lost")


def speed_m_s(options: dict, seed: int) -> float:
    with graph.Session("gait", options=options, seed=seed) as session:
        session.step(WALK_S)
    return session.summary()["gait"]["speed_m_s"]


def main() -> None:
    cases = [
        ("millipede", gait, ground)
        for gait in ("", *sorted(p.stem for p in BUNDLED.glob("*.yaml")))
        for ground in GROUNDS
    ]
    print("robot, gait, ground: the mean speed in m/s, and the least, in", " and ".join(ENGINES))
    for robot, gait, ground in (*cases, ("quadruped", "", "level"), ("hexapod", "", "level")):
        cells = []
        for engine in ENGINES:
            options = {"robot": robot, "gait": gait, "engine": engine}
            seeds = SEEDS if ground in SEEDED else SEEDS[:5]
            speeds = [speed_m_s(options | GROUNDS[ground](seed), seed) for seed in seeds]
            cells.append(f"{statistics.fmean(speeds):.3f} ({min(speeds):.3f})")
        print(f"{robot}, {gait or 'usual'}, {ground}:", *cells, flush=True)


if __name__ == "__main__":
    main()
