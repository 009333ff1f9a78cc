"""What a hand can show, and the ways to read it."""

from typing import Literal

from schemas.hands import DELETE, MAX_WORD_NAME, PALM, SEND, STATIC
from schemas.phrase import Phrase

Method = Literal["landmarks", "contour", "depth"]

MOVING = ("J", "K", "Ñ", "Q", "X", "Z")
DOUBLED = ("LL", "RR")  # L and R, slid sideways.
LETTERS = (*STATIC, *MOVING, *DOUBLED)
NONE = "NONE"  # A hand that shows no sign.
ENROLLABLE = (*STATIC, PALM)
NOT_HELD = (NONE, "J", "Z")  # No sign when held still. Q and X have shapes of their own, and do count.
STARTS = ("D", "I", "L", "N", "P", "R")  # Static letters that a moving one starts from.
SHAPE_OF = {"K": "P", "Ñ": "N", "LL": "L", "RR": "R"}  # Moving letters that look static in one picture.


def name_problem(name: str) -> Phrase:
    """Why an operator's own sign cannot be called so, if it cannot."""
    if name in (*LETTERS, NONE, PALM, SEND, DELETE):
        return Phrase(f"«{name}» ya es el nombre de otra seña", f"“{name}” already names a letter or gesture")
    if not (name.strip() and name.isprintable() and len(name) <= MAX_WORD_NAME):
        return Phrase(
            f"el nombre lleva de 1 a {MAX_WORD_NAME} letras", f"a name has 1 to {MAX_WORD_NAME} letters"
        )
    return Phrase()
