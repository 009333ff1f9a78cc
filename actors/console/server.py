"""Serves the page, and keeps each open one up to date at the pace that it can take."""

import asyncio
import contextlib
import math
import struct
import tempfile
import time
from collections import deque
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import msgspec
from websockets import CloseCode, ConnectionClosed
from websockets.asyncio.server import ServerConnection

from actors.console.addresses import Listener
from actors.console.authentication import Authenticator, Handler
from actors.console.media import MediaDecoder
from actors.console.protocol import Backend, PageEvent, Update
from actors.console.regions import Regions
from actors.language.vocabulary import Vocabulary
from schemas.message import SECOND_NS
from schemas.phrase import Phrase
from schemas.stop import PAGE_FROZEN_S

if TYPE_CHECKING:
    from viser import CameraHandle, ClientHandle

    from actors.console.scene import View3d

UPDATE_S = 0.05  # Twenty updates a second look smooth.
BUSY_UPDATE_S = 0.2  # A busy computer has better things to do.
REMEMBERED_EVENTS = 10_000  # Far more than a page sends between losing its connection and noticing that.
EYE_M, AIM_M, FIELD_RAD = (-0.55, -0.8, 0.62), (0.12, 0.1, 0.08), 1.0  # From behind the robot's right.
LOWEST_EYE_M = 0.06
CLOSED_FOR_GOOD = 4000  # The run is over, so the page need not try again.

CLOSED = Phrase(
    "se cerró o recargó la página que dio la orden", "the page that gave the order was closed or reloaded"
)
CUT_OFF = Phrase(
    "la página que dio la orden perdió la conexión", "the page that gave the order lost its connection"
)
SILENT = Phrase(
    "la página que dio la orden dejó de responder", "the page that gave the order stopped answering"
)


class _Page:
    """One connection of a page."""

    def __init__(self, connection: ServerConnection) -> None:
        self.connection, self.key = connection, _key(connection)
        self.views = asyncio.Queue[str](1)  # Its answer to the last update.
        self.unacknowledged: list[str] = []


