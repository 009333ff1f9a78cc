"""How a loop sleeps until a socket can be read or a time comes."""

import ctypes
import os
import select
import selectors
import socket
import sys
import time
from contextlib import suppress

from graph.links.link import PORTABLE
from schemas.message import SECOND_NS

monotonic_ns = time.perf_counter_ns
"""The clock that a machine's processes share. On Windows, `time.monotonic` moves in steps of 16 ms."""

Events = list[tuple[int, int]]
"""Each begins with a descriptor that can be read."""


class SelectorPoller:
    """For any system."""

    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()
        self._woken, self._waker = socket.socketpair()
        self._waker.setblocking(False)
        self.wakeup_fd = self._woken.fileno()
        if sys.platform == "win32":
            ctypes.windll.winmm.timeBeginPeriod(1)  # Or every wait is rounded up to 16 ms, most of a tick.

    def __del__(self) -> None:
        self._woken.close()
        self._waker.close()

    def register(self, fd: int) -> None:
        self._selector.register(fd, selectors.EVENT_READ)

    def unregister(self, fd: int) -> None:
        self._selector.unregister(fd)

    def poll(self, timeout_s: float | None) -> Events:
        return [(key.fd, events) for key, events in self._selector.select(timeout_s)]

    def poll_until(self, due_ns: int) -> Events:
        """Like `poll`, until a time of `monotonic_ns`."""
        return self.poll((due_ns - monotonic_ns()) / SECOND_NS)

    def give_way(self) -> None:
        """Lets any other thread that is waiting for this core run."""
        time.sleep(0)

    def wake(self) -> None:
        """Makes `wakeup_fd` readable. Safe from any thread."""
        with suppress(BlockingIOError):
            self._waker.send(b"\0")

    def acknowledge(self) -> None:
        """Undoes the calls of `wake`."""
        self._woken.recv(4096)

    def close(self) -> None:
        self._selector.close()


if sys.platform == "linux":

    class EpollPoller:
        """The same for Linux. epoll's own time-out counts milliseconds, so a timerfd keeps the time."""

        _ABSOLUTE = 1  # TFD_TIMER_ABSTIME. Python has these calls only from 3.13.
        _MOST_EVENTS = 256  # At once. More than a loop has edges, and less to allocate than Python's 1,023.

        def __init__(self) -> None:
            self._epoll = select.epoll()
            self.unregister, self.close = self._epoll.unregister, self._epoll.close
            self.give_way = os.sched_yield
            self.wakeup_fd = os.eventfd(0, os.EFD_NONBLOCK | os.EFD_CLOEXEC)
            self._libc = ctypes.PyDLL(None)
            self._timer_fd = self._libc.timerfd_create(time.CLOCK_MONOTONIC, os.O_CLOEXEC)
            self._epoll.register(self._timer_fd, select.EPOLLIN | select.EPOLLET)
            self._rung = self._timer_fd, select.EPOLLIN
            self._setting = (ctypes.c_long * 4)()  # An interval, unused, and a time: seconds and nanoseconds.
            self._set_for_ns = 0

        def __del__(self) -> None:
            os.close(self.wakeup_fd)
            os.close(self._timer_fd)

        def register(self, fd: int) -> None:
            self._epoll.register(fd, select.EPOLLIN)

        def poll_until(self, due_ns: int) -> Events:
            if due_ns != self._set_for_ns or due_ns <= monotonic_ns():
                self._set_for_ns = due_ns
                self._setting[2], self._setting[3] = divmod(due_ns, SECOND_NS)
                self._libc.timerfd_settime(self._timer_fd, self._ABSOLUTE, self._setting, None)
            return self.poll(None)

        def poll(self, timeout_s: float | None) -> Events:
            events = self._epoll.poll(timeout_s, self._MOST_EVENTS)
            if self._rung in events:
                events.remove(self._rung)
            return events

        def wake(self) -> None:
            os.eventfd_write(self.wakeup_fd, 1)

        def acknowledge(self) -> None:
            os.eventfd_read(self.wakeup_fd)

    Poller = SelectorPoller | EpollPoller

    def new_poller() -> Poller:
        return SelectorPoller() if PORTABLE else EpollPoller()

else:
    Poller = SelectorPoller
    new_poller = SelectorPoller
