import csv
import json
import signal
import subprocess

import pytest

import graph


def table(folder):
    with (folder / "results.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_an_interrupted_sweep_resumes_and_equals_single_runs(write_graph, milpies, tmp_path, eventually):
    path = write_graph(
        mixer=("Mixer", {"period_s": 0.1}, {}),
        sink=("Sink", {"pause_s": 0.03}, {"blobs": "mixer.out"}),
        top={"summary": {"state": {"last": "mixer.out", "field": "value"}}},
    )
    out = tmp_path / "out"
    arguments = [
        "sweep",
        path,
        "--seeds",
        "0..5",
        "--vary",
        "mixer.gain=1,1e1",
        "--duration",
        1,
        "--out",
        out,
    ]
    first = subprocess.Popen([*milpies.command, *map(str, arguments)], stderr=subprocess.DEVNULL)
    eventually(lambda: (out / "runs.jsonl").exists() and (out / "runs.jsonl").stat().st_size)
    first.send_signal(signal.SIGINT)
    assert first.wait(timeout=60) == 130
    done = len(table(out))
    with (out / "runs.jsonl").open("a") as journal:
        journal.write('\n{"key": "cut sh')
    assert f"12 runs, {12 - done} of them new" in milpies(*arguments).stdout
    assert "0 of them new" in milpies(*arguments).stdout
    row = table(out)[9]
    alone = graph.run(path, seed=3, set={"mixer.gain": 10}, duration_s=1, fast=True, local=True)
    assert [row[key] for key in ("seed", "mixer.gain", "digest", "state")] == [
        "3",
        "10",
        alone["digest"],
        str(alone["state"]),
    ]
    assert (out / "results.png").read_bytes().startswith(b"\x89PNG")


def test_the_terminal_shows_the_first_runs(milpies, tmp_path):
    line = ["gait", "--local", "--duration", 1.2, "--seeds", "0..5", "--vary", "cpg.frequency_hz=1,2"]
    heading, *rows, more, _, _ = milpies("sweep", *line, cwd=tmp_path).stdout.splitlines()
    assert heading.split()[:3] == ["seed", "cpg.frequency_hz", "gait.speed_m_s"] and len(heading) <= 80
    speeds = [float(row["gait.speed_m_s"]) for row in table(tmp_path / "sweep-gait")]
    assert [float(row.split()[2]) for row in rows] == pytest.approx(speeds[:10], abs=0.001)
    assert more == "… and 2 more."


def test_a_run_that_fails_is_reported_and_the_others_are_kept(chain, milpies, tmp_path):
    done = milpies(
        "sweep", chain, "--vary", "scaler.fail_at=1,99", "--duration", 0.1, "--json", cwd=tmp_path, status=1
    )
    failed, fine = json.loads(done.stdout)["runs"]
    assert "ZeroDivisionError" in failed["error"]
    assert fine["scaled"] == [0, 2, 4, 6, 8]


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (["--seeds", "9..1"], "--seeds takes a range"),
        (["--seeds", "0..999999999999"], "limit of 100000 runs"),
        (["--vary", "scaler.gian=1,2"], 'Did you mean "gain"?'),
        (["--vary", "scaler.gain=1,x"], 'must be a number, not "x"'),
    ],
)
def test_bad_usage_is_refused_before_any_run(arguments, error, chain, milpies, tmp_path):
    assert error in milpies("sweep", chain, "--duration", 1, *arguments, cwd=tmp_path, status=2).stderr
    assert not (tmp_path / "sweep-graph").exists()


def test_any_runs_command_line_may_be_swept_and_writes_none_of_its_files(milpies, tmp_path):
    line = [
        "robot",
        "--fast",
        "--local",
        "--headless",
        "--seed",
        4,
        "--say",
        "avanza diez centímetros",
        "--json",
    ]
    line += ["--record", "run.mcap", "--tag", "who=me", "--snapshot", "run.png"]
    swept = milpies("sweep", *line, cwd=tmp_path)
    assert "does not write" in swept.stderr and not list(tmp_path.glob("run.*"))
    [row], alone = json.loads(swept.stdout)["runs"], json.loads(milpies(*line, cwd=tmp_path).stdout)
    assert (row["seed"], row["digest"], row["clock_s"]) == (4, alone["digest"], alone["clock_s"])
