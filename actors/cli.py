"""`milpies models`, and the actors' part of `milpies doctor`."""

import argparse
import importlib
import threading
from collections.abc import Callable
from contextlib import closing

from actors.models import Model, store
from schemas.errors import InputError, suggest

CATALOGUES = ("actors.signs.models", "actors.speech.models", "actors.perception.models")


def models(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    known, default = _catalogue()
    parser.epilog = "They are kept in the folder that MILPIES_MODELS names, or else in the user's cache."
    choices = f"of {', '.join(known)} (default: {', '.join(default)}, and any that is damaged)"
    parser.add_argument("names", nargs="*", metavar="NAME", help=choices)
    parser.add_argument("--all", action="store_true", help="also those of the optional engines")
    parser.add_argument("--list", action="store_true", help="download nothing")
    args = parser.parse_args(arguments)
    for name in args.names:
        if name not in known:
            raise InputError(f'There is no model "{name}". {suggest(name, known)}')
    damaged = [name for name, model in known.items() if model.state() == "damaged"]
    for name in () if args.list else known if args.all else args.names or default + damaged:
        known[name].folder()
    print(f"Models in {store()}:")
    for name, model in known.items():
        state = model.state()
        print(f"  {name:<14} {state}{'' if state == 'ready' else f' (milpies models {name})'}")
    return 0


def doctor() -> list[tuple[bool, str]]:
    findings = [_try_device("Microphone", _open_microphone), _try_device("Webcam", _read_webcam)]
    known, default = _catalogue()
    for name in default:
        ready = (state := known[name].state()) == "ready"
        findings.append((ready, f"Model {name}: {state}." + ("" if ready else ' Run "milpies models".')))
    return findings


def _try_device(kind: str, check: Callable[[], str]) -> tuple[bool, str]:
    try:
        return True, f"{kind}: {check()}"
    except InputError as error:
        return False, f"{kind}: {error}"
    except ModuleNotFoundError as error:  # As on a robot's own computer.
        return False, f"{kind}: {error.name} is not installed, which a gateway does not need."


def _open_microphone() -> str:
    from actors.capture.microphone import Microphone

    Microphone("default").close()
    return '"default" opens.'


def _read_webcam() -> str:
    from actors.media.devices import RETRY_S
    from actors.media.webcam import Webcam

    seen = threading.Event()
    with closing(Webcam("0", lambda _: b"")) as webcam:
        webcam.start(lambda _: seen.set())
        if not seen.wait(RETRY_S):
            raise InputError('"0" opens, but gives no picture. Try another number, or another USB socket.')
    return '"0" gives pictures.'


def _catalogue() -> tuple[dict[str, Model], list[str]]:
    """Every model, and the names of those that the default graph uses."""
    catalogues = [importlib.import_module(name) for name in CATALOGUES]
    known = {name: model for each in catalogues for name, model in each.MODELS.items()}
    return known, [name for each in catalogues for name in each.DEFAULT]
