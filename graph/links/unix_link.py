"""`graph.links.link` for Linux: a Unix socket that keeps messages whole, and shared memory.

Four things cross it, each as msgpack: a packet, an array of packets, the place of a large packet in shared
memory, and a promise.
"""

import os
import select
import socket
import struct
import sys
from collections.abc import Callable

import msgspec

from graph.links.link import INLINE_BYTES, Link, T, Wait
from graph.links.shared_memory import BULK_OFFSET, Borrower, Pool, Slot
from graph.links.wire import PAIR, Buffer, encode
from schemas.message import Queue

MAX_LEASES = 16
"""A lossless queue is full when its reader holds this many slots, or when the socket's buffer is."""

BUFFER_BYTES = 212_992
"""Linux's usual limit, which it doubles. That holds 185 messages of up to 1.7 KB: 3.7 s of sound."""

_PACKET, _PLACE, _BURST = PAIR[0], 0x94, 0xDC
"""Their first bytes: msgpack's for arrays of two, of four, and of a length that follows."""

_BURST_HEAD = struct.Struct(">BH")
_READ_BYTES = INLINE_BYTES + _BURST_HEAD.size
_decode = msgspec.msgpack.decode
_split = msgspec.msgpack.Decoder(list[msgspec.Raw]).decode

assert sys.platform == "linux"


class UnixLink:
    """The sender's end. `reader` is the index of its lease in each of the pool's slots."""

    def __init__(self, queue: Queue, pool: Pool, reader: int, wait: Wait) -> None:
        self.dropped = 0
        self._latest, self._pool, self._reader, self._wait = queue == "latest", pool, reader, wait
        self.broken = True

    def offer(self, to: socket.socket, edge: int) -> None:
        """Hands the reader its end. A reader that had an earlier one is gone, and its leases with it."""
        self.close()
        for slot in self._pool.slots.values():
            slot.view[self._reader] = 0
        kind = socket.SOCK_SEQPACKET | socket.SOCK_NONBLOCK
        self._socket, self._far_end = socket.socketpair(socket.AF_UNIX, kind)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, BUFFER_BYTES)
        self._room, self._unread = select.poll(), select.poll()
        self._room.register(self._socket, select.POLLOUT)
        self._unread.register(self._far_end, select.POLLIN)
        self.broken = False
        socket.send_fds(to, [encode((edge, self._reader))], [self._far_end.fileno(), self._pool.fd])
        if not self._latest:
            self._far_end.close()

    def put(self, packet: bytes) -> bool:
        while not self.broken:
            if self._latest and self._unread.poll(0):
                self._take_back()
            try:
                self._socket.send(packet)
                return True
            except BlockingIOError:
                if not self._wait(lambda ms: bool(self._room.poll(ms))):
                    break
            except ConnectionError:
                self.close()
        self.dropped += 1
        return False

    def put_all(self, packets: list[bytes]) -> None:
        if self._latest:
            self.put(packets[-1])
        elif self.put(_BURST_HEAD.pack(_BURST, len(packets)) + b"".join(packets)):
            return
        self.dropped += len(packets) - 1

    def lend(self, slot: Slot, place: bytes) -> bool:
        """Like `put`, for a packet that is at `place` in `slot`."""
        while not self._latest and self._pool.holds(self._reader, MAX_LEASES):
            if self._reader_is_gone():
                self.close()
            if self.broken or not self._wait(self._leases_returned):
                self.dropped += 1
                return False
        slot.view[self._reader] = 1
        if not (queued := self.put(place)):
            slot.view[self._reader] = 0
        return queued

    def promise(self, time_ns: int) -> bool:
        try:
            if not self.broken:
                self._socket.send(encode(time_ns))
        except BlockingIOError:
            return False
        except ConnectionError:
            pass
        return True

    def close(self) -> None:
        if not self.broken:
            self.broken = True
            self._socket.close()
            self._far_end.close()

    def _take_back(self) -> None:
        """Removes the unread message from the reader's end. The kernel gives it to one of us, never both."""
        try:
            data = self._far_end.recv(INLINE_BYTES)
        except BlockingIOError:
            return
        if not data:
            return
        self.dropped += 1
        if data[0] == _PLACE:
            self._pool.slots[_decode(data)[0]].view[self._reader] = 0

    def _reader_is_gone(self) -> bool:
        return self.broken or any(events & select.POLLHUP for _, events in self._room.poll(0))

    def _leases_returned(self, timeout_ms: int) -> bool:
        for _ in range(timeout_ms * 5):  # A lease is returned with no system call, so nothing wakes us.
            if not self._pool.holds(self._reader, MAX_LEASES):
                return True
            select.select((), (), (), 0.0002)
        return False


class UnixFanout:
    """Writes a large packet once, to shared memory, and lends it to each reader."""

    def __init__(self) -> None:
        self.pool = Pool()
        self._links: list[UnixLink] = []
        self._loan: memoryview | None = None
        self._loaned: Slot | None = None

    def add(self, queue: Queue, wait: Wait) -> Link:
        self._links.append(UnixLink(queue, self.pool, len(self._links), wait))
        return self._links[-1]

    def loan(self, size: int) -> memoryview:
        self._loaned = self.pool.take(BULK_OFFSET + size, self._loaned)
        self._loan = self._loaned.view[BULK_OFFSET : BULK_OFFSET + size]
        return self._loan

    def put_large(self, prefix: bytes, body: Buffer, only: Link | None = None) -> bool:
        loaned = None
        if body is self._loan:
            loaned, self._loan, self._loaned = self._loaned, None, None
        slot, place = self.pool.place(prefix, body, loaned, self._loaned)
        queued = [link.lend(slot, place) for link in self._links if only is None or link is only]
        return all(queued)


class UnixReceiver:
    """The reader's end of a `UnixLink`."""

    def __init__(self, offer: socket.socket) -> None:
        data, descriptors, _, _ = socket.recv_fds(offer, 64, 2)
        if len(descriptors) < 2:
            raise ConnectionResetError
        self.fd, pool_fd = descriptors
        self.edge, reader = _decode(data)
        self.promise_ns = 0
        self._borrower = Borrower(pool_fd, reader)

    def receive(self, decode: Callable[[Buffer], T]) -> list[T]:
        while True:
            try:
                data = os.read(self.fd, _READ_BYTES)
            except BlockingIOError:
                return []
            if not data:
                raise EOFError
            if data[0] == _PACKET:
                return [decode(data)]
            if data[0] == _PLACE:
                return [decode(self._borrower.borrow(*_decode(data)))]
            if data[0] == _BURST:
                return list(map(decode, _split(data)))
            self.promise_ns = _decode(data)

    def close(self) -> None:
        """A sender of `latest` holds this end too, so only a shutdown tells it."""
        with socket.socket(fileno=self.fd) as end:
            end.shutdown(socket.SHUT_RDWR)
