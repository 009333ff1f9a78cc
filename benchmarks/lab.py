"""Several hosts on one Linux machine, joined by a switch with no route out. It takes root.

Each host has its own network, processes, mounts, name and monotonic clock. Closing the lab ends them all.
"""

import fcntl
import os
import random
import select
import struct
import subprocess
import sys
import time
from collections import deque
from pathlib import Path
from typing import Any, Self

RUN = Path(__file__).resolve().parent.parent / "run.py"
TUNSETIFF, IFF_TAP_NO_PI = 0x400454CA, 0x1002


class Host:
    def __init__(self, name: str, ip: str, home: Path, clock_ahead_s: int = 0) -> None:
        self.name, self.ip, self.home = name, ip, home
        kinds = "--net", "--pid", "--mount-proc", "--uts", "--time", f"--monotonic={clock_ahead_s}"
        script = f"hostname {name} && ip link set lo up && echo && exec cat"
        command = ["unshare", *kinds, "--fork", "--kill-child", "sh", "-c", script]
        self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if not (self._holder.stdout and self._holder.stdout.readline()):
            raise RuntimeError("The host's namespaces could not be made.")
        self.pid = Path(f"/proc/{self._holder.pid}/task/{self._holder.pid}/children").read_text().strip()

    def spawn(self, *command: object, **options: Any) -> subprocess.Popen[str]:
        homes = {"XDG_STATE_HOME": str(self.home / "state"), "XDG_DATA_HOME": str(self.home / "data")}
        enter = ["nsenter", "--target", self.pid, "--net", "--pid", "--mount", "--uts", "--time"]
        options = {
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "stdin": subprocess.DEVNULL,
        } | options
        return subprocess.Popen([*enter, *map(str, command)], env=os.environ | homes, text=True, **options)

    def run(self, *command: object, status: int = 0) -> str:
        """Its standard output; or if it is to fail, its standard error."""
        process = self.spawn(*command)
        out, err = process.communicate(timeout=300)
        if process.returncode != status:
            raise RuntimeError(f"{command} on {self.name} ended with {process.returncode}:\n{out}{err}")
        return err if status else out

    def milpies(self, *arguments: object, status: int = 0) -> str:
        return self.run(sys.executable, RUN, *arguments, status=status)

    def start(self, *arguments: object, **options: Any) -> subprocess.Popen[str]:
        return self.spawn(sys.executable, RUN, *arguments, **options)

    def close(self) -> None:
        self._holder.communicate()


class Lab:
    def __init__(self, folder: Path, *names: str) -> None:
        self._switch = Host("switch", "", folder)
        self._ip("link add switch type bridge", "link set switch up")
        self.hosts = [Host(n, f"10.77.0.{i + 1}", folder / n, 1000 * i) for i, n in enumerate(names)]
        for host in self.hosts:
            ends = f"{host.name} netns {self._switch.pid} type veth peer eth0 netns {host.pid}"
            subprocess.run(["ip", "link", "add", *ends.split()], check=True)
            self._ip(f"link set {host.name} master switch up")
            host.run("sh", "-c", f"ip address add {host.ip}/24 dev eth0 && ip link set eth0 up")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        head, *others = self.hosts
        for host in (*others, head):
            host.milpies("cluster", "leave")
        for host in (*self.hosts, self._switch):
            host.close()

    def form_cluster(self) -> None:
        """The first host is the head, and each has its name as its label."""
        head, *others = self.hosts
        head.milpies("cluster", "start", "--label", head.name)
        for host in others:
            token = head.home / "state/milpies/cluster/token"
            host.milpies("cluster", "join", head.ip, "--token-file", token, "--label", host.name)

    def cut(self, host: Host) -> None:
        """Its packets vanish, and it is not told."""
        self._ip(f"link set {host.name} nomaster")

    def mend(self, host: Host) -> None:
        self._ip(f"link set {host.name} master switch")

    def degrade(self, host: Host, delay_s: float, loss: float) -> None:
        """From now on, delays and loses its packets in both directions."""
        wire = self._switch.spawn(sys.executable, __file__, delay_s, loss)
        if not (wire.stdout and wire.stdout.readline()):
            raise RuntimeError(wire.communicate()[1])
        self._ip("link add side type bridge", "link set side up", "link set near master side up")
        self._ip("link set far master switch up", f"link set {host.name} master side")

    def _ip(self, *commands: str) -> None:
        for command in commands:
            self._switch.run("ip", *command.split())


def _bad_wire(delay_s: float, loss: float) -> None:
    """Copies frames between two tap devices. Not every kernel has netem."""
    near, far = (os.open("/dev/net/tun", os.O_RDWR) for _ in range(2))
    for tap, name in ((near, b"near"), (far, b"far")):
        fcntl.ioctl(tap, TUNSETIFF, struct.pack("16sH22x", name, IFF_TAP_NO_PI))
    print(flush=True)
    rng, flying = random.Random(0), deque[tuple[float, int, bytes]]()
    while True:
        wait_s = max(0, flying[0][0] - time.monotonic()) if flying else None
        for tap in select.select([near, far], [], [], wait_s)[0]:
            frame = os.read(tap, 65536)
            if rng.random() >= loss:
                flying.append((time.monotonic() + delay_s, far if tap == near else near, frame))
        while flying and flying[0][0] <= time.monotonic():
            os.write(*flying.popleft()[1:])


if __name__ == "__main__":
    _bad_wire(*map(float, sys.argv[1:]))
