"""The steps of a guided enrolment, at the console or in a terminal."""

from actors.language.vocabulary import ENROLMENT_WORDS
from schemas.hands import PALM, REPETITIONS, STATIC
from schemas.operator import Sense
from schemas.phrase import Phrase

LABELS: dict[Sense, tuple[str, ...]] = {"signs": (*STATIC, PALM), "speech": ENROLMENT_WORDS * 2}
TRIES = 3  # One sign or word that will not be learned must not hold up the rest.


class EnrolmentWizard:
    """Asks for each label in turn, and moves on when it is learned or has failed `TRIES` times."""

    def __init__(self, sense: Sense, labels: tuple[str, ...], meaning: str = "") -> None:
        self.sense, self.labels, self.meaning = sense, labels, meaning
        self.step = self._learned = self._failures = 0
        self.problem = Phrase()  # What was wrong with the last try.

    @classmethod
    def for_word(cls, name: str, meaning: str) -> "EnrolmentWizard":
        """It asks for a word sign's repetitions, and needs them all."""
        return cls("signs", (name,) * REPETITIONS, meaning)

    @property
    def remaining(self) -> int:
        return len(self.labels) - self.step

    @property
    def label(self) -> str:
        """What is asked for now; empty once it is over."""
        return self.labels[self.step] if self.step < len(self.labels) else ""

    def answer(self, problem: Phrase, final: bool = False) -> None:
        """Takes the result of a try. An empty `problem` means that the label was learned."""
        if problem:
            self._failures += 1
        else:
            self._learned += 1
        if not problem or final or self._failures == TRIES:
            self.skip()
        self.problem = problem

    def skip(self) -> None:
        is_lost = self.meaning and self._learned == self.step  # A word sign needs every repetition.
        self.step = len(self.labels) if is_lost else self.step + 1
        self._failures, self.problem = 0, Phrase()

    def result(self, profile: str) -> Phrase:
        if self._learned < (len(self.labels) if self.meaning else 1):
            return Phrase("no se guardó nada", "nothing was saved")
        if self.meaning:
            word = self.labels[0]
            return Phrase(
                f"✓ {word} es «{self.meaning}» en el perfil «{profile}»",
                f"✓ {word} is “{self.meaning}” in the profile “{profile}”",
            )
        n, total = self._learned, len(self.labels)
        return Phrase(
            f"✓ {n} de {total} en el perfil «{profile}»", f"✓ {n} of {total} in the profile “{profile}”"
        )
