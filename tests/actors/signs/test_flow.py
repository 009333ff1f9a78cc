"""A letter's shape within a word moves nothing, and the same letter still commands if it is kept up."""

import numpy as np
import pytest

from actors.language import vocabulary
from actors.signs.actor import Signs
from actors.signs.reader import letters
from benchmarks import signs_clips
from schemas.evidence import STOP

MOVES = {letter: action for letter, action in vocabulary.load().letters.items() if action != "stop"}
each_letter = pytest.mark.parametrize("letter", MOVES)


def path(signer, letter, start, end, seconds):
    return [signer.pose(letter, *place) for place in np.linspace(start, end, round(30 * seconds))]


@each_letter
def test_a_word_that_ends_on_a_letter_moves_nothing_unless_it_is_kept_up(signer, letter):
    word = [*path(signer, letter, (-1.5, -1), (0, 0), 0.4), *[signer.pose(letter)] * 30]
    assert signer().show(word).lower().actions == []
    assert signer().show(word).hold(letter, 0.3).actions == [MOVES[letter]]


@each_letter
def test_a_tapped_letter_moves_nothing(signer, letter):
    taps = [signer.pose(letter, x=0.13 * np.sin(at / 2.5)) for at in range(36)]
    assert signer().show(taps).lower().actions == []


def test_a_finger_that_bends_moves_nothing(signer):
    straight, fist = signer.pose("I"), signer.pose("S")
    bent = np.vstack([straight[:18], fist[18:] - fist[17] + straight[17]])
    assert signer().show(np.linspace(straight, 0.7 * straight + 0.3 * bent, 33)).lower().actions == []


def test_a_finger_that_flutters_moves_nothing(signer):
    straight, fist = signer.pose("I"), signer.pose("S")
    bent = np.vstack([straight[:18], fist[18:] - fist[17] + straight[17]])
    shares = 0.2 + 0.2 * np.sin(2 * np.pi * np.arange(33) / 6)  # Five times a second, as in SÍ.
    assert signer().show([straight + share * (bent - straight) for share in shares]).lower().actions == []


@each_letter
def test_a_letter_beside_the_other_hand_moves_nothing_unless_it_is_kept_up(signer, letter):
    new_reader = Signs().readers(pictures=False)

    def moves(seconds, other):
        frames = round(30 * seconds)
        events = signs_clips.play(new_reader(), [signer.pose(letter)] * frames, [other] * frames)
        return sum(bool(event.commands) for event in events)

    beside, far_behind = signer.pose("C", x=3), 0.5 * signer.pose("C", x=3) + (0.3, 0.2, 0)
    assert (moves(1.5, beside), moves(2, beside)) == (0, 1)
    assert moves(0.7, signer.pose("C", x=3, y=2.5)) == moves(0.7, far_behind) == 1


@pytest.mark.parametrize("word", ["TIA", "TIO", "UVA", "HOLA"])
def test_a_fingerspelled_word_moves_nothing(signer, word):
    one = signer()
    for letter in word:
        one.hold(letter, 0.2)
    assert one.hold(word[-1], 0.5).lower().actions == []


@each_letter
def test_a_hand_that_is_raised_to_a_letter_commands_within_a_second(signer, letter):
    one = signer().show(path(signer, letter, (0.3, 1.5), (0, 0), 0.3))
    assert one.hold(letter, 0.1).actions == []
    assert one.hold(letter, 0.4).actions == [MOVES[letter]]


@pytest.mark.parametrize("shape", ["PALM", "S"])
def test_the_shape_in_which_a_hand_comes_up_does_not_slow_its_letter(signer, shape):
    one = signer().show(path(signer, shape, (0, 2.5), (0, 0), 0.4)).hold("V", 0.7)
    assert one.actions == ["turn_around"]


def test_one_command_follows_another_quickly(signer):
    assert signer().hold("A", 0.45).hold("B", 0.3).hold("V", 0.45).actions == [
        "forward",
        "stop",
        "turn_around",
    ]


@pytest.mark.parametrize("letter", "LR")
@pytest.mark.parametrize("pause_s", [0, 0.2, 0.4])
@pytest.mark.parametrize(("palms", "seconds"), [(0.7, 0.4), (1.5, 0.4), (1.5, 1.5), (-2.5, 0.6)])
def test_a_slid_letter_is_not_its_plain_command(signer, letter, pause_s, palms, seconds):
    slide = path(signer, letter, (0, 0), (palms, 0), seconds)
    one = signer().hold(letter, pause_s).show(slide).show(slide[-1:] * 20).lower()
    assert one.actions == []


@pytest.mark.parametrize("letter", "LR")
def test_a_slide_after_the_letter_has_commanded_stops_the_robot(signer, letter):
    slide = path(signer, letter, (0, 0), (1.5, 0), 0.4)
    one = signer().hold(letter, 0.7).show(slide).show(slide[-1:] * 20).lower()
    assert one.actions == [MOVES[letter], "stop"]


@pytest.mark.parametrize("stop", ["B", "PALM"])
def test_a_stop_in_the_flow_is_not_slowed(signer, stop):
    one = signer().show(path(signer, "D", (-2, 0), (0, 0), 0.5)).show([signer.pose(stop)] * 8)
    assert one.actions == ["stop"]


def test_a_letter_in_the_flow_is_still_read_once(signer):
    new_reader, word = Signs().readers(pictures=False), path(signer, "A", (-2, 0), (0, 0), 0.4)
    for frames, commands in ((24, 0), (45, 1)):
        events = signs_clips.play(new_reader(), word + word[-1:] * frames)
        assert letters(events) == ["A"]
        assert sum(bool(event.commands) for event in events) == commands


@pytest.mark.data
@pytest.mark.parametrize("word", ["buenosdias", "dos", "tia", "tio"])
def test_real_words_that_hold_a_letter_move_nothing(data, word):
    events = Signs().readers()().file(data / f"signs/lsm_word_videos/{word}.mp4")
    assert {event.commands for event in events} <= {(), STOP}
