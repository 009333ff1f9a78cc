"""The fusion actor."""

from msgspec.structs import replace

from actors.fusion.channels import Channels
from actors.fusion.dialogue import Dialogue, Result, Sensed
from actors.language import parser, taught, vocabulary
from graph.actor import Actor, File, Output
from schemas.command import Activity, CommandStatus, Order, Presence
from schemas.evidence import STOP, Candidate, ChannelState, Evidence, Verdict
from schemas.media import Streams, Text
from schemas.message import to_ns
from schemas.names import OBJECTS_KEY, Names
from schemas.operator import Pressed
from schemas.phrase import LanguageCode
from schemas.stop import HEARTBEAT_S, STOPPED_EARLY

SETTLE_NS = to_ns(0.1)  # On the wall clock, a stream's end may overtake its last message on another link.


class Fusion(Actor):
    """Turns what was heard, signed and typed into orders, refusals and questions."""

    vocabulary: File = ""
    language: LanguageCode = "es"
    """That of reasons and answers on the terminal. Typed text is understood in every language."""
    attention: bool = False
    """A movement command from a live microphone or webcam needs the robot's name or letter first."""

    orders = Output(Order)
    presence = Output(Presence)
    verdicts = Output(Verdict)
    names = Output(Names)

    def memory_key(self) -> str:
        """It only reads the taught objects' names, so that an order at the first tick may use them."""
        return OBJECTS_KEY

    def prepare(self) -> dict[str, str]:
        taught.names_in(self.memory)
        return {}

    def validate_setup(self, senders: object) -> None:
        vocabulary.load(self.vocabulary)

    def start(self) -> None:
        self._vocabulary = vocabulary.load(self.vocabulary, self.language)
        self._dialogue = Dialogue(self.attention, self._vocabulary.actions, self._vocabulary.spelling_letter)
        self._channels = Channels()
        self._presence = Presence()
        self._busy_ns = self.now_ns
        self.every(HEARTBEAT_S, self._beat)
        self._taught, self._remembered = taught.names_in(self.memory), dict[str, None]()
        self._vocabulary.learn(self._taught)
        # The parser compiles its rules at first use, which would take longer than a heartbeat.
        parser.parse("robot, no sé", self._vocabulary)
        if self._taught != Names():
            self.at(self.now_ns, self._share_names)

    def on_names(self, message: Names) -> None:
        self._taught = message
        self._share_names()

    def on_evidence(self, message: Evidence) -> None:
        sensed = Sensed(message, self.envelope.sensed_ns, self.envelope.id)
        self._busy_ns = self.now_ns
        self._publish(self._dialogue.take(sensed, self.now_ns, self._channels.pending(self.now_ns)))

    def on_text(self, message: Text) -> None:
        reading = parser.parse(message.text, self._vocabulary)
        candidates = (Candidate(reading.commands, 1.0),) if reading.commands else ()
        text = message.text if reading.meant else ""
        self.on_evidence(Evidence("text", self.envelope.sensed_ns, candidates, text, reading=reading))

    def on_pressed(self, message: Pressed) -> None:
        evidence = Evidence("text", self.envelope.sensed_ns, (Candidate(message.commands, 1.0),))
        sensed = Sensed(evidence, self.envelope.sensed_ns, self.envelope.id)
        if message.cause:
            self._publish([self._dialogue.halt(sensed, message.cause)])
        elif message.commands == STOP:
            self.on_evidence(evidence)
        else:
            self._publish([self._dialogue.choose(sensed)])

    def on_states(self, message: ChannelState) -> None:
        self._channels.report(message, self.envelope, self.now_ns)
        self._advance()

    def on_streams(self, message: Streams) -> None:
        self._channels.streams = message
        self._busy_ns = self.now_ns
        self._advance()

    def on_activity(self, message: Activity) -> None:
        self._dialogue.running = message.command

    def on_outcomes(self, message: CommandStatus) -> None:
        """Gives the answer to a question beside the verdicts, where it stays, in the operator's language."""
        if message.task and message.task.action == "report" and message.outcome == "done" and message.reason:
            self.verdicts.send(Verdict("answered", message.reason, language=self.language))

    def _share_names(self) -> None:
        names = Names(self._taught.objects, (*self._taught.places, *self._remembered))
        self._vocabulary.learn(names)
        self.names.send(names)

    def _remember_places(self, order: Order) -> None:
        for command in order.commands:
            if command.action == "remember" and command.place not in (None, *self._vocabulary.places):
                self._remembered[str(command.place)] = None
                self._share_names()

    def _beat(self) -> None:
        self._advance(beat=True)

    def _advance(self, beat: bool = False) -> None:
        self._publish(self._dialogue.advance(self.now_ns, self._channels.pending(self.now_ns)), beat)

    def _with_stop_kept(self, result: Result) -> Result:
        """A stop that is a later step, as in "avanza y para", is left to the actor that reports `activity`.

        With no such actor the first step would release the body and nothing would stop it, so it stops now.
        """
        if result.order and "activity" not in self.fed and STOP[0] in result.order.commands[1:]:
            return self._dialogue.halt(max(result.because, key=lambda part: part.end_ns), STOPPED_EARLY)
        return result

    def _publish(self, results: list[Result], beat: bool = False) -> None:
        if results or self._dialogue.waiting or not self._channels.over():
            self._busy_ns = self.now_ns
        finished = self.now_ns - self._busy_ns >= SETTLE_NS
        presence = Presence(self._channels.lost(self.now_ns), self._dialogue.asking, finished)
        if beat or presence != self._presence:
            self._presence = presence
            self.presence.send(presence, sensed_ns=self.now_ns, causes=[])
        for verdict, order, because in map(self._with_stop_kept, results):
            sensed_ns, causes = max(part.end_ns for part in because), [part.id for part in because[:4]]
            if order:
                self.orders.send(order, sensed_ns, causes)
                self._remember_places(order)
            self.verdicts.send(replace(verdict, language=self.language), sensed_ns, causes)
