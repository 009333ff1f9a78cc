"""Finds the phrases of the vocabulary that sound like a transcript: "abanzados metros", "vea la cosina"."""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from actors.language.es import numerals
from actors.language.es.phonetics import SOUNDS, pronounce
from actors.language.parser import commands_of, negates, parse_heard
from actors.language.text import split
from actors.language.vocabulary import Vocabulary
from schemas.evidence import halts

# These bound the time of a search.
BEAM = 15  # Partial phrases kept at each sound.
STEPS = 60  # Entries tried after each of them.
PHRASES = 80  # Whole phrases given.
LONGEST_SOUNDS = 120  # Twice a ten-word command.
ENTRY_COST = 0.15  # Prefers one long entry to several short ones.
RARITY_COST = 0.4  # Prefers the words that the vocabulary lists first.
FORM_COST = 0.6  # Of a word that is no entry: as much as the third in a list.
MOST_MENDED = 2  # Unknown words of a transcript.
KNOWN_BESIDE = 2  # With fewer known words, nothing vouches for a mended one.
LONGEST_WORD_SOUNDS = 20
MENDED_SHARE = 0.3  # Of an unknown word's sounds, that may change.
MENDINGS = 4  # The nearest words that are tried in its place.
ALIKE_COST = 0.5  # For a change within one of the groups of `ALIKE`. Any other change of sound costs 1.
ALIKE = "bdg ptk bp dt gk rRld mnñ bm sfx xkg sC Cy xy iy ei ou ae ao"


class _Step(NamedTuple):
    change: float
    span: int
    text: str
    cost: float


