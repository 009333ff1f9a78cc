import wave

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.capture import script
from actors.capture.actor import Capture
from graph.testing import Bench
from schemas.errors import InputError
from schemas.media import Streams


def played(seconds=8, **params):
    actor = Capture(**params)
    actor.prepare()
    bench = Bench(actor)
    bench.run(seconds)
    return bench


def times(bench, port):
    return [round(envelope.sent_ns / 1e9, 3) for envelope in bench.envelopes[port]]


def level(path, value, seconds):
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(np.full(int(16000 * seconds), value, "<i2").tobytes())
    return str(path)


def photo(path, grey):
    cv2.imwrite(str(path), np.full((16, 16), grey, np.uint8))
    return str(path)


def test_with_no_input_everything_has_ended():
    assert played().sent["streams"] == [Streams("ended", "ended", "ended")]
    assert Capture().silent() == {"audio", "frames", "hands", "text"}
    assert not Capture(say=["alto"]).live() and Capture(webcam="0").live()


def test_texts_keep_their_times_and_the_rest_follow_each_other():
    bench = played(say=["alto@5", "avanza", "gira@1,5", "a@b"])
    assert [text.text for text in bench.sent["text"]] == ["avanza", "gira", "a@b", "alto"]
    assert times(bench, "text") == [0, 1.5, 2, 5]
    assert [state.text for state in bench.sent["streams"]] == ["on", "ended"]
    assert times(bench, "streams")[-1] > 5


def test_recordings_follow_each_other_with_a_pause_and_overlaps_are_mixed(tmp_path):
    one, two = level(tmp_path / "1.wav", 30000, 0.5), level(tmp_path / "2@.wav", 5000, 0.2)
    bench = played(recordings=[one, two, f"{two}@0.4"])
    levels = [int(np.frombuffer(chunk.pcm, "<i2")[0]) for chunk in bench.sent["audio"]]
    assert levels == [30000] * 20 + [32767] * 5 + [5000] * 5 + [0] * 45 + [5000] * 10 + [0] * 50
    assert times(bench, "audio") == [round(0.02 * n, 3) for n in range(1, 136)]


def test_the_video_that_began_last_is_in_view(tmp_path):
    dark, light = photo(tmp_path / "a.png", 0), photo(tmp_path / "b.png", 255)
    bench = played(videos=[dark, dark, f"{light}@2.5"])
    greys = [cv2.imdecode(np.frombuffer(frame.encoded, np.uint8), 0)[0, 0] for frame in bench.sent["frames"]]
    shown = dict(zip(times(bench, "frames"), greys, strict=True))
    assert {grey for at, grey in shown.items() if at >= 2.5} == {255}
    assert {grey for at, grey in shown.items() if at < 2.5} == {0}
    assert max(shown) == pytest.approx(4.5, abs=0.04)


def test_a_restart_repeats_nothing():
    bench = played(1, say=["avanza", "gira", "alto@2.5"], poses=["A@0.5", "B@3"])
    bench.actor.start()
    bench.run(5)
    assert times(bench, "text") == [0, 2, 2.5]
    assert min(at for at in times(bench, "hands") if at > 1.01) == 3
    assert bench.sent["streams"][-1] == Streams("ended", "ended", "ended")


def test_a_pose_is_held_like_a_photo():
    bench = played(poses=["a@1"])
    assert (times(bench, "hands")[0], len(bench.sent["hands"])) == (1, 60)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"videos": ["absent.jpg@3"]}, "absent.jpg: cannot be read"),
        ({"recordings": ["absent.wav"]}, "absent.wav: cannot be read"),
        ({"say": ["alto@-1"]}, "from 0 to"),
        ({"say": ["alto@1.2.3"]}, "from 0 to"),
        ({"poses": ["PALN"]}, 'Did you mean "PALM"'),
        ({"poses": ["A"], "webcam": "absent"}, "one picture stream"),
    ],
)
def test_bad_input_is_refused_before_the_run(params, message):
    with pytest.raises(InputError, match=message):
        Capture(**params).prepare()


@given(st.text(), st.integers(0, 10**6))
def test_a_time_comes_off_any_value(value, milliseconds):
    assert script.split(f"{value}@{milliseconds / 1000}") == (value, milliseconds * 10**6)
