"""What fusion knows of each recogniser: whether it is at work, over or lost."""

from typing import NamedTuple

from schemas.command import Channel
from schemas.evidence import ChannelState
from schemas.media import Streams
from schemas.message import Envelope, to_ns
from schemas.stop import RECOGNISER_SILENCE_S, WORKING_SILENCE_S, is_too_old

RESTART_NS = to_ns(0.2)  # A restarted recogniser counts as lost for this long, so that decision sees it.


class _Report(NamedTuple):
    state: str
    at_ns: int
    incarnation: int
    lost_until_ns: int
    is_behind: bool = False
    """It was about such old sound or pictures that a stop given now would come too late."""


class Channels:
    """Follows the recognisers' heartbeats and capture's streams."""

    def __init__(self) -> None:
        self.streams: Streams | None = None
        self._reports: dict[tuple[Channel, str], _Report] = {}
        """By channel and port, as speech has both a recogniser and a spotter."""

    def report(self, message: ChannelState, envelope: Envelope, now_ns: int) -> None:
        key, incarnation = (message.channel, envelope.port), envelope.incarnation
        old = self._reports.get(key) or _Report("", now_ns, incarnation, 0)
        lost_until_ns = old.lost_until_ns if incarnation == old.incarnation else now_ns + RESTART_NS
        is_behind = message.state in ("idle", "pending") and is_too_old(envelope.sensed_ns, now_ns)
        self._reports[key] = _Report(message.state, now_ns, incarnation, lost_until_ns, is_behind)

    def lost(self, now_ns: int) -> tuple[Channel, ...]:
        """Those by which the operator could no longer say stop."""
        lost = set()
        for (channel, _), report in self._reports.items():
            allowed_ns = to_ns(WORKING_SILENCE_S if report.state == "pending" else RECOGNISER_SILENCE_S)
            silent = report.state not in ("loading", "ended") and now_ns - report.at_ns > allowed_ns
            if silent or report.is_behind or report.state == "lost" or now_ns < report.lost_until_ns:
                lost.add(channel)
        return tuple(sorted(lost | {channel for channel, state in self._streams() if state == "lost"}))

    def pending(self, now_ns: int) -> set[Channel]:
        """Those on which an utterance or sign has begun."""
        at_work = {channel for (channel, _), report in self._reports.items() if report.state == "pending"}
        return at_work - set(self.lost(now_ns))

    def over(self) -> bool:
        """Whether no more evidence can come."""
        states = [state for _, state in self._streams()] + [each.state for each in self._reports.values()]
        return self.streams is not None and set(states) <= {"ended", "lost", "spotting"}

    def _streams(self) -> list[tuple[Channel, str]]:
        if not self.streams:
            return []
        return [("speech", self.streams.audio), ("signs", self.streams.video), ("text", self.streams.text)]
