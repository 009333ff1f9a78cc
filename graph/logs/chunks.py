"""MCAP's records, and how a chunk grows a slice at a time.

zstd needs many seconds of a run to find what repeats in it, and a crash may cost only one. So a chunk is one
long zstd frame, flushed after each slice of messages. A private record before each slice holds its checksum,
so that what precedes a cut or damage can be trusted. Other MCAP readers skip that record.
"""

import io
import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import zstandard
from mcap.opcode import Opcode

from graph.links import wire

MAX_BYTES = 2 * wire.MAX_MESSAGE_BYTES  # A larger size is damage, and must not be allocated.

SLICE, CONTENTS = 0x80, 0x81
"""Private opcodes. The second follows a finished chunk, and lists its channels."""

RECORD = struct.Struct("<BQ")  # Every record begins with its opcode and length.
MESSAGE = struct.Struct("<HIQQ")  # Channel, sequence, log time, publish time; then the data.
CRC = struct.Struct("<I")
CHUNK = struct.Struct("<QQQII")  # First and last time, size, CRC, and the length of the compression's name.

_SLICE = struct.Struct("<QQQ")  # First and last time, and size. The CRC of that and the records follows.
_SLICE_RECORD = RECORD.pack(SLICE, _SLICE.size + CRC.size)


class Slice(NamedTuple):
    """MCAP records, and the times of the first and last message among them."""

    from_ns: int
    to_ns: int
    data: bytes


class GrowingChunk:
    """After each `add`, `head()`, all that `add` returned and `END` make a valid chunk."""

    END = b"\x01\x00\x00"  # An empty last block, which ends a zstd frame.

    def __init__(self, compressor: zstandard.ZstdCompressor, from_ns: int) -> None:
        self.from_ns = self.to_ns = from_ns
        self.size = self._crc = 0
        self.compressed_size = len(self.END)
        self._stream = compressor.compressobj()

    def add(self, from_ns: int, to_ns: int, blocks: list[bytes]) -> bytes:
        """Compresses a slice. Each of its `blocks` of records gets entropy tables of its own."""
        fields = _SLICE.pack(from_ns, to_ns, sum(map(len, blocks)))
        crc = zlib.crc32(fields)
        for block in blocks:
            crc = zlib.crc32(block, crc)
        parts = []
        for block in (_SLICE_RECORD + fields + CRC.pack(crc) + blocks[0], *blocks[1:]):
            parts += [self._stream.compress(block), self._stream.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK)]
            self.size, self._crc = self.size + len(block), zlib.crc32(block, self._crc)
        self.from_ns, self.to_ns = min(self.from_ns, from_ns), max(self.to_ns, to_ns)
        self.compressed_size += sum(map(len, parts))
        return b"".join(parts)

    def head(self) -> bytes:
        """The chunk's record, up to its compressed data. Its length never changes."""
        fields = CHUNK.pack(self.from_ns, self.to_ns, self.size, self._crc, len(b"zstd")) + b"zstd"
        fields += self.compressed_size.to_bytes(8, "little")
        return RECORD.pack(Opcode.CHUNK, len(fields) + self.compressed_size) + fields


def slices(record: bytes) -> Iterator[Slice]:
    """Of a chunk's record, less its opcode and length. Raises `ValueError` where it is cut or damaged.

    A chunk from an earlier recorder, or from another tool, is one slice.
    """
    try:
        from_ns, to_ns, size, crc, name_size = CHUNK.unpack_from(record)
        compression, data = record[CHUNK.size : CHUNK.size + name_size], record[CHUNK.size + name_size + 8 :]
        if size > MAX_BYTES or compression not in (b"zstd", b""):
            raise ValueError("the chunk is too large, or compressed in another way")
        stream = zstandard.ZstdDecompressor().stream_reader(data) if compression else io.BytesIO(data)
        start = stream.read(RECORD.size)
        if start != _SLICE_RECORD:
            data = start + stream.read(max(0, size - len(start)))
            if len(data) != size or crc not in (0, zlib.crc32(data)):
                raise ValueError("the chunk fails its checksum")
            yield Slice(from_ns, to_ns, data)
            return
        while start == _SLICE_RECORD:
            fields, crc_field = stream.read(_SLICE.size), stream.read(CRC.size)
            from_ns, to_ns, slice_size = _SLICE.unpack(fields)
            data = stream.read(min(slice_size, size))
            if crc_field != CRC.pack(zlib.crc32(data, zlib.crc32(fields))):
                break
            yield Slice(from_ns, to_ns, data)
            size -= len(start + fields + crc_field) + slice_size
            if size == 0:
                return
            start = stream.read(RECORD.size) if size > 0 else b""
        raise ValueError("a slice fails its checksum")
    except (struct.error, zstandard.ZstdError) as error:
        raise ValueError(error) from None


def contents(times: tuple[int, int], channels: bytes) -> bytes:
    """The body of a `CONTENTS` record. Its CRC also vouches for the chunk's first and last time."""
    return CRC.pack(zlib.crc32(struct.pack("<QQ", *times) + channels)) + channels
