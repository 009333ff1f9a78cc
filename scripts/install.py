"""Makes .venv, starting from Python 3.8 or later, with nothing but its standard library.

Run by itself, it installs the tools for tests too. uv finds the Python that is wanted, or else downloads it.
"""

from __future__ import annotations

import importlib.util
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools"
SCRIPTS, EXE = ("Scripts", ".exe") if sys.platform == "win32" else ("bin", "")
OWN_PYTHON = ROOT / ".venv" / SCRIPTS / f"python{EXE}"
HAS_PYBULLET = (sys.platform, platform.machine()) == ("linux", "x86_64")
PYTHON = "3.11" if HAS_PYBULLET else ">=3.11,<3.14"  # PyBullet's wheels end at 3.11.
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
        return [TOOLS / "pip" / SCRIPTS / "python", "-m", "pip"]
    import urllib.request  # It would add to the start of every command.

    TOOLS.mkdir(exist_ok=True)
    try:
        urllib.request.urlretrieve(PIP_URL, TOOLS / "pip.pyz")
    except OSError as error:
        sys.exit(f"This Python has no pip, and {PIP_URL} could not be fetched: {error}. Install pip or uv.")
    return [sys.executable, TOOLS / "pip.pyz"]


def find_uv() -> str | Path:
    ours = TOOLS / f"uv/bin/uv{EXE}"
    if not ours.exists():
        if found := shutil.which("uv"):
            return found
        run(*find_pip(), "install", "--quiet", "--upgrade", "--target", TOOLS / "uv", "uv")
    return ours


def install(with_tools: bool) -> bool:
    """Does nothing, and returns False, if .venv is newer than the lists of what it needs."""
    stamps = [ROOT / ".venv" / name for name in (("tools", "product") if with_tools else ("product",))]
    changed_s = max((ROOT / name).stat().st_mtime for name in ("pyproject.toml", "constraints.txt"))
    if stamps[0].exists() and stamps[0].stat().st_mtime >= changed_s:
        return False
    print(f"Installing into {ROOT / '.venv'}", file=sys.stderr, flush=True)
    uv = find_uv()
    if not OWN_PYTHON.exists():
        run(uv, "venv", "--clear", "--python", PYTHON, ".venv")
    # Without compiled bytecode, each of Ray's processes takes many times as long to start.
    options = "--python", ".venv", "--compile-bytecode", "--constraints", "constraints.txt"
    run(uv, "pip", "install", *options, "--editable", ".[dev]" if with_tools else ".")
    for stamp in stamps:
        stamp.touch()
    return True


if __name__ == "__main__":
    install(with_tools=True)
