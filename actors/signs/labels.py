"""What a hand can show, and the ways to read it."""

from typing import Literal

from schemas.hands import STATIC

Method = Literal["landmarks", "contour", "depth"]

MOVING = ("J", "K", "Ñ", "Q", "X", "Z")
DOUBLED = ("LL", "RR")
"""L and R, slid sideways."""
NONE = "NONE"

LETTERS = (*STATIC, *MOVING, *DOUBLED)

NOT_HELD = (NONE, "J", "Z")
"""Classes that are no sign when still. The shapes of Q and X are their own, and are."""

STARTS = ("D", "I", "L", "N", "P", "R")
"""Static letters that a moving one starts from."""

SHAPE_OF = {"K": "P", "Ñ": "N", "LL": "L", "RR": "R"}
"""Moving letters that a single picture cannot tell from a static one."""
