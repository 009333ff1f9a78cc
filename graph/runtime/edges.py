"""One loop's ends of the graph's edges: it makes them, and makes them again when a reader has restarted."""

import socket
from contextlib import suppress
from functools import partial

from graph import classes
from graph.clocks.clock import Clock
from graph.links import sockets
from graph.links.inlet import Inlet
from graph.links.link import Link
from graph.links.outlet import Outlet
from graph.links.transport import receive_offer
from graph.plan import REQUESTS, Edge, Plan
from graph.runtime.runner import Runner


class Edges:
    """The inlets and outgoing links of the loop that listens on `listener`."""

    def __init__(self, plan: Plan, clock: Clock, address: str, listener: socket.socket) -> None:
        self.inlets: dict[int, Inlet] = {}
        """By the edge's index in the plan."""
        self._plan, self._clock, self._address, self._listener = plan, clock, address, listener
        self._outgoing: dict[int, tuple[Outlet, Link, str]] = {}
        self._offered: dict[int, int] = {}
        self._incoming = 0

    @property
    def links(self) -> list[tuple[Edge, Link]]:
        """The edges that lead to other loops, each with its link."""
        return [(self._plan.edges[index], link) for index, (_, link, _) in self._outgoing.items()]

    def build(self, runners: dict[str, Runner], outlets: dict[str, Outlet]) -> None:
        """Makes an inlet for each edge that the runners read, and a link for each that they send on."""
        plan, clock, outgoing = self._plan, self._clock, {}
        for index, edge in enumerate(plan.edges):
            if edge.reader in runners:
                kind = classes.find(plan.ports[edge.port].kind)
                inlet = self.inlets[index] = Inlet(edge, kind, runners[edge.reader])
                if edge.sender in runners:
                    outlets[edge.port].add_local(partial(clock.put, inlet))
                else:
                    self._incoming += 1
            elif edge.sender in runners and edge.sender != REQUESTS:
                outlet, policy = outlets[edge.port], "lossless" if plan.logical else edge.queue
                awaited = plan.logical or not plan.actors[edge.reader].page
                wait = partial(clock.wait_for_room, edge.sender) if awaited else lambda _: False
                link = outlet.add_socket(policy, wait)
                outgoing[index] = outlet, link, plan.actors[edge.reader].loop
        self._outgoing = outgoing

    def in_need(self, listening: dict[str, int]) -> list[int]:
        """The edges that lack a reader, or whose reader has restarted, and whose loop is `listening`."""
        return [
            index
            for index, (_, link, loop) in self._outgoing.items()
            if loop in listening and (link.broken or self._offered[index] != listening[loop])
        ]

    def offer(self, listening: dict[str, int]) -> None:
        """Connects the edges that are `in_need`."""
        for index in self.in_need(listening):
            outlet, link, loop = self._outgoing[index]
            self._offered[index] = listening[loop]
            address = sockets.address_of(loop, self._address)
            with suppress(ConnectionError), sockets.connect(address) as reader:
                link.offer(reader, index)
                outlet.resend(link)

    def accept(self, wait: bool) -> None:
        """Takes senders' offers from now on; with `wait`, the first of each before it returns."""
        while wait and sum(inlet.receiver is not None for inlet in self.inlets.values()) < self._incoming:
            self._accept_one()
        self._clock.watch(self._listener.fileno(), self._accept_one)

    def close(self) -> None:
        """Breaks every outgoing link."""
        for _, link, _ in self._outgoing.values():
            link.close()

    def _accept_one(self) -> None:
        if offer := sockets.accept(self._listener):
            with offer, suppress(ConnectionError):  # The sender died before it had made its offer.
                receiver = receive_offer(offer)
                self._clock.listen(self.inlets[receiver.edge], receiver)
