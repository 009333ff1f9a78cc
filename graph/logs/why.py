"""Follows a message's causes back through a log."""

from collections.abc import Iterator
from typing import Any

import msgspec

from graph.logs.reader import Log
from schemas.errors import InputError
from schemas.message import SECOND_NS, Envelope, MessageId

CLOCK_ERROR_NS = SECOND_NS // 10
"""A cause from another machine may bear a slightly later time than its effect."""

Cause = tuple[int, Envelope, Any]
"""How many causes back it lies, and a message with its envelope."""


def trace(log: Log, port: str, time_ns: int) -> Iterator[Cause]:
    """The last message on `port` at `time_ns`, then each of its causes followed by their own."""
    for envelope, packet in _backwards(log, port, time_ns):
        return _explain(log, envelope, packet, (port,), set())
    raise InputError(f'"{port}" had sent nothing by {time_ns / SECOND_NS:g} s.')


def _explain(
    log: Log, envelope: Envelope, packet: bytes, path: tuple[str, ...], seen: set[MessageId]
) -> Iterator[Cause]:
    yield len(path) - 1, *log.open(packet, log.kind(envelope.port))
    for cause in envelope.causes:
        port = cause[0]
        # Coming back to a port would go round a feedback loop, to the start of the run.
        if port in path or cause in seen or port not in log.plan.ports or log.plan.ports[port].withheld:
            continue
        seen.add(cause)
        for earlier, data in _backwards(log, port, envelope.sent_ns + CLOCK_ERROR_NS):
            if earlier.id == cause:
                yield from _explain(log, earlier, data, (*path, port), seen)
            if earlier.id <= cause:
                break


def _backwards(log: Log, port: str, time_ns: int) -> Iterator[tuple[Envelope, bytes]]:
    for chunk in log.chunks[::-1]:
        if log.may_hold(chunk, [port]):
            for _, _, packet in reversed(log.read(chunk, [port], (0, time_ns))):
                yield log.open(packet, msgspec.Raw)[0], packet
