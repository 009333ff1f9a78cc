"""Measures word signs: `python -m benchmarks.word_signs JOB`, with the recordings in `$MILPIES_DATA`.

landmarks   ten signs of `lsm_words` taught from three clips each, against all its other clips
twice       how often teaching refuses a word that it has already, and how often another word
strangers   movements from ordinary signing on video, with such profiles
fit         the weights of a sign's limit, on `dgs_words`
german      movements from `dgs_words`, with such profiles
video       signs taught from altered copies of a video, and read from other copies by the whole recogniser
speed       CPU time beside MediaPipe's Holistic, which `--mediapipe PYTHON` runs
"""

import argparse
import itertools
import json
import os
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stderr
from functools import cache
from pathlib import Path

import av
import cv2
import msgspec
import numpy as np

from actors.language import vocabulary
from actors.language.parser import parse
from actors.media import recordings
from actors.signs.actor import Signs
from actors.signs.profile import SignProfile
from actors.signs.training.enroll_command import teacher_for
from actors.signs.words import lessons, postures, teaching, templates
from actors.signs.words.features import features_of
from actors.signs.words.reader import WordEvent, WordReader
from actors.signs.words.sign import WordSign, prepared
from actors.signs.words.spotter import Spotter
from benchmarks import word_signs_limits
from benchmarks.word_signs_clips import (
    PARTS,
    REST,
    SESSIONS,
    SHARED,
    Bodies,
    bodies_of,
    clips_of,
    german_clips,
    shows,
    signs_folder,
    stranger_videos,
)
from schemas.errors import InputError
from schemas.evidence import STOP, Commands
from schemas.hands import REPETITIONS, WordExamples
from schemas.media import FRAME_NS
from schemas.message import SECOND_NS, to_ns

ORDERS = (
    "ve a la cocina", "ve a la sala", "ve a la puerta", "gira a la izquierda", "gira a la derecha",
    "avanza un metro", "retrocede un metro", "busca el vaso", "busca la pelota", "da media vuelta",
)  # fmt: skip
WITHIN_NS = to_ns(0.3)  # From a sign's onset to a moment of its own clip. Its order may come in a later one.

VOCABULARY, TEACHER = vocabulary.load(""), teacher_for("")
# Each recording has a fresh reader, which would parse the same ten orders again.
vars(TEACHER).update(means_stop=cache(TEACHER.means_stop), is_sided=cache(TEACHER.is_sided))


def teach(shown: dict[str, list[Path]]) -> dict[str, WordExamples]:
    """As `signs enroll` would, each with an order of its own. A sign that is refused is left out."""
    taught: dict[str, WordExamples] = {}
    for (word, paths), order in zip(shown.items(), ORDERS, strict=False):
        try:
            with Path(os.devnull).open("w") as nowhere, redirect_stderr(nowhere):
                taught[word] = lessons.from_clips(word, order, paths, TEACHER, signs_of(taught))
        except InputError as error:
            print(error)
    return taught


def signs_of(taught: dict[str, WordExamples]) -> dict[str, WordSign]:
    return {word: prepared(examples) for word, examples in taught.items()}


def fit(options: argparse.Namespace) -> None:
    print(word_signs_limits.fitted(options.cache))


def draws(count: int) -> Iterator[tuple[str, dict[str, list[Path]], np.random.Generator]]:
    """Each is a session, and three clips of each of ten words."""
    for seed in range(count):
        rng, session = np.random.default_rng(seed), SESSIONS[seed % 2]
        every = {word: paths for word, paths in clips_of(session).items() if word != REST}
        words = rng.permutation(list(every))[: len(ORDERS)].tolist()
        yield session, {word: rng.permutation(every[word])[:REPETITIONS].tolist() for word in words}, rng


def read(signs: dict[str, WordSign], bodies: Bodies) -> list[tuple[int, WordEvent]]:
    """Each event, and when it came."""
    reader, events = WordReader(TEACHER, VOCABULARY, signs), []
    for time_ns, body in bodies:
        reader.body(time_ns, body)
        events += [(time_ns, event) for event in reader.take()]
    reader.end(bodies[-1][0])
    return events + [(bodies[-1][0] + FRAME_NS, event) for event in reader.take()]


def moves(events: list[tuple[int, WordEvent]]) -> list[str]:
    return [event.name for _, event in events if event.evidence and event.evidence.candidates]


def ranked_first(signs: dict[str, WordSign], bodies: Bodies) -> str:
    """The sign whose margin is greatest, even if none is within its limit."""
    spotter, best = Spotter(signs), np.full(len(signs), -np.inf)
    for step, posture in enumerate([*postures.resampled(bodies), *[postures.NOBODY] * 4]):
        spotter.step(step * postures.STEP_NS, posture)
        best = np.maximum(best, spotter.margins)
    return list(signs)[best.argmax()]


def signing_steps(bodies: Bodies) -> Bodies:
    """The frames from the first to the last with a hand in view."""
    seen = [at for at, (_, body) in enumerate(bodies) if body and not np.isnan(body.hands).all()]
    return bodies[seen[0] : seen[-1] + 1] if seen else []


