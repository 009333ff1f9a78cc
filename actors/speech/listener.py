"""Sound in, evidence out: decides when an utterance is heard, and which utterances belong together."""

from collections.abc import Iterable, Iterator

import numpy as np
from msgspec.structs import replace

from actors.language import parser
from actors.language.text import split
from actors.language.vocabulary import Vocabulary
from actors.speech.endpointer import Utterance
from actors.speech.engine import Engine
from actors.speech.hearing import Hearing, interpret
from actors.speech.nearer_voice import NEARER_DB, NearerVoice
from actors.speech.segmenter import Segmenter
from schemas.evidence import Commands, Evidence, Reading
from schemas.media import CHUNK_NS, CHUNK_SAMPLES
from schemas.message import to_ns
from schemas.phrase import Phrase

LONGEST_DRAFT_NS = to_ns(5.0)  # A longer utterance is likely talk, so the engine waits for its end.
REJOIN_NS = to_ns(1.2)  # After a pause up to this, speech may still extend a command.
HESITATION_NS = to_ns(0.9)  # "Gira" alone turns right round, so it waits this long for its side.
SYLLABLE_NS = to_ns(0.25)  # With no more than this beside a nearer voice, its utterance held no other.
SAME_SENTENCE_NS = to_ns(0.7)  # A longer pause more often parts two sentences.
NEXT_STEP_NS = to_ns(3.0)  # A "y luego" that comes later may follow a step that went unheard.
NO_VOICE = Phrase("no oí ninguna voz", "I heard no voice")

_SILENCE = bytes(2 * CHUNK_SAMPLES)

_Result = tuple[Utterance, Hearing] | None
"""What was heard, with all the sound that it came from."""


