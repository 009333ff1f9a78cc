"""A run from beginning to end."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from graph.launch import host, prepare
from graph.launch.driver import Driver
from graph.outcome import Outcome
from graph.plan import Plan
from schemas.errors import RunError


@dataclass
class Recording:
    path: Path
    overwrite: bool = False
    tags: dict[str, str] = field(default_factory=dict)


@dataclass
class Result:
    summary: dict[str, Any]
    abandoned: bool
    """An actor's thread in this process never returned from its handler."""


def launch(plan: Plan, local: bool, outcome: Outcome, recording: Recording | None) -> Result:
    """Runs a surveyed plan."""
    prepare.place(plan, local)
    recorder = None
    if recording:
        from graph.logs.recorder import Recorder

        recorder = Recorder(plan, recording.path, recording.overwrite, recording.tags)
    models = prepare.fetch(plan, list(plan.actors))
    if recorder:
        recorder.header.models = models
    driver = Driver(plan, outcome, recorder)
    with contextlib.ExitStack() as stack:
        check_hosts = _start_here(plan, driver) if local else _start_on_ray(plan, driver, stack)
        stack.callback(driver.stop)
        driver.start(check_hosts)
        stack.enter_context(_ending_on_signals(driver))
        summary = driver.run()
    if recorder and recorder.error:
        summary["log_error"] = recorder.error
    return Result(summary, local and driver.abandoned)


def _start_here(plan: Plan, driver: Driver) -> Callable[[], None]:
    for loops in plan.loops().values():
        host.start_threads(driver.address, loops)
    return lambda: None


def _start_on_ray(plan: Plan, driver: Driver, stack: contextlib.ExitStack) -> Callable[[], None]:
    from graph.launch import embedded_ray

    ray = stack.enter_context(embedded_ray.running(len(plan.loops())))
    hosts = embedded_ray.start_hosts(ray, driver.address, plan.loops())
    stack.callback(hosts.clear)  # Until then, the handles keep the actors alive.

    def check_hosts() -> None:
        ended, _ = ray.wait([serving for _, serving in hosts.values()], timeout=0)
        try:
            ray.get(ended)
        except ray.exceptions.RayError as error:
            raise RunError(f"Ray could not start an actor: {error}") from None

    return check_hosts


@contextlib.contextmanager
def _ending_on_signals(driver: Driver) -> Iterator[None]:
    """Ctrl-C ends the run in good order, between two notes rather than in the middle of a write."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    before = {n: signal.signal(n, lambda *_: setattr(driver, "interrupted", True)) for n in numbers}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
