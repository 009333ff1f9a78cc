"""Who may reach the console, and that neither it nor a page can hold up the graph."""

import csv
import http.client
import itertools
import json
import os
import signal
import socket
import struct
import subprocess
import time
from urllib.parse import urlsplit

import psutil
import pytest
from websockets import InvalidStatus
from websockets.sync.client import connect

from actors.console.server import CLOSED
from graph.logs.reader import Log
from schemas.evidence import UNANSWERED
from schemas.stop import ORDER_AGE_S

EMPTY = "robot", "--world", "empty"
QUICK = "--fast", "--local"


def get(address, **headers):
    parts = urlsplit(address)
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    connection.request("GET", parts.path, headers=headers)
    return connection.getresponse()


def act(page, do, **fields):
    page.send(json.dumps({"do": do, **fields}))


def test_it_listens_on_loopback_needs_its_token_and_refuses_other_origins(start, wait_for, tmp_path):
    run = start(*EMPTY, "--local", "--record", tmp_path / "run.mcap")
    home, token = run.address.rstrip("/").rsplit("/", 1)
    assert get(run.address).status == 200
    assert get(run.address + "viewer").status == 200
    listening = [
        c.laddr.ip for c in psutil.Process(run.process.pid).net_connections() if c.status == "LISTEN"
    ]
    assert listening == ["127.0.0.1"]
    for path in ("", "viewer", "console.js", "attempts.csv", f"{token[:-1]}/", f"{token}x/", "%C3%B1/"):
        assert get(f"{home}/{path}").status == 403
    assert get(run.address + "../../pyproject.toml").status == 404
    for path, origin in (
        ("", home),
        ("socket", home),
        (f"{token}/socket", "null"),
        (f"{token}/media", "null"),
        (f"{token}/viewer", "http://localhost:1"),
    ):
        with pytest.raises(InvalidStatus, match="403"):
            connect(f"{home}/{path}".replace("http", "ws"), origin=origin, proxy=None)
    with run.socket(origin=home) as page:
        with run.socket("media") as media:
            for nonsense in (
                "{",
                '{"do": "fly"}',
                b"",
                struct.pack("<2d", 0, 1),
                struct.pack("<2d3x", 0, 48e3),
            ):
                page.send(nonsense)
                media.send(nonsense)
        for do in ("gait", "forget", "switch", "teach", "choose"):
            act(page, do, name="nada", value="nan", at_s=-1e300 if do == "choose" else 1e300)
        act(page, "say", text="a" * 501)
        act(page, "say", text="sube")
        wait_for(page, "reply", "subir")
        summary = run.end()
    assert summary["actions"] == ["raise"]
    assert token.encode() not in (tmp_path / "run.mcap").read_bytes()


def test_a_frozen_page_stops_its_own_command_and_no_other(start, wait_for):
    run = start(*EMPTY, "--local")
    with run.socket() as watcher:
        wait_for(watcher, "doing", "quieto")
        with run.socket() as frozen:
            act(frozen, "say", text="avanza")
            wait_for(watcher, "doing", "avanzar")
            with run.socket() as passer_by:
                wait_for(passer_by, "doing", "avanzar")
            act(watcher, "say", text="más rápido")
            wait_for(watcher, "doing", "dejó de responder")
            wait_for(frozen, "doing", "detenido")  # It has kept its connection.
    assert run.end()["actions"] == ["forward", "faster"]


def test_an_event_that_is_sent_again_counts_once_and_a_late_order_moves_nothing(start, wait_for):
    run = start(*EMPTY, "--local")
    for _ in range(2):
        with run.socket() as page:
            act(page, "say", text="sube", id="first")
            act(page, "seen")
            update = json.loads(page.recv(60))
            assert update["acknowledged"] == ["first"]
    with run.socket() as page:
        time.sleep(ORDER_AGE_S)
        act(page, "say", text="avanza", at_s=update["now_s"])
        wait_for(page, "reply", "demasiado tarde")
    assert run.end()["actions"] == ["raise"]


