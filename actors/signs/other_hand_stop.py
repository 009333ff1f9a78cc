"""When a stop sign counts on a hand that is not the followed one, and how long it overrules that one."""

import numpy as np

from actors.signs.holds import GONE_NS, HoldDetector, HoldRules, Sign, likeliest
from actors.signs.recogniser import RaisedHand, probability_of
from actors.signs.tracking.other_hand import SAME_HAND
from schemas.evidence import STOP_FROM


class OtherHandStop:
    """A hold detector for stops only. `shown` is the stop that the hand shows now, counted or not."""

    def __init__(self, hold_ns: int) -> None:
        self._hold_ns = hold_ns
        self._holds = HoldDetector()
        self._raised: RaisedHand | None = None
        self._seen_ns = 0
        self.shown: Sign | None = None

    @property
    def pending(self) -> bool:
        """Whether a stop is about to count."""
        return self.shown is not None and self._holds.can_count

    def update(
        self, time_ns: int, raised: RaisedHand | None, stops: frozenset[str], starved: bool = False
    ) -> Sign | None:
        """A stop, once, by the same rules as on the followed hand. No other sign counts."""
        if raised:
            self._raised, self._seen_ns = raised, time_ns
        elif time_ns - self._seen_ns > GONE_NS:
            self._raised = None
        counted = self._holds.update(
            time_ns, raised, HoldRules(self._hold_ns, stops), gone=True, starved=starved
        )
        probs = self._holds.probs
        self.shown = _as_stop(Sign(likeliest(probs), probs, self._seen_ns), stops)
        return counted and _as_stop(counted, stops)

    def recount(self, stops: frozenset[str]) -> None:
        """A stop that the hand still shows may count once more."""
        self._holds.recount(stops)

    def hand_over(self, followed: RaisedHand) -> HoldDetector | None:
        """Its hold, if this hand has just become the followed one, so that its stop does not count twice."""
        if not self._raised:
            return None
        apart = np.linalg.norm((followed.keypoints - self._raised.keypoints).mean(axis=0))
        if apart >= SAME_HAND * followed.size:
            return None
        holds, self._holds, self._raised, self.shown = self._holds, HoldDetector(), None, None
        return holds


def _as_stop(sign: Sign, stops: frozenset[str]) -> Sign | None:
    likely = sign.label in stops and probability_of(stops, sign.probs) >= STOP_FROM
    return sign.among(stops) if likely else None
