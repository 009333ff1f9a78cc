"""Turns what people do on their pages into messages, and the answers into a notice."""

import contextlib
import unicodedata
from typing import NamedTuple, get_args

import msgspec

from actors.console.commanders import Commanders
from actors.console.enrolling import Enrolling
from actors.console.protocol import PageEvent, Send
from actors.console.study import Study
from actors.console.view_state import ViewState
from actors.enrolment import EnrolmentWizard
from schemas.body import GaitChange
from schemas.evidence import STOP, ChannelState
from schemas.hands import MAX_WORD_NAME
from schemas.hardware import Arming
from schemas.media import Text
from schemas.message import Envelope, Message, to_ns
from schemas.objects import SHOWING_S, Show
from schemas.operator import NAME_IN_USE, Pressed, Prompt, Revision, Sense, Switches, Taken
from schemas.phrase import Phrase
from schemas.sightings import Look, Valence
from schemas.stop import is_too_old
from schemas.world import Drop, plain_name

SENSES: dict[str, Sense] = {sense: sense for sense in get_args(Sense)}
VALENCES: dict[str, Valence] = {valence: valence for valence in get_args(Valence)}
NOTICE_NS = to_ns(10.0)  # Good news goes by itself. A problem stays until it is dismissed.
UNATTENDED_NS = to_ns(30.0)  # An enrolment outlasts a reload or a lost connection, but not this.

LESSON_BEGAN = Phrase("empezó una lección", "a lesson began")
NO_NAME = Phrase("escribe un nombre", "type a name")
NO_VALENCE = Phrase(
    "elige si lo atrae, lo repele o le da igual", "choose whether it attracts, repels or neither"
)
CAME_LATE = Phrase(
    "llegó tarde por la conexión y no se hizo: repítelo", "it came late and was not done: do it again"
)
TURN_IT = Phrase(
    f"durante {SHOWING_S:g} s, gíralo un poco y retira la mano, varias veces; luego espera un momento…",
    f"for {SHOWING_S:g} s, turn it a little and take your hand away, several times; then wait a moment…",
)
WORKING = Phrase("un momento…", "one moment…")
DROPPED = Phrase("✓ ya está frente al robot", "✓ it now stands before the robot")


class Notice(NamedTuple):
    """The answer to the last form that was used."""

    phrase: Phrase
    kind: str
    """Either "working", "done" or "problem"."""
    accepted: str = ""
    """The text that its field need no longer keep."""


