"""The machines of one run: it connects to each, follows its clock, and connects again after a loss."""

import contextlib
import secrets
import sys
import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from graph.clocks.pollers import monotonic_ns
from graph.launch import prepare, upload
from graph.launch.hosts import Machine
from graph.launch.ray import connection
from graph.launch.ray.connection import NodeInfo
from graph.launch.ray.node_agent import NodeAgent
from graph.links.relay import DRIVER, Route
from graph.links.wire import encode
from graph.plan import Plan
from graph.versions import SOURCE, versions
from schemas.errors import InputError, RunError

BEAT_S = 0.2  # Between readings of a machine's clock, which also show that it is alive.
SILENCE_S = 2.2
"""A machine that has not answered for this long is lost."""

CLOCK_SAMPLES = 50
"""Of the last round trips, the quickest gives the offset. Ten seconds of drift are under a millisecond."""

FIRST_SAMPLES = 8  # Before the first tick. The very first round trips are slow.
START_S = 30  # A small computer may take this long to start a Ray actor.
POLL_S = 0.5  # How soon a wait notices that the run has ended.


class Cluster:
    """The machines that a plan's actors are placed on."""

    def __init__(self, ray: Any, plan: Plan, address: str) -> None:
        self.ray, self.plan, self.address = ray, plan, address
        self.closing = threading.Event()
        self.machines: dict[str, Machine] = {}
        """By group."""
        self._connected: list[ClusterMachine] = []
        self._watchers: list[threading.Thread] = []
        self._lock = threading.Lock()

    def set_up(self) -> dict[str, str]:
        """Finds each group's machine and connects to it. Returns the hashes of placed actors' models."""
        nodes, plan = connection.alive(self.ray), self.plan
        placed: dict[str, list[str]] = {nodes[0]["NodeID"]: []}
        for name, actor in plan.actors.items():
            node = connection.find(nodes, actor.placement) if actor.placement else nodes[0]
            placed.setdefault(node["NodeID"], []).append(name)
        used = [node for node in nodes if node["NodeID"] in placed]
        machines = [ClusterMachine(self, node, placed[node["NodeID"]], node is nodes[0]) for node in used]
        self.machines = {plan.actors[name].group: machine for machine in machines for name in machine.actors}
        models = prepare.fetch(plan, [name for name in machines[0].actors if plan.actors[name].placement])
        if len(machines) > 1:
            self._connected = machines
            with ThreadPoolExecutor() as pool:
                try:
                    for fetched in pool.map(ClusterMachine.connect, machines):
                        models |= fetched
                except BaseException:
                    self.closing.set()
                    raise
            for machine, told in self.share_routes().items():
                machine.ask(told)
            self._watchers = [threading.Thread(target=machine.watch, daemon=True) for machine in machines]
            for watcher in self._watchers:
                watcher.start()
        return models

    def share_routes(self) -> dict["ClusterMachine", Any]:
        """Tells each relay where the others are. Returns the references of their answers."""
        answers = {}
        with self._lock:
            for machine in self._connected:
                others = [other for other in self._connected if other is not machine]
                routes = {name: other.route for other in others for name in other.loops}
                if machine.route:
                    answers[machine] = machine.agent.set_routes.remote(routes)
        return answers

    def close(self) -> None:
        """Ends each machine's agent, and with it the relay and the uploaded files."""
        self.closing.set()
        for machine in self._connected:
            machine.disconnect()
        for watcher in self._watchers:
            watcher.join(2 * POLL_S)
        if not any(watcher.is_alive() for watcher in self._watchers):
            for machine in self._connected:
                # A handle that outlives Ray keeps its TLS channel, and gRPC then delays the exit by 2 s.
                machine.agent = None


