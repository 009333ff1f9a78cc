"""What the console asks of the signs actor: a camera in mid-run, profiles and guided enrolment."""

import io
from itertools import groupby

import numpy as np
import pytest
from PIL import Image

from actors.media import recordings
from actors.signs import geometry, pictures, profile
from actors.signs.actor import DAMAGED, Signs
from actors.signs.channel import NO_CAMERA, NO_MODEL, NOT_STATIC
from actors.signs.enrolment import NO_HAND
from graph.testing import Bench
from schemas.command import Command, Order
from schemas.hands import BONES, MOTIONS, SPELLING_GESTURES, Enrolment, SignExamples
from schemas.media import Frame, Streams
from schemas.names import Names
from schemas.operator import Profile, Prompt, Revision, Taken


def switch(bench, video):
    bench.send("streams", Streams("ended", video, "ended"))
    bench.run(0.05)
    return bench.sent["state"][-1]


def film(bench, encoded, seconds):
    for _ in range(round(seconds * 30)):
        bench.send("frames", Frame(True, memoryview(encoded)))
        bench.run(1 / 30)


def prompt(one, label):
    one.bench.send("prompts", Prompt("signs", label))
    return one


def lessons(one):
    return profile.restore(one.bench.memory, "").lessons


def test_a_model_that_cannot_be_fetched_is_reported_and_tried_again(tmp_path, monkeypatch):
    bench = Bench(Signs(), fed=["streams"])
    (tmp_path / "no folder").touch()
    with monkeypatch.context() as broken:
        broken.setenv("MILPIES_MODELS", str(tmp_path / "no folder"))
        assert switch(bench, "on").problem == NO_MODEL
    film(bench, b"", 0.2)
    for video in ("ended", "on", "lost", "on"):
        switch(bench, video)
    states = [state for state, _ in groupby(state.state for state in bench.sent["state"])]
    assert states == ["loading", "lost", "ended", "loading", "idle", "lost", "idle"]


def test_scripted_poses_load_no_model(signer, tmp_path, monkeypatch):
    monkeypatch.setenv("MILPIES_MODELS", str(tmp_path))
    one = signer()
    switch(one.bench, "on")
    assert one.hold("A").actions == ["forward"] and not list(tmp_path.iterdir())


@pytest.mark.data
def test_a_first_frame_loads_the_model_and_stale_or_damaged_ones_are_skipped(data):
    encoded = next(recordings.frames(next((data / "signs/lsm_tec/A").iterdir())))[1]
    bench = Bench(Signs(), fed=["hands", "streams"])
    film(bench, encoded, 1 / 30)
    bench.run(3)
    bench.send("frames", Frame(True, memoryview(encoded)), sensed_s=2.9)
    for damaged in (b"", b"no picture", encoded[:200], b"\x89PNG\r\n\x1a\n"):
        film(bench, damaged, 0.1)
    assert "loading" in [state.state for state in bench.sent["state"]] and not bench.sent["view"]
    film(bench, encoded, 1)
    assert [evidence.text for evidence in bench.sent["evidence"]] == ["A"]


@pytest.mark.parametrize("kind", ["JPEG", "PNG"])
def test_a_frame_past_the_limit_is_not_decoded(kind):
    def decoded(side_px):
        Image.new("L", (side_px, side_px)).save(file := io.BytesIO(), kind)
        return pictures.decode(file.getvalue(), "landmarks")

    assert decoded(64).shape == (64, 64, 3) and decoded(3001) is None


def test_guided_enrolment_learns_moves_nothing_and_saves_each_letter_at_once(signer):
    one = signer().hold("F")
    one.bench.send("prompts", Prompt("speech", "avanza"))
    assert 0 < prompt(one, "A").hold("A", 2.8).bench.sent["view"][-1].hold < 1
    prompt(one.hold("A", 1), "I").hold("A", 2.4).hold("I", 2)
    prompt(one, "D").hold("B", 4)
    prompt(one, "O").lower(10.5)
    prompt(one, "J").hold("E", 0.3)
    assert list(lessons(one)) == ["A", "I"]
    prompt(one, "").hold("E")
    assert [(taken.label, taken.problem.en) for taken in one.bench.sent["taken"]] == [
        *(("A", ""), ("I", ""), ("D", "that hand is already B")),
        *(("O", NO_HAND.en), ("J", NOT_STATIC.en), ("", "")),
    ]
    assert one.actions == ["stop", "stop"] and list(lessons(one)) == ["A", "I"]
    little_fingers = geometry.extension(np.reshape(lessons(one)["I"].hands, (-1, 21, 3)))[:, 3]
    assert little_fingers.min() > 1.2
    assert one.hold("A").actions[-1] == "forward"


