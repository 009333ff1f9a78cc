"""Runs a gateway, or the emulator, as a process that lasts as long as the one that started it."""

import contextlib
import socket
import sys
import tempfile
from pathlib import Path
from subprocess import PIPE, Popen

from graph.processes import DETACHED
from hw.gateway import protocol
from schemas.errors import InputError

ROOT = Path(__file__).parents[2]
ANY_PORT = "127.0.0.1:0"


def spawn(stack: contextlib.ExitStack, *arguments: object) -> tuple[Popen[str], str]:
    """Starts `milpies hw …`, which ends when its input closes, and waits for its first line."""
    errors = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    command = [sys.executable, str(ROOT / "run.py"), "hw", *map(str, arguments), "--attached"]
    process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=errors, encoding="utf-8", **DETACHED)
    assert process.stdin and process.stdout
    stack.callback(process.wait)
    stack.callback(process.stdin.close)
    if not (line := process.stdout.readline()):
        errors.seek(0)
        raise InputError(errors.read().decode(errors="replace").strip())
    return process, line


def start_gateway(
    stack: contextlib.ExitStack, listen: str, port: object, camera: object, *options: object
) -> str:
    """Returns its address."""
    _, line = spawn(stack, "gateway", f"--listen={listen}", f"--port={port}", f"--camera={camera}", *options)
    return line.split()[-1]


def gateway_is_running() -> bool:
    """Whether one listens at this computer's default address."""
    with socket.socket() as probe:
        return not probe.connect_ex(("127.0.0.1", protocol.DEFAULT_PORT))
