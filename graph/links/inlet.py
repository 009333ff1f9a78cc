"""The reader's end of an edge, whether its sender is in the same loop or another."""

from collections import deque

import msgspec

from graph.links import wire
from graph.links.link import Receiver
from graph.links.wire import Received
from graph.plan import Edge
from graph.runtime.runner import Runner
from schemas.errors import RunError
from schemas.message import Message


class Inlet:
    """The messages that wait on one edge for `runner`, and the edge's counts."""

    def __init__(self, edge: Edge, kind: type[Message], runner: Runner) -> None:
        self.edge, self.runner = edge, runner
        self.receiver: Receiver | None = None
        self.queue: deque[Received] = deque()
        self.taken = self.waited_ns = self.dropped = 0
        self.decode = wire.decoder(kind)

    def type_error(self, error: msgspec.ValidationError) -> RunError:
        """The error for a message that could not be decoded."""
        problem = str(error).replace("$[1].", "").replace("$[0]", "envelope")
        return RunError(f'"{self.edge.port}" sent a message that does not fit its type: {problem}.')
