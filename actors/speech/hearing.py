"""What an engine's phrases for one utterance amount to: evidence for fusion, and words for the captions."""

import re
from collections import defaultdict
from typing import NamedTuple

from msgspec.structs import replace

from actors.language import parser
from actors.language.text import split
from actors.language.vocabulary import Vocabulary
from actors.speech.endpointer import Utterance
from actors.speech.engine import Recognition
from schemas.evidence import (
    OFFERED_FROM,
    START_LOST,
    STOP,
    STOP_FROM,
    SURE,
    UNSURE,
    WHICH,
    Candidate,
    Commands,
    Evidence,
    Reading,
    halts,
)
from schemas.message import to_ns

MIN_PROBABILITY = 0.01  # A less likely command is left out of the evidence.
SHORT_WORDS = 6  # Nearly every way to say stop is no longer, so a longer text likely has talk in it.
SAME_TALK_NS = to_ns(2.0)  # After a pause up to this, talk is taken to be going on.


class Hearing(NamedTuple):
    """One utterance, as evidence for fusion and as words for the captions."""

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

    def as_fragment(self) -> "Hearing":
        """As the end of a sentence whose start was lost: it moves nothing unless a sign agrees."""
        if self.evidence.says_stop or not self.evidence.candidates:
            return self
        halved = tuple(
            Candidate(each.commands, round(each.probability / 2, 4)) for each in self.evidence.candidates
        )
        reading = Reading(reason=START_LOST)
        return self._replace(evidence=replace(self.evidence, candidates=halved, text="", reading=reading))


def interpret(
    heard: Recognition, utterance: Utterance, before: Hearing | None, vocabulary: Vocabulary
) -> Hearing | None:
    """None for a sound that was no speech. `before` is the hearing that came before it."""
    if not heard.transcript:
        return None
    transcribed = parser.parse_heard(heard.transcript, vocabulary)
    if transcribed.commands == STOP:
        follows_talk = (
            before and before.evidence.is_talk and utterance.onset_ns - before.end_ns <= SAME_TALK_NS
        )
        if transcribed.attention or not (follows_talk and _is_overheard(heard.transcript, vocabulary)):
            return _stop(heard, transcribed, utterance)
        talk = Evidence("speech", utterance.onset_ns, (), reading=parser.TALK)
        return Hearing(talk, utterance.end_ns, heard.transcript)
    if transcribed.answer is not None:  # It is never respelled, as "sí" into "sigue".
        return Hearing(
            Evidence("speech", utterance.onset_ns, (), reading=transcribed),
            utterance.end_ns,
            heard.transcript,
        )
    readings = {each: parser.parse_heard(each, vocabulary) for each in heard.phrases if not _loops(each)}
    ranked = sorted(readings, key=heard.phrases.__getitem__, reverse=True)
    totals: defaultdict[Commands | Reading, float] = defaultdict(float)
    for phrase in ranked:
        totals[readings[phrase].commands or readings[phrase]] += heard.phrases[phrase]
    meanings = sorted(totals, key=totals.__getitem__, reverse=True)
    candidates = tuple(
        Candidate(meaning, round(totals[meaning], 4))
        for meaning in meanings
        if isinstance(meaning, tuple) and totals[meaning] >= MIN_PROBABILITY
    )
    evidence = Evidence("speech", utterance.onset_ns, candidates)
    if (
        halts(transcribed.commands) and not evidence.says_stop
    ):  # Whatever follows is unsure, but not the stop.
        return _stop(heard, parser.STOP, utterance)
    if meanings and totals[meanings[0]] >= SURE:
        text = next(each for each in ranked if meanings[0] in (readings[each].commands, readings[each]))
        return Hearing(replace(evidence, text=text, reading=readings[text]), utterance.end_ns, text)
    reading = Reading(reason=UNSURE) if transcribed.meant or transcribed.attention else transcribed
    if reading == transcribed and len(split(heard.transcript)) > SHORT_WORDS:
        reading = parser.TALK  # A long sentence that begins like an order needs no advice.
    return Hearing(replace(evidence, reading=reading), utterance.end_ns, heard.transcript)


def _loops(phrase: str) -> bool:
    """Whether it says the same words three times running, as an engine does when it cannot find the end."""
    return bool(re.search(r"\b(.+ )\1\1", " ".join([*split(phrase), ""])))


def _is_overheard(transcript: str, vocabulary: Vocabulary) -> bool:
    """Whether its stop is only an everyday word, in a long sentence."""
    language = vocabulary.language
    pieces = re.split(r"(\W+)", transcript.lower())
    without_everyday = "".join("x" if piece in language.everyday_stops else piece for piece in pieces)
    short = [sentence for sentence in transcript.split(".") if len(split(sentence)) <= SHORT_WORDS]
    still_stops = any(parser.holds_stop(text, vocabulary) for text in (without_everyday, *short))
    return not still_stops and "!" not in transcript


def _stop(heard: Recognition, reading: Reading, utterance: Utterance) -> Hearing:
    """A transcript that holds a stop is one, whatever else it sounds like. A long one is personal."""
    stop = Candidate(STOP, round(max(heard.phrases.get(heard.transcript, 0), STOP_FROM), 4))
    text = heard.transcript if len(split(heard.transcript)) <= SHORT_WORDS else ""
    evidence = Evidence("speech", utterance.onset_ns, (stop,), text, reading=reading)
    return Hearing(evidence, utterance.end_ns, heard.transcript)
