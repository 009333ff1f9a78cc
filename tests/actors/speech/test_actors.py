import numpy as np

import graph
from actors.speech import evaluation
from actors.speech.actor import Speech, Spotter
from graph.testing import Bench
from schemas.evidence import STOP
from schemas.media import Audio, Streams


def play(bench, samples, live=False):
    for pcm in evaluation.chunked(samples):
        bench.run(0.02)
        bench.send("audio", Audio(pcm, live))


def states(bench):
    return list(dict.fromkeys(message.state for message in bench.sent["state"]))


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
    assert states(bench) == ["idle", "pending", "ended"]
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


def test_the_spotter_hears_alto_early_and_nothing_else(demo):
    bench = Bench(Spotter())
    for name in ("avanza-medio-metro", "explora", "gira-a-la-derecha", "alto"):
        play(bench, np.pad(demo(name).samples(), (0, 16_000)))
    ((evidence,), (envelope,)) = bench.sent["evidence"], bench.envelopes["evidence"]
    assert (evidence.candidates[0].commands, evidence.early) == (STOP, True)
    assert envelope.sent_ns - envelope.sensed_ns <= 0.15e9


def test_through_the_graph_a_stop_heard_twice_is_one_command(demo):
    audio = [str(demo("gira-a-la-derecha").path), str(demo("alto").path)]
    summary = graph.run("robot", options={"world": "empty", "audio": audio}, fast=True, local=True)
    assert [command["action"] for command in summary["commands"]] == ["right", "stop"]
    assert summary["pose"]["heading_deg"] < -20