def end_ns(bodies: Bodies) -> int:
    """When a clip's sign ends, by the rule that cuts an example: before the hands hold still or drop."""
    steps = postures.resampled(bodies)
    last = templates.template(steps).place[-1]
    at = np.flatnonzero((features_of(steps).place == last).all(axis=(1, 2)))[0]
    return int(at - postures.LONGEST_GAP) * postures.STEP_NS


def landmarks(options: argparse.Namespace) -> None:
    tally: dict[str, list[bool]] = defaultdict(list)
    delays_ms, faults = [], Counter[tuple[str, ...]]()

    def judge(setting: str, word: str, shown: dict[str, list[Path]], moved: list[str]) -> None:
        wrong = set(moved) - {word, PARTS.get(word)}
        if word in shown:
            tally[f"{setting}: obeyed"].append(moved == [word])
            tally[f"{setting}: taken for another"].append(bool(set(moved) - {word}))
        else:
            tally[f"{setting}: untaught, moved"].append(bool(wrong))
        if setting == "clips" and (moved != [word] if word in shown else wrong):
            faults[word, *moved] += 1

    for session, shown, rng in draws(options.draws):
        signs = signs_of(teach(shown))
        rest = [(word, path) for word, paths in clips_of(session).items() for path in paths]
        rest = [(word, path) for word, path in rest if path not in shown.get(word, ())]
        for word, path in rest:
            events = read(signs, bodies_of(path))
            judge("clips", word, shown, moves(events))
            if moves(events) == [word]:
                delays_ms.append((events[0][0] - end_ns(bodies_of(path))) / 1e6)
        for word, moved in unbroken(signs, [rest[at] for at in rng.permutation(len(rest))]):
            judge("stream", word, shown, moved)
        for word, paths in clips_of(SESSIONS[session == SESSIONS[0]]).items():
            for path in paths if word in shown else ():
                tally["other session: ranked first"].append(ranked_first(signs, bodies_of(path)) == word)
                judge("other session", word, shown, moves(read(signs, bodies_of(path))))
    for figure, outcomes in sorted(tally.items()):
        print(f"{figure}: {np.mean(outcomes):.1%}, {sum(outcomes)} of {len(outcomes)}")
    print("From a sign's end to its order, median and 90th percentile:", np.percentile(delays_ms, (50, 90)))
    print("Commonest faults, as a clip's word and what was obeyed:", faults.most_common(20))


