"""The Whisper engine. It transcribes freely, then asks how much worse the nearest commands explain the sound."""

from pathlib import Path

import numpy as np

from actors import parser, vocabulary
from actors.speech.engine import Heard, probabilities
from actors.speech.respelling import Respeller
from actors.speech.whisper_model import WhisperModel
from actors.vocabulary import Vocabulary
from schemas.media import SAMPLE_RATE_HZ


def prompt(words: Vocabulary) -> str:
    """The usual words and those that a user added, so that Whisper expects them and spells them so."""
    bundled = vocabulary.load().entries
    added = [entry.text for phrase, entry in words.entries.items() if phrase not in bundled]
    usual = [entry.text for entry in words.entries.values() if entry.rank == 0 and entry.role in _PROMPTED]
    listing = ", ".join(dict.fromkeys(added + usual))
    return f"{listing[0].upper()}{listing[1:]}."


_PROMPTED = {
    "stop",
    "backward",
    "left",
    "right",
    "raise",
    "lower",
    "explore",
    "search",
    "carry",
    "walk",
    "spin",
    "object",
    "place",
}


class Whisper:
    def __init__(self, folder: Path, words: Vocabulary) -> None:
        self._model = WhisperModel(folder, prompt(words))
        self._vocabulary = words
        self._respeller = Respeller(words)

    def recognise(self, samples: np.ndarray) -> Heard:
        encoded = self._model.encode(samples)
        transcript = self._model.transcribe(encoded, len(samples) / SAMPLE_RATE_HZ)
        if transcript.no_speech > 0.7:
            return Heard("", {})
        if parser.parse(transcript.text, self._vocabulary).meant:
            return Heard(transcript.text, probabilities({transcript.text: 3}))
        for phrase, changed in self._respeller.phrases(transcript.text):
            if parser.parse(phrase, self._vocabulary).meant:
                ratio = self._model.score(encoded, phrase.capitalize() + ".") - transcript.log_probability
                return Heard(transcript.text, probabilities({phrase: 6 + 0.5 * ratio - changed}))
        return Heard(transcript.text, {})
