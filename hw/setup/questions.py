"""Asks a person at the terminal, in their language, until the answer makes sense."""

import math
from collections.abc import Sequence

from schemas.errors import InputError
from schemas.phrase import LanguageCode, Phrase

YES, NO = ("s", "si", "sí", "y", "yes"), ("n", "no")


class Questions:
    def __init__(self, language: LanguageCode) -> None:
        self._language = language

    def text(self, phrase: Phrase) -> str:
        return phrase.said_in(self._language)

    def say(self, phrase: Phrase) -> None:
        print(self.text(phrase), flush=True)

    def wait(self, instruction: Phrase) -> None:
        self._read(instruction, Phrase("Luego pulsa Enter.", "Then press Enter."))

    def confirm(self, question: Phrase) -> bool:
        while (answer := self._read(question, Phrase("[s/n]", "[y/n]")).casefold()) not in (*YES, *NO):
            pass
        return answer in YES

    def choose(self, question: Phrase, choices: Sequence[Phrase]) -> int:
        """The index of the one chosen."""
        self.say(question)
        for number, choice in enumerate(choices, start=1):
            print(f"  {number}. {self.text(choice)}")
        hint = Phrase(f"[de 1 a {len(choices)}]", f"[1 to {len(choices)}]")
        numbers = [str(index + 1) for index in range(len(choices))]
        while (answer := self._read(Phrase("Número", "Number"), hint)) not in numbers:
            pass
        return int(answer) - 1

    def number(self, question: Phrase, low: float, high: float, default: float | None = None) -> float:
        hint = Phrase(f"[de {low:g} a {high:g}]", f"[{low:g} to {high:g}]")
        while True:
            if not (answer := self._read(question, hint)) and default is not None:
                return default
            if low <= (value := _as_number(answer)) <= high:
                return value

    def _read(self, question: Phrase, hint: Phrase) -> str:
        try:
            return input(f"{self.text(question)} {self.text(hint)} ").strip()
        except EOFError:
            ended = Phrase(
                "Se acabaron las respuestas, y nada se guardó.", "The answers ended, and nothing was saved."
            )
            raise InputError(f"\n{self.text(ended)}") from None


def _as_number(answer: str) -> float:
    """People add the unit, and some write a decimal comma."""
    try:
        return float(answer.casefold().rstrip("cmv° ").replace(",", "."))
    except ValueError:
        return math.nan
