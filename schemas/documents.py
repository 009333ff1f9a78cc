"""Reads the YAML files that users write into typed structs, with errors that give file and line.

The wanted type decides what a scalar means, so `no` stays a word where text is wanted and `1e3` is a
number where a number is.
"""

import functools
import itertools
import math
import unicodedata
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import yaml
from msgspec import inspect

from schemas.errors import FieldError, InputError, suggest

MAX_BYTES = 1 << 20  # A hundred times the largest bundled file.
MAX_DEPTH = 32  # Far beyond any format, and far below Python's limit on recursion.
MAX_VALUES = 200_000  # With aliases expanded, which is what stops a "billion laughs".
MAX_ERROR = 1200  # Characters. An error quotes the bad value, which may be most of the file.

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_NULLS = {"", "~", "null"}
KEPT_FILES = 32  # Parsed, by their content. Several actors read one file, and a sweep does so in every run.

_type_info = functools.cache(inspect.type_info)

T = TypeVar("T")
Value: TypeAlias = "str | list[Node] | dict[str, Node] | None"


class Node:
    """A value whose type is not known yet. A struct's field of this type is left for a later `convert`."""

    def __init__(self, value: Value, where: str, folder: Path = Path()) -> None:
        self.value = value
        self.where = self.key_where = where
        self.folder = folder  # What a relative path in the value is relative to.
        self.is_null = False  # It was written as `null`, and not merely left empty.

    @property
    def file(self) -> str:
        """`where`, less its line."""
        return self.where.rpartition(":")[0]

    @property
    def is_empty(self) -> bool:
        """Whether nothing was written for it, not even `null`."""
        return self.value is None and not self.is_null

    def at(self, *keys: str | int) -> "Node":
        """The node under `keys`, or the nearest above it that there is."""
        node = self
        for key in keys:
            if isinstance(node.value, dict) and isinstance(key, str):
                node = node.value.get(key, node)
            elif isinstance(node.value, list) and isinstance(key, int) and key < len(node.value):
                node = node.value[key]
        return node

    def child(self, key: str) -> "Node":
        """The node under `key`, or an empty one."""
        return self.entries().get(key) or self.holding(None)

    def entries(self) -> "dict[str, Node]":
        """Those of a mapping. Any other value has none."""
        return self.value if isinstance(self.value, dict) else {}

    def items(self) -> "list[Node]":
        """Those of a list. A lone value stands for a list of one."""
        if isinstance(self.value, list):
            return self.value
        return [] if self.value is None else [self.holding(self.value)]

    def holding(self, value: Value) -> "Node":
        """Another value at the same place in the file."""
        node = Node(value, self.where, self.folder)
        node.key_where = self.key_where
        return node

    def error(self, problem: str) -> InputError:
        return _error(self.where, problem)

    def key_error(self, problem: str) -> InputError:
        return _error(self.key_where, problem)


def _error(where: str, problem: str) -> InputError:
    if len(problem) > MAX_ERROR:
        problem = f"{problem[: MAX_ERROR // 2]}…{problem[-MAX_ERROR // 2 :]}"
    return InputError(f"{where}: {problem}")


def load(path: Path, kind: type[T]) -> T:
    """The file at `path` as a `kind`. Unknown, duplicate and missing keys are errors."""
    return convert(read(path), kind, "the file")


