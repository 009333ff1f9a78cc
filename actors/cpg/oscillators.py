"""A chain of Naka-Rushton oscillators, with an excitatory, an inhibitory and a motor neuron for each leg.

 τ·dE/dt = −E + S(a·E + b·E_behind + c·E_opposite + d·E_beside − I + 20)
2τ·dI/dt = −I + S(1.5·E)
8τ·dM/dt = −M + S(0.5·E)

E_beside is the mean of the legs ahead and behind, so that an end leg is driven as hard as any other.
E_behind may come by a slow axon, which lengthens the lag from one segment to the next by its delay.
E is nearly a square wave. M sums it into nearly a triangle, which sweeps a foot at an even speed.
"""

import cmath
import math
from collections import deque
from typing import NamedTuple

import numpy as np

from actors.neurons import MAX_RATE, naka_rushton
from schemas.errors import InputError


class Coupling(NamedTuple):
    """The weights a, b, c and d above."""

    own: float
    behind: float = 0.0
    opposite: float = 0.0
    beside: float = 0.0


# The other numbers of the equations above.
HALF_RATE_STIMULUS = 30.0
TO_INHIBITORY = 1.5
TO_MOTOR = 0.5
TONIC_STIMULUS = 20.0
TIME_CONSTANTS = (1.0, 2.0, 8.0)  # Of E, I and M, in units of τ.

STEP_TAUS = 0.25  # Euler's longest step.
LOCKING_TAUS = 400.0  # Enough for the wave to pass down 16 segments.
MEASURING_TAUS = 100.0  # Several periods, over which each neuron's range is found.
LEAST_SPAN = 1.0  # Of a rate, out of 100. A neuron that varies by less is at rest, or dying down.


class Oscillators:
    """Legs are in the order left, right for each segment from the head. They start locked in their gait."""

    def __init__(self, segments: int, coupling: Coupling) -> None:
        legs = 2 * segments
        same, none = np.eye(legs), np.zeros((legs, legs))
        opposite = np.kron(np.eye(segments), [[0, 1], [1, 0]])
        behind = np.eye(legs, k=2)
        beside = (behind + behind.T) / (behind + behind.T).sum(axis=1, keepdims=True)
        among = np.tensordot(coupling, (same, behind, opposite, beside), 1)
        self._weights = np.block(
            [[among, -same, none], [TO_INHIBITORY * same, none, none], [TO_MOTOR * same, none, none]]
        )
        self._from_behind = np.vstack([coupling.behind * behind, none, none])
        self._delay_taus, self._taus = 0.0, 0.0
        self._past: deque[tuple[float, np.ndarray]] = deque()  # Times and every E, as far back as the delay.
        self._tonic = np.repeat([TONIC_STIMULUS, 0.0, 0.0], legs)
        self._per_tau = 1 / np.repeat(TIME_CONSTANTS, legs)
        self.rates = np.zeros(3 * legs)
        """Every E, then every I, then every M."""
        self.rates[:legs:2] = MAX_RATE / 2
        if coupling.beside:  # From one whole side, the two ends of a long body could lock out of step.
            self.excitatory[:] = np.resize([MAX_RATE / 2, 0, 0, MAX_RATE / 2], legs)
        self.own_lag_cycles = self.lock()
        """That of the coupling alone."""

    @property
    def excitatory(self) -> np.ndarray:
        return self.rates[: len(self.rates) // 3]

    def set_lag(self, lag_cycles: float) -> None:
        """Of each segment after the one behind. It needs a `behind` and no `beside`.

        The wave takes some cycles to settle on it, unless `lock` is called.
        """
        self._delay_taus = (lag_cycles - self.own_lag_cycles) % 1 * self._period_taus

    def lock(self) -> float:
        """Lets the gait settle, and measures each neuron's range and the period. Returns the lag."""
        self._run(LOCKING_TAUS)
        trace = np.array([self._run(STEP_TAUS).copy() for _ in range(round(MEASURING_TAUS / STEP_TAUS))])
        self._low, self._span = trace.min(axis=0), np.ptp(trace, axis=0)
        rises = np.flatnonzero(np.diff((trace[:, 0] > trace[:, 0].mean()).astype(int)) == 1)
        if len(rises) < 2 or self._span.min() < LEAST_SPAN:
            raise InputError("With these couplings the CPG's neurons do not oscillate. Try weaker ones.")
        self._period_taus = float(np.diff(rises).mean()) * STEP_TAUS
        cycles = trace[rises[0] : rises[-1]]
        fundamental = np.exp(np.linspace(0, 1j * math.tau * (len(rises) - 1), len(cycles), endpoint=False))
        head, second = fundamental @ cycles[:, [0, 2]]  # The first two left legs.
        return cmath.phase(head / second) / math.tau

    def advance(self, cycles: float) -> np.ndarray:
        """Runs for this share of a period: τ sets the frequency, and changes nothing else.

        Returns a row each for E, I and M, from 0 at a neuron's lowest rate to 1 at its highest.
        """
        return ((self._run(cycles * self._period_taus) - self._low) / self._span).reshape(3, -1)

    def _run(self, taus: float) -> np.ndarray:
        steps = math.ceil(taus / STEP_TAUS)
        step, rates = self._per_tau * (taus / steps), self.rates
        for _ in range(steps):
            stimuli = self._weights.dot(rates) + self._tonic
            if self._delay_taus:
                stimuli += self._from_behind.dot(self._delayed(taus / steps) - self.excitatory)
            rates += step * (naka_rushton(stimuli, HALF_RATE_STIMULUS) - rates)
        return rates

    def _delayed(self, step_taus: float) -> np.ndarray:
        """Every E as it was one delay ago. Call it once a step."""
        past, wanted = self._past, self._taus - self._delay_taus
        past.append((self._taus, self.excitatory.copy()))
        self._taus += step_taus
        while len(past) > 1 and past[1][0] <= wanted:
            past.popleft()
        if len(past) == 1 or past[0][0] > wanted:
            return past[0][1]
        (then, before), (later, after) = past[0], past[1]
        return before + (after - before) * ((wanted - then) / (later - then))
