"""Spoken orders and stops, through the console's microphone, on a busy computer with users' defaults."""

import argparse
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import browser
from benchmarks.busy_console import busy
from benchmarks.console import order_and_stop_clips, page_at, process_of, serving, words_in
from benchmarks.runtime import report
from graph.logs.reader import Log
from schemas.evidence import STOP
from schemas.message import SECOND_NS, Envelope

LOADING_S, ENDING_S = 25.0, 25.0  # Silence while the model loads, and while a late recogniser catches up.
STARVED_NICENESS = 5  # A third of the share that each busy process gets.

Turn = tuple[tuple[float, float], float]  # When a word began and ended, and when the next began.


def session(data: Path, pairs: int, turn_s: float, apart: bool, starve: bool) -> dict[str, Any]:
    """Says "avanza" and "alto" by turns, one every `turn_s`, with the webcam on a bare wall."""
    words = order_and_stop_clips(data)
    clips = [takes[pair % len(takes)] for pair in range(pairs) for takes in words]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        flags = (
            browser.microphone(
                folder, [(None, LOADING_S), *((c, turn_s) for c in clips), (None, 2 * ENDING_S)]
            ),
            browser.webcam(folder, [(None, 1)]),
        )
        recording = "--record", folder / "run.mcap", "--record-media"
        with (
            serving("robot", "--world", "empty", *recording) as (run, address),
            page_at(address, *flags) as page,
        ):
            page.click("[data-sense=signs]")
            page.click("[data-sense=speech]")
            page.get_by_text("te está escuchando").wait_for()
            if starve:
                for thread in process_of("speech", run).threads():  # Linux keeps a priority for each.
                    os.setpriority(os.PRIO_PROCESS, thread.id, STARVED_NICENESS)
            with busy(apart):
                page.wait_for_timeout(1000 * (LOADING_S + turn_s * len(clips) + ENDING_S))
        return _figures(Log(folder / "run.mcap"), len(clips))


def _figures(log: Log, clips: int) -> dict[str, Any]:
    """Each delay is from the word's end, as the browser got it."""
    words = words_in(log)
    if len(words) != clips:
        raise SystemExit(f"{len(words)} clips reached the run, of {clips}, so they cannot be told apart.")
    orders = [(each, order.commands) for each, order in log.messages(["fusion.orders"]) if not order.cause]
    forwards = [each for each, commands in orders if commands[0].action == "forward"]
    stops = [each for each, commands in orders if commands == STOP]
    transcribed = [each for each, heard in log.messages(["speech.evidence"]) if heard.says_stop]
    lost = [(each.sent_ns, "speech" in presence.lost) for each, presence in log.messages(["fusion.presence"])]
    lost_s = [ns / SECOND_NS for ns, is_lost in lost if is_lost]
    turns = list(zip(words, [*(start_s for start_s, _ in words[1:]), np.inf], strict=True))
    return {
        "avanza: ordered": _delays(turns[::2], forwards),
        "alto: ordered": _delays(turns[1::2], stops),
        "alto: transcribed": _delays(turns[1::2], transcribed),
        "alto: transcribed, or speech lost": _delays(turns[1::2], transcribed, lost_s),
        "speech": {"share_of_time_lost": len(lost_s) / len(lost)},
    }


def _delays(turns: list[Turn], answers: list[Envelope], lost_s: Sequence[float] = ()) -> dict[str, float]:
    """From each word's end to the first answer to it, or to the first of `lost_s` if that is sooner."""
    delays_s = []
    for (start_s, end_s), next_s in turns:
        sent_s = [
            each.sent_ns / SECOND_NS for each in answers if start_s <= each.sensed_ns / SECOND_NS < next_s
        ]
        if times_s := sent_s + [each for each in lost_s if each >= end_s]:
            delays_s.append(min(times_s) - end_s)
    return {
        "count": len(delays_s),
        "of": len(turns),
        "median_s": np.median(delays_s or [np.nan]),
        "worst_s": max(delays_s, default=np.nan),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of recordings")
    parser.add_argument("--pairs", type=int, default=24, help="of an order and a stop")
    parser.add_argument("--turn", type=float, default=5, help="the seconds from one word to the next")
    parser.add_argument("--apart", action="store_true", help="each busy process in a session of its own")
    parser.add_argument("--starve", action="store_true", help="lower the recogniser's priority")
    args = parser.parse_args()
    report("busy speech", session(args.data, args.pairs, args.turn, args.apart, args.starve))


if __name__ == "__main__":
    main()
