import copy
import re
import shutil
import signal
from pathlib import Path

import msgspec
import pytest

import graph
from graph.logs.format import Footer, Recording
from graph.logs.reader import Log
from graph.logs.recorder import Recorder
from graph.runtime import control

TOYS = Path(__file__).parents[1] / "toys.py"


@pytest.fixture
def recorded(chain, tmp_path):
    log = tmp_path / "a.mcap"
    return log, graph.run(chain, duration_s=2, fast=True, local=True, record=log)


@pytest.mark.parametrize("where", [[], ["--local"]])
def test_a_wall_clock_run_with_drops_and_races_replays_exactly(where, write_graph, milpies, tmp_path):
    latest = [{"from": f"{name}.out", "queue": "latest"} for name in ("fast", "big", "burst")]
    path = write_graph(
        fast=("Mixer", {"period_s": 0.001}, {"a": {"from": "slow.out", "delay_s": 0.02}}),
        burst=("Flood", {"count": 3000}, {}),
        big=("Mixer", {"period_s": 0.013, "size": 70_000}, {}),
        slow=("Mixer", {"period_s": 0.05, "echo_every": 3, "jitter_s": 0.02}, {"a": latest, "b": "big.out"}),
    )
    log = tmp_path / "wall.mcap"
    run = milpies.json(path, *where, "--duration", 1.5, "--record", log)
    assert run["actors"]["slow"]["dropped"] > 0
    for speed in ([], ["--speed", 8]):
        replayed = milpies.json("replay", log, "--graph", path, *speed)
        assert replayed["matches"]
        assert replayed["digest"] == run["digest"]


def test_changed_code_is_caught_at_the_actor_that_changed(recorded, chain, milpies, tmp_path):
    log, _ = recorded
    (tmp_path / "toys.py").write_text(
        TOYS.read_text().replace("* self.gain +", "* self.gain + (self.now_s >= 1) +")
    )
    chain.write_text(chain.read_text().replace(str(TOYS), "toys.py"))
    result = milpies.json("replay", log, "--graph", chain, status=1)
    assert result["first_difference"] == {
        "t_s": 1.0,
        "port": "scaler.out",
        "field": "value",
        "a": 100,
        "b": 101,
    }
    assert result["different"] == {"scaler.out": 50}
    assert milpies.json("replay", log, "--graph", chain, "--only", "counter")["matches"]
    assert milpies.json("replay", log, "--graph", chain, "--to", 1)["matches"]


def test_from_to_and_speed(recorded, chain, milpies):
    result = milpies.json("replay", recorded[0], "--graph", chain, "--from", 1, "--to", 1.5, "--speed", 0.5)
    assert result["scaled"] == list(range(100, 150, 2))
    assert (result["clock_s"], result["compared"]) == (1.5, 50)
    assert result["wall_s"] >= 1
    assert "past the end" in milpies("replay", recorded[0], "--from", 9, status=2).stderr


def test_from_shows_the_recorded_lines_first_and_then_why_it_waits(recorded, chain, milpies, tmp_path):
    slow = TOYS.read_text().replace("* self.gain +", "* self.gain + (time.sleep(0.02) or 0) +")
    (tmp_path / "toys.py").write_text(slow)
    chain.write_text(chain.read_text().replace(str(TOYS), "toys.py"))
    arguments = "replay", recorded[0], "--graph", chain, "--from", 1.9, "--json"
    shown, reason, _ = milpies(*arguments).stderr.partition("must run from 0 s")
    assert reason
    assert re.findall(r"(\S+) s  scaler", shown) == ["1.90", "1.92", "1.94", "1.96", "1.98"]
    assert "no recording to skip into" in milpies(*arguments, "--set", "scaler.gain=3").stderr


def test_set_runs_the_change_and_diff_names_it(recorded, chain, milpies, tmp_path):
    log, run = recorded
    assert milpies.json("replay", log, "--graph", chain, "--set", "scaler.gain=2")["digest"] == run["digest"]
    changed = tmp_path / "b.mcap"
    arguments = "replay", log, "--graph", chain, "--set", "scaler.gain=3"
    assert milpies.json(*arguments, "--record", changed)["scaled"] == list(range(0, 300, 3))
    assert milpies.json(*arguments, "--only", "scaler")["scaled"] == list(range(0, 300, 3))
    text = milpies("diff", log, changed, status=1).stdout
    assert "at 0.020 s, on scaler.out, field value" in text
    assert "scaler.gain: 2 against 3" in text
    assert "All 200 messages match" in milpies("diff", log, log).stdout
    assert milpies.json("replay", changed, "--graph", chain)["matches"]


def test_diff_sees_a_message_that_one_log_lacks(recorded, chain, milpies, tmp_path):
    graph.run(chain, duration_s=1, fast=True, local=True, record=tmp_path / "short.mcap")
    first = milpies.json("diff", recorded[0], tmp_path / "short.mcap", status=1)["first_difference"]
    assert first == {"t_s": 1.0, "port": "counter.out", "field": "", "a": {"value": 50}, "b": "(no message)"}


