"""Plays a log on the console's page, with pause, seek and the causes of the chosen moment."""

import bisect
import contextlib
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from actors.console.addresses import listen, new_addresses
from actors.console.health import LoadMeter, RunStatus
from actors.console.listener import LazyServer
from actors.console.protocol import PageEvent
from actors.console.view_state import Received, ViewState
from actors.graphs.exports.attempts import export_attempts
from actors.language import vocabulary
from graph.logs import why
from graph.logs.reader import Log
from graph.logs.restore import unpack
from schemas.body import Hold, Neurons, Senses, Targets
from schemas.command import Activity, CommandStatus, Order, Presence
from schemas.description import Description
from schemas.errors import InputError
from schemas.evidence import Caption, ChannelState, Verdict
from schemas.floor_map import FloorMap
from schemas.hands import SignView
from schemas.hardware import BodyState
from schemas.media import Audio, Frame, Image, Text
from schemas.message import SECOND_NS, to_ns
from schemas.operator import Mark
from schemas.phrase import Phrase
from schemas.sightings import Sightings
from schemas.world import Scene, Truth

RARE = (Activity, BodyState, Caption, CommandStatus, Description, Hold, Mark, Order, Scene, Text, Verdict)
"""The latest of each may be long past, so all of them are kept in memory."""

FREQUENT = (ChannelState, FloorMap, Image, Neurons, Presence, Senses, Sightings, SignView, Targets, Truth)
RECENT_NS = to_ns(2.0)  # A seek reads this much of the frequent messages: enough to fill the CPG's traces.
EFFECT_NS = to_ns(0.1)
SPEEDS = ("0.25", "1", "4")


@contextlib.contextmanager
def viewing(log: Log, from_ns: int, speed: float | None) -> Iterator[str]:
    """Serves the console for `log`, and yields its address."""
    player, address = Player(log, from_ns, speed or 1), new_addresses()
    with contextlib.closing(LazyServer(listen(address), player, _words(log), first=True)):
        yield address


def _words(log: Log) -> vocabulary.Vocabulary:
    for actor in log.plan.actors.values():
        if isinstance(name := actor.params.get("vocabulary"), str) and name in log.header.files:
            with tempfile.TemporaryDirectory() as folder:
                return vocabulary.load(unpack(name, log, Path(folder)))
    return vocabulary.load()


class Player:
    """The `Backend` of a replay's pages."""

    def __init__(self, log: Log, from_ns: int, speed: float) -> None:
        self.end_ns, self.speed, self.speeds, self.playing = log.end_ns, speed, SPEEDS, True
        self.events: list[Received] = []  # The rare messages, in order, as far as the log has been read.
        self._log, self.state, self._from_ns = log, ViewState(), from_ns
        self._kinds = {port: kind for port in log.plan.ports if (kind := log.kind(port)) in RARE + FREQUENT}
        self._path: list[tuple[int, complex]] = []
        self._ahead: Iterator[Received] = iter(())
        self._next: Received | None = None
        self._indexing = threading.Thread(target=self._index, daemon=True)
        self._indexed = False
        self._sought_ns: int | None = None
        self._advanced_s = 0.0
        self._load = LoadMeter()

    def page_present(self, page: str) -> None:
        if not self._advanced_s:
            self._advanced_s = time.monotonic()
            self._indexing.start()
            self._seek(self._from_ns)
            self.state.pin("Run", RunStatus(self._log.plan))
        self._advanced_s = time.monotonic()

    def handle_event(self, page: str, event: PageEvent) -> None:
        match event.do:
            case "seek":
                self.playing = False
                self._sought_ns = round(self.end_ns * min(1.0, max(0.0, float(event.value))))
                return  # A slider that is dragged asks for many moments between two updates.
            case "play" | "stop":
                self.playing = event.do == "play" and not self.playing
                if self.playing and self.state.now_ns == self.end_ns:
                    self._seek(0)
            case "speed" if event.value in SPEEDS:
                self.speed = float(event.value)
        self._explain()

    def handle_media(self, page: str, media: Audio | Frame, at_s: float) -> None:
        """A replay takes no input."""

    def page_absent(self, page: str, cause: Phrase) -> None:
        """A replay has no robot to stop."""

    def advance(self) -> None:
        then_s, self._advanced_s = self._advanced_s, time.monotonic()
        self.state.set_load(self._load.measure())
        if not self._indexed and not self._indexing.is_alive():
            self._indexed = True
            self._sought_ns = self.state.now_ns if self._sought_ns is None else self._sought_ns
        if self._sought_ns is not None:
            self._seek(self._sought_ns)
            self._explain()
        if self.playing:
            self._play_to(self.state.now_ns + round((self._advanced_s - then_s) * self.speed * SECOND_NS))
            if self.state.now_ns == self.end_ns:
                self.playing = False
                self._explain()

    def write_attempts(self, path: Path) -> None:
        export_attempts(self._log, list(self._log.plan.ports), lambda _: path)

    def moments(self) -> list[tuple[float, Received]]:
        """Each order and trial mark, with where on the timeline, from 0 to 1, it has taken effect."""
        marked = (seen for seen in list(self.events) if isinstance(seen.message, Order | Mark))
        return [(min((_time_ns(seen) + EFFECT_NS) / (self.end_ns or 1), 1), seen) for seen in marked]

    def _index(self) -> None:
        ports = {port for port, kind in self._kinds.items() if kind in (*RARE, Truth)}
        with contextlib.suppress(InputError):  # The replay itself reports damage.
            for envelope, message in self._log.messages(ports):
                if isinstance(message, Truth):
                    self._path.append((envelope.sent_ns, complex(message.pose.x_m, message.pose.y_m)))
                else:
                    bisect.insort(self.events, Received(envelope, message), key=_time_ns)

    def _seek(self, time_ns: int) -> None:
        state, from_ns = self.state, time_ns - RECENT_NS
        self._sought_ns = None
        state.clear()
        for seen in self.events[: bisect.bisect_left(self.events, from_ns, key=_time_ns)]:
            state.receive(*seen)
        for _, point in self._path[: bisect.bisect_left(self._path, from_ns, key=lambda step: step[0])]:
            state.extend_trail(point)
        self._ahead = self._read(from_ns)
        self._next = next(self._ahead, None)
        self._play_to(time_ns)

    def _play_to(self, time_ns: int) -> None:
        self.state.set_time(min(time_ns, self.end_ns))
        while self._next and _time_ns(self._next) <= time_ns:
            self.state.receive(*self._next)
            self._next = next(self._ahead, None)
        self.state.pin("Player", self)

    def _read(self, from_ns: int) -> Iterator[Received]:
        for port, _, packet in self._log.in_order(self._kinds, (from_ns, self.end_ns)):
            yield Received(*self._log.open(packet, self._kinds[port]))

    def _explain(self) -> None:
        chain: list[Any] = []
        if not self.playing and self._log.plan.why:
            with contextlib.suppress(InputError):  # Nothing had been sent yet.
                chain = list(why.trace(self._log, self._log.plan.why, self.state.now_ns))
        self.state.pin("Why", chain)
        self.state.pin("Player", self)


def _time_ns(seen: Received) -> int:
    return seen.envelope.sent_ns
