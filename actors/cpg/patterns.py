"""The gaits that the CPG makes: how its neurons are coupled, how the legs step, and how the body answers."""

from typing import NamedTuple

from actors.cpg.oscillators import Coupling
from schemas.robots.stride import GaitName

HEIGHTS = (-1.0, 0.0, 1.0)
"""Crouched, ordinary and tall, as `Drive.height`."""
ByHeight = tuple[float, float, float]


class Pattern(NamedTuple):
    """One gait. benchmarks/gait_calibration.py measures the fields from `stride_shares` on."""

    coupling: Coupling
    lift_below: float
    """A leg rises as its E falls below this share of its range."""
    sweep_centre: float
    """The share of its range at which M has a leg square to the body. Below a half, legs trail."""
    stance_rad: ByHeight
    """The lift servos' rest angle."""
    step_rad: ByHeight
    """How far a swinging leg rises from there."""
    sag_rad: float
    """And this much further at a `load` of 1, as the legs that stand give way."""
    stride_shares: ByHeight
    """Of the stride that the feet's distance from the hips would give."""
    starting_s: float
    """How far the body lags behind legs that are stepping."""
    pivot_creep: float
    """In a pivot the forward side grips better, by this share of the pace."""
    sideslip_rad: float
    """In a curve the body drifts inward, by this angle when it turns as hard as it pivots."""
    slope_slip: float = 0.0
    """The share of its stride that a climb takes, if the slope's tangent equals the feet's friction."""


# A segment's legs move together, a fifth of a cycle after those behind.
WAVE = Pattern(
    coupling=Coupling(own=1.3, behind=0.2, opposite=0.1),
    lift_below=0.85,
    sweep_centre=0.5,
    stance_rad=(0.2, 0.0, -0.28),
    step_rad=(0.4, 0.62, 0.95),
    sag_rad=0.0,
    stride_shares=(0.83, 1.0, 1.14),
    starting_s=0.15,
    pivot_creep=0.16,
    sideslip_rad=0.4,
    slope_slip=0.9,
)
ALTERNATING = Coupling(own=1.5, behind=0.2, opposite=-0.1)  # The wave, with its two sides half a cycle apart.
# A bending body that is too short to stand on a wave. It rocks onto the legs that it lifts, so it steps low.
SCURRY = Pattern(
    coupling=Coupling(own=1.5, behind=-0.1, opposite=-0.1),
    lift_below=0.85,
    sweep_centre=0.5,
    stance_rad=(0.2, 0.0, -0.1),
    step_rad=(0.24, 0.37, 0.45),
    sag_rad=0.0,
    stride_shares=(0.8, 1.0, 1.13),
    starting_s=0.14,
    pivot_creep=-0.04,
    sideslip_rad=-0.08,
)
# Each leg steps half a cycle after all its neighbours, and stands for a little longer than it swings.
TRIPOD = Pattern(
    coupling=Coupling(own=1.62, beside=-0.07, opposite=-0.07),
    lift_below=0.7,
    sweep_centre=0.45,
    stance_rad=(0.2, 0.0, -0.28),
    step_rad=(0.24, 0.28, 0.42),
    sag_rad=0.3,
    stride_shares=(0.88, 1.0, 1.03),
    starting_s=0.11,
    pivot_creep=0.0,
    sideslip_rad=-0.18,
)
# The same on four legs. Two feet cannot balance a body, so the other two skim the floor, ready to catch it.
TROT = TRIPOD._replace(
    lift_below=0.8,
    sweep_centre=0.36,
    stance_rad=(0.2, 0.0, -0.2),
    step_rad=(0.1, 0.1, 0.14),
    stride_shares=(0.94, 1.0, 1.05),
    starting_s=0.07,
    sideslip_rad=-0.14,
)
# Two bending segments have their hips close together, and topple if they stand any taller.
WADDLE = TROT._replace(
    stance_rad=(0.3, 0.25, 0.17),
    stride_shares=(0.85, 1.0, 1.11),
    starting_s=0.2,
    pivot_creep=-0.05,
    sideslip_rad=-0.17,
)

PATTERNS: dict[GaitName, Pattern] = {
    "wave": WAVE,
    "scurry": SCURRY,
    "waddle": WADDLE,
    "tripod": TRIPOD,
    "trot": TROT,
}
