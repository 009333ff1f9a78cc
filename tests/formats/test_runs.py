"""A graph, a sweep's journal, and a log of each version. The samples are never made again."""

import csv
import shutil
from pathlib import Path

from actors.graphs.upgrades import payload_upgrades
from graph.logs.reader import Log
from graph.sweep.journal import Journal
from schemas.robots.kinds import chassis_of

HERE = Path(__file__).parent


def test_a_graph(milpies):
    run = milpies.json(HERE / "graph.yaml", "--fast", "--local", "--orden", "sube")
    assert run["clock_s"] == 0.5
    assert run["alturas"][-1] == 1
    assert run["actors"].keys() > {"segundo", "cpg"}


def test_a_log(milpies, tmp_path):
    path = Path(shutil.copy(HERE / "run.mcap", tmp_path))
    log = Log(path)
    assert (log.end_ns, log.header.tags) == (500_000_000, {"sample": "1"})
    assert dict not in map(log.kind, log.plan.ports)
    assert len(list(log.messages(log.plan.ports))) == len(list(log.records(log.plan.ports))) > 100
    assert 'typed "avanza dos metros"' in milpies("why", path).stdout
    milpies("log", "export", path, "--format", "attempts")
    with (tmp_path / "run/attempts.csv").open(encoding="utf-8-sig") as file:
        assert [(row["outcome"], row["commands"]) for row in csv.DictReader(file)] == [
            ("accepted", "forward 2 m")
        ]
    changed = milpies.json("replay", path, "--set", "perception.vigilance=0.9")
    assert [command["distance_m"] for command in changed["commands"]] == [2]


def test_a_version_1_drive_turns_in_radians_a_second():
    log = Log(HERE / "run.mcap")
    assert all("turn_rad_s" in drive for _, drive in log.messages(["decision.drive"], typed=False))
    ((_, robot),) = log.messages(["body.description"])
    turned = payload_upgrades(log)["Drive"]({"speed_m_s": 0.0, "turn": -0.5})
    assert turned == {"speed_m_s": 0.0, "turn_rad_s": -0.5 * chassis_of(robot).base.turn_rad_s}


def test_a_replay_of_a_version_1_log_names_the_actors_that_have_changed(milpies):
    done = milpies("replay", HERE / "run.mcap", "--headless", status=1)
    assert "gained the output cells, odometry" in done.stderr
    assert "  decision: gained the input feedback, odometry" in done.stderr
    assert "milpies source" not in done.stderr


def test_a_log_of_version_2(milpies):
    log = Log(path := HERE / "run-2.mcap")
    assert (log.header.version, log.end_ns, log.header.tags) == (2, 500_000_000, {"sample": "2"})
    assert dict not in map(log.kind, log.plan.ports)
    assert len(list(log.messages(log.plan.ports))) == len(list(log.records(log.plan.ports))) > 100
    assert max(drive.turn_rad_s for _, drive in log.messages(["decision.drive"])) > 0
    assert 'typed "gira a la izquierda"' in milpies("why", path).stdout
    changed = milpies.json("replay", path, "--set", "perception.vigilance=0.9")
    assert [command["action"] for command in changed["commands"]] == ["left"]


def test_a_log_whose_chunks_are_in_slices():
    log = Log(HERE / "run-2-slices.mcap")
    assert (log.header.version, log.end_ns, log.header.tags) == (2, 1_000_000_000, {"sample": "slices"})
    assert len(list(log.slices(log.chunks[-1]))) > 1
    assert len(list(log.messages(["body.senses"]))) == 50
    assert len(list(log.messages(log.plan.ports))) == len(list(log.records(log.plan.ports))) > 300
    assert max(drive.speed_m_s for _, drive in log.messages(["driver.drive"])) > 0


def test_a_sweeps_journal():
    assert [result["clock_s"] for result in Journal(HERE / "runs.jsonl").results.values()] == [0.5, 0.5]
