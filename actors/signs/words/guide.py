"""A guided lesson: one word sign, asked for again and again, with the hands lowered in between."""

from collections.abc import Mapping

import numpy as np

from actors.signs.tracking.skeleton import Body
from actors.signs.words import postures, teaching, templates
from actors.signs.words.features import FeatureStream
from actors.signs.words.sign import WordSign
from schemas.hands import REPETITIONS, WordExamples
from schemas.message import to_ns
from schemas.operator import Taken
from schemas.phrase import Phrase

TIMEOUT_NS = to_ns(15)  # From a prompt.
READY_STEPS = 3  # At rest before a repetition begins, so that it is not taken from its middle.
GAP = Phrase("la imagen se cortó; repite la seña", "the picture froze; make the sign again")
LOWER_HANDS = Phrase("baja las manos antes y después de la seña", "lower the hands before and after the sign")


class WordGuide:
    """`examples` is set once every repetition has been made, and the sign has been accepted."""

    def __init__(
        self, name: str, meaning: str, teacher: teaching.Teacher, known: Mapping[str, WordSign]
    ) -> None:
        self.name, self.meaning, self._teacher, self._known = name, meaning, teacher, known
        self.examples: WordExamples | None = None
        self._repetitions: list[np.ndarray] = []
        self._resampler, self._features = postures.Resampler(), FeatureStream()
        self._postures: list[np.ndarray] = []
        self._begun = False
        self._rested = self._gaps = 0
        self._asked_ns: int | None = None
        self._answer: Taken | None = None

    @property
    def is_asking(self) -> bool:
        """Whether a prompt awaits its answer."""
        return self._asked_ns is not None

    def ask(self, time_ns: int) -> None:
        """For the next repetition."""
        self._asked_ns, self._postures, self._begun, self._gaps = time_ns, [], False, 0
        if problem := self._teacher.request_problem(self.name, self.meaning, self._known):
            self._answer = Taken(self.name, problem, final=True)

    def body(self, time_ns: int, body: Body | None) -> None:
        steps = self._resampler.steps(time_ns, postures.posture_of(body))
        if len(steps) > postures.LONGEST_GAP:  # Frames are missing, and with them perhaps part of the sign.
            self._gaps += 1
            if self._begun and self._asked_ns is not None:
                self._answer = self._answer or Taken(self.name, GAP)
            self._begun, self._rested, steps = False, 0, steps[-1:]
        for _, posture in steps:
            self._step(posture)

    def _step(self, posture: np.ndarray) -> None:
        signing = templates.is_signing(self._features.step(posture))[0]
        self._begun |= signing and self._rested >= READY_STEPS
        self._rested = 0 if signing else self._rested + 1
        if self._asked_ns is None or self._answer:
            return
        self._postures = [*(self._postures if self._begun else self._postures[-READY_STEPS:]), posture]
        is_too_long = len(self._postures) > (teaching.LONGEST_S + 1) * postures.RATE_HZ
        if self._begun and (is_too_long or self._rested >= templates.PAUSE_STEPS):
            found = templates.repetitions(np.array(self._postures))
            self._answer = self._take(found[0]) if found else None
            self._begun = False

    def answer(self, time_ns: int) -> Taken | None:
        """The answer to the prompt, once, when a repetition is over or time is up."""
        if self._asked_ns is None or not (self._answer or time_ns - self._asked_ns >= TIMEOUT_NS):
            return None
        unseen = teaching.NO_SIGN if self._rested else LOWER_HANDS
        answer = self._answer or Taken(
            self.name, GAP if self._gaps > 1 else unseen
        )  # The first frame is one.
        self._asked_ns = self._answer = None
        return answer

    def _take(self, repetition: np.ndarray) -> Taken:
        if problem := teaching.repetition_problem(repetition):
            return Taken(self.name, problem)
        self._repetitions = [*self._repetitions, repetition][-REPETITIONS:]
        if len(self._repetitions) < REPETITIONS:
            return Taken(self.name)
        examples = teaching.examples_of(self._repetitions, self.meaning)
        if problem := self._teacher.sign_problem(self.name, WordSign(examples), self._known):
            return Taken(self.name, problem, final=True)
        self.examples = examples
        return Taken(self.name)
