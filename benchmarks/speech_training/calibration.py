"""Fits the logistic weights that turn the Whisper engine's features into probabilities, and prints them.

    python -m benchmarks.speech_training.calibration DATA SYNTHETIC TRIAL

The folders are those of classifier.py. A classifier is too sure of the voices and words that it was trained
on, and users bring their own of both. So each real word is judged by one that never heard its speaker, and
again by one that never heard the word either.
"""

import argparse
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from tqdm import tqdm

from actors.language import vocabulary
from actors.speech import engines
from actors.speech.training import acoustic
from actors.speech.training.calibration import Example, example, fit, in_noise
from actors.speech.whisper import phonemes
from actors.speech.whisper.engine import WEIGHTS, are_speech
from actors.speech.whisper.hypotheses import Features, Proposer
from actors.speech.whisper.model import WhisperModel, unpadded_frames
from actors.speech.whisper.prompt import prompt
from actors.speech.whisper.second_opinion import SecondOpinion
from benchmarks.speech_training import corpus

SPEAKERS = ("h", "untagged")
SOUNDS_FOLD = "3"
NOISY_SHARE = 0.4
HOPELESS = -7  # Log odds, well under any that are given a second opinion.
NEVER_IN_FAVOUR = ("misfit", "unexplained")  # Other features overlap these, so a free fit may turn them.
LEAST_RARITY = -5.5  # As by Zipf's law. The clips say only usual words, so a free fit would forbid the rest.


Examples = dict[str, Example]
"""Of one utterance, by the name of the weights that each is for."""


class Examiner:
    """Makes examples of utterances, with the classifiers in `trial`."""

    def __init__(self, trial: Path) -> None:
        words = vocabulary.load()
        self._model = WhisperModel(engines.locate("whisper", "")[0], prompt(words))
        self._second = SecondOpinion(engines.locate(engines.SECOND_OPINION, "")[0], words)
        self._trial, self._proposer = trial, Proposer(words)

    def examples(self, samples: np.ndarray | None, text: str, folders: Sequence[str]) -> Iterator[Examples]:
        """For the classifier of each folder, if the engine would propose anything."""
        if samples is None:
            return
        first = self._model.transcribe_quickly(encoded := self._model.encode(samples), len(samples))
        second, meaning = cache(lambda: self._second.transcribe(samples)), self._proposer.meaning
        for folder in folders if are_speech([first]) else ():
            classifier = phonemes.load(self._trial / folder / "phonemes-512.npz")
            posteriors = phonemes.posteriors(classifier, unpadded_frames(encoded, len(samples)))
            sounds = phonemes.relative_log_posteriors(posteriors, samples), phonemes.closures(samples)
            found = {"WEIGHTS": self._proposer.hypotheses([first], *sounds)}
            best = max((np.dot(WEIGHTS, each) for each in found["WEIGHTS"].values()), default=-np.inf)
            if best > HOPELESS and are_speech([second()]):
                found["WEIGHTS_OF_TWO"] = self._proposer.hypotheses([first, second()], *sounds)
            yield {
                name: example(list(phrases.values()), list(map(meaning, phrases)), meaning(text), text)
                for name, phrases in found.items()
                if phrases
            }


def gather(clips: acoustic.Said, data: Path, trial: Path) -> Iterator[Examples]:
    """Real words, synthetic orders and talk, and sounds that are no speech."""
    examiner = Examiner(trial)
    folders = {speaker: [f"without-{speaker}", "unheard"] for speaker in SPEAKERS}
    folders |= {voice: [""] for voice in acoustic.TEST_VOICES}
    noises, rng = acoustic.noises(data, 0), np.random.default_rng(0)
    for samples, clip in tqdm(clips, disable=None):
        if clip.speaker in folders:
            cut = in_noise(clip.samples(), noises, rng) if rng.random() < NOISY_SHARE else samples
            yield from examiner.examples(cut, clip.text, folders[clip.speaker])
    for sound in corpus.other_sounds(data, SOUNDS_FOLD):
        yield from examiner.examples(sound.samples, "", [""])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "synthetic", "trial"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    clips = acoustic.utterances(options.data, options.synthetic)
    least = [LEAST_RARITY if name == "rarity" else -np.inf for name in Features._fields]
    most = [0 if name in NEVER_IN_FAVOUR else np.inf for name in Features._fields]
    gathered = list(gather(clips, options.data, options.trial))
    for name in ("WEIGHTS", "WEIGHTS_OF_TWO"):
        weights = fit([each[name] for each in gathered if name in each], least, most)
        print(f"{name} = {Features(*weights.round(2).tolist())}")


if __name__ == "__main__":
    main()
