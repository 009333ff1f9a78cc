"""What a replay shows while its actors catch up with `--from`."""

import contextlib
import sys
import threading
from collections.abc import Callable, Iterator

from tqdm import tqdm

from graph.launch.reporter import Reporter
from graph.logs.reader import Log, Span
from graph.plan import Plan
from schemas.errors import InputError
from schemas.message import SECOND_NS

QUIET_S = 1.0  # A shorter wait needs no explaining.
PIPE_INTERVAL_S = 10.0  # Between updates where they cannot overwrite each other.


class ProgressReporter(Reporter):
    """Until the run reaches `wait_ns`, it also shows a progress bar on standard error, and the `reason`."""

    def __init__(
        self,
        plan: Plan,
        say: Callable[[str], None],
        speed: float | None,
        from_ns: int,
        wait_ns: int,
        reason: str,
    ) -> None:
        super().__init__(plan, say, speed, from_ns)
        self._wait_ns, self._reason = wait_ns, reason
        self._bar = tqdm(
            total=wait_ns / SECOND_NS,
            bar_format="Re-executed {n:.0f} of {total:.0f} s |{bar}| {remaining} left",
            mininterval=0.2 if sys.stderr.isatty() else PIPE_INTERVAL_S,
            delay=QUIET_S,
            leave=False,
        )

    def show(self, until_ns: int) -> None:
        if until_ns >= self._wait_ns:
            self._bar.close()
        else:
            if self._reason and self._bar.format_dict["elapsed"] > QUIET_S:
                tqdm.write(self._reason, file=sys.stderr)
                self._reason = ""
            self._bar.update(max(0, until_ns / SECOND_NS - self._bar.n))
        super().show(until_ns)


@contextlib.contextmanager
def showing_recorded(
    log: Log, plan: Plan, say: Callable[[str], None], span_ns: Span, speed: float | None
) -> Iterator[None]:
    """Says the lines that the run said in `span_ns`. With a `speed`, it goes on doing so meanwhile."""

    def say_above_the_bar(line: str) -> None:
        with tqdm.external_write_mode():
            say(line)

    def show() -> None:
        reporter = Reporter(plan, say_above_the_bar, speed, span_ns[0])
        reporter.pace(span_ns[0])
        with contextlib.suppress(InputError):  # The replay itself reports a message that cannot be read.
            for record in log.in_order(plan.show, (span_ns[0], span_ns[1] - 1)):
                reporter.show(record[1])
                reporter.see(*record)
        reporter.show(span_ns[1])
        reporter.pace(min(span_ns[1], log.end_ns))

    thread = threading.Thread(target=show, daemon=True)
    thread.start()
    if not speed:
        thread.join()
    yield
    thread.join()
