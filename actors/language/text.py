"""Cuts text into words and punctuation, whatever its letter case and accents."""

import re
import unicodedata

from schemas.world import ACCENT

_WORD = re.compile(r"((?:(?<![\w.,-])[-.])?\d+(?:[.,/]\d+)*|[^\W\d_]+|[°%])")
# What each kind of punctuation is read as, the strongest first. An opening "¡" or "¿" ends what came before.
_MARKS = (
    ("!", re.compile("!")),
    ("?", re.compile(r"\?")),
    (".", re.compile("[.¡¿\n\r]")),
    (",", re.compile(r"[,;:()/|\u2014]|\s-|-\s|--")),
)
_SIGNS = str.maketrans(
    {"º": "°", "½": " 1/2", "¼": " 1/4", "¾": " 3/4", "\u2212": "-", "\u2013": "-"}
    | dict.fromkeys("\u00ad\u200b\u2060\ufeff", "")  # Invisible, and pasted along with text.
    | dict.fromkeys("⁰¹²³⁴⁵⁶⁷⁸⁹", "%")  # No command has one, and "1²" must not become 12.
)


def split(text: str) -> tuple[str, ...]:
    """The words and numbers of `text`, in lower case, with no punctuation and no accent but that of ñ."""
    return tuple(_WORD.findall(_plain(text)))


def split_with_marks(text: str) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The words as `split` gives them, and the punctuation after each: "!", "?", ".", "," or ""."""
    pieces = _WORD.split(_plain(text))
    return tuple(pieces[1::2]), tuple("" if gap == " " else _mark(gap) for gap in pieces[2::2])


def spellings(text: str) -> dict[str, str]:
    """Each word as it is written, in lower case, by its form in `split`."""
    written = re.findall(r"[^\W\d_]+", unicodedata.normalize("NFC", text).lower())
    return {_plain(word): word for word in written}


def replace_name(text: str, name: str, new_name: str) -> str:
    """`text` with `new_name` wherever it has the words of `name`, whatever their letter case and accents."""
    text, wanted = unicodedata.normalize("NFC", text), split(name)
    words = list(re.finditer(r"\d+|[^\W\d_]+", text))
    for first, last in zip(words, words[len(wanted) - 1 :], strict=False):
        if split(text[first.start() : last.end()]) == wanted:
            return text[: first.start()] + new_name + replace_name(text[last.end() :], name, new_name)
    return text


def _mark(gap: str) -> str:
    return next((mark for mark, signs in _MARKS if signs.search(gap)), "")


def _plain(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.translate(_SIGNS))
    return unicodedata.normalize("NFC", ACCENT.sub("", decomposed.casefold()))
