"""Finds the phrases of the vocabulary that sound like a transcript: "abanzados metros", "vea la cosina"."""

import heapq
import math
from collections.abc import Iterator

import numpy as np

from actors import numerals
from actors.parser import NEGATIONS
from actors.speech.phonetics import SOUNDS, pronounce
from actors.vocabulary import Vocabulary, split

BEAM = 12  # The partial phrases that are kept at each sound,
STEPS = 60  # the entries that are tried after them,
PHRASES = 60  # and the whole phrases that are given.
LONGEST_SOUNDS = 120  # Twice a ten-word command.
ENTRY_COST = 0.15  # Prefers one long entry to several short ones.
RARITY_COST = 0.4  # Prefers the words that the vocabulary lists first.
ALIKE_COST = 0.5  # Any other change of sound costs 1.
ALIKE = (
    "bdg",
    "ptk",
    "bp",
    "dt",
    "gk",
    "rRld",
    "mnñ",
    "bm",
    "sfx",
    "xkg",
    "sC",
    "Cy",
    "iy",
    "ei",
    "ou",
    "ae",
    "ao",
)

_FIGURE = "#"  # Stands for digits or an abbreviated unit, which are kept as they are.
_SYMBOLS = SOUNDS + _FIGURE
_NEVER = 99.0


class Respeller:
    def __init__(self, vocabulary: Vocabulary) -> None:
        spoken = {_FIGURE: (_FIGURE, 0), **{pronounce(word): (word, 1) for word in numerals.WORDS}}
        for words, entry in reversed(vocabulary.entries.items()):
            spoken[_sounds(words)] = entry.text, entry.rank
        spoken.pop("", None)
        ranked = sorted(spoken, key=len, reverse=True)
        self._texts = [spoken[sounds][0] for sounds in ranked]
        self._fees = [ENTRY_COST + RARITY_COST * math.log1p(spoken[sounds][1]) for sounds in ranked]
        self._lengths = np.array([len(sounds) for sounds in ranked])
        # The n-th sound of each entry that has one. The longest come first, so those are a slice.
        self._columns = [
            np.array([_SYMBOLS.index(sounds[at]) for sounds in ranked if len(sounds) > at])
            for at in range(len(ranked[0]))
        ]
        self._change = 1 - np.eye(len(_SYMBOLS), dtype=np.float32)
        for group in ALIKE:
            block = np.ix_(*[[_SYMBOLS.index(sound) for sound in group]] * 2)
            self._change[block] = np.minimum(self._change[block], ALIKE_COST)
        self._change[-1, :-1] = self._change[:-1, -1] = _NEVER
        self._skip = np.array([1] * len(SOUNDS) + [_NEVER], np.float32)

    def phrases(self, transcript: str) -> Iterator[tuple[str, float]]:
        """Each with the cost of the sounds that it changes, the nearest first. Few are commands."""
        words = split(transcript)
        heard = np.array([_SYMBOLS.index(sound) for sound in _sounds(words)], int)
        if not 0 < len(heard) <= LONGEST_SOUNDS or words[0] in NEGATIONS:
            return
        paths: list[list[tuple[float, float, tuple[int, ...]]]] = [[(0, 0, ())], *([] for _ in heard)]
        costs = self._costs(heard)
        # A short entry fits anywhere once a sound may change, so it may change little.
        allowed = np.where(self._lengths > 2, 0.5 + 0.4 * self._lengths, 0.5)
        for start in range(len(heard)):
            best = heapq.nsmallest(BEAM, paths[start])
            fitting = np.argwhere(costs[1 : len(heard) - start + 1, start] <= allowed)
            steps = [(float(costs[span + 1, start, entry]), span, entry) for span, entry in fitting.tolist()]
            for change, span, entry in steps if start == 0 else heapq.nsmallest(STEPS, steps):
                step = change + self._fees[entry]
                paths[start + span + 1] += [(t + step, c + change, (*path, entry)) for t, c, path in best]
        for _, changed, path in heapq.nsmallest(PHRASES, paths[-1]):
            figures = (word for word in words if _is_figure(word))
            texts = (self._texts[entry] for entry in path)
            yield " ".join(next(figures) if text == _FIGURE else text for text in texts), changed

    def _costs(self, heard: np.ndarray) -> np.ndarray:
        """The edit distance from the `span` sounds at `start` to each entry, as [span, start, entry]."""
        spans = min(len(heard), len(self._columns) + 2)
        ahead = np.stack([np.roll(heard, -span) for span in range(spans)])
        skipped = np.pad(self._skip[ahead].cumsum(axis=0), ((1, 0), (0, 0)))[:, :, None]
        costs = np.repeat(skipped, len(self._texts), axis=2)
        for column in self._columns:
            live = costs[:, :, : len(column)]
            changed = live[:-1] + self._change[:, column][ahead]
            live += self._skip[column]
            np.minimum(live[1:], changed, out=live[1:])
            live[:] = np.minimum.accumulate(live - skipped, axis=0) + skipped
        return costs


def _is_figure(word: str) -> bool:
    return not word.isalpha() or (word in numerals.UNITS and len(word) < 4)


def _sounds(words: tuple[str, ...]) -> str:
    return "".join(_FIGURE if _is_figure(word) else pronounce(word) for word in words)
