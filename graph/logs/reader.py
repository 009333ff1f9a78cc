"""Reads a log a chunk at a time, whole or cut short at any byte."""

import functools
import heapq
import io
import itertools
import struct
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.records import Attachment, Channel
from mcap.writer import MCAP0_MAGIC

from graph import bundle
from graph.clocks.clock import FOREVER
from graph.links import wire
from graph.logs import chunks, names
from graph.logs.chunks import MESSAGE, RECORD
from graph.logs.format import FOOTER, HEADER, VERSION, Footer, Header
from schemas.errors import InputError, suggest
from schemas.message import Envelope, Message

_TIMES = struct.Struct("<QQ")  # A chunk begins with the times of its first and last message.
_INDEX = struct.Struct("<HI")  # A message index begins with its channel and the size of the rest.
_DAMAGE = (McapError, struct.error, ValueError, OverflowError, MemoryError)


@dataclass(eq=False)
class ChunkIndex:
    """Where a chunk is in the file, and the times of its first and last message."""

    offset: int
    from_ns: int
    to_ns: int
    channels: set[int] | None = None
    """Those that it holds, if the file says."""
    is_checked: bool = False
    """Whether a checksum vouches for the times and channels. MCAP's own index of messages has none."""
    is_cut: bool = False
    """Whether it is known to end early."""


Span = tuple[int, int]
"""From one time to another, both included."""

ALWAYS: Span = (0, FOREVER)

Record = tuple[str, int, bytes]
"""A channel's name, a time, and the data: on a port's channel, a packet."""

Upgrade = Callable[[dict[str, Any]], dict[str, Any]]
"""Turns the fields of a message in an older log into those that its type has today."""


