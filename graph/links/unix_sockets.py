"""`graph.links.sockets` for Linux: Unix sockets.

The addresses are in the abstract namespace, so nothing is left on disk, and both ends check that the
other belongs to the same user.
"""

import os
import socket
import struct
import sys
from pathlib import Path

assert sys.platform == "linux"

PREFIX = f"milpies/{os.getuid()}/"


def listen(address: str) -> socket.socket:
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(f"\0{PREFIX}{address}")
    listener.listen(socket.SOMAXCONN)
    return listener


def connect(address: str) -> socket.socket:
    """Raises `ConnectionError` unless a process of this user's listens at `address`."""
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(f"\0{PREFIX}{address}")
        if not _is_ours(connection):
            raise ConnectionRefusedError(f"{address} belongs to another user")
    except OSError:
        connection.close()
        raise
    return connection


def accept(listener: socket.socket) -> socket.socket | None:
    """The next connection, or None if it came from another user."""
    connection, _ = listener.accept()
    if _is_ours(connection):
        return connection
    connection.close()
    return None


def listening() -> set[str]:
    """The addresses of this user's that are in use."""
    lines = Path("/proc/net/unix").read_text("utf-8", "replace").splitlines()
    return {address for line in lines if (address := line.partition(f" @{PREFIX}")[2])}


def _is_ours(connection: socket.socket) -> bool:
    _, uid, _ = struct.unpack("3i", connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12))
    return uid == os.getuid()
