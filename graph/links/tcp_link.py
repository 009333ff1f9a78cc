"""`graph.links.link` for any system: the offered connection itself carries the edge.

It begins with the edge's index. Then each packet or promise follows its length.
"""

import selectors
import socket
import struct
import threading
from collections.abc import Callable
from contextlib import suppress

import msgspec

from graph.links.link import Link, T, Wait
from graph.links.tcp_sockets import read_exactly
from graph.links.wire import PAIR, Buffer, encode
from schemas.message import Queue

BUFFER_BYTES = 1 << 17
"""Of the system's buffer at each end. A lossless queue is full when both are."""

MOST_READ_BYTES = 4 << 20  # At once, so that a sender that never pauses cannot keep its reader reading.
CHECK_S = 0.5  # How soon a writer that waits for room notices that the link was closed.

_NUMBER = struct.Struct(">I")


def _framed(data: bytes) -> bytes:
    return _NUMBER.pack(len(data)) + data


class TcpLink:
    """The sender's end. What the system does not take at once, a thread writes when there is room."""

    def __init__(self, queue: Queue, wait: Wait) -> None:
        self.dropped, self.broken = 0, True
        self._latest, self._wait = queue == "latest", wait
        self._changed = threading.Condition()
        self._unwritten = memoryview(b"")
        self._newest = b""
        """On a `latest` edge, the one message that waits for `_unwritten` to go."""

    def offer(self, to: socket.socket, edge: int) -> None:
        self.close()
        to.sendall(_NUMBER.pack(edge))
        with self._changed:
            self._socket, self.broken = to.dup(), False
            self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, BUFFER_BYTES)
            self._socket.setblocking(False)
        threading.Thread(target=self._write_later, args=(self._socket,), daemon=True).start()

    def put(self, packet: bytes) -> bool:
        return self._put(_framed(packet), 1)

    def put_all(self, packets: list[bytes]) -> None:
        if self._latest:
            self.dropped += len(packets) - 1
            self.put(packets[-1])
        else:
            self._put(b"".join(map(_framed, packets)), len(packets))

    def promise(self, time_ns: int) -> bool:
        with self._changed:
            if self._unwritten:
                return False
            if not self.broken:
                self._write(_framed(encode(time_ns)))
            return True

    def close(self) -> None:
        with self._changed:
            self.broken, self._unwritten, self._newest = True, memoryview(b""), b""
            self._changed.notify_all()

    def _put(self, data: bytes, count: int) -> bool:
        while self._unwritten and not self._latest and self._wait(self._has_room):
            pass
        with self._changed:
            if self._unwritten and self._latest:
                self.dropped += 1 if self._newest else 0
                self._newest = data
                return True
            if not self._unwritten and not self.broken:
                self._write(data)
                if not self.broken:
                    return True
            self.dropped += count
            return False

    def _has_room(self, timeout_ms: int) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self._unwritten, timeout_ms / 1000)

    def _write(self, data: Buffer) -> None:
        """With the lock held: writes what the system takes now, and leaves the rest to the thread."""
        try:
            written = self._socket.send(data[:BUFFER_BYTES])  # Windows would take any size, once.
        except BlockingIOError:
            written = 0
        except OSError:
            self.close()
            return
        if written < len(data) or self._unwritten:
            self._unwritten = memoryview(data)[written:]
            if not self._unwritten:
                self._unwritten, self._newest = memoryview(self._newest), b""
            self._changed.notify_all()

    def _write_later(self, connection: socket.socket) -> None:
        def is_current() -> bool:
            return connection is self._socket and not self.broken

        with connection, selectors.DefaultSelector() as room:
            room.register(connection, selectors.EVENT_WRITE)
            while is_current():
                with self._changed:
                    self._changed.wait_for(lambda: self._unwritten or not is_current())
                if room.select(CHECK_S):
                    with self._changed:
                        if is_current():
                            self._write(self._unwritten)


class TcpFanout:
    """Each reader gets a copy of its own."""

    def __init__(self) -> None:
        self._links: list[Link] = []

    def add(self, queue: Queue, wait: Wait) -> Link:
        self._links.append(TcpLink(queue, wait))
        return self._links[-1]

    def loan(self, size: int) -> memoryview:
        return memoryview(bytearray(size))

    def put_large(self, prefix: bytes, body: Buffer, only: Link | None = None) -> bool:
        packet = prefix + body
        queued = [link.put(packet) for link in self._links if only is None or link is only]
        return all(queued)


class TcpReceiver:
    """The reader's end of a `TcpLink`."""

    def __init__(self, offer: socket.socket) -> None:
        (self.edge,) = _NUMBER.unpack(read_exactly(offer, _NUMBER.size))
        self._socket = offer.dup()
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, BUFFER_BYTES)
        self._socket.setblocking(False)
        self.fd, self.promise_ns = self._socket.fileno(), 0
        self._partial = bytearray()

    def receive(self, decode: Callable[[Buffer], T]) -> list[T]:
        is_open = self._read()
        data, start, messages = self._partial, 0, []
        while len(data) - start >= _NUMBER.size:
            end = start + _NUMBER.size + _NUMBER.unpack_from(data, start)[0]
            if end > len(data):
                break
            frame, start = bytes(memoryview(data)[start + _NUMBER.size : end]), end
            if frame[:1] == PAIR:
                messages.append(decode(frame))
            else:
                self.promise_ns = msgspec.msgpack.decode(frame)
        del data[:start]
        if not (messages or is_open):
            raise EOFError
        return messages

    def close(self) -> None:
        self._socket.close()

    def _read(self) -> bool:
        """Reads all that has come, so that `latest` gives its newest. Returns whether more may come."""
        limit = len(self._partial) + MOST_READ_BYTES
        with suppress(BlockingIOError):
            while len(self._partial) < limit:
                try:
                    data = self._socket.recv(BUFFER_BYTES)
                except ConnectionError:
                    return False
                if not data:
                    return False
                self._partial += data
        return True
