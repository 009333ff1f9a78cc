"""`milpies GRAPH`: runs a graph."""

import os
import sys
import textwrap
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from graph import bundle
from graph.cli import options
from graph.files.check import check
from graph.files.format import GraphFile, load
from graph.launch.launcher import launch
from graph.launch.prepare import query_actors
from graph.launch.reporter import Reporter
from graph.plan import Plan
from graph.text import printable
from schemas.errors import InputError


def run(parser: ArgumentParser, arguments: list[str]) -> int:
    """Runs the graph, and prints its summary."""
    file, args = parse(parser, arguments)
    plan = make_plan(file, args)
    if args.record_media and not args.record:
        raise InputError("--record-media adds to a log. Add --record FILE.")
    options.check_address(args)
    recording = options.recording(args)
    query_actors(plan, bool(args.record), args.record_media)
    with options.terminal(args.json) as say:
        if file.graph.about:
            say(textwrap.fill(printable(file.graph.about), 100) + "\n")
        result = launch(plan, args.local, Reporter(plan, say), recording, args.address)
    options.print_summary(result.summary, args.json)
    status = int("log_error" in result.summary)
    if result.abandoned:  # A thread that is still inside a library may crash Python's own way out.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
    return status


def make_plan(file: GraphFile, args: Namespace) -> Plan:
    """Checks the graph with the parsed options."""
    if args.stay and (args.fast or args.duration):
        raise InputError("--stay has no end, so it cannot go with --fast or --duration.")
    stay = options.stays(args, file.graph.stays and not args.fast and not args.duration)
    settings = replace(options.settings(args), headless=args.headless, stay=stay, overwrite=args.overwrite)
    plan = check(file, settings)
    for name, actor in plan.actors.items():
        lost = file.layers.inherited_inputs.get(name, set()) - file.graph.actors[name].inputs.keys()
        if unfed := ", ".join(sorted(lost.intersection(actor.inputs or ()))):
            note = f'note: "{name}" is replaced, so these inputs of its class read nothing: {unfed}.'
            use = file.node.at("actors", name, "use")
            print(f"{use.where}: {note} List each, or make it null.", file=sys.stderr)
    return plan


def parse(parser: ArgumentParser, arguments: list[str]) -> tuple[GraphFile, Namespace]:
    """Adds the options of a run, and then does as `parse_graph`."""
    group = parser.add_argument_group("options of a run")
    group.add_argument("--duration", metavar="SECONDS", help="end after this long")
    group.add_argument("--seed", metavar="N", help="of every random number")
    group.add_argument("--fast", action="store_true", help="use the logical clock: exact, and at full speed")
    group.add_argument("--local", action="store_true", help="run in one process, with no Ray")
    options.add_address(group)
    options.add_console(group)
    options.add_set(group)
    options.add_recording(group)
    group.add_argument("--record-media", action="store_true", help="keep live pictures and voices too")
    group.add_argument("--json", action="store_true", help="print the summary alone, as JSON")
    return parse_graph(parser, arguments)


def parse_graph(parser: ArgumentParser, arguments: list[str]) -> tuple[GraphFile, Namespace]:
    """The graph that comes first in `arguments`, and the options, some of which it declares."""
    named = bool(arguments) and not arguments[0].startswith("-")
    name = arguments[0] if named else bundle.settings().DEFAULT_GRAPH
    file = load(name, tuple(parser.get_default("commands") or ()))
    parser.add_argument("graph", metavar="GRAPH", help=f"a file, or one of: {', '.join(bundle.graphs())}")
    options.add_graph_options(parser, file)
    args = parser.parse_args(arguments or ["--help"])
    if not named:
        raise InputError(f'The graph comes first: "{parser.prog} {args.graph} [options]".')
    return file, args
