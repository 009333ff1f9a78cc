"""What every system is asked to do, and how it is timed.

A message's first two 64-bit words are the time just before it was handed to the system, and its case. The
receiver reads the clock once it has a numpy view of the message.
"""

import json
import random
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

SIZES = {
    "64 B": 64,
    "4 KB": 4096,
    "VGA": 640 * 480 * 3,
    "1080p": 1920 * 1080 * 3,
    "in place": 1920 * 1080 * 3,
}
PERIODIC = {"64 B": 50, "4 KB": 50, "VGA": 30}
"""Sizes that are also sent at a robot's steady rates, in Hz. The rest come 1 to 4 ms apart, at random."""

IN_PLACE = len(SIZES) - 1
RATES_HZ = dict(enumerate(PERIODIC.values(), len(SIZES)))
SIZES |= {f"{name} {rate_hz} Hz": SIZES[name] for name, rate_hz in PERIODIC.items()}
CPU_CASE = min(RATES_HZ)
BURST, END = len(SIZES), len(SIZES) + 1
WARM_UP, SAMPLES, BURST_MESSAGES = 40, 200, 20_000
SETTLE_S = 1.0

ARRAYS = [np.ones(size, np.uint8) for size in (*SIZES.values(), 64, 64)]
_WORDS = [array[:16].view(np.int64) for array in ARRAYS]


def schedule() -> Iterator[tuple[float, int]]:
    """Each time in seconds from the start, and the case to send then."""
    rng, time_s = random.Random(0), SETTLE_S
    for case in range(len(SIZES)):
        time_s += 0.5  # For a system that has fallen behind.
        for _ in range(WARM_UP + SAMPLES):
            time_s += 1 / RATES_HZ[case] if case in RATES_HZ else rng.uniform(0.001, 0.004)
            yield time_s, case
    yield time_s + 0.2, BURST
    yield time_s + 0.2 + SETTLE_S, END


def stamped(case: int) -> np.ndarray:
    """The case's ready array, stamped now."""
    words = _WORDS[case]
    words[1] = case
    words[0] = time.monotonic_ns()
    return ARRAYS[case]


def perform(
    case: int, send: Callable[[np.ndarray], object], in_place: Callable[[int, bytes], object] | None
) -> None:
    """`in_place` borrows a buffer of the given size, writes only the stamp into it, and sends it."""
    if case == IN_PLACE:
        if in_place:
            in_place(len(ARRAYS[case]), stamped(case)[:16].tobytes())
        return
    for _ in range(BURST_MESSAGES if case == BURST else 1):
        send(stamped(case))


def send_all(
    send: Callable[[np.ndarray], object], in_place: Callable[[int, bytes], object] | None = None
) -> None:
    began_s = time.monotonic()
    for time_s, case in schedule():
        time.sleep(max(0, began_s + time_s - time.monotonic()))
        perform(case, send, in_place)


class Tally:
    def __init__(self, result: str) -> None:
        self.finished = False
        self._result = Path(result)
        self._times: list[list[tuple[int, int]]] = [[] for _ in ARRAYS]
        self._cpu_s: list[float] = []

    def take(self, view: np.ndarray) -> None:
        now_ns = time.monotonic_ns()
        sent_ns, case = view[:16].view(np.int64).tolist()
        self._times[case].append((sent_ns, now_ns))
        if case == CPU_CASE and len(self._times[case]) in (WARM_UP, WARM_UP + SAMPLES):
            self._cpu_s.append(time.process_time())
        if case == END:
            self._write()
            self.finished = True

    def _write(self) -> None:
        figures = {
            name: statistics.median(got - sent for sent, got in times[WARM_UP:]) / 1000
            for name, times in zip(SIZES, self._times, strict=False)
            if times
        }
        figures["reader's CPU %"] = 100 * (self._cpu_s[1] - self._cpu_s[0]) * RATES_HZ[CPU_CASE] / SAMPLES
        burst = self._times[BURST]
        figures["messages/s"] = len(burst) * 1e9 / (burst[-1][1] - burst[0][0])
        figures["lost"] = BURST_MESSAGES - len(burst)
        self._result.write_text(json.dumps(figures))
