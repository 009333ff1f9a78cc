"""An operator's signs and a file of weights, of version 1."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from actors.signs import perceptron
from actors.signs.actor import Signs
from actors.signs.profile import restore
from actors.signs.thesis import contour
from graph.storage import checksums
from graph.testing import Bench
from schemas.command import Command
from schemas.hands import Hand

HERE = Path(__file__).parent


def test_a_profile():
    stored = (HERE / "signs-profile.msgpack").read_bytes()
    lessons = restore(stored, "signs/default").lessons
    assert {sign: lesson.meaning for sign, lesson in lessons.items()} == {
        "CUERNOS": "ve a la cocina",
        "C": "",
    }
    bench = Bench(Signs(), fed=["hands"], memory=stored)
    for _ in range(10):
        bench.send("hands", Hand(lessons["CUERNOS"].hands[0]))
        bench.run(0.1)
    assert bench.sent["evidence"][0].candidates[0].commands == (Command("go_to", place="cocina"),)


def test_a_profile_with_a_word_sign():
    """Two repetitions by a drawn signer, whose right hand crosses the chest and comes back."""
    stored = checksums.unseal((HERE / "signs-profile-words.msgpack").read_bytes())
    sign = restore(stored, "signs/default").word_signs["COCINA"]
    assert sign.meaning == "ve a la cocina"
    across, down = sign.templates[0].place[:, 1, :2].T
    assert (across.min(), across.max(), np.median(down)) == pytest.approx((-0.7, 0.4, 0.2), abs=0.2)
    assert sign.spreads.max() < sign.limit


def test_weights():
    """They were trained on drawn silhouettes, of which a plain disc was S."""
    weights = perceptron.load(str(HERE / "signs-weights.msgpack"), "contour")
    fist = cv2.circle(np.full((120, 120, 3), (160, 120, 60), np.uint8), (60, 80), 24, (120, 150, 210), -1)
    assert weights.labels == ["D", "S", "W"]
    assert weights(contour.describe(fist)[0]).argmax() == 1
