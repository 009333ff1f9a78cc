"""Pairs real left-out words with real left-out pictures of their letters, from clean to noisy and dim.

    python -m benchmarks.fusion DATA SYNTHETIC TRIAL SIGN_WEIGHTS

DATA holds speech/ and signs/. SYNTHETIC and TRIAL are as for benchmarks/speech.py. SIGN_WEIGHTS is the trial
file of `milpies signs train`, which leaves out fold 0. An error is anything but the one right order.

The words and the pictures are each cut in two halves. A pair is judged with the reliabilities that were
counted on the other half of the words and the other half of the pictures.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Sequence
from itertools import permutations, product
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
from msgspec.structs import replace

from actors.fusion import weighing
from actors.fusion.dialogue import Dialogue, Sensed
from actors.media import recordings
from actors.signs.actor import Signs
from actors.signs.training import dataset
from actors.speech.listener import Listener
from actors.speech.training.clips import chunked
from benchmarks.speech import WORDS, Corpus, trial_engine
from schemas.evidence import STOP, SURE, Commands, Evidence
from schemas.message import SECOND_NS

SNRS_DB = {"clean": None, "10 dB": 10, "0 dB": 0}
# The share of the light, the sensor's noise in levels of 255, and the picture's longer side in pixels.
LIGHTS = {"bright": (1.0, 0, 960), "dim": (0.3, 4, 240), "dark": (0.12, 5, 160)}
HALVES = (slice(0, None, 2), slice(1, None, 2))

Attempts = list[tuple[Commands, list[Evidence]]]


def heard(corpus: Corpus, trial: Path) -> dict[str, Attempts]:
    engine = trial_engine("whisper", trial)
    clips = [pair for pair in enumerate(corpus.words) if pair[1].expected[0].action in WORDS.letters.values()]
    found: dict[str, Attempts] = {name: [] for name in SNRS_DB}
    for (name, snr_db), (at, clip) in product(SNRS_DB.items(), clips):
        hearings = Listener(engine, WORDS).stream(chunked(corpus.samples(clip, snr_db, at)))
        found[name].append((clip.expected, [hearing.evidence for hearing in hearings]))
    return found


def seen(folder: Path, weights: Path, wanted: set[Commands]) -> dict[str, Attempts]:
    new_reader, rng = Signs(weights=str(weights)).readers(), np.random.default_rng(0)
    samples = [
        s for name in ("lsm_itesm", "lsm_roboflow") for s in dataset.samples(folder / name, "landmarks")
    ]
    samples = [s for s in samples if s.fold == 0 and not s.turned] + dataset.samples(
        folder / "lsm_tec", "landmarks"
    )
    found: dict[str, Attempts] = {name: [] for name in LIGHTS}
    with tempfile.TemporaryDirectory() as scratch:
        for sample, (name, (light, grain, side_px)) in product(samples, LIGHTS.items()):
            command, picture = WORDS.command(sample.label), recordings.still(sample.path)
            if not command or (command,) not in wanted or picture is None:
                continue
            scale = min(1, side_px / max(picture.shape))
            small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            cv2.imwrite(
                f"{scratch}/hand.png",
                (small * light + rng.normal(0, grain, small.shape)).clip(0, 255).astype(np.uint8),
            )
            reads = new_reader().file(f"{scratch}/hand.png")
            found[name].append(((command,), [read.evidence for read in reads if read.evidence]))
    return found


def outcome(expected: Commands, evidence: Sequence[Evidence]) -> str:
    """What fusion orders when all the evidence comes together, the sign first."""
    dialogue, results = Dialogue(needs_attention=False), []
    for at, each in enumerate(evidence):
        pending = {later.channel for later in evidence[at + 1 :]}
        results += dialogue.take(
            Sensed(replace(each, onset_ns=0), SECOND_NS, ("", 0, at)), SECOND_NS, pending
        )
    results += dialogue.advance(SECOND_NS, set())
    orders = {result.order.commands for result in results if result.order}
    return "right" if orders == {expected} else "wrong movement" if orders - {STOP, expected} else "none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("data", "synthetic", "trial", "sign_weights"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    words = heard(Corpus(options.data / "speech", options.synthetic), options.trial)
    report(
        words, seen(options.data / "signs", options.sign_weights, {wanted for wanted, _ in words["clean"]})
    )


def sure_results(attempts: dict[str, Attempts], part: slice) -> list[bool]:
    """For each sure result among that part of the attempts, whether it was right."""
    return [
        evidence.candidates[0].commands == wanted
        for each in attempts.values()
        for wanted, found in each[part]
        for evidence in found
        if evidence.candidates and evidence.candidates[0].probability >= SURE
    ]


def reliability(attempts: dict[str, Attempts], part: slice) -> float:
    """By Laplace's rule."""
    sure = sure_results(attempts, part)
    return (sum(sure) + 1) / (len(sure) + 2)


def outcomes(words: dict[str, Attempts], signs: dict[str, Attempts], noise: str, light: str) -> list[Counter]:
    """Of speech alone, of signs alone, and of both, over every pair."""
    counts: list[Counter] = [Counter(), Counter(), Counter()]
    for (own_words, other_words), (own_signs, other_signs) in product(permutations(HALVES), repeat=2):
        fitted = {"speech": reliability(words, other_words), "signs": reliability(signs, other_signs)}
        with patch.dict(weighing.RELIABILITY, fitted):
            for (wanted, word), (shown, sign) in product(words[noise][own_words], signs[light][own_signs]):
                for count, evidence in zip(counts, (word, sign, sign + word), strict=True):
                    count.update([outcome(wanted, evidence)] if wanted == shown else [])
    return counts


def report(words: dict[str, Attempts], signs: dict[str, Attempts]) -> None:
    print(f"{len(words['clean'])} words, {len(signs['bright'])} pictures. Errors, in % of the pairs:")
    print(f"{'':16}speech   signs   fused   fused/better   wrong movement")
    rows = []
    for noise, light in product(words, signs):
        counts = outcomes(words, signs, noise, light)
        speech, sign, fused = (100 - 100 * count["right"] / count.total() for count in counts)
        rows.append((min(speech, sign), fused))
        ratio, wrong = fused / max(rows[-1][0], 1e-9), 100 * counts[2]["wrong movement"] / counts[2].total()
        errors = f"{speech:7.1f} {sign:7.1f} {fused:7.1f}"
        print(f"{f'{noise}, {light}':15}{errors} {ratio:14.0%} {wrong:16.2f}")
    better, fused = np.mean(rows, axis=0)
    print(f"In all, the fused errors are {fused / better:.0%} of the better channel's.")
    for channel, attempts in (("speech", words), ("signs", signs)):
        sure = sure_results(attempts, slice(None))
        print(f"Reliability of {channel}: {sum(sure)} of {len(sure)} sure results were right.")


if __name__ == "__main__":
    main()
