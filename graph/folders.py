"""Milpiés's folders in the user's home, by the XDG convention."""

import os
from pathlib import Path
from typing import Literal

_DEFAULTS = {"cache": ".cache", "config": ".config", "data": ".local/share", "state": ".local/state"}


def home(kind: Literal["cache", "config", "data", "state"]) -> Path:
    return Path(os.environ.get(f"XDG_{kind.upper()}_HOME") or Path.home() / _DEFAULTS[kind]) / "milpies"
