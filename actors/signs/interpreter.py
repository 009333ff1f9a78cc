"""What each sign means: a shortcut, a letter of a spelled command, or a gesture that edits one."""

from actors.language.parser import parse
from actors.language.vocabulary import Vocabulary
from actors.signs.holds import HoldRules, Sign
from actors.signs.labels import LETTERS
from actors.signs.profile import SignProfile
from actors.signs.spelling import Spelling
from schemas.command import Command
from schemas.evidence import STOP, SURE, Candidate, Commands, Evidence
from schemas.hands import DELETE, PALM, SEND
from schemas.message import to_ns

LIKELY = 0.5  # From here a sign is named. Only from `SURE` does it move the robot by itself.
NEGLIGIBLE = 0.01  # A less likely command is no candidate.
SPELLING_HOLD = 0.7  # Of the usual hold: a spelled letter moves nothing, and can be deleted.
WORD_END_NS = to_ns(0.5)  # This and the next two are times with the hand down.
SENTENCE_END_NS = to_ns(2)  # Longer than the pause between two words.
ABANDONED_NS = to_ns(15)


def meanings(vocabulary: Vocabulary, profile: SignProfile) -> dict[str, Commands]:
    """The commands of each held sign that has any."""
    own = {sign: parse(lesson.meaning, vocabulary).commands for sign, lesson in profile.lessons.items()}
    return {
        **{sign: commands for sign, commands in own.items() if commands},
        **{letter: (Command(action),) for letter, action in vocabulary.letters.items()},
        vocabulary.spelling_letter: STOP,
        PALM: STOP,
    }


def stop_signs(vocabulary: Vocabulary, profile: SignProfile) -> frozenset[str]:
    """The held signs that stop the robot at once. The letter that opens spelling needs a whole hold."""
    stops = frozenset(sign for sign, commands in meanings(vocabulary, profile).items() if commands == STOP)
    return stops - {vocabulary.spelling_letter}


class SignInterpreter:
    """Turns each `Sign` into evidence, or into an edit of the spelling while that is open."""

    def __init__(self, vocabulary: Vocabulary, hold_ns: int, profile: SignProfile) -> None:
        self._vocabulary, self._hold_ns = vocabulary, hold_ns
        self.spelling: Spelling | None = None
        self.interrupted = False  # Spelling was closed from outside, so for now only a stop counts.
        self._commanded = False  # Whether the last sign moved the robot.
        self.use(profile)

    def use(self, profile: SignProfile) -> None:
        self._commands = meanings(self._vocabulary, profile)
        self.stops = stop_signs(self._vocabulary, profile)
        moves = frozenset(sign for sign, commands in self._commands.items() if commands != STOP)
        self._shortcuts = HoldRules(self._hold_ns, self.stops, moves=moves)
        self._spelled = HoldRules(round(SPELLING_HOLD * self._hold_ns), frozenset({PALM}), repeats=True)

    @property
    def rules(self) -> HoldRules:
        return self._spelled if self.spelling else self._shortcuts

    def lowered(self, for_ns: int, gone: bool) -> None:
        """No hand has been seen for `for_ns`. `gone` is false if that is only for lack of frames."""
        if self.spelling and gone and for_ns >= WORD_END_NS:
            self.spelling.end_word()
        if gone and for_ns >= SENTENCE_END_NS:
            self.interrupted = False
        if for_ns >= ABANDONED_NS:
            self.spelling, self.interrupted = None, False

    def interrupt(self) -> None:
        """Closes the spelling, if it is open. No letter commands until the hand has been down for a while."""
        if self.spelling:
            self.spelling, self.interrupted = None, True

    def interpret(self, sign: Sign, live: bool) -> Evidence | None:
        label = sign.label if sign.probs[sign.label] >= LIKELY else ""
        if self.spelling and label != PALM:
            return self._spell(self.spelling, label, sign, live)
        if sign.tentative:
            self._commanded = False
            return None
        if self.interrupted:
            if self._commands.get(sign.label) != STOP:
                return None
            sign = sign.among(self.stops | {sign.label})
        if sign.replaces and self._commanded:  # The last command was only this letter's start: undo it.
            self._commanded = False
            return Evidence("signs", sign.onset_ns, (Candidate(STOP, sign.probs[label]),), label, live=live)
        opens = label == self._vocabulary.spelling_letter
        self.spelling = Spelling(self._vocabulary) if opens else None
        if opens:
            self.interrupted = False
        attention = label == self._vocabulary.attention_letter and sign.probs[label] >= SURE
        candidates = self._candidates(sign)
        self._commanded = any(each.probability >= SURE and each.commands != STOP for each in candidates)
        if not attention and not candidates:
            return None
        candidates = () if attention else candidates
        return Evidence("signs", sign.onset_ns, candidates, label or sign.label, attention, live)

    def _candidates(self, sign: Sign) -> tuple[Candidate, ...]:
        """Empty unless the sign most likely means something."""
        if sign.label not in self._commands:
            return ()
        totals: dict[Commands, float] = {}
        for label, commands in self._commands.items():
            totals[commands] = totals.get(commands, 0) + sign.probs.get(label, 0)
        ranked = sorted(totals.items(), key=lambda pair: -pair[1])
        return tuple(Candidate(commands, round(p, 4)) for commands, p in ranked if p >= NEGLIGIBLE)

    def _spell(self, spelling: Spelling, label: str, sign: Sign, live: bool) -> Evidence | None:
        if label in LETTERS:
            spelling.add(label, sign.replaces)
        elif label == DELETE:
            spelling.delete()
        elif label == SEND and sign.probs[SEND] >= SURE:
            spelling.end_word()
            text = " ".join(spelling.words)
            reading = parse(text, self._vocabulary)
            if (
                reading.meant or reading.answer is not None or not text
            ):  # A refused sentence stays, to be mended.
                self.spelling = None
            probability = round(sign.probs[SEND], 4)
            candidates = (Candidate(reading.commands, probability),) if reading.commands else ()
            shown = text if reading.meant else ""
            return Evidence("signs", sign.onset_ns, candidates, shown, reading.attention, live, reading)
        return None
