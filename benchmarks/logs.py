"""What a log costs, and how soon its commands answer: python -m benchmarks.logs sizes|times|camera VIDEO

sizes   MB a minute of recorded `--fast` runs, and what each large port would take in a log of its own
times   each command on a log of 1 and of 10 minutes
camera  a video's frames as a raw 640×480 camera at 10 Hz, with and without a sensor's noise
"""

import argparse
import io
import itertools
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np

from benchmarks.runtime import MILPIES
from graph.links import wire
from graph.logs.reader import Log, Record
from graph.logs.recorder import SLICE_NS
from graph.logs.writer import Writer
from schemas.media import Image
from schemas.message import SECOND_NS

MINUTE_NS = 60 * SECOND_NS
EXPLORE = "robot", "--say", "explora"
ERRAND = "robot", "--world", "house", "--say", "tráeme el vaso", "--say", "explora@40", "--duration", "60"
RANDOM = *EXPLORE, "--world", "random", "--duration", "60"
RUNS = {
    "demo": ("demo",),
    "gait": ("gait", "--duration", "60", "--seed", "5"),
    "errand": (*ERRAND, "--seed", "2"),
    "errand, car": (*ERRAND, "--seed", "3", "--robot", "car"),
    "random world": (*RANDOM, "--seed", "7"),
    "random world, hexapod": (*RANDOM, "--seed", "8", "--robot", "hexapod"),
}
LARGE_PORTS = 5
CAMERA_FRAMES, NOISE_LEVELS = 100, 3.0


def record(path: Path, *arguments: str) -> None:
    command = *MILPIES, *arguments, "--fast", "--local", "--headless", "--record", str(path), "--overwrite"
    subprocess.run(command, capture_output=True, check=True)


def cost(records: Iterable[Record], minutes: float) -> tuple[float, float]:
    """MB and CPU seconds a minute, to write `records` as the recorder does."""
    records, file = list(records), io.BytesIO()
    began_s, writer = time.process_time(), Writer(file)
    channels = writer.declare(dict.fromkeys(topic for topic, _, _ in records))
    for _, group in itertools.groupby(records, lambda record: record[1] // SLICE_NS):
        for topic, time_ns, data in group:
            writer.add_message(channels[topic], time_ns, data)
        writer.flush()
    writer.finish()
    return len(file.getvalue()) / 1e6 / minutes, (time.process_time() - began_s) / minutes


def sizes(folder: Path) -> None:
    for name, arguments in RUNS.items():
        record(path := folder / "run.mcap", *arguments)
        log = Log(path)
        minutes, records = log.end_ns / MINUTE_NS, sorted(log.records(), key=lambda record: record[1])
        raw: Counter[str] = Counter()
        for topic, _, data in records:
            raw[topic] += len(data)
        ports = {
            port: cost((r for r in records if r[0] == port), minutes)[0]
            for port, _ in raw.most_common(LARGE_PORTS)
        }
        size, cpu_s = path.stat().st_size / 1e6 / minutes, cost(records, minutes)[1]
        by_port = ", ".join(f"{port} {alone:.1f}" for port, alone in ports.items())
        print(f"{name}: {size:.1f} MB and {cpu_s:.1f} s of CPU a minute; {by_port}", flush=True)


def timed(*arguments: object) -> str:
    began_s = time.perf_counter()
    command = [*MILPIES, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdout
        process.stdout.readline()
        first_s = time.perf_counter() - began_s
        process.stdout.read()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return f"first line after {first_s:.1f} s, done after {time.perf_counter() - began_s:.1f} s"


def times(folder: Path) -> None:
    for duration_s in (60, 600):
        log, late_s = folder / f"{duration_s}.mcap", duration_s - 10
        record(log, *EXPLORE, "--say", f"gira a la izquierda@{late_s + 1}", "--duration", str(duration_s))
        print(f"{duration_s} s, {log.stat().st_size / 1e6:.1f} MB", flush=True)
        out = "--overwrite", "--out", folder / "out"
        commands = {
            "replay --from": ("replay", log, "--headless", "--from", late_s),
            "replay --from --only": ("replay", log, "--headless", "--from", late_s, "--only", "decision"),
            "why --at": ("why", log, "--at", late_s),
            "log info": ("log", "info", log),
            "log plot --from": ("log", "plot", log, "--from", late_s),
            "log export --port": ("log", "export", log, "--port", "body.senses", *out),
            "log export": ("log", "export", log, *out),
            "diff": ("diff", log, log),
        }
        for name, arguments in commands.items():
            print(f"  {name}: {timed(*arguments)}", flush=True)


def camera(video: str) -> None:
    with av.open(video) as container:
        decoded = itertools.islice(container.decode(video=0), CAMERA_FRAMES)
        frames = [frame.to_ndarray(width=640, height=480, format="rgb24") for frame in decoded]
    rng = np.random.default_rng(0)
    for noise in (0, NOISE_LEVELS):
        records = []
        for index, frame in enumerate(frames):
            pixels = (frame + rng.normal(0, noise, frame.shape)).round().clip(0, 255).astype(np.uint8)
            time_ns = index * SECOND_NS // 10
            envelope = "camera", 0, index, time_ns, time_ns, ()
            records.append(("camera", time_ns, wire.encode((envelope, Image(640, 480, pixels.ravel().data)))))
        size, cpu_s = cost(records, len(frames) / 600)
        print(f"noise of {noise:g} levels: {size:.0f} MB and {cpu_s:.1f} s of CPU a minute")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parts = parser.add_subparsers(dest="part", required=True)
    parts.add_parser("sizes")
    parts.add_parser("times")
    parts.add_parser("camera").add_argument("video")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if args.part == "camera":
            camera(args.video)
        else:
            {"sizes": sizes, "times": times}[args.part](Path(scratch))
