"""The page's forms that teach the robot something, or rename or forget what it was taught."""

import unicodedata
from typing import get_args

from actors.console.enrolling import Enrolling
from actors.console.notices import Notices
from actors.console.protocol import PageEvent, Send
from actors.console.view_state import ViewState
from actors.enrolment import EnrolmentWizard
from schemas.evidence import STOP
from schemas.hands import MAX_WORD_NAME
from schemas.objects import SHOWING_S, Show
from schemas.operator import NAME_IN_USE, Pressed, Revision, Sense, Taught
from schemas.phrase import Phrase
from schemas.sightings import Look, Valence
from schemas.world import Drop, plain_name

SENSES: dict[str, Sense] = {sense: sense for sense in get_args(Sense)}
VALENCES: dict[str, Valence] = {valence: valence for valence in get_args(Valence)}
KINDS: dict[str, Taught] = {kind: kind for kind in get_args(Taught)}

LESSON_BEGAN = Phrase("empezó una lección", "a lesson began")
NO_NAME = Phrase("escribe un nombre", "type a name")
NO_MEANING = Phrase("escribe qué significa la seña", "type what the sign means")
NO_VALENCE = Phrase("elige si lo atrae, lo repele o le da igual", "choose what it does to the robot")
TURN_IT = Phrase(
    f"durante {SHOWING_S:g} s, gíralo un poco y retira la mano, varias veces; luego espera un momento…",
    f"for {SHOWING_S:g} s, turn it a little and take your hand away, several times; then wait a moment…",
)
DROPPED = Phrase("✓ ya está frente al robot", "✓ it now stands before the robot")


class Teaching:
    """In each event a known thing is named by `name`, and a new name is typed in `text`."""

    def __init__(self, state: ViewState, notices: Notices, send: Send) -> None:
        self._state, self._notices, self._send = state, notices, send
        self.enrolling = Enrolling(state, send)

    def enrol(self, event: PageEvent, profile: str) -> None:
        """Begins an enrolment of letters or voice, or skips a step, or ends it."""
        if sense := SENSES.get(event.name):
            self._stop_for_lesson()
            self.enrolling.begin(sense, profile, anew=event.value == "anew")
        else:
            self._notices.done(self.enrolling.skip() if event.value == "skip" else self.enrolling.close())

    def teach_word(self, meaning: str, profile: str) -> None:
        if not meaning:
            self._notices.problem(NO_MEANING)
            return
        self._stop_for_lesson()
        self.enrolling.open(EnrolmentWizard.for_word(_sign_name(meaning), meaning), profile)

    def teach_object(self, event: PageEvent) -> None:
        things = self._state.latest.get("TaughtThings")
        if name := self._name_for(event, things.objects if things else ()):
            self._stop_for_lesson()
            self._notices.wait_for(name, _learned(name), event.text, TURN_IT)
            self._send("shows", Show(name))

    def teach_agent(self, event: PageEvent) -> None:
        agents = self._state.latest.get("KnownAgents")
        if not (name := self._name_for(event, tuple(agents.valences) if agents else ())):
            return
        if valence := VALENCES.get(event.value):
            self._notices.wait_for(name, _learned(name), event.text)
            self._send("looks", Look(name, valence))
        else:
            self._notices.problem(NO_VALENCE)

    def drop_agent(self, pattern: str) -> None:
        if (scene := self._state.latest.get("Scene")) and pattern in scene.patterns:
            self._notices.wait_for(pattern, DROPPED)
            self._send("drops", Drop(scene.patterns[pattern] or "neutral", pattern))

    def rename(self, event: PageEvent) -> None:
        if not (new := _sign_name(event.text) if event.value == "sign" else event.text):
            self._notices.problem(NO_NAME)
            return
        old = event.name
        self._revise(
            event, new, Phrase(f"✓ «{old}» se llama ahora «{new}»", f"✓ “{old}” is now called “{new}”")
        )

    def forget(self, event: PageEvent) -> None:
        self._revise(event, "", Phrase(f"✓ olvidó «{event.name}»", f"✓ it has forgotten “{event.name}”"))

    def _revise(self, event: PageEvent, new_name: str, success: Phrase) -> None:
        if kind := KINDS.get(event.value):
            self._notices.wait_for(event.name, success)
            self._send("revisions", Revision(kind, event.name, new_name))

    def _name_for(self, event: PageEvent, known: tuple[str, ...]) -> str:
        """Empty, with a notice, if there is none. A typed name that is in use would merge two things."""
        if event.name:
            return event.name
        if not event.text or plain_name(" ".join(event.text.split())) in map(plain_name, known):
            self._notices.problem(NAME_IN_USE if event.text else NO_NAME)
            return ""
        return event.text

    def _stop_for_lesson(self) -> None:
        self._notices.shown = None
        self._send("pressed", Pressed(STOP, LESSON_BEGAN))


def _learned(name: str) -> Phrase:
    return Phrase(f"✓ aprendió «{name}»", f"✓ it has learned “{name}”")


def _sign_name(text: str) -> str:
    return unicodedata.normalize("NFC", text).upper()[:MAX_WORD_NAME].strip()
