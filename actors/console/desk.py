"""Turns what people do on their pages into messages, and stops the robot when its operator's page goes."""

from collections.abc import Callable, Collection
from typing import NamedTuple, get_args

from actors.console.board import Board
from actors.console.enrolment import Course
from actors.console.gestures import Gesture
from actors.console.profiles import Profiles
from schemas.command import Channel, Order
from schemas.evidence import STOP, ChannelState
from schemas.hardware import Arming
from schemas.media import Audio, Frame, Text
from schemas.message import Envelope, Message, to_ns
from schemas.operator import Mark, Pressed, Prompt, Sense, Switches, Taken
from schemas.phrase import Phrase
from schemas.sightings import Look, Valence
from schemas.world import Drop

PENDING_NS = to_ns(4.0)  # What a page gave may become an order this much later: fusion waits 3 s at most.
OWNED_NS = to_ns(1.0)  # A microphone or webcam that has been silent this long makes way for another page's.
ABSENT = ("ended", "lost")

NO_NAME = Phrase("escribe un nombre", "type a name")
NO_INPUT = {
    "signs": Phrase("enciende primero la cámara", "turn the camera on first"),
    "speech": Phrase("enciende primero el micrófono", "turn the microphone on first"),
}
WORKING = Phrase("un momento…", "one moment…")


class Given(NamedTuple):
    page: int
    at_ns: int


