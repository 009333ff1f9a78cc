"""What the robot believes of its surroundings."""

import msgspec

from schemas.message import Message
from schemas.sightings import Kind
from schemas.world import Pose

UNKNOWN, FREE, OCCUPIED = 0, 1, 2


class MappedThing(msgspec.Struct, frozen=True):
    """An agent, object or place, where the robot remembers it."""

    kind: Kind
    name: str
    at_m: tuple[float, float]


class FloorMap(Message, frozen=True):
    """Decision's map, twice a second while it is read or recorded. The robot began at (0, 0), along x."""

    queue = "latest"
    display = True

    pose: Pose
    things: tuple[MappedThing, ...]
    corner_m: tuple[float, float]
    """Of the grid, where x and y are least."""
    cell_m: float
    columns: int
    cells: bytes
    """An occupancy grid, row by row, a byte to a cell: 0 if unknown, 1 if free and 2 if occupied."""

    def describe(self) -> str:
        return f"a map with {self.cells.count(FREE) * self.cell_m**2:.0f} m² of free floor"
