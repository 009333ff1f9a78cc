"""The Whisper engine for a language with no pronunciation rules or phoneme classifier: English.

It takes the transcript as it stands, and is as sure of it as Whisper is.
"""

from collections import defaultdict
from pathlib import Path

import numpy as np

from actors.language import parser
from actors.language.text import split
from actors.language.vocabulary import Vocabulary
from actors.speech.engine import Recognition, probabilities
from actors.speech.whisper.model import Transcript, WhisperModel
from actors.speech.whisper.prompt import prompt
from actors.speech.whisper.second_opinion import SecondOpinion
from schemas.media import SAMPLE_RATE_HZ

# The log odds of a command are BIAS + SLOPE times the transcript's log probability for each word. These are
# chosen and not fitted: a command is sure while Whisper gives its words, on average, about 0.3 each.
BIAS, SLOPE = 4.5, 2.5
# No other word vouches for a lone one, and Whisper takes a stray syllable for a word of its prompt.
LONE_WORD_COST = 0.7


class VerbatimWhisper:
    """An `Engine` on the model in `folder`."""

    def __init__(self, folder: Path, words: Vocabulary, second: SecondOpinion | None) -> None:
        self._model = WhisperModel(folder, prompt(words), words.language.code)
        self._vocabulary, self._second = words, second
        self._model.encode(
            np.zeros(SAMPLE_RATE_HZ, np.float32)
        )  # The slow first pass, before the first tick.

    def refresh_words(self) -> None:
        self._model.expect(prompt(self._vocabulary))

    def recognise(self, samples: np.ndarray) -> Recognition:
        """In doubt, each model has half of the say, so that a command needs both."""
        first = self._recognition(self._model.transcribe(self._model.encode(samples), len(samples)))
        if not self._second or not self._second.is_needed(first, samples):
            return first
        phrases: defaultdict[str, float] = defaultdict(float)
        for opinion in (first, self._recognition(self._second.transcribe(samples))):
            for phrase, probability in opinion.phrases.items():
                phrases[phrase] += probability / 2
        return Recognition(first.transcript, dict(phrases))

    def _recognition(self, transcript: Transcript) -> Recognition:
        if not transcript.is_speech:
            return Recognition("", {})
        words = split(transcript.text)
        reading = parser.parse_heard(transcript.text, self._vocabulary)
        if not (reading.meant or reading.attention):
            return Recognition(transcript.text, {})
        # The end of the text is a token too, so it counts as a word.
        log_odds = BIAS + SLOPE * transcript.log_probability / (len(words) + 1)
        log_odds -= LONE_WORD_COST if len(words) == 1 else 0
        return Recognition(transcript.text, probabilities({transcript.text: log_odds}))
