import tracemalloc
from itertools import chain, repeat

import numpy as np
import pytest

from actors.fusion.actor import Fusion
from actors.speech.engine import Recognition
from actors.speech.listener import Listener
from actors.speech.training import augmentation
from actors.speech.training.clips import Clip, chunked
from graph.testing import Bench
from schemas.evidence import START_LOST, describe_all

RATE = 16_000


class Recorder:
    """Keeps what an engine would be given."""

    def __init__(self):
        self.lengths_s = []

    def recognise(self, samples):
        self.lengths_s.append(len(samples) / RATE)
        return Recognition("hola", {})


def spans_s(samples, words):
    hearings = Listener(Recorder(), words).stream(chunked(samples))
    return [(hearing.evidence.onset_ns / 1e9, hearing.end_ns / 1e9) for hearing in hearings]


def hum(seconds, seed=0):
    """A fan: steady, and strongest where vowels are."""
    white = np.random.default_rng(seed).normal(size=round(seconds * RATE))
    return (np.convolve(white, np.ones(12), "same") * 0.01).astype(np.float32)


def trimmed(samples):
    first, last = np.flatnonzero(np.abs(samples) > 0.05 * np.abs(samples).max())[[0, -1]]
    return samples[first:last]


def test_steady_noise_is_no_utterance_and_hides_none(demo, words):
    assert spans_s(hum(20), words) == []
    speech = trimmed(demo("avanza-medio-metro").samples())
    mixed = augmentation.mix(np.pad(speech, 4 * RATE), hum(20), 10, np.random.default_rng(0))
    ((onset_s, end_s),) = spans_s(mixed, words)
    assert onset_s == pytest.approx(4, abs=0.2)
    assert end_s == pytest.approx(4 + len(speech) / RATE, abs=0.25)


