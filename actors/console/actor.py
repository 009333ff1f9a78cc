"""The console actor: it keeps the view state up to date, and sends on what a person does at the page."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta

from actors.console import addresses
from actors.console.inputs import OperatorInputs
from actors.console.listener import LazyServer
from actors.console.protocol import PageEvent
from actors.console.view_state import Received, ViewState
from actors.graphs.exports import attempts
from actors.language import vocabulary
from graph.actor import Actor, File, Output
from schemas.body import GaitChange
from schemas.hardware import Arming
from schemas.media import Audio, Frame, Text
from schemas.message import Envelope, Message, to_ns
from schemas.objects import Show
from schemas.operator import Mark, Pressed, Profile, Prompt, Revision, Switches
from schemas.phrase import LanguageCode, Phrase
from schemas.sightings import Look
from schemas.world import Drop

HEARTBEAT_S = 0.2  # Five to each `schemas.stop.PAGE_SILENCE_S`.
PROFILE_S = 1.0  # How soon a profile that was saved, here or by `enroll`, reaches every recogniser.


class Console(Actor):
    """Shows every port that `watched` reads. It is the `Backend` of a live run's pages."""

    device = page = slow = True

    host: str = addresses.LOOPBACK
    """On any but loopback it is served over HTTPS."""
    port: Annotated[int, Meta(ge=0, le=65535)] = 0
    """By default any free one."""
    phone: bool = False
    """It is served on this computer's network address too."""
    vocabulary: File = ""
    language: LanguageCode = "es"
    """That in which the page opens."""
    profile: str = "default"

    text = Output(Text)
    pressed = Output(Pressed)
    audio = Output(Audio)
    frames = Output(Frame)
    switches = Output(Switches)
    profiles = Output(Profile)
    prompts = Output(Prompt)
    marks = Output(Mark)
    arming = Output(Arming)
    drops = Output(Drop)
    looks = Output(Look)
    shows = Output(Show)
    revisions = Output(Revision)
    gait_changes = Output(GaitChange)

    def silent(self) -> set[str]:
        """These start only when a person switches them on, so no model is loaded for them before."""
        return {"audio", "frames"}

    def new_address(self) -> str:
        return addresses.new_addresses(self.host, self.port, self.phone)

    def start(self) -> None:
        from actors.console.health import HealthMonitor

        self.state = ViewState()
        self._attempts: list[Received] = []  # The messages from which the study's table is made.
        self._inputs = OperatorInputs(self.state, self.profile, self._send)
        first, words = self.now_ns == 0, vocabulary.load(self.vocabulary, self.language)
        self._server = LazyServer(addresses.listen(self.address, self.host), self, words, first)
        self._health = HealthMonitor(self.address, self.state)
        self._begun = False
        if not first:
            self.at(self.now_ns, self._resume)

    def stop(self) -> None:
        self._server.close()
        self._health.close()

    def on_watched(self, message: Message) -> None:
        self._note(self.envelope, message)
        self._inputs.receive(self.envelope, message)

    # The server calls these from its own thread.

    def page_present(self, page: str) -> None:
        self.post(self._begin)
        self.post(lambda: self._inputs.commanders.page_present(page))

    def page_absent(self, page: str, cause: Phrase) -> None:
        self.post(lambda: self._inputs.page_absent(page, cause, self.now_ns))

    def handle_event(self, page: str, event: PageEvent) -> None:
        self.post(lambda: self._inputs.handle_event(page, event, self._past_ns(event.at_s), self.now_ns))

    def handle_media(self, page: str, media: Audio | Frame, at_s: float) -> None:
        self.post(lambda: self._inputs.commanders.pass_media(page, media, self._past_ns(at_s)))

    def advance(self) -> None:
        self.state.set_time(max(0, self.read_clock_ns()))

    def write_attempts(self, path: Path) -> None:
        attempts.write(path, attempts.rows(list(self._attempts), self.profile), {})

    def _begin(self) -> None:
        if not self._begun:
            self._begun = True
            self._health.start()
            self.every(HEARTBEAT_S, self._heartbeat)
            self.every(PROFILE_S, self._follow_profile)

    # Timers are given methods of the actor, which pass the call on.

    def _resume(self) -> None:
        self._inputs.resume()

    def _heartbeat(self) -> None:
        self._inputs.beat(self.now_ns)

    def _follow_profile(self) -> None:
        self._inputs.follow_profile()

    def _past_ns(self, at_s: float | None) -> int:
        """The time that a page gives for what it sends, but none before the run or after now."""
        return self.now_ns if at_s is None or at_s >= self.now_s else to_ns(max(at_s, 0))

    def _send(self, port: str, message: Message, sensed_ns: int | None = None) -> None:
        output, sensed_ns = getattr(self, port), self.now_ns if sensed_ns is None else sensed_ns
        output.send(message, sensed_ns, ())
        if isinstance(message, Text | Mark):
            name, incarnation, sequence = output.last_id
            self._note(Envelope(name, incarnation, sequence, self.now_ns, sensed_ns, ()), message)

    def _note(self, envelope: Envelope, message: Message) -> None:
        self.state.receive(envelope, message)
        if isinstance(message, attempts.KINDS):
            self._attempts.append(Received(envelope, message))
