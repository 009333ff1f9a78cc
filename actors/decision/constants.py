"""Decision's main constants. Each is a parameter of the actor, which says what it means."""

from typing import NamedTuple


class Constants(NamedTuple):
    """With their usual values."""

    stop_gap_m: float = 0.12
    braking_per_s: float = 2.5
    look_ahead_m: float = 0.4
    lane_margin_m: float = 0.14
    avoidance: float = 1.2
    restlessness: float = 0.7
    fear_s: float = 1.2
    search_limit_s: float = 600.0


USUAL = Constants()
