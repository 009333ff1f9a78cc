"""What is searched, and what makes one gait better than another."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from cmaes import CMA

from actors.cpg.patterns import HEIGHTS, PATTERNS
from schemas.robots.legged import PACES_HZ, LeggedChassis

Aim = Literal["speed", "economy"]
Report = Mapping[str, Any]
"""A `GaitReport`, as a summary has it."""
Ranges = dict[str, tuple[float, float, float]]
"""Each parameter's least, first and greatest value."""

TURNS = 3  # Generations that each family of gaits gets, before one is chosen.
POPULATION = 10  # Gaits in a generation: CMA-ES's usual size for five parameters, made even for two cores.
FIRST_SPREAD = 0.25  # Of each parameter's range.
WAVE_LAG_DEG = 72.0
MOST_LOAD = 0.65  # Of its stall torque, for long. A hobby servo that is held near its stall overheats.
LEAST_SUPPORT = 0.9  # With less of its weight on its feet, it drags its belly.
SLOWEST_SHARE = 0.5  # Of the usual gait's speed. A crawl is cheap, and no use.
PENALTY = 5.0  # Of the usual gait's score, for each unit by which a limit is broken.
FAILED = -100.0


def ranges(chassis: LeggedChassis) -> Ranges:
    """A rigid body keeps its trot or its tripods."""
    limits, ordinary_hz = chassis.robot.limits_rad, chassis.tempo * PACES_HZ["ordinary"]
    lift_rad = min(PATTERNS[chassis.gait].step_rad[HEIGHTS.index(0)], limits.lift)
    found = {
        "frequency_hz": (ordinary_hz / 4, ordinary_hz, ordinary_hz * 4),
        "swing_rad": (chassis.swing_rad / 4, chassis.swing_rad, limits.swing),
        "lift_rad": (lift_rad / 4, lift_rad, limits.lift),
    }
    if chassis.gait == "wave":
        found["phase_lag_deg"] = (0.0, WAVE_LAG_DEG, 360.0)
    if not chassis.robot.rigid and limits.bend:
        found["undulation_rad"] = (0.0, limits.bend / 5, limits.bend)
    return found


def score(aim: Aim, report: Report | None, usual: Report) -> float:
    """1 for a gait as good as the `usual` one, and more for a better. Breaking a limit does not pay."""
    if not report or report["fell"] or report["speed_m_s"] <= 0 or not report["cost_of_transport"]:
        return FAILED
    pace = report["speed_m_s"] / usual["speed_m_s"]
    excess = [
        report["hardest_load"] - max(MOST_LOAD, usual["hardest_load"]),
        min(LEAST_SUPPORT, usual["support"]) - report["support"],
    ]
    if aim == "speed":
        merit = pace
    else:
        merit = usual["cost_of_transport"] / report["cost_of_transport"]
        excess.append(SLOWEST_SHARE - pace)
    veer = abs(report["drift_m"]) / (report["speed_m_s"] * report["measured_s"])
    return merit * (1 - min(veer, 1)) - PENALTY * merit * sum(max(each, 0) for each in excess)


def families(limits: Ranges) -> list[Ranges]:
    """Undulating gaits are of another kind than the rest, so each kind has a search of its own."""
    plain = {name: each for name, each in limits.items() if name != "undulation_rad"}
    return [limits, plain] if 1 < len(plain) < len(limits) else [limits]


def next_of(searches: list["Search"], generation: int) -> "Search":
    """They take turns at first, and then the one whose last generation did best goes on."""
    if generation < TURNS * len(searches):
        return searches[generation % len(searches)]
    return max(searches, key=lambda each: np.median([score for score, _ in each.tried[-POPULATION:]]))


class Search:
    """CMA-ES, from near the usual gait. With the same seed and scores it asks for the same gaits again."""

    def __init__(self, limits: Ranges, seed: int) -> None:
        self._names = list(limits)
        self._low, first, high = np.transpose(list(limits.values()))
        self._span = high - self._low
        bounds = np.tile([0.0, 1.0], (len(limits), 1))
        self._optimiser = CMA(
            (first - self._low) / self._span,
            FIRST_SPREAD,
            bounds,
            seed=seed % 2**32,
            population_size=POPULATION,
        )
        self._asked: list[np.ndarray] = []
        self.tried: list[tuple[float, dict[str, float]]] = []
        """Each gait so far, after its score."""

    def ask(self) -> list[dict[str, float]]:
        """The next generation."""
        self._asked = [self._optimiser.ask() for _ in range(POPULATION)]
        return list(map(self._gait, self._asked))

    def _gait(self, shares: np.ndarray) -> dict[str, float]:
        """Rounded, so that a file holds just what was tried."""
        return dict(zip(self._names, np.round(self._low + self._span * shares, 3).tolist(), strict=True))

    def tell(self, scores: list[float]) -> None:
        self.tried += zip(scores, map(self._gait, self._asked), strict=True)
        self._optimiser.tell([(shares, -each) for shares, each in zip(self._asked, scores, strict=True)])