def read(path: Path) -> Node:
    """The YAML file at `path`."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"{path}: is larger than the limit of {MAX_BYTES >> 20} MiB.")
    return parse(data, str(path), path.parent)


def parse(source: bytes | str, name: str, folder: Path | None = None) -> Node:
    """YAML from a file in `folder`, or with none, from the command line."""

    where = functools.partial(_where, name, bool(folder))
    values = itertools.count(1)

    def build(node: yaml.Node, depth: int) -> Node:
        built = Node(None, where(node.start_mark), folder or Path())
        _check_size(built.where, depth, next(values))
        if isinstance(node, yaml.MappingNode):
            built.value = mapping(node, depth)
        elif isinstance(node, yaml.SequenceNode):
            built.value = [build(item, depth + 1) for item in node.value]
        elif getattr(node, "style", None) or node.value.casefold() not in _NULLS:
            built.value = node.value
        else:
            built.is_null = bool(node.value)
        return built

    def mapping(node: yaml.MappingNode, depth: int) -> dict[str, Node]:
        entries: dict[str, Node] = {}
        for key_node, value_node in node.value:
            key = build(key_node, depth + 1)
            if not isinstance(key.value, str):
                raise key.error("a key must be plain text.")
            text = unicodedata.normalize("NFC", key.value)
            if text in entries:
                raise key.error(f'"{text}" is given twice; the first is at {entries[text].key_where}.')
            entries[text] = build(value_node, depth + 1)
            entries[text].key_where = key.where
        return entries

    try:
        root = _compose(source, name, bool(folder))
    except yaml.MarkedYAMLError as error:
        raise _error(where(error.problem_mark), f"is not valid YAML: {_explain(error, source)}.") from None
    except (yaml.YAMLError, UnicodeError):
        raise InputError(f"{name}: is not UTF-8 text. Save it as UTF-8.") from None
    return Node(None, name) if root is None else build(root, 0)


@functools.lru_cache(KEPT_FILES)
def _compose(source: bytes | str, name: str, has_lines: bool) -> yaml.Node | None:
    depth, counted = 0, itertools.count(1)
    for event in yaml.parse(source, yaml.CBaseLoader):  # Before libyaml's composer, which recurses.
        if isinstance(event, yaml.CollectionStartEvent):
            depth += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            depth -= 1
        if isinstance(event, yaml.NodeEvent):
            _check_size(_where(name, has_lines, event.start_mark), depth, next(counted))
    return yaml.compose(source, yaml.CBaseLoader)


def _where(name: str, has_lines: bool, mark: Any) -> str:
    return f"{name}:{mark.line + 1}" if has_lines and mark else name


def _check_size(where: str, depth: int, count: int) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"{where}: is nested deeper than the limit of {MAX_DEPTH} levels.")
    if count > MAX_VALUES:
        raise InputError(f"{where}: has more than the limit of {MAX_VALUES} values, with aliases.")


def _explain(error: yaml.MarkedYAMLError, source: bytes | str) -> str:
    """libyaml's words, unless the cause is one that an editor does not show."""
    lines = (source if isinstance(source, str) else source.decode(errors="replace")).splitlines()
    at = error.problem_mark.line if error.problem_mark else 0
    if any(line.lstrip(" ").startswith("\t") for line in lines[at : at + 1]):
        return "a tab is used for indenting; use spaces"
    if any(line.startswith("```") for line in lines[at : at + 1]):
        return "delete the lines of ``` that came with the pasted text"
    for number, line in enumerate(lines, 1):
        if "\xa0" in line:
            return (
                f"{error.problem}. Line {number} has a no-break space, which YAML does not take for a space"
            )
    return error.problem or ""


def convert(node: Node, kind: Any, name: str) -> Any:
    """`node` as a `kind`; `name` is what errors call it."""
    return _convert(node, _type_info(kind), name)


def _convert(node: Node, kind: inspect.Type, name: str) -> Any:
    match kind:
        case inspect.Metadata():
            return _convert(node, kind.type, name)
        case inspect.CustomType() if kind.cls is Node:
            return node
        case inspect.UnionType():
            if node.value is None and kind.includes_none:
                return None
            return _convert(node, _member(node, kind), name)
        case inspect.StructType():
            return _struct(node, kind, name)
        case inspect.DictType():
            converted = {}
            for text, item in _entries(node, name).items():
                key = _convert(Node(text, item.key_where), kind.key_type, f"a key of {name}")
                converted[key] = _convert(item, kind.value_type, f'"{text}"')
            return converted
        case inspect.ListType() | inspect.VarTupleType():
            items = [_convert(item, kind.item_type, name) for item in node.items()]
            if not (kind.min_length or 0) <= len(items) <= (kind.max_length or len(items)):
                limits = f"from {kind.min_length or 0} to {kind.max_length or 'any number of'}"
                raise node.error(f"{name} needs {limits} values, and has {len(items)}.")
            return items if isinstance(kind, inspect.ListType) else tuple(items)
        case inspect.TupleType():
            if len(items := node.items()) != len(kind.item_types):
                raise node.error(f"{name} needs {len(kind.item_types)} values, and has {len(items)}.")
            return tuple(_convert(*pair, name) for pair in zip(items, kind.item_types, strict=True))
    return _scalar(node, kind, name)


