"""What a graph file holds, and how one extends another."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from graph import bundle
from graph.files.extending import Layers
from graph.files.params import written
from graph.plan import Restart, SummaryField
from schemas import documents
from schemas.documents import Node
from schemas.errors import InputError, suggest
from schemas.message import Queue

MAX_SECONDS = 1e9  # Nanoseconds must fit 63 bits.
MAX_ACTORS = 500  # Fewer than the readers that one port can have.
MAX_SEED = 2**63 - 1  # A log's msgpack holds no more.

Seed = Annotated[int, msgspec.Meta(ge=0, le=MAX_SEED)]
Duration = Annotated[float, msgspec.Meta(gt=0, le=MAX_SECONDS)]


class Source(msgspec.Struct, forbid_unknown_fields=True):
    """Where an input reads from. The delay applies on the logical clock, where every cycle needs one.

    An `optional` port may be absent, as when the actor that sent it has been replaced. `*.NAME` reads the
    output NAME of every other actor that has one of a fitting type.
    A `tap` names an input, and reads whatever that does.
    """

    port: str = msgspec.field(name="from")
    queue: Queue | None = None
    delay_s: Annotated[float, msgspec.Meta(ge=0, le=MAX_SECONDS)] = 0.0
    optional: bool = False
    tap: bool = False


class Implementation(msgspec.Struct, forbid_unknown_fields=True):
    """An actor class, as `module:Class` or `file.py:Class`, and its parameters."""

    use: str = ""
    params: dict[str, Node] = {}
    inputs: dict[str, list[str | Source] | str | Source | None] = {}

    def sources(self, input_name: str) -> list[Source]:
        """What the input reads, however it was written."""
        given = self.inputs[input_name]
        listed = given if isinstance(given, list) else [given]
        return [Source(each) if isinstance(each, str) else each for each in listed if each is not None]


class Choice(Implementation):
    """One of several implementations, with what it changes in the rest of the graph."""

    set: dict[str, Node] = {}
    show: list[str] = []
    summary: dict[str, SummaryField] = {}


class Chooser(msgspec.Struct, forbid_unknown_fields=True):
    """Picks among `one_of`: the function `use` takes the value of the parameter `by`, and names a choice."""

    by: str
    use: str


class ActorEntry(Implementation):
    """An actor. With `one_of`, the option that bears its name picks the class; the first is the default."""

    one_of: dict[str, Choice] = {}
    choose: Chooser | None = None
    group: str | None = None
    placement: str | None = None
    restart: Restart = "crash"
    hung_after_s: Duration | None = None

    def __post_init__(self) -> None:
        if not self.use and not self.one_of:
            raise ValueError('an actor needs "use", such as "use: my_file.py:MyActor".')
        if self.choose and not self.one_of:
            raise ValueError('"choose" needs "one_of" to choose from.')


class Option(msgspec.Struct, forbid_unknown_fields=True):
    """An option that sets parameters: to its value, to `alone` if it has none, or for a `flag` to true."""

    set: list[str] | str
    value: str = "VALUE"
    alone: str | None = None
    flag: bool = False
    help: str = ""

    @property
    def targets(self) -> list[str]:
        """Each `ACTOR.PARAM` that it sets."""
        return [self.set] if isinstance(self.set, str) else self.set


class Until(msgspec.Struct, forbid_unknown_fields=True):
    """A port whose first message ends the run. With `given`, only if one of those parameters is set."""

    port: str
    given: list[str] = []


class Graph(msgspec.Struct, forbid_unknown_fields=True):
    """A Milpiés graph."""

    version: Literal[1]
    actors: dict[str, ActorEntry] = {}
    about: str = ""
    extends: str | None = None
    seed: Seed = 0
    duration_s: Duration | None = None
    until: Until | None = None
    stays: bool = False
    options: dict[str, Option] = {}
    show: list[str] = []
    summary: dict[str, SummaryField] = {}
    why: str | None = None
    plot: list[str] = []


@dataclass
class GraphFile:
    """A graph as it was read, merged over those that it extends."""

    path: Path
    graph: Graph
    node: Node
    """The same content, for the line that an error names."""
    layers: Layers


GraphSource = str | Path | dict[str, Any]
"""A bundled graph's name, a file, or what a file would hold. In that, `use` may be a class."""


def load(name: GraphSource, also_valid: tuple[str, ...] = ()) -> GraphFile:
    """The graph, merged over those that it extends."""
    content = None
    if isinstance(name, dict):
        path, content = Path("graph"), written({"version": 1} | name, "the graph")
    elif not (path := bundle.graphs().get(str(name), Path(name))).is_file():
        valid = [*bundle.graphs(), *also_valid, *map(str, Path(name).parent.glob("*.y*ml"))]
        raise InputError(f'There is no graph "{name}". {suggest(str(name), valid)}')
    layers = Layers()
    node = layers.read(path, content)
    graph = documents.convert(node, Graph, "the graph")
    if not graph.actors:
        raise node.error('the graph has no "actors".')
    if len(graph.actors) > MAX_ACTORS:
        raise node.at("actors").key_error(f"the graph has more than the limit of {MAX_ACTORS} actors.")
    return GraphFile(path, graph, node, layers)


def json_schema() -> dict[str, Any]:
    """For editors. It describes one file, which may be a part of a graph if it extends another."""
    schema = msgspec.json.schema(Graph, schema_hook=lambda _: {"description": "A parameter's value."})
    for key in ("actors", "options", "summary"):  # `null` removes an inherited one.
        section = schema["$defs"]["Graph"]["properties"][key]
        section["additionalProperties"] = {"anyOf": [section["additionalProperties"], {"type": "null"}]}
    return schema
