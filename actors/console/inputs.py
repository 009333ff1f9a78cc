"""Turns what people do on their pages into messages."""

import contextlib

import msgspec
from msgspec.structs import replace

from actors.console.commanders import Commanders
from actors.console.notices import Notices
from actors.console.protocol import PageEvent, Send
from actors.console.study import Study
from actors.console.teaching import SENSES, Teaching
from actors.console.view_state import ViewState
from schemas.body import GaitChange
from schemas.evidence import STOP, ChannelState
from schemas.hardware import Arming
from schemas.media import Text
from schemas.message import Envelope, Message, to_ns
from schemas.operator import Pressed, Prompt, Switches, Taken
from schemas.phrase import Phrase
from schemas.stop import is_too_old

UNATTENDED_NS = to_ns(30.0)  # An enrolment outlasts a reload or a lost connection, but not this.
CAME_LATE = Phrase("llegó tarde y no se hizo: repítelo", "it came late and was not done: do it again")


class OperatorInputs:
    """Routes each event of a page. Orders carry the time when they were given, so a late one is refused."""

    def __init__(self, state: ViewState, profile: str, send: Send) -> None:
        self.commanders, self.study, self.notices = Commanders(send), Study(profile, send), Notices()
        self._teaching = Teaching(state, self.notices, send)
        self.enrolling = self._teaching.enrolling
        self._state, self._send = state, send
        self._switched = False
        self._left_ns = 0  # When a page last went.
        self._show()

    def handle_event(self, page: str, event: PageEvent, at_ns: int, now_ns: int) -> None:
        event = replace(event, text=event.text.strip())
        match event.do:
            case "stop":
                self._send("pressed", Pressed(STOP), at_ns)
            case "say" if event.text:
                self._command(page, "text", Text(event.text), at_ns)
            case "arm" if event.value != "armed":
                self._send("arming", Arming(False))
            case "arm" | "choose" | "drop" | "teach" | "show" | "gait" if is_too_old(at_ns, now_ns):
                self.notices.problem(CAME_LATE)
            case "arm":
                self._send("arming", Arming(True))
            case "choose":
                self._choose(page, event.value, at_ns)
            case "gait":
                self._change_gait(event.name, event.value)
            case "dismiss":
                self.notices.shown = None
            case "switch" | "profile" | "begin trial" | "end trial":
                self._change_study(event, at_ns)
            case "enrol":
                self._teaching.enrol(event, self.study.profile)
            case "word":
                self._teaching.teach_word(event.text, self.study.profile)
            case "show":
                self._teaching.teach_object(event)
            case "teach":
                self._teaching.teach_agent(event)
            case "drop":
                self._teaching.drop_agent(event.name)
            case "rename":
                self._teaching.rename(event)
            case "forget":
                self._teaching.forget(event)
        self._show()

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
            self.notices.done(self.enrolling.take(message))
            self.notices.take(message)
            self._show()

    def resume(self) -> None:
        """After a restart, ends the enrolment, trial and profile that the graph may have from before."""
        for sense in SENSES.values():
            self._send("prompts", Prompt(sense, ""))
        self.study.follow_profile(again=True)
        self.study.mark("")

    def beat(self, now_ns: int) -> None:
        """Sends the heartbeat of typed orders, and ends what has had its time."""
        if self.commanders.has_typist:
            self._send_switches()
        if self.notices.expire(now_ns):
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
        if question := self._state.question:
            for index, choice in enumerate(question.message.choices):
                if key == f"{question.envelope.sent_ns}.{index}":
                    self._command(page, "pressed", Pressed(choice), at_ns)
                    return
        self.notices.problem(CAME_LATE)

    def _change_gait(self, parameter: str, value: str) -> None:
        with contextlib.suppress(msgspec.ValidationError):  # No page of ours causes that.
            fields = {"values": {parameter: value} if parameter else {}}
            self._send("gait_changes", msgspec.convert(fields, GaitChange, strict=False))

    def _change_study(self, event: PageEvent, at_ns: int) -> None:
        study = self.study
        if event.do == "switch" and (sense := SENSES.get(event.name)):
            self._switched = True
            study.off = study.off - {sense} if event.value == "on" else study.off | {sense}
            self._send_switches()
        elif event.do == "profile":
            self.enrolling.close()
            if problem := study.choose_profile(event.name or event.text, at_ns):
                self.notices.problem(problem)
            else:
                who = study.profile
                self.notices.done(Phrase(f"✓ participa «{who}»", f"✓ “{who}” takes part"), event.text)
        elif event.do == "begin trial":
            study.begin_trial(event.text, at_ns)
            began = Phrase(f"✓ empezó el ensayo «{study.trial}»", f"✓ trial “{study.trial}” began")
            self.notices.done(began, event.text)
        elif event.do == "end trial":
            study.mark("", at_ns)

    def _send_switches(self) -> None:
        self._send("switches", Switches(self.commanders.has_typist, tuple(sorted(self.study.off))))

    def _show(self) -> None:
        self._state.pin("Inputs", self)
