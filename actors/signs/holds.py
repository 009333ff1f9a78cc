"""When a hand shape counts: held still for long enough, and only once until it changes."""

from bisect import bisect_right
from collections import Counter
from typing import NamedTuple

import numpy as np

from actors.signs import legibility
from actors.signs.flow import CLEAR, TWO_HANDED_NS, FlowDetector, Hold, holds_to_command, is_steady
from actors.signs.labels import NONE, NOT_HELD, STARTS
from actors.signs.recogniser import Probs, RaisedHand, probability_of
from schemas.evidence import STOP_FROM, SURE
from schemas.message import to_ns

# How far a held hand may stray from its mean over the hold, in palm lengths.
DRIFT = 0.2  # The hand as a whole.
WOBBLE = 0.22  # Its average landmark.
STOP_NS = to_ns(0.13)  # The hold of a stop sign.
CLEAR_HOLD = 0.85  # The share of the hold for a clear letter that moves nothing and is not in `STARTS`.
GONE_NS = to_ns(0.3)  # A shorter gap is taken for a lapse in tracking, and not for a lowered hand.
MIN_FRAMES = 3  # No sign counts on fewer, but for a stop from a starved camera.
CHANGE_FRAMES = 3  # So many frames in a row must agree that the hand has changed.
FADED = 0.25  # The probability under which the hand no longer shows a sign.
SLID = 1.0  # Palm lengths sideways that make a letter count again, where that is allowed.


class Sign(NamedTuple):
    """A sign that has counted. If it `replaces` the one before, it grew out of it, as J does out of I.

    A `tentative` letter has been read, but may be part of a word, so it commands nothing. If the hand keeps
    it for long enough, the same letter replaces it.
    """

    label: str
    probs: Probs
    onset_ns: int
    replaces: bool = False
    tentative: bool = False

    def among(self, labels: frozenset[str]) -> "Sign":
        """The same sign, without the probabilities of any other labels."""
        return self._replace(probs={label: p for label, p in self.probs.items() if label in labels})


class HoldRules(NamedTuple):
    """`stops` count after `STOP_NS`, and `moves`, which move the robot, by the rules of `flow.py`.

    With `repeats`, a letter that slides sideways counts again.
    """

    hold_ns: int
    stops: frozenset[str]
    repeats: bool = False
    moves: frozenset[str] = frozenset()


def mean_probs(frames: list[RaisedHand]) -> Probs:
    total: Counter[str] = Counter()
    for raised in frames:
        total.update(raised.probs)
    return {label: prob / len(frames) for label, prob in total.items()}


def likeliest(probs: Probs) -> str:
    return max(probs, key=probs.__getitem__)


def is_still(frames: list[RaisedHand], slack: float = 1.0) -> bool:
    keypoints = np.array([raised.keypoints for raised in frames])
    strays = (keypoints - keypoints.mean(axis=0)) / np.mean([raised.size for raised in frames])
    drift, wobble = np.linalg.norm(strays.mean(axis=1), axis=-1), np.linalg.norm(strays, axis=-1).mean(axis=1)
    return bool(drift.max() <= slack * DRIFT and wobble.max() <= slack * WOBBLE)


