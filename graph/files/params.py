"""Turns written values into an actor's parameters."""

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from graph import classes
from graph.actor import Actor, parameters
from graph.plan import ActorPlan
from schemas import documents
from schemas.documents import Node
from schemas.errors import InputError, suggest

Change = Callable[[str], object]


def written(value: Any, where: str) -> Node:
    """A value from the command line or from Python, as if a file had given it."""
    if isinstance(value, Path):
        value = str(value)
    if isinstance(value, str) and not value.startswith(("[", "{")) and value != "null":
        return Node(value, where)
    if not isinstance(value, str):
        value = json.dumps(value, ensure_ascii=False, default=partial(_plain, where=where))
    return documents.parse(value, where)


def _plain(value: Any, where: str) -> Any:
    """What stands in a file for a class, a path, or numpy's numbers and arrays."""
    if isinstance(value, type):
        return classes.name_of(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InputError(f"{where}: cannot take a {type(value).__name__}. Give numbers, text, lists and dicts.")


def setting(target: str, value: Any, actors: list[str]) -> tuple[str, str, Node]:
    """The actor, parameter and value of one `--set`."""
    actor, _, key = target.partition(".")
    if actor not in actors:
        raise InputError(f'--set {target}: there is no actor "{actor}". {suggest(actor, actors)}')
    return actor, key, written(value, f"--set {target}")


def convert(name: str, cls: type[Actor], nodes: dict[str, Node]) -> dict[str, Any]:
    """The values in `nodes` as plain data, checked against their types, with paths made absolute."""
    kinds = parameters(cls)
    values = {}
    for key, node in nodes.items():
        if key not in kinds:
            raise node.key_error(f'"{name}" has no parameter "{key}". {suggest(key, kinds)}')
        value = msgspec.to_builtins(documents.convert(node, kinds[key], f'"{name}.{key}"'))
        if kind := _role(kinds[key]):
            value = _each_path(value, partial(_absolute, node=node, kind=kind))
        values[key] = value
    return values


def _role(kind: Any) -> str | None:
    """For a parameter that holds paths: "file", "folder" or "destination"."""
    extras = [part.extra or {} for part in _parts(kind) if isinstance(part, inspect.Metadata)]
    return next((extra["role"] for extra in extras if "role" in extra), None)


def is_list(kind: Any) -> bool:
    """Whether a parameter takes several values."""
    return any(isinstance(part, inspect.CollectionType | inspect.TupleType) for part in _parts(kind))


def _parts(kind: Any) -> list[inspect.Type]:
    """The type, and those inside its annotations, unions and lists."""
    parts = [inspect.type_info(kind)]
    for part in parts:
        match part:
            case inspect.Metadata(type=inner) | inspect.CollectionType(item_type=inner):
                parts.append(inner)
            case inspect.UnionType():
                parts += part.types
    return parts


def paths(actor: ActorPlan, wanted: str) -> list[str]:
    """The values of the actor's parameters that have the role that is wanted."""
    found: list[str] = []
    change_paths(classes.find(actor.use), dict(actor.params), wanted, found.append)
    return found


def change_paths(cls: type[Actor], values: dict[str, Any], wanted: str, change: Change) -> None:
    """Applies `change` to each path in `values`, for the parameters of `cls` that have that role."""
    for key, kind in parameters(cls).items():
        if key in values and _role(kind) == wanted:
            values[key] = _each_path(values[key], change)


def _each_path(value: Any, change: Change) -> Any:
    """Applies `change` to a path or to each of a list, unless it is empty."""
    if isinstance(value, list | tuple):
        return [_each_path(item, change) for item in value]
    return change(value) if value else value


def _absolute(text: str, node: Node, kind: str) -> str:
    def resolved(name: str) -> Path:
        expanded = os.path.expanduser(name)  # noqa: PTH111 (Path's own raises for "~nobody-here".)
        return (node.folder / expanded).absolute()

    if kind == "destination":
        return str(resolved(text))
    name = text if resolved(text).exists() else text.rpartition("@")[0] or text
    if resolved(name).exists() and resolved(name).is_dir() == (kind == "folder"):
        return str(resolved(name)) + text.removeprefix(name)
    if Path(name).suffix or "/" in name or kind == "folder":
        if resolved(name).exists():
            raise node.error(f'"{name}" is not a {kind}.')
        beside = [str(Path(name).with_name(path.name)) for path in resolved(name).parent.glob("*")]
        hint = suggest(name, beside)
        raise node.error(f'the {kind} "{name}" does not exist.' + (f" {hint}" if hint.endswith("?") else ""))
    return text
