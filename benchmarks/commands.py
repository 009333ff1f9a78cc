"""Times each command and the Python API, on a usual input and on one ten times its size."""

import argparse
import os
import shlex
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import graph
from actors.cpg.actor import Cpg
from benchmarks.runtime import ROOT, running, timed
from graph.testing import Bench
from schemas.body import Drive
from schemas.robots.files import load_description

CHAIN = '  a{index}: {{use: "actors.cpg.actor:Cpg", inputs: {{drive: decision.drive}}}}\n'
PHRASES = ("avanza dos metros y luego gira a la derecha", "lleva el vaso a la cocina", "hoy hace calor")


def lines(data: Path, size: int) -> Iterator[tuple[str, str]]:
    """What is timed at this size, and its command line."""

    def some(pattern: str, count: int) -> list[Path]:
        found = sorted(data.glob(pattern))
        return found[:: len(found) // (count * size) or 1][: count * size]

    def words(paths: list[Path]) -> str:
        return shlex.join(map(str, paths))

    extra = "".join(CHAIN.format(index=index) for index in range(10 * size - 10))
    Path("graph.yaml").write_text(f"version: 1\nextends: robot\nactors:\n{extra}")
    clips, photos = some("speech/words_mx/*/*.flac", 10), some("signs/lsm_itesm/[A-D]/*.jpg", 10)
    Path("manifest.csv").write_text("path,text\n" + "".join(f"{clip},{clip.parent.name}\n" for clip in clips))
    for photo in photos:
        (folder := Path("photos", photo.parent.name)).mkdir(parents=True, exist_ok=True)
        shutil.copy(photo, folder)
    yield "check, 10 actors", "check graph.yaml"
    yield "draw, 10 actors", "draw graph.yaml"
    yield "parse, 30 phrases", "parse " + shlex.join(PHRASES * 10 * size)
    yield "hear, 10 words", f"hear {words(clips)}"
    yield "see, 10 photos", f"see {words(photos)}"
    yield "see, 2 videos", f"see {words(some('signs/lsm_tec/*/*.mp4', 2))}"
    yield "speech evaluate, 10 words", "speech evaluate ."
    yield "speech enroll, 10 words", f"speech enroll {words(clips)} --profile timing"
    yield "signs evaluate, 10 photos", "signs evaluate photos"
    yield "photograph, 12 views", f"photograph bricks --count {12 * size} --out views"
    yield "agents teach, 12 views", f"agents teach wall {words([*Path('views').rglob('*.jpg')])} --as neutral"
    yield "agents evaluate, 12 views", "agents evaluate views"
    run = f"robot --say explora --duration {20 * size}"
    yield "a run of 20 s, --fast --local --record", f"{run} --fast --local --record run.mcap"
    for command in ("replay", "why", "log info", "log export", "log plot"):
        yield f"{command}, 20 s", f"{command} run.mcap"
    yield "diff, 20 s", "diff run.mcap run.mcap"
    yield "sweep, 2 runs of 10 s", f"sweep robot --say explora --duration 10 --seeds 1..{2 * size}"
    yield "tune, 1 generation", f"tune gait --generations {size}"
    views = sorted(data.glob("vision/objects/cup1/090-*"))[:: 2 if size == 1 else 1]
    yield "objects teach, 8 photos; then 16", f"objects teach taza {words(views)} --height 0.095"
    yield "look, 10 photos", f"look {words(some('vision/scenes/*.*g', 10))}"
    yield (
        "markers, 2 places",
        "markers " + " ".join(f"cuarto{a}{b}" for a in "ab" for b in "abcdefghij"[:size]),
    )
    if size == 1:
        takes = sorted(data.glob("signs/lsm_words/session_a/*/*.npy"))[:3]
        yield "signs enroll, 3 clips of landmarks", f"signs enroll ven --means ven --clips {words(takes)}"
        for command in (
            "draw --world house --out house.png",
            "--help",
            "new mine.yaml",
            "models",
            "doctor",
            "hw drawing",
            "agents list",
        ):
            yield command, command


def calls(size: int) -> Iterator[tuple[str, Callable[[], object]]]:
    def bench() -> None:
        cpg = Bench(Cpg())
        cpg.send("description", load_description())
        for _ in range(500 * size):
            cpg.send("drive", Drive(0.3))
            cpg.run(0.02)

    def session() -> None:
        with graph.Session("gait") as stepped:
            for _ in range(250 * size):
                stepped.step(0.02)
                stepped.latest("body.feet")

    options = {"say": ["explora"]}
    yield (
        "graph.run, 5 s",
        lambda: graph.run("robot", options=options, duration_s=5 * size, fast=True, local=True),
    )
    yield "graph.Session, 250 steps, each read", session
    yield "Bench, 10 s of the CPG", bench


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of recordings")
    data = parser.parse_args().data.resolve()
    rows: dict[str, list[str]] = {}
    for size in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            os.environ["XDG_DATA_HOME"] = folder
            for name, line in lines(data, size):
                rows.setdefault(name, []).append("{:.2f} s, {:.0f} MB".format(*timed(*shlex.split(line))))
            os.chdir(ROOT)
    with running("robot", "--say", "explora", "--stay"):
        for line in ("top --count 1", "echo body.senses --count 1"):
            rows[line] = ["{:.2f} s, {:.0f} MB".format(*timed(*line.split()))]
    for size in (1, 10):  # Last, since a child's peak memory is never less than its parent's.
        for name, call in calls(size):
            began = time.monotonic()
            call()
            rows.setdefault(name, []).append(f"{time.monotonic() - began:.2f} s")
    print("| | usual | ten times |\n|---|---|---|")
    for name, figures in rows.items():
        print(f"| {name} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
