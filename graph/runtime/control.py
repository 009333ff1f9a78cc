"""What the driver, the event loops and the watching tools say to each other."""

import operator
import socket
import threading
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import msgspec
from msgspec.structs import astuple

from graph.plan import Plan
from graph.runtime.runner import Step


class ControlMessage(msgspec.Struct, tag=True):
    """On the wire, each bears the name of its class."""


class Hello(ControlMessage):
    """A loop's first message."""

    loop: str
    incarnation: int
    host: str
    pid: int


class Setup(ControlMessage):
    """The driver's answer to a loop's `Hello`, or to a tool's first `Subscribe`."""

    plan: Plan
    recording: bool = False
    epoch_ns: int | None = None
    """For a loop that joins a run under way."""


class Connect(ControlMessage):
    """Connect your edges to these loops, which are listening. Each has its incarnation."""

    loops: dict[str, int]


class Ready(ControlMessage):
    """The answer to `Setup`, and then to `Connect`."""


class Go(ControlMessage):
    """Start taking events."""

    epoch_ns: int
    """The first tick, on the monotonic clock of the loop's own machine."""


class Ping(Connect):
    """On the wall clock: are you alive? Mend your edges, and correct your clock."""

    epoch_ns: int


class Heartbeat(ControlMessage):
    """The driver is alive. From the first of these on, a loop runs its actors only while they keep coming."""

    timeout_s: float


class Pong(ControlMessage):
    """The answer to `Ping`."""

    stuck: bool
    """It is in the same step as at the last ping, and not for want of room in a queue."""


class Horizon(ControlMessage):
    """Take events before this time, and no others."""

    time_ns: int


class Progress(ControlMessage):
    """The loop has taken every event before this time."""

    time_ns: int


class Subscribe(ControlMessage):
    """Send copies of these ports' messages. With `meter`, time the handlers, and send a `Report` now."""

    ports: set[str]
    meter: bool = False
    monitor_id: int = 0
    """The tool that asks for the report, or 0."""


class Request(ControlMessage):
    """A message from outside the graph, for an input that reads `requests`."""

    port: str
    payload: bytes
    learned_in: str = ""
    """Of a lesson, the folder that it was stored in. A run that learns in another takes no notice."""


class Batch(ControlMessage):
    """Copies of messages and steps. `lost` more, from `lost_from_ns` on, were dropped."""

    packets: list[tuple[str, int, bytes]]
    steps: list[Step]
    lost: int = 0
    lost_from_ns: int = 0


class Learned(ControlMessage):
    """What an actor gave to `remember`."""

    key: str
    state: bytes


class Printed(ControlMessage):
    """What an actor printed in a process of its own."""

    text: str
    error: bool


class Counts(msgspec.Struct):
    """An actor's totals since it started."""

    sent: int = 0
    taken: int = 0
    waited_ns: int = 0
    dropped: int = 0
    skipped_ticks: int = 0
    cpu_ns: int = 0
    pid: int = 0
    """Only the actor's own loop gives it."""


class Report(ControlMessage):
    """A loop's counts, for the tool that asked."""

    counts: dict[str, Counts]
    """By actor. A drop counts against the reader, whichever loop reports it."""
    monitor_id: int


def total(reports: Iterable[Report]) -> dict[str, Counts]:
    """Adds up the loops' counts for each actor."""
    totals: dict[str, Counts] = defaultdict(Counts)
    for report in reports:
        for name, counts in report.counts.items():
            totals[name] = Counts(*map(operator.add, astuple(totals[name]), astuple(counts)))
    return totals


class Stop(ControlMessage):
    """A loop says it back once it is out of its handlers, and its actors are stopping."""


class Stopped(Report):
    """A loop's last report, with the hash of each of its ports."""

    hashes: dict[str, str]
    unfinished: list[str]
    """Actors that were still in a handler."""
    abandoned: bool
    """The actors' thread is still running."""


class Failed(ControlMessage):
    """An actor has raised an exception."""

    text: str
    bad_input: bool


_decode = msgspec.msgpack.Decoder(
    Hello | Setup | Connect | Ready | Go | Ping | Heartbeat | Pong | Horizon | Progress | Subscribe | Request
    | Batch | Learned | Printed | Report | Stop | Stopped | Failed
).decode  # fmt: skip


class Channel:
    """Carries control messages both ways over a local socket."""

    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected
        self._connection = Connection(connected.dup().detach())
        self._lock = threading.Lock()

    def fileno(self) -> int:
        """Lets a selector wait for it."""
        return self._connection.fileno()

    def send(self, message: ControlMessage) -> None:
        """A peer that is gone is noticed by `receive`."""
        with self._lock, suppress(OSError):
            self._connection.send_bytes(msgspec.msgpack.encode(message))

    def receive(self) -> Any:
        """The next message, or None once the peer is gone."""
        try:
            return _decode(self._connection.recv_bytes())
        except (EOFError, OSError, msgspec.DecodeError):
            return None

    def poll(self, timeout_s: float) -> bool:
        """Whether `receive` has something to return within `timeout_s`."""
        return self._connection.poll(timeout_s)

    def hang_up(self) -> None:
        """Safe while another thread sends or receives."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def __del__(self) -> None:
        self._socket.close()
