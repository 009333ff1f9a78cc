"""Word signs in, evidence out; and which wins when a held sign is seen within a word sign."""

from collections import deque
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from actors.language.vocabulary import Vocabulary
from actors.signs.holds import MIN_FRAMES, Sign
from actors.signs.tracking.skeleton import INDEX_FINGERS, SHOULDERS, Body
from actors.signs.words import postures
from actors.signs.words.guide import WordGuide
from actors.signs.words.sentence import Sentence, Utterance
from actors.signs.words.sign import WordSign
from actors.signs.words.spotter import Spotted, Spotter
from actors.signs.words.teaching import LONGEST_S, Teacher
from actors.signs.words.warping import SLOWEST
from schemas.evidence import Candidate, Evidence
from schemas.message import to_ns

PROBABILITY = 0.95  # Stated for every sign that counts: it is not calibrated, but enough to move the robot.
EDGE_NS = to_ns(0.4)  # A shape that is formed so near a word sign's beginning or end is part of it.
ENDING_NS = to_ns(0.2)  # A stop that counts later after a word sign's end is not its last shape.
LETTER_WAIT_NS = to_ns(1.5)  # The longest that a letter waits for a word sign that it may be part of.
# A word sign that ends in a stop's shape waits until that is gone, and is dropped if it lasts for this long.
LINGER_NS = to_ns(1)
WAVE_LINGER_NS = to_ns(0.7)  # The same if only its movement tells the sign from a stop, as in a wave.
FORMING_NS = to_ns(0.3)  # A sign may be found this long before its last shape is formed.
LOWERED_NS = to_ns(0.15)  # A stop's shape that has not been seen for this long is gone.
LOWERED_FRAMES = 3  # So many frames must have come in that time, or the camera has only stalled.
OWN_HAND = 0.5  # Shoulder widths from a hand of the signer's, within which a hand is that one.
REMEMBERED_STEPS = 2 * LONGEST_S * postures.RATE_HZ  # More than a slow sign takes.
STRANGER = -1  # In the place of a side, for a hand that is not the signer's.


class WordEvent(NamedTuple):
    """A word sign that has counted, or with no `name` the end of a sentence; and any evidence for fusion."""

    name: str
    onset_ns: int
    evidence: Evidence | None


class Withheld(NamedTuple):
    """A word sign that ends in a stop's shape. It counts if that shape is gone within `linger_ns`."""

    spotted: Spotted
    found_ns: int
    linger_ns: int