class OperatorInputs:
    """Routes each event of a page. Orders carry the time when they were given, so a late one is refused."""

    def __init__(self, state: ViewState, profile: str, send: Send) -> None:
        self.commanders, self.study = Commanders(send), Study(profile, send)
        self.enrolling = Enrolling(state, send)
        self.notice: Notice | None = None
        self._state, self._send = state, send
        self._switched = False
        self._asked: dict[
            str, Notice
        ] = {}  # By the label of an unanswered request, the notice of its success.
        self._now_ns = self._noticed_ns = self._left_ns = 0
        self._show()

    def handle_event(self, page: str, event: PageEvent, at_ns: int, now_ns: int) -> None:
        self._now_ns, text = now_ns, event.text.strip()
        match event.do:
            case "stop":
                self._send("pressed", Pressed(STOP), at_ns)
            case "say" if text:
                self._command(page, "text", Text(text), at_ns)
            case "choose":
                self._choose(page, event.value, at_ns)
            case "arm" if event.value != "armed":
                self._send("arming", Arming(False))
            case "arm" | "drop" | "teach" | "show" | "gait" if is_too_old(at_ns, now_ns):
                self._tell(CAME_LATE, "problem")
            case "arm":
                self._send("arming", Arming(True))
            case "gait":
                self._change_gait(event.name, event.value)
            case "dismiss":
                self.notice = None
            case "switch" | "profile" | "begin trial" | "end trial":
                self._study(event, text, at_ns)
            case "enrol" | "word":
                self._enrol(event, text)
            case "drop" | "teach" | "show" | "rename" | "forget":
                self._teach(event, text)
        self._show()

    def page_present(self, page: str) -> None:
        self.commanders.page_present(page)

    def page_absent(self, page: str, cause: Phrase, now_ns: int) -> None:
        self.commanders.page_absent(page, cause)
        self._left_ns = now_ns
        self._send_switches()

    def receive(self, envelope: Envelope, message: Message) -> None:
        self.commanders.receive(envelope, message)
        if isinstance(message, ChannelState):
            self.enrolling.follow_channel(message, envelope.incarnation)
        elif isinstance(message, Switches) and not self._switched:  # Restores them after a restart.
            self.study.off = set(message.off)
            self._show()
        elif isinstance(message, Taken):
            self._tell_result(self.enrolling.take(message))
            if success := self._asked.pop(message.label, None):
                self._tell(*(Notice(message.problem, "problem") if message.problem else success))
            self._show()

    def resume(self) -> None:
        """After a restart, ends the enrolment, trial and profile that the graph may have from before."""
        for sense in SENSES.values():
            self._send("prompts", Prompt(sense, ""))
        self.study.follow_profile(again=True)
        self.study.mark("")

    def beat(self, now_ns: int) -> None:
        """Sends the heartbeat of typed orders, and ends what has had its time."""
        self._now_ns = now_ns
        if self.commanders.has_typist:
            self._send_switches()
        if self.notice and self.notice.kind == "done" and now_ns - self._noticed_ns > NOTICE_NS:
            self.notice = None
            self._show()
        if self.enrolling.wizard and not self.commanders.present and now_ns - self._left_ns > UNATTENDED_NS:
            self.enrolling.close()
            self._show()

    def follow_profile(self) -> None:
        """Not while each step of an enrolment changes it, as a recogniser may pause to load it."""
        if not self.enrolling.wizard:
            self.study.follow_profile()

    def _command(self, page: str, port: str, message: Message, at_ns: int) -> None:
        self.commanders.note_typing(page, at_ns)
        self._send_switches()
        self._send(port, message, at_ns)

    def _choose(self, page: str, key: str, at_ns: int) -> None:
        """Answers the open question. `key` names the question too, so a late click answers no other."""
        question = self._state.question
        for index, choice in enumerate(question.message.choices if question else ()):
            if (
                question
                and key == f"{question.envelope.sent_ns}.{index}"
                and not is_too_old(at_ns, self._now_ns)
            ):
                self._command(page, "pressed", Pressed(choice), at_ns)
                return
        self._tell(CAME_LATE, "problem")

    def _change_gait(self, parameter: str, value: str) -> None:
        with contextlib.suppress(msgspec.ValidationError):  # No page of ours sends that.
            fields = {"values": {parameter: value} if parameter else {}}
            self._send("gait_changes", msgspec.convert(fields, GaitChange, strict=False))

    def _study(self, event: PageEvent, text: str, at_ns: int) -> None:
        study = self.study
        if event.do == "switch" and (sense := SENSES.get(event.name)):
            self._switched, study.off = (
                True,
                study.off - {sense} if event.value == "on" else study.off | {sense},
            )
            self._send_switches()
        elif event.do == "profile":
            self.enrolling.close()
            if problem := study.choose_profile(event.name or text, at_ns):
                self._tell(problem, "problem")
            else:
                self._tell(
                    Phrase(f"✓ participa «{study.profile}»", f"✓ “{study.profile}” takes part"), "done", text
                )
        elif event.do == "begin trial":
            study.begin_trial(text, at_ns)
            self._tell(
                Phrase(f"✓ empezó el ensayo «{study.trial}»", f"✓ trial “{study.trial}” began"), "done", text
            )
        elif event.do == "end trial":
            study.mark("", at_ns)

    def _enrol(self, event: PageEvent, meaning: str) -> None:
        enrolling, profile, self.notice = self.enrolling, self.study.profile, None
        if event.do == "word" and meaning:
            self._send("pressed", Pressed(STOP, LESSON_BEGAN))
            enrolling.open(EnrolmentWizard.for_word(_sign_name(meaning), meaning), profile)
        elif sense := SENSES.get(event.name):
            self._send("pressed", Pressed(STOP, LESSON_BEGAN))
            enrolling.begin(sense, profile, anew=event.value == "anew")
        else:
            self._tell_result(enrolling.skip() if event.value == "skip" else enrolling.close())

    def _teach(self, event: PageEvent, typed: str) -> None:
        """A known name comes in `event.name`, and a new one is typed."""
        name, scene = event.name or typed, self._state.latest.get("Scene")
        learned = Notice(Phrase(f"✓ aprendió «{name}»", f"✓ it has learned “{name}”"), "done", typed)
        if event.do == "drop":
            if scene and name in scene.patterns:
                self._ask(
                    "drops", Drop(scene.patterns[name] or "neutral", name), name, Notice(DROPPED, "done")
                )
        elif not name or (event.do == "rename" and not typed):
            self._tell(NO_NAME, "problem")
        elif event.do in ("rename", "forget"):
            self._revise(event.value, name, typed if event.do == "rename" else "")
        elif not event.name and self._is_known(event.do, typed):
            self._tell(NAME_IN_USE, "problem")
        elif event.do == "show":
            self._send("pressed", Pressed(STOP, LESSON_BEGAN))
            self._ask("shows", Show(name), name, learned, TURN_IT)
        elif valence := VALENCES.get(event.value):
            self._ask("looks", Look(name, valence), name, learned)
        else:
            self._tell(NO_VALENCE, "problem")

    def _is_known(self, form: str, name: str) -> bool:
        """Teaching under a name that is in use would merge two things."""
        agents, things = self._state.latest.get("KnownAgents"), self._state.latest.get("TaughtThings")
        known = (agents and agents.valences) if form == "teach" else (things and things.objects)
        return plain_name(" ".join(name.split())) in map(plain_name, known or ())

    def _revise(self, kind: str, name: str, new_name: str) -> None:
        done = Phrase(f"✓ olvidó «{name}»", f"✓ it has forgotten “{name}”")
        if new_name := _sign_name(new_name) if kind == "sign" else new_name:
            done = Phrase(f"✓ «{name}» se llama ahora «{new_name}»", f"✓ “{name}” is now called “{new_name}”")
        with contextlib.suppress(msgspec.ValidationError):  # No page of ours sends that.
            revision = msgspec.convert({"kind": kind, "name": name, "new_name": new_name}, Revision)
            self._ask("revisions", revision, name, Notice(done, "done"))

    def _ask(
        self, port: str, request: Message, label: str, success: Notice, meanwhile: Phrase = WORKING
    ) -> None:
        self._asked[label] = success
        self._tell(meanwhile, "working")
        self._send(port, request)

    def _tell_result(self, result: Phrase) -> None:
        if result:
            self._tell(result, "done")

    def _tell(self, phrase: Phrase, kind: str, accepted: str = "") -> None:
        self.notice, self._noticed_ns = Notice(phrase, kind, accepted), self._now_ns

    def _send_switches(self) -> None:
        self._send("switches", Switches(self.commanders.has_typist, tuple(sorted(self.study.off))))

    def _show(self) -> None:
        self._state.pin("Inputs", self)


def _sign_name(text: str) -> str:
    return unicodedata.normalize("NFC", text).upper()[:MAX_WORD_NAME].strip()