class Respeller:
    """A beam search over the vocabulary's entries, by the weighted edit distance between phonemes."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        spoken = {pronounce(word): (word, 1) for word in numerals.WORDS}
        for entry in reversed(vocabulary.entries.values()):
            rank = entry.rank // 2 if entry.role == "article" else entry.rank  # "El" is no rarer than "la".
            spoken[pronounce(entry.text)] = entry.text, rank
        spoken.pop("", None)
        self._entry_sounds = _Inventory(spoken)
        ranked = self._entry_sounds.ranked
        self._texts = [spoken[sounds][0] for sounds in ranked]
        self._entry_costs = [ENTRY_COST + RARITY_COST * math.log1p(spoken[sounds][1]) for sounds in ranked]
        # A short entry fits anywhere once a sound may change, so it may change little.
        self._allowed = np.array([0.5 + 0.4 * len(each) if len(each) > 2 else 0.5 for each in ranked])
        self._forms = {pronounce(word): word for word in vocabulary.lexicon.spoken_forms() if pronounce(word)}
        self._form_sounds = _Inventory(self._forms)

    def phrases(self, transcript: str) -> Iterator[tuple[str, float, float]]:
        """Each with the cost of the sounds that it changes, the likeliest first. Few are commands.

        Sounds have no punctuation, so "¡Para! ¡Enfrente!" would become "para enfrente": a transcript that is
        a stop gives only phrases with a stop. And a jumble of entries is no stop for beginning like one.
        """
        is_stop = halts(parse_heard(transcript, self._vocabulary).commands)
        for phrase, changed, rarity in self._search(transcript):
            needs_stop = is_stop or self._vocabulary.language.holds_stop(phrase, self._vocabulary)
            if not needs_stop or any(halts((each,)) for each in commands_of(phrase, self._vocabulary)):
                yield phrase, changed, rarity

    def rarity(self, transcript: str) -> float:
        """Of a transcript as it stands. One that sounds like a lone word that is no entry may well be
        another word, as "vense" is "vence"."""
        sounds = pronounce(transcript)
        return FORM_COST if sounds in self._forms and sounds not in self._entry_sounds.ranked else 0.0

    def _search(self, transcript: str) -> Iterator[tuple[str, float, float]]:
        heard = pronounce(transcript)
        if not 0 < len(heard) <= LONGEST_SOUNDS or negates(transcript, self._vocabulary.language):
            return
        forms = self._other_forms(heard)
        yield from sorted(self._mend(transcript), key=lambda mended: mended[1])
        paths: list[list[tuple[float, float, tuple[str, ...]]]] = [[(0, 0, ())], *([] for _ in heard)]
        costs = self._entry_sounds.span_distances(heard)
        for start in range(len(heard)):
            fitting = np.argwhere(costs[1 : len(heard) - start + 1, start] <= self._allowed).tolist()
            steps = [(float(costs[span + 1, start, entry]), span + 1, entry) for span, entry in fitting]
            best = heapq.nsmallest(BEAM, paths[start])
            chosen = steps if start == 0 else heapq.nsmallest(STEPS, steps)
            tried = [
                _Step(change, span, self._texts[at], self._entry_costs[at]) for change, span, at in chosen
            ]
            for change, span, text, cost in [*tried, *forms[start]]:
                paths[start + span] += [
                    (total + change + cost, changed + change, (*path, text))
                    for total, changed, path in best
                    if path[-1:] != (text,)
                ]
        for total, changed, path in heapq.nsmallest(PHRASES, paths[-1]):
            rarity = total - changed - ENTRY_COST * len(path)
            yield " ".join(path), changed, rarity

    def _other_forms(self, heard: str) -> defaultdict[int, list[_Step]]:
        """The words that are no entry, by the sound at which each begins. They are thousands, so they count
        only where they sound exactly so, as "tráemelo" does in "tráeme lo"."""
        steps = defaultdict(list)
        for start, end in combinations(range(len(heard) + 1), 2):
            word = self._forms.get(heard[start:end])
            if word and end - start > 1 and (word,) not in self._vocabulary.entries:
                steps[start].append(_Step(0, end - start, word, FORM_COST))
        return steps

    def _mend(self, transcript: str) -> Iterator[tuple[str, float, float]]:
        """The transcript with only its unknown words changed. The search knows no grammar, and so loses a
        long order such as "esecito que lleves el vaso a la sala" among jumbles."""
        pieces, lexicon = re.split(r"([^\W\d_]+)", transcript), self._vocabulary.lexicon
        words = range(1, len(pieces), 2)
        unknown = [
            at for at in words if not all(map(lexicon.knows, lexicon.respell("".join(split(pieces[at])))))
        ]
        if not 0 < len(unknown) <= min(MOST_MENDED, len(words) - KNOWN_BESIDE):
            return
        for choice in product(*(self._near(pronounce(pieces[at])) for at in unknown)):
            for at, (_, text) in zip(unknown, choice, strict=True):
                pieces[at] = text
            yield "".join(pieces), sum(change for change, _ in choice), RARITY_COST * len(unknown)

    def _near(self, sounds: str) -> list[tuple[float, str]]:
        """The words, or pairs of words, that sound most like these sounds, each with its change."""
        if not 0 < len(sounds) <= LONGEST_WORD_SOUNDS:
            return []
        halves = (
            (self._forms.get(sounds[:at]), self._forms.get(sounds[at:])) for at in range(2, len(sounds))
        )
        near = [(0.0, f"{first} {second}") for first, second in halves if first and second]
        costs = self._form_sounds.distances(sounds)
        near += [
            (float(costs[at]), self._forms[self._form_sounds.ranked[at]])
            for at in np.argsort(costs)[:MENDINGS]
        ]
        return [each for each in near[:MENDINGS] if each[0] <= MENDED_SHARE * len(sounds)]


def distances(heard: str, pronunciations: Sequence[str]) -> list[float]:
    """The cost of the sounds that must change in `heard` to give each pronunciation."""
    inventory = _Inventory(set(pronunciations))
    costs = dict(zip(inventory.ranked, inventory.distances(heard).tolist(), strict=True))
    return [costs[each] for each in pronunciations]


class _Inventory:
    """Pronunciations, laid out so that some sounds are compared with all of them at once."""

    def __init__(self, pronunciations: Iterable[str]) -> None:
        self.ranked = sorted(pronunciations, key=len, reverse=True)
        # The n-th sound of each that has one. The longest come first, so those are a slice.
        self._columns = [
            np.array([SOUNDS.index(sounds[at]) for sounds in self.ranked if len(sounds) > at])
            for at in range(len(self.ranked[0]))
        ]
        self._change = 1 - np.eye(len(SOUNDS), dtype=np.float32)
        for group in ALIKE.split():
            block = np.ix_(*[[SOUNDS.index(sound) for sound in group]] * 2)
            self._change[block] = np.minimum(self._change[block], ALIKE_COST)

    def distances(self, heard: str) -> np.ndarray:
        """The edit distance from all of `heard` to each pronunciation."""
        return self._costs(heard, len(heard), 1)[-1, 0]

    def span_distances(self, heard: str) -> np.ndarray:
        """The edit distance from the `span` sounds at `start` to each, as [span, start, pronunciation]."""
        return self._costs(heard, min(len(heard), len(self._columns) + 2), len(heard))

    def _costs(self, heard: str, spans: int, starts: int) -> np.ndarray:
        sounds = np.array([SOUNDS.index(sound) for sound in heard])
        ahead = np.stack([np.roll(sounds, -span)[:starts] for span in range(spans)])
        skipped = np.arange(spans + 1, dtype=np.float32)[:, None, None]
        costs = np.tile(skipped, (1, starts, len(self.ranked)))
        for column in self._columns:
            live = costs[:, :, : len(column)]
            changed = live[:-1] + self._change[:, column][ahead]
            live += 1
            np.minimum(live[1:], changed, out=live[1:])
            live[:] = np.minimum.accumulate(live - skipped, axis=0) + skipped
        return costs
