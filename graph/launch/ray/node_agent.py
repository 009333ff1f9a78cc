"""The Ray actor that a run keeps on each machine: it takes in files, fetches models, and runs the relay."""

import asyncio
import threading
from collections.abc import Callable
from typing import Any

import msgspec

from graph.clocks.pollers import monotonic_ns
from graph.launch import prepare, upload
from graph.launch.ray import workers
from graph.launch.ray.services import temporary_folder
from graph.links.relay import Relay, Route
from graph.plan import Plan
from graph.versions import versions
from schemas.errors import InputError, RunError


class NodeAgent:
    """Plans reach it as msgpack, so that Ray pickles none of their classes."""

    def __init__(self) -> None:
        self._folder = temporary_folder()
        self._root = self._folder.__enter__()  # It is removed when this process ends, however that is.
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def describe(self) -> tuple[dict[str, str], str]:
        """Its versions, and the folder for the user's files."""
        return versions(), self._root

    def unpack(self, path: str, piece: bytes) -> None:
        upload.unpack(self._root, path, piece)

    def fetch(self, plan: bytes, actors: list[str]) -> dict[str, str] | Exception:
        """The hashes of the actors' models. An error is returned, so that Ray does not wrap it."""
        try:
            return prepare.fetch(msgspec.msgpack.decode(plan, type=Plan), actors)
        except (InputError, RunError) as error:
            return error

    def listen(self, plan: bytes, address: str, ip: str) -> Route:
        """The secret key is made here and never leaves this process."""
        self._relay = self._in_loop(lambda: Relay(msgspec.msgpack.decode(plan, type=Plan), address, ip))
        return self._relay.route

    def set_routes(self, routes: dict[str, Route | None]) -> None:
        self._in_loop(lambda: self._relay.set_routes(routes))

    def read_clock_ns(self) -> int:
        return monotonic_ns()

    def kill(self, pid: int) -> None:
        workers.kill(pid)

    def _in_loop(self, call: Callable[[], Any]) -> Any:
        async def work() -> Any:
            return call()

        return asyncio.run_coroutine_threadsafe(work(), self._loop).result()
