"""The reader's end of an edge, whether its sender is in the same loop or another."""

from collections import deque
from collections.abc import Callable

import msgspec

from graph.bus import wire
from graph.bus.links import Receiver
from graph.bus.wire import Letter
from graph.cell import Cell
from graph.plan import Edge
from schemas.errors import RunError
from schemas.message import Message


class Inlet:
    def __init__(self, edge: Edge, kind: type[Message], cell: Cell) -> None:
        self.edge, self.cell = edge, cell
        self.receiver: Receiver | None = None
        self.queue: deque[Letter] = deque()
        self.taken = self.waited_ns = self.dropped = 0
        self.decode = wire.decoder(kind)

    def misfit(self, error: msgspec.ValidationError) -> RunError:
        problem = str(error).replace("$[1].", "").replace("$[0]", "envelope")
        return RunError(f'"{self.edge.port}" sent a message that does not fit its type: {problem}.')


class LocalLink:
    """An edge within one loop. Its messages are encoded too, so that grouping changes nothing."""

    dropped = 0

    def __init__(self, inlet: Inlet, arrive: Callable[[Inlet, Letter], None]) -> None:
        self._inlet, self._arrive = inlet, arrive

    def put(self, packet: bytes) -> bool:
        try:
            letter = self._inlet.decode(packet)
        except msgspec.ValidationError as error:
            raise self._inlet.misfit(error) from None
        self._arrive(self._inlet, letter)
        return True
