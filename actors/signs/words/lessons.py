"""Teaching one word sign from the command line: from clips, or at the webcam."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from actors.enrolment import EnrolmentWizard
from actors.media import recordings
from actors.signs.pictures import PictureDecoder
from actors.signs.tracking.skeleton import Body
from actors.signs.words import clips, postures, teaching, templates
from actors.signs.words.camera import BodyFinder, body_networks
from actors.signs.words.guide import WordGuide
from actors.signs.words.sign import UNLIKE, WordSign
from schemas.errors import InputError
from schemas.hands import FEWEST_REPETITIONS, MAX_REPETITIONS, REPETITIONS, WordExamples
from schemas.message import to_ns

LONGEST_CLIP_S = 120


def from_clips(
    name: str, meaning: str, paths: Sequence[Path], teacher: teaching.Teacher, known: Mapping[str, WordSign]
) -> WordExamples:
    """Raises `InputError` if the sign cannot be learned."""
    if len(paths) > MAX_REPETITIONS:
        raise InputError(f"{len(paths)} clips are over the limit of {MAX_REPETITIONS}.")
    repetitions = []
    for path in paths:
        found = templates.repetitions(postures.resampled(_bodies(path)))
        if not found:
            print(f"{path}: {teaching.NO_SIGN.en}.", file=sys.stderr)
        if problem := next(filter(None, map(teaching.repetition_problem, found)), None):
            raise InputError(f"{path}: {problem.en}.")
        repetitions += found
    if len(repetitions) < FEWEST_REPETITIONS:
        raise InputError(
            f"{name} was not learned: the clips show it {'once' if repetitions else 'nowhere'}. "
            f"Give {REPETITIONS} clips, or one with {REPETITIONS} repetitions and the hands lowered between."
        )
    examples = teaching.examples_of(_agreeing(repetitions[:MAX_REPETITIONS], meaning), meaning)
    if problem := teacher.sign_problem(name, WordSign(examples), known):
        raise InputError(f"{name} was not learned: {problem.en}.")
    return examples


def from_pictures(
    guide: WordGuide, finder: BodyFinder, pictures: Iterable[tuple[int, bytes]]
) -> WordExamples:
    """Asks on the terminal for each repetition, by the same steps as the console."""
    wizard, decoder = EnrolmentWizard.for_word(guide.name, guide.meaning), PictureDecoder("landmarks")
    for time_ns, encoded in pictures:
        if not guide.is_asking:
            count = f"{wizard.step + 1}/{len(wizard.labels)}"
            print(f"Haz la seña {guide.name} y baja las manos ({count}).", file=sys.stderr)
            guide.ask(time_ns)
        if finder.is_due(time_ns):
            guide.body(time_ns, finder.body(time_ns, decoder.update(encoded)))
        if taken := guide.answer(time_ns):
            wizard.answer(taken.problem, taken.final)
            if guide.examples:
                return guide.examples
            if not wizard.label:
                raise InputError(f"{guide.name} was not learned: {taken.problem.en}.")
            if taken.problem:
                print(f"{taken.problem.es}.", file=sys.stderr)
    raise InputError(f"{guide.name} was not learned: the pictures ended.")


def _agreeing(repetitions: list[np.ndarray], meaning: str) -> list[np.ndarray]:
    """Without the odd ones, such as a reach for the camera, if enough are left."""
    spreads = WordSign(teaching.examples_of(repetitions, meaning)).spreads
    kept = [each for each, spread in zip(repetitions, spreads, strict=True) if spread <= UNLIKE]
    if not FEWEST_REPETITIONS <= len(kept) < len(repetitions):
        return repetitions
    print(f"{len(repetitions) - len(kept)} left out, as unlike the other repetitions.", file=sys.stderr)
    return kept


def _bodies(path: Path) -> Iterator[tuple[int, Body | None]]:
    for time_ns, body in clips.holistic_bodies(path) if clips.is_landmarks(path) else filmed(path):
        if time_ns > to_ns(LONGEST_CLIP_S):
            raise InputError(f"{path}: is longer than the limit of {LONGEST_CLIP_S} s.")
        yield time_ns, body


def filmed(path: Path) -> Iterator[tuple[int, Body | None]]:
    """The signer in each frame of a video that is due."""
    next(recordings.frames(path), None)  # A wrong name is reported before a model is loaded.
    finder, decoder = BodyFinder(body_networks()), PictureDecoder("landmarks")
    for time_ns, encoded in recordings.frames(path, finder.is_due):
        yield time_ns, finder.body(time_ns, decoder.update(encoded))
