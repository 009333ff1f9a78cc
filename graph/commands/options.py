"""The options and output that running and replaying share."""

import argparse
import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import msgspec

from graph.files.check import Settings
from graph.files.format import GraphFile
from graph.outcome import printable
from schemas.errors import InputError


def add_recording(parser: argparse.ArgumentParser | argparse._ArgumentGroup) -> None:
    parser.add_argument("--record", type=Path, metavar="FILE", help="write a log")
    parser.add_argument("--overwrite", action="store_true", help="let --record replace a file")
    parser.add_argument("--tag", action="append", default=[], metavar="KEY=VALUE", help="label the log")


def add_set(parser: argparse.ArgumentParser | argparse._ArgumentGroup) -> None:
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="ACTOR.PARAM=VALUE",
        help="change a parameter; may repeat",
    )


def add_graph_options(parser: argparse.ArgumentParser, file: GraphFile) -> None:
    """The options that the graph file itself declares."""
    group = parser.add_argument_group(f'options of the graph "{file.path.stem}"')
    declared: dict[tuple[str, str], dict[str, Any]] = {}
    for name, entry in file.graph.actors.items():
        if entry.one_of:
            declared["actors", name] = {"metavar": "|".join(entry.one_of), "help": f"which {name} to use"}
    for name, option in file.graph.options.items():
        alone = {} if option.alone is None else {"nargs": "?", "const": option.alone}
        declared["options", name] = {"metavar": option.value, "help": option.help.replace("%", "%%"), **alone}
    for (section, name), details in declared.items():
        try:
            group.add_argument(f"--{name}", dest=f"graph:{name}", action="append", **details)
        except argparse.ArgumentError:
            raise file.node.at(section, name).key_error(
                f'"--{name}" is already an option. Rename it.'
            ) from None


def settings(args: argparse.Namespace) -> Settings:
    options = {k.removeprefix("graph:"): v for k, v in vars(args).items() if k.startswith("graph:") and v}
    return Settings(
        options, pairs(args.set, "--set", "ACTOR.PARAM=VALUE"), args.seed, args.duration, args.fast
    )


def pairs(items: list[str], option: str, form: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for item in items:
        key, equals, value = item.partition("=")
        if not key or not equals:
            raise InputError(f'{option} takes {form}, not "{item}".')
        if key in found:
            raise InputError(f'{option} gives "{key}" twice.')
        found[key] = value
    return found


def tags(args: argparse.Namespace) -> dict[str, str]:
    if args.tag and not args.record:
        raise InputError("--tag labels a log. Add --record FILE.")
    return pairs(args.tag, "--tag", "KEY=VALUE")


@contextlib.contextmanager
def terminal(as_json: bool) -> Iterator[Callable[[str], None]]:
    """Yields a way to say a line. For JSON, all that is printed meanwhile goes to standard error."""
    sys.stdout.flush()
    real = os.dup(1)
    if as_json:
        os.dup2(2, 1)
    try:
        yield lambda line: print(line, flush=True)
    finally:
        sys.stdout.flush()
        os.dup2(real, 1)
        os.close(real)


def print_summary(summary: dict[str, Any], as_json: bool) -> None:
    if as_json:
        print(msgspec.json.encode(summary).decode())
        return
    print()
    for name, value in summary.items():
        if name == "actors":
            name, value = "dropped", {actor: row["dropped"] for actor, row in value.items() if row["dropped"]}
        rows = value if isinstance(value, list) and value else [value]
        for index, row in enumerate(rows):
            print(f"{'' if index else name:<14} {plain(row)}")


def plain(value: Any) -> str:
    """A value as a person reads it."""
    match value:
        case dict() if value:
            return "  ".join(f"{key} {plain(item)}" for key, item in value.items())
        case list() | tuple() if value:
            return f"[{', '.join(map(plain, value))}]"
        case dict() | list() | tuple() | None:
            return "none"
        case float():
            return f"{round(value, 3):g}"
        case bytes():
            return f"<{len(value)} bytes>"
    return printable(str(value))


def exit_if_abandoned(abandoned: bool, status: int) -> int:
    """A thread that is still inside a library may crash Python's own way out."""
    if abandoned:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
    return status
