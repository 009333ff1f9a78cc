"""Shared memory for large messages, written once for all of a port's readers.

The sender marks a slot with a lease for each reader, and reuses it only when all are returned. A reader
returns its lease when the last view of the message is gone, so no frame changes while it can be read.
The memory has no name, and so ends with the last process that holds it.
"""

import ctypes
import mmap
import os

from graph.links.link import MAX_READERS
from graph.links.wire import Buffer, encode

BULK_OFFSET = 4096
"""Where bulk data starts in a slot. Each reader's lease byte comes first, and the packet's head ends here."""

MAX_KEPT = 8
"""A reader that keeps more leases than this gets copies, so that it never uses up the sender's slots."""

MFD_CLOEXEC = 1


def memfd_create(name: str) -> int:
    """A file in memory. It calls the C library, as conda's Python and others lack `os.memfd_create`."""
    if (fd := ctypes.CDLL(None, use_errno=True).memfd_create(name.encode(), MFD_CLOEXEC)) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return fd


class Slot:
    """A mapped part of a pool, which holds one packet at a time."""

    def __init__(self, fd: int, offset: int, size: int) -> None:
        self.offset, self.size = offset, size
        self.memory = mmap.mmap(fd, size, offset=offset)
        self.view = memoryview(self.memory)


class Pool:
    """The sender's side."""

    def __init__(self) -> None:
        self.fd = memfd_create("milpies")
        self.slots: dict[int, Slot] = {}
        self._size = 0

    def __del__(self) -> None:
        os.close(self.fd)

    def take(self, size: int, reserved: Slot | None = None) -> Slot:
        """A slot of at least `size` bytes that no reader holds."""
        for slot in self.slots.values():
            if slot.size >= size and slot is not reserved and slot.memory.find(b"\1", 0, MAX_READERS) < 0:
                return slot
        # Powers of two keep the slots few when sizes vary. Pages that are never touched cost nothing.
        offset, size = self._size, max(1 << (size - 1).bit_length(), mmap.PAGESIZE)
        self._size += size
        os.ftruncate(self.fd, self._size)
        slot = self.slots[offset] = Slot(self.fd, offset, size)
        return slot

    def place(
        self, prefix: bytes, body: Buffer, loaned: Slot | None = None, reserved: Slot | None = None
    ) -> tuple[Slot, bytes]:
        """Puts a packet in a slot, and returns that and its encoded place. `loaned` already holds `body`."""
        middle = max(BULK_OFFSET, MAX_READERS + len(prefix))
        start, end = middle - len(prefix), middle + len(body)
        if (slot := loaned) is None or middle != BULK_OFFSET:
            slot = self.take(end, loaned or reserved)
            slot.view[middle:end] = body
        slot.view[start:middle] = prefix
        return slot, encode((slot.offset, slot.size, start, end))

    def holds(self, reader: int, count: int) -> bool:
        """Whether a reader has at least `count` leases."""
        return len(self.slots) >= count and sum(slot.view[reader] for slot in self.slots.values()) >= count


class Borrower:
    """A reader's side."""

    def __init__(self, fd: int, reader: int) -> None:
        self._fd, self._reader = fd, reader
        self._slots: dict[int, tuple[Slot, type[ctypes.Array]]] = {}
        self._kept: set[int] = set()

    def __del__(self) -> None:
        os.close(self._fd)

    def borrow(self, offset: int, size: int, start: int, end: int) -> bytes | memoryview:
        """The packet at a place that `Pool.place` gave."""
        slot, lease = self._slots.get(offset) or self._map(offset, size)
        if len(self._kept) >= MAX_KEPT:
            copy = slot.memory[start:end]
            slot.view[self._reader] = 0
            return copy
        self._kept.add(offset)
        return memoryview(lease.from_buffer(slot.memory)).cast("B")[start:end].toreadonly()

    def _map(self, offset: int, size: int) -> tuple[Slot, type[ctypes.Array]]:
        slot, kept, reader = Slot(self._fd, offset, size), self._kept, self._reader

        class Lease(ctypes.Array):
            """Every view of the message, a numpy array's too, refers to this and keeps it alive."""

            _type_, _length_ = ctypes.c_ubyte, size

            def __del__(self) -> None:
                kept.discard(offset)
                slot.view[reader] = 0

        self._slots[offset] = slot, Lease
        return slot, Lease
