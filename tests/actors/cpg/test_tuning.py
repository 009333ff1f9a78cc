"""`milpies tune`, through Ray and the physics."""

import json

import pytest

import graph
from actors.cpg.tuning import search

USUAL = {
    "speed_m_s": 0.3, "cost_of_transport": 1.0, "hardest_load": 0.5, "support": 1.0, "drift_m": 0.0,
    "measured_s": 4.0, "fell": False,
}  # fmt: skip


def test_it_finds_a_faster_gait_that_any_run_can_use_and_resumes(milpies, tmp_path):
    arguments = "tune", "--robot", "hexapod", "--duration", 3, "--json", "--overwrite", "--generations"
    milpies(*arguments, 1, "--local", cwd=tmp_path)
    first = (tmp_path / "gait-speed-runs.jsonl").read_text()
    result = json.loads(milpies(*arguments, 3, cwd=tmp_path).stdout)
    keys = [
        json.loads(line)["key"] for line in (tmp_path / "gait-speed-runs.jsonl").read_text().split("\n")[1:]
    ]
    assert len(keys) == len(set(keys)) > first.count("\n") + 20
    assert result["tuned"]["speed_m_s"] > 1.15 * result["usual"]["speed_m_s"]
    first_m_s, second_m_s = result["speeds_m_s"].values()
    assert result["engines_agree"] == (abs(second_m_s / first_m_s - 1) <= 0.2)
    options = {
        "robot": "hexapod",
        "gait": tmp_path / result["file"],
        "world": "empty",
        "say": "avanza dos metros",
    }
    summary = graph.run("robot", options=options, fast=True, local=True)
    assert summary["pose"]["x_m"] == pytest.approx(2, rel=0.15)
    assert summary["commands"][0]["end_s"] < 2 / result["usual"]["speed_m_s"]


@pytest.mark.parametrize(
    ("aim", "better", "broken"),
    [
        ("speed", {"speed_m_s": 0.45}, {"hardest_load": 0.8}),
        ("speed", {"speed_m_s": 0.45}, {"support": 0.7}),
        ("speed", {"speed_m_s": 0.45}, {"fell": True}),
        ("economy", {"cost_of_transport": 0.7}, {"speed_m_s": 0.09}),
    ],
)
def test_breaking_a_limit_does_not_pay(aim, better, broken):
    assert search.score(aim, USUAL | better, USUAL) > search.score(aim, USUAL, USUAL) == 1
    assert search.score(aim, USUAL | better | broken, USUAL) < 1


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--robot", "car"], "no gait to tune"),
        (["robot"], 'needs the graph "gait"'),
        (["--out", "taken.yaml"], "exists"),
    ],
)
def test_bad_usage_is_refused_before_any_run(arguments, words, milpies, tmp_path):
    (tmp_path / "taken.yaml").write_text("mine")
    assert words in milpies("tune", *arguments, cwd=tmp_path, status=2).stderr
    assert [path.name for path in tmp_path.glob("*.*")] == ["taken.yaml"]
