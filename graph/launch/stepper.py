"""Runs a whole plan on the logical clock in the caller's own thread, with no driver, socket or log."""

import contextlib
import os
import socket
import time
from functools import partial
from typing import Any

from graph import classes
from graph.clocks.clock import FOREVER
from graph.clocks.logical import LEAD_NS, LogicalClock
from graph.launch import prepare
from graph.launch.memory_writer import MemoryWriter
from graph.launch.reporter import Reporter
from graph.links.inlet import Inlet
from graph.plan import REQUESTS, Plan
from graph.runtime.runner import Runner
from graph.storage import destinations


class Stepper:
    """Starts the actors of a plan that has been through `query_actors`. `close` stops them."""

    def __init__(self, plan: Plan, keeps_every_port: bool = False) -> None:
        prepare.place(plan, local=True)
        self.clock = LogicalClock(plan, lambda _: None)
        self.packets: dict[str, bytes] = {}
        """The last of each port that the summary reads, or of every port."""
        self._plan, self._reporter, self._watched = plan, Reporter(plan, lambda _: None), plan.watched()
        self._end_ns, self._wall_s = plan.duration_ns or FOREVER, 0.0
        with contextlib.ExitStack() as stack:
            stack.callback(self.clock.close)
            stack.enter_context(destinations.claimed(prepare.files_to_write(plan, list(plan.actors))))
            prepare.fetch(plan, list(plan.actors))
            self._memory_writer = stack.enter_context(contextlib.closing(MemoryWriter(plan)))
            self.runners = {name: Runner.from_plan(plan, name, self.clock) for name in plan.actors}
            self._connect(keeps_every_port)
            for runner in self.runners.values():
                runner.start()
                stack.callback(runner.stop)
            self.close = stack.pop_all().close

    @property
    def now_ns(self) -> int:
        """All that was due before this time has happened."""
        return self.clock.horizon_ns

    def run_until(self, time_ns: int) -> None:
        began_s = time.monotonic()
        self.clock.run_until(time_ns)
        self._wall_s += time.monotonic() - began_s

    def run_to_end(self) -> None:
        """To the plan's duration, or to where its `until` ends it."""
        while self.now_ns < self._end_ns:
            self.run_until(min(self.now_ns + LEAD_NS, self._end_ns))

    def summary(self) -> dict[str, Any]:
        """Of the run so far."""
        outlets = [outlet for runner in self.runners.values() for outlet in runner.outlets.values()]
        hashes = {outlet.port: outlet.hash.hex() for outlet in outlets if outlet.hash.used}
        row = {"host": socket.gethostname(), "pid": os.getpid(), "restarts": 0}
        actors = {name: row | {"dropped": 0, "skipped_ticks": 0} for name in self.runners}
        return self._reporter.summary(self.now_ns, self._wall_s, hashes) | {"actors": actors}

    def _connect(self, keeps_every_port: bool) -> None:
        plan = self._plan
        for name, runner in self.runners.items():
            runner.rank = plan.actors[name].rank
            if plan.actors[name].memory_key:
                runner.on_remember = partial(self._remember, runner)
            for port, outlet in runner.outlets.items():
                outlet.tap = self._keep if keeps_every_port or port in self._watched else None
        for edge in plan.edges:
            if edge.sender != REQUESTS:
                inlet = Inlet(edge, classes.find(plan.ports[edge.port].kind), self.runners[edge.reader])
                self.runners[edge.sender].outlets[edge.port].add_local(partial(self.clock.put, inlet))

    def _keep(self, port: str, sent_ns: int, packet: bytes) -> None:
        self.packets[port] = packet
        if port in self._watched:
            self._reporter.see(port, sent_ns, packet)
            if port == self._plan.until:
                self._end_ns = min(self._end_ns, sent_ns + LEAD_NS)

    def _remember(self, runner: Runner, state: bytes) -> None:
        if key := runner.actor.memory_key():
            self._memory_writer.remember(self._plan.actors[runner.name].loop, key, state)
