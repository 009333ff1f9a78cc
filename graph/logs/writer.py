"""Writes an MCAP file whose chunks grow in place. The `mcap` library's writer cannot flush inside a chunk."""

import zlib
from collections import Counter
from typing import BinaryIO

import zstandard
from mcap import records
from mcap.data_stream import RecordBuilder
from mcap.opcode import Opcode
from mcap.writer import MCAP0_MAGIC

from graph.links.wire import encode
from graph.logs import chunks
from schemas.message import SECOND_NS

CHUNK_NS = 60 * SECOND_NS
WINDOW_LOG = 26
"""A chunk ends after this long, or when it fills zstd's window. A seek decompresses one chunk."""

OWN_BLOCK_BYTES = 3000
"""A channel with this much in a slice is compressed apart from the others, which repays its own tables."""

MAX_THOROUGH_BYTES = 1 << 20
"""A larger slice is of raw video. A thorough search would gain little there, and hold up the driver."""

_parameters = zstandard.ZstdCompressionParameters.from_level
THOROUGH = _parameters(9, window_log=WINDOW_LOG, hash_log=23, min_match=7)  # A shorter match is by chance.
QUICK = _parameters(1)

MEDIA_TYPE = "application/msgpack"  # Of every attachment.


class Writer:
    """After each `flush`, the file holds only whole records."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._size = file, 0
        self._schemas: list[records.Schema] = []
        self._channels: list[records.Channel] = []
        self._attachments: list[records.AttachmentIndex] = []
        self._metadata: list[records.MetadataIndex] = []
        self._chunks: list[records.ChunkIndex] = []
        self._counts: Counter[int] = Counter()
        self._waiting: list[tuple[int, int, bytes]] = []
        self._chunk: chunks.GrowingChunk | None = None
        self._chunk_offset, self._chunk_channels, self._is_quick = 0, set[int](), False
        self._append(MCAP0_MAGIC + _serialised(records.Header(profile="", library="milpies")))

    def add_attachment(self, name: str, data: bytes) -> None:
        self._end_chunk()
        record = _serialised(records.Attachment(0, 0, name, MEDIA_TYPE, data))
        index = records.AttachmentIndex(self._size, len(record), 0, 0, len(data), name, MEDIA_TYPE)
        self._attachments.append(index)
        self._append(record)

    def add_metadata(self, name: str, values: dict[str, str]) -> None:
        self._end_chunk()
        record = _serialised(records.Metadata(name, values))
        self._metadata.append(records.MetadataIndex(self._size, len(record), name))
        self._append(record)

    def declare(self, topics: dict[str, tuple[str, bytes] | None]) -> dict[str, int]:
        """Writes a chunk with every topic's channel, and its JSON schema with a name. Returns their ids."""
        schema_ids: dict[tuple[str, bytes] | None, int] = {None: 0}
        for topic, schema in topics.items():
            if schema and schema not in schema_ids:
                schema_ids[schema] = len(schema_ids)
                self._schemas.append(records.Schema(schema_ids[schema], schema[1], "jsonschema", schema[0]))
            channel = records.Channel(len(self._channels) + 1, topic, "msgpack", {}, schema_ids[schema])
            self._channels.append(channel)
        self._add_slice(0, 0, [_serialised(*self._schemas, *self._channels)], is_quick=True)
        self._end_chunk()
        return {channel.topic: channel.id for channel in self._channels}

    def add_message(self, channel: int, time_ns: int, data: bytes) -> None:
        """It waits in memory for the next `flush`."""
        head = chunks.RECORD.pack(Opcode.MESSAGE, chunks.MESSAGE.size + len(data))
        self._waiting.append(
            (channel, time_ns, head + chunks.MESSAGE.pack(channel, 0, time_ns, time_ns) + data)
        )

    def flush(self) -> None:
        """Writes the waiting messages as one slice."""
        waiting, self._waiting = self._waiting, []
        if waiting:
            sizes: Counter[int] = Counter()
            for channel, _, record in waiting:
                sizes[channel] += len(record)
            blocks: dict[int, list[bytes]] = {}
            for channel, _, record in waiting:
                blocks.setdefault(channel if sizes[channel] > OWN_BLOCK_BYTES else 0, []).append(record)
            times_ns = [time_ns for _, time_ns, _ in waiting]
            joined = [b"".join(blocks[channel]) for channel in sorted(blocks)]
            self._add_slice(min(times_ns), max(times_ns), joined, sizes.total() > MAX_THOROUGH_BYTES)
            self._chunk_channels.update(sizes)
            self._counts.update(channel for channel, _, _ in waiting)
        self._file.flush()

    def finish(self) -> None:
        """Adds MCAP's summary, with its index of chunks."""
        self._end_chunk()
        self._append(_serialised(records.DataEnd(0)))
        with_messages = self._chunks[1:]
        statistics = records.Statistics(
            attachment_count=len(self._attachments),
            channel_count=len(self._channels),
            channel_message_counts=self._counts,
            chunk_count=len(self._chunks),
            message_count=self._counts.total(),
            message_end_time=max((chunk.message_end_time for chunk in with_messages), default=0),
            message_start_time=min((chunk.message_start_time for chunk in with_messages), default=0),
            metadata_count=len(self._metadata),
            schema_count=len(self._schemas),
        )
        indexes = *self._chunks, *self._attachments, *self._metadata
        summary = _serialised(*self._schemas, *self._channels, statistics, *indexes)
        summary += _serialised(records.Footer(self._size, 0, 0))[: -chunks.CRC.size]
        self._append(summary + chunks.CRC.pack(zlib.crc32(summary)) + MCAP0_MAGIC)

    def _add_slice(self, from_ns: int, to_ns: int, blocks: list[bytes], is_quick: bool) -> None:
        if chunk := self._chunk:
            is_full = from_ns >= chunk.from_ns + CHUNK_NS or chunk.size >= 1 << WINDOW_LOG
            if is_full or is_quick != self._is_quick:
                self._end_chunk()
        if not self._chunk:
            compressor = zstandard.ZstdCompressor(compression_params=QUICK if is_quick else THOROUGH)
            self._chunk, self._is_quick = chunks.GrowingChunk(compressor, from_ns), is_quick
            self._chunk_offset = self._size
            self._append(self._chunk.head() + self._chunk.END)
        self._size -= len(self._chunk.END)
        self._append(self._chunk.add(from_ns, to_ns, blocks) + self._chunk.END)
        # The head comes last: until then, it describes the slices that were there before.
        self._file.seek(self._chunk_offset)
        self._file.write(self._chunk.head())

    def _end_chunk(self) -> None:
        chunk, self._chunk = self._chunk, None
        if not chunk:
            return
        index = records.ChunkIndex(
            chunk_length=self._size - self._chunk_offset,
            chunk_start_offset=self._chunk_offset,
            compression="zstd",
            compressed_size=chunk.compressed_size,
            message_end_time=chunk.to_ns,
            message_index_length=0,  # An index of messages would add a twentieth to a log.
            message_index_offsets={},
            message_start_time=chunk.from_ns,
            uncompressed_size=chunk.size,
        )
        self._chunks.append(index)
        contents = chunks.contents((chunk.from_ns, chunk.to_ns), encode(sorted(self._chunk_channels)))
        self._append(chunks.RECORD.pack(chunks.CONTENTS, len(contents)) + contents)
        self._chunk_channels.clear()

    def _append(self, data: bytes) -> None:
        self._file.seek(self._size)
        self._file.write(data)
        self._size += len(data)


def _serialised(*each: records.McapRecord) -> bytes:
    builder = RecordBuilder()
    for record in each:
        record.write(builder)
    return builder.end()
