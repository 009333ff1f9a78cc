"""Whether an input that safety depends on is still alive."""

from schemas.message import Envelope, to_ns

STALE_NS = to_ns(0.15)


class Vital:
    """An input is stale while it has been silent too long, and once more after that or a restart.

    Before its first message it is not stale: the run is starting.
    """

    def __init__(self) -> None:
        self.last: Envelope | None = None
        self._heard_ns = 0
        self._lapsed = False

    def hear(self, envelope: Envelope, now_ns: int) -> None:
        if self._silent(now_ns) or (self.last and envelope.incarnation != self.last.incarnation):
            self._lapsed = True
        self.last, self._heard_ns = envelope, now_ns

    def check_stale(self, now_ns: int) -> bool:
        lapsed, self._lapsed = self._lapsed, False
        return lapsed or self._silent(now_ns)

    def _silent(self, now_ns: int) -> bool:
        return self.last is not None and now_ns - self._heard_ns > STALE_NS
