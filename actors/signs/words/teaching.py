"""Checks a new word sign against the vocabulary and the signs that are known, and says why it will not do."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from actors.language.parser import parse
from actors.language.terms import SIDES
from actors.language.vocabulary import Vocabulary
from actors.signs import geometry
from actors.signs.labels import name_problem
from actors.signs.perceptron import Perceptron
from actors.signs.words import glosses, postures
from actors.signs.words.features import features_of
from actors.signs.words.sign import UNLIKE, WordSign
from actors.signs.words.templates import PRESENT
from schemas.evidence import STOP, STOP_FROM
from schemas.hands import MAX_WORD_SIGNS, WordExamples
from schemas.phrase import Phrase

LONGEST_S = 6  # Of one repetition.
ALIKE_MARGIN = 0.15  # Two signs are too alike if each is this far inside the other's limit.
ALIKE_SPREADS = 2  # Just inside is enough, if it is also within so many times the other's own spread.
HELD_SHARE = 0.7  # Of a sign's steps. A stop's shape that is held still for so much of it is a stop.
ENDING_STEPS = 8  # Of a repetition: its last shape, and the way down to rest.
HELD_STRAY = 0.25  # Palm lengths that a held hand's fingertips keep within.

NO_SIGN = Phrase(
    "no se vio ninguna seña; deben verse la cara, los hombros y las manos",
    "no sign was seen; the face, shoulders and hands must be in view",
)
TOO_LONG = Phrase(
    f"la seña dura más de {LONGEST_S} s; baja las manos al terminarla",
    f"the sign lasts over {LONGEST_S} s; lower the hands when it ends",
)
NOT_THE_SAME = Phrase("las repeticiones no son la misma seña", "the repetitions are not the same sign")
HELD_STOP = Phrase("esa mano quieta ya es la seña de alto", "that still hand is already the sign for stop")
FULL = Phrase(f"el perfil ya tiene {MAX_WORD_SIGNS} señas", f"the profile already has {MAX_WORD_SIGNS} signs")


class Teacher:
    """`stops` are the held signs that stop the robot. Each `*_problem` is empty if there is none."""

    def __init__(self, vocabulary: Vocabulary, perceptron: Perceptron, stops: Collection[str]) -> None:
        self._vocabulary, self._perceptron = vocabulary, perceptron
        self._stop_labels = [label in stops for label in perceptron.labels]

    def means_stop(self, meaning: str) -> bool:
        return parse(meaning, self._vocabulary).commands == STOP

    def is_sided(self, meaning: str) -> bool:
        """Whether it tells left from right."""
        actions = {command.action for command in parse(meaning, self._vocabulary).commands}
        return bool(SIDES & (actions | glosses.roles(meaning, self._vocabulary)))

    def request_problem(self, name: str, meaning: str, known: Collection[str]) -> Phrase:
        if problem := name_problem(name):
            return problem
        if not glosses.is_meaning(meaning, self._vocabulary):
            reason = parse(meaning, self._vocabulary).reason
            return Phrase(
                f"«{meaning}» no es una orden ni una palabra de una: {reason.es}",
                f"“{meaning}” is neither an order nor a word of one: {reason.en}",
            )
        return FULL if name not in known and len(known) >= MAX_WORD_SIGNS else Phrase()

    def sign_problem(self, name: str, sign: WordSign, known: Mapping[str, WordSign]) -> Phrase:
        if sign.spreads.max() > UNLIKE:
            return NOT_THE_SAME
        stops = self.means_stop(sign.meaning)
        if not stops and np.mean([self.is_held_stop(each) for each in sign.repetitions]) >= 0.5:
            return HELD_STOP
        for other_name, other in known.items():
            if other_name != name and self._are_confused(sign, other):
                return Phrase(
                    f"se parece demasiado a la seña {other_name} («{other.meaning}»)",
                    f"it is too like the sign {other_name} (“{other.meaning}”)",
                )
        return Phrase()

    def is_held_stop(self, signing: np.ndarray) -> bool:
        """Whether these postures are mostly one hand that shows a stop and keeps still, the other at rest."""
        raised = features_of(signing).seen > PRESENT
        steps = raised.any(axis=1).sum()
        side = raised.sum(axis=0).argmax()
        hands = signing[raised[:, side] & ~raised[:, 1 - side], side, : postures.GUESS]
        if not len(hands):
            return False
        tips = hands[:, geometry.TIPS, :2] / np.median(geometry.size(hands))
        still = np.linalg.norm(tips - np.median(tips, axis=0), axis=2).mean(axis=1) < HELD_STRAY
        return bool((still & self._are_stops(hands)).sum() >= HELD_SHARE * steps)

    def stop_shapes(self, sign: WordSign) -> tuple[bool, bool]:
        """Whether it may end in a stop's shape, and whether it is mostly one hand in such a shape."""
        endings, wholes = [], []
        for signing in sign.repetitions:
            raised = features_of(signing).seen > PRESENT
            stops = np.zeros(raised.shape, bool)
            stops[raised] = self._are_stops(signing[:, :, : postures.GUESS][raised])
            stops, raised = stops[raised.any(axis=1)], raised[raised.any(axis=1)]
            endings.append(stops[-ENDING_STEPS:].any())
            wholes.append((stops.any(axis=1) & ~raised.all(axis=1)).mean())
        return any(endings), bool(np.mean(wholes) >= HELD_SHARE)

    def _are_stops(self, hands: np.ndarray) -> np.ndarray:
        return self._perceptron(geometry.features(hands))[:, self._stop_labels].sum(axis=1) >= STOP_FROM

    def _are_confused(self, one: WordSign, other: WordSign) -> bool:
        """A sign may be part of a longer one, which then wins; but a stop would not wait for that."""
        first, second = (
            parse(sign.meaning, self._vocabulary).commands or sign.meaning for sign in (one, other)
        )
        if first == second:
            return False
        if STOP in (first, second):
            stop, rest = (one, other) if first == STOP else (other, one)
            return self._is_found(stop, rest)
        return self._is_found(other, one) and self._is_found(one, other)

    def _is_found(self, sign: WordSign, within: WordSign) -> bool:
        distances = [sign.distance(each, not self.is_sided(sign.meaning)) for each in within.repetitions]
        as_its_own = min(sign.limit, ALIKE_SPREADS * sign.spreads.mean())
        return bool(np.median(distances) < max(sign.limit - ALIKE_MARGIN, as_its_own))


def repetition_problem(repetition: np.ndarray) -> Phrase:
    return TOO_LONG if len(repetition) > LONGEST_S * postures.RATE_HZ else Phrase()


def examples_of(repetitions: Sequence[np.ndarray], meaning: str) -> WordExamples:
    return WordExamples(tuple(map(postures.packed, repetitions)), meaning)
