"""A larger Whisper, which hears an utterance again only when the quick one is in doubt."""

from pathlib import Path

import ctranslate2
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


def may_stop(heard: Recognition, words: Vocabulary) -> bool:
    """Whether it is likely a stop, which must wait for no further check."""
    likely = (phrase for phrase, probability in heard.phrases.items() if probability >= STOP_FROM)
    return any(halts(parser.parse_heard(text, words).commands) for text in (heard.transcript, *likely))


class SecondOpinion:
    """The model in `folder`. It is loaded at once, or the first doubtful order would wait for that."""

    def __init__(self, folder: Path, words: Vocabulary) -> None:
        self._model, self._vocabulary = WhisperModel(folder, "", words.language.code), words
        self._latest: tuple[np.ndarray, ctranslate2.StorageView] | None = None

    def is_needed(self, first: Recognition, samples: np.ndarray) -> bool:
        """In loud noise Whisper is sure of wrong words too."""
        is_in_doubt = first.chance > DOUBT[0] and (first.chance < DOUBT[1] or is_noisy(samples))
        return is_in_doubt and not may_stop(first, self._vocabulary)

    def transcribe(self, samples: np.ndarray) -> Transcript:
        self._model.expect(prompt(self._vocabulary))
        return self._model.transcribe(self._encoded(samples), len(samples))

    def alternatives(self, samples: np.ndarray) -> dict[str, float]:
        return self._model.alternatives(self._encoded(samples), len(samples))

    def _encoded(self, samples: np.ndarray) -> ctranslate2.StorageView:
        """Encoding is half of the work, and both questions may be asked of one utterance."""
        if not self._latest or self._latest[0] is not samples:
            self._latest = samples, self._model.encode(samples)
        return self._latest[1]