def test_why_follows_causes_and_stops_at_a_loop(write_graph, milpies, tmp_path):
    path = write_graph(
        first=("Mixer", {"period_s": 9, "echo_every": 1}, {"a": {"from": "second.out", "delay_s": 0.1}}),
        second=("Mixer", {"echo_every": 1}, {"a": "first.out"}),
    )
    graph.run(path, duration_s=2, fast=True, local=True, record=tmp_path / "a.mcap")
    chain = milpies.json("why", tmp_path / "a.mcap", "--at", 1.25)["chain"]
    assert [(link["depth"], link["t_s"], link["port"]) for link in chain] == [
        (0, 1.2, "second.out"),
        (1, 1.2, "first.out"),
    ]


def test_a_log_keeps_its_files_and_a_replay_writes_none(chain, milpies, tmp_path):
    offset, notes, log = tmp_path / "offset.txt", tmp_path / "notes.txt", tmp_path / "a.mcap"
    offset.write_text("7")
    changes = {"scaler.offset_file": offset, "scaler.notes": notes}
    graph.run(chain, set=changes, duration_s=0.1, fast=True, local=True, record=log)
    offset.write_text("1000")
    notes.unlink()
    assert milpies.json("replay", log, "--graph", chain)["scaled"][0] == 7
    assert milpies.json("replay", log, "--graph", chain, "--set", "scaler.gain=5")["scaled"][1] == 12
    assert not notes.exists()


def test_a_strangers_log_loads_no_code(chain, milpies, tmp_path):
    toys, mark = Path(shutil.copy(TOYS, tmp_path)), tmp_path / "imported"
    chain.write_text(chain.read_text().replace(str(TOYS), str(toys)))
    log = tmp_path / "a.mcap"
    milpies(chain, "--fast", "--local", "--duration", 0.1, "--record", log)
    toys.write_text(f"open({str(mark)!r}, 'w')\n" + toys.read_text())
    assert "--graph FILE" in milpies("replay", log, status=2).stderr
    assert "--graph FILE" in milpies("replay", log, "--set", "scaler.gain=1", status=2).stderr
    for arguments in (["why"], ["diff", log], ["log", "info"], ["log", "export"], ["log", "plot"]):
        milpies(*arguments, log)
    assert not mark.exists()


@pytest.mark.parametrize(
    "use", ["os:system", "this:Actor", "graph.logs.playback:Playback", "sim.actor:Actor.__class__", "Drive"]
)
def test_a_log_may_name_only_our_actors(use, recorded, milpies, tmp_path):
    plan = copy.deepcopy(Log(recorded[0]).plan)
    recorder = Recorder(plan, Recording(tmp_path / "odd.mcap"))
    recorder.header.plan.actors["counter"].use = use
    recorder.open()
    recorder.close(Footer(1, {}, []))
    done = milpies("replay", tmp_path / "odd.mcap", status=2)
    assert '"counter"' in done.stderr
    assert not done.stdout


@pytest.mark.parametrize("media", [False, True])
def test_a_live_operator_is_kept_only_on_request(media, write_graph, milpies, tmp_path):
    opened, log = tmp_path / "opened", tmp_path / "live.mcap"
    path = write_graph(
        mic=("Microphone", {"opened": str(opened)}, {}),
        listener=("Listener", {}, {"audio": "mic.audio"}),
        scaler=("Scaler", {}, {"numbers": "listener.out"}),
    )
    run = milpies.json(path, "--local", "--duration", 0.6, "--record", log, *["--record-media"] * media)
    assert any(b"SECRET" in data for _, _, data in Log(log).records()) == media
    opened.unlink()
    replayed = milpies.json("replay", log, "--graph", path)
    assert replayed["digest"] == run["digest"]
    assert list(replayed["actors"]) == ["listener"] * media + ["scaler"]
    assert milpies.json("replay", log, "--graph", path, "--set", "scaler.gain=2")["digest"] != run["digest"]
    assert not opened.exists()


def test_after_kill_9_the_log_opens_and_replays(chain, start, milpies, tmp_path, eventually):
    log = tmp_path / "a.mcap"
    process = start(chain, "--local", "--record", log)
    eventually(lambda: Log(log).end_ns > 1e9)
    process.send_signal(signal.SIGKILL)
    process.wait()
    assert milpies.json("log", "info", log)["complete"] is False
    replayed = milpies.json("replay", log, "--graph", chain)
    assert replayed["matches"]
    assert replayed["scaled"][:20] == list(range(0, 40, 2))


def test_a_gap_ends_the_replay_there(recorded, chain, milpies, tmp_path):
    log = Log(recorded[0])
    recorder = Recorder(log.plan, Recording(tmp_path / "gap.mcap"))
    recorder.open()
    records = list(log.records())
    steps = [s for topic, _, data in records if topic.endswith("steps") for s in msgspec.msgpack.decode(data)]
    packets = [r for r in records if r[0] in log.plan.ports and not 1e9 <= r[1] < 1.2e9]
    recorder.write(control.Batch(packets, [s for s in steps if not 1e9 <= s[1] < 1.2e9], 40, 10**9), "local")
    recorder.close(log.footer)
    done = milpies("replay", tmp_path / "gap.mcap", "--graph", chain)
    assert "gap at 1.00 s" in done.stderr
    assert "All 100 messages match" in done.stdout
