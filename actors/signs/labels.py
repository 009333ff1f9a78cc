"""What a hand can show, and the ways to read it."""

from typing import Literal

from schemas.hands import PALM, STATIC

Method = Literal["landmarks", "contour", "depth"]

MOVING = ("J", "K", "Ñ", "Q", "X", "Z")
DOUBLED = ("LL", "RR")  # L and R, slid sideways.
LETTERS = (*STATIC, *MOVING, *DOUBLED)
NONE = "NONE"  # A hand that shows no sign.
ENROLLABLE = (*STATIC, PALM)
NOT_HELD = (NONE, "J", "Z")  # No sign when held still. Q and X have shapes of their own, and do count.
STARTS = ("D", "I", "L", "N", "P", "R")  # Static letters that a moving one starts from.
SHAPE_OF = {"K": "P", "Ñ": "N", "LL": "L", "RR": "R"}  # Moving letters that look static in one picture.
