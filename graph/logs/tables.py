"""Exports a log's messages as CSV or JSON Lines."""

import csv
import functools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TextIO

import msgspec

from graph.logs.reader import Log
from schemas.message import SECOND_NS, Envelope

Target = Callable[[str], Path]
"""Gives the path at which to write a file of the given name."""

MAX_LIST_COLUMNS = 256
"""A longer list takes one cell, as JSON."""

NUMBERS = {float, int, bool, type(None)}
"""Cells that need no quoting."""


def export_csv(log: Log, ports: list[str], target: Target) -> None:
    """Writes a table for each port, with a column for each number or text."""
    columns: dict[str, dict[str, None]] = defaultdict(dict)
    path_of = functools.cache(lambda port: target(f"{port}.csv"))
    if outgrown := _write_tables(log, ports, columns, path_of):
        _write_tables(log, outgrown, columns, path_of)


def _write_tables(
    log: Log, ports: Collection[str], columns: dict[str, dict[str, None]], path_of: Callable[[str], Path]
) -> set[str]:
    """Adds to each port's `columns`. Returns the ports that gained one after their heading was written.

    Their tables must be written again. Most ports keep the fields of their first message, and are read once.
    """
    files: dict[str, TextIO] = {}
    outgrown = set()
    with ExitStack() as stack:
        for port, cells in rows(log, ports):
            if not cells.keys() <= columns[port].keys():
                columns[port].update(dict.fromkeys(cells))
                if port in files:
                    outgrown.add(port)
            if port not in files:
                files[port] = stack.enter_context(_open_table(path_of(port), columns[port]))
            if port not in outgrown:
                _write_row(files[port], list(map(cells.get, columns[port])))
    return outgrown


def rows(log: Log, ports: Collection[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each message's port, and its row: its times, and a cell for each number or text in it."""
    names: dict[tuple[Any, ...], list[str]] = {}  # By shape: naming a cell costs more than writing it.
    for envelope, payload in log.messages(ports, typed=False):
        shape, cells = _shape_and_cells(envelope, payload)
        if shape not in names:
            names[shape] = [name for name, _ in _named_cells(envelope, payload)]
        yield envelope.port, dict(zip(names[shape], cells, strict=True))


def _shape_and_cells(envelope: Envelope, payload: dict[str, Any]) -> tuple[tuple[Any, ...], list[Any]]:
    """Messages of one shape have the same names for their cells, in the order of `_named_cells`."""
    shape: list[Any] = [envelope.port]
    cells = list(_times(envelope).values())

    def visit(value: Any) -> None:
        if type(value) in NUMBERS:
            shape.append(None)
            cells.append(value)
            return
        if isinstance(value, dict):
            shape.append(tuple(value))
            items: Any = value.values()
        elif isinstance(value, list) and len(value) <= MAX_LIST_COLUMNS:
            shape.append(len(value))
            items = value
        else:
            shape.append(bytes if isinstance(value, bytes) else None)
            cells.append(_cell(value))
            return
        if NUMBERS.issuperset(map(type, items)):
            shape.append(float)
            cells.extend(items)
        else:
            for item in items:
                visit(item)

    visit(payload)
    return tuple(shape), cells


def export_jsonl(log: Log, ports: list[str], target: Target) -> None:
    """Writes a file for each port, with a line for each message."""
    with ExitStack() as stack:
        files = {}
        for envelope, payload in log.messages(ports, typed=False):
            if envelope.port not in files:
                files[envelope.port] = stack.enter_context(target(f"{envelope.port}.jsonl").open("wb"))
            files[envelope.port].write(json_line(envelope, payload) + b"\n")


def json_line(envelope: Envelope, payload: Any) -> bytes:
    """A message with its envelope, as one JSON object."""
    origin = {"port": envelope.port, "incarnation": envelope.incarnation, "causes": envelope.causes}
    return msgspec.json.encode(_times(envelope) | origin | {"message": payload})


def _times(envelope: Envelope) -> dict[str, Any]:
    sent_s, sensed_s = envelope.sent_ns / SECOND_NS, envelope.sensed_ns / SECOND_NS
    return {"t_s": sent_s, "sensed_s": sensed_s, "sequence": envelope.sequence}


def _named_cells(envelope: Envelope, payload: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    times = _times(envelope)
    yield from times.items()
    for name, cell in flatten("", payload):
        yield f"message.{name}" if name in times else name, cell


def flatten(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The cells of a nested value, under names such as `name.field[2]`."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from flatten(f"{name}.{key}" if name else str(key), item)
    elif isinstance(value, list) and len(value) <= MAX_LIST_COLUMNS:
        for index, item in enumerate(value):
            yield from flatten(f"{name}[{index}]", item)
    else:
        yield f"{name}.bytes" if isinstance(value, bytes) else name, _cell(value)


def _cell(value: Any) -> Any:
    if isinstance(value, bytes):
        return len(value)
    return msgspec.json.encode(value).decode() if isinstance(value, list) else value


@contextmanager
def table(path: Path, columns: Collection[str]) -> Iterator[Callable[[dict[str, Any]], None]]:
    """Opens a CSV file, and yields a function that writes a row."""
    with _open_table(path, columns) as file:
        yield lambda cells: csv.writer(file).writerow([_inert(cells.get(column)) for column in columns])


@contextmanager
def _open_table(path: Path, columns: Collection[str]) -> Iterator[TextIO]:
    # The byte-order mark is how a spreadsheet knows that accents are UTF-8.
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        csv.writer(file).writerow(map(_inert, columns))
        yield file


def _write_row(file: TextIO, cells: list[Any]) -> None:
    """JSON's encoder writes numbers ten times as fast as `csv` does, but would lose NaN and infinity."""
    if NUMBERS.issuperset(map(type, cells)):
        line = msgspec.json.encode(cells).decode()
        if line.count("null") == cells.count(None):
            line = line[1:-1].replace("null", "").replace("true", "True").replace("false", "False")
            file.write(line + "\r\n")
            return
    csv.writer(file).writerow(map(_inert, cells))


def _inert(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
