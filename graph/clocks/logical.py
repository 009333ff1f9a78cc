"""The logical clock: the same events in the same order, whatever the load or grouping.

A loop keeps one heap of its actors' events, ordered by time, the actor's rank, messages before timers, port
and sequence. It takes the first only when the senders in other loops have promised that nothing will reach
that actor so early. Edges with no delay point up the ranks, so the graph's first event can always be taken.
"""

import heapq
from collections.abc import Callable
from typing import Any

from graph.clocks.clock import FOREVER, Clock
from graph.links.inlet import Inlet
from graph.links.link import Link, Receiver
from graph.links.wire import Received
from graph.plan import Edge, Plan
from graph.runtime.runner import Runner

LEAD_NS = 500_000_000
"""No loop runs further ahead of the slowest than this, which bounds every queue."""

RETRY_MS = 2  # Between tries to send on a full socket. Meanwhile the loop must read its own.

_MESSAGE, _TIMER = 0, 1  # Their order at one instant.


class LogicalClock(Clock):
    """Takes events as fast as it safely can, and tells `report_progress` how far it has got."""

    def __init__(self, plan: Plan, report_progress: Callable[[int], None]) -> None:
        super().__init__(plan)
        self._report_progress = report_progress
        self._events: list[tuple[int, int, int, str, int, str, Any]] = []
        self._ranks: dict[str, int] = {}
        self._upstream: dict[str, list[tuple[Receiver, int]]] = {}
        self._promised: dict[str, dict[Link, int]] = {}
        self._reported_ns = 0

    def run(self, runners: dict[str, Runner], links: list[tuple[Edge, Link]]) -> None:
        self._ranks = {name: runner.rank for name, runner in runners.items()}
        self._upstream = self._trace_upstream()
        for edge, link in links:
            self._promised.setdefault(edge.sender, {})[link] = 0
        while not self.stopping:
            took = self._take_instant()
            all_sent = self._promise()
            if not took or self._calls:
                self._gather(0 if took else None if all_sent else RETRY_MS / 1000)

    def run_until(self, horizon_ns: int) -> None:
        """For a loop that has every actor: takes the events before that time, and returns."""
        self.horizon_ns = horizon_ns
        while self._take_instant():
            pass

    def wake(self, runner: Runner, timer: str, due_ns: int) -> None:
        heapq.heappush(self._events, (due_ns, runner.rank, _TIMER, timer, 0, "", runner))

    def arrive(self, inlet: Inlet, received: Received) -> None:
        edge, envelope = inlet.edge, received[0]
        order = envelope.sent_ns + edge.delay_ns, inlet.runner.rank, _MESSAGE, edge.port, envelope.sequence
        heapq.heappush(self._events, (*order, edge.input, (inlet, received)))

    def wait_for_room(self, sender: str, room: Callable[[int], bool]) -> bool:
        if not room(RETRY_MS):
            self._drain(list(self._inlets.values()))
        return not self.stopping

    def _take_instant(self) -> bool:
        """Takes the safe events at the time of the first, and returns whether there were any."""
        events, took = self._events, False
        now = events[0][0] if events else FOREVER
        while events and events[0][0] == now < self.horizon_ns and not self.stopping:
            _, _, kind, name, _, _, what = events[0]
            runner = what if kind == _TIMER else what[0].runner
            if self._inlets and self._bound(runner.name) <= now:
                break
            heapq.heappop(events)
            took = True
            if kind == _MESSAGE:
                inlet, received = what
                inlet.taken += 1
                runner.deliver(now, inlet.edge.input, *received)
            elif runner.due_ns(name) == now:
                runner.fire(now, name)
        return took

    def _bound(self, actor: str) -> int:
        """The earliest time at which something from another loop can still reach `actor`."""
        bound = FOREVER
        for receiver, delay_ns in self._upstream[actor]:
            bound = min(bound, receiver.promise_ns + delay_ns)
        return bound

    def _promise(self) -> bool:
        """Tells readers and the driver how far each actor has got. Returns whether every promise went."""
        first_ns, first_rank = self._events[0][:2] if self._events else (FOREVER, 0)
        progress, all_sent = min(first_ns, self.horizon_ns), True
        for actor, rank in self._ranks.items() if self._inlets or self._promised else ():
            # An actor of lower rank than the first event's has nothing more to do at that time.
            next_ns = first_ns + 1 if rank < first_rank else first_ns
            promise = min(next_ns, self._bound(actor), self.horizon_ns)
            progress = min(progress, promise)
            for link, promised in self._promised.get(actor, {}).items():
                if promise > promised:
                    if link.promise(promise):
                        self._promised[actor][link] = promise
                    else:
                        all_sent = False
        if progress >= self._reported_ns + LEAD_NS // 2 or self._reported_ns < progress == self.horizon_ns:
            self._reported_ns = progress
            self._report_progress(progress)
        return all_sent

    def _gather(self, timeout_s: float | None) -> None:
        for fd, _ in self._poller.poll(timeout_s):
            if fd in self._readable:
                self._readable[fd]()
            else:
                self._drain([self._inlets[fd]])

    def _drain(self, inlets: list[Inlet]) -> None:
        for inlet in inlets:
            while messages := self._receive(inlet):
                for received in messages:
                    self.arrive(inlet, received)

    def _trace_upstream(self) -> dict[str, list[tuple[Receiver, int]]]:
        """For each actor, the edges from other loops that lead to it, with the least delay on the way."""
        local = [edge for edge in self.plan.edges if {edge.sender, edge.reader} <= self._ranks.keys()]
        upstream: dict[str, list[tuple[Receiver, int]]] = {actor: [] for actor in self._ranks}
        for inlet in self._inlets.values():
            delays: dict[str, int] = {}
            frontier = [(inlet.edge.delay_ns, inlet.edge.reader)]
            while frontier:
                delay_ns, actor = heapq.heappop(frontier)
                if actor not in delays and inlet.receiver:
                    delays[actor] = delay_ns
                    upstream[actor].append((inlet.receiver, delay_ns))
                    for edge in local:
                        if edge.sender == actor:
                            heapq.heappush(frontier, (delay_ns + edge.delay_ns, edge.reader))
        return upstream
