"""Real Ray nodes on three hosts, whose monotonic clocks are 1000 s apart."""

import csv
import json
import re
import shutil
import stat
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pytest
import yaml

from benchmarks.lab import Lab

pytestmark = pytest.mark.cluster

CAPTURE = """
import select, socket, sys
wire = socket.socket(socket.AF_PACKET, socket.SOCK_RAW, socket.htons(3))
wire.bind(("eth0", 0))
print(flush=True)
with open(sys.argv[1], "wb") as file:
    while sys.stdin not in select.select([wire, sys.stdin], [], [], 300)[0]:
        file.write(wire.recv(1 << 17))
"""
"""Saves every frame on a lab host's own link, until its input closes."""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("lab"), "laptop", "station", "robot") as lab:
        lab.form_cluster()
        yield lab


@pytest.fixture
def project(lab, tmp_path):
    """Writes a graph in a folder that only the laptop can see."""
    folder = tmp_path / "proyecto ñ"
    folder.mkdir()
    for host in lab.hosts[1:]:
        host.run("mount", "-t", "tmpfs", "tmpfs", folder)
    shutil.copy(Path(__file__).parents[2] / "toys.py", folder)
    (folder / "offset.txt").write_text("1000")

    def write(top=None, **actors):
        entries = {
            name: {"use": f"toys.py:{cls}", "placement": where, "params": params, "inputs": inputs}
            for name, (cls, where, params, inputs) in actors.items()
        }
        (folder / "graph.yaml").write_text(yaml.safe_dump({"version": 1, "actors": entries, **(top or {})}))
        return folder / "graph.yaml"

    return write


def read_until(stream, text):
    return next(line for line in stream if text in line)


def test_status_and_secrets(lab):
    laptop = lab.hosts[0]
    machines = json.loads(laptop.milpies("cluster", "status", "--json"))["machines"]
    assert [(m["host"], m["labels"]) for m in machines] == [(host.name, [host.name]) for host in lab.hosts]
    for host in lab.hosts:
        token = host.home / "state/milpies/cluster/token"
        assert {stat.S_IMODE(path.stat().st_mode) for path in (token, token.with_name("node.key"))} == {0o600}
        assert token.read_text() not in host.run("sh", "-c", "cat /proc/[0-9]*/cmdline; true")
        assert token.read_text() not in token.with_name("node.log").read_text()
    assert "already in the cluster" in laptop.milpies("cluster", "start", status=2)


def test_the_network_carries_neither_the_token_nor_the_users_files_in_the_clear(lab, project, tmp_path):
    laptop, station, _ = lab.hosts
    path = project(
        counter=("Counter", None, {}, {}),
        scaler=("Scaler", "station", {"offset_file": "offset.txt"}, {"numbers": "counter.out"}),
    )
    capture = station.spawn(sys.executable, "-c", CAPTURE, tmp_path / "frames", stdin=subprocess.PIPE)
    capture.stdout.readline()
    try:
        run = laptop.start(path, "--fast", "--duration", 0.2)
        assert (run.communicate(timeout=300)[1], run.returncode) == ("", 0)
    finally:
        capture.communicate(timeout=60)
    frames, token = (tmp_path / "frames").read_bytes(), laptop.home / "state/milpies/cluster/token"
    assert len(frames) > path.with_name("toys.py").stat().st_size
    secrets = token.read_bytes(), b"class Scaler(Actor)", b"application/grpc"
    assert [secret for secret in secrets if secret in frames] == []


def test_a_label_that_no_machine_has(lab, project, milpies):
    path = project(counter=("Counter", "gpu", {}, {}))
    error = lab.hosts[0].milpies(path, status=2)
    assert 'No machine has the label "gpu". The labels in the cluster are: laptop, robot, station.' in error
    assert "is in no cluster" in milpies(path, status=2).stderr


def test_three_hosts_give_the_digest_of_one(lab, project, milpies):
    back = {"from": "c.out", "delay_s": 0.02}
    path = project(
        a=("Mixer", "laptop", {"period_s": 0.02, "size": 70_000}, {"a": back}),
        b=("Mixer", "station", {"period_s": 0.033, "echo_every": 2}, {"a": "a.out", "b": back}),
        c=("Mixer", "robot", {"echo_every": 3, "size": 300}, {"a": ["a.out", "b.out"]}),
        counter=("Counter", "robot", {}, {}),
        scaler=("Scaler", "station", {"offset_file": "offset.txt"}, {"numbers": "counter.out"}),
    )
    spread = json.loads(lab.hosts[0].milpies(path, "--fast", "--duration", 3, "--json"))
    assert [spread["actors"][name]["host"] for name in "abc"] == ["laptop", "station", "robot"]
    assert spread["digest"] == milpies.json(path, "--fast", "--local", "--duration", 3)["digest"]


