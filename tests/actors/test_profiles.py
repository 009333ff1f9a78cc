"""An operator's stored voice and signs: damage is refused, and enrolments made at once are all kept."""

import gzip
import math
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import pytest

from actors.console.study import Study
from actors.language import vocabulary
from actors.signs import profile
from actors.speech import engines, voices
from actors.speech.hmm.acoustic_model import AcousticModel
from actors.speech.hmm.engine import Hmm
from actors.speech.training.clips import Clip
from graph.storage import checksums, learned
from schemas.errors import InputError

ROOT = Path(__file__).parents[2]
ALTO = ROOT / "actors/graphs/demo/alto.flac"
VOICE = gzip.decompress((ROOT / "tests/formats/voice.msgpack.gz").read_bytes())
SIGNS = (ROOT / "tests/formats/signs-profile.msgpack").read_bytes()
KEY = "speech/default"


def damage(data, rng, scattered=True):
    """Changes 20 bytes."""
    first, changed = rng.randrange(len(data) - 20), bytearray(data)
    for at in rng.sample(range(len(data)), 20) if scattered else range(first, first + 20):
        changed[at] ^= rng.randrange(1, 256)
    return bytes(changed)


@pytest.mark.parametrize("stored", [checksums.seal(VOICE), VOICE], ids=["checksum", "no checksum"])
def test_a_damaged_voice_is_refused_until_it_is_enrolled_anew(stored, milpies):
    learned.write(learned.path(KEY), damaged := damage(stored, random.Random(0)))
    run = "robot", "--fast", "--local", "--headless", "--say", "avanza", "--duration", 1
    for arguments in (run, ("hear", ALTO, "--engine", "hmm"), ("speech", "enroll", ALTO)):
        error = milpies(*arguments, status=2).stderr
        assert "default.msgpack: is damaged" in error and "enrol" in error.lower()
    assert "kept as default.damaged" in milpies("speech", "enroll", ALTO, "--anew").stderr
    assert learned.path(KEY).with_suffix(".damaged").read_bytes() == damaged
    assert voices.usable(learned.load(KEY))


def test_with_no_checksum_damage_is_either_refused_or_harmless():
    shipped, words, rng = AcousticModel.load(engines.HMM), vocabulary.load(), random.Random(0)
    alto, refused = Clip(ALTO, "alto", "", ()).utterance(), 0
    for trial in range(200):
        try:
            adapted = shipped.adapted(damage(VOICE, rng, scattered=trial % 2))
        except InputError:
            refused += 1
        else:
            assert Hmm(adapted, words).recognise(alto).phrases["alto"] > 0.9
    assert refused > 150


def test_voices_enrolled_at_once_are_all_kept(milpies):
    def frames(name):
        voice = msgspec.msgpack.decode(learned.load(f"speech/{name}"))
        return sum(memoryview(voice["counts"]).cast("f"))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: milpies("speech", "enroll", ALTO, "--profile", name), "abbb"))
    assert frames("b") == pytest.approx(3 * frames("a"), rel=1e-4)


@pytest.mark.parametrize("value", [math.nan, math.inf, 1e200])
def test_impossible_hands_are_refused_with_no_checksum(value):
    stored = msgspec.msgpack.decode(SIGNS)
    stored["lessons"]["C"]["hands"][0][5] = value
    with pytest.raises(InputError, match=r"default.msgpack: is damaged"):
        profile.restore(msgspec.msgpack.encode(stored), "signs/default")


@pytest.mark.parametrize("stored", [b"", SIGNS.replace(b"lessons", b"lessonz")], ids=["empty", "key"])
def test_damaged_signs_do_not_pass_for_none(stored):
    with pytest.raises(InputError, match="is damaged"):
        profile.restore(stored, "signs/default")


def test_signs_forgotten_at_once_are_all_gone(milpies):
    learned.save("signs/default", SIGNS)
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda sign: milpies("signs", "enroll", sign, "--forget"), ["C", "CUERNOS"]))
    assert profile.restore(learned.load("signs/default"), "").lessons == {}


def test_the_console_refuses_a_damaged_profile_and_outlasts_damage_to_its_own():
    learned.save("speech/ana", VOICE)
    sent = []
    chosen, other = (Study(name, lambda _, message: sent.append(message)) for name in ("ana", "default"))
    learned.write(learned.path("speech/ana"), damage(checksums.seal(VOICE), random.Random(0)))
    assert "ana.msgpack is damaged" in other.choose_profile("ana", 0).en and other.profile == "default"
    chosen.follow_profile(again=True)
    assert [message.speech for message in sent] == [VOICE]
