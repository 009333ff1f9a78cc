"""Which floor the camera has looked over, well enough to have found an object on it."""

import cv2
import numpy as np

from actors.decision.navigation.floor_scan import FloorScan

CELL_M = 0.1
CELLS = 500  # 50 m a side. It slides when the robot nears its edge.
EDGE_CELLS = 50
SIGHT_M = 2.0  # The smallest object is then five pixels, the fewest that perception finds.
UNTOLD_M = 0.6  # What it counts as seen in a column that does not tell where the floor ends.
LOOKS = 3  # As many pictures as it takes to be sure of a thing.
FREE_MARGIN_M = 1.5 * CELL_M  # So that no cell that holds a wall counts as free.
SEEN_FREE, TRODDEN, SEEN_AFAR = 1, 2, 4  # Bits.
AFAR_M = 4.0  # Floor so far off is too small to search or to clear of marks, but shows that there is a way.
SUBPIXEL_BITS = 4  # OpenCV draws at this many bits of a cell.
FAN_CELLS = round(AFAR_M / CELL_M) + 1
_OFFSETS_M = np.arange(-FAN_CELLS, FAN_CELLS + 1) * CELL_M
IN_SIGHT = np.uint8(np.where(np.hypot(_OFFSETS_M, _OFFSETS_M[:, None]) < SIGHT_M, SEEN_FREE, 0) | SEEN_AFAR)
"""The bits that floor earns by being seen, at each cell round the camera."""


class Coverage:
    """Its layers are indexed by row (y) and column (x). `origin` is the centre of the first cell."""

    def __init__(self) -> None:
        self.origin = -complex(CELLS, CELLS) * CELL_M / 2
        self.known = np.zeros((CELLS, CELLS), np.uint8)
        """The floor that it has ever seen or stood on."""
        self._free = np.zeros((CELLS, CELLS), np.uint8)  # What was surely floor, and by which bits.
        self._looks = np.zeros((CELLS, CELLS), np.uint8)

    @property
    def known_m2(self) -> float:
        return cv2.countNonZero(self.known) * CELL_M**2

    def cell(self, point: complex) -> tuple[int, int]:
        """Column and row."""
        offset = (point - self.origin) / CELL_M
        return round(offset.real), round(offset.imag)

    def searched(self, window: tuple[slice, slice]) -> np.ndarray:
        return self._looks[window] >= LOOKS

    def has_searched(self, point: complex) -> bool:
        """A point that has slid off the map counts as searched."""
        column, row = self.cell(point)
        return not (0 <= column < CELLS and 0 <= row < CELLS) or bool(self._looks[row, column] >= LOOKS)

    def is_known(self, point: complex) -> bool:
        column, row = (min(max(index, 0), CELLS - 1) for index in self.cell(point))
        return bool(self.known[row, column])

    def was_free(self, points: np.ndarray, how: int = SEEN_FREE | TRODDEN) -> np.ndarray:
        """Whether it has been sure that there was floor at each point."""
        cells = (points - self.origin) / CELL_M
        rows, columns = np.clip(np.round([cells.imag, cells.real]), 0, CELLS - 1).astype(int)
        return self._free[rows, columns] & how > 0

    def stand(self, point: complex, radius_m: float) -> None:
        """The robot is here."""
        column, row = self.cell(point)
        if min(column, row) < EDGE_CELLS or max(column, row) > CELLS - EDGE_CELLS:
            self._slide(CELLS // 2 - column, CELLS // 2 - row)
        cv2.circle(self.known, self.cell(point), round(radius_m / CELL_M), (1,), cv2.FILLED)
        cv2.circle(self._free, self.cell(point), round(radius_m / CELL_M), (TRODDEN,), cv2.FILLED)
        self.write_off(point, radius_m)

    def see(self, scan: FloorScan) -> None:
        """A thing that the picture's side cuts is not recognised, so the outer columns do not count."""
        reach_m = np.where(np.isnan(scan.distances_m), UNTOLD_M, np.minimum(scan.distances_m, SIGHT_M))
        reach_m = np.fmin(reach_m, np.maximum(scan.doubts_m, UNTOLD_M))
        window, view = self._fan(scan, reach_m)
        self.known[window] |= view
        self._looks[window] = np.minimum(self._looks[window] + view, LOOKS)
        free_m = np.minimum(np.fmax(scan.free_m - FREE_MARGIN_M, 0), AFAR_M)
        self._free[window] |= self._fan(scan, free_m)[1] * IN_SIGHT

    def _fan(self, scan: FloorScan, reach_m: np.ndarray) -> tuple[tuple[slice, slice], np.ndarray]:
        """The cells round the camera, and which of them are within these distances of it."""
        (column, row), side = self.cell(scan.sensors.at), FAN_CELLS
        window = np.s_[row - side : row + side + 1, column - side : column + side + 1]
        rim = scan.points(reach_m)[1:]
        rim[-1] = scan.sensors.at
        cells = (rim - self.origin) / CELL_M - complex(column - side, row - side)
        outline = np.rint(cells.view(float).reshape(-1, 2) * (1 << SUBPIXEL_BITS)).astype(np.int32)
        view = np.zeros(self.known[window].shape, np.uint8)
        cv2.fillPoly(view, [outline], (1,), shift=SUBPIXEL_BITS)
        return window, view

    def write_off(self, point: complex, radius_m: float) -> None:
        """Gives up searching the floor round a point."""
        cv2.circle(self._looks, self.cell(point), round(radius_m / CELL_M), (LOOKS,), cv2.FILLED)

    def reopen(self, point: complex, radius_m: float) -> None:
        """The floor round a point is worth a new look."""
        cv2.circle(self._looks, self.cell(point), round(radius_m / CELL_M), (0,), cv2.FILLED)

    def start_afresh(self) -> None:
        """Everywhere is worth a new look."""
        self._looks[:] = 0

    def _slide(self, columns: int, rows: int) -> None:
        self.origin -= complex(columns, rows) * CELL_M
        for layer in (self.known, self._free, self._looks):
            layer[:] = np.roll(layer, (rows, columns), (0, 1))
            layer[slice(rows) if rows >= 0 else slice(rows, None)] = 0
            layer[:, slice(columns) if columns >= 0 else slice(columns, None)] = 0
