"""What the three engines have in common."""

from typing import NamedTuple, Protocol

import numpy as np


class Heard(NamedTuple):
    transcript: str
    """The engine's best words, command or not. Empty for a sound that was no speech."""
    phrases: dict[str, float]
    """The probability of each phrase that the parser has a meaning for. The rest of 1 is "no command"."""


class Engine(Protocol):
    def recognise(self, samples: np.ndarray) -> Heard:
        """Hears one utterance, at 16 kHz."""
        ...


def probabilities(log_odds: dict[str, float]) -> dict[str, float]:
    """From each phrase's odds against "no command"."""
    total = np.logaddexp.reduce([0.0, *log_odds.values()])
    return {phrase: float(np.exp(odds - total)) for phrase, odds in log_odds.items()}
