"""A Ray of the run's own, which contacts nothing outside and leaves nothing behind."""

import contextlib
import logging
import os
import secrets
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from graph.launch.host import Host
from schemas.errors import RunError

ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Keeps to loopback. Otherwise Ray finds its own address by a route look-up toward a public DNS server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_AUTH_MODE": "token",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # Under "uv run", Ray would upload the working directory.
    "RAY_worker_niceness": "0",
    "RAY_enable_metrics_collection": "0",
    "RAY_task_events_report_interval_ms": "0",
    "RAY_memory_monitor_refresh_ms": "0",  # It would kill an actor because other programs fill the memory.
    "PYTHONSAFEPATH": "1",
}
UNUSED_SERVICES = ("start_api_server", "start_monitor", "start_log_monitor", "start_reaper_process")
"""The API server asks cloud metadata services what machine this is. The reaper would signal our whole
process group, the user's shell script included. The others only cost time and memory."""

OBJECT_STORE_BYTES = 80 << 20  # Ray's least. Messages never use it.
MAX_TEMP_PATH = 40  # Ray puts sockets under it, and their paths have 107 bytes.

# Outlives a killed driver, and clears up when its standard input closes.
JANITOR = 'trap "" INT TERM HUP; read -r _; sleep 1; rm -rf -- "$0"'


@contextlib.contextmanager
def running(groups: int) -> Iterator[Any]:
    """Starts Ray, with a worker ready for each group, and yields its module."""
    short = tempfile.gettempdir() if len(tempfile.gettempdir()) < MAX_TEMP_PATH - 16 else "/tmp"
    with (
        tempfile.TemporaryDirectory(prefix="milpies", dir=short, ignore_cleanup_errors=True) as folder,
        mock.patch.dict(os.environ, _environment()),
    ):
        janitor = subprocess.Popen(
            ["/bin/sh", "-c", JANITOR, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        import ray
        from ray._private.node import Node

        if ray.is_initialized() or ray._private.ray_constants.ENABLE_RAY_CLUSTER:
            raise RunError("This program has already imported Ray. Run the graph with local=True, or first.")
        skipped: dict[str, Any] = dict.fromkeys(UNUSED_SERVICES, lambda *args, **options: None)
        on_term = signal.getsignal(signal.SIGTERM)
        try:
            # Ray puts the working directory and the script's on its workers' sys.path.
            with mock.patch.multiple(Node, **skipped), contextlib.chdir(folder), mock.patch("sys.argv", [""]):
                ray.init(
                    address="local",
                    num_cpus=groups,
                    num_gpus=0,
                    object_store_memory=OBJECT_STORE_BYTES,
                    include_dashboard=False,
                    log_to_driver=False,
                    logging_level=logging.ERROR,
                    _temp_dir=folder,
                )
            with contextlib.suppress(ValueError):  # Only the main thread has signals.
                signal.signal(signal.SIGTERM, on_term)
            yield ray
        finally:
            _shut_down(ray)
            os.killpg(janitor.pid, signal.SIGKILL)
            janitor.communicate()


def start_hosts(ray: Any, address: str, groups: dict[str, list[str]]) -> dict[str, tuple[Any, Any]]:
    """A Ray actor for each group, with the reference that fails if it dies."""
    remote = ray.remote(num_cpus=0)(Host)
    hosts = {group: remote.remote() for group in groups}
    return {g: (host, host.serve.remote(address, groups[g], str(Path.cwd()))) for g, host in hosts.items()}


def _environment() -> dict[str, str]:
    ours = str(Path(__file__).parent.parent.parent)
    path = [ours] if ours in sys.path[:1] else []  # Workers run the checkout that the driver runs.
    path += filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    return ENVIRONMENT | {"RAY_AUTH_TOKEN": secrets.token_hex(32), "PYTHONPATH": os.pathsep.join(path)}


def _shut_down(ray: Any) -> None:
    ray.shutdown()
