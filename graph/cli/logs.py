"""`milpies diff`, `why` and `log`: they read a log and run nothing."""

import argparse
import contextlib
import heapq
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graph import bundle
from graph.cli import options
from graph.logs.compare import Comparison
from graph.logs.format import GAPS
from graph.logs.reader import Log, Record
from graph.logs.tables import export_csv, export_jsonl
from graph.logs.why import trace
from graph.storage import destinations
from graph.text import describe, plain
from schemas.errors import InputError
from schemas.message import SECOND_NS

TABLES = {"csv": export_csv, "jsonl": export_jsonl}
CLOCKS = {True: "logical", False: "wall"}
PICTURES = (".png", ".svg", ".pdf")


def diff(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Compares two logs. The status is 1 if they differ."""
    parser.add_argument("logs", type=Path, nargs=2, metavar="LOG")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args(arguments)
    a, b = map(Log, args.logs)
    comparison = Comparison((a.plan, b.plan))
    for _, side, records in heapq.merge(_slices(a, 0), _slices(b, 1)):
        for record in records:
            comparison.add(side, *record)
    comparison.finish()
    changed = _changed_settings(a, b)
    if args.json:
        options.print_json(report(comparison) | {"settings": changed})
    else:
        print_differences(comparison, *map(str, args.logs))
        for name, values in changed.items() if comparison.first else ():
            print(f"The runs differ in {plain(name)}: {_exact(values[0])} against {_exact(values[1])}.")
    return int(comparison.first is not None)


def _slices(log: Log, side: int) -> Iterator[tuple[int, int, list[Record]]]:
    compared = {name for name, port in log.plan.ports.items() if port.is_in_digest}
    for chunk in log.chunks:
        for from_ns, records in log.slices(chunk, compared):
            yield from_ns, side, records


def _changed_settings(a: Log, b: Log) -> dict[str, tuple[Any, Any]]:
    def settings(log: Log) -> dict[str, Any]:
        found: dict[str, Any] = {"the seed": log.plan.seed, "the clock": CLOCKS[log.plan.logical]}
        for name, actor in log.plan.actors.items():
            for key, value in actor.params.items():
                is_file = isinstance(value, str) and value in log.header.files
                found[f"{name}.{key}"] = log.header.files[value] if is_file else value
        return found | log.header.versions | log.header.models

    first, second = settings(a), settings(b)
    return {key: (value, second[key]) for key, value in first.items() if second.get(key, value) != value}


def report(comparison: Comparison) -> dict[str, Any]:
    """A comparison for JSON."""
    difference = None
    if first := comparison.first:
        place = {"t_s": first.time_ns / SECOND_NS, "port": first.port, "field": first.field}
        difference = place | {"a": first.a, "b": first.b}
    return {
        "matches": first is None,
        "compared": comparison.same.total() + comparison.different.total(),
        "first_difference": difference,
        "different": dict(comparison.different),
    }


def print_differences(comparison: Comparison, name_a: str, name_b: str) -> None:
    """Prints the first difference, and a count for each port that differs."""
    if (first := comparison.first) is None:
        print(f"All {comparison.same.total()} messages match, on {len(comparison.same)} ports.")
        return
    field = f", field {plain(first.field)}" if first.field else ""
    print(f"The first difference is at {first.time_ns / SECOND_NS:.3f} s, on {first.port}{field}:")
    width = max(len(name_a), len(name_b))
    print(f"  {name_a:<{width}}  {_exact(first.a)}\n  {name_b:<{width}}  {_exact(first.b)}\n")
    rows = [
        (d.port, f"{d.time_ns / SECOND_NS:.3f}", comparison.different[d.port], comparison.same[d.port])
        for d in sorted(comparison.firsts.values())
    ]
    options.print_table(("port", "differs from (s)", "different", "same"), rows)
    print(f"{len(comparison.same.keys() - comparison.firsts.keys())} other ports match.")


def _exact(value: Any) -> str:
    return repr(value) if isinstance(value, float) else plain(value)[:300]


def why(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    parser.add_argument("log", type=Path, metavar="LOG")
    parser.add_argument("--at", type=options.time_ns, metavar="SECONDS", help="the moment (default: the end)")
    parser.add_argument("--port", help="whose message to explain (default: the graph file's `why`)")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args(arguments)
    log = Log(args.log)
    if args.at is not None and args.at > log.end_ns:
        raise InputError(f"--at is past the end of {log.path}, which lasts {log.end_ns / SECOND_NS:.2f} s.")
    ranks = {port: actor.rank for name, actor in log.plan.actors.items() for port in log.plan.outputs(name)}
    port = log.port(args.port or log.plan.why or max(ranks, key=ranks.__getitem__, default=""))
    chain: list[dict[str, Any]] = [
        {"depth": depth, "t_s": sent.sent_ns / SECOND_NS, "port": sent.port, "text": describe(message)}
        for depth, sent, message in trace(log, port, log.end_ns if args.at is None else args.at)
    ]
    if args.json:
        options.print_json({"chain": chain})
        return 0
    for cause in chain:
        lead = f"{'  ' * (cause['depth'] - 1)}because " if cause["depth"] else ""
        print(f"{cause['t_s']:7.2f} s  {lead}{cause['port']}: {cause['text']}")
    return 0


def log(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    formats = [*TABLES, *bundle.settings().EXPORTS]
    actions = parser.add_subparsers(required=True, metavar="info|export|plot")

    def action(name: str, summary: str, call: Any) -> argparse.ArgumentParser:
        sub = actions.add_parser(name, help=summary, description=summary)
        sub.add_argument("log", type=Path, metavar="LOG")
        sub.set_defaults(call=call)
        return sub

    action("info", "say what a log holds", _info).add_argument("--json", action="store_true")
    export = action("export", "write its messages as files", _export)
    export.add_argument("--format", choices=formats, default="csv", help="(default: csv)")
    export.add_argument("--port", action="append", help="only this port; may repeat")
    export.add_argument("--out", type=Path, metavar="FOLDER", help="(default: named after the log)")
    plot = action("plot", "draw its traces and events", _plot)
    plot.add_argument("--trace", action="append", default=[], metavar="ACTOR.PORT[.FIELD]", help="may repeat")
    plot.add_argument("--out", type=Path, metavar="FILE", help=f"{', '.join(PICTURES)} (default: LOG.png)")
    options.add_span(plot)
    for sub in (export, plot):
        sub.add_argument("--overwrite", action="store_true", help="replace files that exist")
    args = parser.parse_args(arguments)
    args.call(Log(args.log), args)
    return 0


def _info(log: Log, args: argparse.Namespace) -> None:
    counts: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    for topic, _, data in log.records():
        counts[topic] += 1
        sizes[topic] += len(data)
    header, clock_s = log.header, log.end_ns / SECOND_NS
    referred = [str(Path(file).parent / place) for file, kept in header.referred.items() for place in kept]
    info = {
        "graph": log.plan.name,
        "started": header.started,
        "clock": CLOCKS[log.plan.logical],
        "clock_s": round(clock_s, 3),
        "seed": log.plan.seed,
        "complete": log.footer is not None,
        "gaps": counts[GAPS],
        "failure": (log.footer and log.footer.failure) or None,
        "digest": log.footer and log.footer.summary.get("digest"),
        "tags": header.tags,
        "files": [*header.files, *referred],
        "models": header.models,
        "versions": header.versions,
    }
    ports = {
        name: {"type": port.kind.rpartition(":")[2], "messages": counts[name], "bytes": sizes[name]}
        for name, port in log.plan.ports.items()
        if not port.withheld
    }
    info["withheld"] = sorted(log.plan.ports.keys() - ports.keys())
    if args.json:
        options.print_json(info | {"ports": ports})
    else:
        options.print_summary(info)
        print()
        rows = [(name, *row.values(), f"{counts[name] / (clock_s or 1):.1f}") for name, row in ports.items()]
        options.print_table(("port", "type", "messages", "bytes", "Hz"), rows)


def _export(log: Log, args: argparse.Namespace) -> None:
    ports = [log.port(name) for name in args.port] if args.port else list(log.plan.ports)
    folder = args.out or log.path.with_name(log.path.stem + ("" if log.path.suffix else "-export"))
    folder.mkdir(parents=True, exist_ok=True)
    export = TABLES.get(args.format) or bundle.find(bundle.settings().EXPORTS[args.format])
    # A failure leaves the folder as it was.
    with contextlib.ExitStack() as claims, tempfile.TemporaryDirectory(dir=folder) as scratch:

        def target(name: str) -> Path:
            claims.enter_context(destinations.writing([folder / name], args.overwrite))
            return Path(scratch, name)

        with destinations.naming(folder):
            export(log, ports, target)
        written = [draft.replace(folder / draft.name) for draft in sorted(Path(scratch).iterdir())]
    if not written:
        withheld = any(port.withheld for port in log.plan.ports.values())
        hint = " A live operator is recorded only with --record-media." if withheld else ""
        raise InputError(f"{log.path} holds nothing to export as {args.format}.{hint}")
    print(*written, sep="\n")


def _plot(log: Log, args: argparse.Namespace) -> None:
    target = args.out or log.path.with_suffix(".png")
    if target.suffix.lower() not in PICTURES:
        raise InputError(f"--out must end in one of {', '.join(PICTURES)}, unlike {target}.")
    with destinations.writing([target], args.overwrite), destinations.drafting(target) as draft:
        from graph.logs.plot import plot

        plot(log, args.trace, options.span_ns(args, log), draft)
    print(target)
