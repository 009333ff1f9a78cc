"""`milpies signs enroll`: collects a few seconds of each sign, checks them, and stores them in a profile."""

import argparse
import queue
import sys
import time
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import msgspec
import numpy as np

from actors import recordings, vocabulary
from actors.parser import parse
from actors.signs import dataset, perceptron, profile
from actors.signs.actor import Signs
from actors.signs.holds import MIN_LOOKS, is_still, likeliest, mean_chances
from actors.signs.labels import DELETE, LETTERS, NONE, PALM, SEND, STATIC
from actors.signs.meaning import LIKELY
from actors.signs.reader import LOOK_NS
from actors.signs.recogniser import Recogniser, Sight, networks_for
from actors.webcam import Webcam
from graph import learned, running
from schemas.errors import InputError
from schemas.evidence import SURE
from schemas.hands import Enrolment, Lesson

READY_S, SIGN_S, SILENT_S = 2.0, 2.5, 5.0
FEWEST, KEPT = 6, 24  # Looks at a steady hand, for each sign.

Pictures = Iterable[tuple[int, bytes]]


def enroll(options: argparse.Namespace) -> None:
    key, words = Signs(profile=options.profile).memory_key(), vocabulary.load(options.vocabulary)
    known = profile.restore(learned.load(key), key)
    signs = [_name(sign) for sign in options.signs]
    if options.forget:
        if unknown := [sign for sign in signs if sign not in known.lessons]:
            raise InputError(f'The profile "{options.profile}" has no sign "{unknown[0]}".')
        request = Enrolment(options.profile, forget=tuple(signs or known.lessons))
    else:
        _check(signs, options.means, words)
        stops = {PALM, *(letter for letter, action in words.letters.items() if action == "stop")}
        request = Enrolment(options.profile, _lessons(signs, options, stops))
    learned.save(key, msgspec.msgpack.encode(known.updated(request)))
    running.tell("signs.requests", request)
    done = (
        f"forgot {', '.join(request.forget) or 'nothing'}"
        if options.forget
        else f"learned {', '.join(request.lessons)}"
    )
    print(f'The profile "{options.profile}" {done}.')


def _name(written: str) -> str:
    return unicodedata.normalize("NFC", written).upper()


def _check(signs: list[str], means: str, words: vocabulary.Vocabulary) -> None:
    own = [sign for sign in signs if sign not in (*STATIC, PALM)]
    if reserved := [sign for sign in own if sign in (*LETTERS, NONE, SEND, DELETE)]:
        raise InputError(f'"{reserved[0]}" cannot be enrolled. The static letters can: {" ".join(STATIC)}.')
    if own and not means:
        raise InputError(f'"{own[0]}" is no letter. To add it as a sign of your own, give --means COMMAND.')
    if means and (len(signs) != 1 or not own):
        raise InputError("--means goes with one new sign's name. A letter's command is in the vocabulary.")
    if means and not (reading := parse(means, words)).commands:
        raise InputError(f'"{means}" is not a command: {reading.reason}')


def _lessons(signs: list[str], options: argparse.Namespace, stops: set[str]) -> dict[str, Lesson]:
    source = _from_folder(options.folder, signs) if options.folder else _from_webcam(options.webcam, signs)
    weights, networks, lessons = perceptron.load("", "landmarks"), networks_for("landmarks"), {}
    for sign, takes in source:
        sights = [
            s for take in takes for s in _steady(Recogniser(weights, profile.Profile(), networks), take)
        ]
        if problem := _problem(sign, sights, stops):
            print(f"{sign}: {problem}", file=sys.stderr)
            continue
        kept = [sights[at].points for at in np.unique(np.linspace(0, len(sights) - 1, KEPT).astype(int))]
        lessons[sign] = Lesson(tuple(map(tuple, np.array(kept).reshape(-1, 63).tolist())), options.means)
    if not lessons:
        raise InputError("No sign was learned, and the profile is as it was.")
    return lessons


def _problem(sign: str, sights: list[Sight], stops: set[str]) -> str:
    if len(sights) < FEWEST:
        return "no se vio una mano levantada y quieta."
    chances = mean_chances(sights)
    seen = likeliest(chances)
    if sign in STATIC or sign == PALM:
        # A slip while enrolling must not turn stop, or any other clear letter, into something else.
        taken = chances[seen] >= SURE and chances.get(sign, 0) < profile.FLOOR / 10 and seen != NONE
        taken |= seen in stops and sign not in stops and chances[seen] >= SURE
    else:
        taken = seen != NONE and chances[seen] >= LIKELY
    return f"esa mano ya es la seña {seen}." if taken else ""


def _steady(recogniser: Recogniser, pictures: Pictures) -> Iterator[Sight]:
    latest: list[Sight] = []
    looked_ns = -LOOK_NS
    for time_ns, encoded in pictures:
        if time_ns - looked_ns >= LOOK_NS:
            looked_ns, sight = time_ns, recogniser.picture(time_ns, encoded)
            latest = [*latest, sight][-MIN_LOOKS:] if sight else []
            if sight and len(latest) == MIN_LOOKS and is_still(latest):
                yield sight


def _from_folder(folder: Path, signs: list[str]) -> list[tuple[str, Iterable[Pictures]]]:
    inner = {_name(path.name): path for path in sorted(folder.iterdir()) if path.is_dir()}
    if absent := [sign for sign in signs if sign not in inner]:
        raise InputError(f'{folder}: has no folder "{absent[0]}".')
    files = {
        sign: [
            p
            for p in sorted(inner[sign].glob("[!.]*"))
            if p.suffix.lower() in dataset.PHOTOS + dataset.VIDEOS
        ]
        for sign in signs or [sign for sign in (*STATIC, PALM) if sign in inner]
    }
    return [(sign, map(recordings.frames, paths)) for sign, paths in files.items()]


def _from_webcam(name: str, signs: list[str]) -> Iterator[tuple[str, Iterable[Pictures]]]:
    pictures: queue.Queue[tuple[int, bytes]] = queue.Queue()

    def during(seconds: float) -> Pictures:
        end_ns = time.monotonic_ns() + seconds * 1e9
        try:
            while (picture := pictures.get(timeout=SILENT_S))[0] < end_ns:
                yield picture
        except queue.Empty:
            raise InputError(f'The webcam "{name}" gives no pictures.') from None

    with closing(Webcam(name)) as webcam:
        webcam.start(lambda encoded: pictures.put((time.monotonic_ns(), encoded)))
        for sign in signs or STATIC:
            print(f"Haz la seña {sign}…", end=" ", file=sys.stderr, flush=True)
            for _ in during(READY_S):
                pass
            print("no la muevas.", file=sys.stderr)
            yield sign, [during(SIGN_S)]
