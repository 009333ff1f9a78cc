"""Turns what people do on their pages into messages, and stops the robot when its operator's page goes."""

import unicodedata
from collections.abc import Callable, Collection
from typing import get_args

from actors.console.profiles import ProfileChooser
from actors.console.protocol import PageEvent
from actors.console.view_state import ViewState
from actors.enrolment import EnrolmentWizard
from schemas.command import Channel, Order
from schemas.evidence import STOP, ChannelState
from schemas.hands import MAX_WORD_NAME
from schemas.hardware import Arming
from schemas.media import Audio, Frame, Text
from schemas.message import Envelope, Message, to_ns
from schemas.objects import SHOWING_S, Show
from schemas.operator import Mark, Pressed, Prompt, Sense, Switches, Taken
from schemas.phrase import Phrase
from schemas.sightings import Look, Valence
from schemas.world import Drop

PENDING_NS = to_ns(4.0)  # What a page gave may become an order this much later: fusion waits 3 s at most.
OWNED_NS = to_ns(1.0)  # A microphone or webcam that has been silent this long makes way for another page's.
ABSENT = ("ended", "lost")
SENSES: dict[str, Sense] = {sense: sense for sense in get_args(Sense)}
VALENCES: dict[str, Valence] = {valence: valence for valence in get_args(Valence)}

NO_NAME = Phrase("escribe un nombre", "type a name")
NO_INPUT = {
    "signs": Phrase("enciende primero la cámara", "turn the camera on first"),
    "speech": Phrase("enciende primero el micrófono", "turn the microphone on first"),
}
TURN_IT = Phrase(
    f"durante {SHOWING_S:g} s, gíralo un poco y retira la mano, varias veces; luego espera un momento…",
    f"for {SHOWING_S:g} s, turn it a little and take your hand away, several times; then wait a moment…",
)
WORKING = Phrase("un momento…", "one moment…")


