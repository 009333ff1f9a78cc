"""Keeps each run's result as it comes, so that an interrupted sweep resumes."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import xxhash

from graph.storage import destinations

Result = dict[str, Any]
"""A run's summary, or its `error`."""


class _Entry(msgspec.Struct, forbid_unknown_fields=True):
    version: int
    key: str
    result: msgspec.Raw
    checksum: str | None = None
    """Release 0.1.0 wrote none."""


class Journal:
    """One JSON line for each finished run, under a key that changes with all that its result depends on."""

    def __init__(self, path: Path) -> None:
        self.results: dict[str, Result] = {}
        self._path = path
        for line in path.read_bytes().splitlines() if path.exists() else ():
            with suppress(ValueError):  # The run is made again if its line was cut short or is damaged.
                entry = msgspec.json.decode(line, type=_Entry)
                if entry.checksum in (None, _checksum(entry.key, entry.result)):
                    self.results[entry.key] = msgspec.json.decode(entry.result, type=Result)

    def add(self, key: str, result: Result) -> None:
        """Takes a result, and if the run succeeded, writes it to disk."""
        self.results[key] = result
        if "error" not in result:  # A run that failed is tried again next time.
            encoded = msgspec.Raw(msgspec.json.encode(result))
            with destinations.naming(self._path), self._path.open("ab") as file:
                file.write(b"\n" + msgspec.json.encode(_Entry(1, key, encoded, _checksum(key, encoded))))
                file.flush()
                os.fsync(file.fileno())


def _checksum(key: str, result: msgspec.Raw) -> str:
    return xxhash.xxh3_64_hexdigest(key.encode() + bytes(result))
