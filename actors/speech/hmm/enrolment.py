"""Learns a speaker's voice from recordings of known words, refusing those that are not the word."""

import numpy as np

from actors.language.es.phonetics import pronounce
from actors.speech import engines, viterbi
from actors.speech.hmm.acoustic_model import AcousticModel
from actors.speech.hmm.engine import relative_emissions
from actors.speech.listener import NO_VOICE
from actors.speech.segmenter import Segmenter
from schemas.media import SAMPLE_RATE_HZ
from schemas.message import to_ns
from schemas.operator import Taken
from schemas.phrase import Phrase

SOUND_S = (0.03, 0.6)  # A sound lasts at least its three states; the upper limit allows for the quiet around.
# A recording is refused if another word, or the filler, fits it better by more than this log likelihood a
# frame. Both are lenient, since a voice that fits badly needs enrolment most.
RIVAL_LEAD, FILLER_LEAD = 0.5, 1.0
SOUND_COST = 30.0  # For each sound that the filler uses.
# A click or a breath may come between a prompt and its word, and must not use up the answer.
PATIENCE_NS = to_ns(2.0)  # A refusal waits this long for the word to come after all.
FAINT = 0.3  # Of the peak of the last word that was taken. A fainter sound is no attempt at all.


class Enrolment:
    """Gathers recordings to add to the voice `earlier`."""

    def __init__(self, earlier: bytes | None) -> None:
        self._model = AcousticModel.load(engines.HMM)
        self.words = self._model.words
        self._earlier = earlier
        self.added = self._model.enrol([], None)
        """The voice in this enrolment's utterances alone."""
        self.taken = 0

    @property
    def voice(self) -> bytes:
        """The earlier voice with what was added."""
        return self._model.joined(self._earlier, self.added)

    def take(self, samples: np.ndarray | None, text: str) -> Phrase:
        """Learns from one utterance of `text`, or says why not."""
        if samples is None:
            return NO_VOICE
        sounds = len(pronounce(text))
        if not SOUND_S[0] * sounds <= len(samples) / SAMPLE_RATE_HZ <= SOUND_S[1] * sounds:
            return Phrase(
                f'es muy largo o muy corto para "{text}", dicho una vez',
                f'that is too long or too short for "{text}", said once',
            )
        rival, filler = self._leads(samples, text)
        if not (rival <= RIVAL_LEAD and filler <= FILLER_LEAD):
            return Phrase(f'no sonó como "{text}"', f'that did not sound like "{text}"')
        self.added = self._model.enrol([(samples, text)], self.added)
        self.taken += 1
        return Phrase()

    def _leads(self, samples: np.ndarray, text: str) -> tuple[float, float]:
        """How much better than `text` the best known word fits, and any sounds at all."""
        emissions = relative_emissions(self._model, samples)
        chains = viterbi.Chains([self._model.states(each) for each in (text, *self.words)])
        totals, paths = chains.search(emissions)
        frames = max(1, np.count_nonzero(paths[0]))
        filler = viterbi.filler(emissions, SOUND_COST)
        return (totals.max() - totals[0]) / frames, (filler - totals[0]) / frames


class GuidedEnrolment(Enrolment):
    """Enrolment from a stream of sound, one prompted word at a time."""

    def __init__(self, earlier: bytes | None) -> None:
        super().__init__(earlier)
        self._segmenter = Segmenter()
        self._label = ""
        self._asked_ns = 0
        self._peak = 0.0
        self._refusal: tuple[Phrase, int] | None = None

    def ask(self, label: str, now_ns: int) -> None:
        """Expects the word `label` from now on."""
        self._label, self._asked_ns, self._refusal = label, now_ns, None

    def drain(self) -> bytes:
        """What has been added since the last call. It stays a part of `voice`."""
        added, self._earlier = self.added, self.voice
        self.added = self._model.enrol([], None)
        return added

    def push(self, pcm: bytes, end_ns: int) -> Taken | None:
        """Takes 20 ms of sound. Gives the answer to the prompt: the word was taken, or why it was not."""
        utterance = self._segmenter.push(pcm, end_ns)
        if not self._label:
            return None
        if utterance and utterance.onset_ns >= self._asked_ns:
            peak = float(np.abs(utterance.samples).max())
            if not (problem := self.take(utterance.samples, self._label)):
                self._peak = peak
                return self._answer(problem)
            if peak >= FAINT * self._peak and not self._refusal:
                self._refusal = problem, utterance.end_ns + PATIENCE_NS
        is_due = self._refusal and end_ns >= self._refusal[1] and not self._segmenter.in_utterance
        return self._answer(self._refusal[0]) if self._refusal and is_due else None

    def _answer(self, problem: Phrase) -> Taken:
        label, self._label = self._label, ""
        return Taken(label, problem)
