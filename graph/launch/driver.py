"""Steers a run from its first tick to its end, and keeps the logical clock's horizon.

Messages between actors never pass through here. It gets copies of those that it shows or records.
"""

import selectors
import sys
import time
from socket import socket
from typing import TYPE_CHECKING, Any

from graph.clocks.clock import FOREVER
from graph.clocks.logical import LEAD_NS
from graph.clocks.pollers import monotonic_ns
from graph.launch.hosts import Hosts
from graph.launch.memory_writer import MemoryWriter
from graph.launch.monitor_server import MonitorServer
from graph.launch.reporter import Reporter
from graph.launch.supervisor import CONNECTED, STARTED, Peer, Supervisor
from graph.links import sockets
from graph.logs.format import Footer
from graph.plan import Plan
from graph.runtime import control
from graph.runtime.loop import HANDLER_GRACE_S, STOP_GRACE_S
from graph.runtime.outbox import BATCH_S
from schemas.message import SECOND_NS, to_ns

if TYPE_CHECKING:
    from graph.logs.recorder import Recorder

POLL_S = 0.1  # How soon Ctrl-C is noticed.
REPORT_S = 0.4  # For a loop that has given up on a handler to say so.
COPIES_NS = to_ns(1.5 * BATCH_S)
"""The terminal waits this long for every loop's copies, so that its lines come in order."""


