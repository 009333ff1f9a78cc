"""Runs a person's commands in turn, and keeps the rules of safety between them."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from actors.decision import appetite, errands, moves
from actors.decision.mind import PACES_HZ, STAND, GiveUp, Mind, Move, Task
from schemas.command import ADJUSTMENTS, Activity, Channel, Command, Order
from schemas.message import Envelope
from schemas.phrase import Phrase

DEFAULT_TURN_DEG = 90.0
LEASH_M = {"forward": 2.0, "backward": 0.3}  # Backward is short, as the robot is blind there.
OPEN_ENDED_S = 10.0  # What a scripted run gives a command that has no end of its own.
PACES = list(PACES_HZ)
PACES_ES = {"slow": "lento", "ordinary": "normal", "fast": "rápido"}
STANCES = (
    Phrase("postura baja", "low stance"),
    Phrase("postura normal", "ordinary stance"),
    Phrase("postura alta", "high stance"),
)
CHANNELS_ES = {"speech": "la voz", "signs": "las señas", "text": "el texto"}


@dataclass
class Running:
    command: Command
    started_s: float
    walked_m: float
    heading_rad: float
    """The odometer and heading at its start, from which an amended command still counts."""
    task: Task[None] | None = None

    @property
    def open_ended(self) -> bool:
        walking = self.command.action in ("forward", "backward")
        return self.command.action == "explore" or (walking and self.command.distance_m is None)


class Executive:
    def __init__(
        self,
        mind: Mind,
        started: Callable[[Command, Envelope], None],
        report: Callable[[Activity], None],
        leash: bool,
    ) -> None:
        self._mind, self._started, self._report = mind, started, report
        self._leash = leash
        self._queue: deque[Command] = deque()
        self._running: Running | None = None
        self._channels: tuple[Channel, ...] = ()
        self._pace = mind.pace
        self._stop_sensed_ns = -1
        self._activity = Activity(None)
        self.source: Envelope | None = None
        """Of the order being obeyed."""

    def obey(self, order: Order, envelope: Envelope) -> None:
        if not order.commands:
            return
        first, *rest = order.commands
        if first.action == "stop":
            if envelope.sensed_ns <= self._stop_sensed_ns:
                rest = []
            self._stop_sensed_ns = max(self._stop_sensed_ns, envelope.sensed_ns)
        elif envelope.sensed_ns <= self._stop_sensed_ns:
            note = Phrase(
                "ignoró una orden dada antes del alto", f"ignored {first.describe()}, given before the stop"
            )
            self._report(Activity(self._activity.command, note))
            return
        if order.amends and first.action != "stop":
            if self._running and self._running.command.action == first.action:
                self._running.command, self._running.task = first, None
                self._queue, self._channels, self.source = deque(rest), order.channels, envelope
        elif order.adjusts:
            for command in order.commands:
                self._started(command, envelope)
                self._adjust(command)
        else:
            self._queue, self._channels, self.source = deque([first, *rest]), order.channels, envelope
            self._start_next()

    def cancel(self, reason: Phrase) -> None:
        self._queue.clear()
        if self._running:
            command = self._running.command.describe()
            self._finish(Phrase(f"orden cancelada: {reason.es}", f"{command} cancelled: {reason.en}"))

    def lose(self, channels: tuple[Channel, ...]) -> None:
        if self._channels and set(self._channels) <= set(channels):
            spanish = " y ".join(CHANNELS_ES[channel] for channel in self._channels)
            self.cancel(Phrase(f"perdió {spanish}", f"lost {' and '.join(self._channels)}"))

    def wind_up(self) -> bool:
        """With no order to come, whether all is done. An open-ended command yields to the next in time."""
        running = self._running
        if running and running.open_ended and self._mind.now_s - running.started_s >= OPEN_ENDED_S:
            if not self._queue:
                return True
            self._start_next()
        return not self._running and not self._queue

    def step(self) -> Move:
        """The move for this tick. Tasks pass each of theirs through the reflex."""
        mind = self._mind
        while self._running or self._queue:
            running = self._running or self._start_next()
            running.task = running.task or self._perform(running)
            try:
                if mind.stall.noticed:
                    raise GiveUp("se atoró con algo bajo", "stuck on something low")
                move = next(running.task)
            except StopIteration:
                self._finish(mind.note)
            except GiveUp as failure:
                self._queue.clear()
                command, reason = running.command.describe(), failure.reason
                self._finish(Phrase(f"no pudo terminar: {reason.es}", f"gave up {command}: {reason.en}"))
            else:
                self._tell(Activity(running.command, mind.note))
                return move
        return STAND

    def _start_next(self) -> Running:
        mind, command = self._mind, self._queue.popleft()
        self._running = Running(command, mind.now_s, mind.where.walked_m, mind.where.heading_rad)
        mind.note, mind.attending = Phrase(), None
        mind.stall.reset()
        assert self.source
        self._started(command, self.source)
        self._tell(Activity(command))
        return self._running

    def _finish(self, note: Phrase) -> None:
        self._running, self._mind.attending, self._mind.pace = None, None, self._pace
        if note or not self._queue:
            self._tell(Activity(None, note))

    def _tell(self, activity: Activity) -> None:
        if activity != self._activity:
            self._activity = activity
            self._report(activity)

    def _adjust(self, command: Command) -> None:
        mind, change = self._mind, ADJUSTMENTS[command.action]
        if command.action in ("faster", "slower"):
            mind.pace = self._pace = PACES[min(max(PACES.index(mind.pace) + change, 0), len(PACES) - 1)]
            note = Phrase(f"paso {PACES_ES[mind.pace]}", f"{mind.pace} pace")
        else:
            mind.height = min(max(mind.height + change, -1.0), 1.0)
            note = STANCES[round(mind.height) + 1]
        self._report(Activity(self._activity.command, note))

    def _perform(self, running: Running) -> Task[None]:
        mind, command = self._mind, running.command
        mind.pace = command.speed or self._pace
        match command.action:
            case "stop":
                yield STAND
            case "forward" | "backward":
                open_m = LEASH_M[command.action] if self._leash else math.inf
                until_m = running.walked_m + (open_m if command.distance_m is None else command.distance_m)
                sign = 1 if command.action == "forward" else -1
                if not (yield from moves.walk(mind, sign, until_m, running.heading_rad)):
                    walked = f"{mind.where.walked_m - running.walked_m:.2f} m"
                    mind.note = Phrase(f"un obstáculo lo detuvo tras {walked}", f"blocked after {walked}")
                    if command.distance_m is not None:
                        raise GiveUp(mind.note.es, mind.note.en)
            case "left" | "right" | "turn_around":
                usual_deg = 180.0 if command.action == "turn_around" else DEFAULT_TURN_DEG
                angle_rad = math.radians(usual_deg if command.angle_deg is None else command.angle_deg)
                side = -1 if command.action == "right" else 1
                yield from moves.turn(mind, running.heading_rad + side * angle_rad)
            case "explore":
                yield from appetite.explore(mind)
            case "search":
                yield from errands.search(mind, command.object)
            case "grab":
                yield from errands.grab(mind, command.object)
            case "release":
                yield from errands.release(mind)
            case "go_to":
                yield from errands.go_to(mind, command.place)
            case "carry":
                yield from errands.carry(mind, command.object, command.place)
            case _:
                self._adjust(command)