def test_clocks_agree_and_one_log_replays_on_one_machine(lab, project, milpies, tmp_path):
    path = project(
        counter=("Counter", "robot", {}, {}),
        stamper=("Stamper", "station", {}, {"numbers": "counter.out"}),
        flood=("Flood", "station", {"count": 600, "size": 30_000}, {}),
        sink=("Sink", None, {"last": 599}, {"blobs": "flood.out"}),
        top={
            "summary": {
                "ages_us": {"every": "stamper.out", "field": "value"},
                "tally": {"last": "sink.tally"},
            }
        },
    )
    run = json.loads(lab.hosts[0].milpies(path, "--duration", 5, "--json", "--record", tmp_path / "a.mcap"))
    assert abs(statistics.median(run["ages_us"])) < 500_000  # Uncorrected, they would be 1000 s.
    assert run["tally"] == {"count": 600, "in_order": True, "last": 599}
    replayed = milpies.json("replay", tmp_path / "a.mcap", "--graph", path)
    assert (replayed["matches"], replayed["digest"]) == (True, run["digest"])


def test_a_host_that_is_cut_off_is_reported_and_comes_back(lab, project):
    laptop, station, _ = lab.hosts
    path = project(
        counter=("Counter", None, {}, {}),
        scaler=("Scaler", "station", {"offset_file": "offset.txt"}, {"numbers": "counter.out"}),
        top={"show": ["scaler.out"]},
    )
    run = laptop.start(path, "--duration", 200, "--json")
    try:
        read_until(run.stderr, "Number(")
        lab.cut(station)
        assert "station (10.77.0.2) does not answer" in read_until(run.stderr, '"scaler" is lost')
        lab.mend(station)
        read_until(run.stderr, '"scaler" is running again')
        line = read_until(run.stderr, "Number(")
        time_s, value = map(float, re.match(r" *([\d.]+) s .*value=(\d+)", line).groups())
        assert (value - 1000) * 0.02 == pytest.approx(time_s, abs=1)  # Nothing old was delivered.
    finally:
        lab.mend(station)
        laptop.run(
            "sh", "-c", "kill -INT $(grep -lzx -- --duration /proc/[0-9]*/cmdline | cut -d/ -f3) || true"
        )
    assert json.loads(run.communicate()[0])["actors"]["scaler"]["restarts"] == 1


def test_a_wrong_token_is_refused_and_a_sweep_outlasts_a_lost_machine(lab, project, tmp_path):
    laptop, _, robot = lab.hosts
    path = project(
        flood=("Flood", None, {"count": 4}, {}),
        sink=("Sink", None, {"last": 3, "pause_s": 0.25}, {"blobs": "flood.out"}),
        top={"until": {"port": "sink.done"}, "summary": {"tally": {"last": "sink.tally"}}},
    )
    sweep = laptop.start("sweep", path, "--seeds", "1..24", "--out", tmp_path / "out")
    journal, deadline = tmp_path / "out/runs.jsonl", time.monotonic() + 120
    while not (journal.exists() and "robot" in journal.read_text()):
        assert sweep.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)
    robot.milpies("cluster", "leave")
    out, err = sweep.communicate(timeout=120)
    assert out.splitlines()[-1].startswith("24 runs"), err
    with (tmp_path / "out/results.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [(row["seed"], row["tally.count"]) for row in rows] == [(str(seed), "4") for seed in range(1, 25)]
    assert {row["host"] for row in rows} >= {"laptop", "robot"}

    (tmp_path / "wrong").write_text("0" * 64)
    error = robot.milpies("cluster", "join", laptop.ip, "--token-file", tmp_path / "wrong", status=2)
    assert "refused the token" in error
    kept, heads = (host.home / "state/milpies/cluster/token" for host in (robot, laptop))
    assert kept.read_text() == heads.read_text()
    assert "in no cluster" in robot.milpies("cluster", "leave")
    assert "raylet" not in robot.run("sh", "-c", "cat /proc/[0-9]*/comm; true")
