"""The pronunciation dictionary. Spanish spelling is regular, so it is a few rules.

A sound is one character: its usual letter, or C for "ch", R for the trilled r, and x for the j of "baja".
"""

import re
from functools import lru_cache

SOUNDS = "aeioubdfgklmnñprRstxCy"

_RULES = [
    (re.compile(spelling), sound)
    for spelling, sound in [
        ("ch", "C"),
        ("x", "ks"),
        ("qu?", "k"),
        ("c(?=[ei])|z", "s"),
        ("c", "k"),
        ("g(?=[ei])|j", "x"),
        ("gu(?=[ei])", "g"),
        ("y(?![aeiou])", "i"),
        ("ll", "y"),
        ("^r|rr|(?<=[lns])r", "R"),
        ("v", "b"),
        ("w", "u"),
        (f"[^{SOUNDS}]", ""),
    ]
]


@lru_cache(maxsize=4096)
def pronounce(word: str) -> str:
    """The sounds, in Mexican Spanish, of a word as `vocabulary.split` spells it."""
    for spelling, sound in _RULES:
        word = spelling.sub(sound, word)
    return word
