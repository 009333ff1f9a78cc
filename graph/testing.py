"""Drives one actor on the logical clock, with no Ray, socket or graph file."""

import heapq
from collections.abc import Callable, Iterable
from typing import Any

from graph.actor import Actor, inputs, outputs
from graph.links import wire
from graph.runtime.runner import Executor, Runner
from schemas.errors import suggest
from schemas.message import Envelope, Message, to_ns


class Bench(Executor):
    """Starts `actor`. What it sends collects in `sent` and `envelopes`, by output."""

    def __init__(
        self,
        actor: Actor,
        seed: int = 0,
        fed: Iterable[str] | None = None,
        memory: bytes | None = None,
        name: str = "actor",
    ) -> None:
        self.actor: Any = actor
        self.memory = actor.memory = memory
        if fed is not None:
            actor.fed = frozenset(fed)
        self._inputs, self._kinds = inputs(type(actor)), outputs(type(actor))
        self.sent: dict[str, list[Any]] = {name: [] for name in self._kinds}
        self.envelopes: dict[str, list[Envelope]] = {name: [] for name in self._kinds}
        self._sequences = dict.fromkeys(self._inputs, 0)
        self._due: list[tuple[int, str]] = []
        self._posted: list[Callable[[], None]] = []
        ports = {f"{name}.{output}": kind for output, kind in self._kinds.items()}
        self._runner = Runner(name, actor, ports, seed, self)
        for outlet in self._runner.outlets.values():
            outlet.tap = self._keep
        self._runner.on_remember = self._remember
        self._runner.start()

    def send(self, input_name: str, message: Message, sensed_s: float | None = None) -> None:
        """Gives the input a message, now."""
        if input_name not in self._inputs:
            raise KeyError(f'There is no input "{input_name}". {suggest(input_name, self._inputs)}')
        now = self.actor.now_ns
        sensed = now if sensed_s is None else to_ns(sensed_s)
        envelope = Envelope(f"bench.{input_name}", 0, self._sequences[input_name], now, sensed, ())
        self._sequences[input_name] += 1
        received = wire.decoder(type(message))(wire.encode((envelope, message)))
        self._runner.deliver(now, input_name, *received)

    def run(self, seconds: float) -> None:
        """Lets time pass, firing the timers that are due before its end."""
        end = self.actor.now_ns + to_ns(seconds)
        while self._posted:
            self._runner.call(self.actor.now_ns, self._posted.pop(0))
        while self._due and self._due[0][0] < end:
            due, timer = heapq.heappop(self._due)
            if self._runner.due_ns(timer) == due:
                self._runner.fire(due, timer)
        self.actor.now_ns = end

    def _keep(self, port: str, sent_ns: int, packet: bytes) -> None:
        name = port.partition(".")[2]
        envelope, message = wire.decoder(self._kinds[name])(packet)
        self.envelopes[name].append(envelope)
        self.sent[name].append(message)

    def wake(self, runner: Runner, timer: str, due_ns: int) -> None:
        heapq.heappush(self._due, (due_ns, timer))

    def post(self, runner: Runner, handler: Callable[[], None]) -> None:
        self._posted.append(handler)

    def read_clock_ns(self) -> int:
        return self.actor.now_ns

    def _remember(self, state: bytes) -> None:
        self.memory = self.actor.update_memory(self.memory, state)
