"""The one notice on the page, which answers the last form that was used."""

from typing import Literal, NamedTuple

from schemas.message import to_ns
from schemas.operator import Taken
from schemas.phrase import Phrase

DONE_NS = to_ns(10.0)  # Good news goes by itself. A problem stays until it is dismissed.
WORKING = Phrase("un momento…", "one moment…")


class Notice(NamedTuple):
    """Words for the person, and how they are to be shown."""

    kind: Literal["working", "done", "problem"]
    phrase: Phrase
    accepted: str = ""
    """The text that its field need no longer keep."""


class Notices:
    """`shown` is the notice, if there is one."""

    def __init__(self) -> None:
        self.shown: Notice | None = None
        self._awaited: dict[str, Notice] = {}  # By the label of a request, the notice of its success.
        self._timed: tuple[Notice | None, int] = None, 0

    def done(self, phrase: Phrase, accepted: str = "") -> None:
        """An empty `phrase` changes nothing."""
        if phrase:
            self.shown = Notice("done", phrase, accepted)

    def problem(self, phrase: Phrase) -> None:
        self.shown = Notice("problem", phrase)

    def wait_for(self, label: str, success: Phrase, accepted: str = "", meanwhile: Phrase = WORKING) -> None:
        """For the `Taken` with this label."""
        self._awaited[label], self.shown = Notice("done", success, accepted), Notice("working", meanwhile)

    def take(self, taken: Taken) -> None:
        if success := self._awaited.pop(taken.label, None):
            self.shown = Notice("problem", taken.problem) if taken.problem else success

    def expire(self, now_ns: int) -> bool:
        """Call it often. Returns whether the notice has just gone."""
        if self.shown is not self._timed[0]:
            self._timed = self.shown, now_ns
        if is_over := bool(self.shown and self.shown.kind == "done" and now_ns - self._timed[1] > DONE_NS):
            self.shown = None
        return is_over
