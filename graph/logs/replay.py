"""Re-executes a run by following each actor's recorded steps, and compares what it sends with the log.

Each actor is given the recorded messages and times, so a wall-clock run repeats exactly, and a difference
shows at the actor that made it and no other.
"""

import sys
import time
from collections import defaultdict, deque
from contextlib import ExitStack
from typing import Any

import msgspec

from graph import classes
from graph.clocks.clock import FOREVER
from graph.launch.reporter import Reporter
from graph.links import wire
from graph.logs.compare import Comparison
from graph.logs.format import GAPS, STEPS, Footer, Gap
from graph.logs.reader import Log
from graph.logs.recorder import Recorder
from graph.plan import Plan, owner
from graph.runtime import control
from graph.runtime.runner import Executor, Runner, Step
from graph.versions import SOURCE, versions
from schemas.message import SECOND_NS, Envelope

RECORDED, REPLAYED = 0, 1


class Replay:
    """One pass over a log, with a restored plan. The verdict is in `comparison`."""

    def __init__(
        self, log: Log, plan: Plan, reporter: Reporter, recorder: Recorder | None, span_ns: tuple[int, int]
    ) -> None:
        from_ns, self._to_ns = span_ns
        self.comparison = Comparison((plan, plan), from_ns)
        self._log, self._plan, self._reporter, self._recorder = log, plan, reporter, recorder
        self._is_old = log.header.versions.get(SOURCE) != versions()[SOURCE]
        self._watched = plan.watched()
        self._hashes: dict[str, wire.PortHash] = defaultdict(wire.PortHash)
        executed = [name for name, spec in plan.actors.items() if not spec.device]
        self._runners = {name: Runner.from_plan(plan, name, Executor()) for name in executed}
        self._steps: dict[str, deque[Step]] = {name: deque() for name in self._runners}
        self._inboxes: dict[str, dict[tuple[str, str], deque[tuple[Envelope, bytes]]]] = defaultdict(dict)
        for edge in plan.edges:
            if edge.reader in self._runners:
                self._inboxes[edge.port][edge.reader, edge.input] = deque()
        self._batch = control.Batch([], [])

    def run(self) -> dict[str, Any]:
        """Replays the log, and returns the summary."""
        with ExitStack() as stack:
            for runner in self._runners.values():
                for port in filter(self._is_needed, runner.outlets):
                    runner.outlets[port].tap = self._produced
                runner.start()
                stack.callback(runner.stop)
            began_s = time.monotonic()
            self._follow()
            wall_s = time.monotonic() - began_s
        footer = self._log.footer
        unfinished = footer.unfinished if footer and self._to_ns == FOREVER else list(self._runners)
        self.comparison.finish(unfinished)
        clock_ns = min(self._log.end_ns, self._to_ns)
        hashes = {port: port_hash.hex() for port, port_hash in self._hashes.items()}
        summary = self._reporter.summary(clock_ns, wall_s, hashes)
        if self._recorder:
            self._recorder.close(Footer(clock_ns, summary, unfinished))
        return summary

    def _follow(self) -> None:
        if self._recorder:
            self._recorder.open()
        self._reporter.pace(0)
        topics = {STEPS, GAPS, *filter(self._is_needed, self._plan.ports)}
        # `_to_ns` may yet come sooner, at a gap.
        chunks = (chunk for chunk in self._log.chunks if chunk.from_ns < self._to_ns)
        for from_ns, records in (piece for chunk in chunks for piece in self._log.slices(chunk, topics)):
            if from_ns >= self._to_ns:
                continue
            for record in records:
                self._take(*record)
            for name in self._runners:
                self._advance(name)
            self._reporter.show(min(from_ns, self._to_ns))
            self._reporter.pace(min(from_ns, self._to_ns))
            if self._recorder:
                self._recorder.write(self._batch, "replay")
            self._batch = control.Batch([], [])
        self._reporter.show(FOREVER)
        self._reporter.pace(min(self._log.end_ns, self._to_ns))

    def _is_needed(self, port: str) -> bool:
        """Telemetry that nothing compares, shows or reads need be neither read nor worked out again."""
        is_used = port in self._watched or bool(self._recorder or self._inboxes.get(port))
        return is_used or self._plan.ports[port].is_in_digest

    def _take(self, topic: str, time_ns: int, data: bytes) -> None:
        if topic == GAPS and (gap := self._log.decode(data, Gap)).from_ns < self._to_ns:
            self._to_ns = gap.from_ns
            gap_s = gap.from_ns / SECOND_NS
            print(f"The log has a gap at {gap_s:.2f} s, so the replay ends there.", file=sys.stderr)
        elif topic == STEPS:
            for step in self._log.decode(data, list[Step]):
                if step[0] in self._steps and step[1] < self._to_ns:
                    self._steps[step[0]].append(step)
        elif topic in self._plan.ports and time_ns < self._to_ns:
            received = self._log.open(data, msgspec.Raw)[0], data
            for queue in self._inboxes[topic].values():
                queue.append(received)
            if owner(topic) in self._runners:
                self._compare(RECORDED, topic, time_ns, data)
            else:
                self._observe(topic, time_ns, data)

    def _advance(self, name: str) -> None:
        """Takes the actor's steps until one needs a message that has not been read yet."""
        runner, steps = self._runners[name], self._steps[name]
        while steps:
            _, now_ns, source, message_id = steps[0]
            if message_id is None:
                if timer := runner.timer_for(source, now_ns):
                    runner.fire(now_ns, timer)
            elif (name, source) in self._inboxes[message_id[0]]:  # Or the input is gone.
                queue = self._inboxes[message_id[0]][name, source]
                while queue and queue[0][0].id < message_id:  # It was dropped.
                    queue.popleft()
                if not queue or queue[0][0].id != message_id:
                    return
                kind = classes.find(self._plan.ports[message_id[0]].kind)
                runner.deliver(now_ns, source, *self._log.open(queue.popleft()[1], kind))
            self._batch.steps.append(steps.popleft())

    def _produced(self, port: str, sent_ns: int, packet: bytes) -> None:
        self._compare(REPLAYED, port, sent_ns, packet)
        self._observe(port, sent_ns, packet)

    def _compare(self, side: int, port: str, sent_ns: int, packet: bytes) -> None:
        if self._is_old and port in self._log.plan.ports and (kind := self._log.kind(port)) is not dict:
            packet = wire.encode(self._log.open(packet, kind))  # A field that is new gets its default.
        self.comparison.add(side, port, sent_ns, packet)

    def _observe(self, port: str, sent_ns: int, packet: bytes) -> None:
        self._hashes[port].add(sent_ns, wire.decoder(msgspec.Raw)(packet)[1])
        self._batch.packets.append((port, sent_ns, packet))
        if port in self._watched:
            self._reporter.see(port, sent_ns, packet)
