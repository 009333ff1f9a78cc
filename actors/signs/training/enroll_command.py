"""`milpies signs enroll`: collects a few seconds of each sign, checks them, and stores them in a profile."""

import argparse
import math
import queue
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from actors.language import taught, vocabulary
from actors.language.parser import parse
from actors.media import recordings
from actors.media.webcam import Webcam
from actors.signs import perceptron, profile
from actors.signs.enrolment import READY_NS, ExampleCollector
from actors.signs.interpreter import stop_signs
from actors.signs.labels import ENROLLABLE, LETTERS, NONE
from actors.signs.pictures import FRAME_STEP_NS
from actors.signs.recogniser import FrameRecogniser, networks_for
from actors.signs.training import dataset
from actors.signs.words.camera import BodyFinder, body_networks
from actors.signs.words.guide import WordGuide
from actors.signs.words.lessons import from_clips, from_pictures
from actors.signs.words.teaching import Teacher
from graph import running
from graph.storage import learned
from schemas.errors import InputError
from schemas.hands import DELETE, SEND, STATIC, Enrolment, SignExamples, WordExamples
from schemas.message import SECOND_NS
from schemas.operator import profile_key
from schemas.phrase import Phrase

READY_S = READY_NS / SECOND_NS
SIGN_S = 2.5  # How long each sign is filmed.
SILENT_S = 5.0  # A webcam that gives nothing for this long has failed.

Pictures = Iterable[tuple[int, bytes]]


def enroll(options: argparse.Namespace) -> None:
    key, words = profile_key("signs", options.profile), taught.load_vocabulary(options.vocabulary)
    known = profile.restore(learned.load(key), key)
    signs = [dataset.sign_name(sign) for sign in options.signs]
    if options.forget:
        if unknown := [sign for sign in signs if sign not in known.names]:
            raise InputError(f'The profile "{options.profile}" has no sign "{unknown[0]}".')
        store(Enrolment(options.profile, forget=tuple(signs or known.names)))
    elif options.clips or options.word:
        if len(signs) != 1 or not options.means or options.folder:
            raise InputError("A word sign needs one name and --means TEXT, and --clips FILE… or the webcam.")
        store(Enrolment(options.profile, words={signs[0]: _word(signs[0], options, known)}))
    else:
        _check(signs, options.means, words)
        store(Enrolment(options.profile, _lessons(signs, options, stop_signs(words, profile.SignProfile()))))


def store(request: Enrolment) -> None:
    """In the profile, and in every running graph."""
    key = profile_key("signs", request.profile)
    learned.update(key, lambda stored: profile.enrolled(stored, key, request))
    running.teach("signs.requests", request)
    names = (*request.lessons, *request.words)
    verb, names = ("forgot", request.forget) if request.forget else ("learned", names)
    print(f'The profile "{request.profile}" {verb} {", ".join(names) or "nothing"}.')


def teacher_for(vocabulary_path: str) -> Teacher:
    words = taught.load_vocabulary(vocabulary_path)
    return Teacher(words, perceptron.load("", "landmarks"), stop_signs(words, profile.SignProfile()))


def lesson_problem(name: str, lesson: SignExamples, vocabulary_path: str) -> Phrase:
    """Why a still sign that was enrolled elsewhere would be refused here, as for taking over a stop."""
    stops = stop_signs(taught.load_vocabulary(vocabulary_path), profile.SignProfile())
    collector = ExampleCollector(name, perceptron.load("", "landmarks"), stops)
    collector.hands = list(np.reshape(lesson.hands, (-1, 21, 3)))
    return collector.problem()


def _word(name: str, options: argparse.Namespace, known: profile.SignProfile) -> WordExamples:
    teacher = teacher_for(options.vocabulary)
    if problem := teacher.request_problem(name, options.means, known.words):
        raise InputError(f"{name} was not learned: {problem.en}.")
    if options.clips:
        return from_clips(name, options.means, options.clips, teacher, known.word_signs)
    guide = WordGuide(name, options.means, teacher, known.word_signs)
    finder = BodyFinder(body_networks())  # Before filming, or the first repetition would wait for a download.
    with _filming(options.webcam) as during:
        return from_pictures(guide, finder, during(math.inf))


