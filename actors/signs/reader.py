"""The whole recogniser: pictures or landmarks in; letters, evidence and the operator's view out."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from actors.language.vocabulary import Vocabulary
from actors.signs.enrolment import EnrolmentGuide, ExampleCollector
from actors.signs.holds import GONE_NS, MIN_FRAMES, HoldDetector, Sign, likeliest
from actors.signs.interpreter import LIKELY, SignInterpreter
from actors.signs.labels import LETTERS, NONE
from actors.signs.other_hand_stop import OtherHandStop
from actors.signs.perceptron import Perceptron
from actors.signs.pictures import FRAME_STEP_NS
from actors.signs.profile import SignProfile
from actors.signs.recogniser import FrameRecogniser, RaisedHand, probability_of
from actors.signs.strokes import StrokeDetector
from actors.signs.tracking.networks import HandNetworks
from actors.signs.words import clips
from actors.signs.words.camera import BodyFinder, BodyNetworks
from actors.signs.words.reader import WordReader
from actors.signs.words.teaching import Teacher
from schemas.evidence import STOP, STOP_FROM, SURE, Commands, Evidence
from schemas.hands import SignView, Spelled
from schemas.message import to_ns

UNDER_WAY = 0.35  # The progress of a hold from which it is worth a search for a second hand beside it.


class SignEvent(NamedTuple):
    """A sign that has counted, and the evidence that it gives fusion, if any."""

    sign: Sign
    evidence: Evidence | None
    word: str = ""
    """The name of a word sign."""

    @property
    def letter(self) -> str:
        """Empty for a doubtful hand, and for a gesture that is no letter."""
        label = self.sign.label
        return label if label in LETTERS and self.sign.probs[label] >= LIKELY else ""

    @property
    def commands(self) -> Commands:
        """What it makes the robot do with no help from speech."""
        if not self.evidence or not self.evidence.candidates:
            return ()
        best = self.evidence.candidates[0]
        return best.commands if best.probability >= (STOP_FROM if best.commands == STOP else SURE) else ()


def letters(events: list[SignEvent]) -> list[str]:
    """Each letter once for each time that it was made. The I that became a J is not one."""
    found: list[str] = []
    for event in events:
        if event.sign.replaces:
            del found[-1:]
        found.append(event.letter)
    return [letter for letter in found if letter]


class Reader:
    """Passes each frame through the recogniser, the hold and stroke detectors, and the interpreter."""

    def __init__(
        self,
        perceptron: Perceptron,
        networks: HandNetworks | None,
        profile: SignProfile,
        words: Vocabulary,
        hold_s: float,
        bodies: BodyNetworks | None,
    ) -> None:
        self.guide: EnrolmentGuide | None = None
        self._perceptron = perceptron
        self._recogniser = FrameRecogniser(perceptron, profile, networks)
        self._interpreter = SignInterpreter(words, to_ns(hold_s), profile)
        self._holds, self._strokes = HoldDetector(), StrokeDetector()
        self._other = OtherHandStop(to_ns(hold_s))
        self._raised: RaisedHand | None = None
        self._frame_ns = -FRAME_STEP_NS
        self._stop_stands = False  # Every frame since a stop has shown it, and no other order has come.
        self._raised_ns = self._empty_frames = 0
        self._live = False
        self.words = WordReader(
            Teacher(words, perceptron, self._interpreter.stops), words, profile.word_signs
        )
        self.bodies = bodies and BodyFinder(bodies)

    def use_networks(self, networks: HandNetworks | None) -> None:
        self._recogniser = FrameRecogniser(self._perceptron, self._recogniser.profile, networks)

    def use_profile(self, profile: SignProfile) -> None:
        self._recogniser.profile = profile
        self._interpreter.use(profile)
        self.words.use(profile.word_signs)

    def prompt(self, time_ns: int, sign: str) -> None:
        """Starts to collect examples of `sign`, if any. Until `end_enrolment`, only stop counts."""
        self.guide, self._interpreter.spelling = self.guide or EnrolmentGuide(), None
        collector = ExampleCollector(sign, self._perceptron, self._interpreter.stops) if sign else None
        self.guide.ask(time_ns, collector)

    def end_enrolment(self) -> None:
        """A hand that is still up was part of the enrolment, and commands nothing."""
        if self.guide:
            self.guide, self._strokes = None, StrokeDetector()
            self._holds.suppress(self._interpreter.rules)

    def file(self, path: Path | str) -> list[SignEvent]:
        """What a photo or video shows, as a run that played it would read it."""
        from actors.media.recordings import frames

        events: list[SignEvent | None] = []
        if clips.is_landmarks(path):  # With no picture to place a hand in, only word signs are read.
            for self._frame_ns, body in clips.holistic_bodies(path):
                self.words.body(self._frame_ns, body)
        else:
            for time_ns, encoded in frames(path, self._is_due):
                event = self.picture(time_ns, encoded)
                events += [*self.word_events(), event]
        event = self.end()
        return [event for event in (*events, *self.word_events(), event) if event]

    def word_events(self) -> list[SignEvent]:
        """The word signs since the last call. They come before the held sign of the same frame."""
        events = [
            SignEvent(Sign(NONE, {}, onset_ns), evidence, name)
            for name, onset_ns, evidence in self.words.take()
        ]
        if any(event.commands == STOP for event in events):
            self._interpreter.interrupt()
        elif any(event.evidence for event in events):  # The robot may move, so any stop is a new one.
            self._holds.recount(self._interpreter.stops)
            self._other.recount(self._interpreter.stops)
        return events

    def picture(self, time_ns: int, encoded: bytes | memoryview, live: bool = False) -> SignEvent | None:
        if not self._is_due(time_ns):
            return None
        raised = self._recogniser.picture(time_ns, encoded)
        if (picture := self._recogniser.pictures.latest) is None:
            return None
        if raised and (holds := self._other.hand_over(raised)):
            self._holds = holds
        self._live = self.words.live = live
        if self.bodies and self.words.watching and self.bodies.is_due(time_ns):
            self.words.commanding = self._commanding
            self.words.body(time_ns, self.bodies.body(time_ns, picture))
        other = self._recogniser.other_hand(time_ns, self._other_stops(raised), self._may_soon_move)
        return self._frame(time_ns, raised and raised.beside(self._recogniser.hands_searched_out()), other)

    def hand(
        self, time_ns: int, points: np.ndarray | None, live: bool = False, other: np.ndarray | None = None
    ) -> SignEvent | None:
        """Takes landmarks that were found elsewhere: the operator's hand, and any `other`."""
        if not self._is_due(time_ns):
            return None
        self._live = live
        raised, second = (None if each is None else self._recogniser.hand(each) for each in (points, other))
        return self._frame(time_ns, raised and raised.beside([second]), second)

    def wait(self, time_ns: int) -> SignEvent | None:
        """Lets time pass, so that a gap in the frames ends the sign in progress."""
        return self._advance(time_ns, None, None) if time_ns - self._frame_ns > GONE_NS else None

    def end(self) -> SignEvent | None:
        """The pictures are over, perhaps in the middle of a moving letter."""
        self.words.end(self._frame_ns)
        return self._advance(self._frame_ns + GONE_NS + 1, None, None)

    def lose(self) -> None:
        """The camera is gone, and with it the sign in progress and the spelling."""
        self._holds.interrupt()
        self._strokes, self._raised = StrokeDetector(), None
        self.close_spelling()

    def close_spelling(self) -> None:
        """The robot may be moving again, so a B that is already up as a letter now counts as a stop."""
        self.words.interrupt(self._frame_ns)
        self._stop_stands = False
        if self._interpreter.spelling:
            self._interpreter.interrupt()
            self._holds.recount(self._interpreter.stops)

    @property
    def pending(self) -> bool:
        """Whether a hold is under way that fusion should wait for."""
        return self._holds.progress > 0 and self._commanding

    @property
    def _commanding(self) -> bool:
        return not (self._interpreter.spelling or self._interpreter.interrupted or self.guide)

    @property
    def _may_soon_move(self) -> bool:
        holds = self._holds
        return holds.progress >= UNDER_WAY and likeliest(holds.probs) in self._interpreter.rules.moves

    def view(self) -> SignView:
        probs, spelling = self._holds.probs, self._interpreter.spelling
        label, points = likeliest(probs), self._raised and self._raised.points
        return SignView(
            None if points is None else tuple(points.round(3).ravel().tolist()),
            label if label != NONE and probs[label] >= LIKELY else "",
            round((self.guide or self._holds).progress, 2),
            Spelled(tuple(spelling.words), spelling.letters, spelling.completion) if spelling else None,
            tuple(self.words.sentence.words),
        )

    def _is_due(self, time_ns: int) -> bool:
        """No frame is skipped while a stop or a hold is about to count."""
        holds, stops = self._holds, self._interpreter.rules.stops
        urgent = holds.can_count and (time_ns >= holds.complete_ns or likeliest(holds.probs) in stops)
        return time_ns - self._frame_ns >= (1 if urgent or self._other.pending else FRAME_STEP_NS)

    def _other_stops(self, followed: RaisedHand | None) -> frozenset[str]:
        """The signs that stop from another hand. A speller may change hands, so a lone B is then a letter."""
        return self._interpreter.stops if followed and followed.signing else self._interpreter.rules.stops

    def _frame(self, time_ns: int, raised: RaisedHand | None, other: RaisedHand | None) -> SignEvent | None:
        is_late = (
            self._live and self._frame_ns >= 0 and time_ns - self._frame_ns > GONE_NS
        )  # As on a busy computer.
        self._frame_ns, stops = time_ns, self._interpreter.stops
        event = self._advance(time_ns, raised, other, starved=is_late and not self._stop_stands)
        shows_stop = any(each and probability_of(stops, each.probs) >= SURE for each in (raised, other))
        self._stop_stands = shows_stop and (self._stop_stands or bool(event and event.commands == STOP))
        self._empty_frames = 0 if raised else self._empty_frames + 1
        return event

    def _advance(
        self, time_ns: int, raised: RaisedHand | None, other: RaisedHand | None, starved: bool = False
    ) -> SignEvent | None:
        # A gap between two files means that the hand has gone. A gap in a live camera's frames does not.
        gone = not self._live or self._empty_frames >= MIN_FRAMES
        self._interpreter.lowered(time_ns - self._raised_ns, gone)
        self._raised = raised
        if raised:
            self._raised_ns = time_ns
        rules = self._interpreter.rules
        stroke = self._strokes.update(time_ns, raised)
        sign = self._holds.update(time_ns, raised, rules, gone, starved)
        if stroke and not (sign and sign.label in rules.stops):
            self._holds.suppress(rules)
            sign = None if stroke.label == NONE else stroke
        elif sign:
            self._strokes.held(sign.label)
        if self.guide:
            self.guide.update(time_ns, raised)
        other_stop = self._other.update(time_ns, other, self._other_stops(raised), starved)
        if sign:  # While another hand shows a stop, the followed one commands nothing else.
            other_stop = None if sign.label in rules.stops else other_stop or self._other.shown
        if other_stop:
            self._holds.suppress(rules)  # A hold that has begun must not undo the stop a moment later.
            self._interpreter.interrupt()
            sign, self._strokes = other_stop, StrokeDetector()
        if self.guide:
            sign = sign.among(rules.stops) if sign and sign.label in rules.stops else None
        sign = self._beside_words(time_ns, sign, [hand for hand in (raised, other) if hand])
        return sign and SignEvent(sign, self._interpreter.interpret(sign, self._live))

    def _beside_words(self, time_ns: int, sign: Sign | None, hands: list[RaisedHand]) -> Sign | None:
        """The held sign that counts now, given that some shapes are part of a word sign."""
        if not self.words.watching:
            return sign
        stops, self.words.commanding = self._interpreter.stops, self._commanding
        self.words.see_stops(
            time_ns, [each.keypoints for each in hands if probability_of(stops, each.probs) >= SURE]
        )
        return self.words.screen(time_ns, sign, is_stop=bool(sign and sign.label in stops))
