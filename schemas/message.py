"""What every message has in common, and the envelope that carries it."""

from typing import ClassVar, Literal

import msgspec

SECOND_NS = 1_000_000_000

Queue = Literal["latest", "lossless"]
MessageId = tuple[str, int, int]
"""The port, its actor's incarnation, and the sequence number."""


def to_ns(seconds: float) -> int:
    return round(seconds * SECOND_NS)


class Message(msgspec.Struct, frozen=True):
    """A read-only payload; a msgpack map on the wire. Units go in the field names.

    A last field of type `memoryview` is bulk data, such as pixels. It crosses processes in shared memory.
    """

    queue: ClassVar[Queue] = "lossless"
    """The queue policy of an input that reads this type, unless the graph file names another."""

    display: ClassVar[bool] = False
    """Telemetry, or news of the run itself. It is recorded, but left out of the digest."""

    retained: ClassVar[bool] = False
    """A state that holds until the next message, so a reader that restarts is given the last one."""

    personal: ClassVar[bool] = False
    """An operator's picture, voice or talk. When it is live, it is recorded only on request."""

    def describe(self) -> str:
        """One line for a person, as the terminal and `why` show it. An empty one is not shown."""
        fields = (f"{name}={_brief(getattr(self, name))}" for name in self.__struct_fields__)
        return f"{type(self).__name__}({', '.join(fields)})"


def _brief(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return f"<{len(value)} bytes>"
    if isinstance(value, list | tuple) and len(value) > 4:
        return f"<{len(value)} items>"
    return f"{value:.4g}" if isinstance(value, float) else repr(value)


class Envelope(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Who sent a message, when, and because of what. Times count from the run's first tick."""

    port: str
    incarnation: int
    sequence: int
    sent_ns: int
    sensed_ns: int
    causes: tuple[MessageId, ...]

    @property
    def id(self) -> MessageId:
        return self.port, self.incarnation, self.sequence

    def skips_after(self, earlier: "Envelope") -> bool:
        """Whether the same port sent other messages between `earlier` and this one."""
        return self.id[:2] == earlier.id[:2] and self.sequence > earlier.sequence + 1


class Done(Message, frozen=True):
    """The sender has nothing more to do."""

    display = True
