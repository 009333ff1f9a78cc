"""How busy the computer is, and, by asking the run's driver as `top` does, how each actor is doing."""

import threading
import time
from collections import deque
from typing import NamedTuple

import psutil

from actors.console import words
from actors.console.view_state import Load, ViewState
from graph import running
from graph.plan import Plan

PERIOD_S = 1.0  # Between two measurements, as in `milpies top`.
RETRY_S = 0.1  # Between tries to reach a run that is still starting.
BUSY_PERCENT, CALM_PERCENT, LOAD_SAMPLES = 95, 85, 3  # Of all cores, in so many periods in a row.


class LoadMeter:
    """Tells a computer whose cores are all taken from one that has time to spare."""

    def __init__(self) -> None:
        self._load: Load = "unknown"
        self._percents: deque[float] = deque(maxlen=LOAD_SAMPLES)
        self._measured_s: float | None = None

    def measure(self) -> Load:
        """Call it from one thread, at least every `PERIOD_S`."""
        if self._measured_s is None or time.monotonic() - self._measured_s >= PERIOD_S:
            percent = psutil.cpu_percent()  # Since this thread's last call.
            if self._measured_s is not None:
                self._percents.append(percent)
                if len(self._percents) == LOAD_SAMPLES and min(self._percents) >= BUSY_PERCENT:
                    self._load = "busy"
                elif (max(self._percents) if self._load == "busy" else percent) < CALM_PERCENT:
                    self._load = "calm"
            self._measured_s = time.monotonic()
        return self._load


class RunStatus(NamedTuple):
    """What the page shows of the run itself. `rates` is by actor."""

    plan: Plan
    recording: bool = False
    rates: dict[str, running.Rates] | None = None

    @property
    def with_media(self) -> bool:
        return not any(port.withheld for port in self.plan.ports.values())

    @property
    def wired(self) -> set[str]:
        """The console's outputs that an actor reads."""
        return {edge.port.partition(".")[2] for edge in self.plan.edges if edge.sender in self.plan.pages()}


class HealthMonitor(threading.Thread):
    """Finds the run whose console has `address`, and pins its status every `PERIOD_S`."""

    def __init__(self, address: str, state: ViewState) -> None:
        super().__init__(daemon=True)
        self._address, self._state = address, state
        self._closing = threading.Event()

    def run(self) -> None:
        while not (monitor := self._find()):
            if self._closing.wait(RETRY_S):
                return
        self._state.pin("Run", RunStatus(monitor.plan, monitor.recording))
        monitor.measure()
        load, down = LoadMeter(), set[str]()
        load.measure()
        while not self._closing.wait(PERIOD_S) and (rates := monitor.measure()):
            self._state.pin("Run", RunStatus(monitor.plan, monitor.recording, rates))
            self._state.set_load(load.measure())
            before, down = down, {name for name, each in rates.items() if not each.pid}
            for name in sorted(down - before):
                self._state.note_incident(words.not_answering(name))

    def close(self) -> None:
        self._closing.set()

    def _find(self) -> running.Monitor | None:
        for monitor in running.monitors():
            if any(actor.address == self._address for actor in monitor.plan.actors.values()):
                return monitor
        return None
