"""Starts viser on our own sockets, behind a check of each request's token and origin.

viser has neither check, and no place to add one, so its call of `websockets.serve` is intercepted. That is
why its version is pinned, and why a viser that gets round the interception is never left to serve.
"""

import asyncio
import contextlib
import logging
import secrets
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from http import HTTPStatus
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

import rich
import viser
from websockets import Headers, Request, Response
from websockets.asyncio import server as sockets

from actors.console import viser_check
from actors.console.addresses import Listener
from actors.console.protocol import MAX_MESSAGE_BYTES
from graph.launch import browser

Handler = Callable[[sockets.ServerConnection], Awaitable[None]]
Files = dict[str, tuple[str, Callable[[], bytes]]]
"""By path under the token: a content type, and what makes the content."""

VIEWER = "viewer"
CLOSE_S = 0.2  # A page that does not answer must not hold up the end of a run.
REFUSAL = "Abre la dirección que mostró la terminal. / Open the address that the terminal showed.\n"

HEADERS = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer", "X-Content-Type-Options": "nosniff"}
CSP = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; form-action 'none'; base-uri 'none'"
VISER_CSP = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:; frame-ancestors 'self'"


class _UnsharedViser(viser.ViserServer):
    def request_share_url(self, verbose: bool = True) -> None:
        """Does nothing. viser's would open a tunnel to a host outside."""


class Authenticator:
    """Refuses any request without the token or from another origin, and routes the rest."""

    def __init__(
        self, listeners: list[Listener], files: Files, handlers: dict[str, Handler], first: bool
    ) -> None:
        """`handlers` take the WebSockets, by path under the token."""
        self._listeners, self._files, address = listeners, files, listeners[0].address
        self._root, self._handlers = urlsplit(address).path, handlers | {VIEWER: self._view}
        self.viewers = 0  # How many 3D views are open.
        self._ticket = urlsplit(browser.ticket(address)).path if first else ""
        """A path that leads to the token once, for the browser that the run opens."""

    def open(self) -> viser.ViserServer:
        """Starts viser on every listener. Raises `InputError` if its server could not be intercepted."""
        serve, intercepted = sockets.serve, threading.Event()

        @contextlib.asynccontextmanager
        async def guarded(
            visers: Handler, _host: str, _port: int, process_request: Any, **options: Any
        ) -> AsyncIterator[sockets.Server]:
            intercepted.set()
            self._visers_handler, self._visers_files = visers, process_request
            options |= {"max_size": MAX_MESSAGE_BYTES, "close_timeout": CLOSE_S, "server_header": None}
            async with contextlib.AsyncExitStack() as stack:
                for each in self._listeners:
                    answer = partial(self._answer, urlsplit(each.address).scheme)
                    server = serve(
                        self._connect, sock=each.socket, ssl=each.tls, process_request=answer, **options
                    )
                    serving = await stack.enter_async_context(server)
                yield serving

        rich.reconfigure(quiet=True)
        # A browser drops connections at any stage. Only a fault of our own is worth a word.
        logging.getLogger("websockets.server").addFilter(lambda line: line.msg == "connection handler failed")
        with mock.patch.object(sockets, "serve", guarded):
            # This address matters only if the interception fails: the default is every interface.
            server = _UnsharedViser(host="127.0.0.1", port=0, verbose=False)
        if not intercepted.is_set():
            server.stop()
            raise viser_check.refusal()
        return server

    async def _answer(
        self, scheme: str, connection: sockets.ServerConnection, request: Request
    ) -> Response | None:
        path, headers = urlsplit(request.path).path, request.headers
        own_origins = {f"{scheme}://{host}" for host in headers.get_all("Host")}
        if not own_origins.issuperset(headers.get_all("Origin")):
            return connection.respond(HTTPStatus.FORBIDDEN, REFUSAL)
        if self._ticket and _same(path, self._ticket):
            self._ticket, path = "", self._root.rstrip("/")  # It is redirected below.
        if not _same(f"{path}/"[: len(self._root)], self._root):
            return connection.respond(HTTPStatus.FORBIDDEN, REFUSAL)
        if f"{path}/" == self._root:
            return Response(HTTPStatus.SEE_OTHER, "See Other", Headers(HEADERS, Location=self._root))
        name = path[len(self._root) :]
        if name in self._handlers and headers.get_all("Upgrade"):
            return None
        if name == VIEWER:
            response = self._visers_files(connection, Request("/", Headers()))
            response.headers.update(HEADERS | {"Content-Security-Policy": VISER_CSP})
            return response
        if name not in self._files:
            return connection.respond(HTTPStatus.NOT_FOUND, REFUSAL)
        kind, make = self._files[name]
        body = await asyncio.to_thread(make)  # A long log's table takes seconds.
        about = {"Content-Type": kind, "Content-Length": str(len(body)), "Content-Security-Policy": CSP}
        return Response(HTTPStatus.OK, "OK", Headers(HEADERS | about | {"Connection": "close"}), body)

    async def _connect(self, connection: sockets.ServerConnection) -> None:
        assert connection.request
        await self._handlers[urlsplit(connection.request.path).path.removeprefix(self._root)](connection)

    async def _view(self, connection: sockets.ServerConnection) -> None:
        self.viewers += 1
        try:
            await self._visers_handler(connection)
        finally:
            self.viewers -= 1


def _same(a: str, b: str) -> bool:
    return secrets.compare_digest(a.encode(errors="replace"), b.encode())
