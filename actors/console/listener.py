"""Loads the console's server when the first browser connects."""

import contextlib
import select
import sys
import threading
from typing import TYPE_CHECKING

from actors.console import viser_check
from actors.console.addresses import Listener
from actors.console.protocol import Backend
from actors.language.vocabulary import Vocabulary
from schemas.errors import InputError

if TYPE_CHECKING:
    from actors.console.server import PageServer

POLL_S = 0.2  # How soon the thread that waits for a first page notices that the run has ended.


class LazyServer:
    """Imports and starts the server only when it is needed, since that is slow.

    `first` is false after a restart, when the ticket with which the run opened a browser is spent.
    """

    def __init__(self, listeners: list[Listener], backend: Backend, words: Vocabulary, first: bool) -> None:
        viser_check.check()
        self._listeners, self._closed = listeners, False
        self._lock = threading.Lock()
        self._server: PageServer | None = None
        threading.Thread(target=self._wait, args=(backend, words, first), daemon=True).start()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            if self._server:
                self._server.close()
            self._stop_listening()

    def _wait(self, backend: Backend, words: Vocabulary, first: bool) -> None:
        with contextlib.suppress(ValueError, OSError):  # The sockets were closed.
            while not select.select([each.socket for each in self._listeners], [], [], POLL_S)[0]:
                pass
        if not self._closed:
            from actors.console.server import PageServer

            with self._lock:
                try:
                    if not self._closed:
                        self._server = PageServer(self._listeners, backend, words, first)
                except InputError as error:
                    self._stop_listening()
                    print(error, file=sys.stderr)

    def _stop_listening(self) -> None:
        for listener in self._listeners:
            listener.socket.close()
