"""The Whisper engine: it transcribes freely, and weighs the commands that sound like the transcript."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import ctranslate2
import numpy as np

from actors.language import parser
from actors.language.es.phonetics import pronounce
from actors.language.vocabulary import Vocabulary
from actors.speech.engine import Recognition, probabilities
from actors.speech.whisper import endings, phonemes
from actors.speech.whisper.hypotheses import Features, Proposer
from actors.speech.whisper.model import Transcript, WhisperModel, unpadded_frames
from actors.speech.whisper.prompt import prompt
from actors.speech.whisper.second_opinion import SecondOpinion, may_stop
from schemas.errors import InputError
from schemas.evidence import SURE
from schemas.media import SAMPLE_RATE_HZ

WEIGHTS = Features(
    bias=-1.91,
    length=2.43,
    edit_cost=-0.31,
    confident_edit_cost=-1.23,
    verbatim=5.39,
    rarity=-5.5,
    misfit=-0.28,
    over_transcript=0.27,
    weakest=0.62,
    leftover=0.35,
    no_speech=-2.62,
    extra_closure=-4.81,
    other_ending=-1.38,
    unexplained=-1.67,
)
"""Of the multinomial logistic model that gives a phrase's log odds against "no command".

benchmarks/speech_training/calibration.py fits them."""
WEIGHTS_OF_TWO = Features(
    bias=-1.83,
    length=2.12,
    edit_cost=-1.73,
    confident_edit_cost=-1.14,
    verbatim=5.32,
    rarity=-5.5,
    misfit=0.0,
    over_transcript=0.27,
    weakest=0.51,
    leftover=0.08,
    no_speech=-4.33,
    extra_closure=-5.36,
    other_ending=-1.45,
    unexplained=-1.32,
)
"""The same, with a second opinion's transcript too."""
PARTIAL_LOG_ODDS = 0.5
"""The most for a phrase that may be only part of what was said: enough to stop, and too little to move."""
FIRST_OPINION_FROM = 0.5
"""Below this, a second opinion makes no lone word sure: it did so as often for near misses as for orders."""


class _Pass(NamedTuple):
    """What the model made of some sound."""

    samples: np.ndarray
    encoded: ctranslate2.StorageView
    transcript: Transcript
    posteriors: np.ndarray
    recognition: Recognition


class Whisper:
    """An `Engine` on the model in `folder`. `trained` holds a phoneme classifier for each size of Whisper."""

    def __init__(self, folder: Path, words: Vocabulary, trained: Path, second: SecondOpinion | None) -> None:
        self._model, self._second = WhisperModel(folder, prompt(words)), second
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
        best = whole = self._hear(samples)
        text = whole.recognition.transcript
        is_settled = (
            whole.recognition.chance >= SURE
            or parser.holds_stop(text, self._vocabulary)
            or parser.negates(text, self._vocabulary.language)
        )
        nearer = None if is_settled else phonemes.without_farther_voice(samples, whole.posteriors)
        if nearer is not None:
            best = max(whole, self._hear(nearer), key=lambda each: each.recognition.chance)
        heard = self._check_lone_word(self._reconsider(best), best)
        return heard if best is whole or heard.chance >= SURE else whole.recognition

    def _hear(self, samples: np.ndarray) -> _Pass:
        encoded = self._model.encode(samples)
        transcript = self._model.transcribe_quickly(encoded, len(samples))
        posteriors = phonemes.posteriors(self._classifier, unpadded_frames(encoded, len(samples)))
        recognition = self._recognition([transcript], samples, posteriors)
        return _Pass(samples, encoded, transcript, posteriors, recognition)

    def _reconsider(self, first: _Pass) -> Recognition:
        if not self._second or not self._second.is_needed(first.recognition, first.samples):
            return first.recognition
        transcripts = [first.transcript, self._second.transcribe(first.samples)]
        return self._recognition(transcripts, first.samples, first.posteriors)

    def _check_lone_word(self, heard: Recognition, first: _Pass) -> Recognition:
        """No other word vouches for it. What it loses goes to "no command", so no rival becomes sure."""
        word = max(heard.phrases, key=heard.phrases.__getitem__, default="")
        if heard.chance < SURE or len(word.split()) > 1 or may_stop(heard, self._vocabulary):
            return heard
        probability = heard.chance
        if first.recognition.chance < FIRST_OPINION_FROM:
            probability = FIRST_OPINION_FROM
        elif probability < endings.CHECKED_BELOW:
            opinion = self._model.alternatives(first.encoded, len(first.samples))
            probability = endings.checked(word, probability, opinion)
            if self._second and endings.could_be_refused(probability):
                probability = endings.checked(word, probability, self._second.alternatives(first.samples))
        return heard._replace(phrases=heard.phrases | {word: probability})

    def _recognition(
        self, transcripts: Sequence[Transcript], samples: np.ndarray, posteriors: np.ndarray
    ) -> Recognition:
        if not are_speech(transcripts):
            return Recognition("", {})
        frames = phonemes.relative_log_posteriors(posteriors, samples)
        return Recognition(transcripts[0].text, self.weigh(transcripts, frames, phonemes.closures(samples)))

    def weigh(self, transcripts: Sequence[Transcript], frames: np.ndarray, closures: int) -> dict[str, float]:
        """The probability of the best wording of each meaning. See `Proposer.hypotheses`."""
        weights = WEIGHTS if len(transcripts) == 1 else WEIGHTS_OF_TWO
        best: dict[object, tuple[float, str]] = {}
        for phrase, features in self._proposer.hypotheses(transcripts, frames, closures).items():
            meaning, log_odds = self._proposer.meaning(phrase), float(np.dot(weights, features))
            log_odds = min(log_odds, PARTIAL_LOG_ODDS) if features.unexplained else log_odds
            best[meaning] = max(best.get(meaning, (-math.inf, "")), (log_odds, phrase))
        return probabilities({phrase: odds for odds, phrase in best.values()})


def are_speech(transcripts: Sequence[Transcript]) -> bool:
    """Whether each holds Spanish sounds."""
    return all(each.is_speech and pronounce(each.text) for each in transcripts)
