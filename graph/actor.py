"""The actor contract: typed parameters, inputs and outputs, and handlers for messages and timers."""

import copy
import functools
import typing
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Generic, TypeVar

import msgspec

from schemas.message import SECOND_NS, Envelope, Message, MessageId, to_ns

if TYPE_CHECKING:
    import numpy as np

    from graph.runtime.runner import Runner

M = TypeVar("M", bound=Message)

File = Annotated[str, msgspec.Meta(extra={"role": "file"})]
"""A parameter that names a file to read, relative to where the value was written. It may end in `@TEXT`.

A log keeps a copy of a file that an actor other than a device reads, and of the files that it names if it is
YAML. A plain word that names no file reaches the actor unchanged, so it may be a bundled name.
"""

Folder = Annotated[str, msgspec.Meta(extra={"role": "folder"})]
"""Likewise a folder, such as a model's. A log keeps no copy."""

Destination = Annotated[str, msgspec.Meta(extra={"role": "destination"})]
"""A parameter that names a file to write. One that exists needs `--overwrite`. It is empty in a replay."""


class Output(Generic[M]):
    """Declares an output port: `speed = Output(Speed)`."""

    def __init__(self, kind: type[M]) -> None:
        self.kind = kind

    def send(
        self, message: M, sensed_ns: int | None = None, causes: Sequence[MessageId] | None = None
    ) -> None:
        """Sends `message` to every reader.

        By default it was sensed when the message being handled was (in a timer: now), and that message
        is its cause. At most four causes may be named instead.
        """
        raise RuntimeError("Nothing can be sent before the first tick. In start(), set a timer with at().")

    @property
    def is_read(self) -> bool:
        """Whether an actor, a log or a tool takes its messages now. Ask it only of a `display` type."""
        return False

    @property
    def last_id(self) -> MessageId | None:
        """That of the message which it sent last, to name as a cause."""
        return None

    def loan(self, size: int) -> memoryview:
        """`size` bytes to fill and then send as a message's bulk field, which is then never copied."""
        return memoryview(bytearray(size))