class Listener:
    """Runs an engine on each utterance of a stream, and on what a nearer voice says over other talk.

    It joins a command that a pause has cut in two.
    """

    def __init__(self, engine: Engine, vocabulary: Vocabulary) -> None:
        self._engine = engine
        self._vocabulary = vocabulary
        self._segmenter, self._nearer_voice = Segmenter(), NearerVoice()
        self._drafted: tuple[Utterance, _Result] | None = None
        self._earlier: _Result = None
        self._held: Hearing | None = None
        self._early: Hearing | None = None
        """What was given of the open utterance, in a pause that had not ended it yet."""
        self._amid_talk: Hearing | None = None
        """The nearer voice's last command."""
        self._now_ns = self._commanded_until_ns = 0
        self._not_understood: Utterance | None = None
        self._ordered: Utterance | None = None
        """The last order, if nothing that was not understood has followed it."""

    @property
    def pending(self) -> bool:
        """Whether an utterance has begun whose hearing has not been given yet."""
        is_given = self._early is not None and self._is_drafted(self._segmenter.draft)
        return not is_given and (self._is_open or self._held is not None)

    @property
    def _is_open(self) -> bool:
        return self._segmenter.in_utterance or self._nearer_voice.in_utterance

    def push(self, pcm: bytes, end_ns: int) -> Hearing | None:
        """Takes 20 ms of live sound. The engine works during the pause, and a sure command cuts it short."""
        hearing, draft = self._take(pcm, end_ns), self._segmenter.draft
        if draft and not self._is_drafted(draft) and self._is_worth_drafting(draft):
            self._drafted = draft, self._hear(draft)
        return self._hold_back(hearing or self._hear_early())

    def flush(self) -> Hearing | None:
        """Ends what is open, as silence would, and gives its next hearing. None if there is no more."""
        while self._is_open or self._held:
            if hearing := self._hold_back(self._take(_SILENCE, self._now_ns + CHUNK_NS)):
                return hearing
        return None

    def refresh_words(self) -> None:
        """Takes in the names that the vocabulary has learned since."""
        self._engine.refresh_words()

    def forget(self) -> None:
        """Drops the open utterance, and what is known of the room."""
        self._segmenter, self._nearer_voice = Segmenter(), NearerVoice()
        self._earlier = self._held = self._early = self._amid_talk = None
        self._not_understood = self._ordered = None

    def stream(self, chunks: Iterable[bytes]) -> Iterator[Hearing]:
        """The hearings in a whole recording. Nobody waits for them, so none is given early."""
        for pcm in chunks:
            if hearing := self._take(pcm, self._now_ns + CHUNK_NS):
                yield hearing
        yield from iter(self.flush, None)

    def _take(self, pcm: bytes, end_ns: int) -> Hearing | None:
        self._now_ns, was_open = end_ns, self._segmenter.in_utterance
        utterance = self._segmenter.push(pcm, end_ns)
        self._nearer_voice.push(self._segmenter.latest)
        if was_open and not self._segmenter.in_utterance:
            return self._close(utterance)
        nearer = self._nearer_voice.take()
        return self._hear_amid_talk(nearer) if nearer else None

    def _close(self, utterance: Utterance | None) -> Hearing | None:
        """The hearing of an utterance that is over, as far as it adds to what was given of it already."""
        early, self._early = self._early, None
        result = None
        if utterance:
            drafted = self._drafted if self._is_drafted(utterance) else None
            result = drafted[1] if drafted else self._hear(utterance)
        hearing, nearer = result[1] if result else None, self._amid_talk
        if utterance and nearer and utterance.onset_ns < nearer.end_ns and hearing is not early:
            return _beyond(nearer, hearing) if hearing else None
        if utterance:
            self._earlier = result
            self._note(result)
        if hearing and hearing.alone().commands:
            self._commanded_until_ns = hearing.end_ns
        if not early:
            return hearing
        talk = Hearing(Evidence("speech", 0, (), reading=parser.TALK), self._now_ns, "")
        return None if hearing is early else _in_place_of(early, hearing or talk)

    def _hear_early(self) -> Hearing | None:
        """The draft's hearing, if it is a sure command and the voice has faded for long enough."""
        if not (self._segmenter.has_faded and self._is_drafted(self._segmenter.draft)):
            return None
        assert self._drafted
        draft, result = self._drafted
        if not result or result[1] is self._early or not result[1].alone().commands:
            return None
        if self._awaits_more(result[1]) or (self._amid_talk and draft.onset_ns < self._amid_talk.end_ns):
            return None
        early, self._early = self._early, result[1]
        return _in_place_of(early, result[1]) if early else result[1]

    def _hear_amid_talk(self, utterance: Utterance) -> Hearing | None:
        """Only a command counts. The rest is heard with the talk around it, when that pauses."""
        is_heard = self._earlier and _holds_only(self._earlier[0], utterance)
        if is_heard or utterance.onset_ns < self._commanded_until_ns:
            return None
        self._note(result := self._drafted_order(utterance) or self._hear(utterance))
        if not result or not result[1].alone().meant:
            return None
        sound, hearing = result
        given = self._early if self._early and self._early.end_ns > utterance.onset_ns else None
        if given and given.alone().commands != hearing.alone().commands:
            return None
        # An early command that the nearer voice confirms is not taken back when the talk goes on.
        self._earlier, self._amid_talk, self._early = (sound, given or hearing), given or hearing, None
        return None if given else hearing

    def _drafted_order(self, nearer: Utterance) -> _Result:
        """The open draft's result, if it is a sure command in that voice alone.

        A breath before a word passes for other talk, and hearing the word again would only delay its order.
        """
        result = self._drafted[1] if self._drafted and self._is_drafted(self._segmenter.draft) else None
        return result if result and result[1].alone().commands and _holds_only(result[0], nearer) else None

    def _hold_back(self, hearing: Hearing | None) -> Hearing | None:
        """Holds back a verb that would mean another movement if it went on. What follows takes its place."""
        if not hearing:
            is_overdue = self._held and self._now_ns - self._held.end_ns >= HESITATION_NS
            goes_on = self._nearer_voice.in_utterance if self._held is self._amid_talk else self._is_open
            if is_overdue and not goes_on:
                hearing, self._held = self._held, None
            return hearing
        if self._held:
            hearing, self._held = hearing._replace(evidence=replace(hearing.evidence, continues=False)), None
        if self._awaits_more(hearing):
            hearing, self._held = None, hearing
        return hearing

    def _awaits_more(self, hearing: Hearing) -> bool:
        entry = self._vocabulary.entries.get(split(hearing.evidence.text))
        return entry is not None and entry.role == "spin"

    def _is_worth_drafting(self, draft: Utterance) -> bool:
        is_heard = self._amid_talk is not None and draft.onset_ns < self._amid_talk.end_ns
        return not is_heard and draft.end_ns - draft.onset_ns <= LONGEST_DRAFT_NS

    def _is_drafted(self, utterance: Utterance | None) -> bool:
        return self._drafted is not None and self._drafted[0] is utterance

    def _hear(self, utterance: Utterance) -> _Result:
        before = self._earlier[1] if self._earlier else None
        if self._earlier and before and self._may_extend(*self._earlier, utterance):
            first = self._earlier[0]
            samples = np.concatenate([first.samples, utterance.samples])
            whole = utterance._replace(samples=samples, onset_ns=first.onset_ns)
            joined = interpret(self._engine.recognise(samples), whole, before, self._vocabulary)
            if joined and _extends(joined, before.alone().commands):
                return whole, _in_place_of(before, joined)
        hearing = interpret(self._engine.recognise(utterance.samples), utterance, before, self._vocabulary)
        if hearing and self._lacks_start(utterance, hearing):
            hearing = hearing.as_fragment()
        return (utterance, hearing) if hearing else None

    def _lacks_start(self, utterance: Utterance, hearing: Hearing) -> bool:
        """Whether it goes on from words not understood, or with "y luego" from no order in its voice."""
        if parser.begins_with_link(hearing.transcript, self._vocabulary):
            if not (order := self._ordered):
                return True
            is_farther = order.peak_db - utterance.peak_db >= NEARER_DB
            return is_farther or utterance.onset_ns - order.end_ns > NEXT_STEP_NS
        lost = self._not_understood
        is_next = lost is not None and 0 <= utterance.onset_ns - lost.end_ns <= SAME_SENTENCE_NS
        return bool(lost and is_next and utterance.peak_db - lost.peak_db < NEARER_DB)

    def _note(self, result: _Result) -> None:
        """Remembers an utterance that is over, for the one that may go on from it."""
        if not result:
            return
        reading = result[1].alone()
        if reading.commands:
            self._ordered, self._not_understood = result[0], None
        elif not (reading.meant or reading.attention or reading.answer is not None):
            self._ordered, self._not_understood = None, result[0]

    def _may_extend(self, first: Utterance, hearing: Hearing, second: Utterance) -> bool:
        """Whether `first` may be the start of a command of which `second` is the rest."""
        pause_ns, whole_ns = second.onset_ns - first.end_ns, second.end_ns - first.onset_ns
        near = 0 <= pause_ns <= REJOIN_NS and whole_ns <= 2 * LONGEST_DRAFT_NS
        words = split(hearing.evidence.text or hearing.transcript)
        return (
            near
            and not hearing.evidence.says_stop
            and bool(words)
            and self._vocabulary.lexicon.knows(words[0])
        )


def _holds_only(whole: Utterance, nearer: Utterance) -> bool:
    """Whether an utterance that pauses cut holds no other voice than the nearer one."""
    return nearer.onset_ns - SYLLABLE_NS <= whole.onset_ns and whole.end_ns <= nearer.end_ns + SYLLABLE_NS


def _in_place_of(given: Hearing, whole: Hearing) -> Hearing:
    """`whole`, as the same utterance as the hearing that was given of its start."""
    return whole._replace(evidence=replace(whole.evidence, onset_ns=given.evidence.onset_ns, continues=True))


def _beyond(nearer: Hearing, whole: Hearing) -> Hearing | None:
    """What counts of the talk around a nearer voice's command: a stop, or more of that command."""
    if whole.evidence.says_stop:
        return _in_place_of(nearer, whole) if nearer.evidence.says_stop else whole
    given, commands = nearer.alone().commands, whole.alone().commands
    is_more = given and commands and commands != given and commands[0].action == given[0].action
    return _in_place_of(nearer, whole) if is_more else None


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
