"""What Linux's links and the portable ones both promise."""

import socket
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from graph.actor import Actor, Output
from graph.links import outlet, tcp_sockets, wire
from graph.links.tcp_link import TcpFanout, TcpReceiver
from graph.runtime.runner import Executor, Runner
from schemas.errors import RunError
from schemas.media import Image
from tests.conftest import ROOT

KINDS = {"tcp": (TcpFanout, TcpReceiver)}
if sys.platform == "linux":
    from graph.links.unix_link import UnixFanout, UnixReceiver

    KINDS["unix"] = UnixFanout, UnixReceiver

SMALL, LARGE = 10, 1_000_000


def tcp_pair():
    with tcp_sockets.listen("1-pair") as listener:
        listener.settimeout(10)
        return tcp_sockets.connect("1-pair"), tcp_sockets.accept(listener)


class Camera(Actor):
    images = Output(Image)


class Edge:
    """A real runner's output, and a reader that the test drives by hand."""

    def __init__(self, kind, queue):
        self.runner = Runner("camera", Camera(), {"camera.images": Image}, 0, Executor())
        self.runner.start()
        self.link = self.runner.actor.images.add_socket(queue, lambda _: False)
        self._receiver = KINDS[kind][1]
        self.connect()

    def connect(self):
        near, far = tcp_pair() if self._receiver is TcpReceiver else socket.socketpair()
        with near, far:
            self.link.offer(near, 3)
            self.reader = self._receiver(far)
        assert self.reader.edge == 3

    def send(self, value, size=SMALL):
        self.runner.actor.images.send(Image(value, 1, memoryview(bytes([value % 256]) * size)))

    def step(self, handler):
        self.runner.call(self.runner.now_ns + 1, handler)

    def read_until(self, last):
        """The values of each read."""
        reads, deadline = [], time.monotonic() + 10
        while not reads or reads[-1][-1] != last:
            assert time.monotonic() < deadline, reads
            if images := [image for _, image in self.reader.receive(wire.decoder(Image))]:
                assert all(image.rgb == bytes([image.width_px % 256]) * len(image.rgb) for image in images)
                reads.append([image.width_px for image in images])
        return reads

    def values_until(self, last):
        return [value for read in self.read_until(last) for value in read]


@pytest.fixture(params=KINDS)
def connect(request, monkeypatch):
    monkeypatch.setattr(outlet, "new_fanout", KINDS[request.param][0])
    return lambda queue: Edge(request.param, queue)


def test_a_burst_comes_whole_and_in_order_in_few_writes(connect):
    edge = connect("lossless")
    edge.step(lambda: [edge.send(value, 20_000 if value == 250 else SMALL) for value in range(500)])
    reads = edge.read_until(499)
    assert [value for read in reads for value in read] == list(range(500))
    assert len(reads) < 250


def test_a_steps_first_messages_and_those_after_a_pause_do_not_wait_for_its_end(connect):
    edge = connect("lossless")

    def handler():
        for value in range(3 * outlet.BURST_FROM):
            if value >= outlet.BURST_FROM:
                time.sleep(0.001)
            edge.send(value)
            assert edge.values_until(value) == [value]

    edge.step(handler)


def test_a_handler_that_fails_loses_nothing_that_it_sent(connect):
    edge = connect("lossless")
    with pytest.raises(RunError):
        edge.step(lambda: [edge.send(value) for value in range(100)] and 1 / 0)
    assert edge.values_until(99) == list(range(100))


@pytest.mark.parametrize("size", [SMALL, LARGE])
def test_a_reader_of_latest_that_stalls_gets_the_newest_and_every_drop_is_counted(size, connect):
    edge = connect("latest")
    count = 20_000 if size == SMALL else 50
    for value in range(count):
        edge.step(lambda value=value: edge.send(value, size))
    values = edge.values_until(count - 1)
    assert values == sorted(values)
    assert len(values) + edge.link.dropped == count > len(values)


def test_a_queue_holds_the_sound_that_comes_during_a_slow_recognition(connect):
    edge, chunks = connect("lossless"), 175  # 3.5 s, of 640 bytes each and an envelope.
    for value in range(chunks):
        edge.step(lambda value=value: edge.send(value, 700))
    assert edge.values_until(chunks - 1) == list(range(chunks))


def test_a_full_queue_drops_whole_bursts_and_counts_each_message(connect):
    edge = connect("lossless")
    edge.step(lambda: [edge.send(value, 1000) for value in range(20_000)])
    taken = []
    deadline = time.monotonic() + 10
    while len(taken) + edge.link.dropped < 20_000 and time.monotonic() < deadline:
        taken += [image.width_px for _, image in edge.reader.receive(wire.decoder(Image))]
    assert len(taken) + edge.link.dropped == 20_000 > len(taken)
    assert taken == sorted(taken)


def test_a_promise_follows_what_was_sent_before_it(connect):
    edge = connect("lossless")
    edge.step(lambda: edge.send(1, LARGE))
    taken, deadline = [], time.monotonic() + 10
    while edge.reader.promise_ns != 77:
        assert time.monotonic() < deadline
        edge.link.promise(77)
        taken += edge.reader.receive(bytes)
    assert len(taken) == 1


def test_each_end_notices_that_the_other_is_gone_and_a_new_reader_starts_clean(connect):
    edge = connect("latest")
    edge.reader.close()
    deadline = time.monotonic() + 10
    while not edge.link.broken:
        assert time.monotonic() < deadline
        edge.step(lambda: edge.send(1, LARGE))
    edge.connect()
    edge.step(lambda: edge.send(2))
    assert edge.values_until(2) == [2]
    edge.link.close()
    with pytest.raises(EOFError):
        while time.monotonic() < deadline:
            edge.reader.receive(bytes)


def test_a_tcp_listener_takes_only_connections_that_give_its_secret():
    with tcp_sockets.listen("1-test") as listener:
        listener.settimeout(10)
        address = listener._server.getsockname()
        assert address[0] == "127.0.0.1"
        with socket.create_connection(address, 10), socket.create_connection(address, 10) as wrong:
            wrong.sendall(b"x" * tcp_sockets.SECRET_BYTES)
            with suppress(ConnectionResetError):
                assert wrong.recv(1) == b""
            with tcp_sockets.connect("1-test") as ours, tcp_sockets.accept(listener) as accepted:
                ours.sendall(b"hola")
                assert tcp_sockets.read_exactly(accepted, 4) == b"hola"
        assert "1-test" in tcp_sockets.listening()
    assert "1-test" not in tcp_sockets.listening()
    with pytest.raises(ConnectionError):
        tcp_sockets.connect("1-test")


def test_the_file_of_a_killed_run_is_ignored_and_then_removed():
    code = "import os; from graph.links import tcp_sockets; held = tcp_sockets.listen('2-gone'); os._exit(0)"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60, cwd=ROOT)
    assert tcp_sockets._file("2-gone").exists()
    assert "2-gone" not in tcp_sockets.listening()
    with tcp_sockets.listen("3-next"):
        assert not tcp_sockets._file("2-gone").exists()
