"""Two ordinary actors, written as a user writes them."""

import numpy as np

from graph import Actor, Destination, Output
from schemas.message import Done, Message, to_ns

from . import method


class Payload(Message, frozen=True):
    data: memoryview


class Sender(Actor):
    payloads = Output(Payload)

    def start(self) -> None:
        self._schedule = method.schedule()
        self._wait()

    def _wait(self) -> None:
        if step := next(self._schedule, None):
            time_s, self._case = step
            self.at(max(self.now_ns, to_ns(time_s)), self._perform)

    def _perform(self) -> None:
        method.perform(self._case, self._send, self._send_in_place)
        self._wait()

    def _send(self, array: np.ndarray) -> None:
        self.payloads.send(Payload(array.data))

    def _send_in_place(self, size: int, stamp: bytes) -> None:
        buffer = self.payloads.loan(size)
        buffer[: len(stamp)] = stamp
        self.payloads.send(Payload(buffer))


class Receiver(Actor):
    result: Destination
    done = Output(Done)

    def start(self) -> None:
        self._tally = method.Tally(self.result)

    def on_payloads(self, payload: Payload) -> None:
        self._tally.take(np.frombuffer(payload.data, np.uint8))
        if self._tally.finished:
            self.done.send(Done())
