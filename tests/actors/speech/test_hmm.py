import shutil
from itertools import product

import numpy as np
import pytest

from actors.speech import engines
from actors.speech.hmm.acoustic_model import AcousticModel
from actors.speech.hmm.engine import Hmm
from actors.speech.hmm.enrolment import GuidedEnrolment
from actors.speech.training.clips import chunked, listed
from actors.speech.training.hmm import train
from actors.speech.viterbi import Chains, filler
from graph.storage import learned
from schemas.errors import InputError
from schemas.operator import Taken, profile_key


def test_viterbi_finds_the_best_of_all_paths():
    emissions = np.random.default_rng(0).normal(size=(7, 7))
    totals, paths = Chains([[1, 2, 3], [4, 5, 6]]).search(emissions)
    for total, path, chain in zip(totals, paths, ([0, 1, 2, 3, 0], [0, 4, 5, 6, 0]), strict=True):
        places = (np.cumsum(steps) for steps in product((0, 1), repeat=7))
        every = [emissions[range(7), np.take(chain, each)].sum() for each in places if each[-1] in (3, 4)]
        assert total == pytest.approx(max(every))
        assert total == pytest.approx(emissions[range(7), path].sum())
    assert filler(emissions, 0) >= totals.max() - 1e-9


def test_it_hears_a_word_from_a_new_voice_and_rejects_a_sentence(demo, hear, hmm):
    assert hear(demo("alto").samples(), hmm) == ["stop"]
    assert hear(demo("avanza-medio-metro").samples(), hmm) == []
    assert hear(demo("gira-a-la-derecha").samples(), hmm) == []


def test_enrolment_raises_a_voices_likelihood_and_survives_damage_with_a_message(
    milpies, demo, words, tmp_path
):
    shutil.copy(demo("explora").path, tmp_path / "Explora 1.flac")
    assert milpies.json("speech", "enroll", tmp_path, "--profile", "Ana")["recordings"] == 1
    voice, samples = learned.load(profile_key("speech", "Ana")), demo("explora").utterance()
    before, after = (
        Chains([model.states("explora")]).search(model.emissions(model.frames(samples)))[0][0]
        for model in (AcousticModel.load(engines.HMM), AcousticModel.load(engines.HMM, voice))
    )
    assert after > before + 50
    with pytest.raises(InputError, match="--anew"):
        engines.load("hmm", "", words, voice[:100])
    unnamed = shutil.copy(demo("alto").path, tmp_path / "1.flac")
    assert "--text" in milpies("speech", "enroll", unnamed, status=2).stderr


def test_evaluate_scores_a_folder(milpies, demo, tmp_path):
    for name in ("alto", "avanza-medio-metro"):
        shutil.copy(demo(name).path, tmp_path)
    rows = "path,text\nalto.flac,alto\nalto.flac,hola\navanza-medio-metro.flac,avanza medio metro\n"
    (tmp_path / "manifest.csv").write_text(rows)
    report = milpies.json("speech", "evaluate", tmp_path, "--engine", "hmm")
    assert (report["right"], report["needless_stop"], report["missed"]) == (1, 1, 1)


@pytest.mark.data
def test_training_on_two_speakers_recognises_the_third(data, words, tmp_path):
    clips = [clip for clip in listed(data / "speech/words_mx", words) if clip.text in ("alto", "sube")]
    said = [(clip.utterance(), clip.text) for clip in clips[::2] if clip.speaker != "h"]
    rng = np.random.default_rng(0)
    train(said, [rng.normal(size=50_000)], rng).save(tmp_path / "hmm.npz")
    engine = Hmm(AcousticModel.load(tmp_path / "hmm.npz"), words)
    right = [clip.text in engine.recognise(clip.utterance()).phrases for clip in clips if clip.speaker == "h"]
    assert np.mean(right) > 0.9


@pytest.mark.parametrize("loudness", [0.05, 1])
def test_a_stray_sound_after_a_prompt_does_not_use_up_its_answer(demo, loudness):
    enrolment, word, quiet = GuidedEnrolment(None), demo("explora").samples(), np.zeros(12_000)

    def answers(*sounds):
        enrolment.ask("explora", 0)
        chunks = chunked(np.concatenate([part for sound in sounds for part in (sound, quiet)]))
        return [
            taken for at, pcm in enumerate(chunks, 100) if (taken := enrolment.push(pcm, at * 20_000_000))
        ]

    stray = loudness * demo("alto").samples()[::-1]
    assert answers(word) == answers(stray, word) == [Taken("explora")]
    assert [bool(taken.problem) for taken in answers(stray, quiet, quiet)] == [True] * (loudness == 1)
