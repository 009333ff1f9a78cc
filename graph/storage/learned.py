"""Keeps what actors have learned between runs: checksummed, and changed by one process at a time."""

import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import platformdirs

from graph.storage import checksums, destinations
from schemas.errors import InputError

LOCK_WAIT_S = 30.0  # A change takes a second at most, so a holder this slow has been suspended.


class DamagedError(InputError):
    """Learned state that must not be used."""

    remedy = "Put back a copy of it, or delete it and teach or enrol again."

    def __init__(self, where: Path | str, cause: object) -> None:
        super().__init__(f"{where}: is damaged ({cause}). {self.remedy}")
        self.where, self.cause = where, cause


def root() -> Path:
    """The folder of all that is learned."""
    return platformdirs.user_data_path("milpies")


def path(key: str) -> Path:
    """The file that holds the state named `key`."""
    if not re.fullmatch(r"\w[\w .-]*(/\w[\w .-]*)?", key):
        raise InputError(f'"{key}" cannot name learned data. Use letters, digits, spaces, "-" and "_".')
    return root() / f"{key}.msgpack"


def load(key: str) -> bytes | None:
    """The state, or None if there is none. Raises `DamagedError` if its checksum is wrong."""
    try:
        return checksums.unseal(path(key).read_bytes())
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise DamagedError(path(key), error) from None


def names(folder: str) -> list[str]:
    """The last part of each key that begins with `folder/`."""
    return sorted(file.stem for file in (root() / folder).glob("*.msgpack"))


def update(key: str, change: Callable[[bytes | None], bytes], fallback: bytes | None = None) -> bytes:
    """Stores and returns what `change` makes of the stored state, with no other process's change between.

    `change` may raise `DamagedError`. Then, as after a wrong checksum, the file is kept under another name,
    and `change` is given `fallback` instead.
    """
    path(key).parent.mkdir(parents=True, exist_ok=True)
    with destinations.locked(path(key), LOCK_WAIT_S):
        try:
            state = change(load(key))
        except DamagedError:
            try:
                state = change(fallback)
            except DamagedError:
                state = change(None)
            keep_copy(key, "damaged", "was damaged")
        write(path(key), checksums.seal(state))
    return state


def save(key: str, state: bytes) -> None:
    """Replaces the state. To add to it, use `update`."""
    update(key, lambda _: state)


def keep_copy(key: str, label: str, reason: str) -> Path:
    """Copies the file that is about to be replaced, and tells the user where to."""
    copy = destinations.unused(path(key).with_suffix(f".{label}"))
    write(copy, path(key).read_bytes())
    print(f"{path(key)} {reason}. It is replaced, and the old one is kept as {copy.name}.", file=sys.stderr)
    return copy


def write(target: Path, state: bytes) -> None:
    """Replaces `target`; after a crash or power cut it is the old file or the new one, whole."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with destinations.naming(target), tempfile.TemporaryDirectory(dir=target.parent) as folder:
        draft = Path(folder, ".draft")
        with draft.open("wb") as file:
            file.write(state)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
