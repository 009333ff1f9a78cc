"""Two relays on loopback, and strangers that try them."""

import asyncio
import contextlib
import secrets
from types import SimpleNamespace

import pytest
import zmq
import zmq.asyncio

from graph.links import relay, sockets, wire
from graph.links.outlet import Outlet
from graph.links.transport import receive_offer
from graph.plan import ActorPlan, Edge, Plan
from schemas.media import Text

PLAN = Plan(
    name="", seed=0, logical=False, duration_ns=None, until=None, ports={}, show=[], summary={},
    actors={name: ActorPlan(use="", params={}, group=name, loop=name) for name in ("a", "b")},
    edges=[Edge(port="a.out", reader="b", input="texts", queue="lossless")],
)  # fmt: skip
PACKET = wire.encode((("a.out", 0, 0, 0, 0, ()), Text("intruso")))


class Pair:
    def __init__(self, name):
        self.near, self.far = (relay.Relay(PLAN, f"test/{name}/{side}", "127.0.0.1") for side in "ab")
        self.near.set_routes({"b": self.far.route})
        self.far.set_routes({"a": self.near.route})
        self.listener = sockets.listen(sockets.address_of("b", f"test/{name}/b"))
        self.outlet = Outlet("a.out", Text, SimpleNamespace(now_ns=0, trigger=None))
        with sockets.connect(sockets.address_of("b", f"test/{name}/a")) as reader:
            self.outlet.add_socket("lossless", lambda _: False).offer(reader, 0)

    async def accept(self):
        self.listener.setblocking(False)
        offer, _ = await asyncio.get_running_loop().sock_accept(self.listener)
        with offer:
            return receive_offer(offer)

    async def carry(self, receiver, text):
        self.outlet.send(Text(text))
        while not (received := receiver.receive(wire.decoder(Text))):
            await asyncio.sleep(0.01)
        return received[0][1].text

    async def close(self):
        """In a run, a relay ends with its process."""
        for end in (self.near, self.far):
            tasks = list(end._tasks)
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            end._authenticator.stop()
            end._context.destroy(linger=0)

    @contextlib.contextmanager
    def dial(self, keys):
        with zmq.asyncio.Context() as context, context.socket(zmq.DEALER) as dealer:
            dealer.linger, dealer.reconnect_ivl = 0, -1
            if keys:
                dealer.curve_serverkey = self.far.route.public_key
                dealer.curve_publickey, dealer.curve_secretkey = keys
            with dealer.get_monitor_socket(zmq.EVENT_DISCONNECTED) as monitor:
                dealer.connect(self.far.route.endpoint)
                yield dealer, monitor
                dealer.disable_monitor()

    @property
    def member(self):
        return self.near.route.public_key, self.near._secret_key


def scenario(test):
    def run(case):
        async def main():
            pair = Pair(secrets.token_hex(4))
            receiver = await pair.accept()
            try:
                assert await pair.carry(receiver, "antes") == "antes"
                await test(pair, case)
                assert await pair.carry(receiver, "después" * 9000) == "después" * 9000
            finally:
                await pair.close()

        asyncio.run(asyncio.wait_for(main(), 60))

    return run


@pytest.mark.parametrize("case", [None, zmq.curve_keypair()], ids=["no key", "a wrong key"])
@scenario
async def test_a_stranger_is_refused(pair, keys):
    with pair.dial(keys) as (dealer, monitor):
        dealer.send_multipart((relay.OPEN, wire.encode(0)))
        await monitor.recv_multipart()
    assert len(pair.far._streams) == 1


@pytest.mark.parametrize(
    "case",
    [
        [[b"?"]],
        [[relay.DATA, PACKET]],
        [[relay.OPEN, b"\xc1"]],
        [[relay.OPEN, wire.encode(7)]],
        [[relay.OPEN, wire.encode(0)], [relay.DATA, PACKET[:-3]]],
        [[relay.OPEN, wire.encode(0)], [relay.DATA, wire.encode([1, 2, 3, 4])]],
    ],
    ids=range(6),
)
@scenario
async def test_a_malformed_message_ends_its_stream_alone(pair, messages):
    with pair.dial(pair.member) as (dealer, _):
        for frames in messages:
            await dealer.send_multipart(frames)
        assert await dealer.recv_multipart() == [relay.CLOSE]


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(wire, "MAX_MESSAGE_BYTES", 100_000)


@pytest.mark.usefixtures("small_limit")
@pytest.mark.parametrize("case", [200_000])
@scenario
async def test_an_oversized_message_is_refused(pair, size):
    with pair.dial(pair.member) as (dealer, monitor):
        await dealer.send_multipart((relay.OPEN, bytes(size)))
        await monitor.recv_multipart()
