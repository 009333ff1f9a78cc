"""The confusion matrix and the learning curves."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure

from schemas.errors import InputError

if TYPE_CHECKING:
    from actors.signs.optimizers import Curve


def confusion(pairs: list[tuple[str, str]], path: Path) -> None:
    """Each pair is a true label and the answer."""
    counts = Counter(pairs)
    rows = sorted({label for label, _ in pairs}, key=lambda label: (len(label), label))
    columns = [row for row in rows if len(row) < 3]
    columns += sorted({answer for _, answer in pairs} - set(columns))
    matrix = np.array([[counts[row, column] for column in columns] for row in rows], ndmin=2)
    figure = Figure((9, 8), layout="constrained")
    axes = figure.subplots()
    shares = matrix / matrix.sum(axis=1, keepdims=True).clip(1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(matrix):
        colour = "white" if shares[row, column] > 0.5 else "black"
        axes.text(column, row, str(matrix[row, column]), ha="center", va="center", color=colour, fontsize=8)
    axes.set_xticks(range(len(columns)), columns)
    for tick in axes.get_xticklabels():
        tick.set_rotation(90 * (len(tick.get_text()) > 2))
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlabel="read as", ylabel="signed")
    _save(figure, path)


def learning(curves: dict[str, "Curve"], accuracy: dict[str, float], path: Path) -> None:
    figure = Figure((11, 4.5), layout="constrained")
    by_step, by_time = figure.subplots(1, 2, sharey=True)
    for name, curve in curves.items():
        steps = np.arange(1, len(curve.losses) + 1)
        by_step.loglog(steps, curve.losses, label=f"{name}: {accuracy[name]:.1%} on unseen pictures")
        by_time.loglog(steps * curve.cpu_s / len(steps), curve.losses)
    by_step.set(xlabel="iteration", ylabel="training loss")
    by_time.set(xlabel="CPU seconds")
    by_step.legend(fontsize=8)
    _save(figure, path)


def _save(figure: Figure, path: Path) -> None:
    try:
        figure.savefig(path, dpi=100)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
