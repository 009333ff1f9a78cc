"""The steps of a guided enrolment, at the console or in a terminal."""

from actors.language.vocabulary import ENROLMENT_WORDS
from schemas.hands import PALM, REPETITIONS, STATIC
from schemas.operator import Sense
from schemas.phrase import Phrase

LABELS: dict[Sense, tuple[str, ...]] = {"signs": (*STATIC, PALM), "speech": ENROLMENT_WORDS * 2}
TRIES = 3  # One sign or word that will not be learned must not hold up the rest.


class EnrolmentWizard:
    """Asks for each label in turn, and moves on when it is learned or has failed `TRIES` times.

    With a `word` sign's name and its `meaning`, it asks for that sign's repetitions, and needs them all.
    """

    def __init__(self, page: int, sense: Sense, word: str = "", meaning: str = "") -> None:
        self.page, self.sense, self.meaning = page, sense, meaning
        self.labels = (word,) * REPETITIONS if meaning else LABELS[sense]
        self.step = self._learned = self._failures = 0
        self.problem = Phrase()  # What was wrong with the last try.
        self.paused = False  # True while its microphone or webcam gives nothing.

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
            return self.problem or Phrase("no se guardó nada", "nothing was saved")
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
