"""One row for each command that a person attempted, for studies. A stop that nobody gave is no attempt."""

import bisect
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from schemas.command import CommandStatus, Order
from schemas.evidence import UNANSWERED, Evidence, Verdict, describe_all
from schemas.media import Streams, Text
from schemas.message import SECOND_NS, Envelope, MessageId
from schemas.operator import Mark, Switches

if TYPE_CHECKING:  # The console imports this as a graph is checked, which loads no heavy library.
    from graph.logs.reader import Log
    from graph.logs.tables import Target

KINDS = (CommandStatus, Evidence, Mark, Order, Streams, Switches, Text, Verdict)
TIMES = ("onset_s", "end_s", "decided_s", "latency_s")
COLUMNS = (
    "channel", *TIMES, "outcome", "commands", "reason", "probability", "trial", "profile",
    "channels_on", "channels_off", "typed", "result", "result_reason",
)  # fmt: skip

Row = dict[str, Any]
State = TypeVar("State")


class _Timeline(Generic[State]):
    """A state that holds from each change to the next."""

    def __init__(self, first: State) -> None:
        self._changes = [(-1, first)]

    def change(self, time_ns: int, state: State) -> None:
        bisect.insort(self._changes, (time_ns, state), key=lambda change: change[0])

    def at(self, time_ns: int) -> State:
        return self._changes[bisect.bisect_right(self._changes, time_ns, key=lambda change: change[0]) - 1][1]


def export_attempts(log: "Log", ports: list[str], target: "Target") -> None:
    """Writes the rows as CSV, each with the log's tags."""
    named = (actor.params.get("profile") for actor in log.plan.actors.values())
    profile = next((name for name in named if isinstance(name, str)), "")
    messages = log.messages([port for port in ports if log.kind(port) in KINDS])
    write(target("attempts.csv"), rows(messages, profile), log.header.tags)


def write(path: Path, attempts: Iterable[Row], tags: dict[str, str]) -> None:
    from graph.logs.tables import table

    tagged = {f"tag.{key}": value for key, value in tags.items()}
    with table(path, [*tagged, *COLUMNS]) as write_row:
        for row in attempts:
            write_row(tagged | row)


def rows(messages: Iterable[tuple[Envelope, Any]], profile: str) -> Iterator[Row]:
    """From messages of `KINDS`, in a run that began with `profile`."""
    history = _History(profile)
    for envelope, message in messages:
        history.take(envelope, message)
    return (history.row(*attempt) for attempt in history.attempts)


class _History:
    def __init__(self, profile: str) -> None:
        self.attempts: list[tuple[Envelope, Verdict]] = []
        self._marks, self._switches = _Timeline(Mark("", profile)), _Timeline(Switches())
        self._streams = _Timeline(Streams("ended", "ended", "ended"))
        self._onsets_ns: dict[MessageId, int] = {}
        self._typed: dict[MessageId, str] = {}
        self._orders: dict[tuple[MessageId, ...], MessageId] = {}  # By its causes, which are its verdict's.
        self._statuses: dict[MessageId, CommandStatus] = {}  # By order, the last news of it.
        self._unanswered: set[tuple[MessageId, ...]] = set()

    def take(self, envelope: Envelope, message: Any) -> None:
        match message:
            case Verdict() if message.reason == UNANSWERED:
                self._unanswered.add(envelope.causes)
            case Verdict() if message.outcome not in ("answered", "halted"):
                self.attempts.append((envelope, message))
            case Mark():
                self._marks.change(envelope.sensed_ns, message)
            case Switches():
                self._switches.change(envelope.sent_ns, message)
            case Streams():
                self._streams.change(envelope.sent_ns, message)
            case Evidence():
                self._onsets_ns[envelope.id] = message.onset_ns
            case Text():
                self._onsets_ns[envelope.id], self._typed[envelope.id] = envelope.sensed_ns, message.text
            case Order():
                self._orders[envelope.causes] = envelope.id
            case CommandStatus() if envelope.causes:
                self._statuses[envelope.causes[0]] = message

    def row(self, envelope: Envelope, verdict: Verdict) -> Row:
        """Latency runs from the end of the word or sign to fusion's verdict."""
        causes, end_ns = envelope.causes, envelope.sensed_ns
        onset_ns = min((self._onsets_ns[each] for each in causes if each in self._onsets_ns), default=end_ns)
        times_ns = onset_ns, end_ns, envelope.sent_ns, envelope.sent_ns - end_ns
        mark, streams = self._marks.at(end_ns), self._streams.at(end_ns)
        states = {"speech": streams.audio, "signs": streams.video, "text": "on"}
        return {
            "channel": "+".join(verdict.weights),
            **{name: round(time_ns / SECOND_NS, 3) for name, time_ns in zip(TIMES, times_ns, strict=True)},
            "outcome": verdict.outcome,
            "commands": describe_all(verdict.commands) or " or ".join(map(describe_all, verdict.choices)),
            "reason": verdict.reason.es,
            "probability": verdict.probability,
            "trial": mark.trial,
            "profile": mark.profile,
            "channels_on": "+".join(
                name for name in states if states[name] == "on" or name in verdict.weights
            ),
            "channels_off": "+".join(self._switches.at(end_ns).off),
            "typed": next((self._typed[each] for each in causes if each in self._typed), ""),
            **self._result(causes),
        }

    def _result(self, causes: tuple[MessageId, ...]) -> Row:
        """How the order ended, and why; or that a question got no answer."""
        if causes in self._unanswered:
            return {"result": "unanswered", "result_reason": UNANSWERED.es}
        if (order := self._orders.get(causes)) and (status := self._statuses.get(order)):
            return {"result": status.outcome, "result_reason": status.reason.es}
        return {}
