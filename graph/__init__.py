"""The runtime: graph files, the actor contract, clocks, links, the launcher, logs and replay."""

from typing import TYPE_CHECKING, Any

from graph.actor import Actor, Destination, File, Folder, Output
from graph.api import read_log, run

if TYPE_CHECKING:
    from graph.session import Session

__all__ = ["Actor", "Destination", "File", "Folder", "Output", "Session", "read_log", "run"]


def __getattr__(name: str) -> Any:
    """`Session` brings in most of the runtime, which an actor's file and most commands do not need."""
    if name != "Session":
        raise AttributeError(f"module 'graph' has no attribute '{name}'")
    from graph.session import Session

    return Session
