"""Guided enrolment at the page: it prompts a recogniser, which meanwhile obeys nothing but a stop."""

from collections import Counter

from actors.console.protocol import Send
from actors.console.view_state import ViewState
from actors.enrolment import LABELS, EnrolmentWizard
from schemas.command import Channel
from schemas.evidence import ChannelState
from schemas.operator import Prompt, Sense, Taken
from schemas.phrase import Phrase

WORKING = ("idle", "pending")


class Enrolling:
    """The enrolment that is open, if any.

    One that lacks its microphone or webcam waits, and one that ends in a refusal stays open until it is
    closed. Otherwise a person who then made the sign on the page, or said the word, would command the robot.
    """

    def __init__(self, state: ViewState, send: Send) -> None:
        self._state, self._send, self._profile = state, send, ""
        self.wizard: EnrolmentWizard | None = None
        self.is_paused = False
        self._words_said: Counter[str] = Counter()  # By profile, in an enrolment that was left unfinished.
        self._incarnations: dict[Channel, int] = {}

    def begin(self, sense: Sense, profile: str, anew: bool = False) -> None:
        """Unless it is `anew`, it asks only for what the profile still lacks."""
        labels = LABELS[sense]
        if anew:
            self._words_said[profile] = 0
        elif sense == "speech":
            labels = labels[self._words_said[profile] :]
        elif known := self._state.latest.get("KnownSigns"):
            labels = tuple(label for label in labels if label not in known.letters) or labels
        self.open(EnrolmentWizard(sense, labels), profile)

    def open(self, wizard: EnrolmentWizard, profile: str) -> None:
        if not self.wizard or self.wizard.sense != wizard.sense or self.wizard.meaning:
            self.close()
        channel = self._state.channels.get(wizard.sense)
        self.wizard, self._profile = wizard, profile
        self.is_paused = not channel or channel.state not in WORKING
        self._prompt()

    def skip(self) -> Phrase:
        """Returns the result, if that was the last step."""
        if self.wizard and self.wizard.label:
            self.wizard.skip()
        return self._go_on()

    def take(self, taken: Taken) -> Phrase:
        """Returns the result, if that was the last step."""
        wizard = self.wizard
        if not wizard or not wizard.label or taken.label != wizard.label:
            return Phrase()
        if self.is_paused and taken.problem and not taken.final:
            return Phrase()
        wizard.answer(taken.problem, taken.final)
        return self._go_on()

    def close(self) -> Phrase:
        """Returns the result."""
        if not (wizard := self.wizard):
            return Phrase()
        self.wizard = None
        self._send("prompts", Prompt(wizard.sense, ""))
        if wizard.sense == "speech":
            self._words_said[self._profile] = len(LABELS["speech"]) - wizard.remaining if wizard.label else 0
        return wizard.result(self._profile)

    def follow_channel(self, report: ChannelState, incarnation: int) -> None:
        """Pauses while the input is lost, and prompts again once the recogniser is back."""
        restarted = self._incarnations.get(report.channel, incarnation) != incarnation
        self._incarnations[report.channel] = incarnation
        if self.wizard and self.wizard.sense == report.channel:
            was_paused, self.is_paused = self.is_paused, report.state not in WORKING
            if self.wizard.label and (restarted or (was_paused and not self.is_paused)):
                self._prompt()

    def _go_on(self) -> Phrase:
        if self.wizard and self.wizard.label:
            self._prompt()
        elif self.wizard and not self.wizard.problem:
            return self.close()
        return Phrase()

    def _prompt(self) -> None:
        assert self.wizard
        self._send("prompts", Prompt(self.wizard.sense, self.wizard.label, self.wizard.meaning))