def _member(node: Node, union: inspect.UnionType) -> inspect.Type:
    """The member of `union` that has the shape of `node`."""
    members = [kind for kind in union.types if not isinstance(kind, inspect.NoneType)]
    mappings = (inspect.StructType, inspect.DictType)
    lists = (inspect.ListType, inspect.VarTupleType, inspect.TupleType)
    for member in members:
        shape = dict if isinstance(member, mappings) else list if isinstance(member, lists) else str
        if isinstance(node.value, shape):
            return member
    return members[0]


def _entries(node: Node, name: str) -> dict[str, Node]:
    if isinstance(node.value, str | list):
        raise node.error(f'{name} must be a set of "key: value" lines.')
    return node.value or {}


def _struct(node: Node, kind: inspect.StructType, name: str) -> Any:
    fields = {field.encode_name: field for field in kind.fields}
    values = {}
    for key, item in _entries(node, name).items():
        if key not in fields:
            raise item.key_error(f'{name} has no key "{key}". {suggest(key, fields)}')
        values[fields[key].name] = _convert(item, fields[key].type, f'"{key}"')
    for key, field in fields.items():
        if field.required and field.name not in values:
            raise node.key_error(f'{name} lacks "{key}".')
    try:
        return kind.cls(**values)
    except ValueError as error:  # A struct checks its fields against each other in __post_init__.
        places = [node.at(*keys) for keys in error.places] if isinstance(error, FieldError) else []
        in_this_file = (place for place in places if place is not node and place.file == node.file)
        raise next(in_this_file, node).key_error(str(error)) from None


def _scalar(node: Node, kind: inspect.Type, name: str) -> Any:
    if not isinstance(text := node.value, str):
        raise node.error(f"{name} needs {'a' if text is None else 'a single'} value.")
    match kind:
        case inspect.StrType() | inspect.AnyType():
            return text
        case inspect.BoolType() | inspect.LiteralType():
            choices = _BOOLEANS if isinstance(kind, inspect.BoolType) else {str(v): v for v in kind.values}
            for spelling, value in choices.items():
                if spelling.casefold() == text.casefold():
                    return value
            raise node.error(f'{name} cannot be "{text}". {suggest(text, choices)}')
        case inspect.IntType() | inspect.FloatType():
            return _number(node, text, kind, name)
    raise node.error(f"{name} has a type that a file cannot give: {type(kind).__name__}.")


def _number(node: Node, text: str, kind: inspect.IntType | inspect.FloatType, name: str) -> float:
    try:
        number = float(int(text, 16) if text.lower().startswith("0x") else text)
    except (ValueError, OverflowError):
        hint = " Write decimals with a point." if "," in text else ""
        raise node.error(f'{name} must be a number, not "{text}".{hint}') from None
    if not math.isfinite(number):
        raise node.error(f'{name} must be a finite number, not "{text}".')
    if isinstance(kind, inspect.IntType):
        if not number.is_integer():
            raise node.error(f'{name} must be a whole number, not "{text}".')
        number = int(text) if text.isdecimal() else int(number)
    for limit, words, broken in (
        (kind.ge, "at least", kind.ge is not None and number < kind.ge),
        (kind.gt, "more than", kind.gt is not None and number <= kind.gt),
        (kind.le, "at most", kind.le is not None and number > kind.le),
        (kind.lt, "less than", kind.lt is not None and number >= kind.lt),
    ):
        if broken:
            raise node.error(f"{name} must be {words} {limit}, not {text}.")
    return number
