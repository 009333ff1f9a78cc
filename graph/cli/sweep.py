"""`milpies sweep`: one graph over many seeds and parameter values, on the logical clock."""

import contextlib
import itertools
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
from tqdm import tqdm

from graph.cli import options, run
from graph.files.check import check
from graph.files.format import MAX_SEED, GraphFile
from graph.launch import prepare
from graph.plan import Plan
from graph.storage import destinations
from graph.sweep import pool
from graph.sweep.journal import Journal, Result
from graph.sweep.tasks import Uploads
from schemas.errors import InputError

MAX_RUNS = 100_000  # Every plan is made, and held in memory, before the first run.
SHOWN_RUNS = 10  # On the terminal.
JOURNAL, TABLE, PLOT = "runs.jsonl", "results.csv", "results.png"

Setting = dict[str, Any]  # A run's seed, and its value of each parameter that is varied.


def sweep(parser: ArgumentParser, arguments: list[str]) -> int:
    """Makes the runs that the journal lacks. The status is 1 if one failed."""
    parser.add_argument("--seeds", metavar="0..99", help="a range with both ends, or a list")
    parser.add_argument("--vary", action="append", default=[], metavar="ACTOR.PARAM=A,B,C", help="may repeat")
    parser.add_argument("--out", type=Path, metavar="FOLDER", help="(default: sweep-GRAPH)")
    pool.add_workers(parser)
    file, args = run.parse(parser, arguments)
    varied = {k: v.split(",") for k, v in options.pairs(args.vary, "--vary", "ACTOR.PARAM=A,B,C").items()}
    uploads = Uploads()
    runs = [(settings, uploads.key(plan), plan) for settings, plan in _plans(file, args, varied)]
    folder = args.out or Path(f"sweep-{file.path.stem}")
    if not (folder / JOURNAL).exists() and any((folder / name).exists() for name in (TABLE, PLOT)):
        raise InputError(f"{folder} holds results that are not a sweep's. Choose another folder with --out.")
    folder.mkdir(parents=True, exist_ok=True)
    with destinations.claimed([folder / JOURNAL]):
        (folder / JOURNAL).touch()
        journal = Journal(folder / JOURNAL)
        left = {key: plan for _, key, plan in runs if key not in journal.results}
        try:
            with contextlib.closing(pool.Pool(journal, args, uploads, len(left))) as workers:
                made, before = workers.run(left), len(runs) - len(left)
                for _ in tqdm(
                    made, total=len(runs), initial=before, unit="run", disable=None if left else True
                ):
                    pass
        finally:
            done = [(settings, journal.results[key]) for settings, key, _ in runs if key in journal.results]
            _report(done, list(varied), folder)
    errors = [(settings, result["error"]) for settings, result in done if "error" in result]
    if errors:
        settings, error = errors[0]
        print(f"{len(errors)} of {len(runs)} runs failed. With {settings}: {error}", file=sys.stderr)
    if args.json:
        options.print_json({"runs": [settings | result for settings, result in done]})
    else:
        _print_excerpt(done, list(varied))
        print(f"{len(runs)} runs, {len(left)} of them new: {folder / TABLE}, {folder / PLOT}")
    return int(bool(errors))


def _plans(file: GraphFile, args: Namespace, varied: dict[str, list[str]]) -> Iterator[tuple[Setting, Plan]]:
    base = replace(options.settings(args), fast=True)
    seeds = _seeds(args.seeds) if args.seeds else []
    for count, values in enumerate(itertools.product(*varied.values()), 1):
        if count * max(len(seeds), 1) > MAX_RUNS:
            raise InputError(f"That is more than the limit of {MAX_RUNS} runs.")
        plan = check(file, replace(base, set=base.set | dict(zip(varied, values, strict=True))))
        prepare.query_actors(plan)
        settings = {}
        for target, text in zip(varied, values, strict=True):
            name, _, key = target.partition(".")
            value = plan.actors[name].params[key]
            settings[target] = value if isinstance(value, int | float) else text
        unwritten = prepare.write_nothing(plan) + ([args.record] if args.record else [])
        if unwritten and count == 1:
            print(
                f"A sweep does not write {unwritten[0]}. Any of its runs, made alone, would.", file=sys.stderr
            )
        for seed in seeds or [plan.seed]:
            yield {"seed": seed} | settings, msgspec.structs.replace(plan, seed=seed)


def _seeds(text: str) -> list[int]:
    seeds: list[int] = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,19})(?:\.\.([0-9]{1,19}))?\s*", part)
        first, last = (int(match[1]), int(match[2] or match[1])) if match else (1, 0)
        if not first <= last <= MAX_SEED:
            raise InputError(f'--seeds takes a range or a list, such as 0..99 or 1,5,8, not "{part}".')
        seeds += range(first, min(last, first + MAX_RUNS) + 1)
    return list(dict.fromkeys(seeds))


def _report(done: list[tuple[Setting, Result]], varied: list[str], folder: Path) -> None:
    if done:
        from graph.sweep import report

        rows = [report.row(settings, result) for settings, result in done]
        with destinations.drafting(folder / TABLE) as draft:
            report.write_csv(rows, draft)
        with destinations.drafting(folder / PLOT) as draft:
            report.draw(rows, varied, draft)


def _print_excerpt(done: list[tuple[Setting, Result]], varied: list[str]) -> None:
    from graph.sweep import report

    rows = [report.row(settings, result) for settings, result in done]
    if names := report.excerpt(rows, varied, options.WIDTH):
        cells = [[row.get(name, "failed" if "error" in row else None) for name in names] for row in rows]
        options.print_table(names, cells[:SHOWN_RUNS])
        print(f"… and {len(rows) - SHOWN_RUNS} more.\n" if len(rows) > SHOWN_RUNS else "")
