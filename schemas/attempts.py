"""One row for each command that an operator attempted, for studies."""

from collections.abc import Iterable, Iterator
from typing import Any

from schemas.evidence import Evidence, Verdict, describe_all
from schemas.media import Text
from schemas.message import SECOND_NS, Envelope, MessageId

KINDS = (Evidence, Text, Verdict)
COLUMNS = (
    "channel",
    "onset_s",
    "end_s",
    "decided_s",
    "latency_s",
    "outcome",
    "commands",
    "reason",
    "probability",
)


def rows(letters: Iterable[tuple[Envelope, Any]]) -> Iterator[dict[str, Any]]:
    """From a log's messages of `KINDS`. Latency runs from the end of the word or sign to fusion's verdict."""
    onsets: dict[MessageId, int] = {}
    verdicts = []
    for envelope, message in letters:
        if isinstance(message, Verdict):
            verdicts.append((envelope, message))
        else:
            onsets[envelope.id] = message.onset_ns if isinstance(message, Evidence) else envelope.sensed_ns
    for envelope, verdict in verdicts:
        onset_ns = min(
            (onsets[cause] for cause in envelope.causes if cause in onsets), default=envelope.sensed_ns
        )
        times_ns = onset_ns, envelope.sensed_ns, envelope.sent_ns, envelope.sent_ns - envelope.sensed_ns
        values = (
            "+".join(verdict.weights),
            *(round(time_ns / SECOND_NS, 3) for time_ns in times_ns),
            verdict.outcome,
            describe_all(verdict.commands) or " or ".join(map(describe_all, verdict.choices)),
            verdict.reason.es,
            verdict.probability,
        )
        yield dict(zip(COLUMNS, values, strict=True))
