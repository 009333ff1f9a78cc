"""Has a loop awake when a periodic message is due. Waking an idle core is most of a message's delay."""

from collections import defaultdict, deque
from itertools import pairwise
from time import thread_time_ns

from graph.clocks.pollers import Events, Poller, monotonic_ns
from graph.links.inlet import Inlet

CORE_SHARE = 0.018
"""The most of a core that a loop spends on it. Predicting takes it to about 2%."""

MOST_SAVED_NS = 2_000_000  # Of the share that was not spent.
WINDOW_NS = 500_000  # The longest wait for one message. An edge that is less regular is not waited for.
LEAD_NS = 250_000  # For our own waking, and because the arrivals of a sleeping loop were noted late.
HISTORY = 6
SHORTEST_PERIOD_NS = 5_000_000  # The share of a shorter one would hardly pay for waking.


class Anticipation:
    """Learns when each edge's next message will come, from the last ones. Times are `monotonic_ns`."""

    def __init__(self, poller: Poller) -> None:
        self._poller = poller
        self._arrivals: dict[Inlet, deque[int]] = defaultdict(lambda: deque(maxlen=HISTORY))
        self._wake_at_ns: dict[Inlet, int] = {}
        self._saved_ns = self._counted_ns = 0

    def note(self, inlet: Inlet, arrived_ns: int) -> None:
        """Takes the time of a message that found the loop waiting."""
        arrivals = self._arrivals[inlet]
        self._wake_at_ns.pop(inlet, None)
        if arrivals and arrived_ns - arrivals[-1] < SHORTEST_PERIOD_NS:
            return
        arrivals.append(arrived_ns)
        if len(arrivals) == HISTORY and (due_ns := next_arrival_ns(list(arrivals))):
            self._wake_at_ns[inlet] = due_ns - LEAD_NS

    def poll_until(self, until_ns: int) -> Events:
        """Like the poller's, but it does not sleep while a message is due."""
        expected = self._wake_at_ns
        if not expected or expected[inlet := min(expected, key=expected.__getitem__)] >= until_ns:
            return self._poller.poll_until(until_ns)
        wake_at_ns, now_ns = expected[inlet], monotonic_ns()
        self._saved_ns = min(self._saved_ns + int(CORE_SHARE * (now_ns - self._counted_ns)), MOST_SAVED_NS)
        self._counted_ns = now_ns
        if self._saved_ns < 0 or now_ns > wake_at_ns + WINDOW_NS:
            del expected[inlet]
            return []
        began_ns, end_ns = thread_time_ns(), min(wake_at_ns + WINDOW_NS, until_ns)
        if events := self._poller.poll_until(wake_at_ns):
            return events
        while not (events := self._poller.poll(0)) and monotonic_ns() < end_ns:
            self._poller.give_way()
        self._saved_ns -= thread_time_ns() - began_ns
        return events


def next_arrival_ns(arrivals: list[int]) -> int | None:
    """None unless most of them keep to one period. Some may be late, or missing."""
    gaps = sorted(later - earlier for earlier, later in pairwise(arrivals))
    period = gaps[len(gaps) // 2]
    offsets = sorted((each - arrivals[-1] + period // 2) % period - period // 2 for each in arrivals)
    if offsets[-3] - offsets[0] > WINDOW_NS - LEAD_NS:
        return None
    return arrivals[-1] + offsets[1] + period
