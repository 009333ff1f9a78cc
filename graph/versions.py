"""The versions of all that a digest depends on."""

import contextlib
import importlib.metadata
import platform
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import xxhash

from graph.files import format

SOURCE = "milpies source"


@cache
def versions() -> dict[str, str]:
    found = {"python": platform.python_version(), "machine": platform.machine(), SOURCE: _source_hash()}
    with contextlib.suppress(importlib.metadata.PackageNotFoundError):
        needed = [line for line in importlib.metadata.requires("milpies") or () if "extra ==" not in line]
        for name in ("milpies", *(re.split(r"[^\w-]", line)[0] for line in needed)):
            with contextlib.suppress(importlib.metadata.PackageNotFoundError):
                found[name] = importlib.metadata.version(name)
    return found


def _source_hash() -> str:
    """Two checkouts with one version number may still differ."""
    hashed = xxhash.xxh3_64()
    for package in sorted({"graph", *format.packages()}):
        if (spec := find_spec(package)) and spec.origin:
            for path in sorted(Path(spec.origin).parent.rglob("*.py")):
                hashed.update(path.read_bytes())
    return hashed.hexdigest()
