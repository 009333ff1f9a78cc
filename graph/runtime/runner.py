"""One running actor with its ports and timers. Every clock, replay and the test bench step actors here."""

import time
import zlib
from collections.abc import Callable
from typing import Any

import msgspec

from graph import classes
from graph.actor import Actor, inputs, parameters
from graph.links.outlet import Outlet
from graph.plan import ActorPlan, Plan
from schemas.errors import InputError, RunError
from schemas.message import SECOND_NS, Envelope, Message, MessageId

CATCH_UP_NS = 100_000_000
"""A periodic timer that is further behind than this skips ticks."""

Step = tuple[str, int, str, MessageId | None]
"""The actor, the time that it saw, its input or timer, and the message that it took, if any."""

Kinds = dict[str, type[Message]]
"""The message type of each `ACTOR.PORT`."""


class Executor:
    """Whatever runs actors: a loop's clock or the test bench. A replay uses this one, which does nothing."""

    def wake(self, runner: "Runner", timer: str, due_ns: int) -> None:
        """Arranges to call `runner.fire` at `due_ns`."""

    def post(self, runner: "Runner", handler: Callable[[], None]) -> None:
        """Arranges to call `runner.call` soon. Safe from any thread."""
        raise TypeError("Only a device may post.")

    def read_clock_ns(self) -> int:
        """The time since the first tick, even during a handler."""
        raise TypeError("Only a device may read the wall clock.")


def build(spec: ActorPlan) -> Actor:
    """An instance of the actor with its parameters, not yet started."""
    cls = classes.find(spec.use)
    kinds = parameters(cls)
    actor = cls(**{key: msgspec.convert(value, kinds[key]) for key, value in spec.params.items()})
    actor.fed, actor.memory, actor.address = frozenset(spec.fed), spec.memory, spec.address
    return actor


class Runner:
    """Steps one actor, and turns its exceptions into errors that say what it was doing."""

    def __init__(
        self, name: str, actor: Actor, kinds: Kinds, seed: int, executor: Executor, incarnation: int = 0
    ) -> None:
        self.name, self.actor, self.executor, self.rank = name, actor, executor, 0
        self.now_ns = self.cpu_ns = self.skipped_ticks = 0
        self.trigger: Envelope | None = None
        self.busy = self.metered = self.has_burst = False
        self.on_step: Callable[[Step], None] | None = None
        self.on_remember: Callable[[bytes], None] = lambda _: None  # A replay stores nothing.
        self.outlets = {port: Outlet(port, kind, self, incarnation) for port, kind in kinds.items()}
        self._timers: dict[str, tuple[int, int, Callable[[], None]]] = {}
        self._handlers = {name: getattr(actor, f"on_{name}") for name in inputs(type(actor))}
        actor._context, actor._seed = self, (seed, zlib.crc32(name.encode()))

    @classmethod
    def from_plan(cls, plan: Plan, name: str, executor: Executor, incarnation: int = 0) -> "Runner":
        """The runner of the actor `name`. With no such actor, as for requests, it only holds the ports."""
        kinds = {port: classes.find(plan.ports[port].kind) for port in plan.outputs(name)}
        actor = build(plan.actors[name]) if name in plan.actors else Actor()
        return cls(name, actor, kinds, plan.seed, executor, incarnation)

    def start(self, now_ns: int = 0) -> None:
        """Calls the actor's `start`, and then lets it send."""
        self.now_ns = self.actor.now_ns = now_ns
        self._guard(self.actor.start, "starting")
        for port, outlet in self.outlets.items():
            setattr(self.actor, port.partition(".")[2], outlet)

    def stop(self) -> None:
        self._guard(self.actor.stop, "stopping")

    def deliver(self, now_ns: int, input_name: str, envelope: Envelope, message: Any) -> None:
        """A step that handles a message."""
        actor = self.actor
        self.now_ns = actor.now_ns = now_ns
        self.trigger = actor.envelope = envelope
        if self.on_step:
            self.on_step((self.name, now_ns, input_name, envelope.id))
        self.busy, began = True, time.thread_time_ns() if self.metered else 0
        try:
            self._handlers[input_name](message)
        except Exception as error:
            doing = f"handling {envelope.port} #{envelope.sequence}, {Message.describe(message)}"
            raise self._failure(error, doing) from None
        finally:
            if self.has_burst:
                self._flush()
        self.busy = False
        if began:
            self.cpu_ns += time.thread_time_ns() - began

    def call(self, now_ns: int, handler: Callable[[], None]) -> None:
        """A step with no message behind it."""
        self.now_ns = self.actor.now_ns = now_ns
        self.trigger = None
        self.busy, began = True, time.thread_time_ns() if self.metered else 0
        self._guard(handler, f"running {getattr(handler, '__name__', 'a callback')}()")
        self.busy = False
        if began:
            self.cpu_ns += time.thread_time_ns() - began

    def due_ns(self, timer: str) -> int | None:
        """When the timer is next due, or None if it is not set."""
        return self._timers[timer][0] if timer in self._timers else None

    def timer_for(self, recorded: str, now_ns: int) -> str | None:
        """The timer that a log calls `recorded`. If that method was renamed, the first that is due."""
        if hasattr(self.actor, recorded):
            return recorded if recorded in self._timers else None
        due = [(timer[0], name) for name, timer in self._timers.items() if timer[0] <= now_ns]
        return min(due)[1] if due else None

    def fire(self, now_ns: int, timer: str) -> None:
        """A step that runs a timer. A periodic one is first set again."""
        due_ns, period_ns, handler = self._timers.pop(timer)
        if period_ns:
            skipped = max(0, now_ns - due_ns - CATCH_UP_NS) // period_ns
            self.skipped_ticks += skipped
            self.schedule(handler, due_ns + (1 + skipped) * period_ns, period_ns)
        if self.on_step:
            self.on_step((self.name, now_ns, timer, None))
        self.call(now_ns, handler)

    def schedule(self, handler: Callable[[], None], due_ns: int | None, period_ns: int = 0) -> None:
        """Sets the timer of the method `handler`, or with no `due_ns`, cancels it."""
        timer = getattr(handler, "__name__", "")
        if getattr(self.actor, timer, None) != handler:
            raise TypeError(f"A timer calls a method of its actor, such as self.tick, not {handler!r}.")
        if due_ns is None:
            self._timers.pop(timer, None)
        else:
            self._timers[timer] = int(due_ns), period_ns, handler
            self.executor.wake(self, timer, int(due_ns))

    def _guard(self, call: Callable[[], None], doing: str) -> None:
        try:
            call()
        except Exception as error:
            raise self._failure(error, doing) from None
        finally:
            if self.has_burst:
                self._flush()

    def _flush(self) -> None:
        self.has_burst = False
        for outlet in self.outlets.values():
            outlet.flush()

    def _failure(self, error: Exception, doing: str) -> Exception:
        if isinstance(error, InputError | RunError):
            return error
        when = f"at {self.now_ns / SECOND_NS:.3f} s"
        return RunError(f'"{self.name}" failed {when} while {doing}:\n{classes.users_traceback(error)}')
