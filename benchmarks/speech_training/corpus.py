"""What the phoneme classifier learns from: utterances with their sounds, as Whisper's encoder gives them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from actors.language.es.phonetics import SOUNDS, pronounce
from actors.media.recordings import audio_chunks
from actors.speech import engines
from actors.speech.segmenter import Segmenter
from actors.speech.training import acoustic, augmentation
from actors.speech.training.clips import chunked
from actors.speech.whisper.model import WhisperModel, unpadded_frames
from benchmarks.spotter import rooms, sources
from schemas.media import SAMPLE_RATE_HZ

GAME_TALK = "drascula-spanish/**/*.ALS"
GAME_LONGEST_S = 6  # Longer lines take longer, and are no more like an order.
GAME_SURE_FROM = -0.22  # Whisper's log probability for each sound, from which its transcript is the label.
STOP_WORD_SHARE = 0.1  # Of the spotter's clips that hold a stop word, which are nearly half of them.
MOST_TAKES = 2  # Of one of its lines.
TRAINING_FOLDS = "12"  # Of ESC-10. The third sets the probabilities, and the last two are only measured.
PACES = (0.85, 1.18)
TALKER_SHARE = 0.45  # Of the varied copies, those with another voice behind them. The rest have noise.
TALKER_BELOW_DB = (7, 18)

_FROM_IPA = str.maketrans("ɾrðβɣɡwjɛɪʊʝɲŋ", "rRdbgguieiuyñn")


class Said(NamedTuple):
    """An utterance, cut as an engine would get it. `sounds` is empty for one that is no speech."""

    samples: np.ndarray
    sounds: str
    speaker: str


class Encoded(NamedTuple):
    """The encoder's frames of an utterance as it is, and of a copy at another pace in another room."""

    sounds: str
    speaker: str
    plain: np.ndarray
    varied: np.ndarray
    places: np.ndarray
    """For each of the varied frames, the plain frame at which it is."""


def gather(
    engine: engines.EngineName, clips: acoustic.Said, data: Path, debian: Path, blends: Path
) -> list[Encoded]:
    """All of it, beginning with `clips`."""
    model = WhisperModel(engines.locate(engine, "")[0], "")
    game = list(game_talk(debian, WhisperModel(engines.locate("whisper", "")[0], "")))
    prompts = [each.samples for each in sources.talk(debian, "training") if "asterisk" in each.speaker]
    talk, noises = rooms.joined(prompts[::6] + [each.samples for each in game]), acoustic.noises(data, 0)
    parts = (
        [Said(samples, pronounce(clip.text), clip.speaker) for samples, clip in clips],
        game,
        list(other_sounds(data, TRAINING_FOLDS)),
        list(blended_voices(blends, np.random.default_rng(0))),
    )
    return [each for part in parts for each in encode(part, model, noises, talk)]


def game_talk(debian: Path, model: WhisperModel) -> Iterator[Said]:
    """Real voices that say many different words. They are labelled by Whisper, where it is sure."""
    for path in sorted(debian.glob(GAME_TALK)):
        if path.is_symlink():
            continue
        samples = sources.read(path).astype(np.float32)
        if SAMPLE_RATE_HZ / 2 < len(samples) < GAME_LONGEST_S * SAMPLE_RATE_HZ:
            samples = np.pad(samples, SAMPLE_RATE_HZ // 5)
            transcript = model.transcribe(model.encode(samples), len(samples))
            sounds = pronounce(transcript.text)
            if transcript.log_probability > GAME_SURE_FROM * len(sounds):
                yield Said(samples, sounds, "game")


def blended_voices(folder: Path, rng: np.random.Generator) -> Iterator[Said]:
    """What benchmarks/spotter/voices.py made."""
    takes: Counter[str] = Counter()
    for manifest in sorted(folder.glob("*.csv")):
        for row in csv.DictReader(manifest.read_text("utf-8").splitlines()):
            if row["word"] and rng.random() > STOP_WORD_SHARE:
                continue
            spoken = (row["before"] + row["stop"] + row["after"]).replace("tʃ", "C").translate(_FROM_IPA)
            takes[sounds := re.sub(f"[^{SOUNDS}]", "", spoken)] += 1
            if takes[sounds] <= MOST_TAKES:
                samples = np.pad(sources.read(folder / row["path"]), SAMPLE_RATE_HZ // 10)
                yield Said(samples, sounds, row["speaker"])


def other_sounds(data: Path, folds: str) -> Iterator[Said]:
    """Each bark, cry, sneeze or other sound in these folds that would reach an engine."""
    for path in sorted(data.glob(f"sounds/*/[{folds}]-*")):
        segmenter = Segmenter()
        for pcm in (*audio_chunks(path), *chunked(np.zeros(SAMPLE_RATE_HZ))):
            if utterance := segmenter.push(pcm, 0):
                yield Said(utterance.samples, "", "")


def encode(
    said: Sequence[Said], model: WhisperModel, noises: Sequence[np.ndarray], talk: np.ndarray
) -> Iterator[Encoded]:
    """`talk` is what other people say behind some of the copies. It is to be heard as silence."""
    rng = np.random.default_rng(0)

    def frames(samples: np.ndarray) -> np.ndarray:
        return unpadded_frames(model.encode(samples), len(samples)).astype(np.float16)

    for samples, sounds, speaker in tqdm(said, disable=None):
        pace = rng.uniform(*PACES)
        paced = np.interp(np.arange(0, len(samples), pace), np.arange(len(samples)), samples)
        if rng.random() < TALKER_SHARE:
            paced = np.pad(paced, (0, rng.integers(SAMPLE_RATE_HZ // 3)))
            behind = rooms.stretch(talk, len(paced), rng)
            varied = frames(augmentation.mix(paced, behind, rng.uniform(*TALKER_BELOW_DB), rng))
        else:
            varied = frames(augmentation.augment(paced, noises, rng))
        plain = frames(samples)
        places = np.minimum((np.arange(len(varied)) + 0.5) * pace, len(plain) - 1).astype(int)
        yield Encoded(sounds, speaker, plain, varied, places)
