"""A sweep's results as a table and a plot."""

import math
from collections import defaultdict
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from graph.logs.plot import MAX_PANELS, STYLE
from graph.logs.tables import flatten, table
from graph.text import plain

COLUMNS = 3  # Of panels, which then fit a page.
UNPLOTTED = {"seed", "wall_s"}  # They differ between runs, and say nothing of the graph.

Row = dict[str, Any]
Numbers = dict[str, dict[str, list[float]]]  # By column, and then by the values that were varied.


def row(settings: dict[str, Any], result: dict[str, Any]) -> Row:
    """A list takes two columns: its length, and its items as text."""
    cells = dict(settings)
    for name, value in result.items():
        if isinstance(value, list):
            cells |= {f"{name}.count": len(value), name: "; ".join(map(plain, value))}
        else:
            cells.update(flatten(name, value))
    return cells


def write_csv(rows: list[Row], path: Path) -> None:
    """Writes the rows, with a column for each name in any of them."""
    with table(path, dict.fromkeys(key for cells in rows for key in cells)) as write:
        for cells in rows:
            write(cells)


def excerpt(rows: list[Row], varied: list[str], width: int) -> list[str]:
    """The columns for a terminal: what was varied, and then as many numbers as fit in `width` characters."""
    names = [*(["seed"] if len({cells["seed"] for cells in rows}) > 1 else []), *varied]
    for name in _telling(_numbers(rows, varied)):
        if sum(len(each) + 2 for each in (*names, name)) > width:
            break
        names.append(name)
    return names


def draw(rows: list[Row], varied: list[str], path: Path) -> None:
    """A panel for each number that differs between runs: a dot for each run, and a bar at their mean."""
    numbers = _numbers(rows, varied)
    names = _telling(numbers)[:MAX_PANELS]
    columns = max(1, min(COLUMNS, len(names)))
    lines = max(1, math.ceil(len(names) / columns))
    with mpl.rc_context(STYLE):
        figure = Figure(figsize=(4.2 * columns, 3.2 * lines), layout="constrained")
        for index, name in enumerate(names):
            axes = figure.add_subplot(lines, columns, index + 1)
            for x, values in enumerate(numbers[name].values()):
                spread = np.linspace(-0.15, 0.15, len(values) + 2)[1:-1]
                axes.plot(x + spread, values, "o", color="C0", alpha=0.5, markersize=4)
                axes.hlines(np.mean(values), x - 0.3, x + 0.3, color="black")
            axes.set_xticks(range(len(numbers[name])), list(numbers[name]))
            axes.set(title=name, xlabel="\n".join(varied))
        figure.savefig(path, dpi=110)


def _numbers(rows: list[Row], varied: list[str]) -> Numbers:
    numbers: Numbers = defaultdict(lambda: defaultdict(list))
    for cells in rows:
        setting = "\n".join(str(cells[name]) for name in varied) or "all seeds"
        for name, value in cells.items():
            if isinstance(value, int | float) and name not in {*varied, *UNPLOTTED}:
                numbers[name][setting].append(float(value))
    return numbers


def _telling(numbers: Numbers) -> list[str]:
    """The columns that differ between runs, or all if none does."""
    differing = [name for name, groups in numbers.items() if np.ptp(np.concatenate(list(groups.values())))]
    return differing or list(numbers)
