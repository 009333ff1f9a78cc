"""`milpies hear` and `milpies speech`."""

import argparse
from typing import TYPE_CHECKING, get_args

from actors import vocabulary
from actors.readings import print_reading
from actors.speech import engines
from graph import learned

if TYPE_CHECKING:
    from actors.speech.engine import Engine


def hear(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a recording: WAV, FLAC, Ogg, MP3, M4A...")
    _add_engine_options(parser)
    options = parser.parse_intermixed_args(arguments)
    from actors.recordings import audio_chunks
    from actors.speech.listener import understand

    for path in options.files:  # A wrong name is reported before a model is loaded.
        next(audio_chunks(path), None)
    engine, words = _load(options)
    for path in options.files:
        print_reading(path, *understand(audio_chunks(path), engine, words), options.json)
    return 0


def _add_engine_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--engine", choices=get_args(engines.EngineName), default="whisper")
    parser.add_argument(
        "--model", default="", metavar="FOLDER", help="the engine's model, in place of the download"
    )
    _add_operator_options(parser)


def _add_operator_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--vocabulary", default="", metavar="FILE", help="your own words, objects and places")
    parser.add_argument("--profile", default="default", metavar="NAME", help="the operator, as enrolled")
    parser.add_argument("--json", action="store_true", help="print JSON")


def _load(options: argparse.Namespace) -> tuple["Engine", vocabulary.Vocabulary]:
    words = vocabulary.load(options.vocabulary)
    voice = learned.load(engines.voice_key(options.profile))
    return engines.load(options.engine, options.model, words, voice), words