class Desk:
    def __init__(self, board: Board, profile: str, send: Callable[[str, Message], None]) -> None:
        self.profiles = Profiles(profile)
        self.off: set[Sense] = set()
        self.trial, self.trials = "", 0
        self.course: Course | None = None
        self.notices: dict[str, Phrase] = {}
        """The answer to the last gesture of each kind, for its form."""
        self._board, self._send = board, send
        self._suppliers: dict[Channel, Given] = {}
        self._typists: dict[int, int] = {}
        """When each page that has typed or chosen a command last did so."""
        self._incarnations: dict[Channel, int] = {}
        self._givers: set[int] = set()
        self._switched = False
        self._asked: dict[str, str] = {}
        self._show()

    def act(self, page: int, gesture: Gesture, now_ns: int) -> None:
        value, text = gesture.value, gesture.text.strip()
        match gesture.do:
            case "stop":
                self._send("pressed", Pressed(STOP))
            case "say" if text:
                self._command(page, now_ns, "text", Text(text))
            case "choose":
                self._choose(page, now_ns, value)
            case "switch":
                self._switched = True
                self.off ^= {sense for sense in get_args(Sense) if sense == value}
                self._send_switches()
            case "profile":
                self._end_course()
                self.notices["profile"] = self.profiles.choose(value or text)
                self.follow_profile()
                self._send("marks", Mark(self.trial, self.profiles.name))
            case "mark":
                self.trials += not self.trial
                self.trial = "" if self.trial else text or str(self.trials)
                self._send("marks", Mark(self.trial, self.profiles.name))
            case "arm":
                self._send("arming", Arming(value == "armed"))
            case "drop" if scene := self._board.latest.get("Scene"):
                if value in scene.patterns:
                    self._ask("drop", "drops", Drop(scene.patterns[value] or "neutral", value))
            case "teach" if not text:
                self.notices["teach"] = NO_NAME
            case "teach":
                for valence in {valence for valence in get_args(Valence) if valence == value}:
                    self._ask("teach", "looks", Look(text, valence))
            case "enrol":
                self._enrol(page, value)
        self._show()

    def sense(self, page: int, media: Audio | Frame, now_ns: int) -> None:
        channel: Channel = "speech" if isinstance(media, Audio) else "signs"
        owner = self._suppliers.get(channel)
        if not owner or owner.page == page or now_ns - owner.at_ns > OWNED_NS:
            self._suppliers[channel] = Given(page, now_ns)
            self._send("audio" if channel == "speech" else "frames", media)

    def leave(self, page: int, now_ns: int) -> None:
        pending = page in self._recent(get_args(Channel), now_ns)
        activity = self._board.latest.get("Activity")
        if pending or (page in self._givers and (not activity or activity.command)):
            self._send("pressed", Pressed(STOP))
        if self.course and self.course.page == page:
            self._end_course()
        if page in self._typists:
            del self._typists[page]
            self._send_switches()
        self._show()

    def see(self, envelope: Envelope, message: Message) -> None:
        if isinstance(message, Order) and not message.adjusts:
            self._givers = self._recent(message.channels, envelope.sensed_ns)
        elif isinstance(message, ChannelState):
            self._follow_channel(message, envelope.incarnation)
        elif isinstance(message, Switches) and not self._switched:  # They are from before a restart.
            self.off = set(message.off)
            self._show()
        elif isinstance(message, Taken):
            self._take(message)
            self._show()

    def resume(self) -> None:
        """After a restart, ends the enrolment, trial and profile that the graph may have from before."""
        for sense in get_args(Sense):
            self._send("prompts", Prompt(sense, ""))
        self._send("profiles", self.profiles.told)
        self._send("marks", Mark(self.trial, self.profiles.name))

    def beat(self) -> None:
        if self._typists:
            self._send_switches()

    def follow_profile(self) -> None:
        if profile := self.profiles.changed():
            self._send("profiles", profile)
            self._show()

    def _recent(self, channels: Collection[Channel], at_ns: int) -> set[int]:
        """The pages whose input on these channels may be behind an order at that time."""
        given: list[tuple[int, int]] = [self._suppliers[c] for c in channels if c in self._suppliers]
        given += self._typists.items() if "text" in channels else ()
        return {page for page, given_ns in given if at_ns - given_ns < PENDING_NS}

    def _follow_channel(self, report: ChannelState, incarnation: int) -> None:
        """A course outlasts a lost input and a restart, or the word that it asked for would be a command."""
        restarted = self._incarnations.get(report.channel, incarnation) != incarnation
        self._incarnations[report.channel] = incarnation
        course, lost = self.course, report.state in ABSENT
        if course and course.sense == report.channel and (restarted or lost != course.paused):
            course.paused, course.problem = lost, NO_INPUT[course.sense] if lost else Phrase()
            if restarted or not lost:
                self._prompt()
            self._show()

    def _command(self, page: int, now_ns: int, port: str, message: Message) -> None:
        self._typists[page] = now_ns
        self._send_switches()
        self._send(port, message)

    def _choose(self, page: int, now_ns: int, key: str) -> None:
        """The key names the question too, so that a late click answers no other."""
        if question := self._board.question:
            for index, choice in enumerate(question.message.choices):
                if key == f"{question.envelope.sent_ns}.{index}":
                    self._command(page, now_ns, "pressed", Pressed(choice))

    def _ask(self, form: str, port: str, request: Drop | Look) -> None:
        self.notices[form] = WORKING
        self._asked[form] = request.name if isinstance(request, Look) else request.texture
        self._send(port, request)

    def _take(self, taken: Taken) -> None:
        course = self.course
        if course and taken.label == course.label and not (course.paused and taken.problem):
            course.answer(taken.problem)
            self._prompt()
        for form, label in list(self._asked.items()):
            if label == taken.label:
                del self._asked[form]
                self.notices[form] = taken.problem or Phrase(f"✓ listo: {label}", f"✓ done: {label}")

    def _enrol(self, page: int, step: str) -> None:
        if step == "skip" and self.course:
            self.course.skip()
            self._prompt()
            return
        self._end_course()
        for sense in {sense for sense in get_args(Sense) if sense == step}:
            if not (state := self._board.channels.get(sense)) or state.state in ABSENT:
                self.notices["enrol"] = NO_INPUT[sense]
                return
            self._send("pressed", Pressed(STOP))
            self.course, self.notices["enrol"] = Course(page, sense), Phrase()
            self._prompt()

    def _prompt(self) -> None:
        if self.course and self.course.label:
            self._send("prompts", Prompt(self.course.sense, self.course.label))
        else:
            self._end_course()

    def _end_course(self) -> None:
        if course := self.course:
            self._send("prompts", Prompt(course.sense, ""))
            self.course, self.notices["enrol"] = None, course.result(self.profiles.name)

    def _send_switches(self) -> None:
        self._send("switches", Switches(bool(self._typists), tuple(sorted(self.off))))

    def _show(self) -> None:
        self._board.pin("Desk", self)
