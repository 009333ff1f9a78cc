"""Runs a graph, and reads a log, from Python."""

import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from graph.files.format import GraphSource


def use_one_thread() -> None:
    """Numeric libraries give the same results from run to run only on one thread."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    if "numpy" in sys.modules:  # It has read those already.
        from threadpoolctl import threadpool_limits

        threadpool_limits(1)


def run(
    graph: "GraphSource",
    *,
    options: dict[str, Any] | None = None,
    set: dict[str, Any] | None = None,
    seed: int | None = None,
    duration_s: float | None = None,
    fast: bool = False,
    local: bool = False,
    record: str | Path | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Does what the command line does with the same options, and returns the JSON summary."""
    from graph.files.check import Settings, check
    from graph.files.format import load
    from graph.launch.launcher import launch
    from graph.launch.prepare import query_actors
    from graph.launch.reporter import Reporter
    from graph.logs.format import Recording

    use_one_thread()
    plan = check(load(graph), Settings(options or {}, set or {}, seed, duration_s, fast, overwrite=overwrite))
    query_actors(plan, bool(record))
    recording = Recording(Path(record), overwrite) if record else None
    result = launch(plan, local, Reporter(plan, lambda _: None), recording)
    if result.interrupted_by:  # The run has ended in good order. The rest is for the caller's own handler.
        signal.raise_signal(result.interrupted_by)
    return result.summary


def read_log(path: str | Path, port: str) -> list[dict[str, Any]]:
    """A row for each of a port's messages, with the columns of `log export`. `pandas.DataFrame` takes it."""
    from graph.logs import tables
    from graph.logs.reader import Log

    log = Log(Path(path))
    return [row for _, row in tables.rows(log, [log.port(port)])]
