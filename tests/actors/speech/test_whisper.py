import json
from pathlib import Path

import av
import numpy as np
import pytest

from actors.language import parser, vocabulary
from actors.language.es.phonetics import SOUNDS, most_closures, pronounce
from actors.language.text import split
from actors.media.recordings import audio_chunks
from actors.speech import engines, listener, spectra
from actors.speech.engine import Recognition
from actors.speech.respelling import Respeller
from actors.speech.training import augmentation
from actors.speech.training.clips import Clip, chunked, listed
from actors.speech.whisper import endings, phonemes
from actors.speech.whisper.model import WORD_S, Transcript, WhisperModel
from actors.speech.whisper.prompt import prompt
from actors.speech.whisper.second_opinion import SecondOpinion
from schemas.errors import InputError
from schemas.evidence import SURE, describe_all

CLIPS = ["avanza-medio-metro", "gira-a-la-izquierda", "gira-a-la-derecha", "alto", "explora"]


@pytest.mark.parametrize("name", CLIPS)
def test_the_demo_clips_are_recognised_with_margin(demo, whisper, words, name):
    (hearing,) = listener.Listener(whisper, words).stream(audio_chunks(demo(name).path))
    best = hearing.evidence.candidates[0]
    assert best.commands == parser.parse(demo(name).text, words).commands
    assert best.probability > 0.9


@pytest.mark.parametrize(
    ("suffix", "codec", "rate_hz", "layout", "gain"),
    [
        ("wav", "pcm_s16le", 44_100, "stereo", 1),
        ("wav", "pcm_s16le", 8_000, "mono", 1),
        ("flac", "flac", 16_000, "mono", 0.005),
        ("ogg", "libopus", 48_000, "stereo", 1),
        ("mp3", "libmp3lame", 22_050, "mono", 12),
        ("m4a", "aac", 48_000, "mono", 1),
    ],
)
def test_formats_rates_and_levels(demo, whisper, words, tmp_path, suffix, codec, rate_hz, layout, gain):
    samples = (demo("avanza-medio-metro").samples() * gain).clip(-1, 1)
    frame = av.AudioFrame.from_ndarray(samples[None], format="flt", layout="mono")
    frame.sample_rate = 16_000
    with av.open(tmp_path / f"clip.{suffix}", "w") as file:
        stream = file.add_stream(codec, rate=rate_hz, layout=layout)
        file.mux([*stream.encode(frame), *stream.encode(None)])
    reading = listener.understand(audio_chunks(tmp_path / f"clip.{suffix}"), whisper, words)[1]
    assert describe_all(reading.commands) == "forward 0.5 m"


def test_talk_is_only_in_the_transcript(demo, whisper, words):
    backwards = demo("avanza-medio-metro").samples()[::-1]
    (hearing,) = listener.Listener(whisper, words).stream(chunked(backwards))
    assert hearing.transcript
    assert (hearing.evidence.text, hearing.alone().commands) == ("", ())


