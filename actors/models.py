"""The model store: third-party models are fetched at first use, checked by hash and cached."""

import contextlib
import functools
import hashlib
import http.client
import os
import shutil
import sys
import threading
import urllib.request
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import filelock
import msgspec
import platformdirs
import xxhash

from graph.runtime import watchdog
from graph.storage import learned
from schemas.errors import InputError

TIMEOUT_S = 120  # Of silence. A hub may take that long to begin a large file.
FAILOVER_S = 5  # For an address to begin its answer, where there is another to try.
CHECKSUMS = ".checksums.json"  # In a model's folder: of each file, as it was when it was fetched.
HUB = "https://huggingface.co"

_FAILURES = (OSError, http.client.HTTPException)

State = Literal["ready", "damaged", "not fetched"]


@dataclass(frozen=True)
class Model:
    """A third party's model, and how to fetch it."""

    name: str
    """Its folder in the store. Other contents need another name."""
    sha256: str
    """Of its weights as published."""
    fetch: Callable[[Path], None]
    """Fills an empty folder, checking all that it downloads."""
    check: Callable[[Path], object]
    """Raises if a folder is damaged. It is for one with no `CHECKSUMS`, as release 0.1.0 left them."""

    def state(self) -> State:
        """Reads its files to find out, unless this process has already."""
        folder = store() / self.name
        if not folder.is_dir():
            return "not fetched"
        try:
            if (folder / CHECKSUMS).exists():
                recorded = msgspec.json.decode((folder / CHECKSUMS).read_bytes(), type=dict[str, str])
                intact = all(_checksum(folder / name) == value for name, value in recorded.items())
                return "ready" if intact else "damaged"
            self.check(folder)
        except (ImportError, MemoryError, PermissionError):  # These are no fault of its files.
            raise
        except Exception:  # Some of the libraries that read models raise nothing more particular.
            return "damaged"
        with contextlib.suppress(OSError):  # The store may be read-only.
            _record_checksums(folder)
        return "ready"

    def folder(self) -> Path:
        """Where the model is, fetched first if it is missing or damaged."""
        target = store() / self.name
        with watchdog.paused():
            if (state := self.state()) == "ready":
                return target
            try:
                target.parent.mkdir(parents=True, exist_ok=True)
                with self._draft() as draft:
                    if self.state() != "ready":  # Another run may have fetched it meanwhile.
                        self._replace(target, draft)
            except _FAILURES as error:
                raise InputError(
                    f'The model "{self.name}" {"is damaged, and " if state == "damaged" else ""}could not be '
                    f"fetched into {target.parent}: {error}. Check the network and that folder, or run "
                    '"milpies models" on another machine and point MILPIES_MODELS at a copy of its folder.'
                ) from None
        return target

    def _replace(self, target: Path, draft: Path) -> None:
        if target.exists():
            print(f"The model in {target} is damaged. Fetching it again.", file=sys.stderr)
        self.fetch(draft)
        _record_checksums(draft)
        shutil.rmtree(target, ignore_errors=True)
        draft.rename(target)

    @contextlib.contextmanager
    def _draft(self) -> Iterator[Path]:
        """An empty folder to fetch into. It waits for another run's download for as long as that grows."""
        draft, lock = store() / f".{self.name}.partial", filelock.FileLock(store() / f".{self.name}.lock")
        size = None
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0 if size is None else TIMEOUT_S)
            except filelock.Timeout:
                before, size = size, sum(file.stat().st_size for file in _files(draft))
                if size == before:
                    raise InputError(
                        f'Another run is fetching the model "{self.name}", and has got no further in '
                        f"{TIMEOUT_S} s. If it is suspended, resume it or end it."
                    ) from None
                print(f'Waiting for another run, which is fetching "{self.name}".', file=sys.stderr)
        try:
            shutil.rmtree(draft, ignore_errors=True)  # What a killed download left.
            draft.mkdir()
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)
            lock.release()


def store() -> Path:
    if named := os.environ.get("MILPIES_MODELS"):
        return Path(named).expanduser().absolute()
    return platformdirs.user_cache_path("milpies") / "models"


def with_fallback(first: Callable[[], None], fallback: Callable[[], None]) -> None:
    """Fetches from a second place if the first fails. If both do, the error gives both causes."""
    try:
        first()
    except _FAILURES as first_error:
        try:
            fallback()
        except _FAILURES as error:
            raise OSError(f"{first_error}; and then {error}") from None


def download_from_hub(repository: str, revision: str, name: str, target: Path, sha256: str) -> None:
    """From the revision that has this file for good, or else from "main", which a mirror may serve alone."""
    url = f"{HUB}/{repository}/resolve/{{}}/{name}"
    with_fallback(
        lambda: download(url.format(revision), target, sha256, FAILOVER_S),
        lambda: download(url.format("main"), target, sha256),
    )


def download(url: str, target: Path, sha256: str, begin_within_s: float = TIMEOUT_S) -> None:
    """Saves `url` as `target`, with a progress bar on standard error."""
    from tqdm import tqdm

    with _request(url, begin_within_s) as response, target.open("wb") as file:
        size = int(response.headers.get("Content-Length", 0)) or None
        with tqdm(desc=target.name, total=size, unit="B", unit_scale=True) as bar:
            while block := response.read(1 << 18):
                bar.update(file.write(block))
    verify(target, sha256)


def _request(url: str, within_s: float) -> Any:
    """In a thread, as a socket's time-out starts anew for each of a host's addresses, and leaves out DNS."""
    response: Future = Future()

    def ask() -> None:
        try:
            response.set_result(urllib.request.urlopen(url, timeout=TIMEOUT_S))
        except Exception as error:
            response.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()
    try:
        return response.result(within_s)
    except TimeoutError:
        raise OSError(f"{url} did not answer in {within_s:g} s") from None


def verify(path: Path, sha256: str) -> None:
    with path.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != sha256:
        hashes = f"SHA-256 {found[:12]}…, expected {sha256[:12]}…"
        raise OSError(f"{path.name} is damaged or has changed ({hashes})")


def _record_checksums(folder: Path) -> None:
    checksums = {file.relative_to(folder).as_posix(): _checksum(file) for file in _files(folder)}
    learned.write(folder / CHECKSUMS, msgspec.json.encode(checksums))


def _files(folder: Path) -> list[Path]:
    """Less the hidden ones, which a file manager may add and change."""
    return [path for path in folder.rglob("[!.]*") if path.is_file()]


def _checksum(path: Path) -> str:
    status = path.stat()
    return _read_checksum(path, (status.st_size, status.st_mtime_ns, status.st_ino))


@functools.cache
def _read_checksum(path: Path, _version: tuple[int, ...]) -> str:
    """XXH3 and not SHA-256, which would slow every start."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_64).hexdigest()