class Driver:
    """Serves the control channels of a run's loops and of the tools that watch it."""

    def __init__(
        self, plan: Plan, listener: socket, hosts: Hosts, reporter: Reporter, recorder: "Recorder | None"
    ) -> None:
        self.interrupted_by = 0
        self._plan, self._listener, self._reporter, self._recorder = plan, listener, reporter, recorder
        self._supervisor = Supervisor(plan, hosts, bool(recorder), self._mark_gap)
        self._monitors = MonitorServer(plan, self._supervisor, bool(recorder))
        self._memory_writer = MemoryWriter(plan)
        self._watched = plan.watched()
        self._end_ns = plan.duration_ns or FOREVER
        self._selector = selectors.DefaultSelector()
        self._selector.register(listener, selectors.EVENT_READ, self._accept)

    @property
    def abandoned(self) -> bool:
        """Whether a loop's thread is still inside an actor."""
        return any(peer.last is None or peer.last.abandoned for peer in self._supervisor.peers.values())

    def start(self) -> None:
        """Returns once every actor has started and every edge is connected."""
        self._supervisor.start()
        self._await_ready(STARTED)
        self._supervisor.connect()
        self._await_ready(CONNECTED)

    def run(self) -> dict[str, Any]:
        """Runs from the first tick to the end, and returns the summary."""
        supervisor, logical, now_ns = self._supervisor, self._plan.logical, 0
        if self._recorder:
            self._recorder.open()
        supervisor.set_horizon(self._horizon_ns(0))
        supervisor.go()
        self._monitors.open = True
        self._reporter.pace(0)
        while now_ns < self._end_ns and not self.interrupted_by:
            self._poll(POLL_S if logical else min(POLL_S, (self._end_ns - now_ns) / SECOND_NS))
            if supervisor.failure:
                break
            wall_ns = monotonic_ns() - supervisor.epoch_ns
            now_ns = min(peer.progress_ns for peer in supervisor.peers.values()) if logical else wall_ns
            self._reporter.show(now_ns if logical else now_ns - COPIES_NS)
            self._reporter.pace(now_ns)
            supervisor.set_horizon(self._horizon_ns(now_ns))
        clock_ns, wall_s = min(now_ns, self._end_ns), (monotonic_ns() - supervisor.epoch_ns) / SECOND_NS
        self.stop()
        self._reporter.show(FOREVER)
        lasts = {loop: peer.last for loop, peer in supervisor.peers.items() if peer.last}
        hashes = {port: value for last in lasts.values() for port, value in last.hashes.items()}
        summary = self._reporter.summary(clock_ns, wall_s, hashes) | {"actors": supervisor.actors()}
        if self._recorder:
            unfinished = [name for last in lasts.values() for name in last.unfinished]
            unfinished += [name for name, actor in self._plan.actors.items() if actor.loop not in lasts]
            self._recorder.close(Footer(clock_ns, summary, unfinished, str(supervisor.failure or "")))
        if supervisor.failure:
            raise supervisor.failure
        return summary

    def interrupt(self, signal_number: int, _frame: object) -> None:
        self.interrupted_by = signal_number

    def stop(self) -> None:
        """Ends the loops, and waits for their last reports."""
        supervisor = self._supervisor
        if supervisor.stopping:
            return
        supervisor.stopping = True
        supervisor.send(control.Stop())
        began_s = time.monotonic()
        while any(self._is_awaited(peer, time.monotonic() - began_s) for peer in supervisor.peers.values()):
            self._poll(POLL_S)
        self._monitors.close()
        self._selector.close()
        self._memory_writer.close()

    def _is_awaited(self, peer: Peer, waited_s: float) -> bool:
        limit_s = STOP_GRACE_S if peer.closing else HANDLER_GRACE_S + REPORT_S
        return not (peer.gone or peer.last) and waited_s < limit_s

    def _await_ready(self, stage: int) -> None:
        while not self._supervisor.all_ready(stage):
            self._poll(POLL_S)
            if self._supervisor.failure:
                raise self._supervisor.failure

    def _horizon_ns(self, now_ns: int) -> int:
        return min(now_ns + LEAD_NS, self._end_ns) if self._plan.logical else self._end_ns

    def _poll(self, timeout_s: float) -> None:
        for key, _ in self._selector.select(min(timeout_s, self._supervisor.idle_s)):
            key.data()
        self._supervisor.poll()
        if self._recorder:
            self._recorder.tick()
            if self._recorder.error:
                self._monitors.end_recording()

    def _accept(self) -> None:
        if connection := sockets.accept(self._listener):
            channel = control.Channel(connection)
            self._selector.register(channel, selectors.EVENT_READ, lambda: self._identify(channel))

    def _identify(self, channel: control.Channel) -> None:
        """A channel that begins with `Hello` is a loop's. Any other is a tool's, such as `top`."""
        message = channel.receive()
        if isinstance(message, control.Hello) and (peer := self._supervisor.register(channel, message)):
            self._selector.modify(channel, selectors.EVENT_READ, lambda: self._handle(peer))
        elif not self._monitors.handle(channel, message):
            self._selector.unregister(channel)

    def _handle(self, peer: Peer) -> None:
        match message := peer.channel.receive():
            case control.Batch():
                self._take(message, peer)
            case control.Progress():
                peer.progress_ns = message.time_ns
            case control.Report(monitor_id=monitor_id) if monitor_id:
                self._monitors.report(message)
            case control.Learned():
                self._memory_writer.remember(peer.hello.loop, message.key, message.state)
            case control.Printed():
                print(message.text, end="", file=sys.stderr if message.error else sys.stdout, flush=True)
            case _:
                if message is None:
                    self._selector.unregister(peer.channel)
                self._supervisor.handle(peer, message)

    def _take(self, batch: control.Batch, peer: Peer) -> None:
        for port, sent_ns, packet in batch.packets:
            if port in self._watched:
                self._reporter.see(port, sent_ns, packet)
            if port == self._plan.until:  # No loop can have passed this time, so the end is exact.
                self._end_ns = min(self._end_ns, sent_ns + LEAD_NS)
        if not self._plan.logical:
            times_ns = [packet[1] for packet in batch.packets[-1:]] + [step[1] for step in batch.steps[-1:]]
            peer.progress_ns = max(times_ns, default=peer.progress_ns)
        self._monitors.copy(batch)
        if self._recorder:
            self._recorder.write(batch, peer.hello.loop)

    def _mark_gap(self, peer: Peer) -> None:
        if self._recorder:
            self._recorder.mark_gap(peer.hello.loop, peer.progress_ns)
