"""The Whisper engine: it transcribes freely, and weighs the commands that sound like the transcript."""

import math
from pathlib import Path

import numpy as np

from actors.language import parser
from actors.language.es.phonetics import pronounce
from actors.language.vocabulary import Vocabulary
from actors.speech.engine import Recognition, probabilities
from actors.speech.whisper import phonemes
from actors.speech.whisper.hypotheses import Features, Proposer
from actors.speech.whisper.model import NOISE_FROM, Transcript, WhisperModel, unpadded_frames
from actors.speech.whisper.prompt import prompt
from schemas.errors import InputError
from schemas.evidence import SURE
from schemas.media import SAMPLE_RATE_HZ

WEIGHTS = Features(
    bias=-0.04,
    length=2.02,
    edit_cost=-0.91,
    confident_edit_cost=-1.58,
    verbatim=5.25,
    rarity=-5.5,
    misfit=-0.98,
    over_transcript=0.19,
    weakest=0.58,
    leftover=0.19,
    no_speech=-2.58,
    extra_closure=-5.2,
)
"""Of the multinomial logistic model that gives a phrase's log odds against "no command".

benchmarks/speech_training/calibration.py fits them."""


class Whisper:
    """An `Engine` on the model in `folder`. `trained` holds a phoneme classifier for each size of Whisper."""

    def __init__(self, folder: Path, words: Vocabulary, trained: Path) -> None:
        self._model = WhisperModel(folder, prompt(words))
        self._vocabulary = words
        self._proposer = Proposer(words)
        # This also pays for the slow first pass, before the first tick.
        width = self._model.encode(np.zeros(SAMPLE_RATE_HZ, np.float32)).shape[-1]
        if not (path := trained / f"phonemes-{width}.npz").exists():
            raise InputError(f"{folder}: is another size of Whisper than base or small.")
        self._classifier = phonemes.load(path)

    def refresh_words(self) -> None:
        self._model.expect(prompt(self._vocabulary))
        self._proposer = Proposer(self._vocabulary)

    def recognise(self, samples: np.ndarray) -> Recognition:
        """Whisper also writes down a farther voice. So what is no command is heard again without that."""
        whole, posteriors = self._hear(samples)
        is_settled = (
            _is_sure(whole)
            or parser.holds_stop(whole.transcript, self._vocabulary)
            or parser.negates(whole.transcript, self._vocabulary.language)
        )
        if is_settled or (nearer := phonemes.without_farther_voice(samples, posteriors)) is None:
            return whole
        return trimmed if _is_sure(trimmed := self._hear(nearer)[0]) else whole

    def _hear(self, samples: np.ndarray) -> tuple[Recognition, np.ndarray]:
        """Also gives the phonemes' posteriors."""
        encoded = self._model.encode(samples)
        transcript = self._model.transcribe(encoded, len(samples))
        posteriors = phonemes.posteriors(self._classifier, unpadded_frames(encoded, len(samples)))
        if transcript.no_speech_probability >= NOISE_FROM or not pronounce(transcript.text):
            return Recognition("", {}), posteriors
        frames = phonemes.relative_log_posteriors(posteriors, samples)
        phrases = self.weigh(transcript, frames, phonemes.closures(samples))
        return Recognition(transcript.text, phrases), posteriors

    def weigh(self, transcript: Transcript, frames: np.ndarray, closures: int) -> dict[str, float]:
        """The probability of the best wording of each meaning. See `Proposer.hypotheses`."""
        best: dict[object, tuple[float, str]] = {}
        for phrase, features in self._proposer.hypotheses(transcript, frames, closures).items():
            meaning, log_odds = self._proposer.meaning(phrase), float(np.dot(WEIGHTS, features))
            best[meaning] = max(best.get(meaning, (-math.inf, "")), (log_odds, phrase))
        return probabilities({phrase: odds for odds, phrase in best.values()})


def _is_sure(recognition: Recognition) -> bool:
    return max(recognition.phrases.values(), default=0) >= SURE
