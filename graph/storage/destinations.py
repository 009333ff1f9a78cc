"""The rule for every file that a command writes: it replaces nothing unasked, and it has one writer."""

import contextlib
import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from schemas.errors import InputError


def check(path: Path, overwrite: bool) -> None:
    """Raises `InputError` unless a file may be written at `path`. Call it before the work, not after."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file.")
    refuse_to_overwrite(path, overwrite)
    if not path.parent.is_dir():
        raise InputError(f"{path}: the folder {path.parent} does not exist.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"{path} cannot be written: permission denied.")


def refuse_to_overwrite(path: Path, overwrite: bool) -> None:
    """The part of `check` for a writer that makes its own folders."""
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists. Choose another name, or add --overwrite.")


@contextlib.contextmanager
def claimed(paths: Iterable[Path]) -> Iterator[None]:
    """Refuses any other writer of these files meanwhile, even one that was given `--overwrite`."""
    with contextlib.ExitStack() as stack:
        for path in paths:
            if _is_replaceable(path):
                stack.enter_context(locked(path, wait_s=0))
        yield


def _is_replaceable(path: Path) -> bool:
    is_device = path.exists() and not path.is_file()
    return not is_device and os.access(path.resolve().parent, os.W_OK)


@contextlib.contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Yields where to write the file `path`. A failure, as on a full disk, leaves `path` as it was."""
    with naming(path):
        if not _is_replaceable(path):
            yield path
            return
        real = path.resolve()
        draft = real.with_name(f".{real.stem}.partial{path.suffix}")
        try:
            yield draft
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)


@contextlib.contextmanager
def naming(path: Path) -> Iterator[None]:
    """Makes an `OSError` meanwhile name `path`. That of a failed write names no file, or only a draft."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from None


@contextlib.contextmanager
def writing(paths: list[Path], overwrite: bool) -> Iterator[None]:
    """Claims and checks the files that a command is about to make."""
    with claimed(paths):
        for path in paths:
            check(path, overwrite)
        yield


@contextlib.contextmanager
def locked(path: Path, wait_s: float) -> Iterator[None]:
    """Holds the lock of `path`, or raises `InputError` if another writer still has it after `wait_s`.

    The lock is a hidden file beside `path`. The system frees it when its holder ends, however that happens.
    """
    import filelock  # A minimal install imports this module, and need not have the library.

    real = path.resolve()
    lock_path = real.with_name(f".{real.name}.lock")
    lock = filelock.FileLock(lock_path)
    try:
        lock.acquire(timeout=wait_s)
    except filelock.Timeout:
        raise InputError(
            f"{path} is already being written by a run or command. End that one, or wait for it to finish."
        ) from None
    try:
        yield
    finally:
        with contextlib.suppress(OSError):  # A waiter notices that its file is gone, and makes another.
            lock_path.unlink()
        lock.release()


def unused(path: Path) -> Path:
    """`path`, or if that exists, the first of `NAME-2`, `NAME-3`… that does not."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if not each.exists())
