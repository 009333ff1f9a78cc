"""How a user's file overlays its default, so that it holds only what differs. Every kind of file does alike.

Mappings merge key by key, `null` removes a key, and any other value replaces the one beneath. A mapping
that is left empty, as when all its lines are commented out, changes nothing.
"""

from collections.abc import Callable, Mapping
from pathlib import Path

from schemas import documents, referred
from schemas.documents import Node
from schemas.errors import suggest

Merge = Callable[[Node, Node], Node]


def merge(base: Node, change: Node) -> Node:
    """`change` over `base`. Each value keeps the file and line that it came from."""
    if not isinstance(base.value, dict):
        return change
    if change.is_empty:
        return base
    if isinstance(change.value, dict):
        merged = dict(base.value)
        for key, item in change.value.items():
            if key in merged and item.is_null:
                del merged[key]
            else:
                merged[key] = merge(merged[key], item) if key in merged else item
        change.value = merged
    return change


def read(
    path: Path,
    noun: str,
    bundled: Mapping[str, Path],
    default: str | None = None,
    combine: Merge = merge,
    content: Node | None = None,
) -> Node:
    """The file over the one that its `extends` names, or else over `default`, and so on down.

    `extends` is one of `bundled`, a file beside it, or `null` for nothing. Errors call the file a `noun`.
    With `content`, that stands for the file, which need not exist.
    """

    def read_over_base(path: Path, above: tuple[Path, ...]) -> Node:
        node = content if content and not above else documents.read(path)
        if not isinstance(node.value, dict):
            return node
        extends = node.value.pop("extends", Node(None, node.where))
        if extends.value is not None:
            name = documents.convert(extends, str, '"extends"')
        elif default is None or extends.is_null or path in bundled.values():
            return node
        elif "version" not in node.value:
            raise node.error(f'a {noun} file starts with "version: 1".')
        else:
            name = default
        if not (base := bundled.get(name) or referred.resolve(path, name)).is_file():
            raise extends.error(f'there is no {noun} "{name}" to extend. {suggest(name, bundled)}')
        if base.resolve() in (chain := (*above, path.resolve())):
            raise extends.error(f'extending "{name}" leads back to this file.')
        return combine(read_over_base(base, chain), node)

    return read_over_base(path, ())
