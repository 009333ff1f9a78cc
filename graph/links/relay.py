"""Carries edges and control channels between machines, over CurveZMQ.

A loop only ever sees local sockets. Each machine's relay listens at the addresses of the loops, and the
driver, that are elsewhere, and opens a stream to their machine's relay for each connection. A stream has a
TCP connection of its own, so a picture never delays a command, and a window of unacknowledged messages, so a
full queue holds back its sender as it does on one machine. Nothing is sent twice: a stream that breaks
stays broken, and its sender offers a new one.
"""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from typing import Any

import msgspec
import zmq
import zmq.asyncio
from zmq.auth.asyncio import AsyncioAuthenticator

from graph.links import sockets, wire
from graph.links.link import INLINE_BYTES, Receiver
from graph.links.transport import new_fanout, receive_offer
from graph.plan import Plan

DRIVER = ""
"""In place of a loop's name."""

WINDOW = {"lossless": 128, "latest": 12}
"""Messages under way. At 50 Hz, 12 last for a round trip of 240 ms; then old ones give way to new."""

HEARTBEAT_MS, SILENCE_MS = 250, 2500  # A little longer than the driver waits for a silent machine.
RETRY_S = 0.001  # Between tries to put a message in a reader's full queue.
READ_BYTES = 1 << 18  # About a socket's whole buffer.
BROKEN = zmq.EVENT_DISCONNECTED | zmq.EVENT_CLOSED  # Either ends a stream for good.

OPEN, DATA, ACK, CLOSE = b"o", b"d", b"a", b"c"  # The first frame of each ZeroMQ message.

Sink = Callable[[bytes], Awaitable[None]]


class Route(msgspec.Struct, frozen=True):
    """How to reach a machine's relay."""

    endpoint: str
    public_key: bytes


