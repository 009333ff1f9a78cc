"""The one event loop: it runs some of a plan's actors in one thread, steered by the driver."""

import os
import queue
import socket
import threading
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
import xxhash

from graph import classes, control
from graph.actor import Actor
from graph.bus import sockets
from graph.bus.inlet import Inlet, LocalLink
from graph.bus.links import Receiver, SocketLink
from graph.bus.outlet import Outlet
from graph.cell import Cell
from graph.clocks.clock import Clock
from graph.clocks.logical import LogicalClock
from graph.clocks.wall import WallClock
from graph.plan import REQUESTS, Edge, Plan
from schemas.errors import InputError, RunError

HANDLER_GRACE_S = 0.7
"""How long the end of a run waits for a handler to return."""

STOP_GRACE_S = 30.0
"""How long it waits for actors' `stop`, which may be finishing a file."""


class Loop:
    """Connects to the driver at `address`, and does as it says. Its actors run in a thread of their own."""

    def __init__(self, address: str, name: str) -> None:
        self._address, self._name = address, name
        self._cells: dict[str, Cell] = {}
        self._outlets: dict[str, Outlet] = {}
        self._inlets: dict[int, Inlet] = {}
        self._links: list[tuple[Edge, SocketLink]] = []
        self._cues: queue.SimpleQueue[control.Note] = queue.SimpleQueue()
        self._out_of_handlers = threading.Event()
        self._listener = sockets.listen(self._address_of(name))
        self._channel = control.Channel(sockets.connect(address))
        self._channel.send(control.Hello(name, socket.gethostname(), os.getpid()))

    def serve(self, ready: Callable[["Loop"], None] = lambda _: None) -> None:
        """Returns when the driver says stop, or is gone."""
        if not isinstance(setup := self._channel.receive(), control.Setup):
            return
        self.plan: Plan = setup.plan
        self.outbox = control.Outbox(self._channel, patient=self.plan.logical)
        self._recording = setup.recording
        self.group = next(actor.group for actor in self.plan.actors.values() if actor.loop == self._name)
        self._clock: Clock = WallClock(self.plan)
        if self.plan.logical:
            self._clock = LogicalClock(
                self.plan, lambda time_ns: self.outbox.flush(control.Progress(time_ns))
            )
        ready(self)
        actors = threading.Thread(target=self._live, name=self._name, daemon=True)
        actors.start()
        while (note := self._channel.receive()) and not isinstance(note, control.Stop):
            self._obey(note)
        self._clock.stopping = True
        self._clock.soon()
        self._cues.put(control.Stop())
        if self._out_of_handlers.wait(HANDLER_GRACE_S):
            actors.join(STOP_GRACE_S)
        self.outbox.flush(self._last_report(actors.is_alive()))
        self.outbox.close()
        self._listener.close()

    def _obey(self, note: control.Note) -> None:
        match note:
            case control.Horizon():
                self._clock.horizon_ns = note.time_ns
                self._clock.soon()
            case control.Watch():
                self._watch(note.ports, note.meter)
                if note.visitor:
                    self.outbox.post(control.Report(self._counts(), note.visitor))
            case control.Request():
                outlet = self._outlets[note.port]
                message = msgspec.msgpack.decode(note.payload, type=outlet.kind)
                self.post(self._cells[REQUESTS], partial(outlet.send, message))
            case _:
                self._cues.put(note)

    # In the actors' thread.

    def _live(self) -> None:
        started: list[Cell] = []
        try:
            self._build()
            for cell in self._cells.values():
                if not self._clock.stopping:
                    cell.start()
                    started.append(cell)
            if isinstance(self._ready(), control.Link):
                self._connect()
                if isinstance(go := self._ready(), control.Go):
                    self._clock.epoch_ns = go.epoch_ns
                    self._clock.run(self._cells, self._links)
                    self._cues.get()
        except BaseException as error:  # An actor's sys.exit() too.
            self._fail(error)
        self._out_of_handlers.set()
        for cell in reversed(started):
            try:
                cell.stop()
            except Exception as error:
                self._fail(error)
        self._clock.close()
        for _, link in self._links:
            link.close()

    def _ready(self) -> control.Note:
        self._channel.send(control.Ready())
        return self._cues.get()

    def _fail(self, error: BaseException) -> None:
        expected = isinstance(error, InputError | RunError)
        text = str(error) if expected else f'"{self._name}" failed:\n{classes.users_traceback(error)}'
        self.outbox.flush(control.Failed(text, isinstance(error, InputError)))

    def _build(self) -> None:
        plan, cells = self.plan, {}
        for name, spec in plan.actors.items():
            if spec.loop == self._name:
                cells[name] = Cell.of(plan, name, self)
                cells[name].rank = spec.rank
                if self._recording and not plan.is_played(name):
                    cells[name].on_step = self.outbox.step
        if REQUESTS not in plan.actors:
            cells[REQUESTS] = Cell.of(plan, REQUESTS, self, Actor())
        self._cells = cells
        self._outlets = {port: outlet for cell in cells.values() for port, outlet in cell.outlets.items()}
        self._watch(set(), False)
        for index, edge in enumerate(plan.edges):
            if edge.reader in cells:
                kind = classes.find(plan.ports[edge.port].kind)
                inlet = self._inlets[index] = Inlet(edge, kind, cells[edge.reader])
                if edge.sender in cells:
                    self._outlets[edge.port].add_link(LocalLink(inlet, self._clock.arrive))

    def _connect(self) -> None:
        for index, edge in enumerate(self.plan.edges):
            if edge.sender in self._cells and edge.sender != REQUESTS and edge.reader not in self._cells:
                policy = "lossless" if self.plan.logical else edge.queue
                link = self._outlets[edge.port].add_socket(
                    policy, partial(self._clock.wait_for_room, edge.sender)
                )
                with sockets.connect(self._address_of(self.plan.actors[edge.reader].loop)) as reader:
                    link.offer(reader, index)
                self._links.append((edge, link))
        expected = sum(inlet.edge.sender not in self._cells for inlet in self._inlets.values())
        while expected:
            if offer := sockets.accept(self._listener):
                with offer:
                    receiver = Receiver(offer)
                self._clock.listen(self._inlets[receiver.edge], receiver)
                expected -= 1

    def _address_of(self, loop: str) -> str:
        return f"{self._address}/{xxhash.xxh3_64_hexdigest(loop.encode())}"  # An address has 107 bytes.

    # What the driver and the tools ask for.

    def _watch(self, echoed: set[str], meter: bool) -> None:
        needed = self.plan.watched()
        for port, outlet in self._outlets.items():
            copied = port in echoed or (self._recording and not self.plan.ports[port].withheld)
            outlet.tap = self.outbox.keep if port in needed else self.outbox.copy if copied else None
        for cell in self._cells.values():
            cell.metered = meter

    def _counts(self) -> dict[str, control.Counts]:
        counts: dict[str, control.Counts] = defaultdict(control.Counts)
        for name, cell in self._cells.items():
            sent = sum(outlet.sequence for outlet in cell.outlets.values())
            counts[name] = control.Counts(sent=sent, skipped_ticks=cell.skipped_ticks, cpu_ns=cell.cpu_ns)
        for inlet in list(self._inlets.values()):
            reader = counts[inlet.edge.reader]
            reader.taken += inlet.taken
            reader.waited_ns += inlet.waited_ns
            reader.dropped += inlet.dropped
        for edge, link in self._links:
            counts[edge.reader].dropped += link.dropped
        return counts

    def _last_report(self, abandoned: bool) -> control.Stopped:
        hashes = {port: outlet.hash.hex() for port, outlet in self._outlets.items() if outlet.hash.used}
        unfinished = [name for name, cell in self._cells.items() if cell.busy]
        return control.Stopped(self._counts(), 0, hashes, unfinished, abandoned)

    # The cells' surroundings.

    def wake(self, cell: Cell, timer: str, due_ns: int) -> None:
        self._clock.wake(cell, timer, due_ns)

    def post(self, cell: Cell, handler: Callable[[], Any]) -> None:
        self._clock.soon(lambda: cell.call(self._clock.read_ns(), handler))

    def read_clock_ns(self) -> int:
        return self._clock.read_ns()

    def remember(self, cell: Cell, state: bytes) -> None:
        if key := self.plan.actors[cell.name].memory_key:
            self.outbox.post(control.Learned(key, state))
