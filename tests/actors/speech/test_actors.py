import shutil
import time
from itertools import cycle, groupby
from pathlib import Path

import numpy as np
import pytest

import graph
from actors.fusion.actor import Fusion
from actors.language import vocabulary
from actors.speech import engines, voices
from actors.speech.actor import Speech, Spotter
from actors.speech.hearing import Hearing
from actors.speech.hmm.enrolment import Enrolment
from actors.speech.recogniser import Recogniser
from actors.speech.training.clips import Clip, chunked
from graph import Actor, Output
from graph.logs.reader import Log
from graph.testing import Bench
from schemas.command import Command
from schemas.errors import InputError
from schemas.evidence import OFFERED_FROM, STOP, SURE, ChannelState
from schemas.media import CHUNK_NS, Audio, Streams
from schemas.message import to_ns
from schemas.names import Names
from schemas.operator import Profile, Prompt, Taken
from schemas.stop import ORDER_AGE_S
from tests.actors.speech.conftest import DEMO

ON, LOST = Streams("on", "ended", "ended"), Streams("lost", "ended", "ended")


def play(bench, samples, live=False):
    for pcm in chunked(samples):
        bench.run(0.02)
        bench.send("audio", Audio(pcm, live))


def say(bench, clip):
    play(bench, np.pad(clip.samples(), (0, 12_000)), live=True)


def states(bench):
    return [state for state, _ in groupby(message.state for message in bench.sent["state"])]


def test_with_no_input_it_loads_nothing_and_ends(tmp_path):
    bench = Bench(Speech(model=str(tmp_path)), fed=["streams"])
    assert bench.actor.prepare() == {}
    bench.run(0.3)
    assert states(bench)[-1] == "ended"


def test_it_announces_an_onset_and_ends_only_after_its_last_evidence(demo):
    bench = Bench(Speech(engine="hmm"))
    play(bench, demo("alto").samples()[:12_000])
    bench.send("streams", Streams("ended", "ended", "ended"))
    bench.run(0.5)
    assert states(bench) == ["idle", "pending", "idle", "ended"]
    assert bench.sent["evidence"][0].says_stop
    ended = next(
        e for e, m in zip(bench.envelopes["state"], bench.sent["state"], strict=True) if m.state == "ended"
    )
    assert bench.envelopes["evidence"][0].sent_ns < ended.sent_ns


def test_a_microphone_that_goes_quiet_is_lost_and_its_half_word_dropped(demo):
    bench = Bench(Speech(engine="hmm"))
    play(bench, demo("explora").samples()[:12_000], live=True)
    bench.run(1.2)
    assert (states(bench)[-1], bench.sent["evidence"]) == ("lost", [])


def test_a_microphone_may_be_switched_on_and_off_in_mid_run(demo):
    bench = Bench(Speech(engine="hmm"), fed=["streams"])
    bench.run(5)
    bench.send("streams", ON)
    bench.run(0.01)
    for at, pcm in enumerate(chunked(np.pad(demo("explora").samples(), (0, 12_000)))):
        bench.send("audio", Audio(pcm, True), sensed_s=1 + at / 50)  # It was sensed before the load began.
    for _ in range(2):
        play(bench, demo("explora").samples()[:12_000], live=True)
        bench.send("streams", LOST)
        bench.run(0.3)
        bench.send("streams", ON)
        say(bench, demo("alto"))
    assert [each.says_stop for each in bench.sent["evidence"]] == [True, True]
    assert states(bench)[:6] == ["ended", "loading", "idle", "pending", "lost", "idle"]
    assert states(bench).count("loading") == 1


@pytest.mark.parametrize(("load_s", "heard"), [(2.5, ["explora"]), (20, [])])
def test_an_order_that_is_said_while_the_model_loads_counts_unless_it_is_stale(demo, words, load_s, heard):
    sent = []
    recogniser = Recogniser("hmm", "", words, None, sent.append)
    recogniser.set_stream("on")
    recogniser.reload(0)
    for at, pcm in enumerate(chunked(np.pad(demo("explora").samples(), (0, 12_000))), 1):
        recogniser.push(Audio(pcm, True), at * CHUNK_NS)
    recogniser.resume(to_ns(load_s))
    assert [each.transcript for each in sent if isinstance(each, Hearing)] == heard


def test_a_model_that_cannot_be_loaded_in_mid_run_is_tried_again(demo, tmp_path):
    bench = Bench(Speech(engine="hmm", model=str(tmp_path / "hmm.npz")), fed=["streams"])
    bench.send("streams", ON)
    say(bench, demo("alto"))
    assert states(bench) == ["loading", "lost"]
    assert "hmm.npz" in bench.sent["state"][-1].problem.en
    shutil.copy(engines.HMM, tmp_path)
    bench.send("streams", LOST)
    bench.send("streams", ON)
    say(bench, demo("alto"))
    assert bench.sent["evidence"][0].says_stop
    assert not bench.sent["state"][-1].problem


def test_guided_enrolment_learns_only_the_prompted_word_and_commands_nothing(demo):
    bench = Bench(Speech(engine="hmm"))
    bench.send("profiles", Profile("p1", None, None))
    for label in ("retrocede", "explora"):
        bench.send("prompts", Prompt("speech", label))
        say(bench, demo("explora"))
        say(bench, demo("alto"))
    bench.send("prompts", Prompt("signs", ""))
    assert (bench.sent["evidence"], bench.sent["captions"]) == ([], [])
    saved = bench.memory
    bench.send("prompts", Prompt("speech", ""))
    assert bench.memory == saved  # The word was saved as it was taken, and counts once.
    wrong, *rest = bench.sent["taken"]
    assert (wrong.label, bool(wrong.problem), rest) == ("retrocede", True, [Taken("explora"), Taken("")])
    assert voices.usable(bench.memory)
    assert bench.actor.memory_key() == "speech/p1"
    say(bench, demo("explora"))
    assert bench.sent["evidence"][0].text == "explora"
    assert set(vocabulary.ENROLMENT_WORDS) <= set(Enrolment(None).words)