class Relay:
    """All its methods are for one asyncio loop."""

    def __init__(self, plan: Plan, address: str, ip: str) -> None:
        self._plan, self._address = plan, address
        self._routes: dict[str, Route] = {}
        self._listeners: dict[str, socket.socket] = {}
        self._tasks: dict[asyncio.Task[None], Route | None] = {}
        self._streams: dict[bytes, tuple[asyncio.Queue[bytes], asyncio.Task[None]]] = {}
        self._context = zmq.asyncio.Context()
        public_key, self._secret_key = zmq.curve_keypair()
        self._authenticator = AsyncioAuthenticator(self._context)
        self._authenticator.configure_curve_callback(credentials_provider=self)
        self._authenticator.start()
        self._router = self._socket(zmq.ROUTER)
        self._router.curve_server, self._router.curve_secretkey = True, self._secret_key
        self._router.bind(f"tcp://{ip}:*")
        self.route = Route(self._router.last_endpoint.decode(), public_key)  # type: ignore[union-attr]
        self._spawn(self._serve(), None)

    def callback(self, domain: str, key: bytes) -> bool:
        """Whether a peer's key is let in. The authenticator calls it by this name."""
        return any(key == route.public_key for route in self._routes.values())

    def set_routes(self, routes: dict[str, Route | None]) -> None:
        """`routes` has the relay of each loop elsewhere, or None while its machine is lost."""
        self._routes = {name: route for name, route in routes.items() if route}
        for task, route in list(self._tasks.items()):
            if route and route not in self._routes.values():
                task.cancel()
        for name in routes.keys() - self._listeners.keys():
            listener = self._listeners[name] = sockets.listen(self._address_of(name))
            asyncio.get_running_loop().add_reader(listener, self._accept, name)

    def _address_of(self, name: str) -> str:
        return self._address if name == DRIVER else sockets.address_of(name, self._address)

    def _socket(self, kind: int) -> zmq.asyncio.Socket:
        made = self._context.socket(kind)
        made.linger, made.reconnect_ivl, made.sndhwm = 200, -1, 0
        made.maxmsgsize = wire.MAX_MESSAGE_BYTES + INLINE_BYTES
        made.heartbeat_ivl, made.heartbeat_timeout = HEARTBEAT_MS, SILENCE_MS
        made.connect_timeout = made.handshake_ivl = 2 * SILENCE_MS
        return made

    def _spawn(self, work: Coroutine[Any, Any, None], route: Route | None) -> "asyncio.Task[None]":
        task = asyncio.ensure_future(work)
        self._tasks[task] = route
        task.add_done_callback(self._tasks.pop)
        return task

    # The end that opens a stream.

    def _accept(self, name: str) -> None:
        if connection := sockets.accept(self._listeners[name]):
            if route := self._routes.get(name):
                self._spawn(self._open(connection, name, route), route)
                return
            with connection, contextlib.suppress(ConnectionError):
                if name != DRIVER:
                    receive_offer(connection).close()

    async def _open(self, connection: socket.socket, name: str, route: Route) -> None:
        with contextlib.ExitStack() as stack:
            stack.enter_context(connection)
            if name == DRIVER:
                edge, window, source = None, WINDOW["lossless"], _chunks(connection)
            else:
                receiver = stack.enter_context(contextlib.closing(receive_offer(connection)))
                edge, window, source = receiver.edge, WINDOW[self._queue(receiver.edge)], _packets(receiver)
            dealer = stack.enter_context(self._socket(zmq.DEALER))
            dealer.curve_serverkey = route.public_key
            dealer.curve_publickey, dealer.curve_secretkey = self.route.public_key, self._secret_key
            monitor = stack.enter_context(dealer.get_monitor_socket(BROKEN))
            stack.callback(dealer.disable_monitor)  # An event that nobody can read would block ZeroMQ.
            dealer.connect(route.endpoint)
            credit = asyncio.Semaphore(window)

            async def forward() -> None:
                await dealer.send_multipart((OPEN, wire.encode(edge)))
                await credit.acquire()  # Before reading, so that a `latest` edge keeps its newest.
                async for data in source:
                    await dealer.send_multipart((DATA, data))
                    await credit.acquire()
                await dealer.send_multipart((CLOSE, b""))

            async def listen() -> None:
                while (frames := await dealer.recv_multipart())[0] != CLOSE:
                    if frames[0] == ACK:
                        credit.release()
                    else:
                        await asyncio.get_running_loop().sock_sendall(connection, frames[1])

            await _first_of(forward(), listen(), monitor.recv_multipart())

    # The end that is opened.

    async def _serve(self) -> None:
        while True:
            match await self._router.recv_multipart():
                case [peer, b"o", edge] if peer not in self._streams:
                    queue: asyncio.Queue[bytes] = asyncio.Queue()
                    self._streams[peer] = queue, self._spawn(self._deliver(peer, edge, queue), None)
                case [peer, b"d", data] if data and peer in self._streams and self._has_room(peer):
                    self._streams[peer][0].put_nowait(data)
                case [peer, *_] if peer in self._streams:  # A close, or something malformed.
                    self._streams[peer][0].put_nowait(b"")
                case [peer, *_]:
                    await self._router.send_multipart((peer, CLOSE))

    def _has_room(self, peer: bytes) -> bool:
        return self._streams[peer][0].qsize() <= max(WINDOW.values())

    async def _deliver(self, peer: bytes, opening: bytes, queue: "asyncio.Queue[bytes]") -> None:
        async def drain(sink: Sink) -> None:
            while data := await queue.get():
                await sink(data)
                await self._router.send_multipart((peer, ACK))

        async def answer(connection: socket.socket) -> None:
            async for data in _chunks(connection):
                await self._router.send_multipart((peer, DATA, data))

        with contextlib.suppress(OSError, ValueError, IndexError), contextlib.ExitStack() as stack:
            edge = msgspec.msgpack.decode(opening, type=int | None)
            name = DRIVER if edge is None else self._plan.actors[self._plan.edges[edge].reader].loop
            connection = stack.enter_context(sockets.connect(self._address_of(name)))
            if edge is None:
                write = asyncio.get_running_loop().sock_sendall
                await _first_of(answer(connection), drain(lambda data: write(connection, data)))
            else:
                await drain(self._edge_sink(edge, connection, stack))
        del self._streams[peer]
        await self._router.send_multipart((peer, CLOSE))

    def _edge_sink(self, edge: int, reader: socket.socket, stack: contextlib.ExitStack) -> Sink:
        fanout = new_fanout()
        link = fanout.add(self._queue(edge), lambda _: False)
        stack.callback(link.close)
        link.offer(reader, edge)

        def send(data: bytes) -> bool:
            if data[:1] != wire.PAIR:
                return link.promise(msgspec.msgpack.decode(data, type=int))
            return fanout.put_large(b"", data) if len(data) > INLINE_BYTES else link.put(data)

        async def sink(data: bytes) -> None:
            if data[:1] == wire.PAIR:
                wire.decoder(dict[str, msgspec.Raw])(data)  # A bad packet ends the stream, not its reader.
            while not send(data):
                if link.broken:
                    raise ConnectionResetError
                await asyncio.sleep(RETRY_S)

        return sink

    def _queue(self, edge: int) -> Any:
        return "lossless" if self._plan.logical else self._plan.edges[edge].queue


async def _first_of(*works: Awaitable[Any]) -> None:
    """Runs `works` until one ends, by an error too."""
    tasks = [asyncio.ensure_future(work) for work in works]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


async def _chunks(connection: socket.socket) -> AsyncIterator[bytes]:
    connection.setblocking(False)
    while data := await asyncio.get_running_loop().sock_recv(connection, READ_BYTES):
        yield data


async def _packets(receiver: Receiver) -> AsyncIterator[bytes]:
    """What the sender puts on its link, packets and promises, until it is gone."""
    loop, promised_ns = asyncio.get_running_loop(), 0
    with contextlib.suppress(EOFError):
        while True:
            if packets := receiver.receive(bytes):
                for packet in packets:
                    yield packet
            elif receiver.promise_ns > promised_ns:
                promised_ns = receiver.promise_ns
                yield wire.encode(promised_ns)
            else:
                readable = asyncio.Event()
                loop.add_reader(receiver.fd, readable.set)
                try:
                    await readable.wait()
                finally:
                    loop.remove_reader(receiver.fd)
