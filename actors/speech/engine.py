"""What the three engines have in common."""

from typing import NamedTuple, Protocol

import numpy as np


class Recognition(NamedTuple):
    """What an engine makes of one utterance."""

    transcript: str
    """The engine's best words, command or not. Empty for a sound that was no speech."""
    phrases: dict[str, float]
    """The probability of each phrase that the parser has a meaning for. The rest of 1 is "no command"."""

    @property
    def chance(self) -> float:
        """The probability of the likeliest phrase."""
        return max(self.phrases.values(), default=0)


class Engine(Protocol):
    """A speech recogniser: Whisper, Vosk or the HMM."""

    def recognise(self, samples: np.ndarray) -> Recognition:
        """Hears one utterance, at 16 kHz."""
        ...

    def refresh_words(self) -> None:
        """Takes in the names that its vocabulary has learned since it was made."""
        ...


def probabilities(log_odds: dict[str, float]) -> dict[str, float]:
    """Each phrase's probability, from its log odds against "no command"."""
    total = np.logaddexp.reduce([0.0, *log_odds.values()])
    return {phrase: float(np.exp(odds - total)) for phrase, odds in log_odds.items()}
