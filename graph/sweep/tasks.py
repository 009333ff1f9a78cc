"""Runs many plans as Ray tasks, each with a key that changes with all that its result depends on."""

import contextlib
import socket
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import xxhash

from graph import classes
from graph.files import mistakes, params
from graph.launch import upload
from graph.launch.stepper import Stepper
from graph.links.wire import encode
from graph.plan import Plan
from graph.sweep.journal import Result
from graph.versions import SOURCE, versions
from schemas.errors import InputError, RunError

RETRIES = 3
"""Of a run whose process or machine was lost."""

Pieces = list[tuple[str, bytes]]


class Uploads:
    """Reads each set of files once, however many runs need it."""

    def __init__(self) -> None:
        self._read: dict[tuple[str, ...], tuple[Pieces, bytes]] = {}

    def of(self, plan: Plan) -> tuple[Pieces, bytes]:
        """The plan's files, and a hash of those and of what it reads where it lies."""
        folders = [folder for actor in plan.actors.values() for folder in params.paths(actor, "folder")]
        uses = [actor.use for actor in plan.actors.values()]
        if (named := (*upload.named(plan, plan.actors), *folders, *uses)) not in self._read:
            pieces = list(upload.pieces(upload.files(plan, plan.actors)))
            in_place = [_stamps(folder) for folder in folders], [_source(use) for use in uses]
            self._read[named] = pieces, xxhash.xxh3_128_digest(encode((pieces, in_place)))
        return self._read[named]

    def key(self, plan: Plan) -> str:
        """A hash of the plan, its files, the code and the libraries' versions."""
        return xxhash.xxh3_128_hexdigest(encode((plan, self.of(plan)[1], versions())))


def _stamps(folder: str) -> list[tuple[bytes, int, int]]:
    """Each file's name, size and time of change. A model's folder is too large to read for every sweep."""
    files = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    return [(bytes(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]


def _source(use: str) -> bytes:
    """The module of an actor, which may be in an installed package of the user's."""
    file = Path(mistakes.file_of(classes.find(use)))
    return file.read_bytes() if file.is_file() else b""  # A class made in a notebook has no file.


def run_all(ray: Any, plans: dict[str, Plan], uploads: Uploads, at_once: int) -> Iterator[tuple[str, Result]]:
    """Yields each plan's key and result, as they finish."""
    task = ray.remote(num_cpus=1, max_retries=RETRIES)(run_one)
    waiting = list(plans)[::-1]
    running: dict[Any, str] = {}
    stored: dict[bytes, Any] = {}
    while waiting or running:
        while waiting and len(running) < at_once:
            plan = plans[key := waiting.pop()]
            pieces, name = uploads.of(plan)
            if name not in stored:
                stored[name] = ray.put(pieces)
            running[task.remote(encode(plan), stored[name], versions()[SOURCE])] = key
        (done,), _ = ray.wait(list(running))
        try:
            result = ray.get(done)
        except ray.exceptions.RayError as error:
            result = {"error": str(error).strip().splitlines()[-1]}
        yield running.pop(done), result


def run_one(encoded: bytes, pieces: Pieces, source: str) -> Result:
    """The Ray task. It refuses a machine whose code is not the driver's `source`."""
    if versions()[SOURCE] != source:
        return {"error": f"{socket.gethostname()} has another {SOURCE} than the driver. Install the same."}
    plan = msgspec.msgpack.decode(encoded, type=Plan)
    if not pieces:
        return run_here(plan)
    with tempfile.TemporaryDirectory() as root:
        for path, piece in pieces:
            upload.unpack(root, path, piece)
        try:
            result = run_here(upload.relocate(plan, root, unpacked_here=True))
        finally:
            classes.forget(Path(root))
    return {"error": result["error"].replace(root, "")} if "error" in result else result


def run_here(plan: Plan) -> Result:
    """The run's summary, or its error."""
    try:
        with contextlib.closing(Stepper(plan)) as stepper:
            stepper.run_to_end()
    except (InputError, RunError) as error:
        return {"error": str(error)}
    summary = stepper.summary()
    return {"host": socket.gethostname()} | {key: value for key, value in summary.items() if key != "actors"}
