"""Compares the demo and an errand with their reference runs: python -m benchmarks.reference [--update]

A change that should alter nothing must leave every port's digest as it is. One that alters behaviour is
committed with `--update`, so that its effect on the commands and the path shows in the same diff. Digests
depend on the CPU and on the libraries' versions, so update first on a machine that differs.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

import xxhash
from msgspec import Raw, msgpack

import graph
from graph.logs.reader import Log
from schemas.message import SECOND_NS, Envelope
from schemas.world import Truth

FOLDER = Path(__file__).parent.parent / "tests/reference"
RUNS: dict[str, dict[str, Any]] = {
    "demo": {"graph": "demo"},
    "errand": {"graph": "robot", "options": {"say": ["lleva el vaso a la cocina"]}, "seed": 3000},
}
SCORES = ("commands", "collisions", "reached", "delivered")
PATH_STEP_NS = 2 * SECOND_NS


def record(name: str) -> dict[str, Any]:
    """Runs one of `RUNS`, and returns its scores, its path and the digest of each port."""
    path, hashes = {}, defaultdict(xxhash.xxh3_64)
    with tempfile.TemporaryDirectory() as folder:
        summary = graph.run(**RUNS[name], fast=True, local=True, record=Path(folder, "run.mcap"))
        log = Log(Path(folder, "run.mcap"))
        ports = [port for port, spec in log.plan.ports.items() if not spec.display]
        for port, sent_ns, packet in log.records(ports):
            _, payload = msgpack.decode(packet, type=tuple[Envelope, Raw])
            hashes[port].update(b"%d" % sent_ns + bytes(payload))
            if port == "body.truth" and sent_ns % PATH_STEP_NS == 0:
                pose = msgpack.decode(payload, type=Truth).pose
                path[f"{sent_ns // SECOND_NS} s"] = f"{pose.x_m:.2f} {pose.y_m:.2f}"
    digests = {port: hashes[port].hexdigest() for port in sorted(hashes)}
    return {score: summary[score] for score in SCORES} | {"path_m": path, "digests": digests}


def load(name: str) -> dict[str, Any]:
    """What `record` returned when the reference was last updated."""
    return json.loads((FOLDER / f"{name}.json").read_text("utf-8"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="make these runs the reference")
    update, differs = parser.parse_args().update, False
    for name in RUNS:
        run = record(name)
        before, after = load(name)["digests"], run["digests"]
        if update:
            text = json.dumps(run, indent=1, ensure_ascii=False)
            (FOLDER / f"{name}.json").write_text(f"{text}\n", "utf-8")
        changed = [port for port in before | after if before.get(port) != after.get(port)]
        print(f"{name}: {'differs on ' + ', '.join(changed) if changed else 'every port is unchanged'}")
        differs |= bool(changed)
    return int(differs and not update)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as nothing_taught:
        os.environ["XDG_DATA_HOME"] = nothing_taught
        sys.exit(main())
