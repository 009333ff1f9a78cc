"""Words for a person, in both of the console's languages."""

import msgspec


class Phrase(msgspec.Struct, frozen=True):
    """It is false when empty."""

    es: str = ""
    en: str = ""

    def __bool__(self) -> bool:
        return bool(self.es or self.en)