class HoldDetector:
    """Keeps the latest frames in which the hand has been still, and gives a `Sign` when they span a hold."""

    def __init__(self) -> None:
        self.probs: Probs = {NONE: 1.0}  # Averaged over the hold in progress.
        self.can_count = False  # Whether that hold would count, once it is complete.
        self.progress, self.complete_ns = 0.0, 0
        self._times: list[int] = []
        self._frames: list[RaisedHand] = []
        self._counted = False
        self._tentative = ""  # The letter of the hold in progress, once it has been given as such.
        self._last_sign: tuple[str, RaisedHand] | None = None  # It cannot count again until the hand changes.
        self._latest: list[RaisedHand] = []
        self._flow = FlowDetector()

    def update(
        self, time_ns: int, raised: RaisedHand | None, rules: HoldRules, gone: bool, starved: bool = False
    ) -> Sign | None:
        """After a gap a sign counts again only if it is a stop, or the hand is known to have `gone`.

        If the camera is `starved`, so that no hold could be seen whole, one frame of a stop is enough.
        """
        if self._times and time_ns - self._times[-1] > GONE_NS:
            self.interrupt()
        if not self._times and self._last_sign and (gone or self._last_sign[0] in rules.stops):
            self._last_sign = None
        if raised is None:
            return None
        self._extend(time_ns, raised, rules)
        self.probs = mean_probs(self._last(rules.hold_ns))
        label, held_ns = likeliest(self.probs), time_ns - self._times[0]
        self._release_if_changed(raised, rules)
        repeated = self._counted or (self._last_sign is not None and self._last_sign[0] == label)
        self.can_count = not repeated and label not in NOT_HELD
        if repeated and label not in NOT_HELD:  # A sign that has counted is no part of the way to the next.
            self._flow.forget()
        self._flow.update(time_ns, self._frames[-1], self._times[0])
        needed_ns = self._needed_ns(label, held_ns, rules)
        self.progress = min(1.0, held_ns / needed_ns) if self.can_count else 0.0
        self.complete_ns = self._times[0] + needed_ns
        if starved and probability_of(rules.stops, raised.probs) >= SURE:
            return self._count(Sign(likeliest(raised.probs), raised.probs, time_ns))
        if len(self._frames) < MIN_FRAMES:
            return None
        if self.progress == 1:
            trust = legibility.trust(label, self._last(needed_ns)) if label in rules.moves else 1.0
            probs = self.probs | {label: trust * self.probs[label]}
            return self._count(Sign(label, probs, self._times[0], replaces=label == self._tentative))
        if held_ns >= STOP_NS and (stop := self._quick_stop(time_ns, rules)):
            return stop
        if self.can_count and held_ns >= rules.hold_ns and label != self._tentative:
            self._tentative = label
            return Sign(label, self.probs, self._times[0], tentative=True)
        return None

    def interrupt(self) -> None:
        self._keep_last(0)
        self._tentative = ""
        self.probs, self.can_count, self.progress = {NONE: 1.0}, False, 0.0

    def suppress(self, rules: HoldRules) -> None:
        """Keeps the present shape from counting, as at the end of a moving letter, unless it is a stop."""
        if self._frames and likeliest(self.probs) not in rules.stops:
            self._count(Sign(likeliest(self.probs), {}, 0))

    def recount(self, labels: frozenset[str]) -> None:
        """If the sign that the hand still shows is one of these, it may count once more."""
        if self._last_sign and self._last_sign[0] in labels:
            self._last_sign, self._counted = None, False

    def _needed_ns(self, label: str, held_ns: int, rules: HoldRules) -> int:
        """The shortest hold that the hand has completed, or still may."""
        if label not in rules.moves or probability_of(rules.stops, self.probs) >= STOP_FROM:
            clear = self.probs[label] >= CLEAR and label not in STARTS
            return round(rules.hold_ns * (CLEAR_HOLD if clear else 1))

        def is_open(hold: Hold) -> bool:
            return held_ns < hold.duration_ns or not hold.steady or is_steady(self._last(hold.duration_ns))

        approach = self._flow.approach(label, self._times[0])
        holds = holds_to_command(label, self.probs[label], approach, rules.hold_ns)
        return next(filter(is_open, holds)).duration_ns

    def _last(self, span_ns: int) -> list[RaisedHand]:
        """The fewest latest frames that span this long, or all of them."""
        first = bisect_right(self._times, self._times[-1] - span_ns) - 1
        return self._frames[max(0, min(first, len(self._frames) - MIN_FRAMES)) :]

    def _quick_stop(self, time_ns: int, rules: HoldRules) -> Sign | None:
        """A stop in the last `STOP_NS`, whatever the hand showed earlier in the hold."""
        first = max(at for at, then_ns in enumerate(self._times) if time_ns - then_ns >= STOP_NS)
        probs = mean_probs(self._last(STOP_NS))
        repeated = self._last_sign and self._last_sign[0] in rules.stops
        if repeated or probability_of(rules.stops, probs) < SURE:
            return None
        return self._count(Sign(likeliest(probs), probs, self._times[first]))

    def _count(self, sign: Sign) -> Sign:
        self._counted, self._last_sign = True, (sign.label, self._frames[-1])
        self.can_count, self.progress, self._tentative = False, 0.0, ""
        return sign

    def _extend(self, time_ns: int, raised: RaisedHand, rules: HoldRules) -> None:
        if self._frames and not raised.moved:
            raised = raised._replace(keypoints=self._frames[-1].keypoints)
        self._times.append(time_ns)
        self._frames.append(raised)
        while len(self._times) > MIN_FRAMES and time_ns - self._times[1] >= rules.hold_ns + TWO_HANDED_NS:
            del self._times[0], self._frames[0]
        while not is_still(self._frames):
            self._keep_last(len(self._frames) - 1)
        earlier, latest = self._last(rules.hold_ns)[:-CHANGE_FRAMES], self._frames[-CHANGE_FRAMES:]
        if earlier and _no_longer_shows(likeliest(mean_probs(earlier)), latest):
            self._keep_last(CHANGE_FRAMES)

    def _release_if_changed(self, raised: RaisedHand, rules: HoldRules) -> None:
        if self._last_sign:
            label, then = self._last_sign
            slid = rules.repeats and abs((raised.keypoints - then.keypoints)[:, 0].mean()) > SLID * then.size
            self._latest = [*self._latest, raised][-CHANGE_FRAMES:]
            if slid or _no_longer_shows(label, self._latest):
                self._last_sign = None

    def _keep_last(self, count: int) -> None:
        del self._times[: len(self._times) - count], self._frames[: len(self._frames) - count]
        self._counted = False


def _no_longer_shows(label: str, latest: list[RaisedHand]) -> bool:
    changed = len(latest) == CHANGE_FRAMES and latest[0].moved
    return changed and all(raised.probs.get(label, 0) < FADED for raised in latest)
