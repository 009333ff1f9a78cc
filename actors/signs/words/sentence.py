"""Gathers word signs into an order, and decides when it is whole."""

from collections.abc import Collection
from typing import NamedTuple

from actors.language.parser import STOP, parse
from actors.language.vocabulary import Vocabulary
from actors.signs.words import glosses
from schemas.evidence import Reading
from schemas.message import to_ns

# Each is a time since the last word.
PAUSE_NS = to_ns(1.2)  # With the hands at rest, it ends an order that could have gone on.
LONG_PAUSE_NS = to_ns(3)  # The same with the hands up.
ABANDONED_NS = to_ns(4)  # Words that make no order are dropped.
STALE_NS = to_ns(6)  # So is an order that could not be given in time, as when the camera froze.
AFTERTHOUGHT_NS = to_ns(2)  # A word may still amend an order that was given, as a final NO does.
MAX_WORDS = 8  # More than any order has.


class Utterance(NamedTuple):
    """What some word signs came to, as the parser read it."""

    text: str
    reading: Reading
    onset_ns: int


class Sentence:
    """`words` are the meanings so far. An order is given at once, unless one of `taught` could add to it."""

    def __init__(self, vocabulary: Vocabulary, taught: Collection[str]) -> None:
        self._vocabulary, self._taught = vocabulary, taught
        self.words: list[str] = []
        self._given: list[str] = []
        self._onset_ns = self._last_ns = 0
        self._told = False  # Whether fusion has had the words as they stand.

    def add(self, meaning: str, onset_ns: int, time_ns: int) -> Utterance | None:
        given = self._given if time_ns - self._last_ns < AFTERTHOUGHT_NS else []
        self._last_ns, self._given = time_ns, []
        alone = parse(meaning, self._vocabulary)
        if not self.words:
            self._onset_ns = onset_ns
        if alone.commands == STOP.commands or (given and alone.answer is False):
            self.clear()
            return Utterance(meaning, STOP, onset_ns)
        if given and self._amends(given, meaning, alone):
            before, self.words = glosses.read(given, self._vocabulary)[1], [*given, meaning]
            order = self._give()
            return None if order.reading.commands == before.commands else order
        if not self.words and not alone.meant and (alone.attention or alone.answer is not None):
            self.words, self._told = [meaning] if alone.answer is False else [], True
            return Utterance(meaning, alone, onset_ns)
        return self._extend(meaning, alone, onset_ns)

    def wait(self, time_ns: int, raised: bool) -> Utterance | None:
        """After a pause, gives the order as it stands, or the question or refusal that its words lead to."""
        paused_ns = time_ns - self._last_ns
        if paused_ns >= STALE_NS:
            self.clear()
        if not self.words or paused_ns < (LONG_PAUSE_NS if raised else PAUSE_NS):
            return None
        if paused_ns >= ABANDONED_NS:
            return self.end()
        if self._told or not (utterance := self._utterance()).reading.meant:
            return None
        self._told = True
        return self._give() if utterance.reading.commands else utterance

    def end(self) -> Utterance | None:
        """No more words will come."""
        utterance = self._utterance() if self.words and not self._told else None
        self.clear()
        return utterance

    def clear(self) -> None:
        self.words, self._given = [], []

    def _amends(self, given: list[str], meaning: str, alone: Reading) -> bool:
        if alone.commands:
            return glosses.restates(meaning, glosses.read(given, self._vocabulary)[1], self._vocabulary)
        return bool(glosses.read([*given, meaning], self._vocabulary)[1].commands)

    def _extend(self, meaning: str, alone: Reading, onset_ns: int) -> Utterance | None:
        if meaning not in self.words[-1:]:  # A signer repeats a word that may have been missed.
            self.words = [*self.words, meaning][-MAX_WORDS:]
        self._told, reading = False, self._utterance().reading
        is_negated = any(parse(word, self._vocabulary).answer is False for word in self.words)
        is_whole_order = self._is_whole_order(meaning)
        if alone.commands and not is_negated and (is_whole_order or not reading.meant):
            self.words, self._onset_ns, reading = [meaning], onset_ns, alone  # What came before was a slip.
        if not reading.commands:
            return None
        wanted = set() if is_whole_order else glosses.lacking(self.words, reading, self._vocabulary)
        may_go_on = wanted and any(
            wanted & glosses.roles(each, self._vocabulary) and not self._is_whole_order(each)
            for each in self._taught
        )
        return None if may_go_on else self._give()

    def _is_whole_order(self, meaning: str) -> bool:
        """It joins no other words. "Avanza" is an order too, but also a word of one."""
        return len(meaning.split()) > 1 and bool(parse(meaning, self._vocabulary).commands)

    def _utterance(self) -> Utterance:
        return Utterance(*glosses.read(self.words, self._vocabulary), self._onset_ns)

    def _give(self) -> Utterance:
        utterance = self._utterance()
        self.words, self._given = [], self.words
        return utterance
