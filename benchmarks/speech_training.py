"""Trains the weights in actors/speech/trained: the HMM, and the readers of Whisper's encoder.

    python -m benchmarks.speech_training DATA SYNTHETIC TRIAL

DATA holds words_mx and noise. SYNTHETIC holds the folders "words" and "tuning" from speech_voices.py. TRIAL
receives the same weights trained without the test speaker, for benchmarks/speech.py and fusion.py.
"""

import argparse
from pathlib import Path

import numpy as np
from tqdm import tqdm

from actors import vocabulary
from actors.recordings import audio_chunks
from actors.speech import engines, noise, sounds, spectra, weights
from actors.speech.clips import Clip, listed
from actors.speech.hmm import training
from actors.speech.hmm.acoustics import Acoustics
from actors.speech.whisper_model import WhisperModel, own_frames

TEST_SPEAKER = "m"
Said = list[tuple[np.ndarray, Clip]]


def noises(data: Path, half: int) -> list[np.ndarray]:
    """The first half of each noise is for training and tuning, and the second for the test."""
    whole = (spectra.to_samples(b"".join(audio_chunks(path))) for path in sorted(data.glob("noise/*.flac")))
    return [np.array_split(each, 2)[half] for each in whole]


def encoded(
    engine: engines.EngineName, said: Said, hmm: Acoustics, backgrounds: list[np.ndarray], share: float
) -> list[tuple[np.ndarray, np.ndarray, str]]:
    """Encoder frames, their classes and the speaker, for a share of the clips as they are and as varied."""
    model, rng, rows = WhisperModel(engines.locate(engine, "")[0], ""), np.random.default_rng(0), []
    for samples, clip in tqdm(said, engine, disable=None):
        labels = hmm.sounds(samples, clip.text)
        # There are many takes of the ten words, and few of anything else.
        chance = share * (1 if clip.text not in hmm.words else 0.55)
        for varied in (False, True):
            if rng.random() < chance:
                pace = rng.uniform(0.87, 1.15) if varied else 1
                heard = np.interp(np.arange(0, len(samples), pace), np.arange(len(samples)), samples)
                heard = noise.elsewhere(heard, backgrounds, rng) if varied else samples
                frames = own_frames(model.encode(heard), len(heard))
                at = np.minimum((np.arange(len(frames)) * 2 * pace).astype(int), len(labels) - 1)
                rows.append((frames.astype(np.float16), labels[at], clip.speaker))
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "synthetic", "trial"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--only", choices=["hmm", "whisper", "whisper-small"])
    options = parser.parse_args()
    folders = [options.data / "words_mx", options.synthetic / "words", options.synthetic / "tuning"]
    clips = [clip for folder in folders for clip in listed(folder, vocabulary.load())]
    said = [(cut, clip) for clip in clips if (cut := clip.utterance()) is not None]
    backgrounds = noises(options.data, 0)
    targets = ((engines.TRAINED, ""), (options.trial, TEST_SPEAKER))
    for folder, without in targets if options.only in (None, "hmm") else ():
        kept = [(samples, clip.text) for samples, clip in said if clip.speaker != without]
        training.train(kept, backgrounds, np.random.default_rng(0)).save(folder / engines.HMM.name)
    aligner = Acoustics.load(options.trial / engines.HMM.name)
    shares: dict[engines.EngineName, float] = {"whisper": 1.0, "whisper-small": 0.2}
    for engine, share in shares.items():
        if options.only in (None, engine):
            rows = encoded(engine, said, aligner, backgrounds, share)
            for folder, without in targets:
                frames, labels, _ = zip(*(row for row in rows if row[2] != without), strict=True)
                layers = sounds.train(frames, labels)
                weights.save(folder / f"sounds-{len(layers.hidden)}.npz", layers._asdict())


if __name__ == "__main__":
    main()
