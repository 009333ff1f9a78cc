"""The ground of a world. All positions are in the floor's own frame, so a slope only tilts gravity."""

import itertools
import math

import numpy as np

from schemas.shapes import Shape, Vector
from schemas.world import Point, World

BLOCK_M = 0.1  # The side of a bump: half a stride, so that each step finds another height.
PATTERN_BLOCKS = 256  # The bumps repeat after so many.
LEVEL_M = 0.4  # The ground is level so near the start and each object.
MARGIN_M = 0.15  # Blocks lie this far beyond the robot.
FIRST_STEP_M, STEPS, STAIR_WIDTH_M = 0.8, 20, 10.0
LANDING_M = 10.0  # Beyond the last step.


def up(world: World) -> Vector:
    """The unit vector against gravity."""
    slope_rad = math.radians(world.terrain.slope_deg)
    return math.sin(slope_rad), 0.0, math.cos(slope_rad)


class RoughGround:
    """Square blocks of random heights. Only those round the robot exist: it has no end, and costs little.

    A height field would not do, as PyBullet lets a small foot through its surface.
    """

    def __init__(self, world: World, reach_m: float, rng: np.random.Generator) -> None:
        """`reach_m` is from the robot's centre to its furthest part."""
        self._thickness_m = 2 * world.terrain.roughness_m  # Half of a block at most stands out of the floor.
        self._heights_m = rng.uniform(0, world.terrain.roughness_m, (PATTERN_BLOCKS, PATTERN_BLOCKS))
        self._level = world.start.at, *(item.at for item in world.objects)
        self._half_side = math.ceil((reach_m + MARGIN_M) / BLOCK_M)
        self._cells: dict[int, tuple[int, int]] = {}  # Where each block is.
        self._middle: tuple[int, int] | None = None
        self._colour = world.floor.colour
        self.follow(world.start.at)

    def blocks(self) -> list[Shape]:
        """Where they are now, by number."""
        size_m = (BLOCK_M, BLOCK_M, self._thickness_m)
        return [
            Shape("box", size_m, self._centre_m(*cell), self._colour)
            for _, cell in sorted(self._cells.items())
        ]

    def follow(self, centre: Point) -> list[tuple[int, Vector]]:
        """The blocks that must move to be round the robot, by number. They wrap from side to side."""
        middle = round(centre[0] / BLOCK_M), round(centre[1] / BLOCK_M)
        if middle == self._middle:
            return []
        self._middle, side, moves = middle, 2 * self._half_side + 1, []
        spans = (range(each - self._half_side, each + self._half_side + 1) for each in middle)
        for column, row in itertools.product(*spans):
            if self._cells.get(number := column % side * side + row % side) != (column, row):
                self._cells[number] = column, row
                moves.append((number, self._centre_m(column, row)))
        return moves

    def _centre_m(self, column: int, row: int) -> Vector:
        at = column * BLOCK_M, row * BLOCK_M
        is_level = any(math.dist(at, spot) < LEVEL_M for spot in self._level)
        top_m = -BLOCK_M if is_level else self._heights_m[column % PATTERN_BLOCKS, row % PATTERN_BLOCKS]
        return *at, float(top_m) - self._thickness_m / 2


def stairs(world: World) -> list[Shape]:
    """A slab for each step, lying on the one below. They rise along x, ahead of the start."""
    rise_m, tread_m = world.terrain.step_m, world.terrain.tread_m
    x_m, y_m = world.start.at
    end_m = x_m + FIRST_STEP_M + STEPS * tread_m + LANDING_M
    slabs = []
    for step in range(STEPS if rise_m else 0):
        length_m = LANDING_M + (STEPS - step) * tread_m
        at_m = (end_m - length_m / 2, y_m, (step + 0.5) * rise_m)
        slabs.append(Shape("box", (length_m, STAIR_WIDTH_M, rise_m), at_m, world.floor.colour))
    return slabs
