"""The share of the cores' time that `sweep` and `tune` spend in short runs: python -m benchmarks.sweeps

The whole is from launch to exit, times the number of cores. A run's part is from its first tick to its last.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUN = Path(__file__).parents[1] / "run.py"
CASES = (
    ("sweep", "gait", "--seeds", "1..20"),
    ("sweep", "gait", "--seeds", "1..200"),
    ("sweep", "gait", "--seeds", "1..200", "--duration", "5"),
    ("sweep", "robot", "--say", "explora", "--seeds", "1..100", "--duration", "10"),
    ("tune",),
)


def measure(arguments: tuple[str, ...]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        began_s = time.perf_counter()
        subprocess.run([sys.executable, RUN, *arguments], cwd=folder, capture_output=True, check=True)
        elapsed_s = time.perf_counter() - began_s
        [journal] = Path(folder).rglob("*runs.jsonl")
        runs_s = [json.loads(line)["result"]["wall_s"] for line in journal.read_text().split("\n") if line]
    share = sum(runs_s) / elapsed_s / len(os.sched_getaffinity(0))
    print(f"{' '.join(arguments)}: {len(runs_s)} runs in {elapsed_s:.1f} s, {share:.0%} of it in them")


if __name__ == "__main__":
    for case in CASES:
        measure(case)
