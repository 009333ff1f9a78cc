"""Measures speech recognition on a speaker, voices and phrases that were left out of training.

    python -m benchmarks.speech DATA SYNTHETIC TRIAL accuracy [--engine NAME] [--every N]
    python -m benchmarks.speech DATA SYNTHETIC TRIAL enrolment|delay|latency|near_misses|rounds|sounds
    python -m benchmarks.speech DATA SYNTHETIC TRIAL new_words|over_talk|real_talk --debian DEBIAN
    python -m benchmarks.speech DATA SYNTHETIC TRIAL speed --peer PYTHON

DATA holds words_mx, fleurs_es, talk_home, sounds and noise. SYNTHETIC holds "test", "near_misses",
"more_near_misses", "fresh_near_misses", "es" and "en" from speech_voices.py. TRIAL holds the weights to
measure: those of actors/speech/trained, or those that speech_training/classifier.py trained without the test
speaker. PYTHON has faster-whisper installed. DEBIAN is as in spotter/sources.py, with
asterisk-core-sounds-en-g722 and ktuberling-data too.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
import wave
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import numpy as np

import graph
from actors.fusion import slots
from actors.language import parser, vocabulary
from actors.language.vocabulary import Vocabulary
from actors.media.recordings import audio_chunks
from actors.speech import engines
from actors.speech.engine import Engine
from actors.speech.hearing import Hearing
from actors.speech.hmm.acoustic_model import AcousticModel
from actors.speech.hmm.engine import Hmm
from actors.speech.listener import Listener
from actors.speech.training import augmentation, evaluation
from actors.speech.training.acoustic import TEST_SPEAKER, noises
from actors.speech.training.clips import Clip, chunked, listed
from actors.speech.training.evaluation import Trial
from benchmarks.speech_training import words as added_words
from benchmarks.spotter import rooms, sources
from graph.logs.reader import Log
from schemas.evidence import STOP, Candidate, Evidence
from schemas.media import CHUNK_NS, SAMPLE_RATE_HZ

WORDS = vocabulary.load()
LEAD_S = 0.5  # Of noise alone, before and after a clip.
ROUND_ORDERS = 100  # The clips of a round that come before its talk.
GAP_S = 4.5  # From one clip to the next, in the run on the wall clock.
TALKER_BELOW_DB = 10
TALK_BEFORE_S, TALK_AFTER_S = (0.5, 1.5, 3.0), 1.5  # The other talker's time around an order.

PEER = """
import json, sys, time
from faster_whisper import WhisperModel
model = WhisperModel(sys.argv[1], compute_type="int8", cpu_threads=1)
for path in sys.stdin:
    began = time.process_time()
    text = "".join(segment.text for segment in model.transcribe(path.strip(), language="es")[0])
    print(json.dumps([text, time.process_time() - began]), flush=True)
