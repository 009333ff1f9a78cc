"""Finds taught signs in a stream of postures, with no pause needed before or after them."""

from collections import deque
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from actors.signs.words.features import FeatureStream
from actors.signs.words.postures import RATE_HZ, STEP_NS
from actors.signs.words.sign import VOTES, WordSign, hands_of
from actors.signs.words.templates import FEWEST_STEPS, PRESENT, goes_on, is_signing
from actors.signs.words.warping import SLOWEST, TimeWarper
from schemas.message import to_ns

# A margin is how far a distance is inside its sign's limit.
ENDING_STEPS = 5  # The examples of one sign may end this far apart in the signing that matches them.
SETTLED = 0.02  # A sign is over once a step adds less than this to its margin.
STOP_MARGIN = -0.03  # A needless stop costs little.
RELEASE_MARGIN = -0.05  # A sign counts again once its margin has fallen under this.
RETRY_MARGIN = 0.1  # What a match must gain on one that was turned down.
LENGTH_MARGIN = 0.1  # Of two signs in the same signing, the greater (margin + this) × length wins.
UNDER_WAY_MARGIN = 0.05  # From here the beginning of a sign may be that sign.
UNDER_WAY_SHARE, UNDER_WAY_STEPS = 0.25, 4  # So much of it must have been made, and so much be left.
OVERLAP_NS = 3 * STEP_NS  # One sign's end may be this far into the next one's beginning.
LONGEST_WAIT_NS = to_ns(1)  # For a longer sign that begins with the one that was found.
WARINESS = 0.12  # The margin that a sign needs amid other signing, where chance likenesses abound.
CONTEXT_NS, UNKNOWN_STEPS = to_ns(1), (5, 10)  # In this time before it: more steps than raising a hand takes.
SEQUEL_NS, SEQUEL_STEPS = to_ns(0.6), (1, 5)  # In this time after it: steps in which the hands sign on.
RESTED_STEPS = 2  # So many at rest show sooner that nothing follows.
NEXT_SIGN_NS = to_ns(2)  # What follows may yet prove a taught sign, for this long.


class Spotted(NamedTuple):
    """One making of a taught sign."""

    name: str
    start_ns: int
    end_ns: int
    margin: float
    hands: tuple[bool, bool]
    """Whether it is made with the left hand, and with the right."""

    @property
    def weight(self) -> float:
        return (self.margin + LENGTH_MARGIN) * (self.end_ns - self.start_ns + STEP_NS)