def _check(signs: list[str], means: str, words: vocabulary.Vocabulary) -> None:
    own = [sign for sign in signs if sign not in ENROLLABLE]
    if reserved := [sign for sign in own if sign in (*LETTERS, NONE, SEND, DELETE)]:
        raise InputError(f'"{reserved[0]}" cannot be enrolled. The static letters can: {" ".join(STATIC)}.')
    if own and not means:
        raise InputError(f'"{own[0]}" is no letter. To add it as a sign of your own, give --means COMMAND.')
    if means and (len(signs) != 1 or not own):
        raise InputError("--means goes with one new sign's name. A letter's command is in the vocabulary.")
    if means and not (reading := parse(means, words)).commands:
        raise InputError(f'"{means}" is not a command: {reading.reason.en}.')


def _lessons(signs: list[str], options: argparse.Namespace, stops: frozenset[str]) -> dict[str, SignExamples]:
    source = [*_from_folder(options.folder, signs)] if options.folder else _from_webcam(options.webcam, signs)
    weights, networks, lessons = perceptron.load("", "landmarks"), networks_for("landmarks"), {}
    for sign, clips in source:
        collector = ExampleCollector(sign, weights, stops)
        for clip in clips:
            _watch(collector, FrameRecogniser(weights, profile.SignProfile(), networks), clip)
        if problem := collector.problem():
            print(f"{sign}: {problem.es}.", file=sys.stderr)
        else:
            lessons[sign] = collector.lesson(options.means)
    if not lessons:
        raise InputError("No sign was learned, and the profile is as it was.")
    return lessons


def _watch(collector: ExampleCollector, recogniser: FrameRecogniser, pictures: Pictures) -> None:
    last_ns = -FRAME_STEP_NS
    collector.update(None)
    for time_ns, encoded in pictures:
        if time_ns - last_ns >= FRAME_STEP_NS:
            last_ns = time_ns
            collector.update(recogniser.picture(time_ns, encoded))


def _from_folder(folder: Path, signs: list[str]) -> Iterator[tuple[str, Iterable[Pictures]]]:
    inner = {dataset.sign_name(path.name): path for path in sorted(folder.iterdir()) if path.is_dir()}
    if absent := [sign for sign in signs if sign not in inner]:
        raise InputError(f'{folder}: has no folder "{absent[0]}".')
    suffixes = dataset.PHOTOS + dataset.VIDEOS
    for sign in signs or [sign for sign in ENROLLABLE if sign in inner]:
        paths = [path for path in sorted(inner[sign].glob("[!.]*")) if path.suffix.lower() in suffixes]
        yield sign, map(recordings.frames, paths)


@contextmanager
def _filming(name: str) -> Iterator[Callable[[float], Pictures]]:
    """Gives a function that yields the webcam's pictures for so many seconds."""
    pictures: queue.Queue[tuple[int, bytes]] = queue.Queue()

    def during(seconds: float) -> Pictures:
        end_ns = time.monotonic_ns() + seconds * SECOND_NS
        try:
            while (picture := pictures.get(timeout=SILENT_S))[0] < end_ns:
                yield picture
        except queue.Empty:
            raise InputError(f'The webcam "{name}" gives no pictures.') from None

    with closing(Webcam(name, recordings.encode)) as webcam:
        webcam.start(lambda encoded: pictures.put((time.monotonic_ns(), encoded)))
        yield during


def _from_webcam(name: str, signs: list[str]) -> Iterator[tuple[str, Iterable[Pictures]]]:
    with _filming(name) as during:
        for sign in signs or STATIC:
            print(f"Haz la seña {sign}…", end=" ", file=sys.stderr, flush=True)
            for _ in during(READY_S):
                pass
            print("no la muevas.", file=sys.stderr)
            yield sign, [during(SIGN_S)]