"""


class Corpus:
    def __init__(self, data: Path, synthetic: Path) -> None:
        self.words = [c for c in listed(data / "words_mx", WORDS) if c.speaker == TEST_SPEAKER]
        made = listed(synthetic / "test", WORDS)
        self.commands = [clip for clip in made if clip.expected]
        self.talk = listed(data / "fleurs_es", WORDS) + [clip for clip in made if not clip.expected]
        self.noise_files = sorted(data.glob("noise/*.flac"))
        self.noises = noises(data, 1)

    def samples(self, clip: Clip, snr_db: float | None, number: int) -> np.ndarray:
        if snr_db is None:
            return clip.samples()
        padded = np.pad(clip.samples(), round(LEAD_S * SAMPLE_RATE_HZ))
        return augmentation.mix(
            padded, self.noises[number % len(self.noises)], snr_db, np.random.default_rng(number)
        )

    def trials(
        self, clips: Sequence[Clip], snr_db: float | None, engine: Engine, words: Vocabulary = WORDS
    ) -> list[Trial]:
        sounds = (chunked(self.samples(clip, snr_db, at)) for at, clip in enumerate(clips))
        return [evaluation.attempt(*pair, engine, words) for pair in zip(clips, sounds, strict=True)]


def trial_engine(name: engines.EngineName, trial: Path) -> Engine:
    if name == "hmm":
        return Hmm(AcousticModel.load(trial / engines.HMM.name), WORDS)
    return engines.load(name, "", WORDS, None, trial)


def level(snr_db: float | None) -> str:
    return "clean" if snr_db is None else f"{snr_db} dB"


def show(title: str, trials: list[Trial]) -> None:
    print(f"{title}: {evaluation.describe(evaluation.summary(trials))}", flush=True)
    for trial in trials:
        if trial.outcome == "wrong movement":
            print(f'    "{trial.clip.text}" was taken for "{trial.heard}"')


def accuracy(corpus: Corpus, options: argparse.Namespace) -> None:
    engine = trial_engine(options.engine, options.trial)
    sets = {"real words": corpus.words} | ({} if options.engine == "hmm" else {"commands": corpus.commands})
    for name, clips in sets.items():
        for snr_db in (None, 10, 0):
            show(f"{name}, {level(snr_db)}", corpus.trials(clips[:: options.every], snr_db, engine))
    show("talk", corpus.trials(corpus.talk[:: options.every], None, engine))
    clips = [Clip(path, "", "", ()) for path in corpus.noise_files]
    show("noise files", [evaluation.attempt(clip, audio_chunks(clip.path), engine, WORDS) for clip in clips])


def new_words(corpus: Corpus, options: argparse.Namespace) -> None:
    """Words and speakers that the classifier never heard: the ten, and others that a user adds."""
    unheard = options.trial / "unheard"
    show("the ten words", corpus.trials(corpus.words, None, trial_engine(options.engine, unheard)))
    trials = []
    for words, few in added_words.in_vocabularies(added_words.recorded(options.debian)):
        engine = engines.load(options.engine, "", words, None, unheard)
        for samples, text, speaker in few:
            clip = Clip(Path(), text, speaker, parser.parse(text, words).commands)
            trials.append(evaluation.attempt(clip, chunked(samples), engine, words))
    show("added words", trials)


def live(samples: np.ndarray, engine: Engine, words: Vocabulary = WORDS) -> Iterator[tuple[Hearing, float]]:
    """Each hearing of a microphone, with when it would go out if the listener had a core of its own."""
    listener, now_s = Listener(engine, words), 0.0
    for at, pcm in enumerate(chunked(np.pad(samples, (0, 2 * SAMPLE_RATE_HZ))), 1):
        began_s = time.process_time()
        hearing = listener.push(pcm, at * CHUNK_NS)
        now_s = max(now_s, at * CHUNK_NS / 1e9) + time.process_time() - began_s
        if hearing:
            yield hearing, now_s


def live_trial(clip: Clip, samples: np.ndarray, engine: Engine, words: Vocabulary = WORDS) -> Trial:
    """Any other movement is wrong, even one that is taken back, unless the whole order only adds to it."""
    began_s, hearings = time.process_time(), [hearing for hearing, _ in live(samples, engine, words)]
    sure = [hearing for hearing in hearings if hearing.alone().commands]
    if sure and sure[-1].alone().commands == clip.expected and sure[-1].evidence.continues:
        sure = [each for each in sure if not slots.merge(each.alone().commands, clip.expected, words.actions)]
        sure.append(Hearing(Evidence("speech", 0, (Candidate(clip.expected, 1),)), 0, ""))
    commands = tuple(command for hearing in sure for command in hearing.alone().commands)
    moves = tuple(command for command in commands if (command,) != STOP)
    if commands == clip.expected or (not moves and commands and clip.expected == STOP):
        outcome = "right"
    elif moves not in ((), clip.expected):
        outcome = "wrong movement"
    else:
        outcome = "needless stop" if moves != commands else "missed"
    heard = " | ".join(hearing.transcript for hearing in hearings)
    return Trial(clip, outcome, heard, commands, time.process_time() - began_s)


def with_talker(samples: np.ndarray, talk: np.ndarray, number: int) -> np.ndarray:
    """The voice in a clip, with some of `talk` before, behind and after it."""
    around_s = np.array([TALK_BEFORE_S[number % len(TALK_BEFORE_S)], TALK_AFTER_S])
    before, after = (around_s * SAMPLE_RATE_HZ).astype(int)
    voice = samples[max(0, sources.span(samples)[0] - SAMPLE_RATE_HZ // 4) :]
    behind = rooms.stretch(talk, before + len(voice) + after, np.random.default_rng(number))
    mixed = np.pad(rooms.levelled(voice), (before, after)) + behind * 10 ** (-TALKER_BELOW_DB / 20)
    return (mixed / (1.01 * np.abs(mixed).max())).astype(np.float32)


def over_talk(corpus: Corpus, options: argparse.Namespace) -> None:
    """Orders, and near misses, over one real talker. The listener alone hears them, with no spotter."""
    engine = trial_engine("whisper", options.trial)
    fleurs = [sources.read(path) for path in sorted(options.data.glob("fleurs_es/*.ogg"))]
    prompts = [each.samples for each in sources.talk(options.debian, "test")]
    talkers = rooms.joined(fleurs), rooms.joined([each for each in prompts if len(each) > 4 * SAMPLE_RATE_HZ])
    for name, clips in (("real words", corpus.words), ("commands", corpus.commands), ("talk", corpus.talk)):
        trials = [
            live_trial(clip, with_talker(clip.samples(), talkers[at % 2], at), engine)
            for at, clip in enumerate(clips[:: options.every])
        ]
        show(name, trials)


def near_misses(corpus: Corpus, options: argparse.Namespace) -> None:
    """Lone words that sound like commands, and some that are, as from a microphone."""
    engine = trial_engine(options.engine, options.trial)
    for name, snr_db in product(("near_misses", "more_near_misses", "fresh_near_misses"), (None, 10)):
        clips = listed(options.synthetic / name, WORDS)
        heard = [live_trial(clip, corpus.samples(clip, snr_db, at), engine) for at, clip in enumerate(clips)]
        show(f"{name}, {level(snr_db)}", [each for each in heard if not each.clip.expected])
        if orders := [each for each in heard if each.clip.expected]:
            show("    its orders", orders)


def sounds(corpus: Corpus, options: argparse.Namespace) -> None:
    """Barks, cries and sneezes, with the shipped weights. ESC-10's folds 4 and 5 had no part in those."""
    engine = engines.load("whisper", "", WORDS, None)
    for folds in ("123", "45"):
        clips = [Clip(p, p.name, "", ()) for p in sorted(options.data.glob(f"sounds/*/[{folds}]-*"))]
        show(f"folds {folds}", [live_trial(clip, clip.samples(), engine) for clip in clips])


