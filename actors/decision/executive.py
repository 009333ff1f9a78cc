"""Runs a person's commands in turn, and keeps the rules of safety between them."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Protocol

from msgspec.structs import replace

from actors.decision import readiness
from actors.decision.chain import Chain, describe, with_dropped
from actors.decision.history import History
from actors.decision.leash import Leash
from actors.decision.navigation import manoeuvres
from actors.decision.skills.delegate import Delegate
from actors.decision.state import ERRAND_STANCE, RobotState
from actors.decision.task import STAND, Step, Task, TaskFailed, Velocity
from schemas.actions import ACTIONS, Action
from schemas.command import Activity, Channel, Command, CommandStatus, Order
from schemas.evidence import STOP
from schemas.message import Envelope
from schemas.phrase import Phrase
from schemas.skills import Goal
from schemas.stop import OrderFilter, all_lost
from schemas.task import TaskOutcome

TASKS = {action.task: resolve_name(f"actors.decision.skills.{action.task}") for action in ACTIONS.values()}
OPEN_ENDED_S = 10.0  # What a scripted run gives a command that has no end of its own.
STOPPED = Phrase("se le ordenó parar", "stopped")
GAVE_WAY = Phrase(
    f"cedió al paso siguiente tras {OPEN_ENDED_S:g} s", f"gave way to the next step after {OPEN_ENDED_S:g} s"
)
UNDECLARED = Action(Phrase(), leash="roaming")
"""Stands for an action that reaches decision from another vocabulary than its own."""
CHANNELS_ES = {"speech": "la voz", "signs": "las señas", "text": "el texto"}


class Observer(Protocol):
    """Whoever is told what the executive does. Each `order` is the one that caused it."""

    def announce(self, command: Command, order: Envelope) -> None: ...
    def report_activity(self, activity: Activity) -> None: ...
    def report_status(self, status: CommandStatus, order: Envelope) -> None: ...
    def send_goal(self, goal: Goal) -> None: ...


@dataclass
class _Running:
    step: Step
    action: Action
    sequence: int
    """How many commands were announced before it."""
    task: Task[None] | None = None
    dropped: tuple[Command, ...] = ()
    """Later steps of its order that have been withdrawn, which its reason will name."""

    @property
    def command(self) -> Command:
        return self.step.command

    @property
    def open_ended(self) -> bool:
        return self.action.open_ended and self.command.distance_m is None and self.command.duration_s is None


class Executive:
    """Holds the running order, and steps its tasks."""

    def __init__(
        self, state: RobotState, actions: Mapping[str, Action], observer: Observer, leash: bool
    ) -> None:
        self._state, self._actions, self._leashed = state, actions, leash
        self._started, self._report = observer.announce, observer.report_activity
        self._report_status, self._sequences = observer.report_status, itertools.count()
        self.delegate = Delegate(observer.send_goal)
        self._leash: Leash | None = None
        self._chain = Chain()
        self._completed = Chain()
        """The last order, if every step of it was done. An amendment may yet add steps to it."""
        self._running: _Running | None = None
        self._channels: tuple[Channel, ...] = ()
        self._filter, self._history = OrderFilter(), History()
        self._activity = Activity(None)
        self.source: Envelope | None = None
        """Of the order that was last obeyed."""
        self._was_told_to_stop = False

    @property
    def cause(self) -> Envelope | None:
        """Of the order because of which the robot moves or stands. One that has ended explains nothing."""
        return self.source if self._running or self._was_told_to_stop else None

    def obey(self, order: Order, envelope: Envelope, now_ns: int) -> None:
        """Takes what the stop rule admits of an order."""
        if not order.commands:
            return
        steps, refusal = self._filter.admit(order, envelope.sensed_ns, now_ns)
        if not steps:
            self._remark(
                f"ignoró una orden: {refusal.es}", f"ignored {describe(order.commands)}: {refusal.en}"
            )
        elif order.cause:
            self._history.forget_pause()
            self.cancel(order.cause, envelope)
        elif order.amends and order.commands == STOP and self._is_stopped:
            return  # The same stop again, from another channel.
        elif steps[0].action == "stop":
            spelled = self._history.spell_out(steps, self._unfinished)
            self._replace(spelled, order.channels, envelope).dropped = order.commands[len(steps) :]
        elif order.amends:
            self._amend(replace(order, commands=self._history.amend(steps)), envelope)
        else:
            self._begin(replace(order, commands=self._history.spell_out(steps, self._unfinished)), envelope)

    def _begin(self, order: Order, envelope: Envelope) -> None:
        """An idle robot takes a moment to look before it answers a question."""
        is_question = any(command.action == "report" for command in order.commands)
        if order.adjusts and (self._running or not is_question):
            for command in order.commands:
                self._adjust_at_once(command, envelope)
            self._completed = Chain(order.commands)
        else:
            self._replace(order.commands, order.channels, envelope)

    @property
    def _unfinished(self) -> tuple[Command, ...]:
        return (self._running.command, *self._chain.waiting) if self._running else ()

    @property
    def _is_stopped(self) -> bool:
        return not self._running or (self._running.command.action == "stop" and not self._chain.waiting)

    def cancel(self, reason: Phrase, halt: Envelope | None = None) -> None:
        """Ends the running order, for good. `halt` is of a stop that nobody gave, if one is the cause."""
        self._completed = Chain()
        if self._running and not self._is_stopped:  # A stop has nothing left to cancel.
            command = self._running.command.describe()
            reason = self._abandon("cancelled", reason)
            if halt:
                self.source, self._was_told_to_stop = halt, True
            self._tell(
                Activity(None, Phrase(f"orden cancelada: {reason.es}", f"{command} cancelled: {reason.en}"))
            )

    def fault(self, reason: Phrase, now_ns: int) -> None:
        """Cancels, and refuses any order that was given before now."""
        self._filter.stop(now_ns)
        self._history.forget_pause()
        self.cancel(reason)

    def lose(self, channels: tuple[Channel, ...]) -> None:
        """Cancels if every channel that gave the order is among these."""
        if all_lost(self._channels, channels):
            self._history.forget_pause()
            spanish = " y ".join(CHANNELS_ES[channel] for channel in self._channels)
            self.cancel(Phrase(f"perdió {spanish}", f"lost {' and '.join(self._channels)}"))

    def wind_up(self) -> bool:
        """With no order to come, whether all is done. An open-ended command yields to the next in time."""
        running = self._running
        if running and running.open_ended and self._state.now_s - running.step.started_s >= OPEN_ENDED_S:
            if not self._chain.waiting:
                return True
            self._end("done", GAVE_WAY)
            self._start_next()
        return not self._running

    def step(self) -> Velocity:
        """The velocity for this tick. Tasks pass each of theirs through the reflex."""
        state = self._state
        while running := self._running:
            try:
                move = self._advance(running)
            except StopIteration:
                self._complete(state.note)
            except TaskFailed as failure:
                command, reason = running.command.describe(), self._abandon("failed", failure.reason)
                self._tell(
                    Activity(
                        None, Phrase(f"no pudo terminar: {reason.es}", f"gave up {command}: {reason.en}")
                    )
                )
            else:
                self._tell(Activity(running.command, state.note))
                return move
        return STAND

    def _advance(self, running: _Running) -> Velocity:
        """The task's next velocity, if the body and the leash allow it. Raises as a task does at its end."""
        state, allowance = self._state, running.action.leash
        if self._leash:
            self._leash.charge(allowance, state.now_s)
        if not readiness.is_ready(state, running.action):
            return STAND
        if state.stall.noticed:
            raise TaskFailed(state.stall.noticed)
        running.task = running.task or self._perform(running)
        move = next(running.task)
        if self._leash and allowance and (objection := self._leash.objection(allowance)):
            if not running.open_ended:
                raise TaskFailed(objection)
            state.note = objection
            raise StopIteration
        return move

    def _replace(self, steps: Sequence[Command], channels: tuple[Channel, ...], source: Envelope) -> _Running:
        if self._running:
            replaced = Phrase("llegó otra orden", f"replaced by {steps[0].describe()}")
            self._abandon("cancelled", STOPPED if steps[0].action == "stop" else replaced)
        self._chain, self._completed = Chain(steps), Chain()
        self._channels, self.source = channels, source
        self._leash = Leash(self._state) if self._leashed else None
        return self._start_next()

    def _amend(self, order: Order, envelope: Envelope) -> None:
        """Steps that are over stay so, and an order that failed or was cancelled is never taken up again."""
        steps, chain, running = order.commands, self._chain, self._running
        if self._completed.agrees_with(steps) and (added := steps[len(self._completed.steps) :]):
            self._begin(Order(added, order.channels), envelope)
            # A further amendment will again count its steps from the start of the whole order.
            whole = self._completed if self._completed.steps else self._chain
            whole.begun, whole.steps = whole.begun + len(steps) - len(added), steps
        elif running and chain.agrees_with(steps):
            running.dropped += chain.steps[max(len(steps), chain.begun) :]
            chain.steps = steps + chain.steps[len(steps) : chain.begun]
            self._channels, self.source = order.channels, envelope
            if running.command != chain.steps[chain.begun - 1]:
                running.step, running.task = running.step._replace(command=chain.steps[chain.begun - 1]), None
                self._report_status(CommandStatus(running.sequence, running.command), envelope)
        else:
            self._remark(
                "ignoró un cambio a una orden que ya terminó",
                f"ignored {describe(steps)}, which amends an order that has ended",
            )

    def _announce(self, command: Command, source: Envelope) -> int:
        self._started(command, source)
        return next(self._sequences)

    def _start_next(self) -> _Running:
        assert self.source
        state, command = self._state, self._chain.begin_next()
        sequence, self._was_told_to_stop = self._announce(command, self.source), command.action == "stop"
        step = Step(command, state.now_s, state.pose.walked_m, state.begin_command(command), self._leashed)
        self._running = _Running(step, self._action(command), sequence)
        self._tell(Activity(command))
        return self._running

    def _complete(self, note: Phrase) -> None:
        """The running command is done, and the next step begins."""
        note = self._end("done", note)
        if note or not self._chain.waiting:
            self._tell(Activity(None, note))
        if self._chain.waiting:
            self._start_next()
        elif not self._completed.steps:
            self._completed = self._chain

    def _abandon(self, outcome: TaskOutcome, reason: Phrase) -> Phrase:
        """Ends the running command and the rest of its order. Returns the reason, with the dropped steps."""
        assert self._running
        self._running.dropped += self._chain.waiting
        self._chain = Chain()
        if self._running.command.action == "stop" and not self._running.dropped:
            self._end("done", Phrase())  # It did all that it had to as it began.
            return reason
        return self._end(outcome, reason)

    def _end(self, outcome: TaskOutcome, reason: Phrase) -> Phrase:
        running = self._running
        assert running and self.source
        reason = with_dropped(reason, running.dropped)
        self._report_status(CommandStatus(running.sequence, running.command, outcome, reason), self.source)
        self._running = None
        self._state.end_command()
        self.delegate.release()
        return reason

    def _remark(self, es: str, en: str) -> None:
        self._report(Activity(self._activity.command, Phrase(es, en)))

    def _tell(self, activity: Activity) -> None:
        if activity != self._activity:
            self._activity = activity
            self._report(activity)

    def _action(self, command: Command) -> Action:
        return self._actions.get(command.action, UNDECLARED)

    def _adjust_at_once(self, command: Command, order: Envelope) -> None:
        sequence, action = self._announce(command, order), self._action(command)
        lacking = readiness.lack(self._state, action)
        note = lacking or TASKS[action.task](self._state, command)
        self._report(Activity(self._activity.command, note))
        reason = note if lacking or command.action == "report" else Phrase()
        status = CommandStatus(sequence, command, "failed" if lacking else "done", reason)
        self._report_status(status, order)

    def _perform(self, running: _Running) -> Task[None]:
        state, action = self._state, running.action
        state.pace = running.command.speed or state.usual_pace
        if state.is_on_errand and not state.held:
            state.working_height = ERRAND_STANCE
        if running.command.action == "report":
            yield from manoeuvres.wait(state, manoeuvres.LOOK_S)
            state.note = TASKS[action.task](state, running.command)
        elif action.adjusts:
            self._report(Activity(running.command, TASKS[action.task](state, running.command)))
        else:
            yield from TASKS.get(action.task, self.delegate.perform)(state, running.step)
