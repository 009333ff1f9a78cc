"""Carpenter and Grossberg's ART2, as Fausett gives it in Fundamentals of Neural Networks (1994).

F1 pass   u = v/(e+|v|)   w = s + a·u   p = u + d·t_J   x = w/(e+|w|)   q = p/(e+|p|)   v = f(x) + b·f(q)
F2        y_j = b_j·p; the largest that is not inhibited is J
reset     r = (u + c·p)/(e + |u| + c·|p|); if |r| < ρ − e, inhibit J and try the next
learn     t_J ← α·d·u + (1 + α·d·(d−1))·t_J, and likewise b_J, with an F1 pass after each update

With these constants |r| is about √((1 + cos)/2), by the angle between a pattern and a unit.
A pattern may have negative values, which f treats by their size.
"""

import math
from dataclasses import dataclass

import numpy as np

A, B, C, D, E = 10.0, 10.0, 0.1, 0.9, 1e-9  # Named as in the equations above.
THETA = 0.04  # Weaker components of a unit pattern are noise.
ALPHA = 0.6  # The learning rate.
MAX_WEIGHT = 1 / (1 - D) + E  # Weights tend to u/(1−d), and u has length 1.
COMMITTING_UPDATES = 80  # A new unit learns to equilibrium, at u/(1−d).
REFINING_UPDATES = 1  # A committed one moves slowly, so that it keeps what it knew.


@dataclass
class Unit:
    """An F2 unit's weights."""

    bottom_up: np.ndarray
    top_down: np.ndarray


def _normalised(vector: np.ndarray) -> np.ndarray:
    return vector / (E + math.sqrt(vector.dot(vector)))


def _f(x: np.ndarray, theta: float) -> np.ndarray:
    return np.where(np.abs(x) >= theta, x, 0.0)


def _f1(s: np.ndarray, u: np.ndarray, theta: float, top_down: np.ndarray | float = 0.0) -> np.ndarray:
    """One pass, which gives the next u."""
    return _normalised(_f(_normalised(s + A * u), theta) + B * _f(_normalised(u + D * top_down), theta))


def settle(s: np.ndarray, theta: float) -> np.ndarray:
    """u after two passes from rest, with no winner."""
    return _f1(s, _normalised(_f(_normalised(s), theta)), theta)


class Art2:
    """The F2 layer: a unit for each category learned so far."""

    def __init__(self, units: list[Unit], theta: float = THETA) -> None:
        self.units, self._theta = units, theta
        self._stack()

    def _stack(self) -> None:
        self._bottom_up = np.array([unit.bottom_up for unit in self.units])
        self._top_down = np.array([unit.top_down for unit in self.units])

    def matches(self, s: np.ndarray) -> np.ndarray:
        """|r| for each unit, which resonates at any vigilance up to that."""
        return self._match(settle(s, self._theta))

    def _match(self, u: np.ndarray) -> np.ndarray:
        p = u + D * self._top_down
        return np.linalg.norm(u + C * p, axis=1) / (E + 1 + C * np.linalg.norm(p, axis=1))

    def search(self, s: np.ndarray, vigilance: float) -> int | None:
        """The unit that resonates with the pattern `s`, if any. Every unit's reset is tested at once."""
        u = settle(s, self._theta)
        if not self.units or not u.any():
            return None
        y = np.where(self._match(u) < vigilance - E, -1, self._bottom_up.dot(u))
        winner = int(y.argmax())
        return winner if y[winner] >= 0 else None

    def learn(self, s: np.ndarray, vigilance: float) -> int:
        """Refines the unit that resonates, or commits a new one, and returns its index."""
        winner, updates = self.search(s, vigilance), REFINING_UPDATES
        if winner is None:
            winner, updates = len(self.units), COMMITTING_UPDATES
            self.units.append(Unit(np.full(len(s), 0.5 / ((1 - D) * math.sqrt(len(s)))), np.zeros(len(s))))
        unit, u = self.units[winner], settle(s, self._theta)
        for _ in range(updates):
            unit.top_down = ALPHA * D * u + (1 + ALPHA * D * (D - 1)) * unit.top_down
            unit.bottom_up = ALPHA * D * u + (1 + ALPHA * D * (D - 1)) * unit.bottom_up
            u = _f1(s, u, self._theta, unit.top_down)
        self._stack()
        return winner
