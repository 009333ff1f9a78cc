"""Measures the sign recogniser on the public recordings: its speed beside MediaPipe's, and its accuracy."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable
from itertools import dropwhile
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

import cv2
import msgspec
import numpy as np

from actors.language import vocabulary
from actors.media import recordings
from actors.signs.actor import Signs
from actors.signs.interpreter import LIKELY
from actors.signs.labels import MOVING, NONE
from actors.signs.profile import SignProfile
from actors.signs.reader import Reader, SignEvent, letters
from actors.signs.training import dataset, evaluation, fitting
from actors.signs.training.evaluation import Prediction, is_fair, outcome, scores
from benchmarks import signs_clips
from benchmarks.signs_clips import Clip, play
from schemas.evidence import STOP, SURE
from schemas.hands import STATIC, SignExamples
from schemas.media import FRAME_NS

SOURCES = ("lsm_itesm", "lsm_roboflow", "neg_digits", "neg_roboflow")
SHORTCUTS = [letter for letter, action in vocabulary.load().letters.items() if action != "stop"]
IDLE_S = 10


def timed(reader: Reader, frames: list[tuple[int, bytes]]) -> tuple[float, list[SignEvent]]:
    began_s = time.process_time()
    reads = [(reader.picture(*frame), reader.view())[0] for frame in frames]
    return time.process_time() - began_s, [read for read in (*reads, reader.end()) if read]


def filmed(picture: np.ndarray, seconds: float, sway_px: float) -> list[tuple[int, bytes]]:
    """A still picture as a shaky, noisy webcam would give it, so that no work can be skipped."""
    rng, frames = np.random.default_rng(0), []
    noise = rng.normal(0, 3, (7, *picture.shape)).astype(np.int16)
    for at in range(round(seconds * 30)):
        shift = np.array([[1, 0, sway_px * np.sin(at / 3)], [0, 1, sway_px * np.cos(at / 5)]])
        moved = cv2.warpAffine(picture, shift, picture.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
        frames.append((at * FRAME_NS, recordings.encode(cv2.add(moved, noise[at % 7], dtype=cv2.CV_8U))))
    return frames


def speed(data: Path, python: str, hands: int) -> None:
    """Both get the same JPEGs, a video each in turn. MediaPipe's landmarks then go to our classifier."""
    new_reader, rows = Signs().readers(), defaultdict(list)
    command = [python, "-I", str(Path(__file__).with_name("signs_mediapipe.py")), str(hands)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, text=True, bufsize=1, **pipes) as peer:  # type: ignore[call-overload]
        for sample in dataset.samples(data / "lsm_tec", "landmarks", videos=True):
            photo = recordings.still(sample.path)
            frames = list(recordings.frames(sample.path)) if photo is None else filmed(photo, 1, 2)
            with tempfile.TemporaryDirectory() as folder:
                for at, (_, encoded) in enumerate(frames):
                    Path(folder, f"{at:05}.jpg").write_bytes(encoded)
                print(folder, file=peer.stdin)
                theirs = json.loads(peer.stdout.readline())
            cpu_s, reads = timed(new_reader(), frames)
            their_reads = play(new_reader(), [points and np.array(points) for points in theirs["points"]])
            right = [letters(r) == [sample.label] for r in (reads, their_reads)]
            kind = "words" if sample.label == NONE else "moving letters" if photo is None else "held photos"
            for group in (kind, "all real videos") if photo is None else (kind,):
                rows[group].append([len(frames), cpu_s, theirs["cpu_s"], *right, sample.label != NONE])
    for group, table in rows.items():
        count, ours_s, theirs_s, ours_right, theirs_right, of = np.sum(table, axis=0)
        print(
            f"{group}: {1000 * ours_s / count:.2f} ms a frame, MediaPipe {1000 * theirs_s / count:.2f} "
            f"({ours_s / theirs_s:.0%}); letters {ours_right:.0f} and {theirs_right:.0f} of {of:.0f}"
        )
    room = cv2.resize(np.random.default_rng(0).integers(0, 255, (12, 16, 3), np.uint8), (640, 480))
    for name, sway_px in (("still", 0), ("restless", 30)):
        cpu_s, _ = timed(new_reader(), filmed(room, IDLE_S, sway_px))
        print(f"nobody in a {name} scene: {cpu_s / IDLE_S:.1%} of a core")