def test_a_word_that_a_user_adds_works_with_no_training(hear, tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text(
        vocabulary.BUNDLED.read_text("utf-8").replace("baja el cuerpo]", "baja el cuerpo, tlacuache]"),
        "utf-8",
    )
    mine, samples = (
        vocabulary.load(str(path)),
        Clip(Path(__file__).with_name("tlacuache.flac"), "", "", ()).samples(),
    )
    assert hear(samples) == []
    assert hear(samples, engines.load("whisper", "", mine, None), mine) == ["lower"]


def test_a_dead_stop_between_vowels_needs_a_voiceless_consonant():
    vowel = np.sin(np.arange(2400) / 4)
    assert [phonemes.closures(np.concatenate([vowel, gain * vowel, vowel])) for gain in (0.1, 0.001)] == [
        0,
        1,
    ]
    assert [most_closures(text) for text in ("sube", "supe", "busca el vaso")] == [0, 1, 4]


@pytest.mark.parametrize(
    ("transcript", "meaning"),
    [
        ("Abanzados metros.", "forward 2 m"),
        ("B a la cosina", "go_to cocina"),
        ("Yeba el baso a la sala", "carry vaso sala"),
        ("Retro sede 35cm de espacio", "backward 0.35 m slow"),
        ("No abanses", None),
    ],
)
def test_respelling(words, transcript, meaning):
    readings = (parser.parse(phrase, words) for phrase, *_ in Respeller(words).phrases(transcript))
    assert next((describe_all(each.commands) for each in readings if each.commands), None) == meaning


def test_pronunciation():
    assert (
        pronounce("¡Gira, guía! Izquierda, rey; chico hace llover 21")
        == "xiragiaiskierdaReiCikoaseyoberbeintiun"
    )


def test_command_line(milpies, demo, tmp_path):
    folder = engines.locate("whisper", "")[0]
    lines = milpies("hear", demo("alto").path, demo("explora").path, "--model", folder, "--json").stdout
    assert [json.loads(line)["commands"] for line in lines.splitlines()] == [
        [{"action": "stop"}],
        [{"action": "explore"}],
    ]
    assert "cannot be read" in milpies("hear", tmp_path / "none.wav", status=2).stderr
    assert "tokenizer.json" in milpies("hear", demo("alto").path, "--model", tmp_path, status=2).stderr


@pytest.mark.data
def test_real_words_clean_and_in_noise(data, hear, words):
    """A guard against regressions. These speakers are among those trained on; the benchmark leaves one out."""
    tap = spectra.to_samples(b"".join(audio_chunks(data / "speech/noise/running_tap.flac")))
    rng, clips = np.random.default_rng(0), listed(data / "speech/words_mx", words)[3::50]
    for snr_db, most_missed in ((60, 1), (10, 3)):
        heard = [hear(augmentation.mix(clip.samples(), tap, snr_db, rng)) for clip in clips]
        missed = [got for got, clip in zip(heard, clips, strict=True) if got != [describe_all(clip.expected)]]
        assert not any(missed)
        assert len(missed) <= most_missed


@pytest.mark.data
@pytest.mark.parametrize("engine", ["whisper", "hmm"])
def test_sentences_and_noise_are_no_command(data, words, engine, request):
    paths = [*sorted(data.glob("speech/fleurs_es/*.ogg"))[2:5], data / "speech/noise/doing_the_dishes.flac"]
    for path in paths:
        assert not listener.understand(audio_chunks(path), request.getfixturevalue(engine), words)[1].commands


@pytest.mark.data
@pytest.mark.parametrize("kind", ["dog_bark", "person_sneeze", "baby_cry"])
def test_sounds_that_were_left_out_are_no_command(data, hear, kind):
    for path in sorted(data.glob(f"speech/sounds/{kind}/[45]-*"))[::4]:
        assert hear(Clip(path, "", "", ()).samples()) == []


def heard_as(whisper, transcript, sounds, *more):
    """Each meaning's probability, if Whisper wrote `transcript` and its encoder heard `sounds` clearly."""
    posteriors = np.eye(1 + len(SOUNDS))[np.repeat([0, *phonemes.classes(pronounce(sounds)), 0], 5)]
    frames = phonemes.relative_log_posteriors(posteriors, np.sin(np.arange(320 * len(posteriors)) / 4))
    phrases = whisper.weigh([Transcript(text, -2.5, 0.02) for text in (transcript, *more)], frames, 0)
    return {describe_all(parser.parse(text, vocabulary.load()).commands): p for text, p in phrases.items()}


@pytest.mark.parametrize(
    ("transcript", "said", "meaning"),
    [("Suvir.", "subir", "raise"), ("Vajar", "bajar", "lower"), ("agacha te", "agáchate", "lower")],
)
def test_a_rare_word_that_is_heard_rightly_counts_however_it_is_spelled(whisper, transcript, said, meaning):
    assert heard_as(whisper, transcript, said)[meaning] >= SURE


@pytest.mark.parametrize(
    ("transcript", "said"), [("Sigues.", "sigues"), ("Siga", "sigues"), ("Subes", "subes"), ("[Ruido]", "")]
)
def test_a_word_with_a_sound_too_many_or_with_no_sounds_is_no_command(whisper, transcript, said):
    assert max(heard_as(whisper, transcript, said).values(), default=0) < SURE


def test_a_clear_s_at_the_end_counts_though_the_classifier_misses_it(whisper):
    posteriors = np.eye(1 + len(SOUNDS))[np.repeat([0, *phonemes.classes("sige"), 0, 0], 6)]
    word = np.concatenate([np.zeros(1920), np.sin(np.arange(4 * 1920) / 4), np.zeros(2 * 1920)])
    hiss = np.pad(np.diff(np.random.default_rng(0).normal(0, 0.05, 1922), 2), (5 * 1920, 1920))
    alone, with_s = (
        whisper.weigh([Transcript("Siga", -3, 0.02)], phonemes.relative_log_posteriors(posteriors, sound), 0)
        for sound in (word, word + hiss)
    )
    assert max(alone.values()) > 2 * max(with_s.values()) > 0


@pytest.mark.parametrize(
    ("transcript", "said"),
    [
        ("Ve a la sala.", "busca el vaso y luego ve a la sala"),
        ("Muévete hacia atrás.", "muévete hacia atrás un metro"),
        ("Sube, baja", "sube baja"),
    ],
)
def test_an_order_of_which_whisper_dropped_words_moves_nothing(whisper, transcript, said):
    assert max(heard_as(whisper, transcript, said).values()) < SURE


def test_what_whisper_copies_from_its_prompt_after_an_order_is_dropped(whisper):
    assert heard_as(whisper, "Retrocede, izquierda, derecha,", "retrocede")["backward"] >= SURE


def test_a_second_transcript_settles_a_doubt_either_way(whisper):
    assert heard_as(whisper, "Quita", "gida")["turn_around"] < SURE
    assert (
        heard_as(whisper, "Quita", "gida", "Gira")["turn_around"]
        > heard_as(whisper, "Quita", "gida")["turn_around"]
    )
    assert heard_as(whisper, "Enfrente", "enfrenta", "Enfrentan")["forward"] < SURE
    assert "forward" not in heard_as(whisper, "Avance", "avance", "No avances")


def test_the_second_opinion_is_asked_only_in_doubt_or_noise_and_never_holds_up_a_stop(demo, words):
    second, clean = (
        SecondOpinion(engines.locate(engines.SECOND_OPINION, "")[0], words),
        demo("explora").utterance(),
    )
    rng = np.random.default_rng(0)
    noisy = augmentation.mix(clean, np.convolve(rng.normal(size=16_000), np.ones(12)), 0, rng)
    cases = [
        ("explora", 0.99, clean),
        ("explora", 0.9, clean),
        ("explora", 0.99, noisy),
        ("alto", 0.6, noisy),
    ]
    asked = [second.is_needed(Recognition(text, {text: p}), samples) for text, p, samples in cases]
    assert asked == [False, True, True, False]
    assert not second.is_needed(Recognition("Arto", {"alto": 0.6}), noisy)
    assert split(second.transcribe(clean).text) == ("explora",)


@pytest.mark.data
def test_a_lone_word_that_loops_is_cut_short_and_a_quick_order_is_kept_whole(demo, words, data):
    model = WhisperModel(engines.locate("whisper", "")[0], prompt(words))

    def quick_and_full(samples):
        encoded = model.encode(samples)
        return model.transcribe_quickly(encoded, len(samples)), model.transcribe(encoded, len(samples))

    word = Clip(data / "speech/words_mx/retrocede/test_retrocede_m_004.flac", "", "", ())
    quick, full = quick_and_full(word.utterance())
    assert quick.text == full.text == "retrocede"
    assert quick.log_probability < full.log_probability

    order = demo("gira-a-la-izquierda").samples()
    start = np.argmax(np.abs(order) > 0.05 * np.abs(order).max())
    quick, full = quick_and_full(order[start:][: round(WORD_S * 16_000)])
    assert quick == full
    assert split(quick.text)[1:] == ("a", "la", "izquierda")


def test_the_second_opinion_is_loaded_before_any_order_waits_for_it(words, tmp_path):
    with pytest.raises(InputError, match="cannot be loaded as Whisper"):
        SecondOpinion(tmp_path, words)


@pytest.mark.parametrize(
    ("word", "unprompted", "is_sure"),
    [
        ("sube", "Subes.", False),
        ("camina,", "caminan", False),
        ("Busca.", "¡Buscó!", False),
        ("camine", "Caminé.", False),
        ("sube", "¿Suve?", True),
        ("atrás", "Atras.", True),
        ("gira", "Chile", True),
    ],
)
def test_only_another_ending_with_no_prompt_counts_against_a_word(word, unprompted, is_sure):
    assert (endings.checked(word, 0.98, {unprompted: 1.0}) >= SURE) == is_sure


@pytest.mark.parametrize("probability", [0.85, 0.98, 0.987, 0.988, 0.999])
def test_a_model_is_asked_about_an_ending_exactly_when_its_answer_may_matter(probability):
    is_refused = endings.checked("sube", probability, {"subes": 1.0}) < SURE
    assert endings.could_be_refused(probability) == is_refused == (probability < 0.9877)


def test_another_form_of_a_verb_moves_nothing_though_the_prompt_makes_it_an_order(hear, words, monkeypatch):
    samples = Clip(Path(__file__).with_name("subi.flac"), "", "", ()).samples()
    assert hear(samples) == []
    monkeypatch.setattr(endings, "OTHER_ENDING_COST", 0)
    assert hear(samples) == ["raise"]


@pytest.mark.parametrize(("transcript", "said"), [("busca va.", "buscaba"), ("Gira va", "giraba")])
def test_an_imperfect_that_is_written_as_two_words_is_no_command(whisper, transcript, said):
    assert max(heard_as(whisper, transcript, said).values(), default=0) < SURE


def test_a_copy_of_ones_own_needs_no_other_download():
    assert list(engines.fetch("whisper", "")) == ["whisper", "whisper-small"]
    assert list(engines.fetch("whisper", str(engines.locate("whisper", "")[0]))) == ["whisper"]


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("Sube, sube, su", "Sube"),
        ("Avanza un metro, avanza un metro, avanza, avanza un me", "Avanza un metro"),
        ("Avanza, avanza, alto", "Avanza, avanza, alto"),
        ("Da vuelta a la izquierda", "Da vuelta a la izquierda"),
    ],
)
def test_only_a_repetition_is_cut_from_a_transcript(written, kept):
    model = WhisperModel(engines.locate("whisper", "")[0], "")
    assert model._text(model._said_once(model._tokens(written))) == kept
