"""Positions and rotations, in plain floats: at this size numpy would take several times as long."""

import math
from collections.abc import Sequence

from schemas.shapes import Vector

Frame = tuple[float, ...]
"""A position, and then a quaternion as x, y, z, w."""


def upright(at_m: Sequence[float], yaw_rad: float = 0.0) -> Frame:
    return (*at_m, 0.0, 0.0, math.sin(yaw_rad / 2), math.cos(yaw_rad / 2))


def turned(at_m: Sequence[float], roll_rad: float, pitch_rad: float, yaw_rad: float) -> Frame:
    """About x, then y and then z, so that a positive pitch looks down."""
    (cr, sr), (cp, sp), (cy, sy) = (
        (math.cos(a / 2), math.sin(a / 2)) for a in (roll_rad, pitch_rad, yaw_rad)
    )
    x, y, z, w = sr * cp, cr * sp, -sr * sp, cr * cp
    return (*at_m, x * cy - y * sy, y * cy + x * sy, z * cy + w * sy, w * cy - z * sy)


def axes(frame: Sequence[float]) -> tuple[Vector, Vector, Vector]:
    """Its own ahead, left and up."""
    x, y, z, w = frame[3:]
    return (
        (1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w)),
        (2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w)),
        (2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y)),
    )


def placed(frame: Sequence[float], point: Sequence[float]) -> Vector:
    """Where a point that is given in the frame lies in the world."""
    (ax, ay, az), (lx, ly, lz), (ux, uy, uz) = axes(frame)
    a, b, c = point
    return (
        frame[0] + a * ax + b * lx + c * ux,
        frame[1] + a * ay + b * ly + c * uy,
        frame[2] + a * az + b * lz + c * uz,
    )


def yaw_rad(frame: Sequence[float]) -> float:
    """Of its own ahead, counter-clockwise from x."""
    x, y, _ = axes(frame)[0]
    return math.atan2(y, x)


def tilt_rad(frame: Sequence[float], up: Vector) -> tuple[float, float]:
    """Against the unit vector `up`: its pitch, positive nose up, and its roll, positive left side up."""
    ahead, left, above = (x * up[0] + y * up[1] + z * up[2] for x, y, z in axes(frame))
    return math.atan2(ahead, math.hypot(left, above)), math.atan2(left, above)