class Actor:
    """A thin shell around an algorithm.

    Annotated class attributes are parameters, `Output` attributes are outputs, and a method
    `on_NAME(self, message: Type)` is the input NAME. State is made in `start`. Checking a graph imports
    the actor's module, so slow imports belong in `start` too.
    """

    slow: ClassVar[bool] = False
    """Its handlers may outlast a control tick, so on the wall clock it never shares a thread."""

    device: ClassVar[bool] = False
    """It touches the outside world, so a replay plays its recorded messages and never starts it."""

    page: ClassVar[bool] = False
    """A device that shows the run in a browser, at `address`. `--headless` leaves it out, the logical clock
    lets it only watch, and nothing ever waits for it."""

    _hooks: ClassVar[tuple[str, ...]] = (
        "start", "stop", "prepare", "silent", "validate_setup", "memory_key", "update_memory", "new_address",
        "missing_library",
    )  # fmt: skip
    """The methods that a subclass overrides, whose spelling and arguments `milpies check` looks at."""

    address: str
    """A page's, from `new_address`. It outlasts a restart."""

    now_ns: int
    """The time since the run's first tick. It stands still during a handler."""

    envelope: Envelope
    """The envelope of the message being handled."""

    fed: frozenset[str]
    """The inputs that can receive anything in this run."""

    memory: bytes | None
    """What had been learned under `memory_key` when the run began."""

    _seed: tuple[int, ...]
    if TYPE_CHECKING:  # At run time, `parameters` evaluates every annotation.
        _context: Runner

    def __init__(self, **params: Any) -> None:
        for name in parameters(type(self)):
            setattr(self, name, params[name] if name in params else copy.copy(getattr(type(self), name)))
        self.now_ns = 0
        self.fed = frozenset(inputs(type(self)))
        self.memory, self.address = None, ""

    # Asked of a separate instance before any process starts. They read only parameters and `fed`.

    def validate_setup(self, senders: Mapping[str, Sequence["Actor"]]) -> None:
        """Checks its files, and that it can work with the actors that feed each input. Raises `InputError`.

        `milpies check` asks it, as does every run. It downloads nothing and opens no device.
        """

    def live(self) -> bool:
        """Whether it opens a live device in this run, which the logical clock refuses."""
        return self.device

    def silent(self) -> set[str]:
        """The outputs that will carry nothing in this run."""
        return set()

    def memory_key(self) -> str | None:
        """The name, such as `signs/default`, under which what it learns is kept between runs."""
        return None

    def update_memory(self, stored: bytes | None, state: bytes) -> bytes:
        """What to store once `state` is remembered. `stored` may hold what another run has learned meanwhile.

        By default `state` replaces it. To keep both runs' work, remember only what is new, and add it here.
        """
        return state

    def new_address(self) -> str:
        """A page's URL, or several between spaces. The run prints it, and no log keeps it."""
        return ""

    def missing_library(self) -> str:
        """One that it needs and this computer lacks. A plain replay then plays its recorded messages."""
        return ""

    def prepare(self) -> dict[str, str]:
        """Checks its files and devices, raising `InputError`, and fetches its models.

        Returns each model's hash by name, for the log.
        """
        return {}

    # The run.

    def start(self) -> None:
        """Makes its state, loads its models and sets its timers. The first tick waits for this.

        After a restart, `now_ns` is already past 0.
        """

    def stop(self) -> None:
        """Releases what it holds, when the run ends."""

    @property
    def now_s(self) -> float:
        return self.now_ns / SECOND_NS

    @functools.cached_property
    def rng(self) -> "np.random.Generator":
        """Random numbers, seeded by the run's seed and this actor's name."""
        import numpy as np

        return np.random.default_rng(self._seed)

    def every(self, period_s: float, handler: Callable[[], None]) -> None:
        """Calls the method `handler` now, and again each period. A method has one timer at most."""
        if to_ns(period_s) <= 0:
            raise ValueError(f"A timer's period must be positive, not {period_s}.")
        self._context.schedule(handler, self.now_ns, to_ns(period_s))

    def at(self, time_ns: int, handler: Callable[[], None]) -> None:
        """Calls the method `handler` once, at `time_ns` or now if that has passed."""
        self._context.schedule(handler, max(time_ns, self.now_ns))

    def cancel(self, handler: Callable[[], None]) -> None:
        """Removes the timer of the method `handler`, if it has one."""
        self._context.schedule(handler, None)

    def remember(self, state: bytes) -> None:
        """Saves `state` under the present `memory_key()`, through `update_memory`. A replay saves nothing."""
        self._context.on_remember(state)

    # For a live device's own thread.

    def post(self, handler: Callable[[], None]) -> None:
        """Has the actor's loop call the method `handler` soon. Safe from any thread."""
        self._context.executor.post(self._context, handler)

    def read_clock_ns(self) -> int:
        """The wall clock, on the scale of `now_ns`; negative before the first tick. Safe from any thread."""
        return self._context.executor.read_clock_ns()


def _kept(read: Callable[[type[Actor]], Mapping[str, Any]]) -> Callable[[type[Actor]], Mapping[str, Any]]:
    """Evaluating annotations is slow, and a sweep asks for the same ones in every run."""
    return typing.cast(Any, functools.lru_cache(256)(read))


@_kept
def parameters(actor: type[Actor]) -> Mapping[str, Any]:
    """Each parameter's type."""
    return {
        name: kind
        for name, kind in typing.get_type_hints(actor, include_extras=True).items()
        if not name.startswith("_")
        and name not in Actor.__annotations__
        and typing.get_origin(kind) is not ClassVar
        and not isinstance(getattr(actor, name, None), Output)
    }


@_kept
def inputs(actor: type[Actor]) -> Mapping[str, Any]:
    """Each input's message type; None where its handler gives none."""
    found = {}
    for name in dir(actor):
        if name.startswith("on_") and name not in parameters(actor) and callable(getattr(actor, name)):
            hints = typing.get_type_hints(getattr(actor, name))
            hints.pop("return", None)
            found[name.removeprefix("on_")] = next(iter(hints.values()), None)
    return found


def outputs(actor: type[Actor]) -> dict[str, type[Message]]:
    """Each output's message type."""
    return {name: port.kind for name in dir(actor) if isinstance(port := getattr(actor, name), Output)}
