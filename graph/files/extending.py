"""Reads a graph file over those that it extends.

The rules are those of `schemas.overlays`, with two more. A `use` that names another class and comes with
`inputs` replaces the inherited actor. And `null` as a parameter's value means None.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from graph import bundle
from schemas import overlays
from schemas.documents import Node
from schemas.errors import suggest

REPLACED_KEYS = ("params", "inputs", "one_of", "choose")
"""What a replaced actor loses. It keeps its group, placement and restart policy."""


@dataclass
class Layers:
    """The files that a graph was merged from, so that an error can name the line that caused it."""

    files: list[str] = field(default_factory=list)
    """The base first."""
    removed: dict[str, Node] = field(default_factory=dict)
    """The `null` that removed each actor."""
    inherited_inputs: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """Those that each actor had in the files beneath, and loses if it is replaced."""

    def read(self, path: Path, content: Node | None = None) -> Node:
        """The file at `path`, or `content` in its place, merged over its bases."""
        return overlays.read(path, "graph", bundle.graphs(), combine=self._merge, content=content)

    def height(self, node: Node) -> int:
        """How many files lie beneath the one that `node` was written in."""
        return self.files.index(node.file) if node.file in self.files else 0

    def _merge(self, base: Node, change: Node) -> Node:
        self.files = [*(self.files or [base.file]), change.file]
        inherited = base.child("actors").entries()
        for name, entry in change.child("actors").entries().items():
            if name in inherited and entry.is_null:
                self.removed[name] = entry
            elif name in inherited:
                self.inherited_inputs[name].update(inherited[name].child("inputs").entries())
                _make_way(inherited[name], entry)
            elif entry.is_null:
                raise entry.key_error(f'there is no actor "{name}" to remove. {suggest(name, inherited)}')
        return overlays.merge(base, change)


def _make_way(base: Node, change: Node) -> None:
    """Takes out of an inherited actor, or one of its choices, what `change` must not be merged with."""
    choices, inputs = base.child("one_of").entries(), change.child("inputs")
    classes = [_class_of(each) for each in (base, *choices.values())]
    if _class_of(change) and _class_of(change) not in classes and not inputs.is_empty:
        for key in REPLACED_KEYS:
            base.entries().pop(key, None)
    for key in ("params", "set", "inputs"):
        _keep_nulls(base.child(key), change.child(key))
    for name, choice in change.child("one_of").entries().items():
        if name in choices:
            _make_way(choices[name], choice)


def _keep_nulls(base: Node, change: Node) -> None:
    """With no key beneath it to remove, a `null` outlasts the merge."""
    for key, item in change.entries().items():
        if item.is_null:
            base.entries().pop(key, None)
        else:
            _keep_nulls(base.child(key), item)


def _class_of(entry: Node) -> str:
    """The entry's `use`, spelt so that two files which name one class agree."""
    use = entry.child("use")
    if not isinstance(use.value, str):
        return ""
    place, _, name = use.value.rpartition(":")
    return f"{(use.folder / place).resolve()}:{name}" if place.endswith(".py") else use.value
