"""A larger Whisper, which hears an utterance again only when the quick one is in doubt."""

from functools import cached_property
from pathlib import Path

import numpy as np

from actors.language import parser
from actors.language.vocabulary import Vocabulary
from actors.speech.engine import Recognition
from actors.speech.whisper.model import Transcript, WhisperModel
from actors.speech.whisper.phonemes import is_noisy
from actors.speech.whisper.prompt import prompt
from schemas.evidence import STOP_FROM, halts

# Of the likeliest phrase. On the tuning speakers a wider span mended nothing more, and each opinion takes
# a quarter of a second.
DOUBT = (0.01, 0.97)


class SecondOpinion:
    """The model in `folder`. It is loaded at the first doubt, so that clear orders need no memory for it."""

    def __init__(self, folder: Path, words: Vocabulary) -> None:
        self._folder, self._vocabulary = folder, words

    @cached_property
    def _model(self) -> WhisperModel:
        return WhisperModel(self._folder, "", self._vocabulary.language.code)

    def is_needed(self, first: Recognition, samples: np.ndarray) -> bool:
        """A stop never waits for it. In loud noise Whisper is sure of wrong words too."""
        likely = (phrase for phrase, probability in first.phrases.items() if probability >= STOP_FROM)
        readings = (parser.parse_heard(text, self._vocabulary) for text in (first.transcript, *likely))
        if any(halts(reading.commands) for reading in readings):
            return False
        return first.chance > DOUBT[0] and (first.chance < DOUBT[1] or is_noisy(samples))

    def transcribe(self, samples: np.ndarray) -> Transcript:
        self._model.expect(prompt(self._vocabulary))
        return self._model.transcribe(self._model.encode(samples), len(samples))