def test_every_stop_has_its_own_cause_in_the_log_in_why_and_in_the_table(start, wait_for, milpies, tmp_path):
    run = start(*EMPTY, "--local", "--record", log := tmp_path / "run.mcap", "--profile", "ana")
    with run.socket() as watcher:
        with run.socket() as page:
            act(page, "say", text="avanza")
            wait_for(page, "doing", "avanzar")
            page.close(1001)  # As a browser does when its tab is closed.
        wait_for(watcher, "doing", "se cerró o recargó la página")
        act(watcher, "say", text="=hola")
        act(watcher, "begin trial", text="E1")
        act(watcher, "begin trial", text="E2")
        act(watcher, "switch", name="speech", value="off")
        wait_for(watcher, "channels", "canal apagado", "senses")
        time.sleep(0.5)
        act(watcher, "say", text="avanza diez centímetros")
        wait_for(watcher, "doing", "terminó «avanzar 0.1 m»")
        act(watcher, "profile", text="beto")
        act(watcher, "say", text="gira cuarenta grados")
        wait_for(watcher, "countdown", "quedan")
        wait_for(watcher, "reply", "sin respuesta")
        downloaded = get(run.address + "attempts.csv").read()
    halted, finished = run.end()["commands"]
    assert (halted["outcome"], halted["reason"]) == ("cancelled", CLOSED.en)
    why = milpies("why", log, "--at", halted["end_s"] + 0.1).stdout
    assert f"halt: {CLOSED.en}" in why and "pressed stop" not in why
    assert "forward" not in milpies("why", log, "--at", finished["end_s"] + 0.1).stdout
    milpies("log", "export", log, "--format", "attempts")
    assert (tmp_path / "run/attempts.csv").read_bytes() == downloaded
    columns = "profile", "trial", "channels_on", "channels_off", "typed", "outcome", "result", "result_reason"
    assert [
        [row[key] for key in columns] for row in csv.DictReader(downloaded.decode("utf-8-sig").splitlines())
    ] == [
        ["ana", "", "text", "", "avanza", "accepted", "cancelled", CLOSED.es],
        ["ana", "", "text", "", "'=hola", "refused", "", ""],
        ["ana", "E2", "text", "speech", "avanza diez centímetros", "accepted", "done", ""],
        ["beto", "", "text", "speech", "gira cuarenta grados", "in doubt", "unanswered", UNANSWERED.es],
    ]


def test_a_frozen_console_holds_up_nothing_stops_its_command_and_comes_back(
    start, wait_for, milpies, tmp_path
):
    run = start(*EMPTY, "--record", tmp_path / "run.mcap")
    pid = milpies.json("top", "--pid", run.process.pid, "--count", 1)["console"]["pid"]
    with run.socket() as page:
        act(page, "switch", name="signs", value="off")
        act(page, "begin trial", text="uno")
        act(page, "say", text="avanza")
        wait_for(page, "doing", "avanzar")
        os.kill(pid, signal.SIGSTOP)
        while "running again" not in (line := run.process.stderr.readline()):
            assert line
    with run.socket() as page:
        wait_for(page, "chips", "grabando")
        wait_for(page, "switches", '"signs" value="on" aria-pressed="false"', "study")
    actors = run.end()["actors"]
    assert {name for name, actor in actors.items() if actor["restarts"]} == {"console"}
    log = Log(tmp_path / "run.mcap")
    assert "lost" in [activity for _, activity in log.messages(["decision.activity"])][-1].note.en
    assert [mark.trial for _, mark in log.messages(["console.marks"])][-1] == ""
    beats = [envelope.sent_ns for envelope, _ in log.messages(["fusion.presence"])]
    assert max(b - a for a, b in itertools.pairwise(beats)) < 3e9


def test_it_changes_nothing_on_the_logical_clock(milpies):
    arguments = *EMPTY, "--say", "explora", "--duration", 2, *QUICK
    watched, headless = milpies.json(*arguments), milpies.json(*arguments, "--headless")
    assert watched["digest"] == headless["digest"]
    assert watched["actors"].keys() - headless["actors"].keys() == {"console"}


def test_on_the_logical_clock_a_page_only_watches(start, wait_for):
    run = start(*EMPTY, "--duration", 100_000, *QUICK)
    with run.socket() as page:
        act(page, "say", text="avanza")
        wait_for(page, "chips", "solo observa")
        wait_for(page, "graph", "CPU", view="nerves")
    assert run.end()["actions"] == []


def test_with_a_display_the_demo_opens_a_browser_once_and_stays(milpies, tmp_path):
    (tmp_path / "short.yaml").write_text("version: 1\nextends: robot\nduration_s: 0.5\nstays: true\n")
    (browser := tmp_path / "browser").write_text(
        f'#!/bin/sh\necho "$1" > {tmp_path}/new && mv {tmp_path}/new {tmp_path}/opened'
    )
    browser.chmod(0o755)
    environment = os.environ | {"DISPLAY": ":99", "BROWSER": str(browser)}
    command = [*milpies.command, tmp_path / "short.yaml", "--local"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as run:
        try:
            address = run.stdout.readline().split()[-1]
            for _ in range(300):
                time.sleep(0.1)
                if (tmp_path / "opened").exists():
                    break
            ticket = (tmp_path / "opened").read_text().strip()
            assert urlsplit(address).path not in ticket
            assert get(ticket).getheader("Location") == urlsplit(address).path
            assert get(ticket).status == 403
            time.sleep(2)
            assert run.poll() is None
        finally:
            run.send_signal(signal.SIGINT)
    assert run.returncode == 0
    assert milpies.json(tmp_path / "short.yaml", "--local")["clock_s"] == 0.5


def test_a_recorded_script_keeps_its_sound_in_the_log(milpies, tmp_path):
    milpies("demo", "--local", "--duration", 1, "--record", tmp_path / "run.mcap")
    assert milpies.json("log", "info", tmp_path / "run.mcap")["ports"]["capture.audio"]["messages"] > 10


def test_a_port_that_is_taken_is_named(milpies):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert (
            f"port {port}: Address already in use"
            in milpies("robot", "--set", f"console.port={port}", status=2).stderr
        )
