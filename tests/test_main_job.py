"""The whole graph, through the command line, with every part real."""

import os
from pathlib import Path

import pytest

from graph.files import format

ROOT = Path(__file__).parent.parent
NERVOUS_SYSTEM = ["capture", "speech", "signs", "fusion", "perception", "decision", "cpg", "body"]
QUICK = "--fast", "--local"


def actions(summary):
    return [command["action"] for command in summary["commands"]]


def recording(data, word):
    return sorted((data / "speech/words_mx" / word).glob("*.flac"))[0]


def photo(data, letter):
    return next((data / "signs/lsm_tec" / letter).glob("*.jpg"))


@pytest.fixture
def walk_then_stop(data):
    inputs = "--audio", recording(data, "avanza"), "--video", f"{photo(data, 'B')}@6"
    return "robot", "--world", "empty", *inputs, "--duration", 10


@pytest.mark.data
@pytest.mark.real_time
def test_a_real_word_and_a_real_sign_on_ray_and_the_wall_clock(walk_then_stop, milpies, tmp_path):
    run = milpies.json(*walk_then_stop, "--record", tmp_path / "run.mcap")
    assert actions(run) == ["forward", "stop"]
    assert run["pose"]["x_m"] > 0.5
    assert len({run["actors"][name]["pid"] for name in NERVOUS_SYSTEM}) == len(NERVOUS_SYSTEM)
    replayed = milpies.json("replay", tmp_path / "run.mcap")
    assert replayed["matches"]
    assert [replayed[key] for key in ("commands", "pose", "digest")] == [
        run[key] for key in ("commands", "pose", "digest")
    ]


@pytest.mark.data
def test_the_logical_clock_gives_one_digest_on_ray_and_in_one_process(walk_then_stop, milpies):
    on_ray, local = milpies.json(*walk_then_stop, "--fast"), milpies.json(*walk_then_stop, *QUICK)
    assert actions(local) == ["forward", "stop"]
    assert local["pose"]["x_m"] > 0.5
    assert on_ray["digest"] == local["digest"]


@pytest.mark.data
@pytest.mark.parametrize("channel", ["--audio", "--video"])
@pytest.mark.parametrize(
    ("word", "letter", "action", "field", "sign", "least"),
    [
        ("avanza", "A", "forward", "x_m", 1, 0.3),
        ("retrocede", "R", "backward", "x_m", -1, 0.2),
        ("izquierda", "I", "left", "heading_deg", 1, 60),
        ("derecha", "D", "right", "heading_deg", -1, 60),
    ],
)
def test_each_direction(channel, word, letter, action, field, sign, least, data, milpies):
    source = recording(data, word) if channel == "--audio" else photo(data, letter)
    run = milpies.json("robot", "--world", "empty", channel, source, "--duration", 5, *QUICK)
    assert actions(run) == [action]
    assert sign * run["pose"][field] > least


@pytest.fixture(scope="module")
def demo(milpies, tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    environment = os.environ | dict.fromkeys(("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(folder))
    return folder / "demo.mcap", milpies.json(
        "demo", *QUICK, "--record", folder / "demo.mcap", env=environment
    )


def test_the_demo_obeys_words_and_signs_and_then_explores(demo):
    _, run = demo
    assert actions(run) == ["forward", "left", "forward", "stop", "right", "explore"]
    assert run["reached"] == ["attractive"]
    assert run["collisions"] == {"wall": 0, "repulsive": 0}


@pytest.mark.parametrize(("at_s", "cause"), [(3, "avanza medio metro"), (11, '"A"'), (21, "repulsive")])
def test_why_names_the_word_sign_or_sighting(at_s, cause, demo, milpies):
    lines = milpies("why", demo[0], "--at", at_s).stdout.splitlines()
    assert cause in "".join(lines[1:])
    assert len(lines) <= 8


def test_the_demos_plot_and_foxglove_export(demo, milpies, tmp_path):
    milpies("log", "plot", demo[0], "--out", tmp_path / "demo.svg")
    assert all(name in (tmp_path / "demo.svg").read_text("utf-8") for name in format.load("demo").graph.plot)
    milpies("log", "export", demo[0], "--format", "foxglove", "--port", "body.truth", "--out", tmp_path)
    assert b"foxglove.PoseInFrame" in (tmp_path / "foxglove.mcap").read_bytes()


def test_attempts_include_refusals_and_users_text_stays_text(milpies, tmp_path):
    log, said = tmp_path / "study.mcap", ("--say", "avanza treinta metros", "--say", "gira a la derecha")
    milpies("robot", "--world", "empty", *said, *QUICK, "--record", log, "--tag", "name==1+1")
    milpies("log", "export", log, "--format", "attempts")
    rows = [line.split(",") for line in (tmp_path / "study/attempts.csv").read_text("utf-8-sig").splitlines()]
    assert rows[0][:3] == ["tag.name", "channel", "onset_s"]
    assert [(row[0], row[1], row[6]) for row in rows[1:]] == [
        ("'=1+1", "text", "refused"),
        ("'=1+1", "text", "accepted"),
    ]


@pytest.mark.parametrize("world", ["empty", "home", "random", "demo"])
def test_every_world_repeats_exactly(world, milpies, tmp_path):
    arguments = "robot", "--world", world, "--say", "explora", "--duration", 2, "--seed", 5, *QUICK
    run = milpies.json(*arguments, "--record", tmp_path / "a.mcap")
    assert milpies.json("replay", tmp_path / "a.mcap")["digest"] == run["digest"]


def test_a_run_with_no_recording_or_video_needs_no_model(milpies, tmp_path):
    environment = os.environ | {"MILPIES_MODELS": str(tmp_path / "models")}
    run = milpies.json("robot", "--say", "avanza medio metro", "--world", "empty", *QUICK, env=environment)
    assert run["pose"]["x_m"] == pytest.approx(0.5, rel=0.15)
    assert run["clock_s"] < 5
    assert not (tmp_path / "models").exists()
