"""How one user's processes on one host find each other, and are sure that the other end is that user's."""

import sys

import xxhash

from graph.links.link import PORTABLE

if sys.platform == "linux" and not PORTABLE:
    from graph.links.unix_sockets import accept, connect, listen, listening
else:
    from graph.links.tcp_sockets import accept, connect, listen, listening

__all__ = ["accept", "address_of", "connect", "listen", "listening"]


def address_of(loop: str, run: str) -> str:
    """The address of a loop in the run whose driver is at `run`."""
    return f"{run}/{xxhash.xxh3_64_hexdigest(loop.encode())}"  # A Unix socket's address has 107 bytes.
