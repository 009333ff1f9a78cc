"""A session at the console on a busy computer, with users' defaults, and webcam, microphone and 3D on."""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks import browser
from benchmarks.console import photo, serving
from benchmarks.runtime import report
from graph.logs.reader import Log
from schemas.evidence import STOP
from schemas.message import SECOND_NS

BUSY_PROCESSES = 8
WALL_S, SIGN_S = 5.0, 3.0  # The webcam shows a bare wall and the letter B by turns.
TALK_S = 13.0  # The microphone hears a sentence that is no order this often, so that speech has work too.
PAUSE_MS = 2500  # An order that comes with a stop, or within a second of it, loses to the stop.
PATIENCE_MS = 120_000
ORDER = "explora"

# It notes, by the picture alone, when a hand comes and goes; and each loss of the connection.
WATCH = """() => {
    Object.assign(window, {shown: [], isShown: false, losses: 0});
    const context = new OffscreenCanvas(8, 6).getContext("2d", {willReadFrequently: true});
    setInterval(() => {
        context.drawImage(document.querySelector("#video"), 0, 0, 8, 6);
        const reds = context.getImageData(0, 0, 8, 6).data.filter((_, index) => index % 4 === 0);
        const hasHand = Math.max(...reds) > 180;
        if (hasHand && !isShown) shown.push(Date.now());
        isShown = hasHand;
    }, 100);
    new MutationObserver(() => (losses += document.body.dataset.link === "lost"))
        .observe(document.body, {attributeFilter: ["data-link"]});
}"""

# With no graphics card the page may shed its 3D view as that loads, and is then asked for it again.
SHOW_3D = """() => {
    document.querySelector("[data-world=viewer]").click();
    return Boolean(document.querySelector("#viewer").contentDocument.querySelector("canvas"));
}"""


@contextlib.contextmanager
def busy(apart: bool) -> Iterator[None]:
    """`apart` gives each process a terminal session of its own, to which Linux may give an equal share."""
    with contextlib.ExitStack() as stack:
        for _ in range(BUSY_PROCESSES):
            spinning = subprocess.Popen([sys.executable, "-c", "while True: pass"], start_new_session=apart)
            stack.callback(spinning.wait)
            stack.callback(spinning.kill)
        yield


def session(data: Path, seconds: float, apart: bool = False) -> dict[str, Any]:
    """Each time that the B is gone, an example is clicked. The next B must stop the robot."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        flags = (
            browser.webcam(folder, [(None, WALL_S), (photo(data, "B"), SIGN_S)]),
            browser.microphone(folder, [(min((data / "speech/talk_home").glob("*.opus")), TALK_S)]),
        )
        with (
            serving("robot", "--record", folder / "run.mcap") as (_, address),
            sync_playwright() as playwright,
            contextlib.closing(browser.launch(playwright, *flags)) as chromium,
        ):
            page = chromium.new_page(viewport={"width": 1366, "height": 768})
            page.set_default_timeout(PATIENCE_MS)
            page.goto(address)
            _switch_all_on(page)
            with busy(apart):
                figures, shown_ms = _operate(page, seconds)
        return figures | _stops(Log(folder / "run.mcap"), shown_ms)


def _switch_all_on(page: Page) -> None:
    page.click("[data-sense=signs]")
    page.click("[data-sense=speech]")
    for ready in ("te está mirando", "te está escuchando"):
        page.get_by_text(ready).wait_for()
    page.wait_for_function(SHOW_3D, polling=500)
    page.evaluate(WATCH)


def _operate(page: Page, seconds: float) -> tuple[dict[str, Any], list[float]]:
    """Also returns when each B came, in milliseconds after the click before it."""
    began_s, delays_ms = time.monotonic(), []
    page.wait_for_function("() => isShown")
    while time.monotonic() - began_s < seconds:
        page.wait_for_function("() => !isShown")
        page.wait_for_timeout(PAUSE_MS)
        page.evaluate(
            "document.addEventListener('click', () => (window.clickedMs = Date.now()), {once: true})"
        )
        page.get_by_role("button", name=ORDER, exact=True).click()
        page.wait_for_function("() => shown.at(-1) > clickedMs")
        delays_ms.append(page.evaluate("shown.at(-1) - clickedMs"))
    page.wait_for_function("() => !isShown")
    page.wait_for_timeout(PAUSE_MS)
    figures = {
        "clicks": len(delays_ms),
        "connections_lost": page.evaluate("losses"),
        "shed_3d": page.is_hidden("#viewer") and page.is_visible("#plan svg"),
        "says_busy": page.is_visible("#load"),
    }
    return figures, delays_ms


def _stops(log: Log, shown_ms: list[float]) -> dict[str, Any]:
    """A typed order is stamped with its click, which places each B on the run's clock."""
    verdicts, orders = (list(log.messages([f"fusion.{port}"])) for port in ("verdicts", "orders"))
    clicks = [each for each, _ in log.messages(["console.text"])]
    stops_ns = [
        each.sent_ns for each, order in orders if (order.commands, order.channels) == (STOP, ("signs",))
    ]
    drives = [(each.sent_ns, drive.moves) for each, drive in log.messages(["decision.drive"])]
    delays_s, walking = [], 0
    for clicked_ns, after_ms in zip((each.sensed_ns for each in clicks), shown_ms, strict=False):
        shown_ns = clicked_ns + after_ms * 1e6
        if stop_ns := next(
            (ns for ns in stops_ns if clicked_ns < ns < shown_ns + (SIGN_S + 1) * SECOND_NS), 0
        ):
            walking += any(moves for ns, moves in drives if stop_ns - SECOND_NS < ns <= stop_ns)
            still_ns = next(ns for ns, moves in drives if ns >= stop_ns and not moves)
            delays_s.append((still_ns - shown_ns) / SECOND_NS)
    endings = (status for _, status in log.messages(["decision.outcomes"]) if status.outcome == "cancelled")
    return {
        "clicks_answered": sum(any(click.id in each.causes for each, _ in verdicts) for click in clicks),
        "clicks_obeyed": sum(order.commands != STOP for _, order in orders),
        "refused_for": dict(Counter(each.reason.en for _, each in verdicts if each.outcome == "refused")),
        "stopped_by_b": len(delays_s),
        "of_which_walking": walking,
        "median_s": np.median(delays_s or [np.nan]),
        "worst_s": max(delays_s, default=np.nan),
        "halts": sum(bool(order.cause) for _, order in orders),
        "cancelled_by": dict(Counter(status.reason.en for status in endings)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of recordings")
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--apart", action="store_true", help="each busy process in a session of its own")
    args = parser.parse_args()
    report("busy", {"session": session(args.data, args.seconds, args.apart)})


if __name__ == "__main__":
    main()
