"""Steers a run: starts its loops together, keeps the logical clock's horizon, and ends it.

Messages between actors never pass through here. It gets copies of those that it shows or records.
"""

import os
import secrets
import selectors
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from graph import control, learned
from graph.bus import sockets
from graph.clocks.clock import FOREVER
from graph.clocks.logical import LEAD_NS
from graph.launch.visitors import Visitors
from graph.logs.format import Footer
from graph.loop import HANDLER_GRACE_S, STOP_GRACE_S
from graph.outcome import Outcome
from graph.plan import Plan
from schemas.errors import InputError, RunError
from schemas.message import SECOND_NS

if TYPE_CHECKING:
    from graph.logs.recorder import Recorder

POLL_S = 0.1


@dataclass
class _Peer:
    channel: control.Channel
    hello: control.Hello
    readies: int = 0
    progress_ns: int = 0
    gone: bool = False
    last: control.Stopped | None = None


class Driver:
    def __init__(self, plan: Plan, outcome: Outcome, recorder: "Recorder | None") -> None:
        self.address = f"{os.getpid()}-{secrets.token_hex(4)}"
        self.interrupted = False
        self._plan, self._outcome, self._recorder = plan, outcome, recorder
        self._names = [loop for loops in plan.loops().values() for loop in loops]
        self._peers: dict[str, _Peer] = {}
        self._watched = plan.watched()
        self._end_ns = plan.duration_ns or FOREVER
        self._horizon_ns = self._epoch_ns = 0
        self._failure: Exception | None = None
        self._stopping = False
        self._selector = selectors.DefaultSelector()
        self._listener = sockets.listen(self.address)
        self._selector.register(self._listener, selectors.EVENT_READ, self._accept)
        self._visitors = Visitors(plan, self._send)

    @property
    def abandoned(self) -> bool:
        """Whether a loop's thread is still inside an actor."""
        return any(peer.last is None or peer.last.abandoned for peer in self._peers.values())

    def start(self, check_hosts: Callable[[], None]) -> None:
        """Returns once every actor has started and every edge is connected."""
        for readies, cue in ((1, control.Link()), (2, None)):
            while sum(peer.readies >= readies for peer in self._peers.values()) < len(self._names):
                self._pump(POLL_S)
                if self._failure:
                    raise self._failure
                check_hosts()
            if cue:
                self._send(cue)

    def run(self) -> dict[str, Any]:
        """Runs from the first tick to the end, and returns the summary."""
        if self._recorder:
            self._recorder.open()
        self._advance()
        self._epoch_ns = time.monotonic_ns()
        self._send(control.Go(self._epoch_ns))
        self._visitors.open = True
        self._outcome.pace(0)
        while (now_ns := self._now_ns()) < self._end_ns and not self.interrupted and not self._failure:
            self._pump(POLL_S if self._plan.logical else min(POLL_S, (self._end_ns - now_ns) / SECOND_NS))
            self._outcome.show(self._now_ns())
            self._outcome.pace(self._now_ns())
            self._advance()
        clock_ns = min(now_ns, self._end_ns)
        wall_s = (time.monotonic_ns() - self._epoch_ns) / SECOND_NS
        self.stop()
        self._outcome.show(FOREVER)
        lasts = [peer.last for peer in self._peers.values() if peer.last]
        hashes = {port: value for last in lasts for port, value in last.hashes.items()}
        summary = self._outcome.summary(clock_ns, wall_s, hashes) | {"actors": self._actors()}
        if self._recorder:
            unfinished = [name for last in lasts for name in last.unfinished]
            unfinished += [name for name, a in self._plan.actors.items() if not self._peers[a.loop].last]
            self._recorder.close(Footer(clock_ns, summary, unfinished, str(self._failure or "")))
        if self._failure:
            raise self._failure
        return summary

    def stop(self) -> None:
        """Ends the loops, and takes in their last words."""
        if self._stopping:
            return
        self._stopping = True
        self._send(control.Stop())
        deadline = time.monotonic() + HANDLER_GRACE_S + (STOP_GRACE_S if self._epoch_ns else 0.1)
        while any(not (p.gone or p.last) for p in self._peers.values()) and time.monotonic() < deadline:
            self._pump(POLL_S)
        self._visitors.close()
        self._selector.close()
        self._listener.close()

    def _now_ns(self) -> int:
        if self._plan.logical:
            return min(peer.progress_ns for peer in self._peers.values())
        return time.monotonic_ns() - self._epoch_ns

    def _advance(self) -> None:
        horizon_ns = min(self._now_ns() + LEAD_NS, self._end_ns) if self._plan.logical else self._end_ns
        if horizon_ns != self._horizon_ns:
            self._horizon_ns = horizon_ns
            self._send(control.Horizon(horizon_ns))

    def _send(self, note: control.Note, loop: str | None = None) -> None:
        for name, peer in self._peers.items():
            if loop in (None, name):
                peer.channel.send(note)

    def _pump(self, timeout_s: float) -> None:
        for key, _ in self._selector.select(timeout_s):
            key.data()
        if self._recorder:
            self._recorder.tick()

    def _accept(self) -> None:
        if connection := sockets.accept(self._listener):
            channel = control.Channel(connection)
            self._selector.register(channel, selectors.EVENT_READ, lambda: self._meet(channel))

    def _meet(self, channel: control.Channel) -> None:
        """A loop says hello. Anything else comes from a tool, such as `top`."""
        note = channel.receive()
        if isinstance(note, control.Hello):
            peer = self._peers[note.loop] = _Peer(channel, note)
            self._selector.modify(channel, selectors.EVENT_READ, lambda: self._hear(peer))
            channel.send(
                control.Stop() if self._stopping else control.Setup(self._plan, bool(self._recorder))
            )
            peer.gone = self._stopping
        elif not self._visitors.hear(channel, note):
            self._selector.unregister(channel)

    def _hear(self, peer: _Peer) -> None:
        match note := peer.channel.receive():
            case control.Batch():
                self._take(note, peer)
            case control.Progress():
                peer.progress_ns = note.time_ns
            case control.Ready():
                peer.readies += 1
            case control.Stopped():
                peer.last = note
            case control.Report():
                self._visitors.report(note)
            case control.Learned():
                self._save(note)
            case control.Printed():
                print(note.text, end="", file=sys.stderr if note.error else sys.stdout, flush=True)
            case control.Failed():
                self._failure = self._failure or (InputError if note.bad_input else RunError)(note.text)
            case None:
                self._selector.unregister(peer.channel)
                peer.gone = True
                if not peer.last and not self._stopping:
                    died = f'The process of "{peer.hello.loop}" (pid {peer.hello.pid}) died.'
                    self._failure = self._failure or RunError(died)

    def _take(self, batch: control.Batch, peer: _Peer) -> None:
        for port, sent_ns, packet in batch.packets:
            if port in self._watched:
                self._outcome.see(port, sent_ns, packet)
            if port == self._plan.until:  # No loop can have passed this time, so the end is exact.
                self._end_ns = min(self._end_ns, sent_ns + LEAD_NS)
        self._visitors.copy(batch)
        if self._recorder:
            self._recorder.write(batch, peer.hello.loop)

    def _save(self, note: control.Learned) -> None:
        try:
            learned.save(note.key, note.state)
        except OSError as error:
            print(
                f"What was learned could not be saved in {learned.path(note.key)}: {error}", file=sys.stderr
            )

    def _actors(self) -> dict[str, dict[str, Any]]:
        counts = control.total(peer.last for peer in self._peers.values() if peer.last)
        return {
            name: {
                "host": self._peers[actor.loop].hello.host,
                "pid": self._peers[actor.loop].hello.pid,
                "restarts": 0,
                "dropped": counts[name].dropped,
                "skipped_ticks": counts[name].skipped_ticks,
            }
            for name, actor in self._plan.actors.items()
        }
