"""A world's fixed things as boxes and posts, for physics, drawing and laying out worlds alike."""

import itertools
import math
from typing import NamedTuple

from schemas.world import World

STEP_HEIGHT_M = 0.06  # A wall no taller is for climbing, so touching it is no collision.
MAX_SLABS = 1000


class Slab(NamedTuple):
    """One straight stretch of wall."""

    centre: tuple[float, float, float]
    half_size: tuple[float, float, float]
    yaw_rad: float

    @property
    def quaternion(self) -> tuple[float, float, float, float]:
        return yaw_quaternion(self.yaw_rad)

    @property
    def is_step(self) -> bool:
        return 2 * self.half_size[2] <= STEP_HEIGHT_M

    def distance_m(self, x_m: float, y_m: float) -> float:
        dx, dy = x_m - self.centre[0], y_m - self.centre[1]
        cos, sin = math.cos(self.yaw_rad), math.sin(self.yaw_rad)
        along, across = abs(dx * cos + dy * sin), abs(dy * cos - dx * sin)
        return math.hypot(max(along - self.half_size[0], 0), max(across - self.half_size[1], 0))


def yaw_quaternion(yaw_rad: float) -> tuple[float, float, float, float]:
    return 0.0, 0.0, math.sin(yaw_rad / 2), math.cos(yaw_rad / 2)


def slabs(world: World) -> list[Slab]:
    """Each is longer by its thickness, so that corners close."""
    return [
        Slab(
            ((x0 + x1) / 2, (y0 + y1) / 2, wall.height_m / 2),
            ((math.hypot(x1 - x0, y1 - y0) + wall.thickness_m) / 2, wall.thickness_m / 2, wall.height_m / 2),
            math.atan2(y1 - y0, x1 - x0),
        )
        for wall in world.walls
        for (x0, y0), (x1, y1) in itertools.pairwise(wall.points)
    ]
