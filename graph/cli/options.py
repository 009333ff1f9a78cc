"""The options and output that running and replaying share."""

import argparse
import contextlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from graph.files.check import Settings
from graph.files.format import MAX_SECONDS, GraphFile
from graph.launch import browser
from graph.logs.format import Recording
from graph.text import plain
from schemas.errors import InputError
from schemas.message import SECOND_NS, to_ns

if TYPE_CHECKING:
    from graph.logs.reader import Log

Arguments = argparse.ArgumentParser | argparse._ArgumentGroup

WIDTH = 80  # Of a terminal, in characters.
NAME_WIDTH = 14  # Of a summary's first column.


def add_recording(parser: Arguments) -> None:
    parser.add_argument("--record", type=Path, metavar="FILE", help="write a log")
    parser.add_argument("--overwrite", action="store_true", help="replace the files to write, if they exist")
    parser.add_argument("--tag", action="append", default=[], metavar="KEY=VALUE", help="label the log")


def add_set(parser: Arguments) -> None:
    form, text = "ACTOR.PARAM=VALUE", "change a parameter; may repeat"
    parser.add_argument("--set", action="append", default=[], metavar=form, help=text)


def add_console(parser: Arguments) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--headless", action="store_true", help="use the terminal alone, with no console")
    group.add_argument("--stay", action="store_true", help="keep the console open until Ctrl-C")


def stays(args: argparse.Namespace, with_a_display: bool) -> bool:
    """Whether to wait for a person at the console. A script, which asks for JSON, is not kept waiting."""
    return args.stay or (with_a_display and browser.has_display() and not (args.headless or args.json))


def add_address(parser: Arguments) -> None:
    parser.add_argument("--address", metavar="HOST:PORT", help="use this Ray cluster, not the one joined")


def check_address(args: argparse.Namespace) -> None:
    if args.local and args.address:
        raise InputError("--local uses no Ray, so it cannot go with --address.")


def add_span(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--from", dest="from_ns", type=time_ns, default=0, metavar="SECONDS", help="start")
    parser.add_argument("--to", dest="to_ns", type=time_ns, metavar="SECONDS", help="end")


def span_ns(args: argparse.Namespace, log: "Log") -> tuple[int, int]:
    """The part of `log` that `--from` and `--to` select."""
    if args.to_ns is not None and args.to_ns <= args.from_ns:
        raise InputError("--to must be later than --from, which is 0 unless given.")
    if args.from_ns > log.end_ns:
        raise InputError(f"--from is past the end of {log.path}, which lasts {log.end_ns / SECOND_NS:.2f} s.")
    return args.from_ns, min(args.to_ns or log.end_ns, log.end_ns)


def time_ns(text: str) -> int:
    """An argument in seconds, which may be 0, as nanoseconds."""
    return 0 if text.strip("0.") == "" and "0" in text else to_ns(positive(text))


def count(text: str) -> int:
    """An argument that is a number of things, at least one."""
    return max(1, int(positive(text)))


def positive(text: str) -> float:
    """An argument that is a positive, finite number."""
    with contextlib.suppress(ValueError):
        if 0 < float(text) <= MAX_SECONDS:
            return float(text)
    raise argparse.ArgumentTypeError(f'"{text}" is not a positive number')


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
        if option.flag:
            declared["options", name] |= {"action": "append_const", "const": "true"}
    for (section, name), details in declared.items():
        try:
            group.add_argument(f"--{name}", dest=f"graph:{name}", **{"action": "append", **details})
        except argparse.ArgumentError:
            problem = f'"--{name}" is already an option. Rename it.'
            raise file.node.at(section, name).key_error(problem) from None


def settings(args: argparse.Namespace) -> Settings:
    """What the parsed options add to the graph file."""
    options = {k.removeprefix("graph:"): v for k, v in vars(args).items() if k.startswith("graph:") and v}
    changes = pairs(args.set, "--set", "ACTOR.PARAM=VALUE")
    return Settings(options, changes, args.seed, args.duration, args.fast)


def recording(args: argparse.Namespace, inherited_tags: dict[str, str] | None = None) -> Recording | None:
    """The log that `--record` asks for, if any."""
    if args.tag and not args.record:
        raise InputError("--tag labels a log. Add --record FILE.")
    tags = (inherited_tags or {}) | pairs(args.tag, "--tag", "KEY=VALUE")
    return Recording(args.record, args.overwrite, tags) if args.record else None


def pairs(items: list[str], option: str, form: str) -> dict[str, str]:
    """The `KEY=VALUE` arguments of a repeated `option`. An error shows `form`."""
    found: dict[str, str] = {}
    for item in items:
        key, equals, value = item.partition("=")
        if not key or not equals:
            raise InputError(f'{option} takes {form}, not "{item}".')
        if key in found:
            raise InputError(f'{option} gives "{key}" twice.')
        found[key] = value
    return found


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


def print_json(value: Any) -> None:
    print(msgspec.json.encode(value).decode(), flush=True)


def print_summary(summary: dict[str, Any], as_json: bool = False) -> None:
    """Prints it as JSON, or as a line or more for each field."""
    if as_json:
        print_json(summary)
        return
    print()
    for name, value in summary.items():
        if name == "actors":
            name, value = "dropped", {actor: row["dropped"] for actor, row in value.items() if row["dropped"]}
        for index, line in enumerate(_lines(value)):
            print(f"{'' if index else name:<{NAME_WIDTH}} {line}")


def _lines(value: Any) -> list[str]:
    """A line for each item of a list. A dict takes as many as it needs, and no entry is split."""
    if not value or not isinstance(value, list | dict):
        return [plain(value)]
    if isinstance(value, list):
        return list(map(plain, value))
    lines: list[str] = []
    for entry in (plain({key: item}) for key, item in value.items()):
        if lines and NAME_WIDTH + len(f" {lines[-1]}  {entry}") <= WIDTH:
            lines[-1] += f"  {entry}"
        else:
            lines.append(entry)
    return lines


def print_table(heading: Sequence[str], rows: Sequence[Sequence[Any]]) -> None:
    """The first column is aligned left, and the others right."""
    cells = [list(heading), *([plain(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for first, *rest in cells:
        print(first.ljust(widths[0]), *map(str.rjust, rest, widths[1:]), sep="  ")
