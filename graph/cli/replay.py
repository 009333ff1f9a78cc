"""`milpies replay`: re-executes a log, as it was or with a change."""

import argparse
import contextlib
import itertools
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from graph import bundle
from graph.cli import options
from graph.cli.logs import print_differences, report
from graph.clocks.clock import FOREVER
from graph.files import format
from graph.launch import browser, prepare
from graph.launch.launcher import launch
from graph.launch.reporter import Reporter
from graph.logs import playback
from graph.logs.format import Recording
from graph.logs.progress import ProgressReporter, showing_recorded
from graph.logs.reader import Log
from graph.logs.recorder import Recorder
from graph.logs.replay import Replay
from graph.logs.restore import Restored, restore
from graph.plan import owner
from graph.runtime.runner import build
from graph.storage import destinations
from graph.text import plain
from graph.versions import SOURCE, versions
from schemas.errors import InputError

WHY_IT_COMPARES_LATE = (
    "The lines from --from on are shown as recorded. To compare them, the actors must run from 0 s: a log "
    "holds their messages, not their state. Ctrl-C ends this, and --only ACTOR is quicker."
)
WHY_IT_SHOWS_LATE = "The changed run has no recording to skip into, so its actors must run from 0 s."


def replay(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("log", type=Path, metavar="LOG")
    parser.add_argument("--graph", metavar="FILE", help="the graph file, to load actors that are not ours")
    parser.add_argument("--only", metavar="ACTOR", help="re-execute this actor alone")
    options.add_set(parser)
    parser.add_argument("--speed", type=options.positive, help="times real time (default: at full speed)")
    options.add_span(parser)
    options.add_recording(parser)
    options.add_console(parser)
    parser.add_argument("--json", action="store_true", help="print the summary alone, as JSON")
    args = parser.parse_args(arguments)
    log = Log(args.log)
    options.span_ns(args, log)
    if args.record and args.record.exists() and args.record.samefile(args.log):
        raise InputError("--record names the log that is being replayed. Choose another file.")
    recording = options.recording(args, log.header.tags)
    stay = options.stays(args, with_a_display=True)
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as stack:
        file = format.load(args.graph) if args.graph else None
        restored = restore(log, file, args.only, Path(scratch))

        def show(path: Path) -> None:
            viewing = resolve_name(bundle.settings().VIEWER)(Log(path), args.from_ns, args.speed)
            address = stack.enter_context(viewing)
            with options.terminal(args.json):
                browser.announce(address, browse=stay)

        if not args.set:
            if not args.headless:
                show(args.log)
            with destinations.claimed([recording.path] if recording else []):
                status = _as_it_was(log, restored, args, recording)
        else:
            recording = recording or (Recording(Path(scratch, "changed.mcap")) if stay else None)
            restored.connect_gained_inputs(file or format.load(bundle.settings().DEFAULT_GRAPH))
            status = _changed(log, restored, args, recording)
            if stay and recording:
                show(recording.path)
        if stay:
            _wait_for_ctrl_c()
        return status


def _wait_for_ctrl_c() -> None:
    sys.stdout.flush()
    print("\nThe console stays open until Ctrl-C.", file=sys.stderr)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        threading.Event().wait()


def _changed(log: Log, restored: Restored, args: argparse.Namespace, recording: Recording | None) -> int:
    plan = restored.plan
    playback.change(plan, log, options.pairs(args.set, "--set", "ACTOR.PARAM=VALUE"), args.to_ns)
    _name_changed_actors(restored.changes)
    with options.terminal(args.json) as say:
        reporter = ProgressReporter(plan, say, args.speed, args.from_ns, args.from_ns, WHY_IT_SHOWS_LATE)
        result = launch(plan, True, reporter, recording)
    options.print_summary(result.summary, args.json)
    return int("log_error" in result.summary)


def _as_it_was(log: Log, restored: Restored, args: argparse.Namespace, recording: Recording | None) -> int:
    plan = restored.plan
    for name, actor in plan.actors.items():
        if not (actor.device or args.only) and (library := build(actor).missing_library()):
            actor.device = True
            print(f'"{name}" is played from the log and not compared: it needs {library}.', file=sys.stderr)
    recorder = Recorder(plan, recording) if recording else None
    executed = [name for name, actor in plan.actors.items() if not actor.device]
    span_ns, began_s = (args.from_ns, args.to_ns or FOREVER), time.monotonic()
    with options.terminal(args.json) as say, contextlib.ExitStack() as stack:
        if args.from_ns:
            stack.enter_context(showing_recorded(log, plan, say, span_ns, args.speed))
        models = prepare.fetch(plan, executed)
        if recorder:
            recorder.header.models = models
        reporter = Reporter(plan, say, args.speed)
        if args.from_ns:
            end_ns = min(span_ns[1], log.end_ns)
            reporter = ProgressReporter(
                plan, lambda _: None, None, args.from_ns, end_ns, WHY_IT_COMPARES_LATE
            )
        run = Replay(log, plan, reporter, recorder, span_ns)
        summary = run.run()
    if args.from_ns and args.speed:  # The paced lines may have outlasted the re-execution.
        summary["wall_s"] = round(time.monotonic() - began_s, 3)
    here = {"host": socket.gethostname(), "pid": os.getpid(), "restarts": 0, "dropped": 0, "skipped_ticks": 0}
    summary["actors"] = dict.fromkeys(executed, here)
    verdict = report(run.comparison)
    if not args.json:
        options.print_summary(summary)
        print()
        print_differences(run.comparison, "recorded", "replayed")
        sys.stdout.flush()
    for name, ports in itertools.groupby(sorted(run.comparison.different), owner):
        outputs = ", ".join(port.partition(".")[2] for port in ports)
        restored.changes[name].append(f"sends other messages on {outputs}")
    verdict["changed_actors"] = _name_changed_actors(restored.changes)
    if args.json:
        options.print_json(summary | verdict)
    if not log.footer:
        print(f"{log.path} was cut short, and is replayed as far as it goes.", file=sys.stderr)
    if not verdict["matches"]:
        _name_changed_versions(log.header.versions | log.header.models, versions() | models)
    return int(not verdict["matches"] or bool(recorder and recorder.error))


def _name_changed_actors(changes: dict[str, list[str]]) -> dict[str, list[str]]:
    if changed := {name: found for name, found in changes.items() if found}:
        print("These actors have changed since the log was recorded:", file=sys.stderr)
        for name, found in changed.items():
            print(f"  {name}: {'; '.join(found)}", file=sys.stderr)
    return changed


def _name_changed_versions(then: dict[str, Any], now: dict[str, Any]) -> None:
    for name in sorted(then.keys() & now.keys() - {SOURCE}):
        if then[name] != now[name]:
            print(f"It was recorded with {name} {plain(then[name])}; this is {now[name]}.", file=sys.stderr)
