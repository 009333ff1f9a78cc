"""Steps a whole graph from Python, on the logical clock, in the caller's own thread."""

import contextlib
import itertools
import math
import os
import socket
import time
from collections.abc import Iterator
from functools import partial
from typing import Any, Self

import msgspec

from graph import bundle, classes
from graph.actor import Actor, inputs
from graph.api import use_one_thread
from graph.clocks.logical import LogicalClock
from graph.files.check import Settings, check
from graph.files.format import MAX_SECONDS, GraphSource, load
from graph.launch import prepare
from graph.launch.memory_writer import MemoryWriter
from graph.launch.reporter import Reporter
from graph.links import wire
from graph.links.inlet import Inlet
from graph.plan import REQUESTS, Edge, owner
from graph.runtime.runner import Runner
from graph.storage import destinations
from schemas.errors import InputError, RunError, suggest
from schemas.message import SECOND_NS, Envelope, Message, to_ns


class Session:
    """A run that moves only when it is told to `step`. Leaving its `with` block, or `close`, ends it.

    It takes what `graph.run` does, and gives the digest that `--fast --duration` would.
    """

    def __init__(
        self,
        graph: GraphSource,
        *,
        options: dict[str, Any] | None = None,
        set: dict[str, Any] | None = None,
        seed: int | None = None,
        overwrite: bool = False,
    ) -> None:
        use_one_thread()
        settings = Settings(options or {}, set or {}, seed, MAX_SECONDS, fast=True, overwrite=overwrite)
        plan = self._plan = check(load(graph), settings)
        prepare.query_actors(plan)
        prepare.place(plan, local=True)
        self._clock = LogicalClock(plan, lambda _: None)
        self._reporter, self._watched = Reporter(plan, lambda _: None), plan.watched()
        self._packets: dict[str, bytes] = {}  # The last of each port.
        self._sequences = itertools.count()
        self._wall_s, self._ended = 0.0, ""
        with contextlib.ExitStack() as stack:
            stack.callback(self._clock.close)
            stack.enter_context(destinations.claimed(prepare.files_to_write(plan, list(plan.actors))))
            prepare.fetch(plan, list(plan.actors))
            self._memory_writer = stack.enter_context(contextlib.closing(MemoryWriter(plan)))
            self._runners = {name: Runner.from_plan(plan, name, self._clock) for name in plan.actors}
            self._connect()
            for runner in self._runners.values():
                runner.start()
                stack.callback(runner.stop)
            self._close = stack.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops the actors, which finish their files. `latest` and `summary` still answer."""
        self._ended = self._ended or "it has been closed"
        self._close()

    @property
    def now_s(self) -> float:
        """All that was due before this time has happened."""
        return self._clock.horizon_ns / SECOND_NS

    def step(self, seconds: float) -> None:
        """Lets this much of the run's time pass."""
        if not (math.isfinite(seconds) and 0 <= seconds <= MAX_SECONDS):
            raise InputError(f"A step takes from 0 to {MAX_SECONDS:g} seconds, not {seconds}.")
        with self._acting():
            self._clock.run_until(self._clock.horizon_ns + to_ns(seconds))

    def say(self, text: str) -> None:
        """Types an order now, as `--say TEXT@SECONDS` would. It is heard in the next step."""
        if (port := bundle.settings().TYPED_PORT) not in self._plan.ports:
            raise InputError(f'This graph takes no typed orders, as it has no port "{port}".')
        if not isinstance(text, str):
            raise InputError(f"An order is text, not {type(text).__name__}.")
        runner = self._runners[owner(port)]
        outlet = runner.outlets[port]
        with self._acting():
            runner.call(self._clock.horizon_ns, lambda: outlet.send(outlet.kind(text)))

    def send(self, input: str, message: Message) -> None:
        """Gives a message to any `ACTOR.INPUT` now. It is handled in the next step."""
        name, _, input_name = input.partition(".")
        runner = self._runners.get(name)
        if not runner or not (wanted := inputs(type(runner.actor)).get(input_name)):
            known = [
                f"{n}.{each}" for n, other in self._runners.items() for each in inputs(type(other.actor))
            ]
            raise InputError(f'There is no input "{input}". {suggest(input, known)}')
        if not isinstance(message, wanted):
            raise InputError(f'"{input}" takes {wanted.__name__}, not {type(message).__name__}.')
        port, now_ns = f"{REQUESTS}.{input}", self._clock.horizon_ns
        inlet = Inlet(Edge(port=port, reader=name, input=input_name, queue="lossless"), type(message), runner)
        packet = wire.encode((Envelope(port, 0, next(self._sequences), now_ns, now_ns, ()), message))
        try:
            received = inlet.decode(packet)
        except msgspec.ValidationError as error:
            raise InputError(str(inlet.type_error(error))) from None
        with self._acting():
            self._clock.arrive(inlet, received)

    def latest(self, port: str) -> Any:
        """The last message that `ACTOR.PORT` has sent, or None before its first."""
        if port not in self._plan.ports:
            raise InputError(f'There is no port "{port}". {suggest(port, self._plan.ports)}')
        if port not in self._packets:
            return None
        return wire.decoder(classes.find(self._plan.ports[port].kind))(self._packets[port])[1]

    def summary(self) -> dict[str, Any]:
        """The JSON summary of the run so far."""
        outlets = [outlet for runner in self._runners.values() for outlet in runner.outlets.values()]
        hashes = {outlet.port: outlet.hash.hex() for outlet in outlets if outlet.hash.used}
        row = {"host": socket.gethostname(), "pid": os.getpid(), "restarts": 0}
        actors = {name: row | {"dropped": 0, "skipped_ticks": 0} for name in self._runners}
        return self._reporter.summary(self._clock.horizon_ns, self._wall_s, hashes) | {"actors": actors}

    def _connect(self) -> None:
        plan = self._plan
        for name, runner in self._runners.items():
            runner.rank, runner.on_remember = (
                plan.actors[name].rank,
                partial(self._remember, name, runner.actor),
            )
            for outlet in runner.outlets.values():
                outlet.tap = self._keep
        for edge in plan.edges:
            if edge.sender != REQUESTS:
                inlet = Inlet(edge, classes.find(plan.ports[edge.port].kind), self._runners[edge.reader])
                self._runners[edge.sender].outlets[edge.port].add_local(partial(self._clock.put, inlet))

    def _keep(self, port: str, sent_ns: int, packet: bytes) -> None:
        self._packets[port] = packet
        if port in self._watched:
            self._reporter.see(port, sent_ns, packet)

    def _remember(self, name: str, actor: Actor, state: bytes) -> None:
        if self._plan.actors[name].memory_key and (key := actor.memory_key()):
            self._memory_writer.remember(self._plan.actors[name].loop, key, state)

    @contextlib.contextmanager
    def _acting(self) -> Iterator[None]:
        """An error or Ctrl-C may leave an actor halfway through a handler, so the run cannot go on."""
        if self._ended:
            raise RunError(f"This session cannot go on, as {self._ended}. Make a new one.")
        began_s = time.monotonic()
        self._ended = "it failed or was interrupted"
        yield
        self._ended = ""
        self._wall_s += time.monotonic() - began_s
