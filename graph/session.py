"""Steps a whole graph from Python, on the logical clock, in the caller's own thread."""

import contextlib
import itertools
import math
from collections.abc import Iterator
from typing import Any, Self

import msgspec

from graph import bundle, classes
from graph.actor import inputs
from graph.api import use_one_thread
from graph.files.check import Settings, check
from graph.files.format import MAX_SECONDS, GraphSource, load
from graph.launch import prepare
from graph.launch.stepper import Stepper
from graph.links import wire
from graph.links.inlet import Inlet
from graph.plan import REQUESTS, Edge, owner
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
        self._stepper = Stepper(plan, keeps_every_port=True)
        self._runners, self._sequences, self._ended = self._stepper.runners, itertools.count(), ""
        self._input_types = {
            f"{name}.{each}": kind
            for name, runner in self._runners.items()
            for each, kind in inputs(type(runner.actor)).items()
        }

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Stops the actors, which finish their files. `latest` and `summary` still answer."""
        self._ended = self._ended or "it has been closed"
        self._stepper.close()

    @property
    def now_s(self) -> float:
        """All that was due before this time has happened."""
        return self._stepper.now_ns / SECOND_NS

    def step(self, seconds: float) -> None:
        """Lets this much of the run's time pass."""
        if not (math.isfinite(seconds) and 0 <= seconds <= MAX_SECONDS):
            raise InputError(f"A step takes from 0 to {MAX_SECONDS:g} seconds, not {seconds}.")
        with self._acting():
            self._stepper.run_until(self._stepper.now_ns + to_ns(seconds))

    def say(self, text: str) -> None:
        """Types an order now, as `--say TEXT@SECONDS` would. It is heard in the next step."""
        if (port := bundle.settings().TYPED_PORT) not in self._plan.ports:
            raise InputError(f'This graph takes no typed orders, as it has no port "{port}".')
        if not isinstance(text, str):
            raise InputError(f"An order is text, not {type(text).__name__}.")
        runner = self._runners[owner(port)]
        outlet = runner.outlets[port]
        with self._acting():
            runner.call(self._stepper.now_ns, lambda: outlet.send(outlet.kind(text)))

    def send(self, input: str, message: Message) -> None:
        """Gives a message to any `ACTOR.INPUT` now. It is handled in the next step."""
        if not (wanted := self._input_types.get(input)):
            raise InputError(f'There is no input "{input}". {suggest(input, list(self._input_types))}')
        if not isinstance(message, wanted):
            raise InputError(f'"{input}" takes {wanted.__name__}, not {type(message).__name__}.')
        name, _, input_name = input.partition(".")
        runner = self._runners[name]
        port, now_ns = f"{REQUESTS}.{input}", self._stepper.now_ns
        inlet = Inlet(Edge(port=port, reader=name, input=input_name, queue="lossless"), type(message), runner)
        packet = wire.encode((Envelope(port, 0, next(self._sequences), now_ns, now_ns, ()), message))
        try:
            received = inlet.decode(packet)
        except msgspec.ValidationError as error:
            raise InputError(str(inlet.type_error(error))) from None
        with self._acting():
            self._stepper.clock.arrive(inlet, received)

    def latest(self, port: str) -> Any:
        """The last message that `ACTOR.PORT` has sent, or None before its first."""
        if port not in self._plan.ports:
            raise InputError(f'There is no port "{port}". {suggest(port, self._plan.ports)}')
        if port not in self._stepper.packets:
            return None
        return wire.decoder(classes.find(self._plan.ports[port].kind))(self._stepper.packets[port])[1]

    def summary(self) -> dict[str, Any]:
        """The JSON summary of the run so far."""
        return self._stepper.summary()

    @contextlib.contextmanager
    def _acting(self) -> Iterator[None]:
        """An error or Ctrl-C may leave an actor halfway through a handler, so the run cannot go on."""
        if self._ended:
            raise RunError(f"This session cannot go on, as {self._ended}. Make a new one.")
        self._ended = "it failed or was interrupted"
        yield
        self._ended = ""
