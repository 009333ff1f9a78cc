"""Latency and throughput between two Python processes: Milpiés beside dora-rs, Zenoh, iceoryx2 and Ray.

The peers are installed, at first use, into a folder of their own in the cache. Rounds are interleaved, and
each figure is the median over rounds of a round's median. `links/method.py` says how messages are timed.
"""

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import platformdirs
import yaml

HERE = Path(__file__).resolve().parent
LINKS = HERE / "links"
PEERS = ["dora-rs==1.1.0", "dora-rs-cli==1.1.0", "eclipse-zenoh==1.10.2", "iceoryx2==0.10.0", "pyarrow"]
PEERS_FOLDER = platformdirs.user_cache_path("milpies") / "bus-peers"
ROUND_LIMIT_S = 120

Figures = dict[str, float]


def run_together(folder: Path, *commands: list[str | Path]) -> None:
    """The first command writes the result."""
    paths = os.pathsep.join(map(str, (HERE.parent, LINKS, PEERS_FOLDER)))
    environment = os.environ | {
        "PYTHONPATH": paths,
        "DORA_ZENOH_MULTICAST": "off",
        "OPENBLAS_NUM_THREADS": "1",
    }
    environment["DORA_NODE_SHM_POOL_SIZE"] = str(128 << 20)  # Its default is too small for 1080p frames.
    with (folder / "output").open("w+") as output:
        start = partial(subprocess.Popen, cwd=folder, env=environment, stdout=output, stderr=output)
        processes = [start(command) for command in commands]
        try:
            failed = processes[0].wait(ROUND_LIMIT_S)
            with contextlib.suppress(subprocess.TimeoutExpired):  # A sender may hang on closing.
                processes[-1].wait(2)
        finally:
            for process in processes:
                process.kill()
    if failed or not (folder / "result").exists():
        raise SystemExit(f"{commands[0]} failed:\n{(folder / 'output').read_text()}")


def peer(folder: Path, function: str) -> list[str | Path]:
    return [sys.executable, LINKS / "peers.py", function, folder]


def milpies(folder: Path, links: str = "") -> None:
    graph = LINKS / "ours.yaml"
    command = [sys.executable, HERE.parent / "run.py", graph, "--set", "receiver.result=result"]
    run_together(folder, ["env", f"MILPIES_LINKS={links}", *command])


def dora(sender: str, folder: Path) -> None:
    # drop_oldest is its fast path; the queue is deep enough for the whole burst.
    source = {"source": "sender/payloads", "queue_size": 50_000, "queue_policy": "drop_oldest"}
    nodes = [
        {"id": name, "path": sys.executable, "args": f"{LINKS / 'peers.py'} {function} {folder}", **ports}
        for name, function, ports in (
            ("sender", sender, {"outputs": ["payloads"]}),
            ("receiver", "dora_receive", {"inputs": {"payloads": source}}),
        )
    ]
    (folder / "flow.yml").write_text(yaml.safe_dump({"nodes": nodes}))
    run_together(folder, [sys.executable, PEERS_FOLDER / "bin/dora", "run", "flow.yml"])


def pair(name: str, folder: Path) -> None:
    run_together(folder, peer(folder, f"{name}_receive"), peer(folder, f"{name}_send"))


SYSTEMS: dict[str, Callable[[Path], None]] = {
    "milpies": milpies,
    "tcp links of ours": partial(milpies, links="tcp"),
    "socket, bare": partial(pair, "socket"),
    "dora send_output": partial(dora, "dora_send"),
    "dora send_output_raw": partial(dora, "dora_raw_send"),
    "zenoh": partial(pair, "zenoh"),
    "iceoryx2": partial(pair, "iceoryx2"),
    "ray calls": lambda folder: run_together(folder, peer(folder, "ray_calls")),
}


def install_peers() -> None:
    if not PEERS_FOLDER.exists():
        print(f"Installing the peers into {PEERS_FOLDER}.", file=sys.stderr)
        command = [sys.executable, "-m", "pip", "install", "--no-deps", "--target", str(PEERS_FOLDER)]
        subprocess.run([*command, *PEERS], check=True, stdout=sys.stderr)


def measure(names: list[str], rounds: int) -> dict[str, Figures]:
    samples: dict[str, list[Figures]] = {name: [] for name in names}
    for _ in range(rounds):
        for name in names:
            with tempfile.TemporaryDirectory() as folder:
                SYSTEMS[name](Path(folder))
                samples[name].append(json.loads(Path(folder, "result").read_text()))
    return {
        name: {
            key: round((sum if key == "lost" else statistics.median)(r[key] for r in runs), 1)
            for key in runs[0]
        }
        for name, runs in samples.items()
    }


def factors(results: dict[str, Figures], peer_name: str) -> Figures:
    """How many times better we are than the better of a peer's calls, case by case."""
    ours, calls = results["milpies"], [row for name, row in results.items() if name.startswith(peer_name)]

    def latency(case: str) -> float:
        return round(min(row[case] for row in calls) / ours[case], 2)

    throughput = 0 if ours["lost"] else round(ours["messages/s"] / max(row["messages/s"] for row in calls), 2)
    return {
        "small": min(latency("64 B"), latency("4 KB")),
        "vga": latency("VGA"),
        "periodic_small": min(latency("64 B 50 Hz"), latency("4 KB 50 Hz")),
        "periodic_vga": latency("VGA 30 Hz"),
        "throughput": throughput,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", default=[""], metavar="PEER", help="such as dora")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    install_peers()
    results = measure([name for name in SYSTEMS if name.startswith(("milpies", *args.only))], args.rounds)
    versus = {
        f"vs_{name}": factors(results, name)
        for name in {n.split()[0].strip(","): None for n in results}
        if name != "milpies"
    }
    if args.json:
        print(json.dumps(versus | {"results": results}))
        return
    columns = results["milpies"]
    print(f"{'median one-way latency, µs':<28}", *(f"{column:>14}" for column in columns))
    for name, row in results.items():
        print(f"{name:<28}", *(f"{row.get(column, ''):>14}" for column in columns))
    for name, row in versus.items():
        print(f"{name:<28}", *(f"{case} {factor}×" for case, factor in row.items()))


if __name__ == "__main__":
    main()
