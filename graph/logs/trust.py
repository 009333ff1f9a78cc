"""A log is data. It may name our own classes; any other comes only from a graph file that the user gives."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from graph import classes
from graph.actor import Actor
from graph.files import format
from graph.plan import REQUESTS, Plan, owner
from schemas.errors import InputError
from schemas.message import Message


def actor_class(reference: str) -> type[Actor] | None:
    return _ours(reference, Actor)


def message_class(reference: str) -> type[Message] | None:
    return _ours(reference, Message)


def check_names(plan: Plan, path: Path) -> None:
    """Names become file names and terminal text, and the plan's parts must agree."""
    named = {*plan.watched(), *(edge.port for edge in plan.edges)}
    if (
        not all(re.fullmatch(r"[\w-]+", name) for name in plan.actors)
        or not all(re.fullmatch(r"[\w-]+(\.[\w-]+)+", port) for port in plan.ports)
        or not {owner(port) for port in plan.ports} <= {*plan.actors, REQUESTS}
        or not {edge.reader for edge in plan.edges} <= plan.actors.keys()
        or not named <= plan.ports.keys()
    ):
        raise InputError(f"{path} is damaged: its graph is not a valid one.")


@cache
def _ours(reference: str, base: type) -> Any:
    if not re.fullmatch(r"[a-z]\w*(\.[a-z]\w*)*:\w+", reference) or classes.is_file(reference):
        return None
    if re.split(r"[.:]", reference)[0] not in format.packages():
        return None
    try:
        found = classes.find(reference)
    except InputError:
        return None
    return found if isinstance(found, type) and issubclass(found, base) else None
