"""A stop from a hand that is not the followed one, in scenes that are put together from real hands."""

from contextlib import closing
from itertools import islice

import cv2
import numpy as np
import pytest

from actors.media import recordings
from actors.signs.actor import Signs
from actors.signs.pictures import decode
from actors.signs.reader import letters
from schemas.media import FRAME_NS

pytestmark = pytest.mark.data


@pytest.fixture(scope="module")
def new_reader():
    return Signs().readers()


@pytest.fixture(scope="module")
def scene(data):
    def hand(letter):
        if letter == "PALM":
            return recordings.still(data / "signs/neg_digits/NONE/unknown_0130.jpg")
        return recordings.still(next((data / "signs/lsm_tec" / letter).iterdir()))[90:290, 100:300]

    def make(followed, other=None, side_px=200, top_px=80, turns=0):
        picture = np.full((480, 640, 3), 205, np.uint8)
        picture[80:280, 40:240] = np.rot90(hand("B"), 2) if followed == "resting" else hand(followed)
        if other:
            pasted = np.rot90(
                cv2.resize(hand(other), (side_px, side_px), interpolation=cv2.INTER_AREA), turns
            )
            picture[top_px : top_px + side_px, 400 : 400 + side_px] = pasted
        return picture

    return make


def watch(reader, *pictures):
    """Each picture for a second."""
    encoded = [data for picture in pictures for data in [recordings.encode(picture)] * 30]
    return [read for at, data in enumerate(encoded) if (read := reader.picture(at * FRAME_NS, data))]


def actions(reads):
    return [command.action for read in reads for command in read.commands]


@pytest.mark.parametrize("side_px", [200, 120], ids=["the other hand", "a person behind"])
@pytest.mark.parametrize("stop", ["B", "PALM"])
def test_it_stops_a_held_letter_which_does_not_start_again(new_reader, scene, stop, side_px):
    reads = watch(new_reader(), scene("A"), scene("A", stop, side_px), scene("A"))
    assert actions(reads) == ["forward", "stop"]


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize("letter", "RAF")
def test_a_letter_beside_a_stop_is_only_a_stop(new_reader, scene, letter, mirror):
    reads = watch(new_reader(), *[scene(letter, "B")[:, ::mirror].copy()] * 2)
    assert (letters(reads), actions(reads)) == (["B"], ["stop"])


def test_no_letter_moves_the_robot_while_the_stop_is_up(new_reader, scene):
    reads = watch(new_reader(), scene("A"), scene("A", "B"), scene("V", "B"), scene("V"), scene("A"))
    assert actions(reads) == ["forward", "stop", "stop", "forward"]


def test_a_stop_beside_a_resting_hand_counts_once(new_reader, scene):
    assert actions(watch(new_reader(), scene("resting"), *[scene("resting", "B")] * 2)) == ["stop"]


@pytest.mark.parametrize(
    "other",
    [{"other": "B", "turns": 2, "top_px": 270}, {"other": "PALM", "turns": 2, "top_px": 270}, {"other": "V"}],
    ids=["hanging flat", "hanging open", "another letter"],
)
def test_any_other_second_hand_changes_nothing(new_reader, scene, other):
    assert actions(watch(new_reader(), scene("A"), scene("A", **other))) == ["forward"]


@pytest.mark.parametrize("letter", "ACV")
def test_a_letter_in_each_hand_is_a_word_and_moves_nothing(new_reader, scene, letter):
    assert actions(watch(new_reader(), scene(letter)))
    assert not actions(watch(new_reader(), np.full((480, 640, 3), 205, np.uint8), scene(letter, letter)))


@pytest.mark.parametrize("stop", ["B", "PALM"])
def test_it_closes_spelling_and_the_next_letter_moves_nothing(new_reader, scene, stop):
    reads = watch(reader := new_reader(), scene("F"), scene("V"), scene("V", stop), scene("V"), scene("A"))
    assert (actions(reads), reader.view().spelled) == (["stop", "stop"], None)


def test_a_speller_who_changes_hands_still_spells_b(new_reader, scene):
    watch(reader := new_reader(), scene("F"), scene("resting"), *[scene("resting", "B")] * 2)
    assert reader.view().spelled.letters.endswith("b")


def test_it_stops_during_enrolment(new_reader, scene):
    (reader := new_reader()).prompt(0, "A")
    assert actions(watch(reader, scene("A"), scene("A", "B"))) == ["stop"]


def test_a_small_palm_beside_a_whole_person_stops(new_reader, data):
    video = next((data / "signs/lsm_word_videos").rglob("manana.mp4"))
    with closing(recordings.frames(video)) as frames:
        alone = decode(next(islice(frames, 30, None))[1], "landmarks")
    beside, palm = alone.copy(), recordings.still(data / "signs/neg_digits/NONE/unknown_0129.jpg")
    beside[130:230, 640:740] = cv2.resize(palm, (100, 100), interpolation=cv2.INTER_AREA)
    assert actions(watch(new_reader(), alone)) == []
    assert actions(watch(new_reader(), alone, beside)) == ["stop"]
