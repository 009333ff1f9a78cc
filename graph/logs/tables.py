"""Exports a log's messages as CSV or JSON Lines."""

import csv
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from graph.logs.reader import Log
from schemas.message import SECOND_NS, Envelope

Target = Callable[[str], Path]
"""Gives the path at which to write a file of the given name."""

MAX_LIST_COLUMNS = 256
"""A longer list takes one cell, as JSON."""


def export_csv(log: Log, ports: list[str], target: Target) -> None:
    """Writes a table for each port, with a column for each number or text."""
    columns: dict[str, dict[str, None]] = defaultdict(dict)
    for envelope, payload in log.messages(ports, typed=False):  # A first pass: fields may come and go.
        columns[envelope.port].update(dict.fromkeys(row(envelope, payload)))
    with ExitStack() as stack:
        writers = {port: stack.enter_context(table(target(f"{port}.csv"), columns[port])) for port in columns}
        for envelope, payload in log.messages(ports, typed=False):
            writers[envelope.port](row(envelope, payload))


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
    times = _times(envelope)
    return times | {f"message.{name}" if name in times else name: cell for name, cell in flatten("", payload)}


def flatten(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The cells of a nested value, under names such as `name.field[2]`."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from flatten(f"{name}.{key}" if name else str(key), item)
    elif isinstance(value, list) and len(value) <= MAX_LIST_COLUMNS:
        for index, item in enumerate(value):
            yield from flatten(f"{name}[{index}]", item)
    elif isinstance(value, bytes):
        yield f"{name}.bytes", len(value)
    else:
        yield name, msgspec.json.encode(value).decode() if isinstance(value, list) else value


@contextmanager
def table(path: Path, columns: Collection[str]) -> Iterator[Callable[[dict[str, Any]], None]]:
    """Opens a CSV file, and yields a function that writes a row."""
    # The byte-order mark is how a spreadsheet knows that accents are UTF-8.
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(map(_inert, columns))
        yield lambda cells: writer.writerow([_inert(cells.get(column)) for column in columns])


def _inert(cell: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell
