"""What the two clocks share: waiting on sockets, and being steered from another thread."""

from collections import deque
from collections.abc import Callable

import msgspec

from graph.clocks.pollers import monotonic_ns, new_poller
from graph.links.inlet import Inlet
from graph.links.link import Link, Receiver
from graph.links.wire import Received
from graph.plan import Edge, Plan
from graph.runtime.runner import Executor, Runner

FOREVER = 2**63 - 1  # The latest time that msgpack's signed integers hold.


class Clock(Executor):
    """Decides which event a loop's actors take next. It takes none from `horizon_ns` on."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.horizon_ns = 0
        self.epoch_ns = FOREVER
        self.stopping = False
        self.waits = 0
        """How often a sender has waited for room."""
        self._poller = new_poller()
        self._inlets: dict[int, Inlet] = {}
        self._calls: deque[Callable[[], None]] = deque()
        self._readable: dict[int, Callable[[], None]] = {}
        self.watch(self._poller.wakeup_fd, self._make_calls)

    def run(self, runners: dict[str, Runner], links: list[tuple[Edge, Link]]) -> None:
        """Takes events until `stopping`."""
        raise NotImplementedError

    def arrive(self, inlet: Inlet, received: Received) -> None:
        """Queues a message for its reader."""
        raise NotImplementedError

    def put(self, inlet: Inlet, packet: bytes) -> None:
        """An edge within this loop. Its messages are encoded too, so that grouping changes nothing."""
        try:
            received = inlet.decode(packet)
        except msgspec.ValidationError as error:
            raise inlet.type_error(error) from None
        self.arrive(inlet, received)

    def wait_for_room(self, sender: str, room: Callable[[int], bool]) -> bool:
        """See `graph.links.link.Wait`."""
        raise NotImplementedError

    def post(self, runner: Runner, handler: Callable[[], None]) -> None:
        self.soon(lambda: runner.call(self.read_clock_ns(), handler))

    def read_clock_ns(self) -> int:
        return monotonic_ns() - self.epoch_ns

    def soon(self, call: Callable[[], None] = lambda: None) -> None:
        """Wakes the loop and has it make `call`. Safe from any thread."""
        self._calls.append(call)
        self._poller.wake()

    def watch(self, fd: int, call: Callable[[], None]) -> None:
        """Has the loop make `call` whenever `fd` can be read."""
        self._readable[fd] = call
        self._poller.register(fd)

    def listen(self, inlet: Inlet, receiver: Receiver) -> None:
        """Reads the inlet's messages from `receiver`, in place of any earlier one."""
        self._forget(inlet)
        inlet.receiver = receiver
        self._inlets[receiver.fd] = inlet
        self._poller.register(receiver.fd)

    def close(self) -> None:
        """Closes every receiver."""
        for inlet in list(self._inlets.values()):
            self._forget(inlet)
        self._poller.close()

    def _receive(self, inlet: Inlet) -> list[Received]:
        try:
            return inlet.receiver.receive(inlet.decode) if inlet.receiver else []
        except EOFError:
            self._forget(inlet)
            return []
        except msgspec.ValidationError as error:
            raise inlet.type_error(error) from None

    def _forget(self, inlet: Inlet) -> None:
        if inlet.receiver:
            self._poller.unregister(inlet.receiver.fd)
            del self._inlets[inlet.receiver.fd]
            inlet.receiver.close()
            inlet.receiver = None

    def _make_calls(self) -> None:
        self._poller.acknowledge()
        for _ in range(len(self._calls)):
            self._calls.popleft()()
