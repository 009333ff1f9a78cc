import random

import pytest

from graph.clocks import anticipation
from graph.clocks.anticipation import Anticipation, next_arrival_ns

MS = 1_000_000


@pytest.mark.parametrize(
    "arrivals_ms",
    [
        [0, 20, 40, 60, 80, 100],
        [0, 20, 40, 63, 80, 100],
        [0, 20, 40, 60, 80, 103],
        [-20, 0, 40, 60, 80, 100],
    ],
)
def test_a_late_or_missing_message_does_not_move_the_next(arrivals_ms):
    assert next_arrival_ns([each * MS for each in arrivals_ms]) == 120 * MS


def test_an_irregular_edge_is_not_waited_for():
    assert next_arrival_ns([each * MS for each in (0, 13, 41, 60, 92, 100)]) is None


class Machine:
    """A poller on a pretended clock, whose one edge has a message at each of `arrivals`."""

    def __init__(self, arrivals):
        self.arrivals, self.now_ns, self.cpu_ns, self.awake = arrivals, 0, 0, False

    def poll_until(self, due_ns):
        self.awake = False
        self.now_ns = max(self.now_ns, min(due_ns, self.arrivals[0]))
        return self._ready()

    def poll(self, _):
        self.awake = True
        self.now_ns += 2000
        self.cpu_ns += 2000
        return self._ready()

    def give_way(self):
        pass

    def _ready(self):
        return [(0, 1)] if self.arrivals[0] <= self.now_ns else []


@pytest.mark.parametrize(("period_ms", "least_awake"), [(20, 0.95), (100, 0.95), (6, 0.2)])
def test_the_loop_is_awake_for_a_periodic_message_within_its_share_of_a_core(
    period_ms, least_awake, monkeypatch
):
    rng = random.Random(0)
    machine = Machine([tick * period_ms * MS + rng.randrange(40_000) for tick in range(1, 1001)])
    monkeypatch.setattr(anticipation, "monotonic_ns", lambda: machine.now_ns)
    monkeypatch.setattr(anticipation, "thread_time_ns", lambda: machine.cpu_ns)
    waiter, awake = Anticipation(machine), 0
    while machine.arrivals:
        if waiter.poll_until(2**62):
            awake += machine.awake
            machine.arrivals.pop(0)
            waiter.note("edge", machine.now_ns)
    assert awake / 1000 > least_awake
    assert machine.cpu_ns / machine.now_ns < 0.02
