"""Sound in, evidence out: decides when an utterance is over, and what its engine's phrases amount to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from actors import parser
from actors.speech.endpointer import Endpointer, Utterance
from actors.speech.engine import Engine, Heard
from actors.vocabulary import Vocabulary, split
from schemas.evidence import OFFERED_FROM, SURE, UNSURE, WHICH, Candidate, Commands, Evidence, Reading
from schemas.media import CHUNK_NS, SAMPLE_RATE_HZ
from schemas.message import SECOND_NS, to_ns
from schemas.phrase import Phrase

# Pauses, in chunks of 20 ms. The engine works during the pause, so that its time does not add to the wait.
LOOK = 10
HOLD = 24
EAGER_NS = to_ns(5.0)  # A longer utterance is likely talk, with many pauses, so the engine waits for its end.
REJOIN_NS = to_ns(1.2)  # After a pause longer than HOLD, and up to this, speech may still extend a command.
FAINTEST = 0.01  # A less likely command is left out of the evidence.
NO_VOICE = Phrase("no oí ninguna voz", "I heard no voice")

_SILENCE = bytes(2 * SAMPLE_RATE_HZ * CHUNK_NS // SECOND_NS)


class Hearing(NamedTuple):
    evidence: Evidence
    end_ns: int
    transcript: str
    """Personal, unless it is a command."""

    def alone(self) -> Reading:
        """What it commands or asks, with no help from another channel."""
        candidates = self.evidence.candidates
        if candidates and candidates[0].probability >= SURE:
            return Reading(candidates[0].commands)
        if self.evidence.says_stop:
            return parser.STOP
        if sum(each.probability for each in candidates) >= SURE:
            choices = tuple(each.commands for each in candidates if each.probability >= OFFERED_FROM)
            return Reading(choices=choices, reason=WHICH)
        return self.evidence.reading or Reading(reason=UNSURE)


class Cutter:
    """Cuts sound into the utterances that a `Listener` would give its engine."""

    def __init__(self) -> None:
        self._endpointer = Endpointer()
        self._utterance: Utterance | None = None

    def push(self, pcm: bytes, end_ns: int) -> Utterance | None:
        self._endpointer.push(pcm, end_ns)
        if self._endpointer.pause == LOOK:
            self._utterance = self._endpointer.utterance()
        if self._endpointer.pause < HOLD:
            return None
        self._endpointer.close()
        return self._utterance


class Listener:
    def __init__(self, engine: Engine, vocabulary: Vocabulary) -> None:
        self._engine = engine
        self._vocabulary = vocabulary
        self._words = set(vocabulary.completions())
        self._endpointer = Endpointer()
        self._utterance: Utterance | None = None
        self._hearing: Hearing | None = None
        self._earlier: tuple[Utterance, Hearing] | None = None
        self._now_ns = 0

    @property
    def pending(self) -> bool:
        return self._endpointer.open

    def push(self, pcm: bytes, end_ns: int) -> Hearing | None:
        """Takes 20 ms of sound that ended at `end_ns`."""
        self._now_ns = end_ns
        self._endpointer.push(pcm, end_ns)
        if self._endpointer.pause == LOOK:
            self._utterance = None if self._endpointer.overlong else self._endpointer.utterance()
            self._hearing = self._hear() if self._is_short() else None
        if self._endpointer.pause < HOLD:
            return None
        hearing = self._hearing if self._is_short() else self._hear()
        self._endpointer.close()
        self._earlier = (self._utterance, hearing) if self._utterance and hearing else None
        return hearing

    def flush(self) -> Hearing | None:
        """Ends the open utterance, as silence would."""
        hearing = None
        while self.pending:
            hearing = self.push(_SILENCE, self._now_ns + CHUNK_NS)
        return hearing

    def forget(self) -> None:
        """Drops the open utterance, and what is known of the room."""
        self._endpointer, self._earlier = Endpointer(), None

    def stream(self, chunks: Iterable[bytes]) -> Iterator[Hearing]:
        for pcm in chunks:
            if hearing := self.push(pcm, self._now_ns + CHUNK_NS):
                yield hearing
        if hearing := self.flush():
            yield hearing

    def _is_short(self) -> bool:
        return not self._utterance or self._utterance.end_ns - self._utterance.onset_ns <= EAGER_NS

    def _hear(self) -> Hearing | None:
        if not self._utterance:
            return None
        if self._earlier and self._may_extend(*self._earlier, self._utterance):
            first, before = self._earlier
            samples = np.concatenate([first.samples, self._utterance.samples])
            whole = self._utterance._replace(samples=samples, onset_ns=first.onset_ns)
            joined = self._interpret(self._engine.recognise(samples), whole)
            if joined and _extends(joined, before.alone().commands):
                self._utterance = whole
                return joined._replace(evidence=replace(joined.evidence, continues=True))
        return self._interpret(self._engine.recognise(self._utterance.samples), self._utterance)

    def _may_extend(self, first: Utterance, hearing: Hearing, second: Utterance) -> bool:
        """Whether `first` may be the start of a command of which `second` is the rest."""
        near = second.onset_ns - first.end_ns <= REJOIN_NS and second.end_ns - first.onset_ns <= 2 * EAGER_NS
        words = split(hearing.evidence.text or hearing.transcript)
        return near and not hearing.evidence.says_stop and bool(words) and words[0] in self._words

    def _interpret(self, heard: Heard, utterance: Utterance) -> Hearing | None:
        if not heard.transcript:
            return None
        readings = {phrase: parser.parse(phrase, self._vocabulary) for phrase in heard.phrases}
        ranked = sorted(heard.phrases, key=heard.phrases.__getitem__, reverse=True)
        chances: defaultdict[Commands | Reading, float] = defaultdict(float)
        for phrase in ranked:
            chances[readings[phrase].commands or readings[phrase]] += heard.phrases[phrase]
        meanings = sorted(chances, key=chances.__getitem__, reverse=True)
        candidates = tuple(
            Candidate(meaning, round(chances[meaning], 4))
            for meaning in meanings
            if isinstance(meaning, tuple) and chances[meaning] >= FAINTEST
        )
        evidence = Evidence("speech", utterance.onset_ns, candidates)
        if meanings and chances[meanings[0]] >= SURE:
            text = next(each for each in ranked if meanings[0] in (readings[each].commands, readings[each]))
            return Hearing(replace(evidence, text=text, reading=readings[text]), utterance.end_ns, text)
        talk = parser.parse(heard.transcript, self._vocabulary)
        evidence = replace(evidence, reading=Reading(reason=UNSURE) if talk.meant or talk.attention else talk)
        return Hearing(evidence, utterance.end_ns, heard.transcript)


def _extends(joined: Hearing, before: Commands) -> bool:
    """Whether two utterances are one command. "Avanza ... izquierda" are two, and a stop stands alone."""
    commands = joined.alone().commands
    if commands in ((), before) or joined.evidence.says_stop:
        return False
    return not before or commands[0].action == before[0].action or len(split(joined.transcript)) > 2


def understand(chunks: Iterable[bytes], engine: Engine, vocabulary: Vocabulary) -> tuple[str, Reading]:
    """A whole recording's words, and its commands in order or else why it has none."""
    said: list[tuple[str, Reading]] = []
    for hearing in Listener(engine, vocabulary).stream(chunks):
        if hearing.evidence.continues:
            said.pop()
        said.append((hearing.transcript, hearing.alone()))
    text = " ".join(transcript for transcript, _ in said)
    if commands := tuple(command for _, reading in said for command in reading.commands):
        return text, Reading(commands)
    readings = sorted((reading for _, reading in said), key=lambda reading: reading.meant)
    return text, readings[-1] if readings else Reading(reason=NO_VOICE)
