"""Draws a log: traces for numbers, a timeline for events, and the application's own panels beside them."""

import math
import textwrap
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graph import bundle
from graph.logs.reader import Log
from graph.logs.tables import flatten
from graph.text import describe
from schemas.errors import InputError
from schemas.message import SECOND_NS

MAX_POINTS = 2000
"""Of one panel. A longer run is thinned evenly, which keeps the memory flat."""

MAX_LINES = 8
"""More series than this are rows of a heat map."""

MAX_LABELS, LANES = 40, 5  # A timeline's labels take turns in these rows. More would overlap.
MAX_PANELS = 12  # Of those that nobody named. More do not fit a page.
STYLE: Any = {"text.parse_math": False, "font.size": 9, "axes.titlelocation": "left"}  # Users' "$" is text.


class _Panel:
    def __init__(self, name: str) -> None:
        parts = name.split(".")
        self.name, self.port, self.field = name, ".".join(parts[:2]), ".".join(parts[2:])
        self.times_s: list[float] = []
        self.values: list[Any] = []
        self._stride, self._seen = 1, 0

    def wants_next(self) -> bool:
        self._seen += 1
        return (self._seen - 1) % self._stride == 0

    def add(self, time_s: float, value: Any) -> None:
        self.times_s.append(time_s)
        self.values.append(value)
        if len(self.values) > MAX_POINTS:
            self.times_s, self.values, self._stride = self.times_s[::2], self.values[::2], 2 * self._stride


def plot(log: Log, names: list[str], span_ns: tuple[int, int], target: Path) -> None:
    """`names` are `actor.port.field` for numbers, and `actor.port` for a timeline."""
    panels = [_Panel(name) for name in names or log.plan.plot or _every_number(log)]
    ports = {log.port(panel.port) for panel in panels}
    for port, sent_ns, packet in log.records(ports, span_ns):
        for panel in panels:
            if panel.port == port and panel.wants_next():
                message = log.open(packet, dict if panel.field else log.kind(port))[1]
                if value := _numbers(message, panel.field) if panel.field else describe(message):
                    panel.add(sent_ns / SECOND_NS, value)
    if empty := [panel.name for panel in panels if not panel.values and names]:
        raise InputError(f'{log.path} has nothing to plot for "{empty[0]}".')
    if not (panels := [panel for panel in panels if panel.values]):
        raise InputError(f"{log.path} has nothing to plot.")
    with mpl.rc_context(STYLE):
        _figure(log, panels, span_ns).savefig(target, dpi=110)


def _figure(log: Log, panels: list[_Panel], span_ns: tuple[int, int]) -> Figure:
    sides = list(map(bundle.find, bundle.settings().SIDE_PANELS))
    numbers = [panel for panel in panels if panel.field]
    beside = {panel: side for panel in numbers for side in sides if side.fits(panel.field, panel.values[0])}
    series = [panel for panel in panels if panel not in beside]
    figure = Figure(figsize=(15 if beside else 10, max(5, 1.9 * len(series))), layout="constrained")
    figure.suptitle(f"{log.plan.name}, seed {log.plan.seed}")
    halves: Any = figure.subfigures(1, 2, width_ratios=(1, 2)) if beside and series else (figure, figure)
    for row, (panel, side) in enumerate(beside.items(), 1):
        side.draw(halves[0].add_subplot(len(beside), 1, row, title=panel.name), panel.field, panel.values)
    for row, panel in enumerate(series, 1):
        axes = halves[1].add_subplot(len(series), 1, row, title=panel.name)
        (_traces if panel.field else _timeline)(axes, panel)
        axes.set(xlabel="time (s)", xlim=[time_ns / SECOND_NS for time_ns in span_ns])
        axes.label_outer()
    return figure


def _traces(axes: Axes, panel: _Panel) -> None:
    keys = list(dict.fromkeys(key for value in panel.values for key in value))
    table = np.array([[value.get(key, np.nan) for value in panel.values] for key in keys], float)
    labels = [key.removeprefix(panel.field).lstrip(".") for key in keys]
    if all(isinstance(value, bool) for value in panel.values[0].values()):
        _bars(axes, panel.times_s, labels, table)
        return
    if len(keys) > MAX_LINES:
        mesh = axes.pcolormesh(panel.times_s, range(len(keys)), table, shading="nearest", rasterized=True)
        axes.figure.colorbar(mesh, ax=axes, pad=0.01)
        axes.set_ylabel("index")
        return
    for label, row in zip(labels, table, strict=True):
        axes.plot(panel.times_s, row, linewidth=1, label=label)
    if len(keys) > 1:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=7)


def _bars(axes: Axes, times_s: list[float], labels: list[str], table: np.ndarray) -> None:
    """A row for each, black while it is true, as in a footfall diagram."""
    axes.pcolormesh(times_s, range(len(labels)), table, shading="nearest", cmap="Greys", vmin=0, vmax=1)
    axes.hlines(np.arange(len(labels) + 1) - 0.5, times_s[0], times_s[-1], "white", linewidth=1.5)
    axes.set_yticks(range(len(labels)), labels, fontsize=6)
    axes.invert_yaxis()


def _timeline(axes: Axes, panel: _Panel) -> None:
    axes.vlines(panel.times_s, 0, LANES, linewidth=0.8, color="grey")
    stride = math.ceil(len(panel.values) / MAX_LABELS)
    for index, (time_s, text) in enumerate(zip(panel.times_s[::stride], panel.values[::stride], strict=True)):
        label = " " + textwrap.shorten(text, 50, placeholder="…")
        axes.text(time_s, LANES - 0.5 - index % LANES, label, va="center", fontsize=8, clip_on=True)
    axes.set(yticks=[], ylim=(0, LANES))


def _numbers(payload: dict[str, Any], field: str) -> dict[str, float]:
    top = field.partition(".")[0]
    cells = flatten(top, payload.get(top))
    wanted = ((k, v) for k, v in cells if k == field or k.startswith((f"{field}.", f"{field}[")))
    return {key: value for key, value in wanted if isinstance(value, int | float)}


def _every_number(log: Log) -> list[str]:
    firsts: dict[str, dict[str, Any]] = {}
    for port, _, packet in log.records(log.plan.ports):
        if port not in firsts:
            firsts[port] = log.open(packet, dict)[1]
    fields = [f"{port}.{key}" for port, one in sorted(firsts.items()) for key in one if _numbers(one, key)]
    return [*fields, *(port for port in log.plan.show if port in firsts)][:MAX_PANELS]
