"""A run from beginning to end."""

import contextlib
import gc
import os
import secrets
import signal
import sys
import threading
from dataclasses import dataclass
from typing import Any

from graph.launch import browser, prepare
from graph.launch.driver import Driver
from graph.launch.hosts import RayActors, Threads
from graph.launch.reporter import Reporter
from graph.links import sockets
from graph.logs.format import Recording
from graph.plan import Plan
from graph.processes import ENDING_SIGNALS
from graph.storage import destinations

TURN_S = 0.0005  # Python's own 5 ms for each thread would add up to more than a control tick.


@dataclass
class RunResult:
    """How a run ended."""

    summary: dict[str, Any]
    abandoned: bool
    """An actor's thread in this process never returned from its handler."""
    interrupted_by: int
    """The signal that ended it, or 0."""


def launch(
    plan: Plan,
    local: bool,
    reporter: Reporter,
    recording: Recording | None = None,
    cluster: str | None = None,
) -> RunResult:
    """Runs a plan, after `query_actors`. `cluster` is a Ray cluster's address, in place of the one joined."""
    prepare.place(plan, local)
    here = [name for name, actor in plan.actors.items() if not actor.placement]
    address = f"{os.getpid()}-{secrets.token_hex(4)}"
    with contextlib.ExitStack() as stack:
        stack.enter_context(destinations.claimed(prepare.files_to_write(plan, here)))
        recorder = None
        if recording:
            from graph.logs.recorder import Recorder

            stack.enter_context(destinations.claimed([recording.path]))
            recorder = Recorder(plan, recording)
        models = prepare.fetch(plan, here)
        listener = stack.enter_context(sockets.listen(address))
        hosts = Threads(plan, address) if local else _on_ray(plan, address, cluster, models, stack)
        if recorder:
            recorder.header.models = models
        driver = Driver(plan, listener, hosts, reporter, recorder)
        stack.callback(driver.stop)
        driver.start()
        if local and not plan.logical:
            _take_short_turns(stack)
        if threading.current_thread() is threading.main_thread():
            _end_on_signals(driver, stack)
        for name in plan.pages():
            browser.announce(plan.actors[name].address, is_fast=plan.logical)
        summary = driver.run()
    if recorder and recorder.error:
        summary["log_error"] = recorder.error
    return RunResult(summary, local and driver.abandoned, driver.interrupted_by)


def _on_ray(
    plan: Plan, address: str, cluster: str | None, models: dict[str, str], stack: contextlib.ExitStack
) -> RayActors:
    """Adds to `models` those that other machines fetch."""
    labels = sorted({actor.placement for actor in plan.actors.values() if actor.placement})
    if not labels and not cluster:
        from graph.launch.ray import services

        return RayActors(plan, address, stack.enter_context(services.embedded(len(plan.loops()))))

    from graph.launch.ray import connection, machines

    ray = stack.enter_context(connection.connected(cluster, labels))
    used = stack.enter_context(contextlib.closing(machines.Cluster(ray, plan, address)))
    hosts = stack.enter_context(contextlib.closing(RayActors(plan, address, ray)))
    models |= used.set_up()
    hosts.machines = used.machines
    return hosts


def _take_short_turns(stack: contextlib.ExitStack) -> None:
    """All the actors share this interpreter, so a slow one's work must not keep the rest from their ticks."""
    stack.callback(sys.setswitchinterval, sys.getswitchinterval())
    sys.setswitchinterval(TURN_S)
    stack.callback(gc.unfreeze)
    gc.freeze()  # A full collection holds every thread, for as long as it has objects to look at.


def _end_on_signals(driver: Driver, stack: contextlib.ExitStack) -> None:
    """Ctrl-C ends the run in good order, and never in the middle of a write."""
    for number in ENDING_SIGNALS:
        before = signal.signal(number, driver.interrupt)
        stack.callback(signal.signal, number, before)
