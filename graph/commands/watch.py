"""`milpies top` and `echo`: they look into a running graph, and never slow it."""

import argparse
import sys
import time
from typing import Any

import msgspec

from graph import control, running
from graph.bus import wire
from graph.commands import options
from graph.logs import trust
from graph.logs.tables import json_line
from graph.outcome import describe
from graph.plan import Plan
from schemas.errors import InputError, suggest
from schemas.message import SECOND_NS

PERIOD_S = 1.0
CLEAR_SCREEN = "\x1b[H\x1b[J"


def echo(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("port", metavar="ACTOR.PORT")
    args = _parse(parser, arguments, "messages")
    channel, plan = _attach(args.pid)
    if args.port not in plan.ports:
        raise InputError(f'The running graph has no port "{args.port}". {suggest(args.port, plan.ports)}')
    kind = None if args.json else trust.message_class(plan.ports[args.port].kind)
    channel.send(control.Watch({args.port}))
    left = args.count
    while left and (batch := channel.receive()):
        for _, sent_ns, packet in batch.packets[: int(min(left, len(batch.packets)))]:
            envelope, message = wire.decoder(kind or dict)(packet)
            line = f"{sent_ns / SECOND_NS:8.3f} s  #{envelope.sequence}  {describe(message)}"
            print(json_line(envelope, message).decode() if args.json else line, flush=True)
            left -= 1
        if batch.lost:
            print(f"({batch.lost} messages came too fast to show)", file=sys.stderr)
    return 0


def top(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    args = _parse(parser, arguments, "tables")
    channel, plan = _attach(args.pid)
    before, before_s = _read_counts(channel, plan), time.monotonic()
    left = args.count
    while left and before is not None:
        time.sleep(PERIOD_S)
        if (after := _read_counts(channel, plan)) is None:
            break
        seconds = time.monotonic() - before_s
        rows = {name: _rates(before[name], after[name], seconds, plan.logical) for name in plan.actors}
        if args.json:
            print(msgspec.json.encode(rows).decode(), flush=True)
        else:
            print(CLEAR_SCREEN if sys.stdout.isatty() else "\n", end="")
            heading = ("actor", "pid", "in/s", "out/s", "latency ms", "dropped", "skipped ticks", "CPU %")
            options.print_table(heading, [(name, *row.values()) for name, row in rows.items()])
            sys.stdout.flush()
        before, before_s, left = after, before_s + seconds, left - 1
    return 0


def _parse(parser: argparse.ArgumentParser, arguments: list[str], what: str) -> argparse.Namespace:
    parser.add_argument("--pid", type=int, help="which run, if there are several")
    parser.add_argument(
        "--count", type=options.count, default=float("inf"), metavar="N", help=f"stop after N {what}"
    )
    parser.add_argument("--json", action="store_true", help="print JSON Lines")
    return parser.parse_args(arguments)


def _attach(pid: int | None) -> tuple[control.Channel, Plan]:
    runs = {}
    for run_pid, channel in running.drivers():
        if pid in (None, run_pid):
            channel.send(control.Watch(set()))
            if isinstance(setup := channel.receive(), control.Setup):
                runs[run_pid] = channel, setup.plan
    if not runs:
        raise InputError(f"No graph of yours is running on this machine{f' with pid {pid}' if pid else ''}.")
    if len(runs) > 1:
        choices = ", ".join(f"--pid {run_pid} ({plan.name})" for run_pid, (_, plan) in runs.items())
        raise InputError(f"Several graphs are running. Choose one: {choices}.")
    return runs.popitem()[1]


def _read_counts(channel: control.Channel, plan: Plan) -> dict[str, control.Counts] | None:
    """Each actor's totals so far, or None once the run is over."""
    channel.send(control.Watch(set(), meter=True))
    reports = []
    for _ in range(sum(map(len, plan.loops().values()))):
        if not channel.poll(PERIOD_S):  # A loop is down.
            break
        if (report := channel.receive()) is None:
            return None
        reports.append(report)
    return control.total(reports)


def _rates(before: control.Counts, after: control.Counts, seconds: float, logical: bool) -> dict[str, Any]:
    if after.pid != before.pid:
        before = control.Counts()  # It has restarted.
    taken = after.taken - before.taken
    waited_ms = (after.waited_ns - before.waited_ns) / 1e6
    return {
        "pid": after.pid or None,
        "in_hz": round(taken / seconds, 1),
        "out_hz": round((after.sent - before.sent) / seconds, 1),
        "latency_ms": round(waited_ms / taken, 2) if taken and not logical else None,
        "dropped": after.dropped,
        "skipped_ticks": after.skipped_ticks,
        "cpu_percent": round(100 * (after.cpu_ns - before.cpu_ns) / SECOND_NS / seconds, 1),
    }
