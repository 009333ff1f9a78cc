"""Reaches the graphs that this user is running on this machine."""

import threading
import time
from collections.abc import Iterator
from contextlib import suppress

import msgspec

from graph.links import sockets, wire
from graph.runtime import control
from graph.storage import learned
from schemas.message import SECOND_NS, Message

ANSWER_S = 1.0  # A loop that takes longer to report is down.
TELL_S = 5.0  # A run that takes longer to acknowledge a message is suspended, as by Ctrl-Z.


class Rates(msgspec.Struct):
    """An actor's rates between two measurements. It has no `pid` while it is down."""

    pid: int | None
    in_hz: float
    out_hz: float
    latency_ms: float | None
    dropped: int
    skipped_ticks: int
    cpu_percent: float


class Monitor:
    """A connection to one run, which watches it and never slows it."""

    def __init__(self, pid: int, channel: control.Channel, setup: control.Setup) -> None:
        self.pid, self.channel, self.plan, self.recording = pid, channel, setup.plan, setup.recording
        self._counts: dict[str, control.Counts] = control.total([])
        self._counted_s = 0.0

    def measure(self) -> dict[str, Rates] | None:
        """Each actor's rates since the last call, or None once the run is over."""
        self.channel.send(control.Subscribe(set(), meter=True))
        reports: list[control.Report] = []
        while len(reports) < sum(map(len, self.plan.loops().values())) and self.channel.poll(ANSWER_S):
            match self.channel.receive():
                case None:
                    return None
                case control.Setup(recording=recording):
                    self.recording = recording
                case report:
                    reports.append(report)
        before, self._counts = self._counts, control.total(reports)
        then_s, self._counted_s = self._counted_s, time.monotonic()
        seconds = self._counted_s - then_s
        return {name: self._rates(before[name], self._counts[name], seconds) for name in self.plan.actors}

    def _rates(self, before: control.Counts, after: control.Counts, seconds: float) -> Rates:
        if after.pid != before.pid:
            before = control.Counts()  # It has restarted.
        taken = after.taken - before.taken
        waited_ms = (after.waited_ns - before.waited_ns) / 1e6
        return Rates(
            pid=after.pid or None,
            in_hz=round(taken / seconds, 1),
            out_hz=round((after.sent - before.sent) / seconds, 1),
            latency_ms=round(waited_ms / taken, 2) if taken and not self.plan.logical else None,
            dropped=after.dropped,
            skipped_ticks=after.skipped_ticks,
            cpu_percent=round(100 * (after.cpu_ns - before.cpu_ns) / SECOND_NS / seconds, 1),
        )


def monitors(only_pid: int | None = None) -> Iterator[Monitor]:
    """A monitor of each run that answers."""
    for pid, channel in drivers():
        if only_pid in (None, pid):
            channel.send(control.Subscribe(set()))
            if channel.poll(ANSWER_S) and isinstance(setup := channel.receive(), control.Setup):
                yield Monitor(pid, channel, setup)


def drivers() -> Iterator[tuple[int, control.Channel]]:
    """The process id of each run, and a channel to it."""
    for address in sorted(sockets.listening()):
        if "/" not in address:
            with suppress(ConnectionError):
                yield int(address.partition("-")[0]), control.Channel(sockets.connect(address))


def tell(target: str, message: Message) -> int:
    """Sends `message` to `actor.input` in every run that wires it to `requests`, and returns how many."""
    return _request(control.Request(target, wire.encode(message)))


def teach(target: str, lesson: Message) -> int:
    """Like `tell`, for what has just been stored. It reaches only the runs that share this learned data."""
    return _request(control.Request(target, wire.encode(lesson), str(learned.root())))


def _request(request: control.Request) -> int:
    taken = 0
    for _, channel in drivers():
        (time_out := threading.Timer(TELL_S, channel.hang_up)).start()  # A long message fills the socket.
        channel.send(request)
        time_out.cancel()
        if channel.poll(TELL_S) and isinstance(channel.receive(), control.Ready):
            taken += 1
    return taken