class PageServer:
    """Runs in viser's event loop. It sends each page the regions that have changed."""

    def __init__(self, listeners: list[Listener], backend: Backend, words: Vocabulary, first: bool) -> None:
        self._backend, self._state, self._regions = backend, backend.state, Regions(backend.state, words)
        self._pages: dict[str, _Page] = {}
        self._handled: deque[str] = deque(maxlen=REMEMBERED_EVENTS)
        self._advanced_s = 0.0
        self._scene: asyncio.Future[View3d] | None = None
        files = self._regions.files(next((each.address for each in listeners if each.tls), ""))
        files["attempts.csv"] = "text/csv; charset=utf-8", self._attempts
        handlers: dict[str, Handler] = {"socket": self._serve, "media": self._take_media}
        self._authenticator = Authenticator(listeners, files, handlers, first)
        self._server = self._authenticator.open()
        self._server.gui.configure_theme(show_logo=False, show_share_button=False)
        camera = self._server.initial_camera
        camera.position, camera.look_at, camera.fov = EYE_M, AIM_M, FIELD_RAD
        self._server.on_client_connect(_keep_above_floor)

    def close(self) -> None:
        async def say_goodbye() -> None:
            await asyncio.gather(*(page.connection.close(CLOSED_FOR_GOOD) for page in self._pages.values()))

        asyncio.run_coroutine_threadsafe(say_goodbye(), self._server.get_event_loop()).result()
        self._server.stop()

    async def _serve(self, connection: ServerConnection) -> None:
        page = _Page(connection)
        self._pages[page.key] = page
        self._backend.page_present(page.key)
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(self._listen(page))
                tasks.create_task(self._update(page))
        except* ConnectionClosed:
            pass
        finally:
            cause = CLOSED if connection.close_code == CloseCode.GOING_AWAY else CUT_OFF
            if self._report_absent(page, cause):
                del self._pages[page.key]

    def _report_absent(self, page: _Page, cause: Phrase) -> bool:
        """False if the page has connected again meanwhile."""
        if is_current := self._pages.get(page.key) is page:
            self._backend.page_absent(page.key, cause)
        return is_current

    async def _listen(self, page: _Page) -> None:
        while True:
            data = await page.connection.recv()
            with contextlib.suppress(ValueError, asyncio.QueueFull):  # No page of ours causes these.
                if (event := msgspec.json.decode(data, type=PageEvent)).do == "seen":
                    page.views.put_nowait(event.value)
                    continue
                page.unacknowledged.append(event.id)
                if not event.id or event.id not in self._handled:
                    self._handled.append(event.id)
                    self._backend.handle_event(page.key, event)

    async def _take_media(self, connection: ServerConnection) -> None:
        """Each picture is answered, so that the page sends no more of them than can be taken."""
        decoder, page = MediaDecoder(), _key(connection)
        with contextlib.suppress(ConnectionClosed):
            while True:
                data = await connection.recv(decode=False)
                with contextlib.suppress(ValueError, struct.error):
                    for media, at_s in decoder.decode(data):
                        self._backend.handle_media(page, media, at_s)
                    if decoder.takes_pictures:
                        await connection.send("")

    async def _update(self, page: _Page) -> None:
        """Each update waits for the answer to the last, so a slow page skips some and none pile up."""
        shown: dict[str, str] = {}
        sending = None
        while True:
            views = await self._answer(page)
            if sending:
                await sending
            period_s = BUSY_UPDATE_S if self._state.load == "busy" else UPDATE_S
            await asyncio.sleep(period_s - time.monotonic() % period_s)
            self._advance()
            changes = {
                key: text for key, text in self._regions.render(views.split()) if shown.get(key) != text
            }
            shown |= changes
            update = Update(self._state.now_ns / SECOND_NS, page.unacknowledged, changes)
            page.unacknowledged = []
            # It is not awaited here, so that a full socket hides no silence.
            sending = asyncio.ensure_future(_send(page.connection, update))

    async def _answer(self, page: _Page) -> str:
        """A page that is slow to answer keeps its connection, but not its running order."""
        with contextlib.suppress(TimeoutError):
            return await asyncio.wait_for(page.views.get(), PAGE_FROZEN_S)
        self._report_absent(page, SILENT)
        views = await page.views.get()
        self._backend.page_present(page.key)
        return views

    def _advance(self) -> None:
        """Brings the view state and the 3D view up to date, once an update however many pages there are."""
        if time.monotonic() - self._advanced_s > UPDATE_S / 2:
            self._advanced_s = time.monotonic()
            self._backend.advance()
            if self._authenticator.viewers:
                self._scene = self._scene or asyncio.ensure_future(asyncio.to_thread(self._build_scene))
                if self._scene.done():
                    self._scene.result().update()

    def _build_scene(self) -> "View3d":
        """Its imports take longer than all the rest, so the page does not wait for them."""
        from actors.console.scene import View3d

        return View3d(self._server, self._state)

    def _attempts(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            self._backend.write_attempts(path := Path(folder, "attempts.csv"))
            return path.read_bytes()


async def _send(connection: ServerConnection, update: Update) -> None:
    with contextlib.suppress(ConnectionClosed):  # Listening notices that too.
        await connection.send(msgspec.json.encode(update), text=True)


def _key(connection: ServerConnection) -> str:
    """A page names itself in the query of each socket that it opens."""
    assert connection.request
    return urlsplit(connection.request.path).query or str(connection.id)


async def _keep_above_floor(client: "ClientHandle") -> None:
    """A viewer's first reports, from before it has taken `EYE_M`, are in another frame and do not count."""
    is_placed = False

    @client.camera.on_update
    async def lift(camera: "CameraHandle") -> None:
        nonlocal is_placed
        is_placed = is_placed or math.dist(camera.position, EYE_M) < LOWEST_EYE_M
        if is_placed and camera.position[2] < LOWEST_EYE_M:
            x_m, y_m, _ = camera.position
            with client.atomic():
                camera.position, camera.look_at = (x_m, y_m, 2 * LOWEST_EYE_M), AIM_M
