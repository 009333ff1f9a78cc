"""The same two ends on each peer, each blocking rather than spinning: `peers.py FUNCTION FOLDER`."""

import ctypes
import json
import mmap
import socket
import sys
import time
from pathlib import Path
from typing import Any

import method
import numpy as np

SHARE_FROM_BYTES = 64 << 10
"""Zenoh's shared memory pays only for frames."""


def dora_send(folder: Path, raw: bool = False) -> None:
    import dora
    import pyarrow

    node = dora.Node()

    def fill(size: int, data: Any) -> None:
        sample = node.send_output_raw("payloads", size)
        with sample.as_memoryview() as view:
            view[: len(data)] = data
        sample.send()

    if raw:
        method.send_all(lambda array: fill(len(array), array.data), fill)
    else:
        method.send_all(lambda array: node.send_output("payloads", pyarrow.array(array)))
    time.sleep(method.SETTLE_S)


def dora_raw_send(folder: Path) -> None:
    dora_send(folder, raw=True)


def dora_receive(folder: Path) -> None:
    import dora

    tally = method.Tally(str(folder / "result"))
    for event in dora.Node():
        if event["type"] == "INPUT":
            tally.take(event["value"].to_numpy())


def _zenoh_session(folder: Path, role: str) -> Any:
    import zenoh

    config = zenoh.Config()
    config.insert_json5("scouting/multicast/enabled", "false")
    config.insert_json5("listen/endpoints", "[]")
    config.insert_json5(f"{role}/endpoints", json.dumps([f"unixsock-stream/{folder}/zenoh"]))
    return zenoh.open(config)


def zenoh_send(folder: Path) -> None:
    import zenoh
    import zenoh.shm

    with _zenoh_session(folder, "connect") as session:
        publisher = session.declare_publisher("payloads", congestion_control=zenoh.CongestionControl.BLOCK)
        provider = zenoh.shm.ShmProvider.default_backend(64 << 20)
        policy = zenoh.shm.BlockOn(zenoh.shm.Defragment(zenoh.shm.GarbageCollect()))

        def fill(size: int, data: bytes) -> None:
            buffer = provider.alloc(size, policy)
            buffer[: len(data)] = data
            publisher.put(buffer)

        def send(array: np.ndarray) -> None:
            if len(array) < SHARE_FROM_BYTES:
                publisher.put(array.tobytes())
            else:
                fill(len(array), array.tobytes())

        while not publisher.matching_status.matching:
            time.sleep(0.05)
        method.send_all(send, fill)
        time.sleep(method.SETTLE_S)


def zenoh_receive(folder: Path) -> None:
    tally = method.Tally(str(folder / "result"))
    with _zenoh_session(folder, "listen") as session:
        subscriber = session.declare_subscriber("payloads")
        for sample in subscriber:
            tally.take(np.frombuffer(sample.payload.to_bytes(), np.uint8))
            if tally.finished:
                return


def _iceoryx_services(folder: Path) -> tuple[Any, Any]:
    import iceoryx2 as iox

    node = iox.NodeBuilder.new().create(iox.ServiceType.Ipc)
    name = iox.ServiceName.new(folder.name)
    data = node.service_builder(name).publish_subscribe(iox.Slice[ctypes.c_uint8])
    data = data.enable_safe_overflow(False).subscriber_max_buffer_size(32).max_subscribers(1)
    return data.open_or_create(), node.service_builder(name).event().open_or_create()


def iceoryx2_send(folder: Path) -> None:
    time.sleep(method.SETTLE_S)  # The receiver makes the services.
    data, events = _iceoryx_services(folder)
    publisher = data.publisher_builder().initial_max_slice_len(max(method.SIZES.values())).create()
    notifier = events.notifier_builder().create()

    def fill(size: int, source: Any) -> None:
        sample = publisher.loan_slice_uninit(size)
        sample.payload().as_memory_view().cast("B")[: len(source)] = source
        sample.assume_init().send()
        notifier.notify()

    method.send_all(lambda array: fill(len(array), array.data), fill)
    time.sleep(method.SETTLE_S)


def iceoryx2_receive(folder: Path) -> None:
    data, events = _iceoryx_services(folder)
    subscriber, listener = data.subscriber_builder().create(), events.listener_builder().create()
    tally = method.Tally(str(folder / "result"))
    while not tally.finished:
        listener.blocking_wait()
        while (sample := subscriber.receive()) is not None:
            tally.take(np.frombuffer(sample.payload().as_memory_view(), np.uint8))
            sample.delete()


def socket_send(folder: Path) -> None:
    """The floor: a bare Unix socket with no envelope. A frame is copied once, and only its stamp is sent."""
    time.sleep(method.SETTLE_S)
    shared = mmap.mmap(-1, max(method.SIZES.values()))
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as link:
        link.connect(str(folder / "socket"))

        def send(array: np.ndarray) -> None:
            if len(array) >= SHARE_FROM_BYTES:
                shared[: len(array)] = array
                array = array[:16]
            link.send(array)

        method.send_all(send, lambda _, stamp: link.send(stamp))


def socket_receive(folder: Path) -> None:
    tally = method.Tally(str(folder / "result"))
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(str(folder / "socket"))
        listener.listen()
        link, _ = listener.accept()
        while not tally.finished:
            tally.take(np.frombuffer(link.recv(SHARE_FROM_BYTES), np.uint8))


def ray_calls(folder: Path) -> None:
    from graph.launch.ray import services

    with services.embedded(1) as ray:
        receiver = ray.remote(method.Tally).remote(str(folder / "result"))
        method.send_all(receiver.take.remote)
        ray.get(receiver.__ray_ready__.remote())


if __name__ == "__main__":
    globals()[sys.argv[1]](Path(sys.argv[2]))
