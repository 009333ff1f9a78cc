"""The driver's view of its loops: it brings them up together, watches them, and restarts those that die."""

import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from graph import bundle
from graph.clocks.pollers import monotonic_ns
from graph.launch.hosts import Hosts, RayActors
from graph.plan import Plan
from graph.runtime import control
from schemas.errors import InputError, RunError
from schemas.message import SECOND_NS

PING_S = 0.25  # It bounds how late a hang is noticed, and how long a broken edge stays broken.

DEAF_PINGS = 4
"""A loop that has missed this many gets no heartbeats, which would fill its socket and block the driver."""

BACK_OFF_S = (0.0, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
"""The wait before each restart in a row. An actor that needs more than these ends the run."""

HEALTHY_S = 2.0
"""After a process has run this long, its next restart counts as the first in a row."""

STARTED, CONNECTED = 1, 2  # A loop reports when its actors have started, and when its edges are connected.


@dataclass
class Peer:
    """One incarnation of a loop."""

    channel: control.Channel
    hello: control.Hello
    group: str
    stage: int = 0
    """How many `Ready` it has sent: see `STARTED` and `CONNECTED`."""
    progress_ns: int = 0
    """Up to when we have its records."""
    bad_pings: int = 0
    """Unanswered or stuck, in a row. Pings are counted, not seconds, so a stalled driver blames nobody."""
    closing: bool = False
    gone: bool = False
    last: control.Stopped | None = None


@dataclass
class _Group:
    loops: list[str]
    incarnation: int = 0
    in_a_row: int = 0
    restart_at_s: float | None = None
    running_since_s: float | None = None
    hellos: dict[str, control.Hello] = field(default_factory=dict)


class Supervisor:
    """Applies the restart policies. A loss that they do not cover becomes its `failure`."""

    def __init__(self, plan: Plan, hosts: Hosts, recording: bool, on_loss: Callable[[Peer], None]) -> None:
        self.peers: dict[str, Peer] = {}
        self.failure: Exception | None = None
        self.epoch_ns = self.horizon_ns = 0
        self.stopping = False
        self.watch = control.Subscribe(set())
        self._plan, self._hosts, self._recording, self._on_loss = plan, hosts, recording, on_loss
        self._ray = hosts if isinstance(hosts, RayActors) else None
        self._groups = {name: _Group(loops) for name, loops in plan.loops().items()}
        self._group_of = {loop: name for name, group in self._groups.items() for loop in group.loops}
        self._ping_at_s = self._beat_at_s = 0.0

    def start(self) -> None:
        for name in self._groups:
            self._hosts.start(name, 0)

    def all_ready(self, stage: int) -> bool:
        """Whether every loop has reached `stage`."""
        return sum(peer.stage >= stage for peer in self.peers.values()) == len(self._group_of)

    def connect(self) -> None:
        """Has the loops connect their edges."""
        self.send(control.Connect(self._listening()))

    def go(self) -> None:
        """Makes now the first tick."""
        self.epoch_ns = monotonic_ns()
        for peer in self.peers.values():
            self._go(peer)

    def set_horizon(self, time_ns: int) -> None:
        """Lets the loops take the events before `time_ns`."""
        if time_ns != self.horizon_ns:
            self.horizon_ns = time_ns
            self.send(control.Horizon(time_ns))

    def send(self, message: control.ControlMessage) -> None:
        """Sends it to every loop."""
        for peer in self.peers.values():
            peer.channel.send(message)

    def register(self, channel: control.Channel, hello: control.Hello) -> Peer | None:
        """Gives a loop its plan. Returns None for one that has been given up on."""
        name = self._group_of[hello.loop]
        group = self._groups[name]
        if self.stopping or hello.incarnation != group.incarnation:
            return None
        progress_ns = self._now_ns() if self.epoch_ns else 0
        peer = self.peers[hello.loop] = Peer(channel, hello, name, progress_ns=progress_ns)
        group.hellos[hello.loop] = hello
        plan = self._hosts.machines[name].plan
        for actor, spec in plan.actors.items():
            spec.memory = self._plan.actors[actor].memory
        channel.send(control.Setup(plan, self._recording, self._epoch_of(name) if self.epoch_ns else None))
        return peer

    def handle(self, peer: Peer, message: control.ControlMessage | None) -> None:
        """Takes a loop's message about its own state, or None once its channel has closed."""
        if self.peers.get(peer.hello.loop) is not peer:
            return
        match message:
            case control.Pong(stuck=False):
                peer.bad_pings = 0
            case control.Ready():
                peer.stage += 1
                if self.epoch_ns:
                    self._rejoin(peer)
            case control.Stop():
                peer.closing = True
            case control.Stopped():
                peer.last = message
            case control.Failed():
                error = InputError(message.text) if message.bad_input else RunError(message.text)
                self._handle_loss(peer.group, message.text, error)
            case None:
                peer.gone = True
                if not peer.last and not self.stopping:
                    self._lose(peer.group, f"died (pid {peer.hello.pid})")

    def poll(self) -> None:
        """Sends the heartbeats and pings, and makes the restarts, that are due."""
        if self.stopping:
            return
        now_s = time.monotonic()
        for name, group in self._groups.items():
            fault = self._hosts.machines[name].fault
            if group.restart_at_s is None and fault:
                group.in_a_row = 0
                self._lose(name, f"is lost: {fault}")
            elif group.restart_at_s is not None and group.restart_at_s <= now_s and not fault:
                group.restart_at_s = None
                self._hosts.start(name, group.incarnation)
        if now_s >= self._beat_at_s:
            self._beat_at_s = now_s + bundle.settings().HEARTBEAT_S
            self._beat()
        if now_s >= self._ping_at_s:
            self._ping_at_s = now_s + PING_S
            if self._ray and not self.all_ready(CONNECTED):  # Later, a closed channel tells of a death.
                for name, how in self._ray.failures().items():
                    self._lose(name, how)
            if self._is_supervising:
                self._ping(counting=True)

    @property
    def idle_s(self) -> float:
        """How long `poll` can wait."""
        return max(0.0, self._beat_at_s - time.monotonic()) if self._is_supervising else math.inf

    def actors(self) -> dict[str, dict[str, Any]]:
        """The summary's row for each actor."""
        counts = control.total(peer.last for peer in self.peers.values() if peer.last)
        rows = {}
        for name, actor in self._plan.actors.items():
            hello, count = self._groups[actor.group].hellos[actor.loop], counts[name]
            rows[name] = {"host": hello.host, "pid": hello.pid, "restarts": hello.incarnation}
            rows[name] |= {"dropped": count.dropped, "skipped_ticks": count.skipped_ticks}
        return rows

    @property
    def _is_supervising(self) -> bool:
        """Whether processes other than this one are running on the wall clock."""
        return bool(self._ray and self.epoch_ns and not self._plan.logical and not self.stopping)

    def _beat(self) -> None:
        for peer in self.peers.values() if self._is_supervising else ():
            if peer.stage >= CONNECTED and peer.bad_pings < DEAF_PINGS:
                peer.channel.send(control.Heartbeat(bundle.settings().DRIVER_SILENCE_S))

    def _ping(self, counting: bool) -> None:
        listening = self._listening()
        for loop, peer in list(self.peers.items()):
            if peer.stage < CONNECTED or loop not in self.peers:
                continue
            limit_s = max(a.hung_after_s for a in self._plan.actors.values() if a.loop == loop)
            if (peer.bad_pings - 1) * PING_S >= limit_s:
                self._lose(peer.group, f"has hung for {limit_s:g} s")
            else:
                peer.bad_pings += 1 if counting else 0
                peer.channel.send(control.Ping(listening, self._epoch_of(peer.group)))

    def _lose(self, group: str, how: str) -> None:
        self._handle_loss(group, f"{self._title(group)} {how}.")

    def _handle_loss(self, name: str, text: str, exception: Exception | None = None) -> None:
        group, now_s = self._groups[name], time.monotonic()
        policies = {actor.restart for actor in self._plan.members(name).values()}
        wanted = policies == {"always"} if exception else "never" not in policies
        if group.running_since_s and now_s - group.running_since_s > HEALTHY_S:
            group.in_a_row = 0
        if not (wanted and self._is_supervising) or group.in_a_row == len(BACK_OFF_S):
            tried = f"\nIt was restarted {group.in_a_row} times in a row." if group.in_a_row else ""
            self.failure = self.failure or exception or RunError(text + tried)
            if not exception and self._ray:
                self._kill(name)
            return
        self._tell(f"{text} It will be restarted.")
        self._kill(name)
        group.restart_at_s, group.running_since_s = now_s + BACK_OFF_S[group.in_a_row], None
        group.incarnation += 1
        group.in_a_row += 1

    def _kill(self, name: str) -> None:
        pid = None
        for loop in self._groups[name].loops:
            if peer := self.peers.pop(loop, None):
                pid = None if peer.gone else peer.hello.pid
                peer.channel.hang_up()
                self._on_loss(peer)
        assert self._ray
        self._ray.kill(name, pid)

    def _rejoin(self, peer: Peer) -> None:
        if peer.stage == STARTED:
            peer.channel.send(control.Connect(self._listening()))
            return
        peer.channel.send(control.Horizon(self.horizon_ns))
        peer.channel.send(self.watch)
        self._go(peer)
        self._ping(counting=False)  # Its senders reconnect.
        peers = map(self.peers.get, self._groups[peer.group].loops)
        if all(each and each.stage == CONNECTED for each in peers):
            self._tell(f"{self._title(peer.group)} is running again (pid {peer.hello.pid}).")

    def _go(self, peer: Peer) -> None:
        self._groups[peer.group].running_since_s = time.monotonic()
        peer.channel.send(control.Go(self._epoch_of(peer.group)))

    def _listening(self) -> dict[str, int]:
        return {loop: peer.hello.incarnation for loop, peer in self.peers.items() if peer.stage}

    def _epoch_of(self, group: str) -> int:
        return self.epoch_ns + self._hosts.machines[group].offset_ns

    def _now_ns(self) -> int:
        return monotonic_ns() - self.epoch_ns

    def _title(self, group: str) -> str:
        return " with ".join(f'"{name}"' for name in self._plan.members(group))

    def _tell(self, text: str) -> None:
        print(f"{self._now_ns() / SECOND_NS:7.2f} s  {text}", file=sys.stderr, flush=True)
