"""An output port at run time: it puts each message in its envelope and gives it to every link."""

import time
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from graph.actor import Output
from graph.links import wire
from graph.links.link import INLINE_BYTES, MAX_READERS, Fanout, Link, Wait
from graph.links.transport import new_fanout
from graph.links.wire import PAIR, Buffer, encode
from schemas.message import Message, MessageId, Queue

if TYPE_CHECKING:
    from graph.runtime.runner import Runner

MAX_CAUSES = 4  # It keeps every envelope small.

BURST_FROM = 8
BURST_GAP_NS = 100_000
"""Once a step has sent that many, messages that come within this time of each other are written together."""

Tap = Callable[[str, int, bytes], None]
"""Is given the port, time and packet of each message."""

Reader = Callable[[bytes], object]
"""Is given each packet."""


class Outlet(Output[Any]):
    """Takes the place of an actor's `Output` once the actor has started."""

    def __init__(self, port: str, kind: type[Message], sender: "Runner", incarnation: int = 0) -> None:
        super().__init__(kind)
        self.port, self.sequence = port, 0
        self.hash = wire.PortHash()
        self.tap: Tap | None = None
        self._sender, self._incarnation = sender, incarnation
        self._bulk = wire.bulk_field(kind)
        self._retained = kind.retained
        self._last: tuple[bytes, bytes, Buffer] | None = None
        self._readers: list[Reader] = []
        self._local: list[Reader] = []
        self._links: list[Link] = []
        self._step_ns = self._in_step = self._last_send_ns = self._burst_bytes = 0
        self._burst: list[bytes] = []

    @cached_property
    def _fanout(self) -> Fanout:
        return new_fanout()

    @property
    def is_read(self) -> bool:
        return bool(self._readers or self.tap)

    @property
    def last_id(self) -> MessageId | None:
        return (self.port, self._incarnation, self.sequence - 1) if self.sequence else None

    def add_local(self, reader: Reader) -> None:
        """Adds a reader in the same loop."""
        self._local.append(reader)
        self._readers.append(reader)

    def add_socket(self, queue: Queue, wait: Wait) -> Link:
        """Adds a reader in another loop. The link is broken until it has been offered."""
        if len(self._links) == MAX_READERS:
            raise ValueError(f'"{self.port}" has more than the limit of {MAX_READERS} readers.')
        link = self._fanout.add(queue, wait)
        self._links.append(link)
        self._readers.append(link.put)
        return link

    def resend(self, link: Link) -> None:
        """Gives a new reader the last message, if its type is retained."""
        if self._last:
            head, fields, body = self._last
            if len(head) + len(fields) + len(body) > INLINE_BYTES:
                self._fanout.put_large(head + fields, body, only=link)
            else:
                link.put(b"".join(self._last))

    def loan(self, size: int) -> memoryview:
        return self._fanout.loan(size) if self._links and size > INLINE_BYTES else super().loan(size)

    def flush(self) -> None:
        """Writes what is held of a burst. The runner calls it as the step ends."""
        if burst := self._burst:
            self._burst, self._burst_bytes = [], 0
            for link in self._links:
                link.put_all(burst)

    def send(
        self, message: Any, sensed_ns: int | None = None, causes: Sequence[MessageId] | None = None
    ) -> None:
        if not isinstance(message, self.kind):
            raise TypeError(f'"{self.port}" carries {self.kind.__name__}, not {type(message).__name__}.')
        now, trigger = self._sender.now_ns, self._sender.trigger
        if sensed_ns is None:
            sensed_ns = trigger.sensed_ns if trigger else now
        if causes is None:
            causes = ((trigger.port, trigger.incarnation, trigger.sequence),) if trigger else ()
        elif len(causes) > MAX_CAUSES:
            raise ValueError(f"A message names at most {MAX_CAUSES} causes, not {len(causes)}.")
        envelope = self.port, self._incarnation, self.sequence, now, sensed_ns, causes
        if self._bulk:
            data = getattr(message, self._bulk)
            if type(data) is not memoryview or data.nbytes > INLINE_BYTES or not data.c_contiguous:
                self._send_bulk(PAIR + encode(envelope), message, self._bulk)
                return
        head, payload = PAIR + encode(envelope), encode(message)
        if len(head) + len(payload) > INLINE_BYTES or self._retained:
            self._send_in_parts(head, b"", payload)
            return
        packet = head + payload
        if self._in_step >= BURST_FROM and now == self._step_ns:
            self._add_to_burst(packet)
        else:
            for put in self._readers:
                put(packet)
            if self._links:
                self._step_ns, self._in_step = now, self._in_step + 1 if now == self._step_ns else 1
        # The hash and the copy come last, so that they delay no reader.
        self.sequence += 1
        self.hash.add(now, payload)
        if self.tap:
            self.tap(self.port, now, packet)

    def _add_to_burst(self, packet: bytes) -> None:
        if self._burst_bytes + len(packet) > INLINE_BYTES:
            self.flush()
        self._burst.append(packet)
        self._burst_bytes += len(packet)
        self._sender.has_burst = True
        before_ns, self._last_send_ns = self._last_send_ns, time.perf_counter_ns()
        if self._last_send_ns - before_ns > BURST_GAP_NS:
            self.flush()
            self._last_send_ns = time.perf_counter_ns()
        for put in self._local:
            put(packet)

    def _send_bulk(self, head: bytes, message: Message, field: str) -> None:
        body = getattr(message, field)
        if type(body) is not memoryview or not (body.c_contiguous and body.format == "B" and body.ndim == 1):
            view = memoryview(body)  # A loan is as it should be already, and is known by its identity.
            body = view.cast("B") if view.c_contiguous and view.nbytes else view.tobytes()
        self._send_in_parts(head, wire.encode_up_to_bulk(message, field, len(body)), body)

    def _send_in_parts(self, head: bytes, fields: bytes, body: Buffer) -> None:
        size = len(head) + len(fields) + len(body)
        if size > wire.MAX_MESSAGE_BYTES:
            raise ValueError(f"A message of {size} bytes is over the limit of {wire.MAX_MESSAGE_BYTES}.")
        if self._retained:
            self._last = head, fields, bytes(body)
        if self._burst:
            self.flush()
        waiting = self._readers
        if size > INLINE_BYTES and self._links:
            self._fanout.put_large(head + fields, body)
            waiting = self._local
        if waiting or self.tap:
            packet = b"".join((head, fields, body))
            for put in waiting:
                put(packet)
            if self.tap:
                self.tap(self.port, self._sender.now_ns, packet)
        self.sequence += 1
        self.hash.add(self._sender.now_ns, fields, body)
