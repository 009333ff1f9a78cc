import socket
from types import SimpleNamespace

import msgpack
import numpy as np
import pytest

import graph
from graph.launch import launcher
from graph.links import wire
from graph.links.outlet import Outlet
from graph.links.shared_memory import MAX_KEPT
from graph.links.unix_link import MAX_LEASES, UnixReceiver
from schemas.media import Image

LARGE = 100_000


class Wired:
    """One output with readers that the test drives by hand."""

    def __init__(self, *queues):
        self.outlet = Outlet("camera.images", Image, SimpleNamespace(now_ns=7, trigger=None))
        self.links = [self.outlet.add_socket(queue, lambda room: room(1)) for queue in queues]
        self.readers = [self.connect(link) for link in self.links]

    def connect(self, link):
        near, far = socket.socketpair()
        with near, far:
            link.offer(near, 0)
            return UnixReceiver(far)

    def send(self, value, size=LARGE):
        self.outlet.send(Image(value, 1, np.full(size, value % 256, np.uint8).data))
        self.outlet.flush()

    def take(self, reader=0):
        received = self.readers[reader].receive(wire.decoder(Image))
        return received[0][1] if received else None


def is_whole(image):
    return set(bytes(image.rgb)) == {image.width_px % 256}


@pytest.mark.parametrize("size", [0, 1, 255, 256, 16_300, 16_384, 65_535, 65_536, 3_000_000])
def test_the_wire_is_standard_msgpack_at_every_size(size):
    wired = Wired("lossless")
    wired.send(3, size)
    [packet] = wired.readers[0].receive(bytes)
    expected = [["camera.images", 0, 0, 7, 7, []], {"width_px": 3, "height_px": 1, "rgb": b"\3" * size}]
    assert packet == msgpack.packb(expected)


@pytest.mark.parametrize("size", [10, LARGE])
def test_a_slow_reader_of_latest_gets_the_newest(size):
    wired = Wired("latest")
    for value in range(500):
        wired.send(value, size)
    assert wired.take().width_px == 499
    assert wired.take() is None
    assert wired.links[0].dropped == 499
    assert len(wired.outlet._fanout.pool.slots) <= 2


def test_a_frame_is_written_once_for_four_readers_and_is_read_only():
    wired = Wired(*["latest"] * 4)
    wired.send(1)
    images = [wired.take(reader) for reader in range(4)]
    assert all(is_whole(image) and image.rgb.readonly for image in images)
    assert len(wired.outlet._fanout.pool.slots) == 1


def test_a_loan_is_sent_with_no_copy():
    wired = Wired("latest")
    pixels = wired.outlet.loan(LARGE)
    wired.outlet.send(Image(0, 1, pixels))
    image = wired.take()
    pixels[5] = 99  # What no actor may do, and what shows that both see the same memory.
    assert image.rgb[5] == 99


def test_a_kept_view_never_changes_and_holds_up_nobody():
    wired = Wired("latest", "lossless")
    kept = []
    for value in range(100):
        wired.send(value)
        kept.append(np.frombuffer(wired.take(0).rgb, np.uint8)[10:])
        assert is_whole(wired.take(1))
    assert [set(view) for view in kept] == [{value} for value in range(100)]
    assert len(wired.outlet._fanout.pool.slots) <= MAX_KEPT + 1


@pytest.mark.parametrize("queue", ["latest", "lossless"])
def test_a_dead_reader_holds_up_nobody_and_its_successor_gets_whole_messages(queue):
    wired = Wired(queue, "lossless")
    wired.send(0)
    held = wired.take(0)
    wired.readers[0].close()
    for value in range(100):
        wired.send(value)
        assert is_whole(wired.take(1))
    assert is_whole(held)
    wired.readers[0] = wired.connect(wired.links[0])
    wired.send(100)
    assert (image := wired.take(0)).width_px == 100
    assert is_whole(image)
    assert len(wired.outlet._fanout.pool.slots) <= 4


@pytest.mark.parametrize("size", [10, LARGE])
def test_a_sender_that_will_not_wait_counts_its_drops_and_leaves_a_gap(size):
    wired = Wired("lossless")
    for value in range(2000):
        wired.send(value, size)
    taken = [image.width_px for image in iter(wired.take, None)]
    assert taken == list(range(2000 - wired.links[0].dropped))
    assert 0 < len(taken) < 2000
    assert len(wired.outlet._fanout.pool.slots) <= MAX_LEASES + 1


@pytest.fixture(params=["one loop", "a loop each"])
def run_on_the_wall_clock(request, monkeypatch):
    monkeypatch.setattr(launcher, "_on_ray", lambda plan, address, *_: launcher.Threads(plan, address))
    return lambda path: graph.run(path, local=request.param == "one loop")


ENDING = {"until": {"port": "sink.done"}, "duration_s": 60, "summary": {"tally": {"last": "sink.tally"}}}


@pytest.mark.parametrize(("count", "size"), [(20_000, 8), (400, LARGE)])
def test_a_sender_that_outruns_a_lossless_reader_loses_nothing(
    count, size, write_graph, run_on_the_wall_clock
):
    path = write_graph(
        flood=("Flood", {"count": count, "size": size}, {}),
        sink=("Sink", {"last": count - 1}, {"blobs": "flood.out"}),
        top=ENDING,
    )
    summary = run_on_the_wall_clock(path)
    assert summary["tally"] == {"count": count, "in_order": True, "last": count - 1}
    assert summary["actors"]["sink"]["dropped"] == 0


def test_every_drop_on_latest_is_counted(write_graph, run_on_the_wall_clock):
    path = write_graph(
        flood=("Flood", {"count": 300, "size": LARGE}, {}),
        sink=("Sink", {"last": 299, "pause_s": 0.05}, {"blobs": {"from": "flood.out", "queue": "latest"}}),
        top=ENDING,
    )
    summary = run_on_the_wall_clock(path)
    assert summary["tally"]["in_order"]
    assert summary["tally"]["count"] + summary["actors"]["sink"]["dropped"] == 300 > summary["tally"]["count"]


def test_full_queues_round_a_cycle_of_groups_do_not_deadlock(write_graph, run_on_the_wall_clock):
    path = write_graph(
        flood=("Flood", {"count": 1500}, {}),
        relay=("Relay", {}, {"blobs": "flood.out"}),
        sink=("Sink", {"last": 1499}, {"blobs": "relay.out"}),
        groups={"flood": "ends", "sink": "ends"},
        top=ENDING,
    )
    assert run_on_the_wall_clock(path)["tally"] == {"count": 1500, "in_order": True, "last": 1499}
