"""Words for a person, in both of the console's languages."""

from collections.abc import Sequence
from typing import Literal

import msgspec

LanguageCode = Literal["es", "en"]


class Phrase(msgspec.Struct, frozen=True):
    """It is false when empty."""

    es: str = ""
    en: str = ""

    def said_in(self, language: LanguageCode) -> str:
        return self.es if language == "es" else self.en

    def __bool__(self) -> bool:
        return bool(self.es or self.en)


def joined(phrases: Sequence[Phrase], es: str, en: str | None = None) -> Phrase:
    """One after another, with `es` between them in Spanish, and in English `en` if that differs."""
    return Phrase(es.join(each.es for each in phrases), (en or es).join(each.en for each in phrases))
