"""`milpies check`, `draw`, `ports` and `new`: tools for writing a graph."""

import argparse
import contextlib
import re
import shlex
import string
from pathlib import Path
from typing import Any

import msgspec

from graph import bundle
from graph.cli import options, run
from graph.files import drawing, format, reference
from graph.files.selection import Selection
from graph.files.uses import find_actor
from graph.storage import destinations
from schemas.errors import InputError

SCHEMA_FILE = "graph.schema.json"


def check(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Validates a graph with a run's options, and starts nothing."""
    parser.add_argument("--schema", action="store_true", help="print the JSON Schema of graph files instead")
    if "--schema" in arguments:
        print(_schema().decode())
        return 0
    file, args = run.parse(parser, arguments)
    plan = run.make_plan(file, args)
    if args.json:
        options.print_json({"graph": args.graph, "actors": list(plan.actors), "ports": list(plan.ports)})
    else:
        print(f"{args.graph} is valid: {len(plan.actors)} actors, {len(plan.edges)} edges.")
    return 0


def draw(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Prints a graph's actors and edges."""
    parser.add_argument("--format", choices=drawing.FORMATS, default="text", help="(default: text)")
    file, args = run.parse(parser, arguments)
    print(drawing.FORMATS[args.format](run.make_plan(file, args)))
    return 0


def ports(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Prints a graph's ports and their types."""
    parser.add_argument("--format", choices=reference.FORMATS, default="text", help="(default: text)")
    parser.add_argument("--all", action="store_true", help="list every choice of an actor that has several")
    file, args = run.parse(parser, arguments)
    settings, actors = options.settings(args), []
    for name, actor in Selection(file, settings.options, settings.set).actors.items():
        choices: list[Any] = [
            (name, key, find_actor(choice.use, actor.node.at("one_of", key, "use")))
            for key, choice in actor.entry.one_of.items()
            if args.all and choice.use
        ]
        actors += choices or [(name, None, actor.cls)]
    described = reference.describe(actors)
    print(msgspec.json.encode(described).decode() if args.json else reference.FORMATS[args.format](described))
    return 0


def new(parser: argparse.ArgumentParser, arguments: list[str]) -> int:
    """Writes the template's graph and actor under a new name."""
    parser.add_argument("file", type=Path, metavar="FILE", help="such as mine.yaml")
    path = parser.parse_args(arguments).file
    if path.is_dir() or path.suffix not in ("", ".yaml", ".yml"):
        raise InputError(f'{path} cannot be a graph file. Give a name that ends in ".yaml".')
    graph = path.with_suffix(path.suffix or ".yaml")
    actor = graph.with_name(re.sub(r"\W", "_", graph.stem) + ".py")
    for target in (graph, actor):
        if target.exists():
            raise InputError(f"{target} already exists. Choose another name.")
    template = string.Template((bundle.folder() / "template/graph.yaml").read_text("utf-8"))
    graph.parent.mkdir(parents=True, exist_ok=True)
    contents = {
        graph: template.safe_substitute(actor_file=actor.name).encode(),
        actor: (bundle.folder() / "template/actor.py").read_bytes(),
    }
    if not (schema := graph.with_name(SCHEMA_FILE)).exists():
        contents[schema] = _schema()
    with contextlib.ExitStack() as drafts:  # All or none, so that it can be tried again.
        for target, content in contents.items():
            drafts.enter_context(destinations.drafting(target)).write_bytes(content)
    print(f"Wrote {graph}, its actor {actor}, and {schema} for your editor. Try:")
    print(f"  milpies {shlex.quote(str(graph))} {bundle.settings().TEMPLATE_OPTIONS}")
    return 0


def _schema() -> bytes:
    return msgspec.json.format(msgspec.json.encode(format.json_schema()), indent=1)
