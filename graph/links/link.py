"""An edge between two loops, whatever carries it.

Packets cross it, and on the logical clock promises (integer times).
"""

import os
import socket
import sys
from collections.abc import Callable
from typing import Protocol, TypeVar

from graph.links.wire import Buffer
from schemas.message import Queue

PORTABLE = sys.platform != "linux" or os.environ.get("MILPIES_LINKS") == "tcp"
"""Whether links are TCP on loopback, in place of Linux's own sockets and shared memory."""

MAX_READERS = 512
"""Of one port, in other loops."""

INLINE_BYTES = 16 << 10
"""A larger packet goes through shared memory, if there is any. A burst is written in parts of this size."""

T = TypeVar("T")
Wait = Callable[[Callable[[int], bool]], bool]
"""What a sender does about a full queue. It is given a function that waits some milliseconds for room, and
returns whether to try again; if not, the message is dropped."""


class Link(Protocol):
    """The sender's end."""

    dropped: int
    broken: bool
    """It has no reader, yet or any longer, and drops what it is given."""

    def offer(self, to: socket.socket, edge: int) -> None:
        """Connects to the reader that accepts `to`, in place of any earlier one."""

    def put(self, packet: bytes) -> bool:
        """Returns whether the packet was queued."""

    def put_all(self, packets: list[bytes]) -> None:
        """Queues small packets in one write."""

    def promise(self, time_ns: int) -> bool:
        """Never blocks: returns whether it was sent."""

    def close(self) -> None:
        """Breaks the link, until the next `offer`."""


class Receiver(Protocol):
    """The reader's end, made from the connection that a `Link` was offered on."""

    fd: int
    edge: int
    promise_ns: int

    def receive(self, decode: Callable[[Buffer], T]) -> list[T]:
        """The next messages, if there are any. Raises `EOFError` once the sender is gone."""

    def close(self) -> None: ...


class Fanout(Protocol):
    """One port's links. It knows how a packet of over `INLINE_BYTES` best reaches them all."""

    def add(self, queue: Queue, wait: Wait) -> Link:
        """A new link, which is broken until it has been offered."""

    def loan(self, size: int) -> memoryview:
        """A buffer that `put_large` need not copy, if it can do without."""

    def put_large(self, prefix: bytes, body: Buffer, only: Link | None = None) -> bool:
        """Gives the packet to every link, or to `only` one. Returns whether they all queued it."""
