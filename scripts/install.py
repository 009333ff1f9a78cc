"""Makes .venv on Python 3.11, starting from any Python 3 with nothing but its standard library.

Its argument is what to install: "." or ".[dev]".
PyBullet publishes wheels up to Python 3.11. uv finds that version on this machine, or else downloads it.
"""

from __future__ import annotations

import importlib.util
import os
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools"
PYTHON = "3.11"
PIP_URL = "https://bootstrap.pypa.io/pip/pip.pyz"


def run(*command: str | Path) -> None:
    # With the system's certificates, uv works behind a proxy that has its own.
    if subprocess.call(list(map(str, command)), cwd=ROOT, env={"UV_SYSTEM_CERTS": "1", **os.environ}):
        sys.exit(f"Installing failed at: {' '.join(map(str, command))}")


def find_pip() -> list[str | Path]:
    """Debian and Ubuntu ship Python with neither pip nor ensurepip."""
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    if importlib.util.find_spec("ensurepip"):
        run(sys.executable, "-m", "venv", TOOLS / "pip")
        return [TOOLS / "pip/bin/python", "-m", "pip"]
    TOOLS.mkdir(exist_ok=True)
    try:
        urllib.request.urlretrieve(PIP_URL, TOOLS / "pip.pyz")
    except OSError as error:
        sys.exit(f"This Python has no pip, and {PIP_URL} could not be fetched: {error}. Install pip or uv.")
    return [sys.executable, TOOLS / "pip.pyz"]


def find_uv() -> str | Path:
    ours = TOOLS / "uv/bin/uv"
    if not ours.exists():
        if found := shutil.which("uv"):
            return found
        run(*find_pip(), "install", "--quiet", "--upgrade", "--target", TOOLS / "uv", "uv")
    return ours


def main() -> None:
    uv = find_uv()
    if not (ROOT / ".venv/bin/python").exists():
        run(uv, "venv", "--clear", "--python", PYTHON, ".venv")
    # Without compiled bytecode, each of Ray's processes takes many times as long to start.
    options = "--python", ".venv", "--compile-bytecode", "--constraints", "constraints.txt"
    run(uv, "pip", "install", *options, "--editable", sys.argv[1])


if __name__ == "__main__":
    main()