class OperatorInputs:
    """Holds the forms' state and which page gave which command. `send` takes a port's name."""

    def __init__(self, state: ViewState, profile: str, send: Callable[[str, Message], None]) -> None:
        self.profiles = ProfileChooser(profile)
        self.off: set[Sense] = set()
        self.trial, self.trials = "", 0
        self.enrolment: EnrolmentWizard | None = None
        self.notices: dict[str, Phrase] = {}  # By form, the answer to its last use.
        self._state, self._send = state, send
        self._suppliers: dict[Channel, tuple[int, int]] = {}  # The page in use, and when it last sent data.
        self._typists: dict[int, int] = {}  # By page, when it last typed or chose a command.
        self._incarnations: dict[Channel, int] = {}
        self._commanders: set[int] = set()  # The pages that may have given the latest order.
        self._switched = False
        self._asked: dict[str, str] = {}  # By form, the label of its unanswered request.
        self._show()

    def handle_event(self, page: int, event: PageEvent, now_ns: int) -> None:
        value, text = event.value, event.text.strip()
        match event.do:
            case "stop":
                self._send("pressed", Pressed(STOP))
            case "say" if text:
                self._command(page, now_ns, "text", Text(text))
            case "choose":
                self._choose(page, now_ns, value)
            case "switch" if sense := SENSES.get(value):
                self._switched = True
                self.off ^= {sense}
                self._send_switches()
            case "profile":
                self._end_enrolment()
                self.notices["profile"] = self.profiles.choose(value or text)
                self.follow_profile()
                self._send("marks", Mark(self.trial, self.profiles.name))
            case "mark":
                self._toggle_trial(text)
            case "arm":
                self._send("arming", Arming(value == "armed"))
            case "drop" if scene := self._state.latest.get("Scene"):
                if value in scene.patterns:
                    self._ask("drop", "drops", Drop(scene.patterns[value] or "neutral", value))
            case "teach" | "show" as form if not text:
                self.notices[form] = NO_NAME
            case "show":
                self._send("pressed", Pressed(STOP))
                self._ask("show", "shows", Show(text))
                self.notices["show"] = TURN_IT
            case "teach" if valence := VALENCES.get(value):
                self._ask("teach", "looks", Look(text, valence))
            case "enrol":
                self._enrol(page, value)
            case "word" if text:
                self._enrol(page, "signs", text)
        self._show()

    def handle_media(self, page: int, media: Audio | Frame, now_ns: int) -> None:
        channel: Channel = "speech" if isinstance(media, Audio) else "signs"
        owner, sent_ns = self._suppliers.get(channel, (page, now_ns))
        if owner == page or now_ns - sent_ns > OWNED_NS:
            self._suppliers[channel] = page, now_ns
            self._send("audio" if channel == "speech" else "frames", media)

    def page_closed(self, page: int, now_ns: int) -> None:
        """Stops the robot if this page gave the running command, or one that may yet be accepted."""
        pending = page in self._recent(get_args(Channel), now_ns)
        activity = self._state.latest.get("Activity")
        if pending or (page in self._commanders and (not activity or activity.command)):
            self._send("pressed", Pressed(STOP))
        if self.enrolment and self.enrolment.page == page:
            self._end_enrolment()
        if page in self._typists:
            del self._typists[page]
            self._send_switches()
        self._show()

    def receive(self, envelope: Envelope, message: Message) -> None:
        if isinstance(message, Order) and not message.adjusts:
            self._commanders = self._recent(message.channels, envelope.sensed_ns)
        elif isinstance(message, ChannelState):
            self._follow_channel(message, envelope.incarnation)
        elif isinstance(message, Switches) and not self._switched:  # Restores them after a restart.
            self.off = set(message.off)
            self._show()
        elif isinstance(message, Taken):
            self._take(message)
            self._show()

    def resume(self) -> None:
        """After a restart, ends the enrolment, trial and profile that the graph may have from before."""
        for sense in SENSES.values():
            self._send("prompts", Prompt(sense, ""))
        self._send("profiles", self.profiles.sent)
        self._send("marks", Mark(self.trial, self.profiles.name))

    def send_heartbeat(self) -> None:
        if self._typists:
            self._send_switches()

    def follow_profile(self) -> None:
        if profile := self.profiles.changed():
            self._send("profiles", profile)
            self._show()

    def _recent(self, channels: Collection[Channel], at_ns: int) -> set[int]:
        """The pages whose input on these channels may be behind an order at that time."""
        given = [self._suppliers[c] for c in channels if c in self._suppliers]
        given += self._typists.items() if "text" in channels else ()
        return {page for page, given_ns in given if at_ns - given_ns < PENDING_NS}

    def _follow_channel(self, report: ChannelState, incarnation: int) -> None:
        """Pauses an enrolment while its input is lost, and prompts again once the recogniser is back.

        If the enrolment just ended, a person who then said the word on the page would command the robot.
        """
        restarted = self._incarnations.get(report.channel, incarnation) != incarnation
        self._incarnations[report.channel] = incarnation
        enrolment, lost = self.enrolment, report.state in ABSENT
        if enrolment and enrolment.sense == report.channel and (restarted or lost != enrolment.paused):
            enrolment.paused = lost
            enrolment.problem = NO_INPUT[enrolment.sense] if lost else Phrase()
            if restarted or not lost:
                self._prompt()
            self._show()

    def _toggle_trial(self, name: str) -> None:
        if self.trial:
            self.trial = ""
        else:
            self.trials += 1
            self.trial = name or str(self.trials)
        self._send("marks", Mark(self.trial, self.profiles.name))

    def _command(self, page: int, now_ns: int, port: str, message: Message) -> None:
        self._typists[page] = now_ns
        self._send_switches()
        self._send(port, message)

    def _choose(self, page: int, now_ns: int, key: str) -> None:
        """Answers the open question. `key` names the question too, so a late click answers no other."""
        if question := self._state.question:
            for index, choice in enumerate(question.message.choices):
                if key == f"{question.envelope.sent_ns}.{index}":
                    self._command(page, now_ns, "pressed", Pressed(choice))

    def _ask(self, form: str, port: str, request: Drop | Look | Show) -> None:
        self.notices[form] = WORKING
        self._asked[form] = request.texture if isinstance(request, Drop) else request.name
        self._send(port, request)

    def _take(self, taken: Taken) -> None:
        enrolment = self.enrolment
        if enrolment and taken.label == enrolment.label and not (enrolment.paused and taken.problem):
            enrolment.answer(taken.problem, taken.final)
            self._prompt()
        for form, label in list(self._asked.items()):
            if label == taken.label:
                del self._asked[form]
                self.notices[form] = taken.problem or Phrase(f"✓ listo: {label}", f"✓ done: {label}")

    def _enrol(self, page: int, step: str, meaning: str = "") -> None:
        if step == "skip" and self.enrolment:
            self.enrolment.skip()
            self._prompt()
            return
        self._end_enrolment()
        if sense := SENSES.get(step):
            if not (state := self._state.channels.get(sense)) or state.state in ABSENT:
                self.notices["enrol"] = NO_INPUT[sense]
                return
            self._send("pressed", Pressed(STOP))
            name = unicodedata.normalize("NFC", meaning).upper()[:MAX_WORD_NAME].strip()
            self.enrolment, self.notices["enrol"] = EnrolmentWizard(page, sense, name, meaning), Phrase()
            self._prompt()

    def _prompt(self) -> None:
        if self.enrolment and self.enrolment.label:
            self._send("prompts", Prompt(self.enrolment.sense, self.enrolment.label, self.enrolment.meaning))
        else:
            self._end_enrolment()

    def _end_enrolment(self) -> None:
        if enrolment := self.enrolment:
            self._send("prompts", Prompt(enrolment.sense, ""))
            self.enrolment, self.notices["enrol"] = None, enrolment.result(self.profiles.name)

    def _send_switches(self) -> None:
        self._send("switches", Switches(bool(self._typists), tuple(sorted(self.off))))

    def _show(self) -> None:
        self._state.pin("Inputs", self)
