"""The wall clock: an actor takes what has arrived, oldest first, through bounded queues."""

import heapq
import time
from collections.abc import Callable
from functools import cached_property

from graph.clocks.anticipation import Anticipation
from graph.clocks.clock import Clock
from graph.clocks.pollers import Events, monotonic_ns
from graph.links.inlet import Inlet
from graph.links.link import PORTABLE, Link
from graph.links.wire import Received
from graph.plan import Edge, Plan, owner
from graph.runtime.runner import Runner
from schemas.message import SECOND_NS

QUEUE_LENGTH = 256
"""Of a lossless edge within one loop; about what a socket's buffer holds between two."""

BLOCKED_MS = 100
"""A sender that has waited this long may be in a cycle of full queues."""

LONGEST_WAIT_NS = 3600 * SECOND_NS  # The wait for a run with no end would overflow a time-out.
MAX_STEP_BACK_NS = 500_000  # Standing still for longer in one correction would make a tick late.


class WallClock(Clock):
    """Takes each event when it arrives or falls due."""

    def __init__(self, plan: Plan) -> None:
        super().__init__(plan)
        self._timers: list[tuple[int, int, str, Runner]] = []
        self._pending: set[Inlet] = set()
        self._cutoff_ns: int | None = None
        self._runners: dict[str, Runner] = {}

    def run(self, runners: dict[str, Runner], links: list[tuple[Edge, Link]]) -> None:
        self._runners = runners
        timers, pending, inlets = self._timers, self._pending, self._inlets
        anticipation, anticipated = Anticipation(self._poller), self._worth_anticipating()
        while not self.stopping and (now := monotonic_ns() - self.epoch_ns) < self.horizon_ns:
            due = timers[0][0] if timers else self.horizon_ns
            if pending or due <= now:
                self._gather(self._poller.poll(0))
                self._step()
                continue
            # It seldom changes, so the system's timer is seldom set.
            latest = now - now % LONGEST_WAIT_NS + LONGEST_WAIT_NS
            events = anticipation.poll_until(self.epoch_ns + min(due, latest))
            if len(events) != 1 or (inlet := inlets.get(events[0][0])) is None:
                self._gather(events)
            elif len(messages := self._receive(inlet)) == 1:  # The usual case, with none to go before it.
                arrived_ns = monotonic_ns()
                now, (envelope, message) = arrived_ns - self.epoch_ns, messages.pop()
                inlet.runner.deliver(now, inlet.edge.input, envelope, message)
                del message  # Returns its lease.
                inlet.taken += 1
                inlet.waited_ns += now - envelope.sent_ns
                if inlet.edge.sender in anticipated:
                    anticipation.note(inlet, arrived_ns)
            else:
                self._enqueue(inlet, messages)
                messages.clear()

    def correct(self, epoch_ns: int) -> None:
        """Follows the driver's clock. Ours may have to go back, and then it stands still instead."""
        step_ns = min(epoch_ns - self.epoch_ns, MAX_STEP_BACK_NS)
        if step_ns > 0:
            time.sleep(step_ns / SECOND_NS)
        self.epoch_ns += step_ns

    def wake(self, runner: Runner, timer: str, due_ns: int) -> None:
        heapq.heappush(self._timers, (due_ns, runner.rank, timer, runner))

    def arrive(self, inlet: Inlet, received: Received) -> None:
        if len(inlet.queue) >= QUEUE_LENGTH and self._is_live(inlet.edge.sender):
            inlet.dropped += 1
            return
        while len(inlet.queue) >= QUEUE_LENGTH and not inlet.runner.busy:
            # One thread cannot wait for itself, so the sender does its reader's work.
            self._deliver(min((other for other in self._pending if other.runner is inlet.runner), key=_age))
        self._enqueue(inlet, [received])

    def wait_for_room(self, sender: str, room: Callable[[int], bool]) -> bool:
        if self.stopping or self._is_live(sender):
            return False
        self.waits += 1
        if not room(BLOCKED_MS):  # Reading what comes round a cycle lets its senders read ours.
            actors = self.plan.actors
            for inlet in list(self._inlets.values()):
                if actors[inlet.edge.sender].loop in self._downstream[actors[sender].loop]:
                    self._pull(inlet, QUEUE_LENGTH)
        return True

    def _step(self) -> None:
        """Takes one event. What was sent before a timer was found due goes first, so that after a stall
        a handler does not take its inputs for stale."""
        now, timers = self.read_clock_ns(), self._timers
        if self._cutoff_ns is None and timers and timers[0][0] <= now:
            self._cutoff_ns = now
        inlet = min(self._pending, key=_age, default=None)
        if inlet and (self._cutoff_ns is None or inlet.queue[0][0].sent_ns <= self._cutoff_ns):
            sent_ns = inlet.queue[0][0].sent_ns
            self._deliver(inlet)
            # The rest of what that step sent is as old, so there is no need to look for anything older.
            while inlet.queue and inlet.queue[0][0].sent_ns == sent_ns and not (self._calls or self.stopping):
                self._deliver(inlet)
        elif self._cutoff_ns is not None:
            self._cutoff_ns = None
            due, _, timer, runner = heapq.heappop(timers)
            if runner.due_ns(timer) == due:
                runner.fire(now, timer)

    def _deliver(self, inlet: Inlet) -> None:
        envelope, message = inlet.queue.popleft()
        if not inlet.queue:
            self._pending.discard(inlet)
        now = self.read_clock_ns()
        inlet.taken += 1
        inlet.waited_ns += now - envelope.sent_ns
        inlet.runner.deliver(now, inlet.edge.input, envelope, message)

    def _gather(self, events: Events) -> None:
        """Reads the head of each ready queue. The rest stays in the socket, which is what bounds it."""
        for fd, _ in events:
            if fd in self._readable:
                self._readable[fd]()
            elif (inlet := self._inlets.get(fd)) and (not inlet.queue or inlet.edge.queue == "latest"):
                self._pull(inlet, 1)

    def _pull(self, inlet: Inlet, count: int) -> None:
        """Reads at least `count` messages, if so many are waiting."""
        while count > 0 and (messages := self._receive(inlet)):
            self._enqueue(inlet, messages)
            count -= len(messages)

    def _enqueue(self, inlet: Inlet, messages: list[Received]) -> None:
        inlet.queue.extend(messages)
        while len(inlet.queue) > 1 and inlet.edge.queue == "latest":
            inlet.queue.popleft()
            inlet.dropped += 1
        if inlet.queue:
            self._pending.add(inlet)

    def _worth_anticipating(self) -> set[str]:
        """The senders in other processes, since a thread that is awake holds up those of its own."""
        actors = self.plan.actors
        here = [actors[name] for name in self._runners if name in actors]
        if PORTABLE or all(actor.page for actor in here):  # Only Linux's timers are exact enough.
            return set()
        return {name for name, actor in actors.items() if actor.group != here[0].group}

    def _is_live(self, actor: str) -> bool:
        """Whether it is a live device, or a device that is passing on what a live one gave it."""
        if (spec := self.plan.actors.get(actor)) is None:
            return False
        trigger = self._runners[actor].trigger if spec.device and actor in self._runners else None
        origin = self.plan.actors.get(owner(trigger.port)) if trigger else None
        return spec.live or bool(origin and origin.live)

    @cached_property
    def _downstream(self) -> dict[str, set[str]]:
        """The loops that each loop's messages can reach."""
        loops = {name: actor.loop for name, actor in self.plan.actors.items()}
        reach: dict[str, set[str]] = {loop: set() for loop in loops.values()}
        for edge in self.plan.edges:
            if edge.sender in loops and edge.queue == "lossless":
                reach[loops[edge.sender]].add(loops[edge.reader])
        for through in reach:
            for reached in reach.values():
                if through in reached:
                    reached |= reach[through]
        return reach


def _age(inlet: Inlet) -> tuple[int, str, int, str]:
    return inlet.queue[0][0].sent_ns, inlet.edge.port, inlet.runner.rank, inlet.edge.input