class Spotter:
    """Gives each sign as soon as it is over. The `stops` wait for nothing, not even their own end.

    A sign may be made with either hand, unless it is `sided`: the mirror image of "left" may well be "right".
    """

    def __init__(
        self, signs: Mapping[str, WordSign], stops: Collection[str] = (), sided: Collection[str] = ()
    ) -> None:
        self._names = list(signs)
        self._is_stop = np.array([name in stops for name in signs])
        variants = []
        for name, sign in signs.items():
            variants += [sign.templates, sign.templates if name in sided else sign.mirrored_templates]
        templates = [template for variant in variants for template in variant]
        sizes = np.array([len(variant) for variant in variants])
        self._warper, self._features = TimeWarper(templates), FeatureStream()
        self._signs = np.repeat(np.arange(len(variants)) // 2, sizes)  # Each template's.
        self._limits = np.array([sign.limit for sign in signs.values()])[self._signs]
        self._hands = [hands_of(template) for template in templates]
        # Each variant's templates, in rows that are filled out with one that never matches.
        places = np.arange(sizes.max())
        self._variants = np.where(places < sizes[:, None], (sizes.cumsum() - sizes)[:, None] + places, -1)
        self._voters = places < np.minimum(sizes, VOTES)[:, None]
        self._endings: deque[tuple[np.ndarray, np.ndarray, int]] = deque(maxlen=ENDING_STEPS)
        self._signing_ns: deque[int] = deque(maxlen=10 * RATE_HZ)  # The latest steps with a hand up.
        self._stirring_ns: deque[int] = deque(maxlen=10 * RATE_HZ)  # Those in which it signs on.
        self.margins = np.full(len(signs), -np.inf)  # Each sign's, now.
        self._spent = np.zeros(len(signs), bool)  # Counted, and still being made.
        self._least = STOP_MARGIN * self._is_stop  # The margins from which they count.
        self._retried = np.zeros(len(signs))  # What `retry` has added to those.
        self._resting_steps = 0
        self._best: Spotted | None = None
        self._last: Spotted | None = None
        self.raised = False  # Whether a hand is signing.

    def step(self, time_ns: int, posture: np.ndarray) -> Spotted | None:
        features, warper = self._features.step(posture), self._warper
        self.raised = bool(features.shape_trust.max() > PRESENT)
        self._resting_steps = 0 if is_signing(features)[0] else self._resting_steps + 1
        if self._resting_steps > RATE_HZ and not self._best:  # No sign has so long a rest in it.
            self._forget(time_ns, self._signs >= 0)
            self._spent[:] = False
            return None
        warper.step(time_ns, features)
        if features.seen.max() > PRESENT:
            self._signing_ns.append(time_ns)
            if goes_on(features)[0]:
                self._stirring_ns.append(time_ns)
        starts = warper.starts[warper.ends]
        margins = self._limits - warper.distances[warper.ends] - self._wariness(starts)
        self._endings.append((margins, starts, time_ns))
        before, found = self.margins, self._found()
        for each in found:
            sign = self._names.index(each.name)
            if self._spent[sign]:
                self._prolong(each)
            elif self._is_stop[sign]:
                return self._count(each)
        for each in found:
            is_new = not self._last or each.start_ns >= self._last.end_ns - OVERLAP_NS
            if is_new and not self._spent[self._names.index(each.name)] and (earlier := self._offer(each)):
                return earlier
        if not (best := self._best):
            return None
        sign = self._names.index(best.name)
        growing = self.margins[sign] > before[sign] + SETTLED
        waiting = time_ns - best.end_ns < LONGEST_WAIT_NS and self._under_way(best.start_ns, sign)
        return None if growing or waiting else self._confirm(time_ns, best)

    def covers(self, time_ns: int) -> bool:
        """Whether a sign that had begun by then may still be found."""
        return bool(self._best and self._best.start_ns <= time_ns) or self._under_way(time_ns - OVERLAP_NS)

    @property
    def ended_ns(self) -> int:
        """When the sign that last counted ended, which may be after it counted."""
        return self._last.end_ns if self._last else 0

    def retry(self, spotted: Spotted) -> None:
        """That was not the sign, which may still count if the signing comes to match it clearly better."""
        sign = self._names.index(spotted.name)
        self._spent[sign], self._retried[sign], self._last = False, spotted.margin + RETRY_MARGIN, None

    def interrupt(self, time_ns: int) -> None:
        """No signing from before then will count, but for a stop."""
        self._best = None
        self._forget(time_ns, ~self._is_stop[self._signs])

    def _wariness(self, starts: np.ndarray) -> np.ndarray:
        """What a match loses by coming straight out of signing that was no taught sign."""
        times = np.array(self._signing_ns)
        since = np.maximum(starts - CONTEXT_NS, self.ended_ns)
        steps = np.searchsorted(times, starts) - np.searchsorted(times, since)
        return np.interp(steps, UNKNOWN_STEPS, (0, WARINESS)) * ~self._is_stop[self._signs]

    def _confirm(self, time_ns: int, best: Spotted) -> Spotted | None:
        """A narrow match counts once the hands rest or keep still, or else if a taught sign follows."""
        if best.margin >= WARINESS:
            return self._count(best)
        steps = sum(then_ns > best.end_ns for then_ns in self._stirring_ns)
        if best.margin >= np.interp(steps, SEQUEL_STEPS, (0, WARINESS)):
            is_over = self._resting_steps >= RESTED_STEPS or time_ns - best.end_ns >= SEQUEL_NS
            return self._count(best) if is_over else None
        if time_ns - best.end_ns >= NEXT_SIGN_NS or self._resting_steps > SLOWEST:
            self._best = None
        return None

    def _found(self) -> list[Spotted]:
        """The signs that are within their limits now."""
        margins, starts, times = map(np.array, zip(*self._endings, strict=True))
        by_variant = np.append(margins.max(axis=0), -np.inf)[self._variants]
        votes = np.mean(np.sort(by_variant)[:, ::-1], axis=1, where=self._voters).reshape(-1, 2)
        self.margins = votes.max(axis=1)
        self._spent &= self.margins > RELEASE_MARGIN
        self._retried *= self.margins > RELEASE_MARGIN
        found = []
        for sign in np.flatnonzero(self.margins > self._least + self._retried):
            variant = 2 * sign + votes[sign].argmax()
            template = self._variants[variant, by_variant[variant].argmax()]
            step = margins[:, template].argmax()
            span = int(starts[step, template]), int(times[step])
            if sum(span[0] <= seen_ns <= span[1] for seen_ns in self._signing_ns) < FEWEST_STEPS:
                continue
            found.append(Spotted(self._names[sign], *span, float(self.margins[sign]), self._hands[template]))
        return found

    def _offer(self, new: Spotted) -> Spotted | None:
        """Keeps the better of two readings of the same signing. Returns a sign that `new` comes after."""
        best = self._best
        if best and best.name != new.name and new.start_ns >= best.end_ns - STEP_NS:
            return self._count(best)
        if not best or (new.margin >= best.margin if new.name == best.name else new.weight > best.weight):
            self._best = new
        return None

    def _under_way(self, begun_ns: int, but: int = -1) -> bool:
        """Whether the signing since about `begun_ns` is a good beginning of a sign."""
        warper = self._warper
        signs = self._signs[warper.owners]
        begun = (warper.starts <= begun_ns + OVERLAP_NS) & (warper.progress >= UNDER_WAY_SHARE)
        unfinished = (signs != but) & ~self._spent[signs] & (but < 0 or warper.steps_left >= UNDER_WAY_STEPS)
        good = self._limits[warper.owners] - warper.distances > UNDER_WAY_MARGIN
        return bool((begun & unfinished & good).any())

    def _count(self, spotted: Spotted) -> Spotted:
        self._spent[self._names.index(spotted.name)] = True
        self._best, self._last = None, spotted._replace(margin=-np.inf)
        self._prolong(spotted)
        return spotted

    def _prolong(self, spotted: Spotted) -> None:
        """A sign may count before its very end. The rest of it is no other sign."""
        if self._last and self._last.name == spotted.name and spotted.margin > self._last.margin:
            self._last, sign = spotted, self._names.index(spotted.name)
            others = (self._signs != sign) & ~self._is_stop[self._signs]
            self._forget(spotted.end_ns - OVERLAP_NS, others)
            if self._best and self._best.start_ns < spotted.end_ns - OVERLAP_NS:
                self._best = None

    def _forget(self, before_ns: int, templates: np.ndarray) -> None:
        self._warper.forget(before_ns, templates)
        for margins, starts, _ in self._endings:
            margins[(starts < before_ns) & templates] = -np.inf