def languages(trial: Path) -> Iterator[tuple[Vocabulary, Engine]]:
    yield WORDS, trial_engine("whisper", trial)
    english = vocabulary.load("", "en")
    yield english, engines.load("whisper", "", english, None)


def rounds(corpus: Corpus, options: argparse.Namespace) -> None:
    """Orders and talk in people's own words. An order that the parser misses when typed is left out."""
    for words, engine in languages(options.trial):
        clips = listed(options.synthetic / words.language.code, words)
        for name, part in (("orders", clips[:ROUND_ORDERS]), ("talk", clips[ROUND_ORDERS:])):
            part = [clip for clip in part if clip.expected or name == "talk"]
            for snr_db in (None, 10):
                show(
                    f"{words.language.code} {name}, {level(snr_db)}",
                    corpus.trials(part, snr_db, engine, words),
                )


def real_talk(corpus: Corpus, options: argparse.Namespace) -> None:
    """Real voices that give the robot no order."""
    for words, engine in languages(options.trial):
        code = words.language.code
        paths = sorted(options.debian.glob(f"asterisk-core-sounds-{code}-g722/**/*.g722"))
        if code == "es":
            paths += sorted([*options.data.glob("talk_home/*.opus"), *options.data.glob("fleurs_es/*.ogg")])
        recordings = {
            path: sources.read(path) for path in paths if path.stat().st_size and "silence" not in path.parts
        }
        trials = [live_trial(Clip(p, p.name, "", ()), s, engine, words) for p, s in recordings.items()]
        show(f"{code}, {sum(map(len, recordings.values())) / SAMPLE_RATE_HZ / 60:.1f} minutes", trials)


def enrolment(corpus: Corpus, options: argparse.Namespace) -> None:
    """Two recordings of each word adapt the HMM, and the rest measure it."""
    acoustic_model = AcousticModel.load(options.trial / engines.HMM.name)
    spoken = [(samples, clip) for clip in corpus.words if (samples := clip.utterance()) is not None]
    taken = [pair for word in acoustic_model.words for pair in [p for p in spoken if p[1].text == word][:2]]
    rest = [clip for clip in corpus.words if clip not in [clip for _, clip in taken]]
    voice = acoustic_model.enrol([(samples, clip.text) for samples, clip in taken], None)
    for title, model in (("as shipped", acoustic_model), ("enrolled", acoustic_model.adapted(voice))):
        for snr_db in (None, 10):
            show(f"{title}, {level(snr_db)}", corpus.trials(rest, snr_db, Hmm(model, WORDS)))
        show(f"{title}, talk", corpus.trials(corpus.talk, None, Hmm(model, WORDS)))


def speed(corpus: Corpus, options: argparse.Namespace) -> None:
    """Each clip goes to faster-whisper and then to us, from the file to the commands."""
    clips, engine = corpus.words[::7] + corpus.commands[::7], trial_engine("whisper", options.trial)
    command = [options.peer, "-c", PEER, str(engines.locate("whisper", "")[0])]
    ours, right, peer_s = [], 0, 0.0
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer:
        assert peer.stdin and peer.stdout
        for clip in clips:
            print(clip.path, file=peer.stdin, flush=True)
            text, cpu_s = json.loads(peer.stdout.readline())
            right += parser.parse(text, WORDS).commands == clip.expected
            peer_s += cpu_s
            ours.append(evaluation.attempt(clip, audio_chunks(clip.path), engine, WORDS))
    show("ours", ours)
    print(f"faster-whisper and our parser: {right}/{len(clips)} right; {peer_s / len(clips):.3f} s a clip")
    print(f"share of its time: {sum(trial.cpu_s for trial in ours) / peer_s:.3f}")