def delay(data: Path) -> None:
    """From the picture in which a sign appears to the one that completes it, and that picture's CPU time."""
    new_reader, delays_ms = Signs().readers(), defaultdict(list)
    for sample in dataset.samples(data / "lsm_tec", "landmarks"):
        reader, photo = new_reader(), recordings.still(sample.path)
        assert photo is not None
        for time_ns, encoded in filmed(photo, 1.5, 2):
            began_s = time.process_time()
            if (read := reader.picture(time_ns, encoded)) and read.commands:
                kind = "stop" if sample.label == "B" else "other commands"
                delays_ms[kind].append(time_ns / 1e6 + 1000 * (time.process_time() - began_s))
                print(f"{sample.label}: {delays_ms[kind][-1]:.0f} ms")
                break
    for kind, found in delays_ms.items():
        print(f"{kind}: median {np.median(found):.0f} ms, longest {max(found):.0f} ms, of {len(found)}")
    by_label = signs_clips.avalos(data)
    clips_ms = {
        letter: [clip_delay_ms(new_reader(), clip) for clip in by_label[letter]] for letter in SHORTCUTS
    }
    for letter, found in {**clips_ms, "all": [ms for each in clips_ms.values() for ms in each]}.items():
        obeyed = f"{np.isfinite(found).sum()} of {len(found)} obeyed before the clip ends"
        print(f"lsm_avalos_seq, {letter}: median {np.median(found):.0f} ms; {obeyed}")


def clip_delay_ms(reader: Reader, clip: Clip) -> float:
    """From the first frame with a hand to a movement. It is infinite if the clip ends first."""
    for at, points in enumerate(dropwhile(lambda points: points is None, clip)):
        if (read := reader.hand(at * FRAME_NS, points)) and read.commands not in ((), STOP):
            return at * FRAME_NS / 1e6
    return np.inf


def with_hand(scene: np.ndarray, hand: np.ndarray, side_px: int) -> np.ndarray:
    """One of `lsm_tec`'s photos, with a hand pasted where the signer's other one would be raised."""
    picture = scene.copy()
    picture[70 : 70 + side_px, 630 - side_px : 630] = cv2.resize(
        hand, (side_px, side_px), interpolation=cv2.INTER_AREA
    )
    return picture


def other_hand(data: Path) -> None:
    """The signer holds a letter. A second later another hand appears, near or far, with B or another sign."""
    new_reader, rng = Signs().readers(), np.random.default_rng(0)
    scenes = [recordings.still(next((data / "lsm_tec" / letter).iterdir())) for letter in "ARIDV"]
    crops = dataset.samples(data / "lsm_itesm", "landmarks")
    stops = [sample.path for sample in crops if sample.label == "B"][::2]
    others = [sample.path for sample in crops if sample.label in STATIC and sample.label not in "BF"][::30]
    for title, paths, side_px in (("B", stops, 170), ("far B", stops, 90), ("another letter", others, 170)):
        delays_ms, cpu_s = [], 0.0
        for at, path in enumerate(paths):
            scene, hand = scenes[at % len(scenes)], recordings.still(path)
            assert scene is not None and hand is not None
            shown = int(rng.integers(30, 45))  # At any point of the search's round.
            frames = filmed(scene, 1.5, 2)[:shown] + filmed(with_hand(scene, hand, side_px), 1.5, 2)
            reader, began_s = new_reader(), time.process_time()
            reads = [reader.picture(n * FRAME_NS, encoded) for n, (_, encoded) in enumerate(frames)]
            cpu_s += (time.process_time() - began_s) / len(frames)
            stopped = [n for n, read in enumerate(reads[shown:]) if read and read.commands == STOP]
            delays_ms += [n * FRAME_NS / 1e6 for n in stopped[:1]]
        delay = (
            f", median {np.median(delays_ms):.0f} ms, longest {max(delays_ms):.0f} ms" if delays_ms else ""
        )
        print(f"{title}: {len(delays_ms)} of {len(paths)} stop{delay}")
        print(f"  CPU: {1000 * cpu_s / len(paths):.1f} ms a frame")


def report(title: str, outcomes: Iterable[Prediction]) -> None:
    print(f"\n{title}\n{evaluation.in_words(scores(list(outcomes)))}", flush=True)