def unbroken(signs: dict[str, WordSign], played: list[tuple[str, Path]]) -> Iterator[tuple[str, list[str]]]:
    """Each word and what it moved, in one stream of all the clips with their rests cut out."""
    kept = [(word, signing_steps(bodies_of(path))) for word, path in played]
    kept = [
        each
        for before, each in zip([("", []), *kept], kept, strict=False)
        if each[1] and each[0] != before[0]
    ]
    frames = [(at, body) for at, (_, bodies) in enumerate(kept) for _, body in bodies]
    moved: list[list[str]] = [[] for _ in kept]
    for time_ns, event in read(signs, [(step * FRAME_NS, body) for step, (_, body) in enumerate(frames)]):
        within_ns = min((event.onset_ns + time_ns) // 2, event.onset_ns + WITHIN_NS)
        moved[frames[within_ns // FRAME_NS][0]] += moves([(time_ns, event)])
    return zip((word for word, _ in kept), moved, strict=True)


def twice(_: argparse.Namespace) -> None:
    """Teaches a second sign with another meaning: the same word from other clips, or another word."""
    counts = Counter[tuple[str, str]]()
    for session in SESSIONS:
        takes = [
            (word, signs_of(teach({word: paths[at : at + REPETITIONS]})).get(word), at)
            for word, paths in clips_of(session).items()
            for at in range(0, len(paths), REPETITIONS)
            if word != REST
        ]
        for (word, first, at), (other, second, other_at) in itertools.combinations(takes, 2):
            if first and second and (word == other or at == other_at == 0):
                again = WordSign(teaching.examples_of(second.repetitions, ORDERS[1]))
                outcome = "refused" if TEACHER.sign_problem("again", again, {word: first}) else "taught"
                counts["the same word" if word == other else "another word", outcome] += 1
    print(dict(counts))


def strangers(options: argparse.Namespace) -> None:
    count_movements([*stranger_videos(options.cache).items()], profiles_of(options.draws), shows)


def german(options: argparse.Namespace) -> None:
    count_movements(
        [*german_clips()], profiles_of(options.draws), lambda name, word: SHARED.get(name) == word
    )


def profiles_of(count: int) -> list[dict[str, WordSign]]:
    return [signs_of(teach(shown)) for _, shown, _ in draws(count)]


def count_movements(
    played: list[tuple[str, Bodies]], profiles: list[dict[str, WordSign]], is_same: Callable[[str, str], bool]
) -> None:
    hours = sum(bodies[-1][0] for _, bodies in played) / SECOND_NS / 3600
    false, true = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for signs in profiles:
        for name, bodies in played:
            for word in moves(read(signs, bodies)):
                (true if is_same(name, word) else false)[name, word] += 1
    print(f"{len(played)} recordings, {60 * hours:.0f} minutes, {len(profiles)} profiles of ten signs")
    print(f"{false.total() / hours / len(profiles):.2f} movements an hour:", dict(false))
    print("Not counted, as the recording shows the taught word:", dict(true))


def retake(sources: Sequence[Path], target: Path, seed: int, rest_s: float = 0.0) -> Path:
    """The videos in a row, as if filmed again: at an uneven pace, from another spot, in other light."""
    rng = np.random.default_rng(seed)
    turn_deg, zoom, light = rng.uniform(-4, 4), rng.uniform(0.9, 1.1), rng.uniform(0.75, 1.05)
    view = cv2.getRotationMatrix2D((320, 180), turn_deg, zoom)
    view[:, 2] += (rng.uniform(-40, 40), rng.uniform(50, 70))
    with av.open(str(target), "w") as container:
        stream = container.add_stream("mjpeg", 30, options={"qmin": "3", "qmax": "3"})
        stream.width, stream.height, stream.pix_fmt = 640, 480, "yuvj420p"
        for source in sources:
            pictures = [encoded for _, encoded in recordings.frames(source)]
            paces = np.interp(np.arange(2 * len(pictures)), (0, len(pictures)), rng.uniform(0.75, 1.25, 2))
            indices = [int(at) for at in paces.cumsum() if at < len(pictures)]
            for index in [*indices, *indices[-1:] * round(30 * rest_s)]:
                picture = cv2.imdecode(np.frombuffer(pictures[index], np.uint8), cv2.IMREAD_COLOR)
                picture = cv2.warpAffine(picture, view, (640, 480), borderMode=cv2.BORDER_REPLICATE)
                frame = av.VideoFrame.from_ndarray(cv2.convertScaleAbs(picture, alpha=light), "bgr24")
                container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return target


def actor_with(taught: dict[str, WordExamples]) -> Signs:
    actor = Signs()
    actor.memory = msgspec.msgpack.encode(SignProfile(words=taught))
    return actor


def video(_: argparse.Namespace) -> None:
    sources, counts = sorted(signs_folder().glob("lsm_tec/NONE/*.mp4")), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:

        def takes(at: int, seeds: range) -> list[Path]:
            return [retake([sources[at]], Path(folder, f"{at}-{seed}.avi"), 10 * at + seed) for seed in seeds]

        shown = {sources[at].stem: takes(at, range(REPETITIONS)) for at in range(0, len(sources), 2)}
        taught = teach(shown)
        new_reader = actor_with(taught).readers()
        for at, source in enumerate(sources):
            for path in takes(at, range(REPETITIONS, REPETITIONS + 2)):
                orders: list[Commands] = [
                    event.commands for event in new_reader().file(path) if event.commands
                ]
                moved = [each for each in orders if each != STOP]
                if source.stem not in shown:
                    counts["untaught, moved" if moved else "untaught, moved nothing"] += 1
                    continue
                meant = source.stem in taught and parse(taught[source.stem].meaning, VOCABULARY).commands
                counts["taught, obeyed" if moved == [meant] == orders[-1:] else "taught, not obeyed"] += 1
    print(dict(counts))


def speed(options: argparse.Namespace) -> None:
    """Both take the same JPEGs, 30 a second, video by video in turn."""
    sources = sorted(signs_folder().glob("lsm_tec/NONE/*.mp4"))[::2]
    sources += sorted(signs_folder().glob("lsm_word_videos/*.mp4"))[::23]
    new_reader = actor_with(teach(next(draws(1))[1])).readers()
    command = [options.mediapipe, str(Path(__file__).with_name("word_signs_mediapipe.py"))]
    ours_s = theirs_s = frames = 0.0
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:
        assert peer.stdin
        assert peer.stdout
        for source in sources:
            pictures, reader = list(recordings.frames(source)), new_reader()
            began_s = time.process_time()
            for time_ns, encoded in pictures:
                reader.picture(time_ns, encoded)
            ours_s, frames = ours_s + time.process_time() - began_s, frames + len(pictures)
            with tempfile.TemporaryDirectory() as folder:
                for at, (_, encoded) in enumerate(pictures):
                    Path(folder, f"{at:05}.jpg").write_bytes(encoded)
                print(folder, file=peer.stdin, flush=True)
                theirs_s += json.loads(peer.stdout.readline())
    print(f"{frames:.0f} frames. Letters, stops and ten word signs: {1e3 * ours_s / frames:.1f} ms a frame.")
    print(f"Holistic: {1e3 * theirs_s / frames:.1f} ms. Ours is {ours_s / theirs_s:.0%} of it.")


def main() -> None:
    jobs = {job.__name__: job for job in (landmarks, twice, strangers, fit, german, video, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("--draws", type=int, default=10, help="of ten words and their three clips")
    parser.add_argument(
        "--cache", type=Path, metavar="FOLDER", help="keeps landmarks and distances; empty it after a change"
    )
    parser.add_argument("--mediapipe", metavar="PYTHON", help="of an environment with mediapipe==0.10.21")
    options = parser.parse_args()
    jobs[options.job](options)


if __name__ == "__main__":
    main()
