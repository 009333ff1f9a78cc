"""`graph.links.sockets` for any system: TCP on loopback.

Other users can reach a loopback port too. So each listener keeps its port and a secret in a file of the
user's own, and takes only connections that begin with the secret.
"""

import hmac
import os
import secrets
import socket
import threading
from collections import deque
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

import msgspec
import platformdirs
import psutil

LOOPBACK = "127.0.0.1"
SECRET_BYTES = 32
GREETING_S = 5.0  # For a connection to be made, and to give the secret.


class _Entry(msgspec.Struct):
    """What a listener's file holds. Its process is named, since a killed one leaves the file behind."""

    port: int
    secret: bytes
    pid: int
    started_s: float


class _Listener(socket.socket):
    """Readable while a connection that gave the secret waits. Threads read it, so no stranger stalls us."""

    def __init__(self, address: str) -> None:
        readable, self._signal = socket.socketpair()
        super().__init__(fileno=readable.detach())
        self.greeted: deque[socket.socket] = deque()
        self._file, self._secret = _file(address), secrets.token_bytes(SECRET_BYTES)
        self._server = socket.create_server((LOOPBACK, 0), backlog=socket.SOMAXCONN)
        threading.Thread(target=self._serve, daemon=True).start()
        _, port = self._server.getsockname()
        entry = _Entry(port, self._secret, os.getpid(), psutil.Process().create_time())
        draft = self._file.with_name(f".{self._file.name}")
        draft.write_bytes(msgspec.msgpack.encode(entry))
        draft.replace(self._file)

    def close(self) -> None:
        with suppress(OSError):
            self._file.unlink()
        with suppress(OSError):
            self._server.shutdown(socket.SHUT_RDWR)  # On Linux, closing would not end `accept`.
        for each in (self._server, self._signal, *self.greeted):
            each.close()
        super().close()

    def _serve(self) -> None:
        with suppress(OSError):
            while True:
                with suppress(ConnectionAbortedError):
                    threading.Thread(target=self._greet, args=self._server.accept()[:1], daemon=True).start()

    def _greet(self, connection: socket.socket) -> None:
        with suppress(OSError):
            connection.settimeout(GREETING_S)
            if hmac.compare_digest(read_exactly(connection, SECRET_BYTES), self._secret):
                self.greeted.append(_tuned(connection))
                self._signal.send(b"\0")
                return
        connection.close()


def listen(address: str) -> socket.socket:
    """Also removes the files that killed runs have left."""
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    if "/" not in address:
        for file in _files():
            if not _live_entry(file):
                with suppress(OSError):
                    file.unlink()
    return _Listener(address)


def connect(address: str) -> socket.socket:
    """Raises `ConnectionError` unless a process of this user's listens at `address`."""
    if entry := _live_entry(_file(address)):
        with suppress(OSError):
            connection = socket.create_connection((LOOPBACK, entry.port), GREETING_S)
            connection.sendall(entry.secret)
            return _tuned(connection)
    raise ConnectionRefusedError(f"Nothing listens at {address}")


def accept(listener: socket.socket) -> socket.socket | None:
    """The next connection of this user's."""
    assert isinstance(listener, _Listener)
    return listener.greeted.popleft() if listener.recv(1) else None


def listening() -> set[str]:
    """The addresses of this user's that are in use."""
    return {unquote(file.name) for file in _files() if _live_entry(file)}


def read_exactly(connection: socket.socket, size: int) -> bytes:
    """Raises `ConnectionError` if the peer closes first."""
    data = b""
    while len(data) < size:
        if not (more := connection.recv(size - len(data))):
            raise ConnectionResetError
        data += more
    return data


def _tuned(connection: socket.socket) -> socket.socket:
    connection.settimeout(None)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def _folder() -> Path:
    return platformdirs.user_state_path("milpies") / "sockets"


def _file(address: str) -> Path:
    return _folder() / quote(address, safe="")


def _files() -> list[Path]:
    return list(_folder().glob("[!.]*"))


def _live_entry(file: Path) -> _Entry | None:
    with suppress(OSError, msgspec.DecodeError, psutil.Error):
        entry = msgspec.msgpack.decode(file.read_bytes(), type=_Entry)
        owner = psutil.Process(entry.pid)
        if owner.create_time() == entry.started_s and owner.status() != psutil.STATUS_ZOMBIE:
            return entry
    return None