def test_a_prompt_with_no_camera_is_answered_at_once():
    bench = Bench(Signs(), fed=["streams", "prompts"])
    bench.send("prompts", Prompt("signs", "A"))
    assert bench.sent["taken"] == [Taken("A", NO_CAMERA)]


def test_a_profile_brings_its_own_signs_and_takes_what_is_learned(signer):
    horns, p1 = signer.pose("I"), signer()
    horns[5:9] = signer.pose("D")[5:9] - signer.pose("D")[5] + horns[5]
    lesson = SignExamples((tuple(horns.ravel().tolist()),), "ve a la cocina")
    p1.bench.send("requests", Enrolment("default", {"CUERNOS": lesson}))
    one = prompt(signer(), "E").hold("E", 4)
    one.bench.memory = p1.bench.memory
    one.bench.send("profiles", Profile("p1", None, p1.bench.memory))
    prompt(prompt(one, "A").hold("A", 4), "").hold(horns).lower()
    assert one.bench.actor.memory_key() == "signs/p1" and list(lessons(one)) == ["CUERNOS", "A"]
    one.bench.send("profiles", Profile("luis", None, b"damaged"))
    assert one.hold(horns).actions == ["go_to"] and one.bench.sent["state"][-1].problem == DAMAGED


def test_a_sign_is_listed_renamed_and_forgotten(signer):
    horns, one = signer.pose("I"), signer()
    horns[5:9] = signer.pose("D")[5:9] - signer.pose("D")[5] + horns[5]
    lesson = SignExamples((tuple(horns.ravel().tolist()),), "sube")
    one.bench.send("requests", Enrolment("default", {"CUERNOS": lesson}))
    for name, new_name in (("CUERNOS", "B"), ("OTRA", "TORO"), ("CUERNOS", "TORO")):
        one.bench.send("revisions", Revision("sign", name, new_name))
    assert [bool(taken.problem) for taken in one.bench.sent["taken"]] == [True, True, False]
    assert one.bench.sent["known"][-1].meanings == {"TORO": "sube"}
    assert one.hold(horns).lower().actions == ["raise"]
    one.bench.send("revisions", Revision("sign", "TORO"))
    assert not lessons(one) and not one.bench.sent["known"][-1].meanings


@pytest.mark.parametrize("order", [1, -1])
def test_a_sign_follows_the_object_that_it_names_to_its_new_name(signer, order):
    horns, one = signer.pose("I"), signer()
    horns[5:9] = signer.pose("D")[5:9] - signer.pose("D")[5] + horns[5]
    one.bench.send("names", Names(("taza azul", "lata")))
    lesson = SignExamples((tuple(horns.ravel().tolist()),), "Tráeme la Taza azul, porfa")
    one.bench.send("requests", Enrolment("default", {"CUERNOS": lesson}))
    one.bench.send("revisions", Revision("object", "taza azul", "lata"))  # It is refused: the name is in use.
    assert one.bench.sent["known"][-1].meanings == {"CUERNOS": lesson.meaning}
    granted = ("revisions", Revision("object", "taza azul", "Jarra")), ("names", Names(("lata", "jarra")))
    for port, message in granted[::order]:
        one.bench.send(port, message)
    assert one.bench.sent["known"][-1].meanings == {"CUERNOS": "Tráeme la jarra, porfa"}
    assert one.hold(horns).lower().actions == ["bring"]


def test_a_starved_camera_stops_the_robot_on_one_frame_and_never_moves_it(signer):
    def glimpse(letter, frames):
        for _ in range(frames):
            one.show([signer.pose(letter)]).bench.run(0.8)
        return one.actions

    one = signer(live=True).lower()
    assert glimpse("A", 4) == []
    assert glimpse("B", 1) == glimpse("B", 3) == ["stop"]
    one.bench.send("orders", Order((Command("forward"),), ("text",)))
    assert glimpse("B", 1) == ["stop", "stop"]


@pytest.mark.data
def test_frames_that_all_come_late_still_make_a_hold(data):
    encoded = next(recordings.frames(next((data / "signs/lsm_tec/A").iterdir())))[1]
    bench = Bench(Signs(), fed=["frames", "streams"])
    bench.run(1)
    for _ in range(40):
        bench.send("frames", Frame(True, memoryview(encoded)), sensed_s=bench.actor.now_s - 0.5)
        bench.run(1 / 30)
    assert [evidence.text for evidence in bench.sent["evidence"]] == ["A"]


def test_every_drawn_pose_is_read_as_what_it_stands_for(signer):
    assert len(BONES) == 21 and {point for bone in BONES for point in bone} == set(range(21))
    for name in {motion.pose for motion in MOTIONS.values()} | {
        name for name, _ in SPELLING_GESTURES if name
    }:
        assert signer().hold(name, 0.3).bench.sent["view"][-1].letter == name
