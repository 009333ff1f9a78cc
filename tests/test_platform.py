"""What depends on the operating system. `.ci/platforms` runs this and the main job wherever it can."""

import json
import os
import re
import signal
import subprocess
import sys
import time
import urllib.request
from importlib.util import find_spec
from pathlib import Path

import pytest
from websockets.sync.client import connect

from graph.cli.dispatch import expand_wildcards
from schemas.stop import BEFORE_STOP

WAIT_S, REPEAT_S, TRIES = 120, 3, 3
anywhere = pytest.mark.parametrize("where", [[], ["--local"]], ids=["on_ray", "local"])


def give_order(page, text, shown_as):
    """As a person would, gives it again if the page says that a fault voided it, as one late tick does."""
    say = json.dumps({"do": "say", "text": text})
    page.send(say)
    began_s = said_s = time.monotonic()
    doing = ""
    while shown_as not in doing:
        assert time.monotonic() - began_s < WAIT_S, doing
        if BEFORE_STOP.es in doing and time.monotonic() - said_s > REPEAT_S:
            page.send(say)
            said_s = time.monotonic()
        page.send(json.dumps({"do": "seen", "value": "operate"}))
        doing = json.loads(page.recv(WAIT_S))["regions"].get("doing", doing)


@pytest.mark.real_time
@anywhere
def test_an_order_from_the_console_while_top_watches(where, milpies, tmp_path):
    log = tmp_path / "mañana.mcap"
    command = [*milpies.command, "robot", "--world", "empty", *where, "--record", log, "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*command, "--duration", "25"], encoding="utf-8", **pipes) as run:
        try:
            address = next(found[0] for line in run.stderr if (found := re.search(r"http://\S+", line)))
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert "Milpiés" in opener.open(address, timeout=WAIT_S).read().decode()
            with connect(address.replace("http", "ws") + "socket", proxy=None) as page:
                give_order(page, "sube", shown_as="subir")
            assert milpies.json("top", "--count", 1, "--pid", run.pid)["cpg"]["out_hz"] > 0
            if sys.platform != "win32":  # There Ctrl-C needs a console, so the run takes its time.
                run.send_signal(signal.SIGINT)
            out, errors = run.communicate(timeout=WAIT_S)
        finally:
            run.kill()
    assert run.returncode == 0 and "Traceback" not in errors, errors
    assert [each["action"] for each in json.loads(out)["commands"]] == ["raise"], errors
    assert milpies.json("replay", log, "--headless")["matches"]


@anywhere
def test_an_actor_of_ones_own_in_a_folder_with_an_accent_and_a_space(where, milpies, tmp_path):
    (folder := tmp_path / "José Peña").mkdir()
    milpies("new", "mine", cwd=folder)
    [graph] = folder.rglob("*.yaml")
    run = milpies.json(graph, "--fast", "--duration", 1, *where, "--record", folder / "mío.mcap")
    replayed = milpies.json("replay", folder / "mío.mcap", "--graph", graph, "--headless")
    assert replayed["matches"] and replayed["digest"] == run["digest"]


def test_a_log_of_pybullets_replays_with_or_without_it(milpies):
    log = Path(__file__).parent / "formats/run-2-slices.mcap"
    done = subprocess.run(
        [*milpies.command, "replay", log, "--headless", "--json"], capture_output=True, timeout=WAIT_S
    )
    has_pybullet = find_spec("pybullet") is not None
    executed = json.loads(done.stdout)["actors"]
    assert "cpg" in executed and ("body" in executed) == has_pybullet
    assert (b"it needs pybullet" in done.stderr) != has_pybullet


def test_a_sweep_on_ray(milpies, tmp_path):
    milpies("sweep", "gait", "--duration", 2, "--vary", "cpg.frequency_hz=1,2", "--out", tmp_path / "swept")
    assert len((tmp_path / "swept/results.csv").read_text("utf-8-sig").splitlines()) == 3


def test_wildcards_name_files_and_other_arguments_stay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b[1].jpg", "a[1].jpg", "x"):
        (tmp_path / name).touch()
    assert expand_wildcards(["*[1].jpg", "?", "2*3"]) == ["a[1].jpg", "b[1].jpg", "?", "2*3"]


@pytest.mark.real_time
@pytest.mark.skipif(
    "MILPIES_TEST_PORT" not in os.environ, reason=".ci/platforms gives Wine a port with a car"
)
def test_a_car_on_a_serial_port(milpies):
    body = "--robot", "car", "--body", "hw", "--port", os.environ["MILPIES_TEST_PORT"], "--arm", "--headless"
    route = "--say", "avanza medio metro y luego gira a la izquierda@1"
    for _ in range(TRIES):
        done = milpies("robot", *body, "--local", *route, "--json")
        outcomes = [each["outcome"] for each in json.loads(done.stdout)["commands"]]
        if outcomes == ["done", "done"] or "too busy" not in done.stderr:  # Then it was right to stop.
            break
    assert outcomes == ["done", "done"], done.stderr
