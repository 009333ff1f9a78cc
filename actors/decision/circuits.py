"""The rate-neuron circuits that choose what to do and which way to go. Each is τ·dx/dt = −x + S(input)."""

import math

import numpy as np

from actors.decision.constants import USUAL, Constants
from actors.neurons import MAX_RATE, naka_rushton

HALF_RATE_STIMULUS = 30.0  # The σ of S.


class Motives:
    """Escape inhibits approach, and both inhibit exploration, which is otherwise always on.

    A slow fourth neuron remembers a threat, and keeps escape going once the threat is behind the robot.
    """

    NAMES = ("escape", "approach", "explore")
    TAUS_S = (0.1, 0.15, 0.15)
    WEIGHTS = np.array(  # A row for each neuron, fear last, and a column for each that it hears.
        [
            [0.2, 0.0, 0.0, 2.0],
            [-1.5, 0.2, 0.0, 0.0],
            [-1.5, -1.5, 0.0, 0.0],
            [0.0, 0.0, 0.0, 0.0],
        ]
    )
    STIMULUS = 100.0  # Of a threat or a lure, well into saturation.

    def __init__(self, constants: Constants = USUAL) -> None:
        self._restlessness, self._taus_s = constants.restlessness, np.array([*self.TAUS_S, constants.fear_s])
        self.rates, self.has_run = np.zeros(4), False

    def step(self, threat: bool, lure: bool, step_s: float) -> str:
        """Returns the name of the strongest motive."""
        self.has_run = True
        outside = self.STIMULUS * np.array([threat, lure, self._restlessness, threat])
        stimuli = outside + self.WEIGHTS.dot(self.rates)
        self.rates += step_s / self._taus_s * (naka_rushton(stimuli, HALF_RATE_STIMULUS) - self.rates)
        return self.NAMES[self.rates[:3].argmax()]


class DirectionRing:
    """A winner-take-all ring, with a neuron for each direction over the floor.

    The wanted direction excites its neighbourhood. A second ring, of obstacle neurons, inhibits the
    directions that have little room. Each neuron excites itself and its neighbours and inhibits all the
    rest, so one bump of activity survives, and it holds until another direction is clearly better.
    """

    NEURONS = 36
    TAU_S = 0.08  # Two control periods, the quickest that Euler's method follows smoothly.
    WISH = 80.0  # The stimulus of the wanted direction. The opposite one gets a fifth of it.
    NEAR_EXCITATION, RIVALRY = 0.1, 0.25  # From a neuron to itself and its neighbours; to all the others.
    CROWDING = 120.0  # The stimulus of an obstacle neuron whose direction has no room at all.

    def __init__(self, constants: Constants = USUAL) -> None:
        self._avoidance = constants.avoidance
        self._angles = np.arange(self.NEURONS) * math.tau / self.NEURONS
        self._facing = np.exp(-1j * self._angles)
        neighbours = np.cos(self._angles[:, None] - self._angles) > math.cos(1.5 * math.tau / self.NEURONS)
        self._weights = np.where(neighbours, self.NEAR_EXCITATION, -self.RIVALRY)
        self.rates, self.has_run = np.zeros(self.NEURONS), False
        self.obstacle_rates = np.zeros(self.NEURONS)

    def step(
        self, wanted_rad: float, obstacles: np.ndarray, half_width_m: float, horizon_m: float, step_s: float
    ) -> float:
        """The direction to take. `obstacles` are points relative to the body's centre."""
        self.has_run = True
        turned = obstacles[:, None] * self._facing
        in_lane = (abs(turned.imag) < half_width_m) & (turned.real > 0)
        room_m = np.where(in_lane, turned.real, horizon_m).min(axis=0, initial=horizon_m)
        crowding = naka_rushton(self.CROWDING * (1 - room_m / horizon_m), HALF_RATE_STIMULUS)
        share = step_s / self.TAU_S
        self.obstacle_rates += share * (crowding - self.obstacle_rates)
        wish = self.WISH * (0.6 + 0.4 * np.cos(self._angles - wanted_rad))
        stimuli = wish - self._avoidance * self.obstacle_rates + self._weights.dot(self.rates)
        self.rates += share * (naka_rushton(stimuli, MAX_RATE) - self.rates)
        winner = float(self._angles[self.rates.argmax()])
        # The ring is coarse, so the wish itself is followed when it is the winner's own.
        return (
            wanted_rad
            if abs(math.remainder(winner - wanted_rad, math.tau)) <= math.tau / self.NEURONS
            else winner
        )
