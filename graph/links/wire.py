"""A packet is the msgpack array [envelope, payload], on links and in logs alike."""

import struct
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import msgspec
import xxhash

from schemas.message import Envelope, Message

PAIR = b"\x92"  # How msgpack begins an array of two.
MAX_MESSAGE_BYTES = 256 << 20  # It bounds what a damaged log or another machine can make us allocate.

Buffer = bytes | memoryview
Received = tuple[Envelope, Any]


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):  # numpy's numbers and arrays.
        return value.tolist()
    raise TypeError(f"A message cannot hold a {type(value).__name__}.")


encode = msgspec.msgpack.Encoder(enc_hook=_plain).encode


@cache
def decoder(kind: Any) -> Callable[[Buffer], Received]:
    """Decodes a packet into its envelope and a `kind`."""
    return msgspec.msgpack.Decoder(tuple[Envelope, kind]).decode


@cache
def bulk_field(kind: type[Message]) -> str | None:
    """The name of the type's last field, if that is bulk data."""
    fields = msgspec.structs.fields(kind)
    return fields[-1].name if fields and fields[-1].type is memoryview else None


def encode_up_to_bulk(message: Message, field: str, size: int) -> bytes:
    """What `encode` would give before the `size` bytes of `field`, which it then need not copy."""
    stub = encode(msgspec.structs.replace(message, **{field: b"\0"}))[:-3]
    if size < 1 << 8:
        return stub + struct.pack(">BB", 0xC4, size)
    return stub + (struct.pack(">BH", 0xC5, size) if size < 1 << 16 else struct.pack(">BI", 0xC6, size))


class PortHash:
    """One port's part of the digest: the time and encoded payload of each message."""

    def __init__(self) -> None:
        self._hash = xxhash.xxh3_128()
        self.used = False

    def add(self, sent_ns: int, payload: Buffer, rest: Buffer = b"") -> None:
        """Adds a message, whose payload may come in two parts."""
        self.used = True
        self._hash.update(sent_ns.to_bytes(8))
        self._hash.update(payload)
        if rest:
            self._hash.update(rest)

    def hex(self) -> str:
        return self._hash.hexdigest()


def digest(port_hashes: Iterable[tuple[str, str]]) -> str:
    """A run's digest, from each port's name and hash."""
    return xxhash.xxh3_128_hexdigest(encode(sorted(port_hashes)))
