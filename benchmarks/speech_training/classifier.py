"""Trains the phoneme classifier on Whisper's encoder, into actors/speech/trained.

    python -m benchmarks.speech_training.classifier DATA SYNTHETIC TRIAL DEBIAN BLENDS [--engine NAME]

The first three are as for actors.speech.training.acoustic, which must have run, and DATA also holds sounds.
DEBIAN is as in benchmarks/spotter/sources.py, and BLENDS holds the clips of benchmarks/spotter/voices.py.

TRIAL receives a classifier that was trained without the test's speaker and voices. Its folders receive more:
one without each other real speaker, and in "unheard" one that never heard any of them, their ten words, or
the words of `words.recorded`.
"""

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPClassifier

from actors.language.es.phonetics import SOUNDS, pronounce
from actors.speech import engines, weights
from actors.speech.hmm.acoustic_model import AcousticModel
from actors.speech.training import acoustic
from actors.speech.viterbi import SILENCE, Chains
from actors.speech.whisper import phonemes
from actors.speech.whisper.phonemes import Perceptron
from benchmarks.speech_training import corpus, words
from benchmarks.speech_training.corpus import Encoded

HIDDEN, WEIGHT_DECAY, BATCH = 256, 0.1, 512
EPOCHS, ALIGNER_EPOCHS = 5, 2  # A closer fit would learn the few training voices by heart.
REAL_TAKES = 8  # Of one word by one speaker. With more, it hears those ten words in any sound.
TEST_VOICES = (*acoustic.TEST_VOICES, "pf_dora", "pm_alex")  # The same two, in Portuguese.
SILENCE_SHARE = 0.4  # Of the silent frames, which would outnumber the rest.

Labelled = list[tuple[Encoded, np.ndarray]]
"""Utterances, each with the class of its plain frames."""


def realigned(network: Perceptron, each: Encoded) -> np.ndarray:
    """The class of each plain frame. The voice may pause before any sound."""
    if not each.sounds:
        return np.full(len(each.plain), SILENCE)
    posteriors = phonemes.posteriors(network, each.plain.astype(np.float32))
    labels, spoken = np.full(len(posteriors), SILENCE), posteriors[:, SILENCE] < phonemes.PAUSE_FROM
    chain = phonemes.classes(each.sounds)
    spoken |= np.count_nonzero(spoken) < len(chain)
    labels[spoken] = Chains([chain]).search(np.log(posteriors[spoken] + phonemes.MIN_POSTERIOR))[1][0]
    return labels


def fit(examples: Labelled, epochs: int = EPOCHS) -> Perceptron:
    """A copy has the labels of the plain frames that it was made from."""
    rows = np.concatenate([frames for each, _ in examples for frames in (each.plain, each.varied)])
    wanted = np.concatenate([labels for each, own in examples for labels in (own, own[each.places])])
    kept = (wanted != SILENCE) | (np.random.default_rng(0).random(len(wanted)) < SILENCE_SHARE)
    rows, wanted = rows[kept].astype(np.float32), wanted[kept]
    mean, spread = rows[::10].mean(axis=0), rows[::10].std(axis=0)
    rows -= mean
    rows /= spread
    network = MLPClassifier((HIDDEN,), alpha=WEIGHT_DECAY, batch_size=BATCH, random_state=0)
    for _ in range(epochs):
        network.partial_fit(rows, wanted, classes=np.arange(1 + len(SOUNDS)))
    (hidden, output), (hidden_bias, output_bias) = network.coefs_, network.intercepts_
    return Perceptron(hidden / spread[:, None], hidden_bias - (mean / spread) @ hidden, output, output_bias)


def labelled(encoded: Sequence[Encoded], clips: acoustic.Said, hmm: AcousticModel) -> Labelled:
    """The HMM labels the clips, with which `encoded` begins. A classifier of those labels the rest, twice."""
    real, takes, kept = _real_speakers(clips), Counter[tuple[str, str]](), []
    for at, each in enumerate(encoded):
        takes[each.sounds, each.speaker] += 1
        if each.speaker not in real or takes[each.sounds, each.speaker] <= REAL_TAKES:
            kept.append(at)
    labels = {
        at: hmm.align(clips[at][0], encoded[at].sounds)[::2][: len(encoded[at].plain)]
        for at in kept
        if at < len(clips)
    }
    for _ in range(2):
        known = [(encoded[at], own) for at, own in labels.items() if not _is_test(encoded[at])]
        aligner = fit(known, ALIGNER_EPOCHS)
        labels = {at: realigned(aligner, encoded[at]) for at in kept}
    return [(encoded[at], own) for at, own in labels.items()]


def _real_speakers(clips: acoustic.Said) -> set[str]:
    return {clip.speaker for _, clip in clips if "words_mx" in clip.path.parts}


def _is_test(each: Encoded) -> bool:
    return each.speaker in (acoustic.TEST_SPEAKER, *TEST_VOICES)


def selections(examples: Labelled, clips: acoustic.Said, trial: Path) -> dict[Path, Labelled]:
    """What the classifier of each folder learns from."""
    real = _real_speakers(clips)
    texts = {clip.text for _, clip in clips if clip.speaker in real} | {*words.PROMPTS.values(), *words.FACE}
    unheard = [pronounce(text) for text in texts]
    without_test = [pair for pair in examples if not _is_test(pair[0])]
    without_words = [pair for pair in without_test if not any(word in pair[0].sounds for word in unheard)]
    folds = {
        trial / f"without-{speaker}": [pair for pair in without_test if pair[0].speaker != speaker]
        for speaker in sorted(real - {acoustic.TEST_SPEAKER})
    }
    return {trial / "unheard": without_words, **folds, trial: without_test, engines.TRAINED: examples}


def save(network: Perceptron, folder: Path) -> None:
    """Names the file by the width of its encoder, by which an engine finds it."""
    weights.save(folder / f"phonemes-{len(network.hidden)}.npz", network._asdict())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "synthetic", "trial", "debian", "blends"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--engine", default="whisper", choices=["whisper", "whisper-small"])
    options = parser.parse_args()
    clips = acoustic.utterances(options.data, options.synthetic)
    encoded = corpus.gather(options.engine, clips, options.data, options.debian, options.blends)
    examples = labelled(encoded, clips, AcousticModel.load(options.trial / engines.HMM.name))
    for folder, selection in selections(examples, clips, options.trial).items():
        save(fit(selection), folder)


if __name__ == "__main__":
    main()