class Log:
    """Records come in the order that they were written: each port's in order, different ports nearly so."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.chunks: list[ChunkIndex] = []
        self._topics: dict[int, str] = {}
        self._slices = functools.lru_cache(2)(self._decompress)  # A seek and its causes share chunks.
        self._upgrades: dict[str, Upgrade] = {}
        attachments: dict[str, bytes] = {}
        with path.open("rb") as file:
            if file.read(len(MCAP0_MAGIC)) != MCAP0_MAGIC:
                raise InputError(f"{path} is not a log: it is no MCAP file.")
            self._scan(file, attachments)
        if HEADER not in attachments:
            raise InputError(f"{path} is not a Milpiés log, or was cut short before the run began.")
        version = self.decode(attachments[HEADER], dict).get("version")
        if version not in range(1, VERSION + 1):
            raise InputError(f"{path} is a log of version {version}. It needs a newer Milpiés.")
        self.header: Header = self.decode(attachments[HEADER], Header)
        self.footer: Footer | None = None
        if FOOTER in attachments:
            self.footer = self.decode(attachments[FOOTER], Footer)
        logged = names.from_version_1(self.header.plan) if version == 1 else self.header.plan
        self.plan = self.header.plan = names.current(logged)
        if not self.plan.is_consistent():
            raise InputError(f"{path} is damaged: its graph is not a valid one.")
        if self.chunks:
            self.read(self.chunks[0])  # The first chunk declares every channel.
        if self.chunks and not self.footer:
            self._slices(self.chunks[-1])  # It may end sooner than it says.
        if self.header.version < VERSION:
            by_type = bundle.find("upgrades:payload_upgrades")(self)
            self._upgrades = {name: by_type[p.kind] for name, p in logged.ports.items() if p.kind in by_type}

    @property
    def end_ns(self) -> int:
        """When the run ended, or the last record of one that was cut short."""
        if self.footer:
            return self.footer.clock_ns
        return max((chunk.to_ns for chunk in self.chunks), default=0)

    def records(self, topics: Collection[str] | None = None, span_ns: Span = ALWAYS) -> Iterator[Record]:
        """The records on `topics`, or on every channel."""
        for chunk in self.chunks:
            if topics is None or not chunk.is_checked or self.may_hold(chunk, topics):
                for _, records in self.slices(chunk, topics, span_ns):
                    yield from records

    def messages(self, ports: Collection[str], typed: bool = True) -> Iterator[tuple[Envelope, Any]]:
        """The messages on `ports`: as their own types where those are ours and `typed`, or else as dicts."""
        kinds = {port: self.kind(port) if typed else dict for port in ports}
        for port, _, packet in self.records(ports):
            yield self.open(packet, kinds[port])

    def in_order(self, topics: Collection[str], span_ns: Span) -> Iterator[Record]:
        """Like `records`, strictly in order of time."""
        waiting: list[tuple[int, int, Record]] = []
        count = itertools.count()
        for chunk in sorted(self.chunks, key=lambda chunk: chunk.from_ns):
            while waiting and waiting[0][0] < chunk.from_ns:  # No chunk to come can precede it.
                yield heapq.heappop(waiting)[2]
            for record in self.read(chunk, topics, span_ns):
                heapq.heappush(waiting, (record[1], next(count), record))
        yield from (record for *_, record in sorted(waiting))

    def open(self, packet: bytes, kind: Any) -> tuple[Envelope, Any]:
        """Decodes a packet into its envelope and a `kind`."""
        try:
            return wire.decoder(kind)(packet)
        except msgspec.DecodeError as error:
            raise InputError(f"{self.path} holds a message that cannot be read: {error}.") from None

    def decode(self, data: bytes, kind: Any) -> Any:
        """Decodes what is no packet: an attachment, steps or a gap."""
        try:
            return msgspec.msgpack.decode(data, type=kind)
        except msgspec.DecodeError as error:
            raise InputError(f"{self.path} is damaged: {error}.") from None

    def kind(self, port: str) -> Any:
        """The port's message type if it is ours, or else `dict`."""
        return names.trusted(self.plan.ports[port].kind, Message) or dict

    def port(self, name: str) -> str:
        """`name`, if the log has such a port."""
        if name not in self.plan.ports:
            raise InputError(f'{self.path} has no port "{name}". {suggest(name, self.plan.ports)}')
        if self.plan.ports[name].withheld:
            raise InputError(f'{self.path} lacks "{name}": live media are recorded only with --record-media.')
        return name

    def may_hold(self, chunk: ChunkIndex, topics: Collection[str]) -> bool:
        """By the chunk's index, which the last chunk may lack in part."""
        if chunk.channels is None or (chunk is self.chunks[-1] and not chunk.is_checked):
            return True
        return any(self._topics.get(channel) in topics for channel in chunk.channels)

    def read(
        self, chunk: ChunkIndex, topics: Collection[str] | None = None, span_ns: Span = ALWAYS
    ) -> list[Record]:
        """A chunk's records."""
        return [record for _, records in self.slices(chunk, topics, span_ns) for record in records]

    def slices(
        self, chunk: ChunkIndex, topics: Collection[str] | None = None, span_ns: Span = ALWAYS
    ) -> Iterator[tuple[int, list[Record]]]:
        """A chunk's records in slices of under a second, each with its first time. Damage ends the log."""
        from_ns, to_ns = span_ns
        is_in_span = span_ns == ALWAYS or (chunk.from_ns <= to_ns and chunk.to_ns >= from_ns)
        if not (is_in_span and chunk.offset <= self.chunks[-1].offset):
            return
        for piece in self._slices(chunk):
            if piece.from_ns <= to_ns and piece.to_ns >= from_ns:
                try:
                    records = [
                        each for each in self._parse(piece.data, topics) if from_ns <= each[1] <= to_ns
                    ]
                except _DAMAGE:
                    self._end_in(chunk)
                    return
                yield piece.from_ns, [self._upgraded(*r) if r[0] in self._upgrades else r for r in records]

    def _decompress(self, chunk: ChunkIndex) -> list[chunks.Slice]:
        with self.path.open("rb") as file:
            file.seek(chunk.offset - RECORD.size)  # If the run is still going on, the chunk has grown.
            _, length = RECORD.unpack(file.read(RECORD.size))
            record = file.read(min(length, chunks.MAX_BYTES))
        whole: list[chunks.Slice] = []
        try:
            whole.extend(chunks.slices(record))
        except ValueError:
            self._end_in(chunk)
        if chunk is self.chunks[-1]:
            chunk.from_ns = min((piece.from_ns for piece in whole), default=0)
            chunk.to_ns = max((piece.to_ns for piece in whole), default=0)
        return whole

    def _end_in(self, chunk: ChunkIndex) -> None:
        if not chunk.is_cut:
            print(f"{self.path} is damaged after byte {chunk.offset}, so it ends early.", file=sys.stderr)
        chunk.is_cut, self.footer = True, None
        self.chunks[:] = [earlier for earlier in self.chunks if earlier.offset <= chunk.offset]

    def _parse(self, data: bytes, topics: Collection[str] | None) -> Iterator[Record]:
        end = 0
        while end < len(data):
            opcode, length = RECORD.unpack_from(data, end)
            start = end + RECORD.size
            end = start + length
            if opcode == Opcode.MESSAGE:
                channel, _, time_ns, _ = MESSAGE.unpack_from(data, start)
                topic = self._topics.get(channel, "")
                if topics is None or topic in topics:
                    yield topic, time_ns, data[start + MESSAGE.size : end]
            elif opcode == Opcode.CHANNEL:
                declared = Channel.read(ReadDataStream(io.BytesIO(data[start:end])))
                self._topics[declared.id] = declared.topic

    def _upgraded(self, port: str, sent_ns: int, packet: bytes) -> Record:
        envelope, fields = self.open(packet, dict)
        try:
            return port, sent_ns, wire.encode((envelope, self._upgrades[port](fields)))
        except (TypeError, KeyError) as error:
            raise InputError(f"{self.path} holds a message that cannot be read: {error}.") from None

    def _scan(self, file: BinaryIO, attachments: dict[str, bytes]) -> None:
        """Walks the whole records. MCAP's own index is at the end, which a log that was cut short lacks."""
        size, offset = self.path.stat().st_size, file.tell()
        preamble = [Opcode.HEADER, Opcode.METADATA]
        while offset + RECORD.size <= size:
            file.seek(offset)
            opcode, length = RECORD.unpack(file.read(RECORD.size))
            offset += RECORD.size
            is_cut = offset + length > size
            try:
                if opcode == Opcode.CHUNK:
                    from_ns, to_ns = _TIMES.unpack(file.read(_TIMES.size))
                    self.chunks.append(ChunkIndex(offset, from_ns, to_ns, is_cut=is_cut))
                elif is_cut:
                    return
                elif opcode == chunks.CONTENTS and self.chunks and not self.chunks[-1].is_checked:
                    chunk, contents = self.chunks[-1], file.read(min(length, chunks.MAX_BYTES))
                    channels = contents[chunks.CRC.size :]
                    if contents != chunks.contents((chunk.from_ns, chunk.to_ns), channels):
                        return
                    chunk.channels, chunk.is_checked = set(self.decode(channels, list[int])), True
                elif opcode == Opcode.MESSAGE_INDEX and self.chunks:
                    channel, rest = _INDEX.unpack(file.read(_INDEX.size))
                    if _INDEX.size + rest != length:
                        return
                    self.chunks[-1].channels = {channel, *(self.chunks[-1].channels or ())}
                elif opcode == Opcode.ATTACHMENT and length <= chunks.MAX_BYTES:
                    attachment = Attachment.read(ReadDataStream(file))
                    attachments[attachment.name] = attachment.data
                elif opcode in preamble:
                    preamble.remove(opcode)
                else:  # It is the end of the data, or a chunk with a damaged opcode.
                    return
            except _DAMAGE:
                return
            offset += length
