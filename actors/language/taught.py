"""The names of the objects that were taught before now, from the store of learned state."""

import msgspec

from actors.language import vocabulary
from graph.storage import learned
from schemas.names import OBJECTS_KEY, Names
from schemas.phrase import LanguageCode


def names_in(state: bytes | None) -> Names:
    """Those in what is stored under `OBJECTS_KEY`."""
    try:
        return msgspec.msgpack.decode(state, type=Names) if state else Names()
    except msgspec.DecodeError as error:
        raise learned.DamagedError(learned.path(OBJECTS_KEY), error) from None


def load_vocabulary(path: str, language: LanguageCode = "es") -> vocabulary.Vocabulary:
    """The vocabulary with the stored names, for use outside a run. In a run, `Names` messages bring them."""
    words = vocabulary.load(path, language)
    words.learn(names_in(learned.load(OBJECTS_KEY)))
    return words