def delay(corpus: Corpus, options: argparse.Namespace) -> None:
    """From the end of speech to the whole order, in stream time and CPU time: for a busy machine."""
    engine = trial_engine("whisper", options.trial)
    words = [clip for clip in corpus.words if clip.text not in ("alto", "gira")]
    for name, clips in (("other words", words), ("commands", corpus.commands)):
        waits_s = []
        for clip in clips[:: options.every]:
            heard = live(samples := clip.samples(), engine)
            times_s = [time_s for hearing, time_s in heard if hearing.alone().commands == clip.expected]
            waits_s += [time_s - speech_end_s(samples) for time_s in times_s[:1]]
        median_s, most_s = np.quantile(waits_s, [0.5, 0.9])
        print(f"{name}: median {median_s:.3f} s, nine in ten within {most_s:.3f} s, for {len(waits_s)} clips")


def latency(corpus: Corpus, options: argparse.Namespace) -> None:
    """Streams clips through the whole graph on the wall clock, and times fusion's orders in its log."""
    groups = {
        "alto": [clip for clip in corpus.words if clip.text == "alto"][:12],
        "other words": [clip for clip in corpus.words if clip.text != "alto"][::10],
        "commands": corpus.commands[::11],
    }
    clips = [(name, clip) for name, group in groups.items() for clip in group]
    sound, ends_s = np.zeros(round((len(clips) + 1) * GAP_S * SAMPLE_RATE_HZ), np.float32), []
    for at, (_, clip) in enumerate(clips):
        samples = clip.samples()
        sound[round(at * GAP_S * SAMPLE_RATE_HZ) :][: len(samples)] += samples
        ends_s.append(at * GAP_S + speech_end_s(samples))
    with tempfile.TemporaryDirectory() as folder:
        recording, log = Path(folder, "clips.wav"), Path(folder, "run.mcap")
        with wave.open(str(recording), "wb") as file:
            file.setparams((1, 2, SAMPLE_RATE_HZ, 0, "NONE", ""))
            file.writeframes(b"".join(chunked(sound)))
        settings = {"world": "empty", "audio": [str(recording)]}
        graph.run("robot", options=settings, duration_s=len(sound) / SAMPLE_RATE_HZ, record=log)
        orders_s = [envelope.sent_ns / 1e9 for envelope, _ in Log(log).messages(["fusion.orders"])]
    waits_s: dict[str, list[float]] = {name: [] for name in groups}
    for (name, clip), end_s in zip(clips, ends_s, strict=True):
        since_s = [time_s - end_s for time_s in orders_s if time_s // GAP_S == end_s // GAP_S]
        if waits := [wait_s for wait_s in since_s if wait_s > -0.2]:
            waits_s[name].append(waits[0])
            print(f"{clip.path.name}: {waits[0]:.3f} s")
        else:
            print(f"{clip.path.name}: {'ordered before a later noise ended' if since_s else 'no order'}")
    for name, waits in waits_s.items():
        print(f"{name}: median {statistics.median(waits):.3f} s, longest {max(waits):.3f} s", end="")
        print(f", for {len(waits)} of {len(groups[name])} clips")


def speech_end_s(samples: np.ndarray) -> float:
    """When the level is last within 20 dB of its peak and 6 dB over the noise. No endpointer has a say."""
    spectrum = np.fft.rfft(samples)
    spectrum[: len(samples) * 200 // SAMPLE_RATE_HZ] = 0
    level = np.convolve(np.fft.irfft(spectrum) ** 2, np.ones(320), "same")
    loud = np.flatnonzero(level > max(level.max() / 100, 4 * np.quantile(level, 0.25)))
    return float(loud[-1] if len(loud) else len(samples)) / SAMPLE_RATE_HZ


def main() -> None:
    counts = (accuracy, new_words, near_misses, over_talk, sounds, rounds, real_talk, enrolment)
    parts = {part.__name__: part for part in (*counts, speed, delay, latency)}
    arguments = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "synthetic", "trial"):
        arguments.add_argument(name, type=Path)
    arguments.add_argument("part", choices=parts)
    arguments.add_argument(
        "--engine", default="whisper", choices=["whisper", "whisper-base", "whisper-small", "hmm"]
    )
    arguments.add_argument("--every", type=int, default=1, metavar="N", help="use every Nth clip")
    arguments.add_argument("--debian", type=Path)
    arguments.add_argument("--peer", metavar="PYTHON")
    options = arguments.parse_args()
    parts[options.part](Corpus(options.data, options.synthetic), options)


if __name__ == "__main__":
    main()
