"""Every private name of Ray's that Milpiés uses: modules, arguments and configuration variables.

Ray has no public switch for several services and outside contacts. `pyproject.toml` holds it to the release
that the launcher's tests have passed on, and `verify` refuses a Ray that lacks one of these names.
"""

import contextlib
import ctypes
import functools
import logging
import pkgutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from typing import Any
from unittest import mock

from schemas.errors import RunError

ENVIRONMENT = {
    "RAY_worker_niceness": "0",  # By default, actors would yield the processor to every other program.
    "RAY_enable_metrics_collection": "0",
    "RAY_task_events_report_interval_ms": "0",
    "RAY_enable_pipe_based_agent_to_parent_health_check": "1",  # IDLE waits on that pipe.
}
PRESTART_WORKERS = {"RAY_enable_worker_prestart": "1"}  # Actors then start sooner.
OUTLAST_THE_HEAD = {"RAY_gcs_rpc_server_reconnect_timeout_s": "86400"}  # Or Ray ends the driver and its log.
HEALTH_CHECKS = {  # By default Ray takes a minute to notice that a machine is gone.
    "RAY_health_check_initial_delay_ms": "1000",
    "RAY_health_check_period_ms": "1000",
    "RAY_health_check_timeout_ms": "1000",
    "RAY_health_check_failure_threshold": "5",
    "RAY_gcs_rpc_server_reconnect_timeout_s": "10",
    "RAY_gcs_server_request_timeout_seconds": "10",
}

UNUSED_AGENTS = ("--dashboard_agent_command", "--runtime_env_agent_command")
"""Two Python processes that delay the start and outlive a killed driver. The raylet insists on a command for
each, so it gets `IDLE`, which waits until the raylet's pipe closes."""

if sys.platform == "win32":  # There is no such pipe, and Ray's processes end with the driver.
    IDLE = subprocess.list2cmdline([sys.executable, "-S", "-c", "import time; time.sleep(4e8)"])
else:
    IDLE = '/bin/sh -c "read _"'

AGENT_PORTS = ("METRICS_AGENT", "METRICS_EXPORT", "DASHBOARD_AGENT_LISTEN", "RUNTIME_ENV_AGENT")
"""The raylet waits for the agents to write these down. As Ray's own minimal agent does, we write "none"."""

DISABLED = (
    "_private.node.Node.start_api_server",  # It asks cloud metadata services what machine this is.
    "_private.node.Node.start_monitor",  # The two monitors only cost time and memory.
    "_private.node.Node.start_log_monitor",
    "_private.utils.set_sigterm_handler",  # The launcher has its own.
    "_private.worker.listen_error_messages",  # It prints on standard output.
)
OWN_ADDRESS = "_private.services.node_ip_address_from_perspective"  # It looks up a route to a public server.
START_PROCESS = "_private.services.start_ray_process"
KILL_PROCESSES = "_private.node.Node.kill_all_processes"  # It is gentle, and slow.


def find(name: str) -> Any:
    """The object `ray.NAME`. Raises `RunError` if this Ray has none."""
    try:
        return pkgutil.resolve_name(f"ray.{name}")
    except (ImportError, AttributeError):
        raise RunError(
            f'This release of Ray lacks "ray.{name}", which Milpiés needs to keep it off the internet. '
            "Install Milpiés again, which brings the right one, or run with --local."
        ) from None


def verify() -> None:
    """Raises `RunError`, before anything has started, unless all that is patched is there."""
    ports = [f"_raylet.{port}_PORT_NAME" for port in AGENT_PORTS]
    for name in (*DISABLED, OWN_ADDRESS, START_PROCESS, KILL_PROCESSES, "_raylet.persist_port", *ports):
        find(name)


def allows_clusters() -> bool:
    """Whether Ray will listen beyond loopback. It decides that once, when it is imported."""
    return find("_private.ray_constants.ENABLE_RAY_CLUSTER")


def has_local_node() -> bool:
    """Whether a node of any cluster is running on this machine."""
    return bool(find("_private.services.find_node_ids")())


@contextlib.contextmanager
def patched(ip: str, on_start: Callable[[int], None]) -> Iterator[None]:
    """Has Ray take `ip` for its own, and start only what actors need. `on_start` gets each process's id."""
    start_process = find(START_PROCESS)

    def start(command: list[str], *args: Any, **options: Any) -> Any:
        flags = dict(word.partition("=")[::2] for word in command)
        if UNUSED_AGENTS[0] in flags:
            command = [word for word in command if not word.startswith(UNUSED_AGENTS)]
            command += [f"{flag}={IDLE}" for flag in UNUSED_AGENTS]
            for port in AGENT_PORTS:
                name = find(f"_raylet.{port}_PORT_NAME")
                find("_raylet.persist_port")(flags["--session_dir"], flags["--node_id"], name, -1)
        with _ctrl_c_not_inherited():
            started = start_process(command, *args, **options)
        on_start(started.process.pid)
        return started

    with contextlib.ExitStack() as stack:
        for name in DISABLED:
            stack.enter_context(mock.patch(f"ray.{name}"))
        stack.enter_context(mock.patch(f"ray.{OWN_ADDRESS}", return_value=ip))
        stack.enter_context(mock.patch(f"ray.{START_PROCESS}", start))
        yield


@contextlib.contextmanager
def _ctrl_c_not_inherited() -> Iterator[None]:
    """Only the driver may get Ctrl-C. Ray sees to that by itself, except on Windows."""
    with contextlib.ExitStack() as stack:
        if sys.platform == "win32":
            ignore = functools.partial(ctypes.windll.kernel32.SetConsoleCtrlHandler, None)
            ignore(True)
            stack.callback(ignore, False)
        yield


def init(ray: Any, folder: str, ip: str | None, **options: Any) -> None:
    """`ray.init`, from the address `ip` of a cluster's node, or else for a new Ray with files in `folder`."""
    options |= {"_node_ip_address": ip} if ip else {"_temp_dir": folder}
    # Ray puts the working directory and the script's on its workers' sys.path.
    with contextlib.chdir(folder), mock.patch("sys.argv", [""]):
        ray.init(log_to_driver=False, logging_level=logging.ERROR, **options)


def shutdown(ray: Any) -> None:
    """`ray.shutdown`, which leaves it to the caller to end Ray's processes."""
    with mock.patch(f"ray.{KILL_PROCESSES}"):
        ray.shutdown()


def start_node(head: bool, address: str, ip: str, **options: Any) -> Callable[[], bool]:
    """What `ray start` does, but under `patched`. Returns a test of whether one of its services has ended."""
    role = {"gcs_server_port": int(address.rpartition(":")[2])} if head else {"gcs_address": address}
    isolation = find("_private.resource_isolation_config.ResourceIsolationConfig")()
    make_parameters = find("_private.parameter.RayParams")
    parameters = make_parameters(node_ip_address=ip, resource_isolation_config=isolation, **role, **options)
    node = find("_private.node.Node")(parameters, head=head, shutdown_at_exit=False)
    node.check_version_info()
    return lambda: bool(node.dead_processes())
