"""Where what actors have learned is kept between runs."""

import os
import re
import tempfile
from pathlib import Path

from graph import folders
from schemas.errors import InputError


def path(key: str) -> Path:
    if not re.fullmatch(r"\w[\w .-]*(/\w[\w .-]*)?", key):
        raise InputError(f'"{key}" cannot name learned data. Use letters, digits, spaces, "-" and "_".')
    return folders.home("data") / f"{key}.msgpack"


def load(key: str) -> bytes | None:
    try:
        return path(key).read_bytes()
    except FileNotFoundError:
        return None


def names(folder: str) -> list[str]:
    """The last part of each key that begins with `folder/`."""
    return sorted(file.stem for file in (folders.home("data") / folder).glob("*.msgpack"))


def save(key: str, state: bytes) -> None:
    write(path(key), state)


def write(target: Path, state: bytes) -> None:
    """Replaces `target`; after a crash or power cut it is the old file or the new one, whole."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, "draft")
        with draft.open("wb") as file:
            file.write(state)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
