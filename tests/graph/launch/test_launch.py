import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from unittest import mock

import psutil
import pytest

import graph
from graph import classes, running
from graph.links import sockets
from graph.logs.reader import Log
from graph.storage import learned

TOYS = Path(__file__).parents[1] / "toys.py"


def alive(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


@pytest.fixture
def private_temp():
    """Short, for Ray's sockets."""
    with tempfile.TemporaryDirectory(dir="/tmp", prefix="t") as folder:
        yield Path(folder)


@pytest.mark.parametrize("where", [[], ["--local"]])
def test_ctrl_c_leaves_a_whole_log_and_no_process(where, chain, start, tmp_path, private_temp):
    log, environment = tmp_path / "run.mcap", os.environ | {"TMPDIR": str(private_temp)}
    process = start(chain, *where, "--json", "--record", log, env=environment)
    family = psutil.Process(process.pid).children(recursive=True)
    os.killpg(process.pid, signal.SIGINT)
    out, err = process.communicate(timeout=30)
    assert process.returncode == 0, err
    assert Log(log).footer.summary["digest"] == json.loads(out)["digest"]
    assert not alive(family)
    assert not list(private_temp.iterdir())


def test_ctrl_c_does_not_wait_for_a_hung_actor(chain, start, tmp_path, milpies):
    log = tmp_path / "run.mcap"
    process = start(chain, "--local", "--set", "scaler.hang_at=0", "--record", log)
    process.send_signal(signal.SIGINT)
    assert process.wait(timeout=30) == 0
    assert Log(log).footer.unfinished == ["scaler"]


def test_a_killed_driver_leaves_nothing(chain, start, private_temp, eventually):
    shared_before = set(Path("/dev/shm").iterdir())
    process = start(chain, env=os.environ | {"TMPDIR": str(private_temp)})
    family = psutil.Process(process.pid).children(recursive=True)
    assert len(family) > 4
    assert list(private_temp.iterdir())
    process.kill()
    eventually(lambda: not alive(family) and not list(private_temp.iterdir()))
    assert not [address for address in sockets.listening() if address.startswith(f"{process.pid}-")]
    assert set(Path("/dev/shm").iterdir()) <= shared_before


def test_it_starts_through_uv_run_and_users_files_shadow_nothing(tmp_path):
    for name in ("sim", "graph", "schemas", "msgspec", "ray"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('shadowed')")
    (tmp_path / "words.py").write_text("GREETING = 'hola'")
    (tmp_path / "mine.py").write_text(
        "import os, sys, sim\nfrom graph import Actor\nfrom .words import GREETING\n"
        "class Mine(Actor):\n"
        "    def start(self): print(GREETING, os.getcwd() in sys.path, '' in sys.path, os.getcwd())\n"
    )
    (tmp_path / "mine.yaml").write_text("version: 1\nactors:\n  mine: {use: 'mine.py:Mine'}")
    uv, script = (Path(sys.executable).with_name(name) for name in ("uv", "milpies"))
    command = [uv, "run", "--offline", "--no-project", "--python", sys.executable, script, "mine.yaml"]
    done = subprocess.run([*command, "--duration", "0.1"], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert f"hola False False {tmp_path}" in done.stdout


@pytest.mark.system
def test_no_address_but_loopback_is_touched(chain, tmp_path, milpies):
    trace = tmp_path / "trace"
    strace = [
        shutil.which("strace"),
        "-f",
        "-qq",
        "-e",
        "trace=connect,bind,sendto,sendmsg,sendmmsg",
        "-o",
        trace,
    ]
    alone = ["unshare", "--net", "--map-root-user", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    environment = {key: value for key, value in os.environ.items() if not key.startswith("RAY_")}
    subprocess.run([*alone, *strace, *milpies.command, chain, "--duration", "2"], check=True, env=environment)
    addresses = set(re.findall(r'(?:inet_addr\(|inet_pton\(AF_INET6, )"([^"]+)"', trace.read_text()))
    assert addresses
    assert addresses <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert "htons(53)" not in trace.read_text()


@pytest.mark.parametrize("where", [[], ["--local", "--fast"]])
def test_an_exception_shows_the_users_traceback_and_its_message(where, chain, milpies, tmp_path):
    log = tmp_path / "run.mcap"
    done = milpies(chain, *where, "--duration", 30, "--set", "scaler.fail_at=3", "--record", log, status=1)
    assert "while handling counter.out #3, Number(value=3)" in done.stderr
    assert re.findall(r'File "(.*)"', done.stderr) == [str(TOYS)]
    assert "ZeroDivisionError: a mistake of the user's" in Log(log).footer.failure
    assert "ZeroDivisionError" in milpies("replay", log, "--graph", chain, status=1).stderr


def test_one_program_may_run_on_ray_twice(chain):
    run = f"graph.run({str(chain)!r}, fast=True, duration_s=1)['digest']"
    subprocess.run([sys.executable, "-c", f"import graph; assert {run} == {run}"], check=True)


def test_what_is_learned_is_kept_and_replay_leaves_it_alone(write_graph, milpies, tmp_path):
    path = write_graph(
        counter=("Counter", {}, {}),
        learner=("Learner", {}, {"numbers": "counter.out"}),
        top={"summary": {"total": {"last": "learner.out", "field": "value"}}},
    )
    log = tmp_path / "second.mcap"
    assert graph.run(path, duration_s=0.1, fast=True, local=True)["total"] == 10
    assert graph.run(path, duration_s=0.1, fast=True, local=True, record=log)["total"] == 20
    assert milpies.json("replay", log, "--graph", path)["total"] == 20
    assert milpies.json("replay", log, "--graph", path, "--set", "counter.step=2")["total"] == 30
    assert learned.load("toys/learner") == b"20"


def test_a_request_reaches_a_running_graph_and_its_log(write_graph, start, milpies, tmp_path):
    path = write_graph(
        pupil_of_this_test=("Learner", {}, {"numbers": {"from": "requests"}}),
        top={"show": ["pupil_of_this_test.out"], "summary": {"total": {"last": "pupil_of_this_test.out"}}},
    )
    log = tmp_path / "run.mcap"
    process = start(path, "--local", "--record", log)
    number = classes.find(f"{TOYS}:Number")
    assert running.tell("pupil_of_this_test.numbers", number("no number")) == 0
    with mock.patch.dict(os.environ, XDG_DATA_HOME="/another/folder"):
        assert running.teach("pupil_of_this_test.numbers", number(4)) == 0
    assert running.tell("pupil_of_this_test.numbers", number(5)) == 1
    assert "value=5" in process.stdout.readline()
    process.send_signal(signal.SIGTERM)
    assert process.wait(timeout=30) == 0
    assert milpies.json("replay", log, "--graph", path)["total"] == {"value": 5}


def test_top_and_echo_look_into_a_run(chain, start, milpies):
    process = start(chain, "--local", stderr=subprocess.DEVNULL)
    lines = milpies("echo", "scaler.out", "--count", 3, "--json", "--pid", process.pid).stdout.splitlines()
    messages = [json.loads(line) for line in lines]
    assert [m["message"]["value"] for m in messages] == [2 * (messages[0]["sequence"] + i) for i in range(3)]
    rows = milpies.json("top", "--count", 1, "--pid", process.pid)
    assert rows["scaler"]["in_hz"] > 0 == rows["counter"]["in_hz"]
    assert rows["scaler"]["latency_ms"] is not None
    assert 'Did you mean "scaler.out"?' in milpies("echo", "scaler.ot", "--pid", process.pid, status=2).stderr
    assert "No graph of yours" in milpies("top", "--pid", 1, status=2).stderr


def test_a_wide_summary_fits_a_terminal_with_every_figure_beside_its_name(milpies):
    line = ["gait", "--fast", "--local", "--duration", 1.2]
    printed = milpies(*line).stdout
    assert max(map(len, printed.splitlines())) <= 80
    assert all(f" {name} " in printed for name in json.loads(milpies(*line, "--json").stdout)["gait"])


def test_a_fast_run_says_that_its_console_closes_with_it(milpies):
    assert "closes at the end" in milpies("robot", "--fast", "--local", "--duration", 0.1).stdout
