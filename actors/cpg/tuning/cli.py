"""The command line of `milpies tune`."""

import contextlib
import statistics
import sys
import typing
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
import yaml
from tqdm import trange

from actors.cpg import style
from actors.cpg.tuning import search
from actors.cpg.tuning.search import Aim, Report
from graph.cli import options, run
from graph.files.check import check
from graph.files.format import GraphFile
from graph.launch import prepare
from graph.plan import Plan
from graph.storage import destinations
from graph.sweep import pool
from graph.sweep.journal import Journal
from graph.sweep.tasks import Uploads
from schemas.errors import InputError, RunError
from schemas.mechanics import EngineName
from schemas.robots.files import load_description
from schemas.robots.kinds import chassis_of
from schemas.robots.legged import LeggedChassis

TRIAL_S = 5  # Four seconds are measured, which is eight ordinary strides.
CHECK_S, CHECK_SEEDS = 10, 3  # The best gaits are tried again for longer, on seeds that the search never had.
FINALISTS = 3
LUCK, LUCKY_REPEATS, LUCKY_CHECK_SEEDS = 0.02, 3, 16
"""If the seed changes the usual speed by this share, as on rough ground, each gait gets so many seeds."""
AGREEMENT = 0.2  # The most by which the engines' speeds may differ, as a share of the first's.

Gait = dict[str, float]


def tune(parser: ArgumentParser, arguments: list[str]) -> int:
    """Searches, checks the best gait in both engines, and writes it."""
    parser.add_argument("--for", dest="aim", choices=typing.get_args(Aim), default="speed")
    parser.add_argument("--generations", type=options.count, default=20, metavar="N", help="(default: 20)")
    parser.add_argument("--out", type=Path, metavar="FILE", help="(default: gait-speed.yaml, and likewise)")
    pool.add_workers(parser)
    has_graph = bool(arguments) and not arguments[0].startswith("-")
    file, args = run.parse(parser, arguments if has_graph else ["gait", *arguments])
    out = args.out or Path(f"gait-{args.aim}.yaml")
    journal_path = out.with_name(f"{out.stem}-runs.jsonl")
    with destinations.writing([out], args.overwrite), destinations.claimed([journal_path]):
        trials = _Trials(file, args, Journal(journal_path))
        with contextlib.closing(trials.pool):
            result = _tune(trials, args.aim, args.generations)
        with destinations.drafting(out) as draft:
            draft.write_text(_as_file(args.aim, result), encoding="utf-8")
    if args.json:
        options.print_json({"file": str(out)} | result)
    else:
        print(*_lines(result), f"Use it in any run with --gait {out}", sep="\n")
    return 0


class _Trials:
    """Runs gaits in the graph, with the command line's options."""

    def __init__(self, file: GraphFile, args: Namespace, journal: Journal) -> None:
        self._file, self._journal = file, journal
        self._settings = replace(options.settings(args), fast=True, duration_s=args.duration or TRIAL_S)
        plan = self._plan({}, {})
        if "gait" not in plan.summary or not {"body", "cpg"} <= plan.actors.keys():
            raise InputError('tune needs the graph "gait", or one that extends it.')
        chassis = chassis_of(load_description(plan.actors["body"].params["robot"]))
        if not isinstance(chassis, LeggedChassis):
            raise InputError("This robot has wheels, and so no gait to tune.")
        if chassis.base.defect:
            raise InputError(f"This robot cannot walk: {chassis.base.defect.en}.")
        cpg = plan.actors["cpg"].params
        self.kept = style.changes(style.chosen(cpg))
        """What the user has set of the gait, which is not searched."""
        self.ranges = {name: each for name, each in search.ranges(chassis).items() if name not in self.kept}
        if len(self.ranges) < 2:
            raise InputError("tune needs two of the gait's parameters to be left unset.")
        self.seed, self.engine = plan.seed, plan.actors["body"].params["engine"]
        self.check_seeds = CHECK_SEEDS
        self.pool = pool.Pool(journal, args, Uploads(), search.POPULATION)

    def _plan(self, gait: Gait, changes: dict[str, Any], **how: Any) -> Plan:
        gait_changes = {f"cpg.{name}": value for name, value in gait.items()}
        plan = check(
            self._file, replace(self._settings, set=self._settings.set | gait_changes | changes, **how)
        )
        prepare.query_actors(plan)
        prepare.write_nothing(plan)
        return plan

    def run(
        self, gaits: list[Gait], seeds: range, changes: dict[str, Any] | None = None, **how: Any
    ) -> list[list[dict[str, Any]]]:
        """Each gait's summary, or its `error`, at each seed."""
        rows = []
        for gait in gaits:
            plan = self._plan(gait, changes or {}, **how)
            plans = [msgspec.structs.replace(plan, seed=seed) for seed in seeds]
            rows.append({self.pool.uploads.key(each): each for each in plans})
        for _ in self.pool.run({key: plan for row in rows for key, plan in row.items()}):
            pass
        return [[self._journal.results[key] for key in row] for row in rows]

    def check(
        self, gaits: list[Gait], first_seed: int, changes: dict[str, Any] | None = None
    ) -> list[Report]:
        """Each gait's mean report, over longer runs."""
        rows = self.run(gaits, range(first_seed, first_seed + self.check_seeds), changes, duration_s=CHECK_S)
        return [_mean(list(map(_report, summaries))) for summaries in rows]


