"""Where to go: the next floor to search, and where to stand before a thing."""

import cmath
import math

import cv2
import numpy as np

from actors.decision.navigation.coverage import CELL_M
from actors.decision.navigation.wavefront import Wavefront
from actors.decision.object_memory import TrackedObject

WIDE_CELLS, NOOK_CELLS = 9, 3  # The sides of a stretch of floor worth exploring, and of one worth searching.
WORTH_A_LOOK = 0.6  # The share of such a square that must be unsearched.
GAIN_CELLS = 11  # The square over which it reckons how much a look would show.
LEAST_GAIN = 0.5  # A nook counts for this much of open floor.
TURNING_COST = 10.0  # Of setting off straight behind, in cells of walking.
SETTING_OFF_COST = 4.0
DOORWAY_M, CORRIDOR_M, OPEN_FLOOR_M = (
    0.5,
    0.8,
    3.5,
)  # From the middle to a wall: the most, the most, the least.
FRINGE_CELLS = 7  # A room is taken to go on for half of this beyond what is known of it.
LEAVING_COST = 60.0  # Of leaving a room unfinished: about the walk back to it.
STRAYING_COST = 30.0  # On open floor, for each metre from where the search began, so that it spirals out.
SKIPPING_COST = 8.0  # The same in a corridor, so that it passes no door to which it must come back.
SIDES = np.exp(1j * math.tau * np.arange(24) / 24)  # From which a thing may be approached.
SEEN_SIDE_RAD = 1.9  # Those that are further than this from where it was seen may be behind a wall,
WAY_IN_POINTS = 8  # unless it has seen floor at so many points from there to the thing.
OWN_M = 0.04  # A mark this near a thing's surface is the thing.
SIGHT_LANE_M = 0.06  # A mark this near a line of sight cuts it.
CLEARANCE_COST, ENOUGH_CLEARANCE_M = 75.0, 0.3  # For each metre that the way in lacks of this much.


def unsearched_floor(
    wave: Wavefront, start: complex, heading_rad: float, origin: complex | None, within: np.ndarray | bool
) -> complex | None:
    """The handiest floor that the camera has not searched and no wall shuts off.

    A search, which has an `origin`, looks into nooks and finishes one room before the next.
    """
    unsearched = wave.reachable & ~wave.searched & within
    share = unsearched.astype(np.float32)
    side = WIDE_CELLS if origin is None else NOOK_CELLS
    worthy = unsearched & (cv2.blur(share, (side, side)) > WORTH_A_LOOK)
    if not worthy.any():
        return None
    points = wave.points[worthy]
    behind = abs(np.angle((points - start) * cmath.rect(1, -heading_rad))) / math.pi
    gain = LEAST_GAIN + (1 - LEAST_GAIN) * cv2.blur(share, (GAIN_CELLS, GAIN_CELLS))[worthy]
    effort = (wave.arrival[worthy] + TURNING_COST * behind + SETTING_OFF_COST) / gain
    if origin is not None:
        room = _room_at(wave, start)
        widest_m = wave.clearance_m[room].max(initial=0)
        if widest_m > OPEN_FLOOR_M:
            effort += STRAYING_COST * abs(points - origin)
        elif widest_m > CORRIDOR_M:
            effort += LEAVING_COST * ~room[worthy]
        else:
            effort += SKIPPING_COST * abs(points - origin)
    return complex(points[effort.argmin()])


def shut_off_floor(wave: Wavefront, was_free: np.ndarray) -> complex | None:
    """Unsearched floor that adjoins what was seen free, though the map has no way there."""
    adjoins = cv2.dilate(was_free.astype(np.uint8), np.ones((FRINGE_CELLS, FRINGE_CELLS), np.uint8)) > 0
    shut_off = adjoins & ~wave.reachable & ~wave.searched & (wave.clearance_m > ENOUGH_CLEARANCE_M + CELL_M)
    return complex(wave.points[shut_off][wave.arrival[shut_off].argmin()]) if shut_off.any() else None


def _room_at(wave: Wavefront, point: complex) -> np.ndarray:
    """The cells of the room that a point is in, to a little beyond what is known. Doorways part rooms."""
    is_near_known = (
        cv2.dilate(wave.known.astype(np.uint8), np.ones((FRINGE_CELLS, FRINGE_CELLS), np.uint8)) > 0
    )
    is_wide = is_near_known & wave.reachable & (wave.clearance_m > DOORWAY_M)
    _, rooms = cv2.distanceTransformWithLabels((~is_wide).astype(np.uint8), cv2.DIST_L2, 5)
    return is_near_known & (rooms == rooms[wave.cell(point)])


def around(thing: TrackedObject, obstacles: np.ndarray) -> np.ndarray:
    """The obstacles but for the thing itself, relative to it."""
    offsets = obstacles - thing.at
    return offsets[abs(offsets) > thing.width_m / 2 + OWN_M]


def standpoint(
    wave: Wavefront, thing: TrackedObject, distance_m: float, lane_m: float, obstacles: np.ndarray
) -> complex:
    """A point so far from the thing with a way in of this half width, square to any wall that it is beside.

    Failing that, it is on the side from which the thing was seen.
    """
    seen_side = cmath.rect(1, cmath.phase(thing.seen_from - thing.at))
    sides = seen_side * SIDES
    ways_in = thing.at + distance_m * np.outer(sides, np.linspace(0, 1, WAY_IN_POINTS))
    is_open = [all(wave.proven[wave.cell(point)] for point in way) for way in ways_in.tolist()]
    sides = sides[(abs(np.angle(SIDES)) < SEEN_SIDE_RAD) | is_open]
    offsets = around(thing, obstacles)
    local = offsets[abs(offsets) < distance_m + ENOUGH_CLEARANCE_M][:, None] / sides
    gaps_m = abs(local - np.clip(local.real, distance_m / 3, distance_m)).min(axis=0, initial=math.inf)
    cells = [wave.cell(thing.at + distance_m * side) for side in sides]
    costs = np.array([wave.arrival[cell] for cell in cells])
    costs += CLEARANCE_COST * np.maximum(ENOUGH_CLEARANCE_M - gaps_m, 0)
    usable = np.array([wave.reachable[cell] and wave.known[cell] for cell in cells])
    usable &= ~((local.real > 0) & (local.real < distance_m) & (abs(local.imag) < SIGHT_LANE_M)).any(axis=0)
    if thing.kind == "object" and (usable[0] or (gaps_m[usable] > lane_m).any()):
        usable &= gaps_m > lane_m
    flanks_m = local.imag[(local.real[:, 0] > 0) & (abs(local.imag[:, 0]) < 2 * lane_m), 0]
    is_in_slot = (
        flanks_m.min(initial=0) < 0 < flanks_m.max(initial=0)
    )  # Its walls, seen end on, are unmarked.
    is_bound = thing.was_hidden or (is_in_slot and thing.kind == "object")
    if (is_bound and wave.reachable[cells[0]]) or not usable.any():
        return thing.at + distance_m * seen_side
    return thing.at + distance_m * complex(sides[usable][costs[usable].argmin()])
