"""Joints that seize or go limp, and legs that are lost, each at its time."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from schemas.errors import InputError, suggest
from schemas.robots.anatomy import Chassis


class Injury(NamedTuple):
    """`kind` is "locked", "limp" or "lost"."""

    at_s: float
    kind: str
    part: str


def schedule(chassis: Chassis, **written: Sequence[str]) -> list[Injury]:
    """Reads each kind's `PART[@SECONDS]`, and gives them in order of time."""
    injuries = []
    for kind, entries in written.items():
        noun, parts = ("leg", chassis.feet()) if kind == "lost" else ("joint", chassis.joint_names())
        for entry in entries:
            part, _, seconds = (each.strip() for each in entry.partition("@"))
            if part not in parts:
                raise InputError(f'{kind}: this robot has no {noun} "{part}". {suggest(part, parts)}')
            injuries.append(Injury(_seconds(seconds or "0", entry), kind, part))
    return sorted(injuries)


def _seconds(text: str, entry: str) -> float:
    try:
        if 0 <= (seconds := float(text.replace(",", "."))) < math.inf:
            return seconds
    except ValueError:
        pass
    raise InputError(f'"{entry}": "@" must be followed by a time in seconds, such as "@2.5".')
