"""`milpies signs list`, `export` and `import`: what a profile holds, and passing it to another person."""

import argparse
import json
from pathlib import Path

import msgspec

from actors.signs import profile
from actors.signs.training import enroll_command
from graph.storage import checksums, destinations, learned
from schemas.errors import InputError
from schemas.hands import MAX_REPETITION_BYTES, MAX_REPETITIONS, MAX_WORD_SIGNS, Enrolment
from schemas.operator import profile_key

MAX_BYTES = 2 * MAX_WORD_SIGNS * MAX_REPETITIONS * MAX_REPETITION_BYTES  # Twice the fullest profile.


def show(options: argparse.Namespace) -> None:
    known = _stored(options.profile)
    rows = [
        {"name": name, "kind": "still" if lesson.meaning else "letter", "means": lesson.meaning}
        for name, lesson in known.lessons.items()
    ]
    rows += [{"name": name, "kind": "word", "means": word.meaning} for name, word in known.words.items()]
    if options.json:
        print(json.dumps(rows, ensure_ascii=False))
        return
    width = max((len(row["name"]) for row in rows), default=0)
    lines = [f"{row['name']:{width}}  {row['kind']:6}  {row['means']}".rstrip() for row in rows]
    print("\n".join(lines) or f'The profile "{options.profile}" has no signs.')


def export(options: argparse.Namespace) -> None:
    known = _stored(options.profile)
    if not known.names:
        raise InputError(f'The profile "{options.profile}" has no signs to export.')
    with destinations.writing([options.file], options.overwrite):
        learned.write(options.file, checksums.seal(msgspec.msgpack.encode(known)))
    print(f"{options.file} holds {', '.join(known.names)}.")


def import_(options: argparse.Namespace) -> None:
    """Adds all of the file's signs, or none."""
    known, shared = _stored(options.profile), _read(options.file)
    old, new = ({**each.lessons, **each.words} for each in (known, shared))
    if not options.overwrite and (taken := [name for name in new if old.get(name, new[name]) != new[name]]):
        raise InputError(
            f'The profile "{options.profile}" already has {", ".join(taken)}. '
            "Choose another profile, or add --overwrite."
        )
    teacher = enroll_command.teacher_for(options.vocabulary)
    signs = {name: sign for name, sign in known.word_signs.items() if name not in new}
    for name in new:
        if name in shared.words:
            sign = shared.word_signs[name]
            problem = teacher.request_problem(name, sign.meaning, signs)
            problem, signs[name] = problem or teacher.sign_problem(name, sign, signs), sign
        else:
            problem = enroll_command.lesson_problem(name, shared.lessons[name], options.vocabulary)
        if problem:
            raise InputError(f"{options.file}: nothing was imported, because of {name}: {problem.en}.")
    enroll_command.store(Enrolment(options.profile, shared.lessons, words=shared.words))


def _stored(name: str) -> profile.SignProfile:
    key = profile_key("signs", name)
    return profile.restore(learned.load(key), key)


def _read(path: Path) -> profile.SignProfile:
    try:
        with path.open("rb") as file:
            stored = file.read(MAX_BYTES + 1)
        if len(stored) > MAX_BYTES:
            raise ValueError(f"it is over the limit of {MAX_BYTES // 10**6} MB")
        return profile.decode(checksums.unseal(stored))
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    except ValueError as error:
        raise InputError(f'{path}: is no profile from "milpies signs export": {error}.') from None