class WordReader:
    """Takes the signer in each frame. While `commanding` is false, only a sign that means stop counts."""

    def __init__(self, teacher: Teacher, vocabulary: Vocabulary, signs: Mapping[str, WordSign]) -> None:
        self._teacher, self._vocabulary = teacher, vocabulary
        self.guide: WordGuide | None = None
        self.commanding, self.live = True, False
        self._events: list[WordEvent] = []
        self._resampler = postures.Resampler()
        self._body: Body | None = None
        self._postures: deque[tuple[int, np.ndarray]] = deque(maxlen=REMEMBERED_STEPS)
        self._stop_hands: deque[tuple[int, int]] = deque(maxlen=4 * REMEMBERED_STEPS)  # Times and sides.
        self._frames_since_stop = 0
        self._stopped_ns: int | None = None  # When a stop counted that may yet prove part of a word sign.
        self._letter: tuple[int, Sign] | None = None  # One that may too, and when it counted.
        self._last: Spotted | None = None
        self._withheld: Withheld | None = None
        self._signs: Mapping[str, WordSign] = {}
        self._stops: set[str] = set()
        self._spotter: Spotter | None = None
        self.sentence = Sentence(vocabulary, ())
        self.use(signs)

    def use(self, signs: Mapping[str, WordSign]) -> None:
        if signs == self._signs:
            return
        self._signs, self._withheld = signs, None
        self._stops = {name for name, sign in signs.items() if self._teacher.means_stop(sign.meaning)}
        sided = {name for name, sign in signs.items() if self._teacher.is_sided(sign.meaning)}
        self._spotter = Spotter(signs, self._stops, sided) if signs else None
        self.sentence = Sentence(self._vocabulary, [sign.meaning for sign in signs.values()])

    @property
    def watching(self) -> bool:
        """Whether it has any use for the signer's body."""
        return bool(self._spotter or self.guide)

    def prompt(self, time_ns: int, name: str, meaning: str) -> None:
        """Asks for one more repetition of a sign."""
        if not self.guide or (self.guide.name, self.guide.meaning) != (name, meaning):
            self.guide = WordGuide(name, meaning, self._teacher, self._signs)
        self.guide.ask(time_ns)

    def body(self, time_ns: int, body: Body | None) -> None:
        self._body = body
        self._frames_since_stop += 1
        if self.guide:
            self.guide.body(time_ns, body)
        for step_ns, posture in self._resampler.steps(time_ns, postures.posture_of(body)):
            self._postures.append((step_ns, posture))
            if self._spotter and (spotted := self._spotter.step(step_ns, posture)):
                if spotted.name not in self._stops and self._is_held_stop(spotted):
                    self._spotter.retry(spotted)
                else:
                    self._find(time_ns, spotted)
        self.wait(time_ns)

    def wait(self, time_ns: int) -> None:
        """Lets time pass."""
        if not self._spotter:
            return
        if not self.commanding:
            self.interrupt(time_ns)
        if self._withheld:
            self._release(time_ns, self._withheld, self._spotter.ended_ns)
        if self._withheld:
            return
        if self._stopped_ns is not None and not self._spotter.covers(self._stopped_ns + EDGE_NS):
            self._stopped_ns = None
            self.sentence.clear()
        if self._stopped_ns is None and not self._spotter.covers(time_ns):
            self._tell("", self.sentence.wait(time_ns, self._spotter.raised))

    def end(self, time_ns: int) -> None:
        """The pictures are over, perhaps as a sign was ending."""
        if self.live or not self._spotter:  # A camera that is switched off gives no last order.
            return
        for step in range(1, postures.RATE_HZ + 1):
            if step <= SLOWEST or self._withheld or self._spotter.covers(time_ns):
                self.body(time_ns + step * postures.STEP_NS, None)
        self._tell("", self.sentence.end())

    def interrupt(self, time_ns: int) -> None:
        """Drops the words so far, and the sign in progress."""
        self.sentence.clear()
        self._letter = self._stopped_ns = self._withheld = None
        if self._spotter:
            self._spotter.interrupt(time_ns)

    def take(self) -> list[WordEvent]:
        """What has happened since the last call."""
        events, self._events = self._events, []
        return events

    def see_stops(self, time_ns: int, hands: Sequence[np.ndarray]) -> None:
        """These hands, given as landmarks in the picture, have a stop's shape."""
        self._stop_hands.extend((time_ns, self._side(hand)) for hand in hands)
        if hands:
            self._frames_since_stop = 0

    def screen(self, time_ns: int, sign: Sign | None, is_stop: bool) -> Sign | None:
        """The held sign that counts now, if `sign` is the one that would with no word signs.

        A stop never waits for a word sign. A letter does, and is dropped if it was part of one.
        """
        if not self._spotter:
            return sign
        if sign and is_stop:
            self._stopped_ns, self._letter = time_ns, None
            return sign
        if not self.commanding:
            return sign
        if sign and not (self._last and sign.onset_ns <= self._spotter.ended_ns + EDGE_NS):
            self._letter = time_ns, sign._replace(replaces=sign.replaces and not self._letter)
        if not self._letter:
            return None
        counted_ns, letter = self._letter
        if time_ns - counted_ns < LETTER_WAIT_NS and self._spotter.covers(counted_ns):
            return None
        self._letter = None
        return letter

    def _find(self, time_ns: int, spotted: Spotted) -> None:
        earlier, self._withheld = self._withheld, None
        if spotted.name in self._stops:
            self._count(time_ns, spotted)
        elif self.commanding and not self._is_overruled(spotted):
            ends_so, is_so = self._teacher.stop_shapes(self._signs[spotted.name])
            if earlier and not self._shows_stop(time_ns):  # The signer has gone on to another word.
                self._count(time_ns, earlier.spotted)
            elif earlier or (self._stopped_ns is not None and self._stopped_ns < spotted.start_ns - EDGE_NS):
                self.sentence.clear()
            if ends_so:
                linger_ns = WAVE_LINGER_NS if is_so else LINGER_NS
                self._withheld = Withheld(spotted, time_ns, linger_ns)
                self._last, self._letter = spotted, None
            else:
                self._count(time_ns, spotted)

    def _release(self, time_ns: int, withheld: Withheld, ended_ns: int) -> None:
        """The stop has been obeyed at once. It is the order that waits, to see if that stop was meant."""
        over_ns = max(withheld.found_ns, ended_ns)
        is_new_stop = self._stopped_ns is not None and self._stopped_ns > over_ns + FORMING_NS + ENDING_NS
        if is_new_stop or time_ns - over_ns > withheld.linger_ns or self._is_stopped(withheld.spotted):
            self._withheld = None
            self.sentence.clear()
        elif time_ns - withheld.found_ns >= FORMING_NS and not self._shows_stop(time_ns):
            self._withheld = None
            self._count(time_ns, withheld.spotted)

    def _shows_stop(self, time_ns: int) -> bool:
        if not self._stop_hands:
            return False
        return time_ns - self._stop_hands[-1][0] < LOWERED_NS or self._frames_since_stop < LOWERED_FRAMES

    def _count(self, time_ns: int, spotted: Spotted) -> None:
        meaning = self._signs[spotted.name].meaning
        self._last, self._letter, self._stopped_ns = spotted, None, None
        self._tell(spotted.name, self.sentence.add(meaning, spotted.start_ns, time_ns), spotted.start_ns)

    def _is_overruled(self, spotted: Spotted) -> bool:
        """Whether a stop came after it, or from another hand."""
        is_late = self._stopped_ns is not None and self._stopped_ns > spotted.end_ns + ENDING_NS
        return is_late or self._is_stopped(spotted)

    def _is_held_stop(self, spotted: Spotted) -> bool:
        signing = [posture for step_ns, posture in self._postures if step_ns >= spotted.start_ns]
        return self._teacher.is_held_stop(np.array(signing))

    def _is_stopped(self, spotted: Spotted) -> bool:
        """Whether a hand that has no part in the sign has had a stop's shape since the sign began."""
        sides = [side for seen_ns, side in self._stop_hands if seen_ns >= spotted.start_ns]
        return sum(side == STRANGER or not spotted.hands[side] for side in sides) >= MIN_FRAMES

    def _side(self, hand: np.ndarray) -> int:
        if not self._body:
            return STRANGER
        pose, hands = self._body.pose[:, :2], self._body.hands[..., :2].mean(axis=1)
        places = np.where(np.isnan(hands), pose[INDEX_FINGERS, :], hands)
        apart = np.linalg.norm(places - hand.mean(axis=0), axis=1)
        is_own = apart.min() < OWN_HAND * np.linalg.norm(pose[SHOULDERS[0]] - pose[SHOULDERS[1]])
        return int(apart.argmin()) if is_own else STRANGER

    def _tell(self, name: str, utterance: Utterance | None, onset_ns: int = 0) -> None:
        evidence = None
        if utterance:
            text, reading, onset_ns = utterance
            candidates = (Candidate(reading.commands, PROBABILITY),) if reading.commands else ()
            evidence = Evidence("signs", onset_ns, candidates, text, reading.attention, self.live, reading)
        if name or evidence:
            self._events.append(WordEvent(name, onset_ns, evidence))
