"""One operator's signs: enrolled hands, which pull the perceptron's answer toward them, and word signs."""

from typing import Literal

import msgspec
import numpy as np
from msgspec.structs import replace

from actors.language.text import replace_name
from actors.signs import geometry
from actors.signs.labels import LETTERS, name_problem
from actors.signs.words.sign import prepared
from graph.storage import learned
from schemas.hands import PALM, Enrolment, KnownSigns, SignExamples, WordExamples
from schemas.operator import NAME_IN_USE, UNKNOWN_NAME
from schemas.phrase import Phrase

BOOST = 30.0  # What an exact match multiplies a sign's odds by.
NEAR = 0.06  # The RMS difference of features where a match is 1/e. Wider, a letter swallows its look-alike.
FLOOR = 0.01  # The odds that a letter's match starts from, however wrong the perceptron is.
OWN_FLOOR = 2.0  # The same for a sign of the operator's own, which the perceptron has never seen.
MAX_COORDINATE = 100.0  # In picture heights. Landmarks lie in the picture or near it.


class SignProfile(msgspec.Struct, dict=True, forbid_unknown_fields=True):
    """The stored form. `adapt` boosts each sign by how near a hand is to its nearest example."""

    version: Literal[1] = 1
    lessons: dict[str, SignExamples] = {}
    words: dict[str, WordExamples] = {}

    def __post_init__(self) -> None:
        self._features = {
            sign: geometry.features(np.reshape(lesson.hands, (-1, 21, 3)))
            for sign, lesson in self.lessons.items()
        }
        self.word_signs = {name: prepared(examples) for name, examples in self.words.items()}

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.lessons, *self.words)

    def updated(self, enrolment: Enrolment) -> "SignProfile":
        """A name stands for one sign, so a word sign replaces a still one of its name, and the reverse."""
        lessons = {name: each for name, each in self.lessons.items() if name not in enrolment.words}
        words = {name: each for name, each in self.words.items() if name not in enrolment.lessons}
        lessons, words = lessons | enrolment.lessons, words | enrolment.words
        return SignProfile(
            lessons={name: lessons[name] for name in lessons if name not in enrolment.forget},
            words={name: words[name] for name in words if name not in enrolment.forget},
        )

    def listed(self) -> KnownSigns:
        signs: dict[str, SignExamples | WordExamples] = {**self.lessons, **self.words}
        meanings = {name: sign.meaning for name, sign in signs.items() if sign.meaning}
        return KnownSigns(tuple(name for name in signs if name not in meanings), meanings)

    def revision(self, profile: str, name: str, new_name: str) -> Enrolment | Phrase:
        """The enrolment that renames a sign, or with no `new_name` forgets it; or else why there is none."""
        if name not in (self.listed().meanings if new_name else self.names):
            return UNKNOWN_NAME
        if not new_name:
            return Enrolment(profile, forget=(name,))
        if problem := NAME_IN_USE if new_name in self.names else name_problem(new_name):
            return problem
        if name in self.words:
            return Enrolment(profile, forget=(name,), words={new_name: self.words[name]})
        return Enrolment(profile, {new_name: self.lessons[name]}, forget=(name,))

    def with_object_renamed(self, profile: str, name: str, new_name: str) -> Enrolment:
        """The enrolment that rewrites each meaning that names the object."""
        meanings = {
            sign: new
            for sign, old in self.listed().meanings.items()
            if (new := replace_name(old, name, new_name)) != old
        }
        lessons = {
            sign: replace(each, meaning=meanings[sign])
            for sign, each in self.lessons.items()
            if sign in meanings
        }
        words = {
            sign: replace(each, meaning=meanings[sign])
            for sign, each in self.words.items()
            if sign in meanings
        }
        return Enrolment(profile, lessons, words=words)

    def adapt(self, features: np.ndarray, probs: dict[str, float]) -> dict[str, float]:
        if not self.lessons:
            return probs
        odds = dict(probs)
        for sign, known in self._features.items():
            floor = FLOOR if sign in (*LETTERS, PALM) else OWN_FLOOR
            match = float(np.exp(-((known - features) ** 2).mean(axis=1).min() / NEAR**2))
            odds[sign] = probs.get(sign, 0) + (probs.get(sign, 0) + floor) * BOOST * match
        total = sum(odds.values())
        return {sign: value / total for sign, value in odds.items()}


def decode(state: bytes) -> SignProfile:
    """Raises `ValueError` if it is damaged. Values are checked too, as release 0.1.0 stored no checksum."""
    with np.errstate(all="ignore"):
        profile = msgspec.msgpack.decode(state, type=SignProfile)
    if both := profile.lessons.keys() & profile.words.keys():
        raise ValueError(f'"{min(both)}" names two signs')
    for sign, lesson in profile.lessons.items():
        if not (np.abs(lesson.hands) < MAX_COORDINATE).all():
            raise ValueError(f'"{sign}" has an impossible hand')
    return profile


def restore(state: bytes | None, key: str) -> SignProfile:
    """The profile stored under `key`."""
    try:
        return SignProfile() if state is None else decode(state)
    except ValueError as error:
        raise learned.DamagedError(learned.path(key), error) from None


def enrolled(state: bytes | None, key: str, enrolment: Enrolment) -> bytes:
    """The state to store under `key` after `enrolment`."""
    return msgspec.msgpack.encode(restore(state, key).updated(enrolment))
