"""Writes a log. If the disk fails it says so and stops writing; the run goes on."""

import contextlib
import copy
import datetime
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from graph import classes
from graph.files import params
from graph.links.wire import encode
from graph.logs import names
from graph.logs.format import FOOTER, GAPS, HEADER, STEPS, Footer, Gap, Header, Recording
from graph.logs.writer import Writer
from graph.plan import Plan
from graph.runtime import control
from graph.storage import destinations
from graph.versions import versions
from schemas import referred
from schemas.errors import InputError
from schemas.message import Envelope

SLICE_NS = 400_000_000
"""A reader recovers whole slices of a chunk, so none spans more of the run than this."""

SYNC_S = 0.4  # With SLICE_NS and the outbox's batches, a power cut then loses under a second.
MAX_FILE_BYTES = 64 << 20  # The header holds each file, and is read into memory whole.


class Recorder:
    """Gathers the header at once, so that a bad path or file is refused before the run."""

    def __init__(self, plan: Plan, recording: Recording) -> None:
        self._path, self._overwrite, tags = recording.path, recording.overwrite, recording.tags
        destinations.check(self._path, self._overwrite)
        started = datetime.datetime.now().astimezone().isoformat(timespec="seconds")
        plan = copy.deepcopy(plan)
        for name, actor in plan.actors.items():
            actor.address = ""  # It is the secret that opens the page.
            if plan.is_played(name):  # A replay has no use for it, and it may be of a person's voice or hand.
                actor.memory = None
        self.header = Header(plan=plan, started=started, versions=versions(), tags=tags, files=_files(plan))
        self.header.referred = {file: kept for file in self.header.files if (kept := _referred(file))}
        self.error = ""
        self._file: BinaryIO | None = None
        self._channels: dict[str, int] = {}
        self._slice_from_ns = 0
        self._unsynced_since_s: float | None = None

    def open(self) -> None:
        """Makes the file, with the header and a channel for each port."""
        self._file = file = self._path.open("wb") if self._overwrite else self._path.open("xb")
        with self._writing():
            header = msgspec.structs.replace(self.header, plan=names.stable(self.header.plan))
            self._writer = Writer(file)
            self._writer.add_attachment(HEADER, encode(header))
            self._writer.add_metadata("tags", self.header.tags)
            schemas = {
                name: (header.plan.ports[name].kind, _json_schema(port.kind))
                for name, port in self.header.plan.ports.items()
                if not port.withheld
            }
            self._channels = self._writer.declare(schemas | dict.fromkeys((STEPS, GAPS)))
            self._sync()

    def write(self, batch: control.Batch, loop: str) -> None:
        """Adds a loop's messages and steps, and marks a gap if it has lost some."""
        if not self._file:
            return
        with self._writing():
            if batch.lost:
                self._add(GAPS, batch.lost_from_ns, encode(Gap(loop, batch.lost_from_ns, batch.lost)))
                print(f'The log fell behind, and lacks {batch.lost} records of "{loop}".', file=sys.stderr)
            if batch.steps:
                self._add(STEPS, batch.steps[0][1], encode(batch.steps))
            for port, sent_ns, packet in batch.packets:
                if port in self._channels:
                    self._add(port, sent_ns, packet)
            self._unsynced_since_s = self._unsynced_since_s or time.monotonic()

    def mark_gap(self, loop: str, from_ns: int) -> None:
        """A loop has died, and with it the records that it had not sent yet."""
        if self._file:
            with self._writing():
                self._add(GAPS, from_ns, encode(Gap(loop, from_ns, None)))

    def tick(self) -> None:
        """Syncs the file to disk, if that is due."""
        if self._file and self._unsynced_since_s and time.monotonic() > self._unsynced_since_s + SYNC_S:
            with self._writing():
                self._sync()

    def close(self, footer: Footer) -> None:
        """Adds the footer and MCAP's index."""
        if not self._file:
            return
        with self._writing():
            self._writer.flush()
            self._writer.add_attachment(FOOTER, encode(footer))
            self._writer.finish()
            self._sync()
            self._file.close()
            self._file = None

    def _add(self, channel: str, time_ns: int, data: bytes) -> None:
        if time_ns > self._slice_from_ns + SLICE_NS:
            self._writer.flush()
            self._slice_from_ns = time_ns
        self._writer.add_message(self._channels[channel], time_ns, data)

    def _sync(self) -> None:
        self._writer.flush()
        if self._file and self._path.is_file():
            os.fsync(self._file.fileno())
        self._unsynced_since_s = None

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.error = f"{self._path}: recording stopped: {error.strerror}. What was written so far opens."
            print(self.error, file=sys.stderr)
            if self._file:
                with contextlib.suppress(OSError):
                    self._file.close()
            self._file = None


def _files(plan: Plan) -> dict[str, bytes]:
    files = {}
    for name, actor in plan.actors.items():
        for value in () if plan.is_played(name) else params.paths(actor, "file"):
            if Path(value).is_absolute() and Path(value).is_file():
                files[value] = _read(Path(value))
    return files


def _referred(document: str) -> dict[str, bytes]:
    """A value may name a file that no actor reads, so one that cannot be kept does not prevent the run."""
    kept = {}
    for place, file in referred.files(Path(document)).items():
        try:
            kept[place] = _read(file)
        except InputError as error:
            print(f"{error} It is left out.", file=sys.stderr)
    return kept


def _read(file: Path) -> bytes:
    if file.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{file} is over the {MAX_FILE_BYTES >> 20} MiB that a log keeps of a file.")
    return file.read_bytes()


def _json_schema(kind: str) -> bytes:
    return msgspec.json.encode(msgspec.json.schema(tuple[Envelope, classes.find(kind)]))  # type: ignore[misc]