def test_a_damaged_voice_is_reported_and_stop_still_stops(demo):
    speech, spotter = Bench(Speech(engine="hmm")), Bench(Spotter(), fed=[])
    for bench in (speech, spotter):
        bench.send("profiles", Profile("p1", b"damaged", None))
        say(bench, demo("alto"))
        assert bench.sent["evidence"][0].says_stop
    assert "enrol it again" in speech.sent["state"][-1].problem.en


def test_the_spotter_hears_alto_early_and_nothing_else(demo):
    bench = Bench(Spotter())
    for name in ("avanza-medio-metro", "explora", "gira-a-la-derecha", "alto"):
        play(bench, np.pad(demo(name).samples(), (0, 16_000)))
    ((evidence,), (envelope,)) = bench.sent["evidence"], bench.envelopes["evidence"]
    assert (evidence.candidates[0].commands, evidence.early) == (STOP, True)
    word = demo("alto").samples()
    word_end_s = bench.actor.now_s - 1 - (len(word) - np.flatnonzero(abs(word) > 0.05)[-1]) / 16_000
    assert abs(envelope.sent_ns / 1e9 - word_end_s) <= 0.3


def test_through_the_graph_a_stop_heard_twice_is_one_command(demo):
    audio = [str(demo("gira-a-la-derecha").path), str(demo("alto").path)]
    summary = graph.run("robot", options={"world": "empty", "audio": audio}, fast=True, local=True)
    assert [command["action"] for command in summary["commands"]] == ["right", "stop"]
    assert summary["pose"]["heading_deg"] < -20


def test_a_name_that_is_taught_in_mid_run_is_heard_at_once():
    clip, bench = Clip(Path(__file__).with_name("busca-el-tlacuache.flac"), "", "", ()), Bench(Speech())
    say(bench, clip)
    bench.send("names", Names(objects=("tlacuache",)))
    bench.run(2)
    say(bench, clip)
    before, after = (
        [each.commands for each in heard.candidates if each.probability >= OFFERED_FROM]
        for heard in bench.sent["evidence"]
    )
    assert (before, after) == ([], [(Command("search", object="tlacuache"),)])


def test_english_is_heard_by_whisper_and_refused_by_the_other_engines():
    bench = Bench(Speech(language="en"))
    say(bench, Clip(Path(__file__).with_name("bring-me-the-ball.flac"), "", "", ()))
    (best,) = bench.sent["evidence"][0].candidates
    assert (best.commands, best.probability >= SURE) == ((Command("bring", object="pelota"),), True)
    with pytest.raises(InputError, match="only Spanish"):
        Speech(engine="hmm", language="en").validate_setup({})


class Microphone(Actor):
    """A live device that says "explora" every three seconds."""

    device = True
    audio = Output(Audio)

    def live(self):
        return True

    def start(self):
        samples = Clip(DEMO / "explora.flac", "", "", ()).samples()
        self._chunks = cycle(list(chunked(np.pad(samples, (0, 48_000 - len(samples))))))
        self.every(0.02, self._send)

    def _send(self):
        self.audio.send(Audio(next(self._chunks), live=True))


class StarvedSpeech(Speech):
    """It gets no processor for 8 s of its first utterance: more than its queue holds, and no silence yet."""

    was_starved = False

    def _send(self, result):
        super()._send(result)
        if result == ChannelState("speech", "pending") and not self.was_starved:
            self.was_starved = True
            time.sleep(8)


@pytest.mark.real_time
def test_dropped_sound_loses_the_channel_until_older_orders_are_void(tmp_path):
    actors = {
        "mic": {"use": Microphone},
        "speech": {"use": StarvedSpeech, "params": {"engine": "hmm"}, "inputs": {"audio": "mic.audio"}},
        "fusion": {"use": Fusion, "inputs": {"states": "speech.state", "evidence": "speech.evidence"}},
    }
    run = graph.run({"version": 1, "actors": actors}, duration_s=22, local=True, record=tmp_path / "run.mcap")
    assert run["actors"]["speech"]["dropped"] > 0
    log = Log(tmp_path / "run.mcap")
    noticed_ns = next(each.sent_ns for each, state in log.messages(["speech.state"]) if state.problem)
    lost = {each.sent_ns - noticed_ns: presence.lost for each, presence in log.messages(["fusion.presence"])}
    assert {lost[ns] for ns in lost if to_ns(1) < ns < to_ns(ORDER_AGE_S)} == {("speech",)}
    assert lost[max(lost)] == ()


@pytest.mark.parametrize(("dropped_at_s", "state"), [(19, "idle"), (21, "lost")])
def test_sound_that_is_dropped_during_a_load_is_no_loss(words, dropped_at_s, state):
    sent = []
    recogniser = Recogniser("hmm", "", words, None, sent.append)
    recogniser.set_stream("on")
    recogniser.reload(0)
    recogniser.resume(to_ns(20))
    recogniser.note_dropped(to_ns(dropped_at_s), to_ns(22))
    assert sent[-1].state == state