def unseen(data: Path) -> None:
    """The shipped weights on the two sources that are never trained on."""
    new_reader, by_label = Signs().readers(), signs_clips.avalos(data)
    listed = dataset.samples(data / "lsm_tec", "landmarks", videos=True)
    report("lsm_tec", (outcome(s.label, new_reader().file(s.path)) for s in listed))

    def played(labels: Iterable[str], part: slice) -> list[Prediction]:
        return [
            outcome(label, play(new_reader(), clip)) for label in labels for clip in by_label[label][part]
        ]

    report("lsm_avalos_seq: static letters and other signs", played((*STATIC, NONE), slice(None)))
    obeyed = [o.moved and o.answer == o.label for o in played(SHORTCUTS, slice(None))]
    print(f"shortcuts obeyed before the clip ends: {sum(obeyed)} of {len(obeyed)}")
    lasting = [
        (label, clip) for label in STATIC for clip in by_label[label] if all(p is not None for p in clip)
    ]
    report(
        "those whose hand is in view throughout",
        (outcome(label, play(new_reader(), c)) for label, c in lasting),
    )
    report(
        "lsm_avalos_seq: the half that the stroke rules were written on", played(MOVING, slice(0, None, 2))
    )
    report("lsm_avalos_seq: the other half", played(MOVING, slice(1, None, 2)))

    def lesson(taken: list[Clip]) -> SignExamples:
        return SignExamples(tuple(tuple(p.ravel()) for clip in taken for p in clip[12::3] if p is not None))

    profile = SignProfile(lessons={label: lesson(by_label[label][::10]) for label in STATIC})

    def enrolled() -> Reader:
        (reader := new_reader()).use_profile(profile)
        return reader

    for title, make in (("before enrolling", new_reader), ("after enrolling on other clips", enrolled)):
        firsts = [(label, play(make(), clip)[:1]) for label in STATIC for clip in by_label[label][1::2]]
        probs = np.array([reads[0].sign.probs.get(label, 0) if reads else 0 for label, reads in firsts])
        print(f"{title}: {sum(probs >= LIKELY)} of {len(probs)} right, {sum(probs >= SURE)} sure")


def left_out(data: Path) -> None:
    """Trains without some pictures, and plays those to the whole recogniser."""
    examples = {
        name: dataset.examples(dataset.samples(data / name, "landmarks"), "landmarks") for name in SOURCES
    }
    everything = [example for name in SOURCES for example in examples[name]]

    def tested(held: list[dataset.Example]) -> list[tuple[dataset.Sample, list[SignEvent]]]:
        paths = {example.sample.path for example in held}
        weights = fitting.adam([e for e in everything if e.sample.path not in paths], "landmarks")
        with tempfile.NamedTemporaryFile() as file:
            Path(file.name).write_bytes(msgspec.msgpack.encode(weights))
            new_reader = Signs(weights=file.name).readers()
        return [(e.sample, new_reader().file(e.sample.path)) for e in held if is_fair(e.sample)]

    results = [
        r for fold in range(dataset.FOLDS) for r in tested([e for e in everything if e.sample.fold == fold])
    ]
    for name in SOURCES:
        report(
            f"{name}, a fifth left out at a time",
            (outcome(s.label, r) for s, r in results if s.path.parts[-3] == name),
        )
    calibration([(s.label, reads[0]) for s, reads in results if reads])
    for pair in (SOURCES[::2], SOURCES[1::2]):
        results = tested([example for name in pair for example in examples[name]])
        report(f"{' and '.join(pair)}, wholly left out", (outcome(s.label, r) for s, r in results))


def calibration(answers: list[tuple[str, SignEvent]]) -> None:
    signs = [(read.sign, label) for label, read in answers if read.sign.label in STATIC]
    said, right = np.array([(sign.probs[sign.label], sign.label == label) for sign, label in signs]).T
    for low, high in ((0, 0.5), (0.5, 0.8), (0.8, 0.95), (0.95, 1.01)):
        if (inside := (low <= said) & (said < high)).any():
            print(
                f"stated {said[inside].mean():.2f}, right {right[inside].mean():.2f}, in {inside.sum()} holds"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("speed", "delay", "other-hand", "unseen", "left-out"))
    parser.add_argument("--data", type=Path, default=os.environ.get("MILPIES_DATA"), help="the recordings")
    parser.add_argument("--mediapipe", metavar="PYTHON", help="of an environment with mediapipe==0.10.21")
    parser.add_argument("--hands", type=int, default=2, help="how many MediaPipe tracks")
    options = parser.parse_args()
    if not options.data or (options.job == "speed" and not options.mediapipe):
        parser.error("give --data or MILPIES_DATA, and for speed --mediapipe")
    if options.job == "speed":
        speed(options.data / "signs", options.mediapipe, options.hands)
    else:
        jobs = {"delay": delay, "other-hand": other_hand, "unseen": unseen, "left-out": left_out}
        jobs[options.job](options.data / "signs")


if __name__ == "__main__":
    main()
