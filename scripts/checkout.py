"""Lets `python run.py …` work in a fresh checkout, on any system, with nothing installed or activated."""

from __future__ import annotations

import importlib.util
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from scripts.install import OWN_PYTHON, ROOT, install, run

QUICK_TESTS = "-m", "not slow", "--numprocesses", "2", "--dist", "loadfile"


def hand_over(arguments: list[str]) -> None:
    """Runs the command in the checkout's .venv, which it makes if need be. Returns if this Python will do."""
    if arguments[:1] == ["test"]:
        install(with_tools=True)
        run(OWN_PYTHON, "run.py", "models")
        os.chdir(ROOT)
        _become("-m", "pytest", *QUICK_TESTS, *arguments[1:])
    # Every command needs msgspec. An environment without it is another project's, or was left half made.
    has_libraries = importlib.util.find_spec("msgspec") is not None
    if has_libraries and (sys.prefix != sys.base_prefix or _is_installed()):
        return
    # A robot's own computer may have just the libraries that a gateway needs.
    if has_libraries and not OWN_PYTHON.exists() and arguments[:1] != ["demo"]:
        return
    has_installed = install(with_tools=False)
    if not has_installed and Path(sys.prefix).resolve() == (ROOT / ".venv").resolve():
        sys.exit(f"{sys.prefix} lacks its libraries. Delete that folder, and run this command again.")
    if arguments == ["demo"]:  # So that all else works offline afterwards.
        run(OWN_PYTHON, "run.py", "models")
    _become(str(ROOT / "run.py"), *arguments)


def _is_installed() -> bool:
    """As in an environment of conda's, which does not look like one to Python."""
    from importlib import metadata

    return any(metadata.distributions(name="milpies"))


def _become(*arguments: str) -> NoReturn:
    command = [str(OWN_PYTHON), *arguments]
    if sys.platform != "win32":
        os.execv(OWN_PYTHON, command)
    signal.signal(signal.SIGINT, lambda *_: None)  # The child gets Ctrl-C too, and ends in good order.
    sys.exit(subprocess.call(command))
