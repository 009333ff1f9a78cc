"""Exports a log's messages as CSV or JSON Lines."""

import csv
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
    names: dict[tuple[Any, ...], list[str]] = {}  # By shape: naming a cell costs more than writing it.

    def named_cells() -> Iterator[tuple[str, list[str], list[Any]]]:
        for envelope, payload in log.messages(ports, typed=False):
            shape, cells = _shape_and_cells(envelope, payload)
            if shape not in names:
                names[shape] = [name for name, _ in _named_cells(envelope, payload)]
            yield envelope.port, names[shape], cells

    for port, keys, _ in named_cells():  # A first pass: fields may come and go.
        columns[port].update(dict.fromkeys(keys))
    with ExitStack() as stack:
        files = {
            port: stack.enter_context(_open_table(target(f"{port}.csv"), columns[port])) for port in columns
        }
        for port, keys, cells in named_cells():
            _write_row(files[port], list(map(dict(zip(keys, cells, strict=True)).get, columns[port])))


def _shape_and_cells(envelope: Envelope, payload: dict[str, Any]) -> tuple[tuple[Any, ...], list[Any]]:
    """Messages of one shape have the same names for their cells, which come in the order of `row`."""
    shape: list[Any] = [envelope.port]
    cells = list(_times(envelope).values())

    def visit(value: Any) -> None:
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
        if set(map(type, items)) <= NUMBERS:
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


def row(envelope: Envelope, payload: dict[str, Any]) -> dict[str, Any]:
    """A message's times, and a cell for each number or text in it."""
    return dict(_named_cells(envelope, payload))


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
    if set(map(type, cells)) <= NUMBERS:
        line = msgspec.json.encode(cells).decode()
        if line.count("null") == cells.count(None):
            line = line[1:-1].replace("null", "").replace("true", "True").replace("false", "False")
            file.write(line + "\r\n")
            return
    csv.writer(file).writerow(map(_inert, cells))


def _inert(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