class ClusterMachine(Machine):
    """A machine of the cluster. The driver's own is one too: it needs a relay, but no files or clock."""

    def __init__(self, cluster: Cluster, node: NodeInfo, actors: list[str], ours: bool) -> None:
        super().__init__(cluster.plan, cluster.address)
        self.actors, self.placing = actors, connection.placing(node)
        self.loops = {cluster.plan.actors[name].loop for name in actors} | ({DRIVER} if ours else set())
        self.agent: Any = None
        self.route: Route | None = None
        self._cluster, self._node, self._ours = cluster, node, ours
        self._samples: deque[tuple[int, int]] = deque(maxlen=CLOCK_SAMPLES)

    def kill(self, pid: int) -> None:
        if self._ours:
            super().kill(pid)
        elif self.route:
            self.agent.kill.remote(pid)

    def connect(self) -> dict[str, str]:
        """Starts its agent and relay, and uploads the files. Returns the hashes of its actors' models."""
        self.placing = connection.placing(self._node)
        self.agent = self._cluster.ray.remote(num_cpus=0)(NodeAgent).options(**self.placing).remote()
        theirs, root = self.ask(self.agent.describe.remote(), START_S)
        models = {} if self._ours else self._upload(theirs, root)
        ip = self._node["NodeManagerAddress"]
        self.route = self.ask(self.agent.listen.remote(encode(self.plan), self.address, ip), START_S)
        self._samples.clear()
        for _ in range(FIRST_SAMPLES):
            self._read_clock(START_S)
        return models

    def watch(self) -> None:
        """In a thread of its own, until the run ends."""
        while not self._cluster.closing.wait(BEAT_S):
            try:
                if self.route:
                    self._read_clock(START_S if self._ours else SILENCE_S)
                else:
                    self._reconnect()
            except (InputError, RunError) as error:
                if self._cluster.closing.is_set():
                    return
                if isinstance(error, InputError) and str(error) != self.fault:
                    print(error, file=sys.stderr)
                if not self._ours:
                    silent = f"its machine {connection.name(self._node)} does not answer"
                    self.fault = str(error) if isinstance(error, InputError) else silent
                self.disconnect()
                self._cluster.share_routes()

    def disconnect(self) -> None:
        """Ends its agent."""
        agent, self.route = self.agent, None
        if agent:
            self._cluster.ray.kill(agent)

    def ask(self, reference: Any, timeout_s: float = float("inf")) -> Any:
        """The result of a call to its agent. Raises `RunError` if that fails or is late."""
        ray, deadline = self._cluster.ray, time.monotonic() + timeout_s
        while not self._cluster.closing.is_set():
            try:
                return ray.get(reference, timeout=max(0.05, min(POLL_S, deadline - time.monotonic())))
            except ray.exceptions.GetTimeoutError:
                if time.monotonic() > deadline:
                    break
            except ray.exceptions.RayError as error:
                cause = str(error).strip().splitlines()[-1]
                raise RunError(f"On {connection.name(self._node)}, Milpiés could not run: {cause}") from None
        raise RunError(f"{connection.name(self._node)} does not answer.")

    def _reconnect(self) -> None:
        """The same machine, which Ray knows as a new node once it has joined again."""
        ip = self._node["NodeManagerAddress"]
        with contextlib.suppress(StopIteration):
            self._node = next(n for n in connection.alive(self._cluster.ray) if n["NodeManagerAddress"] == ip)
            self.connect()
            self.ask(self._cluster.share_routes()[self], START_S)
            self.fault = ""

    def _upload(self, theirs: dict[str, str], root: str) -> dict[str, str]:
        name, plan = connection.name(self._node), self._cluster.plan
        for what, ours in versions().items():
            if theirs.get(what) != ours:
                mismatch = f"{name} has {what} {theirs.get(what, 'missing')}, and this machine has {ours}."
                if what in ("milpies", SOURCE):
                    raise InputError(f"{mismatch} Install the same Milpiés on both, and join again.")
                print(mismatch, file=sys.stderr)
        for path, piece in upload.pieces(upload.files(plan, self.actors)):
            self.ask(self.agent.unpack.remote(path, piece))
        self.plan, self.folder = upload.relocate(plan, root), root
        self.address = f"{self._cluster.address}/{secrets.token_hex(4)}"
        fetching = self.agent.fetch.remote(encode(self.plan), self.actors)
        if not self._cluster.ray.wait([fetching], timeout=5)[0]:
            print(f"Waiting for {name} to fetch its models.", file=sys.stderr)
        if isinstance(fetched := self.ask(fetching), Exception):
            raise type(fetched)(f"On {name}: {str(fetched).replace(root, '')}")
        return fetched

    def _read_clock(self, timeout_s: float) -> None:
        asked_ns = monotonic_ns()
        theirs_ns = self.ask(self.agent.read_clock_ns.remote(), timeout_s)
        round_trip_ns = monotonic_ns() - asked_ns
        self._samples.append((round_trip_ns, theirs_ns - asked_ns - round_trip_ns // 2))
        self.offset_ns = 0 if self._ours else min(self._samples)[1]
