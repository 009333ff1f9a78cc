"""Where many runs are made: on a cluster, on this machine's cores, or one by one in this process."""

import contextlib
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import Any

from graph.cli import options
from graph.launch import prepare
from graph.launch.ray import connection, membership, services
from graph.plan import Plan
from graph.processes import usable_cores
from graph.sweep.journal import Journal
from graph.sweep.tasks import Uploads, run_all, run_here


def add_workers(parser: ArgumentParser) -> None:
    """The option that a `Pool` reads, besides a run's own --local and --address."""
    parser.add_argument("--workers", type=options.count, metavar="N", help="runs at once (default: cores)")


class Pool:
    """Makes the runs that a journal lacks. Ray is started only if there is one, and kept until `close`."""

    def __init__(self, journal: Journal, args: Namespace, uploads: Uploads, most_at_once: int) -> None:
        """It starts no more workers than `most_at_once`, the most plans that `run` will be given."""
        options.check_address(args)
        self.uploads = uploads
        self._journal, self._args, self._most_at_once = journal, args, most_at_once
        self._stack = contextlib.ExitStack()
        self._ray: Any = None

    def run(self, plans: dict[str, Plan]) -> Iterator[str]:
        """Takes plans by their keys, and yields each new one's key once the journal has its result."""
        if not (left := {key: plan for key, plan in plans.items() if key not in self._journal.results}):
            return
        if self._args.local:
            results: Any = ((key, run_here(plan)) for key, plan in left.items())
        else:
            ray = self._ray = self._ray or self._start_ray(next(iter(left.values())))
            at_once = self._args.workers or 2 * int(ray.cluster_resources()["CPU"])
            results = run_all(ray, left, self.uploads, at_once)
        for key, result in results:
            self._journal.add(key, result)
            yield key

    def _start_ray(self, first: Plan) -> Any:
        args = self._args
        prepare.fetch(first, list(first.actors))
        if args.address or membership.current():
            return self._stack.enter_context(connection.connected(args.address, []))
        cores = args.workers or usable_cores()
        return self._stack.enter_context(services.embedded(min(cores, self._most_at_once)))

    def close(self) -> None:
        self._stack.close()
