"""The stop rule, and every time-out that it rests on.

1. After a stop the robot is still, until an order to move that was given later than the stop.
2. A fault is a stop too. A fault is the silence or restart of fusion, the driver, the gait or the body, the
   loss of every channel that gave the running order, or the body being disarmed.
3. An order that has grown old on its way is refused.

Decision keeps this rule, and so brings the robot to rest in good order. The body keeps it again, with a
`StopLatch`, so that it holds whatever actor drives or makes the gait.
"""

from collections.abc import Callable, Collection

from msgspec.structs import replace

from schemas.actions import ACTIONS
from schemas.body import Hold, Targets
from schemas.command import Channel, Command, Order, Presence
from schemas.description import Description
from schemas.evidence import STOP
from schemas.message import Envelope, to_ns
from schemas.phrase import Phrase
from schemas.robots.kinds import chassis_of

HEARTBEAT_S = 0.05
"""How often fusion, and the process that the person holds, say that they are alive."""

STALE_S = 0.15
"""Fusion, the driver, the gait or the body is at fault after this much silence: three heartbeats. The
gateway allows the graph the same, and the firmware allows the gateway 200 ms (`hw/uno/firmware/main.c`)."""

TERMINAL_SILENCE_S = 0.2
"""Every actor is suspended while the process that the person holds is silent for longer, as after Ctrl-Z."""

DEVICE_SILENCE_S = 0.5
"""A microphone or webcam that gives nothing for this long is lost."""

PAGE_SILENCE_S = 1.0
"""The same for the console's page, which delivers in bursts when its computer is busy."""

PAGE_FROZEN_S = 3.0
"""A page that answers no update for this long has frozen or lost its network, and its stop button with it."""

RECOGNISER_SILENCE_S = 1.0
"""A recogniser's channel is lost after ten missed heartbeats."""

WORKING_SILENCE_S = 10.0
"""It sends none while it works on an utterance, and a large model on a busy core is slow."""

ORDER_AGE_S = 5.0
"""The longest from the end of a word or sign to its order. Recognising it may take two seconds on a slow
computer, and fusion may wait for the other channel."""

SETTLE_S = 0.28
"""The feet are put down until this long after the gait last moved them: time to notice a fault, and then
to lower a leg. A robot that has stood for longer is left as it is."""

SKILL_SILENCE_S = 0.5
"""The robot stands still when a user's skill has not renewed its `move` for this long: five camera frames.
The command fails when the skill's actor is silent for as long."""

TOO_OLD = Phrase("llegó demasiado tarde", "it came too late")
BEFORE_STOP = Phrase("se dio antes de un alto o una falla", "it was given before a stop or a fault")
STOPPED_EARLY = Phrase(
    "quien conduce no sigue los pasos de una orden, así que su alto se obedece de inmediato",
    "the driver does not follow an order's steps, so its stop is obeyed at once",
)

FUSION = Phrase("la parte que entiende las órdenes", "fusion")
DECISION = Phrase("la parte que decide", "decision")
DRIVER = Phrase("la parte que conduce", "the driver")
GAIT = Phrase("la parte que mueve los motores", "the gait")
BODY = Phrase("el cuerpo", "the body")


def is_too_old(sensed_ns: int, now_ns: int) -> bool:
    return now_ns - sensed_ns > to_ns(ORDER_AGE_S)


def all_lost(channels: Collection[Channel], lost: Collection[Channel]) -> bool:
    """Whether the person who gave an order by these `channels` has no way left to take it back."""
    return bool(channels) and set(channels) <= set(lost)


_STALE_NS = to_ns(STALE_S)


def too_slow(part: Phrase) -> Phrase:
    """The fault of a part that has fallen silent."""
    return Phrase(
        f"la computadora parece muy ocupada, y {part.es} no respondió a tiempo",
        f"the computer seems too busy, and {part.en} did not answer in time",
    )


class Watchdog:
    """Watches an input that safety depends on. Until its first message, the run is only starting."""

    def __init__(self) -> None:
        self.last: Envelope | None = None
        self.lapsed = False
        """It came back from a silence or a restart, and `check_stale` has not yet said so."""
        self._restarted = False
        self._heard_ns = 0

    def hear(self, envelope: Envelope, now_ns: int) -> None:
        self._restarted |= bool(self.last and envelope.incarnation != self.last.incarnation)
        self.lapsed |= self._restarted or self._silent(now_ns)
        self.last, self._heard_ns = envelope, now_ns

    def check_stale(self, now_ns: int) -> bool:
        """True while it is silent, and once more after that or a restart."""
        lapsed, self.lapsed, self._restarted = self.lapsed, False, False
        return lapsed or self._silent(now_ns)

    def check_fault(self, part: Phrase, now_ns: int) -> Phrase | None:
        """As `check_stale`, and says what is wrong with the `part` that it watches."""
        restarted = self._restarted
        if not self.check_stale(now_ns):
            return None
        return Phrase(f"{part.es} se reinició", f"{part.en} restarted") if restarted else too_slow(part)

    def _silent(self, now_ns: int) -> bool:
        return self.last is not None and now_ns - self._heard_ns > _STALE_NS


