"""The steps of one order, and how far through them the robot is."""

from collections.abc import Sequence

from schemas.command import Command
from schemas.phrase import Phrase


class Chain:
    """`begun` counts the steps that have started."""

    def __init__(self, steps: Sequence[Command] = ()) -> None:
        self.steps, self.begun = tuple(steps), 0

    @property
    def waiting(self) -> tuple[Command, ...]:
        return self.steps[self.begun :]

    def begin_next(self) -> Command:
        self.begun += 1
        return self.steps[self.begun - 1]

    def agrees_with(self, steps: Sequence[Command]) -> bool:
        """Whether `steps` can be a later reading of the same order, with other slots or more steps."""
        pairs = zip(self.steps, steps, strict=False)
        return bool(self.steps) and all(old.action == new.action for old, new in pairs)


def describe(steps: Sequence[Command]) -> str:
    return ", ".join(step.describe() for step in steps)


def with_dropped(reason: Phrase, dropped: Sequence[Command]) -> Phrase:
    """`reason`, followed by the steps that will never run."""
    if not dropped:
        return reason
    es = "se descartó el paso siguiente" if len(dropped) == 1 else f"se descartaron {len(dropped)} pasos más"
    en = f"dropped: {describe(dropped)}"
    return Phrase(f"{reason.es}; {es}", f"{reason.en}; {en}") if reason else Phrase(es, en)