def test_after_a_mute_a_louder_room_is_not_taken_for_speech(demo, words):
    room = augmentation.mix(
        np.pad(trimmed(demo("alto").samples()), RATE // 2), hum(5), 20, np.random.default_rng(0)
    )
    ((_, alone_s),) = spans_s(room, words)
    ((_, end_s),) = spans_s(np.concatenate([hum(3) / 100, np.zeros(RATE), room]), words)
    assert end_s - 4 == pytest.approx(alone_s, abs=0.05)


def test_a_word_with_no_quiet_around_it_is_kept_whole(demo, hear):
    assert hear(trimmed(demo("explora").samples())) == ["explore"]


@pytest.mark.parametrize("pause_s", [0.3, 0.9])
def test_a_command_is_joined_across_a_pause(demo, hear, pause_s):
    speech = trimmed(demo("avanza-medio-metro").samples())
    # Cut where the m of "medio" begins: the quietest point after the s of "avanza" and its vowel.
    first, second = np.split(speech, [round(0.40 * len(speech))])
    paused = np.concatenate([np.zeros(RATE), first, np.zeros(round(pause_s * RATE)), second])
    assert hear(paused + hum(len(paused) / RATE) / 100) == ["forward 0.5 m"]


@pytest.mark.data
def test_gira_does_not_turn_around_during_a_pause_before_its_side(whisper, words, data):
    def actions(*parts):
        heard = live(np.concatenate([np.zeros(RATE), *parts, np.zeros(RATE)]), whisper, words)
        return [command.action for hearing, _ in heard for command in hearing.alone().commands]

    clips = (
        Clip(min(data.glob(f"speech/words_mx/{word}/*.flac")), word, "", ()) for word in ("gira", "derecha")
    )
    gira, side = (trimmed(clip.utterance()) for clip in clips)
    assert actions(gira) == ["turn_around"]
    assert actions(gira, np.zeros(round(0.6 * RATE)), side) == ["right"]


def test_memory_does_not_grow_with_the_recording(demo, words):
    speech = np.tile(trimmed(demo("avanza-medio-metro").samples()), 25)  # Longer than any command.
    chunks = list(chunked(np.concatenate([speech, hum(2)])))

    def peak(times):
        tracemalloc.start()
        for _ in Listener(Recorder(), words).stream(chain.from_iterable(repeat(chunks, times))):
            pass
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(3) < 1.2 * peak(1)


def live(samples, engine, words):
    """Each hearing of a microphone, with the time at which it is given."""
    listener, chunks = Listener(engine, words), chunked(np.pad(samples, (0, RATE)))
    heard = ((listener.push(pcm, at * 20_000_000), at / 50) for at, pcm in enumerate(chunks, 1))
    return [(hearing, time_s) for hearing, time_s in heard if hearing]


def spoken(*parts):
    samples = np.concatenate([np.zeros(RATE), *parts, np.zeros(RATE)])
    return samples + hum(len(samples) / RATE) / 100


def test_a_sure_command_goes_out_once_and_before_its_pause_is_over(demo, whisper, words):
    speech = trimmed(demo("gira-a-la-derecha").samples())
    ((hearing, time_s),) = live(spoken(speech), whisper, words)
    assert describe_all(hearing.alone().commands) == "right"
    assert time_s - 1 - len(speech) / RATE <= 0.34


class Script:
    """Hears one text in a short sound, and another in a long one."""

    def __init__(self, start, whole):
        self.texts = start, whole

    def recognise(self, samples):
        text = self.texts[len(samples) > 1.6 * RATE]
        return Recognition(text, {text: 0.99})


@pytest.mark.parametrize(
    ("whole", "orders"),
    [("avanza un metro", ["forward", "+forward 1 m"]), ("avanza la fila", ["forward", "stop"])],
)
def test_what_follows_an_early_command_amends_it_or_takes_it_back(demo, words, whole, orders):
    word = trimmed(demo("explora").samples())
    heard = live(spoken(word, np.zeros(round(0.34 * RATE)), word), Script("avanza", whole), words)
    fusion = Bench(Fusion())
    for hearing, time_s in heard:
        fusion.run(time_s - fusion.actor.now_s)
        fusion.send("evidence", hearing.evidence, hearing.end_ns / 1e9)
    assert ["+" * order.amends + describe_all(order.commands) for order in fusion.sent["orders"]] == orders


@pytest.mark.parametrize(
    ("name", "order"), [("avanza-medio-metro", "forward 0.5 m"), ("gira-a-la-izquierda", "left")]
)
def test_an_order_over_talk_that_never_pauses_is_heard_once_and_soon(demo, whisper, words, name, order):
    babble = np.concatenate(
        [trimmed(demo(each).samples())[::-1] for each in ("gira-a-la-derecha", "explora")]
    )
    speech = trimmed(demo(name).samples())
    padded = np.pad(speech, 3 * RATE)
    mixed = augmentation.mix(padded, babble, 10, np.random.default_rng(0))
    ((hearing, time_s),) = [each for each in live(mixed, whisper, words) if each[0].alone().commands]
    assert describe_all(hearing.alone().commands) == order
    assert time_s - 3 - len(speech) / RATE < 2  # The talk goes on for 3 s.


class Loud:
    """Hears an order in each loud sound, and counts them."""

    orders = 0

    def recognise(self, samples):
        if np.abs(samples).max() < 0.1:
            return Recognition("hola", {})
        self.orders += 1
        return Recognition("explora", {"explora": 0.99})


def test_a_sure_order_after_a_soft_sound_is_not_heard_again_as_a_nearer_voice(demo, words):
    word = trimmed(demo("explora").samples())
    murmur, echo = word[::-1] / 20, word[-RATE // 4 :] / 6
    sound = np.concatenate([np.zeros(RATE), murmur, np.zeros(2 * RATE), word, echo, np.zeros(RATE)])
    engine = Loud()
    heard = live(sound + hum(len(sound) / RATE) / 100, engine, words)
    assert [describe_all(each.alone().commands) for each, _ in heard if each.alone().commands] == ["explore"]
    assert engine.orders == 1


class InTurn:
    """Hears these texts in the short sounds, one after another, and talk in a long one."""

    def __init__(self, *texts):
        self.texts = iter(texts)

    def recognise(self, samples):
        text = next(self.texts) if len(samples) < 1.6 * RATE else "hola"
        return Recognition(text, {} if text == "hola" else {text: 0.99})


@pytest.mark.parametrize(
    ("first", "gain", "pause_s", "second", "orders"),
    [
        ("hola", 1, 0.55, "gira a la derecha", []),
        ("hola", 1, 0.55, "alto", ["stop"]),
        ("hola", 0.2, 0.55, "gira a la derecha", ["right"]),
        ("hola", 1, 1.5, "gira a la derecha", ["right"]),
        ("hola", 1, 1.5, "y luego gira a la derecha", []),
        ("sube", 1, 1.5, "y luego gira a la derecha", ["raise", "right"]),
        ("sube", 3, 1.5, "y luego gira a la derecha", ["raise"]),
        ("sube", 1, 5, "después gira a la derecha", ["raise"]),
    ],
)
def test_an_order_whose_beginning_may_be_lost_moves_nothing(
    demo, words, first, gain, pause_s, second, orders
):
    word = trimmed(demo("explora").samples())
    samples = spoken(gain * word, np.zeros(round(pause_s * RATE)), word) / max(gain, 1)
    fusion = Bench(Fusion())
    for hearing, time_s in live(samples, InTurn(first, second), words):
        fusion.run(time_s - fusion.actor.now_s)
        fusion.send("evidence", hearing.evidence, hearing.end_ns / 1e9)
    assert [describe_all(order.commands) for order in fusion.sent["orders"]] == orders
    is_obeyed = bool(orders) and orders[-1] != "raise"
    assert (fusion.sent["verdicts"][-1].reason == START_LOST) != is_obeyed


@pytest.mark.parametrize(
    ("text", "orders"),
    [
        ("retrocede cuatro metros, retrocede 4 metros, retrocede 4 metros, retrocede 4 metros", []),
        ("avanza un metro y sube y sube y sube y sube", []),
        ("avanza, alto, alto, alto", ["stop"]),
        ("gira a la derecha tres veces", ["right, then right, then right"]),
    ],
)
def test_a_transcript_that_loops_moves_nothing(demo, words, text, orders):
    heard = live(spoken(trimmed(demo("explora").samples())), InTurn(text), words)
    assert [describe_all(each.alone().commands) for each, _ in heard if each.alone().commands] == orders


def test_in_loud_noise_a_weak_ending_is_kept(demo, words):
    speech = trimmed(demo("explora").samples())
    lengths_s = []
    for snr_db in (20, 0):
        mixed = augmentation.mix(np.pad(speech, 3 * RATE), hum(9), snr_db, np.random.default_rng(0))
        ((hearing, _),) = live(mixed, recorder := Recorder(), words)
        lengths_s.append(recorder.lengths_s[-1] - (hearing.end_ns - hearing.evidence.onset_ns) / 1e9)
    assert lengths_s[1] > lengths_s[0] + 0.6