class OrderFilter:
    """Keeps what may be obeyed of each order. A stop always may."""

    def __init__(self) -> None:
        self._stop_sensed_ns = -1

    def stop(self, time_ns: int) -> None:
        """A stop or a fault at this time, which voids every order that was given before it."""
        self._stop_sensed_ns = max(self._stop_sensed_ns, time_ns)

    def admit(self, order: Order, sensed_ns: int, now_ns: int) -> tuple[tuple[Command, ...], Phrase]:
        """The commands to obey, and why any were left out."""
        refusal = Phrase()
        if sensed_ns <= self._stop_sensed_ns:
            refusal = BEFORE_STOP
        elif is_too_old(sensed_ns, now_ns):
            refusal = TOO_OLD
        if order.commands[:1] != STOP:
            return () if refusal else order.commands, refusal
        self.stop(sensed_ns)
        return order.commands[:1] if refusal else order.commands, refusal


class StopLatch:
    """Stands between the gait and a body's motors. As it closes, it stops wheels and puts feet down.

    It starts open, so that a driver which needs no orders runs until the first stop. In a graph with no
    fusion nothing could open it again, so until it has heard from fusion it only keeps out stale targets.
    """

    def __init__(self, robot: Description, report: Callable[[Hold], None], restarted: bool) -> None:
        """A body that has `restarted` in a run with orders may have missed a stop."""
        self.fusion, self.decision, self.driver, self.gait = (Watchdog() for _ in range(4))
        self.freezes = 0
        """Counts the ticks spent at fault, by which decision learns of one."""
        self.last_fault: Phrase | None = None
        self._chassis, self._report, self._filter = chassis_of(robot), report, OrderFilter()
        self._closed = self._commanded = restarted
        self._presence, self._targets = Presence(), Targets(())
        self._channels: tuple[Channel, ...] = ()  # Of the order to move that stands.
        self._posing = self._amendable = self._has_later_stop = False
        self._waits_until_ns = 0
        self._admitted = Targets(())  # The last targets that were let through,
        self._settled_ns = 0  # and when the robot will have come to rest from them.

    def hear_order(self, order: Order, sensed_ns: int, now_ns: int) -> None:
        self._commanded = True
        commands, _ = self._filter.admit(order, sensed_ns, now_ns)
        if order.commands[:1] == STOP:
            self._close()
        elif order.amends and not self._amendable:
            return
        elif commands and commands[0].action == "wait" and not order.amends:
            self._close()
            self._waits_until_ns = now_ns + to_ns(commands[0].duration_s or 0.0)
        self._has_later_stop |= STOP[0] in commands[1:]
        for action in (ACTIONS.get(command.action) for command in commands if command.action != "stop"):
            self._amendable = True
            self._posing |= bool(action and action.poses)
            if not action or action.leash:  # A user's own action may travel.
                self._closed, self._channels = False, order.channels
                if commands[0].action != "wait":
                    self._waits_until_ns = 0

    def hear_presence(self, presence: Presence, envelope: Envelope, now_ns: int) -> None:
        self._commanded = True
        self.fusion.hear(envelope, now_ns)
        if presence.asking and not self._presence.asking:
            self._close()
        self._presence = presence

    def admits(self, targets: Targets, envelope: Envelope, now_ns: int) -> bool:
        """Whether the motors may be given these targets. Otherwise `tick` brings them to rest."""
        self.gait.hear(envelope, now_ns)
        before, self._targets = self._targets, targets
        if targets.stale or targets.idle or (self._commanded and self.gait.lapsed):
            return False
        if self._holds(now_ns) and (not self._posing or self._chassis.travels(before, targets)):
            return False
        self._admitted, self._settled_ns = targets, now_ns + to_ns(SETTLE_S)
        return True

    def tick(self, now_ns: int) -> Targets | None:
        """Looks for faults. Gives the targets that bring the robot to rest, while it needs any."""
        watched = (FUSION, self.fusion), (DECISION, self.decision), (DRIVER, self.driver), (GAIT, self.gait)
        faults = [fault for part, watchdog in watched if (fault := watchdog.check_fault(part, now_ns))]
        if faults or self._targets.stale:
            self.fault(faults[0] if faults else too_slow(DRIVER), now_ns)
        elif all_lost(self._channels, self._presence.lost):
            self._close()
        if self._has_later_stop:
            self._check_later_stop(now_ns)
        if any(self._admitted.wheels_rad_s) and (
            self._holds(now_ns) or faults or self._targets != self._admitted
        ):
            self._admitted = replace(self._admitted, wheels_rad_s=(0.0, 0.0))  # Wheels would roll on.
            return self._admitted
        is_settling = self._holds(now_ns) and not self._posing and now_ns < self._settled_ns
        return self._chassis.at_rest(self._admitted) if is_settling else None

    def _check_later_stop(self, now_ns: int) -> None:
        """Decision keeps the stop of "avanza y para", which reaches only a driver that follows decision."""
        if (drive := self.driver.last) and (decision := self.decision.last):
            self._has_later_stop = False
            if decision.port not in (drive.port, *(port for port, _, _ in drive.causes)):
                self.fault(STOPPED_EARLY, now_ns)

    def _holds(self, now_ns: int) -> bool:
        """An order such as "espera 3 segundos y avanza" opens it, but not at once."""
        return self._closed or now_ns < self._waits_until_ns

    def fault(self, reason: Phrase, now_ns: int) -> None:
        self.freezes, self.last_fault = self.freezes + 1, reason
        if self._commanded:
            if not self._closed:
                self._report(Hold(reason))
            self._filter.stop(now_ns)
            self._close()

    def _close(self) -> None:
        self._closed, self._channels, self._posing, self._amendable = True, (), False, False
