import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actors.language import vocabulary
from schemas.evidence import SURE
from schemas.hands import STATIC, Enrolment, Hand, SignExamples
from schemas.media import Streams

SHORTCUTS = vocabulary.load().letters


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize(("letter", "action"), [*SHORTCUTS.items(), ("PALM", "stop")])
def test_a_held_letter_commands_once_and_in_time_with_either_hand(signer, letter, action, mirror):
    one = signer().hold(signer.pose(letter) * (mirror, 1, 1), 2)
    assert one.actions == [action]
    assert one.evidence[0].candidates[0].probability >= SURE
    limit_s = 0.17 if action == "stop" else {"D": 0.61, "I": 0.87, "L": 0.87, "R": 0.87}.get(letter, 0.35)
    assert one.bench.envelopes["evidence"][0].sent_ns <= limit_s * 1e9


def test_a_letter_counts_again_after_the_hand_changes_or_leaves(signer):
    assert signer().hold("A").lower().hold("A").hold("U").hold("A").actions == ["forward"] * 3


def test_a_blink_of_the_tracker_or_a_shift_is_no_new_sign(signer):
    assert signer().hold("A").lower(0.15).hold("A").hold(signer.pose("A", x=2)).actions == ["forward"]


@pytest.mark.parametrize("video", ["on", "lost", "ended"])
def test_a_stalled_camera_repeats_nothing_but_stop(signer, video):
    one = signer(live=True).hold("D").stall(1.5, video).hold("D").stall(0.4, video).lower(0.1).hold("D")
    assert one.actions == ["right"]
    assert one.lower().hold("D").hold("B").stall(1, video).hold("B").actions[1:] == ["right", "stop", "stop"]


def test_a_stalled_camera_leaves_the_spelling_as_it_was_unless_it_is_long(signer):
    one = signer(live=True).hold("F").stall(1).hold("F").hold("A").stall(1).hold("A").hold("V")
    assert (one.actions, one.spelled.words, one.spelled.letters) == (["stop"], (), "av")
    assert one.stall(16).hold("B").actions == ["stop", "stop"]


def test_a_pause_between_two_files_is_a_new_sign(signer):
    assert signer().hold("D").stall(1).hold("D").actions == ["right", "right"]


def test_the_hold_is_adjustable_but_stop_is_not_slowed(signer):
    assert signer(hold_s=1.5).hold("A", 1).hold("B", 0.3).hold("I", 1.7).actions == ["stop", "left"]


def test_stop_follows_any_letter_at_once(signer):
    for letter in sorted(set(STATIC) - {"B", "F"}):
        assert signer().hold(letter).show([signer.pose("B")] * 8).actions[-1:] == ["stop"], letter


@settings(max_examples=40)
@given(st.sampled_from(sorted(SHORTCUTS)), st.floats(0, 6.3), st.floats(1, 3))
def test_a_travelling_hand_moves_nothing(signer, letter, heading, palms_per_s):
    steps = np.linspace(-0.6, 0.6, 36)[:, None] * palms_per_s * np.array([np.cos(heading), np.sin(heading)])
    assert set(signer().show([signer.pose(letter, *step) for step in steps]).lower().actions) <= {"stop"}


@pytest.mark.parametrize(
    "pose",
    [("S", 0, 4.5, 0), ("S", 0, 0, 95), ("M", 0, 3.5, 0), ("A", 0, 0, -90), ("B", 0, 0, 180)],
    ids=["low fist", "fist on its side", "hanging hand", "thumb up", "hanging palm"],
)
def test_a_resting_hand_is_no_command(signer, pose):
    assert signer().hold(signer.pose(*pose), 2).evidence == []


def test_a_trembling_hand_still_counts(signer):
    tremble = np.random.default_rng(0).normal(0, 0.03, (25, 2))
    assert signer().show([signer.pose("A", *step) for step in tremble]).actions == ["forward"]


def test_between_two_look_alikes_nothing_is_sure(signer):
    blends = [signer().hold(hand) for hand in np.linspace(signer.pose("R"), signer.pose("U"), 21)]
    probs = [one.evidence[0].candidates[0].probability for one in blends if one.evidence]
    assert probs[0] >= SURE > probs[-1] and len(probs) < len(blends)


def test_w_calls_for_attention_and_commands_nothing(signer):
    [evidence] = signer().hold("W").evidence
    assert evidence.attention and not evidence.candidates


def test_a_lost_webcam_ends_the_hold(signer):
    one = signer().hold("A", 0.25)
    one.bench.send("streams", Streams("ended", "lost", "ended"))
    one.bench.run(1)
    states = [state.state for state in one.bench.sent["state"]]
    assert one.evidence == [] and list(dict.fromkeys(states))[-2:] in (["pending", "lost"], ["idle", "lost"])


def test_it_is_pending_only_until_the_letter_counts(signer):
    one = signer().hold("A", 0.25)
    view = one.bench.sent["view"][-1]
    assert one.bench.sent["state"][-1].state == "pending"
    assert view.letter == "A" and 0.5 < view.hold < 1 and len(view.points) == 63
    assert one.hold("A").bench.sent["state"][-1].state == "idle"


@settings(max_examples=30)
@given(st.lists(st.floats(-2, 2) | st.sampled_from([np.nan, np.inf]), min_size=63, max_size=63))
def test_nonsense_landmarks_do_not_crash_it(signer, points):
    one = signer()
    for _ in range(8):
        one.bench.send("hands", Hand(tuple(points)))
        one.bench.run(0.1)
    assert all(0 <= c.probability <= 1 for evidence in one.evidence for c in evidence.candidates)


def lesson(hand, meaning=""):
    return SignExamples((tuple(hand.ravel().tolist()),), meaning)


def test_an_own_sign_is_learned_remembered_and_forgotten(signer):
    horns = signer.pose("I")
    horns[5:9] = signer.pose("D")[5:9] - signer.pose("D")[5] + horns[5]
    one = signer().hold(horns).lower()
    assert one.actions == []
    one.bench.send("requests", Enrolment("default", {"CUERNOS": lesson(horns, "ve a la cocina")}))
    assert one.hold(horns).hold("I").hold("D").actions == ["go_to", "left", "right"]
    later = signer(one.bench.memory).hold(horns).lower()
    later.bench.send("requests", Enrolment("default", forget=("CUERNOS",)))
    assert later.hold(horns).actions == ["go_to"]
    assert msgspec.msgpack.decode(later.bench.memory) == {"version": 1, "lessons": {}, "words": {}}


def test_enrolling_settles_a_doubtful_letter_and_spares_the_others(signer):
    blends = np.linspace(signer.pose("C"), signer.pose("O"), 21)
    slack = next(hand for hand in blends if signer().hold(hand).actions == ["search"])
    one = signer()
    one.bench.send("requests", Enrolment("default", {"C": lesson(slack), "O": lesson(signer.pose("O"))}))
    assert one.hold(slack).lower().hold("O").hold("E").actions == ["grab", "search", "explore"]
