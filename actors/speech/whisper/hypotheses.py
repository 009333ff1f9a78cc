"""The phrases with a meaning that an utterance may have been, and what speaks for or against each."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from actors.language import parser
from actors.language.es.phonetics import most_closures, pronounce
from actors.language.text import split
from actors.language.vocabulary import Vocabulary
from actors.speech.respelling import RARITY_COST, Respeller, distances
from actors.speech.whisper import phonemes
from actors.speech.whisper.model import Transcript
from schemas.evidence import halts

PHRASES = 12  # The most that are aligned, which bounds the time.
WORDINGS = 4  # Of one meaning, so that it leaves room for its rivals.
WORD_SOUNDS = 12  # A transcript no longer than this may be one word, misspelled beyond repair.
WORD_FRAMES = 45  # So may a sound no longer than this, after which Whisper wrote on.
USUAL_RANKS = 3  # Entries of several words count as one, if they are among the first of their list.
LONE_WORDS = 2  # It is compared with every word that is a command by itself, and this many are proposed.
KEPT_TRANSCRIPTS = 64  # Respelling one takes as long as encoding its sound, and a second opinion asks again.
RUN_ON_COST = 0.5  # Of dropping such words as Whisper copies from its prompt: as for one slight slip.

_HALVES = re.compile(r"\b([1-9][0-9]?)[.,]5 ?(?:metros?|m)\b")
_IMPERFECT = re.compile(r"a [vb]a\W*$")  # "Busca va" parses as an order, but "buscaba" is far likelier.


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
    other_ending: float
    """1 if the transcript ends in another sound. "Busco" and "buscan" are likelier talk than slips."""
    unexplained: float
    """1 if it accounts for only part of the voice, as when Whisper drops some words or an ending."""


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
        self._respelled = lru_cache(KEPT_TRANSCRIPTS)(self._respell)

    def hypotheses(
        self, transcripts: Sequence[Transcript], frames: np.ndarray, closures: int
    ) -> dict[str, Features]:
        """The phrases that any of the transcripts suggests, with their features over all of them.

        `frames` are from `phonemes.relative_log_posteriors`, and `closures` from `phonemes.closures`.
        """
        texts = [each.text for each in transcripts]
        proposals = {text: self._propose(text, frames) for text in dict.fromkeys(texts)}
        negated = [text for text in texts if parser.negates(text, self._vocabulary.language)]
        phrases = list(dict.fromkeys(phrase for text in negated or texts for phrase in proposals[text]))
        if not phrases:
            return {}
        sounds = [pronounce(phrase) for phrase in phrases]
        rarities = [min(own[phrase][1] for own in proposals.values() if phrase in own) for phrase in phrases]
        fits, rows = phonemes.Phrases([*phrases, *texts]).align(frames), []
        for transcript, own_fit in zip(transcripts, fits[len(phrases) :], strict=True):
            changes = np.minimum(distances(pronounce(transcript.text), sounds), list(map(_far, sounds)))
            own = proposals[transcript.text]
            rows.append([
                _features(phrase, own.get(phrase, (changed,))[0], rarity, fit, transcript, own_fit, closures)
                for phrase, changed, rarity, fit in zip(phrases, changes, rarities, fits, strict=False)
            ])  # fmt: skip
        return dict(zip(phrases, map(_pooled, zip(*rows, strict=True)), strict=True))

    def _propose(self, transcript: str, frames: np.ndarray) -> dict[str, tuple[float, float]]:
        """Phrases with a meaning, each with the cost of its changed sounds and of its rare words."""
        proposed = dict(self._respelled(transcript))
        is_short = len(pronounce(transcript)) <= WORD_SOUNDS or len(frames) <= WORD_FRAMES
        if is_short and not parser.negates(transcript, self._vocabulary.language):
            fits = zip(self._lone_words.totals(frames), self._rarities.items(), strict=True)
            for _, (word, rarity) in sorted(fits, reverse=True)[:LONE_WORDS]:
                proposed.setdefault(word, (_far(pronounce(word)), rarity))
        return proposed

    def _respell(self, transcript: str) -> dict[str, tuple[float, float]]:
        """Those that the transcript suggests by itself."""
        proposed, meanings = {}, []
        if meaning := self.meaning(transcript):
            proposed[transcript] = 0.0, self._respeller.rarity(transcript)
            meanings = [meaning] * (WORDINGS - 1)
        elif head := self._before_run_on(transcript):
            proposed[head] = RUN_ON_COST, 0.0
        # Whisper writes "2,5 metros" for "dos metros y medio".
        wordings = dict.fromkeys([_HALVES.sub(r"\1 metros y medio", transcript), transcript])
        for phrase, changed, rarity in chain.from_iterable(map(self._respeller.phrases, wordings)):
            meaning = None if phrase in proposed else self.meaning(phrase)
            if meaning and meanings.count(meaning) < WORDINGS:
                proposed[phrase] = changed, rarity
                meanings.append(meaning)
            if len(proposed) == PHRASES:
                break
        return proposed

    def _before_run_on(self, transcript: str) -> str:
        """The order after which Whisper may have gone on with its prompt's list, as in "sube, baja"."""
        head, _, rest = transcript.partition(",")
        is_list = all(split(piece) in self._vocabulary.entries for piece in (head, rest.partition(",")[0]))
        return head if is_list and self.meaning(head) else ""

    def meaning(self, phrase: str) -> object:
        """A value that is equal for phrases that mean the same, and false for talk."""
        reading = parser.parse_heard(phrase, self._vocabulary)
        if _IMPERFECT.search(phrase) and not halts(reading.commands):
            return None
        return reading.commands or ((reading.meant or reading.attention) and reading)


def _pooled(opinions: Sequence[Features]) -> Features:
    """Their mean, but it is enough that one transcript is the phrase."""
    mean = Features(*np.mean(opinions, axis=0).tolist())
    return mean._replace(verbatim=max(each.verbatim for each in opinions))


def _far(sounds: str) -> float:
    """The cost of change for a phrase that is just past the respeller's reach."""
    return 1 + 0.4 * len(sounds)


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
        other_ending=pronounce(phrase)[-1] != pronounce(transcript.text)[-1],
        unexplained=fit.is_partial,
    )
