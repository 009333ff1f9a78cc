"""The phrases with a meaning that an utterance may have been, and what speaks for or against each."""

import math
import re
from itertools import chain
from typing import NamedTuple

import numpy as np

from actors.language import parser
from actors.language.es.phonetics import most_closures, pronounce
from actors.language.vocabulary import Vocabulary
from actors.speech.respelling import RARITY_COST, Respeller
from actors.speech.whisper import phonemes
from actors.speech.whisper.model import Transcript

PHRASES = 12  # The most that are aligned, which bounds the time.
WORDINGS = 4  # Of one meaning, so that it leaves room for its rivals.
WORD_SOUNDS = 12  # A transcript no longer than this may be one word, misspelled beyond repair.
WORD_FRAMES = 45  # So may a sound no longer than this, after which Whisper wrote on.
USUAL_RANKS = 3  # Entries of several words count as one, if they are among the first of their list.
LONE_WORDS = 2  # It is compared with every word that is a command by itself, and this many are proposed.

_HALVES = re.compile(r"\b([1-9][0-9]?)[.,]5 ?(?:metros?|m)\b")


class Features(NamedTuple):
    """What speaks for or against a phrase. Costs are divided by the root of its number of sounds."""

    bias: float
    length: float
    """The log of its number of sounds: talk seldom resembles a long command."""
    edit_cost: float
    """Of the sounds that must change in the transcript."""
    confident_edit_cost: float
    """The same, undivided, times Whisper's confidence in the transcript."""
    verbatim: float
    """That confidence, if the phrase is the transcript."""
    rarity: float
    misfit: float
    """The log of how far the phrase falls short of the sounds that the encoder heard."""
    over_transcript: float
    """How much better than the transcript it fits those sounds."""
    weakest: float
    """How far its least heard sound falls short. In a near miss, all the others fit."""
    leftover: float
    """How far its worst moment falls short: a sound that it lacks, as the s of "sigues" against "sigue"."""
    no_speech: float
    """Whisper's probability that nobody spoke."""
    extra_closure: float
    """1 if the voice stopped where the phrase does not allow for it, as at a p that was taken for a b."""


class Proposer:
    """Finds the phrases of a vocabulary that sound like a transcript, or like the sounds that were heard."""

    def __init__(self, words: Vocabulary) -> None:
        self._vocabulary = words
        self._respeller = Respeller(words)
        self._rarities = {
            entry.text: RARITY_COST * math.log1p(entry.rank)
            for entry in words.entries.values()
            if (" " not in entry.text or entry.rank < USUAL_RANKS)
            and pronounce(entry.text)
            and parser.parse_heard(entry.text, words).commands
        }
        self._lone_words = phonemes.Phrases(list(self._rarities))

    def hypotheses(self, transcript: Transcript, frames: np.ndarray, closures: int) -> dict[str, Features]:
        """`frames` are from `phonemes.relative_log_posteriors`, and `closures` from `phonemes.closures`."""
        proposed = self._propose(transcript.text, frames)
        *fits, transcript_fit = phonemes.Phrases([*proposed, transcript.text]).align(frames)
        return {
            phrase: _features(phrase, *costs, fit, transcript, transcript_fit, closures)
            for (phrase, costs), fit in zip(proposed.items(), fits, strict=True)
        }

    def _propose(self, transcript: str, frames: np.ndarray) -> dict[str, tuple[float, float]]:
        """Phrases with a meaning, each with the cost of its changed sounds and of its rare words."""
        proposed, meanings = {}, []
        if meaning := self.meaning(transcript):
            proposed[transcript] = 0.0, 0.0
            meanings = [meaning] * (WORDINGS - 1)
        # Whisper writes "2,5 metros" for "dos metros y medio".
        wordings = dict.fromkeys([_HALVES.sub(r"\1 metros y medio", transcript), transcript])
        for phrase, changed, rarity in chain.from_iterable(map(self._respeller.phrases, wordings)):
            meaning = None if phrase in proposed else self.meaning(phrase)
            if meaning and meanings.count(meaning) < WORDINGS:
                proposed[phrase] = changed, rarity
                meanings.append(meaning)
            if len(proposed) == PHRASES:
                break
        is_short = len(pronounce(transcript)) <= WORD_SOUNDS or len(frames) <= WORD_FRAMES
        if is_short and not parser.negates(transcript, self._vocabulary.language):
            fits = zip(self._lone_words.totals(frames), self._rarities.items(), strict=True)
            for _, (word, rarity) in sorted(fits, reverse=True)[:LONE_WORDS]:
                if word not in proposed:
                    proposed[word] = (
                        1 + 0.4 * len(pronounce(word)),
                        rarity,
                    )  # Just past the respeller's reach.
        return proposed

    def meaning(self, phrase: str) -> object:
        """A value that is equal for phrases that mean the same, and false for talk."""
        reading = parser.parse_heard(phrase, self._vocabulary)
        return reading.commands or ((reading.meant or reading.attention) and reading)


def _features(
    phrase: str,
    changed: float,
    rarity: float,
    fit: phonemes.Alignment,
    transcript: Transcript,
    transcript_fit: phonemes.Alignment,
    closures: int,
) -> Features:
    length = len(pronounce(phrase))
    root = math.sqrt(length)
    confidence = math.exp(transcript.log_probability / math.sqrt(len(pronounce(transcript.text))))
    return Features(
        bias=1,
        length=math.log(length),
        edit_cost=changed / root,
        confident_edit_cost=changed * confidence,
        verbatim=confidence * (phrase == transcript.text),
        rarity=rarity / root,
        misfit=math.log1p(-fit.total / root),
        over_transcript=min(max(fit.total - transcript_fit.total, -30), 10) / root,
        weakest=fit.weakest,
        leftover=fit.leftover,
        no_speech=transcript.no_speech_probability,
        extra_closure=closures > most_closures(phrase),
    )
