"""A hand that only resembles a letter, or cannot be seen well, does not move the robot as that letter."""

import cv2
import numpy as np
import pytest

from actors.media import recordings
from actors.signs import geometry, legibility, perceptron
from actors.signs.actor import Signs
from actors.signs.recogniser import RaisedHand
from actors.signs.training.hand_model import BONES, posed
from actors.signs.training.handshapes import HANDSHAPES
from schemas.evidence import STOP, SURE
from schemas.media import FRAME_NS


@pytest.fixture(scope="module")
def new_reader():
    return Signs().readers()


def movements(reader, picture):
    encoded = recordings.encode(picture)
    events = [reader.picture(at * FRAME_NS, encoded) for at in range(45)]
    return [event.sign.label for event in events if event and event.commands not in ((), STOP)]


def test_a_v_with_the_thumb_between_its_fingers_is_p(signer):
    hand = signer.pose("V")
    tip = hand[[5, 6, 6, 9, 10, 10]].mean(axis=0) - (0, 0, 0.1 * geometry.size(hand))
    hand[2:5] = np.linspace(hand[1], tip, 4)[1:] + np.outer((1, 0.6, 0), hand[5] - hand[9]) / 2
    one = signer().hold(hand)
    assert one.actions == [] and one.bench.sent["view"][-1].letter == "P"


@pytest.mark.parametrize(("letter", "look_alike"), [("P", "V"), ("T", "S"), ("D", "R"), ("U", "R")])
def test_no_variant_is_sure_to_be_its_look_alike(letter, look_alike):
    weights, rng = perceptron.load("", "landmarks"), np.random.default_rng(1)
    for shape in HANDSHAPES[letter]:
        probs = weights(geometry.features(posed(shape, 200, rng)))
        assert np.mean(probs[:, weights.labels.index(look_alike)] >= SURE) <= 0.01


@pytest.mark.parametrize("letter", "VLR")
def test_the_back_of_a_letter_moves_nothing(signer, letter):
    assert signer().hold(signer.pose(letter) * (1, 1, -1), 1.5).actions == []


def test_the_jointed_hand_keeps_its_bones_however_it_bends():
    for letter in "BSC":
        hands = posed(HANDSHAPES[letter][0], 300, np.random.default_rng(0))
        bones = np.linalg.norm(np.diff(hands[:, geometry.FINGERS[1:]], axis=2), axis=-1).mean(axis=0)
        assert bones / bones.sum() == pytest.approx(BONES / BONES.sum(), rel=0.25)


@pytest.mark.parametrize(
    ("letter", "grains", "scatter", "sure"),
    [("A", 26, 0.02, True), ("A", 17, 0.02, False), ("R", 24, 0.02, False), ("A", 60, 0.15, False)],
)
def test_a_small_hand_or_guessed_landmarks_are_not_sure(signer, letter, grains, scatter, sure):
    hand = signer.pose(letter)
    size = geometry.size(hand)
    hands = hand + np.random.default_rng(0).normal(0, scatter * size, (6, 21, 3))
    frames = [RaisedHand(each[:, :2], size, {letter: 1}, points=each, grains=grains) for each in hands]
    assert (legibility.trust(letter, frames) >= SURE) == sure


@pytest.mark.data
@pytest.mark.parametrize("letter", "DTU")
@pytest.mark.parametrize("scale", [0.3, 0.4, 0.5])
def test_a_far_letter_is_not_its_look_alike(new_reader, data, letter, scale):
    photo = recordings.still(next((data / "signs/lsm_tec" / letter).iterdir()))
    far = cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    assert movements(new_reader(), far) in ([], [letter])


@pytest.mark.data
@pytest.mark.parametrize("name", ["stage", "maillot", "cowboy_hat", "abaya", "crossword_puzzle"])
def test_scenes_with_something_like_a_letter_move_nothing(new_reader, data, name):
    photo = recordings.still(data / f"vision/scenes/{name}.jpg")
    assert movements(new_reader(), photo) == movements(new_reader(), photo[:, ::-1].copy()) == []
