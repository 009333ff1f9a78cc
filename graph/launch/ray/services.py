"""Starts Ray so that it contacts nothing outside, and leaves no process or file behind."""

import contextlib
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import psutil

from graph.launch.ray import cleanup, internals
from graph.processes import DETACHED
from schemas.errors import RunError

LOOPBACK = "127.0.0.1"

ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # Under "uv run", Ray would upload the working directory.
    "RAY_memory_monitor_refresh_ms": "0",  # It would kill an actor because other programs fill the memory.
} | internals.ENVIRONMENT

_TOKEN = secrets.token_hex(32)  # Ray reads it once in a process, however many runs that makes.
NODE_OPTIONS: dict[str, Any] = {"num_gpus": 0, "include_dashboard": False}
OBJECT_STORE_BYTES = 80 << 20  # Ray's least. Messages never use it.
MAX_TEMP_PATH = 24  # Ray puts Unix sockets deep under it, whose paths have about 107 bytes, in ASCII.
KILL_S = 5.0  # For killed processes to end.


@contextlib.contextmanager
def contained(ip: str, environment: dict[str, str]) -> Iterator[tuple[Any, str]]:
    """Yields Ray's module, for a node at `ip`, and a folder for its files. What it starts meanwhile ends."""
    ours = str(Path(__file__).parents[3])
    path = [ours] if ours in sys.path[:1] else []  # Workers run the checkout that the driver runs.
    path += filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    with temporary_folder() as folder:
        settings = {
            cleanup.MARK: folder,
            "PYTHONPATH": os.pathsep.join(path),
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0" if ip == LOOPBACK else "1",  # "0" keeps to loopback.
        }
        with mock.patch.dict(os.environ, ENVIRONMENT | settings | environment):
            import ray

            internals.verify()
            if ray.is_initialized() or (ip == LOOPBACK) == internals.allows_clusters():
                raise RunError("This program has already used Ray. Run the graph with local=True, or first.")
            pids: list[int] = []
            try:
                with internals.patched(ip, pids.append):
                    yield ray, folder
            finally:
                internals.shutdown(ray)
                _kill_families(pids)


@contextlib.contextmanager
def embedded(workers: int) -> Iterator[Any]:
    """Starts a Ray of the run's own, on loopback, with this many workers ready. Yields its module."""
    with contained(LOOPBACK, {"RAY_AUTH_TOKEN": _TOKEN} | internals.PRESTART_WORKERS) as (ray, folder):
        options = NODE_OPTIONS | {"num_cpus": workers, "object_store_memory": OBJECT_STORE_BYTES}
        internals.init(ray, folder, None, address="local", **options)
        yield ray


def _kill_families(pids: list[int]) -> None:
    for pid in reversed(pids):
        with contextlib.suppress(psutil.NoSuchProcess):
            parent = psutil.Process(pid)
            parent.suspend()  # So that it starts no more.
            family = [*parent.children(recursive=True), parent]
            for member in family:
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()
            deadline_s = time.monotonic() + KILL_S
            while any(map(_is_alive, family)) and time.monotonic() < deadline_s:
                time.sleep(0.002)
            parent.wait()


def _is_alive(process: psutil.Process) -> bool:
    """`psutil.wait_procs` would wait for a zombie too, which a container may never collect."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@contextlib.contextmanager
def temporary_folder() -> Iterator[str]:
    """Yields a folder that is removed even if this process is killed."""
    usual = tempfile.gettempdir()
    fits = sys.platform == "win32" or (len(usual) <= MAX_TEMP_PATH and usual.isascii())
    under = usual if fits else "/tmp"
    with tempfile.TemporaryDirectory(prefix="milpies", dir=under, ignore_cleanup_errors=True) as folder:
        quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        command = [sys.executable, "-P", cleanup.__file__, folder]
        with subprocess.Popen(command, stdin=subprocess.PIPE, **quiet, **DETACHED) as cleaner:
            try:
                yield folder
            finally:
                cleaner.kill()
