"""All that the page shows, gathered from the graph's messages, whether they are live or from a log."""

import time
from collections import Counter, deque
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from schemas.body import Drive, Hold, Neurons
from schemas.command import Channel, Order, Presence
from schemas.evidence import Caption, ChannelState, Verdict
from schemas.media import Image, Text
from schemas.message import SECOND_NS, Envelope, Message, MessageId, to_ns
from schemas.phrase import Phrase
from schemas.world import Truth

VERDICTS, CAPTIONS, INCIDENTS = 8, 2, 8  # How many of the latest the page lists.
WAVE_SAMPLES = 34  # Two seconds of the CPG.
SPEED_SAMPLES = 20  # Two seconds of truths, which is a few strides.
TRAIL_STEP_M = 0.05
TRAIL_POINTS = 4000  # The last 200 m.
FRESH_NS = to_ns(1.5)  # A sensor's reading that is older no longer shows the present.
BECAME_BUSY = Phrase("la computadora se saturó", "the computer became overloaded")

Load = Literal["unknown", "calm", "busy"]


class Received(NamedTuple):
    """A message, with its envelope."""

    envelope: Envelope
    message: Any


class ViewState:
    """What the templates read. One thread writes it and another reads it, so copy a deque to iterate."""

    def __init__(self) -> None:
        self.changes: Counter[str] = Counter()
        """By a message type's name or the name given to `pin`. "Second" changes as time passes."""
        self.pinned: dict[str, Any] = {}  # What no message carries: the inputs, the player, the run.
        self.load: Load = "unknown"
        self.clear()

    def clear(self) -> None:
        """Forgets every message, as before a seek, and marks everything as changed."""
        self.now_ns = 0
        self.latest: dict[str, Any] = {}
        self.sent_ns: dict[str, int] = {}  # Of each of those.
        self.verdicts: deque[Received] = deque(maxlen=VERDICTS)
        self.obeyed: Received | None = None
        """The verdict of the last order that replaced what the robot was doing."""
        self._doubt: Received | None = None
        self._typed: dict[MessageId, str] = {}
        self.captions: deque[Received] = deque(maxlen=CAPTIONS)
        self.incidents: deque[tuple[int, Phrase]] = deque(maxlen=INCIDENTS)
        self.channels: dict[Channel, ChannelState] = {}
        self.wave: deque[tuple[float, ...]] = deque(maxlen=WAVE_SAMPLES)
        self.trail: deque[complex] = deque(maxlen=TRAIL_POINTS)
        self.truths: tuple[Truth, Truth, float] | None = None  # The last two, and when the second came.
        self._positions: deque[tuple[int, complex]] = deque(maxlen=SPEED_SAMPLES)
        self.changes.update(list(self.changes))

    @property
    def speed_m_s(self) -> float:
        """The simulated robot's true one, of late."""
        (then_ns, before), (now_ns, after) = self._positions[0], self._positions[-1]
        return abs(after - before) * SECOND_NS / ((now_ns - then_ns) or 1)

    @property
    def question(self) -> Received | None:
        """The verdict whose question is open."""
        return self._doubt if self.latest.get("Presence", Presence()).asking else None

    def fresh(self, name: str) -> Any:
        """The latest message of a type that comes all the time, or None if it has stopped coming."""
        return self.latest.get(name) if self.now_ns - self.sent_ns.get(name, 0) < FRESH_NS else None

    def typed(self, verdict: Envelope) -> str:
        """What was typed to cause a verdict, if anything."""
        return next((self._typed[cause] for cause in verdict.causes if cause in self._typed), "")

    def pin(self, name: str, value: Any) -> None:
        self.pinned[name] = value
        self.changes[name] += 1

    def set_time(self, now_ns: int) -> None:
        if now_ns // SECOND_NS != self.now_ns // SECOND_NS:
            self.changes["Second"] += 1
        self.now_ns = now_ns

    def set_load(self, load: Load) -> None:
        if load != self.load:
            self.load = load
            self.changes["Load"] += 1
            if load == "busy" and "Player" not in self.pinned:
                self.note_incident(BECAME_BUSY)

    def note_incident(self, what: Phrase, at_ns: int | None = None) -> None:
        self.incidents.appendleft((self.now_ns if at_ns is None else at_ns, what))
        self.changes["Incident"] += 1

    def receive(self, envelope: Envelope, message: Message) -> None:
        name = type(message).__name__
        match message:
            case Truth(pose=pose):
                self.truths = self.latest.get(name, message), message, time.monotonic()
                self.extend_trail(at := complex(pose.x_m, pose.y_m))
                self._positions.append((envelope.sent_ns, at))
            case Neurons(rates={"left": rates}):
                name = "Wave"
                self.wave.append(rates if message.drives_motors else (0.0,) * len(rates))
            case Image():
                message = replace(message, rgb=memoryview(bytes(message.rgb)))  # Frees its shared memory.
            case ChannelState():
                if self.channels.get(message.channel) == message:
                    return
                self.channels[message.channel] = message
            case Verdict() if message.outcome != "talk":
                self._judge(Received(envelope, message))
            case Drive() if message.moves == self.latest.get(name, Drive()).moves:
                return
            case Presence() if message == self.latest.get(name):
                return
            case Order() if message.adjusts:
                return
            case Caption():
                self.captions.append(Received(envelope, message))
            case Text():
                self._typed[envelope.id] = message.text
            case Hold():
                self.note_incident(message.reason, envelope.sent_ns)
        self.latest[name], self.sent_ns[name] = message, envelope.sent_ns
        self.changes[name] += 1

    def extend_trail(self, point: complex) -> None:
        if not self.trail or abs(point - self.trail[-1]) > TRAIL_STEP_M:
            self.trail.append(point)
            self.changes["Trail"] += 1

    def _judge(self, judged: Received) -> None:
        verdict = judged.message
        self.verdicts.appendleft(judged)
        if verdict.outcome == "in doubt":
            self._doubt = judged
        elif verdict.outcome in ("accepted", "halted") and not Order(verdict.commands, ()).adjusts:
            self.obeyed = judged
