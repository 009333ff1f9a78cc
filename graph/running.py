"""Reaches the graphs that this user is running on this machine."""

from collections.abc import Iterator
from contextlib import suppress

from graph import control
from graph.bus import sockets, wire
from schemas.message import Message


def drivers() -> Iterator[tuple[int, control.Channel]]:
    """The process id of each run, and a channel to it."""
    for address in sorted(sockets.listening()):
        if "/" not in address:
            with suppress(ConnectionError):
                yield int(address.partition("-")[0]), control.Channel(sockets.connect(address))


def tell(target: str, message: Message) -> int:
    """Sends `message` to `actor.input` in every run that wires it to `requests`, and returns how many."""
    taken = 0
    for _, channel in drivers():
        channel.send(control.Request(target, wire.encode(message)))
        taken += isinstance(channel.receive(), control.Ready)
    return taken
