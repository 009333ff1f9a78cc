"""Finds ways across the map, by a wave that spreads from the robot and slows near obstacles."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from actors.decision.navigation.coverage import CELL_M, CELLS, SEEN_AFAR, SEEN_FREE, TRODDEN, Coverage
from schemas.base import MobileBase

FINE = 2  # Clearance is worked out on cells this many times finer.
BORDER_CELLS = 10  # The wave runs this far beyond what is known, taking the unknown to be free.
BLOCKED_COST = 1e5  # Of a cell that the body does not fit. It is more than any open way; a free cell costs 1.
TIGHT_COST = 10.0  # Added at the narrowest fit, falling to nothing where there is room to turn.
UNKNOWN_COST = 2.0  # Added where it has not looked, since a way through there seldom proves so short.
SHADOW_COST = 2.0  # Added beside such floor, where the far side of a piece of furniture may be.
UNPROVEN_COST = 3.0  # Added on the way to a known goal, where it has not been sure of floor.
BLIND_COST = 50.0  # The same, with no camera: it keeps to its own tracks.
DOUBTFUL_COST = 100.0  # Added on a doubtful obstacle: more than a walk across the house.
FIT_MARGIN_M = 0.08  # At each side.
TURN_MARGIN_M = 0.22  # Beyond its turning circle, where a cell costs no more than open floor.
NEIGHBOURS = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1) if down or across]


class Hazard(NamedTuple):
    """Something seen, to keep away from; `cost` is at its centre."""

    at: complex
    radius_m: float
    cost: float


class Wavefront:
    """The cost of getting from `start` to every cell. Its arrays are indexed by row (y) and column (x)."""

    def __init__(
        self,
        obstacles: np.ndarray,
        coverage: Coverage,
        base: MobileBase,
        start: complex,
        hazards: Iterable[Hazard] = (),
        goal: complex | None = None,
        narrowest_m: float = 0.0,
        doubtful: np.ndarray | None = None,
    ) -> None:
        """It keeps out of gaps narrower than `narrowest_m`, even if the robot would fit.

        `doubtful` obstacles shut no way, but it costs much to pass them, and least at a gap between them.
        """
        window = _window(coverage, [start, start if goal is None else goal])
        self._origin = coverage.origin + complex(window[1].start, window[0].start) * CELL_M
        self.searched, self.known = coverage.searched(window), coverage.known[window] > 0
        rows, columns = self.known.shape
        self.points = self._origin + CELL_M * (np.arange(columns) + 1j * np.arange(rows)[:, None])
        self.clearance_m = clearance_m = self._clearances_m(obstacles)
        fit_m = base.half_width_m + FIT_MARGIN_M
        roomy_m = max(base.front_m, fit_m)
        cramped = np.interp(clearance_m, (fit_m, roomy_m + TURN_MARGIN_M), (1, 0))
        # Round the robot, what is no tighter than where it stands stays open, or it could find no way out.
        beside = abs(self.points - start) <= roomy_m + CELL_M
        here_m = min(max(clearance_m[self.cell(start)], CELL_M), fit_m)
        blocked = clearance_m < np.where(beside, here_m, max(fit_m, narrowest_m / 2))
        self.blocked = blocked
        self.proven = coverage.was_free(self.points, SEEN_FREE | SEEN_AFAR | TRODDEN)
        known = self.known if goal is None else self.known | self.proven
        cost = 1 + TIGHT_COST * cramped**2 + (UNKNOWN_COST if base.camera else BLIND_COST) * ~known
        unseen_m = cv2.distanceTransform(known.astype(np.uint8), cv2.DIST_L2, 3) * CELL_M
        cost += SHADOW_COST * np.maximum(1 - unseen_m / (roomy_m + TURN_MARGIN_M), 0) * known
        if goal is not None:  # A short cut that it has not seen is seldom there.
            cost += UNPROVEN_COST * ~self.proven
        if doubtful is not None:
            cost += DOUBTFUL_COST * np.maximum(1 - self._clearances_m(doubtful) / fit_m, 0)
        for hazard in hazards:
            cost += hazard.cost * np.maximum(1 - abs(self.points - hazard.at) / hazard.radius_m, 0)
        self.arrival, self._before = _spread(np.where(blocked, BLOCKED_COST, cost), self.cell(start))
        self.reachable = self.arrival < BLOCKED_COST

    def _clearances_m(self, obstacles: np.ndarray) -> np.ndarray:
        free = np.ones(FINE * np.array(self.points.shape), np.uint8)
        cells = np.round((obstacles - self._origin) * FINE / CELL_M)
        inside = (
            (cells.real >= 0) & (cells.real < free.shape[1]) & (cells.imag >= 0) & (cells.imag < len(free))
        )
        free[cells.imag[inside].astype(int), cells.real[inside].astype(int)] = 0
        return cv2.distanceTransform(free, cv2.DIST_L2, 5)[::FINE, ::FINE] * (CELL_M / FINE)

    def cell(self, point: complex) -> tuple[int, int]:
        """Row and column of the nearest cell."""
        offset, (rows, columns) = (point - self._origin) / CELL_M, self.points.shape
        return min(max(round(offset.imag), 0), rows - 1), min(max(round(offset.real), 0), columns - 1)

    def path_to(self, goal: complex) -> np.ndarray:
        """Points from the robot to `goal`."""
        row, column = self.cell(goal)
        cells = [row * self.points.shape[1] + column]
        while (before := self._before[cells[-1]]) >= 0:
            cells.append(before)
        return np.append(self.points.flat[cells[:0:-1]], goal)


def _window(coverage: Coverage, points: Iterable[complex]) -> tuple[slice, slice]:
    """The rows and columns that hold what is known, and `points`."""
    x, y, width, height = cv2.boundingRect(coverage.known)
    corners = np.clip([(x, y), (x + width, y + height), *map(coverage.cell, points)], 0, CELLS - 1)
    (x0, y0), (x1, y1) = np.maximum(corners.min(axis=0) - BORDER_CELLS, 0), corners.max(axis=0) + BORDER_CELLS
    return slice(int(y0), int(y1)), slice(int(x0), int(x1))


def _spread(cost: np.ndarray, source: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Dijkstra's cost to each cell, and the index of the cell before it."""
    rows, columns = cost.shape
    indices = np.pad(np.arange(cost.size, dtype=np.int32).reshape(cost.shape), 1, mode="edge")
    ends = np.dstack([indices[1 + y : 1 + y + rows, 1 + x : 1 + x + columns] for y, x in NEIGHBOURS])
    weights = cost.ravel()[ends] * [math.hypot(*step) for step in NEIGHBOURS]
    firsts = np.arange(0, ends.size + 1, len(NEIGHBOURS), dtype=np.int32)
    graph = csr_array((weights.ravel(), ends.ravel(), firsts), (cost.size, cost.size))
    arrival, before = dijkstra(graph, indices=source[0] * columns + source[1], return_predecessors=True)
    return arrival.reshape(cost.shape), before
