import json
import subprocess
import time

import cv2
import numpy as np
import pytest
from PIL import Image

from actors.perception.actor import MEMORY_KEY
from actors.perception.cli import SAMPLES
from graph.logs.reader import Log
from graph.storage import learned

ZIGZAGS = sorted((SAMPLES / "zigzags").iterdir())


def counts(milpies):
    return milpies.json("agents", "evaluate", "--vigilance", 0.98)[0]["counts"]


def test_a_new_agent_is_learned_without_forgetting_and_can_be_forgotten(milpies, tmp_path):
    milpies("photograph", "zigzags", "--out", tmp_path, "--count", 6, "--seed", 9)
    before = counts(milpies)
    milpies("agents", "teach", "zigzags", "--as", "repulsive", *(tmp_path / "zigzags").iterdir())
    after = counts(milpies)
    assert before["zigzags"]["unknown"] == 12 and after["zigzags"]["zigzags"] >= 11
    assert all(after[name][name] == before[name][name] >= 11 for name in ("rings", "checks", "dots"))
    milpies("agents", "forget", "zigzags")
    assert counts(milpies) == before


def test_a_large_portrait_photo_teaches_too(milpies, tmp_path):
    photo = np.full((1600, 1200), 170, np.uint8)
    height, across = np.mgrid[-1.6:1.6:800j, -1:1:500j]
    photo[400:1200, 350:850] = np.where((np.arcsin(across) + height) / (np.pi / 4) % 1 < 0.5, 25, 235)
    cv2.imwrite(str(tmp_path / "photo.jpg"), photo)
    milpies("agents", "teach", "diagonals", "--as", "neutral", tmp_path / "photo.jpg")
    milpies("photograph", "diagonals", "--out", tmp_path / "set", "--count", 12)
    matrix = milpies.json("agents", "evaluate", tmp_path / "set", "--vigilance", 0.98)[0]
    assert matrix["counts"]["diagonals"]["diagonals"] >= 10


def test_a_running_graph_learns_at_once(milpies, tmp_path):
    (world := tmp_path / "w.yaml").write_text(
        "version: 1\nagents: [{kind: neutral, at: [1, 0], texture: zigzags}]"
    )
    log = tmp_path / "run.mcap"
    arguments = ["robot", "--local", "--world", world, "--say", "alto", "--duration", 200, "--record", log]
    with subprocess.Popen(
        [*milpies.command, *map(str, arguments)], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as run:
        try:
            next(line for line in run.stdout if "idle" in line)
            taught = milpies("agents", "teach", "mine", "--as", "attractive", *ZIGZAGS)
            time.sleep(2)
        finally:
            run.send_signal(2)
            run.communicate()
    assert "running graph" in taught.stdout
    kinds = [message.seen[0].kind for _, message in Log(log).messages(["perception.sightings"])]
    assert (kinds[0], kinds[-1]) == ("unknown", "attractive")


def test_evaluation_covers_the_thesis_vigilances_and_draws_them(milpies, tmp_path):
    matrices = json.loads(milpies("agents", "evaluate", "--json", "--plot", tmp_path / "m.png").stdout)
    unknown = {matrix["vigilance"]: matrix["counts"]["zigzags"]["unknown"] for matrix in matrices}
    assert unknown[0.9] < unknown[0.97]
    assert cv2.imread(str(tmp_path / "m.png")).std() > 10


@pytest.mark.parametrize(
    ("photo", "message"),
    [
        ("missing.png", "No such file"),
        ("empty.png", "not a photo"),
        ("huge.png", "over the limit"),
        ("blank.png", "shows no agent"),
        (None, "look like"),
    ],
)
def test_a_bad_lesson_is_refused_and_changes_nothing(milpies, tmp_path, photo, message):
    (tmp_path / "empty.png").touch()
    if photo == "huge.png":
        Image.new("1", (9000, 9000)).save(tmp_path / photo)
    cv2.imwrite(str(tmp_path / "blank.png"), np.full((120, 160), 128, np.uint8))
    path = tmp_path / photo if photo else min((SAMPLES / "rings").iterdir())
    assert message in milpies("agents", "teach", "new", "--as", "repulsive", path, status=2).stderr
    assert learned.load(MEMORY_KEY) is None


def test_damaged_memory_is_named(milpies):
    learned.save(MEMORY_KEY, b"\x81\xa7version\x02")
    assert "agents.msgpack: is damaged" in milpies("agents", "list", status=2).stderr


def test_a_folder_stands_for_its_photos(milpies):
    folder = SAMPLES / "zigzags"
    assert milpies("look", folder, "--json").stdout == milpies("look", *ZIGZAGS, "--json").stdout
    assert "Learned" in milpies("agents", "teach", "zigzags", "--as", "repulsive", folder).stdout


@pytest.mark.parametrize(
    "command",
    [
        "look",
        "see",
        "hear",
        "objects teach taza --height 0.1",
        "agents teach uno --as neutral",
        "signs teach UNO --means avanza --clips",
    ],
)
def test_a_folder_with_nothing_to_read_is_refused(command, milpies, tmp_path):
    for name in ("notes.txt", "._hidden.jpg"):
        (tmp_path / name).touch()
    assert "holds no file that ends in" in milpies(*command.split(), tmp_path, status=2).stderr
