"""`milpies hear` and `milpies speech`."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from actors.language import taught, vocabulary
from actors.language.printing import print_reading
from actors.speech import engines
from graph.storage import learned
from schemas.errors import InputError
from schemas.operator import profile_key

if TYPE_CHECKING:
    from actors.speech.engine import Engine


def hear(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Prints the commands in each recording."""
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="a recording (WAV, MP3, M4A...), or a folder"
    )
    _add_engine_options(parser)
    options = parser.parse_intermixed_args(arguments)
    from actors.media.recordings import SOUND_SUFFIXES, audio_chunks, files_in
    from actors.speech.listener import understand

    paths = files_in(options.files, SOUND_SUFFIXES)
    for path in paths:  # A wrong name is reported before a model is loaded.
        next(audio_chunks(path), None)
    engine, words = _load(options)
    for path in paths:
        print_reading(path, *understand(audio_chunks(path), engine, words), options.json, options.language)
    return 0


def speech(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Evaluates an engine, or enrols a voice."""
    actions = parser.add_subparsers(required=True, metavar="ACTION")
    evaluate = actions.add_parser("evaluate", help="score an engine on recordings")
    evaluate.add_argument("folder", type=Path, help='holds a manifest.csv with the columns "path" and "text"')
    _add_engine_options(evaluate)
    evaluate.set_defaults(act=_evaluate)
    enroll = actions.add_parser("enroll", help="adapt the HMM and the stop spotter to a voice")
    enroll.add_argument(
        "paths", nargs="+", type=Path, metavar="PATH", help="a recording of one word, or a folder of them"
    )
    enroll.add_argument(
        "--text", default="", help="the word; without it, a manifest.csv or the file names say"
    )
    enroll.add_argument("--anew", action="store_true", help="forget this profile's earlier recordings")
    _add_operator_options(enroll)
    enroll.set_defaults(act=_enroll)
    options = parser.parse_args(arguments)
    options.act(options)
    return 0


def _evaluate(options: argparse.Namespace) -> None:
    from tqdm import tqdm

    from actors.media.recordings import audio_chunks
    from actors.speech.training import clips, evaluation

    listed = clips.listed(options.folder, vocabulary.load(options.vocabulary, options.language))
    engine, words = _load(options)
    progress = tqdm(listed, unit=" clips", disable=None)
    report = evaluation.report([evaluation.attempt(c, audio_chunks(c.path), engine, words) for c in progress])
    if options.json:
        print(json.dumps(report, ensure_ascii=False))
        return
    for error in report["errors"]:
        print(f'{error["input"]}: {error["outcome"]}: "{error["text"]}" {error["got"]}'.rstrip())
    for speaker, scores in (*report["speakers"].items(), ("all", report)):
        print(f"{speaker}: {evaluation.describe(scores)}")


def _enroll(options: argparse.Namespace) -> None:
    from actors.speech import voices
    from actors.speech.hmm.enrolment import Enrolment
    from actors.speech.training import clips

    key, words = profile_key("speech", options.profile), vocabulary.load(options.vocabulary)
    enrolment, skipped = Enrolment(None if options.anew else _voice(options)), []
    found = [c for path in options.paths for c in clips.named(path, options.text, enrolment.words, words)]
    for clip in found:
        if problem := enrolment.take(clip.utterance(), clip.text):
            print(f"{clip.path}: skipped: {problem.en}.", file=sys.stderr)
            skipped.append(str(clip.path))
    if not enrolment.taken:
        raise InputError("No recording could be used, so the profile is as it was.")

    def enrolled(stored: bytes | None) -> bytes:
        joined = voices.join(stored, enrolment.added)  # With --anew too, so that damage is noticed.
        return enrolment.added if options.anew else joined

    learned.update(key, enrolled)
    if options.json:
        report = {"profile": options.profile, "recordings": enrolment.taken, "skipped": skipped}
        print(json.dumps(report, ensure_ascii=False))
    else:
        print(f'Recordings added to the voice of the profile "{options.profile}": {enrolment.taken}.')


def _add_engine_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--engine", choices=get_args(engines.EngineName), default="whisper")
    parser.add_argument("--model", default="", metavar="FOLDER", help="your own copy of its model")
    parser.add_argument("--language", choices=vocabulary.LANGUAGES, default="es", help="that is spoken")
    _add_operator_options(parser)


def _add_operator_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--vocabulary", default="", metavar="FILE", help="your own words, objects and places")
    parser.add_argument("--profile", default="default", metavar="NAME", help="the operator, as enrolled")
    parser.add_argument("--json", action="store_true", help="print JSON")


def _load(options: argparse.Namespace) -> tuple["Engine", vocabulary.Vocabulary]:
    words = taught.load_vocabulary(options.vocabulary, options.language)
    return engines.load(options.engine, options.model, words, _voice(options)), words


def _voice(options: argparse.Namespace) -> bytes | None:
    from actors.speech import voices

    key = profile_key("speech", options.profile)
    if (voice := learned.load(key)) is not None:
        voices.check(voice, key)
    return voice
