"""Trains the HMM into actors/speech/trained.

    python -m actors.speech.training.acoustic DATA SYNTHETIC TRIAL

DATA holds words_mx and noise. SYNTHETIC holds the folders "words", "tuning" and "development" from
benchmarks/speech_voices.py. TRIAL receives the same model trained without the test's speaker.
"""

import argparse
from collections.abc import Collection
from pathlib import Path

import numpy as np

from actors.language import vocabulary
from actors.speech import engines
from actors.speech.training import hmm
from actors.speech.training.clips import Clip, listed

TEST_SPEAKER = "m"
TEST_VOICES = ("ef_dora", "em_alex")  # They say the development clips, which the HMM does not learn from.

Said = list[tuple[np.ndarray, Clip]]


def noises(data: Path, half: int) -> list[np.ndarray]:
    """The first half of each noise is for training and tuning, and the second for the test."""
    whole = (Clip(path, "", "", ()).samples() for path in sorted(data.glob("noise/*.flac")))
    return [np.array_split(each, 2)[half] for each in whole]


def utterances(data: Path, synthetic: Path) -> Said:
    """Each training clip that holds speech, cut as an engine would get it."""
    folders = [data / "words_mx", *(synthetic / name for name in ("words", "tuning", "development"))]
    clips = [clip for folder in folders for clip in listed(folder, vocabulary.load())]
    return [(cut, clip) for clip in clips if (cut := clip.utterance()) is not None]


def save_hmm(said: Said, backgrounds: list[np.ndarray], without: Collection[str], folder: Path) -> None:
    """Trains the HMM into `folder`, on all but the speakers `without`."""
    kept = [(samples, clip.text) for samples, clip in said if clip.speaker not in (*without, *TEST_VOICES)]
    hmm.train(kept, backgrounds, np.random.default_rng(0)).save(folder / engines.HMM.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "synthetic", "trial"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    said, backgrounds = utterances(options.data, options.synthetic), noises(options.data, 0)
    for without, folder in (((), engines.TRAINED), ((TEST_SPEAKER,), options.trial)):
        save_hmm(said, backgrounds, without, folder)


if __name__ == "__main__":
    main()
