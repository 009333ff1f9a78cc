"""Checks the ending of a lone word, since "subes", "buscó" and "caminan" are talk.

A prompt that lists the commands makes Whisper write them for their other forms too. With no prompt it writes
too wildly to find a command, but its likeliest few transcripts still tell how the word ended.
"""

import math
import re
from collections.abc import Mapping

from actors.language.es.phonetics import pronounce
from schemas.evidence import SURE

# Few near misses score higher, and half of the real words do. The check takes half a second.
CHECKED_BELOW = 0.99
# In log odds, for each model that is sure of another ending. On the tuning clips 4 refused three more real
# words in a hundred, and hardly more near misses.
OTHER_ENDING_COST = 3.0

_LAST_VOWEL = re.compile("[aeiou]$")
_ENDING = "(i?[aeio])?[snr]?"  # Of a person, a tense, a gender or a plural.
_STRESSED_LAST = re.compile(r"[áéíó]\W*$")


def checked(word: str, probability: float, alternatives: Mapping[str, float]) -> float:
    """The word's probability, given one model's `WhisperModel.alternatives`. It never rises."""
    against = sum(share for text, share in alternatives.items() if _ends_otherwise(text, word))
    return _lowered(probability, against)


def could_be_refused(probability: float) -> bool:
    """Whether one more model, if it were sure of another ending, would leave the word unsure."""
    return _lowered(probability, 1) < SURE


def _lowered(probability: float, against: float) -> float:
    kept = probability * math.exp(-OTHER_ENDING_COST * against)
    return kept / (kept + 1 - probability)


def _ends_otherwise(text: str, word: str) -> bool:
    heard, sounds = pronounce(text), pronounce(word)
    if heard == sounds:
        return bool(_STRESSED_LAST.search(text)) != bool(_STRESSED_LAST.search(word))
    return bool(re.fullmatch(_LAST_VOWEL.sub("", sounds) + _ENDING, heard))
