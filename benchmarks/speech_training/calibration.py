"""Fits the logistic weights that turn the Whisper engine's features into probabilities, and prints them.

    python -m benchmarks.speech_training.calibration DATA SYNTHETIC TRIAL

The folders are those of classifier.py. A classifier is too sure of the voices and words that it was trained
on, and users bring their own of both. So each real word is judged by one that never heard its speaker, and
again by one that never heard the word either.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from actors.language import vocabulary
from actors.language.es.phonetics import pronounce
from actors.speech import engines
from actors.speech.training import acoustic
from actors.speech.training.calibration import Example, example, fit, in_noise
from actors.speech.whisper import phonemes
from actors.speech.whisper.hypotheses import Features, Proposer
from actors.speech.whisper.model import NOISE_FROM, WhisperModel, unpadded_frames
from actors.speech.whisper.prompt import prompt
from benchmarks.speech_training import corpus

SPEAKERS = ("h", "untagged")
SOUNDS_FOLD = "3"
NOISY_SHARE = 0.4
LEAST_RARITY = -5.5  # As by Zipf's law. The clips say only usual words, so a free fit would forbid the rest.


class Examiner:
    """Makes examples of utterances, with the classifier in `folder`."""

    def __init__(self, folder: Path) -> None:
        words = vocabulary.load()
        self._model = WhisperModel(engines.locate("whisper", "")[0], prompt(words))
        self._classifier, self._proposer = phonemes.load(folder / "phonemes-512.npz"), Proposer(words)

    def examples(self, samples: np.ndarray | None, text: str) -> list[Example]:
        """One, or none if the engine would propose nothing."""
        if samples is None:
            return []
        transcript = self._model.transcribe(encoded := self._model.encode(samples), len(samples))
        if transcript.no_speech_probability >= NOISE_FROM or not pronounce(transcript.text):
            return []
        posteriors = phonemes.posteriors(self._classifier, unpadded_frames(encoded, len(samples)))
        frames, meaning = phonemes.relative_log_posteriors(posteriors, samples), self._proposer.meaning
        found = self._proposer.hypotheses(transcript, frames, phonemes.closures(samples))
        return (
            [example(list(found.values()), list(map(meaning, found)), meaning(text), text)] if found else []
        )


def gather(clips: acoustic.Said, data: Path, trial: Path) -> Iterator[Example]:
    """Real words, synthetic orders and talk, and sounds that are no speech."""
    unheard, heard = Examiner(trial / "unheard"), Examiner(trial)
    examiners = {speaker: [Examiner(trial / f"without-{speaker}"), unheard] for speaker in SPEAKERS}
    examiners |= {voice: [heard] for voice in acoustic.TEST_VOICES}
    noises, rng = acoustic.noises(data, 0), np.random.default_rng(0)
    for samples, clip in tqdm(clips, disable=None):
        if clip.speaker in examiners:
            cut = in_noise(clip.samples(), noises, rng) if rng.random() < NOISY_SHARE else samples
            for examiner in examiners[clip.speaker]:
                yield from examiner.examples(cut, clip.text)
    for sound in corpus.other_sounds(data, SOUNDS_FOLD):
        yield from heard.examples(sound.samples, "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "synthetic", "trial"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    clips = acoustic.utterances(options.data, options.synthetic)
    least = [LEAST_RARITY if name == "rarity" else -np.inf for name in Features._fields]
    weights = fit(list(gather(clips, options.data, options.trial)), least)
    print(f"WEIGHTS = {Features(*weights.round(2).tolist())}")


if __name__ == "__main__":
    main()
