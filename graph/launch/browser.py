"""Tells the user where a run's page is, and opens it where there is a display."""

import hashlib
import os
import subprocess
import sys
from urllib.parse import urljoin

from graph.launch import qr
from graph.processes import DETACHED

WARNING = (
    "El navegador avisará que no conoce el certificado, hecho por esta computadora: elige continuar.\n"
    "The browser will warn that it does not know the certificate, which this computer made: choose to go on."
)
FAST_NOTE = (
    "Con --fast solo mira, y se cierra al terminar. / With --fast it only watches, and closes at the end."
)


def has_display() -> bool:
    """Whether a browser could be shown to the user."""
    if sys.platform != "linux":
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def ticket(address: str) -> str:
    """Stands for `address` on a browser's command line, which other users can read. It works once."""
    return urljoin(address, f"/{hashlib.sha256(address.encode()).hexdigest()}")


def announce(addresses: str, browse: bool = True, is_fast: bool = False) -> None:
    """Prints the page's addresses, with a QR code for one on the network. `browse` opens the first.

    A run that `is_fast` opens no browser, because it may be over before the page has loaded.
    """
    address, *others = addresses.split()
    print(f"Consola / console: {address}", *([FAST_NOTE] if is_fast else []), "", sep="\n", flush=True)
    for each in (address, *others):
        if each.startswith("https:"):
            print(f"{qr.text(each)}\nTeléfono / phone: {each}\n{WARNING}\n", flush=True)
    if browse and not is_fast and has_display():
        # Detached, so that Ctrl-C leaves the user's browser open.
        quiet = subprocess.DEVNULL
        command = [sys.executable, "-m", "webbrowser", "-t", ticket(address)]
        subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, **DETACHED)
