"""One group's process: a thread for each of its loops."""

import contextlib
import gc
import io
import os
import sys
import threading

from graph.runtime import control
from graph.runtime.loop import Loop
from graph.runtime.outbox import Outbox


def kill(pid: int) -> None:
    """Ends a worker on this machine, even one that hangs."""
    import psutil  # A robot's own computer lacks it, and imports this module for --help.

    with contextlib.suppress(psutil.NoSuchProcess):
        psutil.Process(pid).kill()


class Worker:
    """The Ray actor."""

    def serve(self, address: str, loops: list[str], incarnation: int, folder: str) -> None:
        """Runs the loops, in the working directory `folder`, until the driver at `address` stops them."""
        os.chdir(folder)
        gc.freeze()  # Or each full collection would hold the actors while it looks at all of Ray.
        served = [Loop(address, name, incarnation) for name in loops]
        threads = [threading.Thread(target=loop.serve, args=(_forward_output,)) for loop in served]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()


def _forward_output(loop: Loop) -> None:
    sys.stdout, sys.stderr = _Forward(loop.outbox, error=False), _Forward(loop.outbox, error=True)


class _Forward(io.TextIOBase):
    """Shows what an actor prints on the user's terminal."""

    def __init__(self, outbox: Outbox, error: bool) -> None:
        self._outbox, self._error = outbox, error

    def write(self, text: str) -> int:
        self._outbox.post(control.Printed(text, self._error))
        return len(text)