def _tune(trials: _Trials, aim: Aim, generations: int) -> dict[str, Any]:
    """Each generation has seeds of its own, so that no gait is fitted to one stretch of rough ground."""
    usual, again = map(_report, trials.run([{}], range(trials.seed, trials.seed + 2))[0])
    if usual["speed_m_s"] <= 0 or not usual["cost_of_transport"]:
        raise InputError(
            "The usual gait gets nowhere here, so there is nothing to improve on. Ease the terrain."
        )
    repeats = 1
    if abs(again["speed_m_s"] / usual["speed_m_s"] - 1) > LUCK:
        repeats, trials.check_seeds = LUCKY_REPEATS, LUCKY_CHECK_SEEDS
    searches = [search.Search(family, trials.seed) for family in search.families(trials.ranges)]
    for generation in (progress := trange(generations, unit="generation", file=sys.stderr)):
        optimiser = search.next_of(searches, generation)
        gaits, first_seed = optimiser.ask(), trials.seed + generation * repeats
        rows = trials.run(gaits, range(first_seed, first_seed + repeats))
        scores = [[search.score(aim, summary.get("gait"), usual) for summary in row] for row in rows]
        optimiser.tell(list(map(statistics.fmean, scores)))
        tried = sorted((each for one in searches for each in one.tried), key=lambda each: -each[0])
        progress.set_postfix_str(f"the best is {tried[0][0]:.2f} times the usual")
    finalists, first_seed = [gait for _, gait in tried[:FINALISTS]], trials.seed + generations * repeats
    reports = trials.check([{}, *finalists], first_seed)
    best = max(range(len(finalists)), key=lambda index: search.score(aim, reports[1 + index], reports[0]))
    return _verify(trials, aim, finalists[best], first_seed + trials.check_seeds)


def _verify(trials: _Trials, aim: Aim, gait: Gait, first_seed: int) -> dict[str, Any]:
    """Measures the gait beside the usual one, in the other engine too, and fits odometry on level ground."""
    usual, tuned = trials.check([{}, gait], first_seed)
    if search.score(aim, tuned, usual) <= search.score(aim, usual, usual):
        raise RunError(
            "No gait was better than the usual one on new seeds, so none is written. Try more --generations."
        )
    [other] = (name for name in typing.get_args(EngineName) if name != trials.engine)
    speeds_m_s = {trials.engine: tuned["speed_m_s"], other: None}
    if find_spec(other):
        speeds_m_s[other] = trials.check([gait], first_seed, {"body.engine": other})[0]["speed_m_s"]
    level = {"body.slope_deg": 0, "body.roughness_m": 0, "body.step_m": 0, "cpg.stride_share": 1}
    [[walk]] = trials.run([gait], range(first_seed, first_seed + 1), level, duration_s=CHECK_S)
    stride_share = round(_report(walk)["speed_m_s"] / walk["odometry_m_s"], 3)
    agree = speeds_m_s[other] and abs(speeds_m_s[other] / tuned["speed_m_s"] - 1) <= AGREEMENT
    gait = trials.kept | gait | ({"stride_share": stride_share} if stride_share > 0 else {})
    return {"gait": gait, "usual": usual, "tuned": tuned, "speeds_m_s": speeds_m_s, "engines_agree": agree}


def _report(summary: dict[str, Any]) -> Report:
    if "error" in summary:
        raise RunError(summary["error"])
    if not summary["gait"]:
        raise InputError("--duration is too short to measure a gait.")
    return summary["gait"]


def _mean(reports: list[Report]) -> Report:
    """`fell` becomes the share of runs in which it did."""
    columns = {name: [report[name] for report in reports] for name in reports[0]}
    return {name: None if None in values else statistics.fmean(values) for name, values in columns.items()}


def _lines(result: dict[str, Any]) -> list[str]:
    lines = [
        f"{name}: {each['speed_m_s']:.3f} m/s, or {each['body_lengths_s']:.2f} body lengths/s, "
        f"at a cost of transport of {each['cost_of_transport'] or float('nan'):.2f}"
        for name in ("usual", "tuned")
        for each in [result[name]]
    ]
    (_, first_m_s), (other, other_m_s) = result["speeds_m_s"].items()
    if other_m_s is None:
        return [*lines, f"It is NOT checked in a second engine, as {other} is not installed."]
    verdict = "within" if result["engines_agree"] else "so DO NOT trust it: that is not within"
    return [*lines, f"In {other} it walks {other_m_s:.3f} m/s, {verdict} {AGREEMENT:.0%} of {first_m_s:.3f}."]


def _as_file(aim: Aim, result: dict[str, Any]) -> str:
    heading = "".join(f"# {line}\n" for line in (f'Tuned for {aim} by "milpies tune".', *_lines(result)))
    return heading + yaml.safe_dump({"version": 1} | result["gait"], sort_keys=False)
