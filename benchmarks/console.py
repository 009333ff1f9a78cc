"""The console's costs, and the whole way from a word or sign to the legs. All on Ray and the wall clock."""

import argparse
import contextlib
import io
import json
import re
import signal
import subprocess
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import PIL.Image
import psutil
from playwright.sync_api import Page, sync_playwright
from websockets.sync.client import connect

from benchmarks import browser
from benchmarks.runtime import MILPIES, report
from benchmarks.speech import speech_end_s
from benchmarks.walking import MOVING_RAD, SETTLED_M
from graph.logs.reader import Log
from schemas.media import CHUNK_NS
from schemas.message import SECOND_NS

WATCHED = f"""
version: 1
extends: robot
actors: {{body: {{one_of: {{sim: {{use: "{Path(__file__).with_name("watched_body.py")}:WatchedBody"}}}}}}}}
"""
LOADING_S, TURN_S, SIGN_S = 10.0, 3.0, 1.5
CLIP_CHUNKS, PAUSE_CHUNKS = 100, 25  # Each clip lasts 2 s, and digital silence lies between them.
WINDOW_S = 10.0


@contextlib.contextmanager
def serving(*arguments: object) -> Iterator[tuple[psutil.Popen, str]]:
    with psutil.Popen([*MILPIES, *map(str, arguments)], stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, next(found[0] for line in process.stdout if (found := re.search(r"http\S+", line)))
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()


@contextlib.contextmanager
def page_at(address: str, *flags: str) -> Iterator[Page]:
    """With no graphics card, drawing the 3D view would take a core. So it is sent, and not drawn."""
    import viser

    viewer = address.replace("http", "ws") + "viewer"
    with sync_playwright() as playwright, contextlib.closing(browser.launch(playwright, *flags)) as chromium:
        page = chromium.new_page()
        page.goto(f"{address}?3d=off")
        page.wait_for_selector("#typed")
        with connect(
            viewer, subprotocols=[f"viser-v{viser.__version__}"], max_size=None, proxy=None
        ) as scene:
            threading.Thread(target=lambda: sum(1 for _ in scene), daemon=True).start()
            yield page


def process_of(actor: str, run: psutil.Popen) -> psutil.Process:
    top = subprocess.run([*MILPIES, "top", f"--pid={run.pid}", "--count=1", "--json"], capture_output=True)
    return psutil.Process(json.loads(top.stdout)[actor]["pid"])


def load(data: Path) -> dict[str, Any]:
    """Updates a second, and the console's share of a core, while the robot explores."""
    figures: dict[str, Any] = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        serving("robot", "--say", "explora", "--stay") as (run, address),
    ):
        console = process_of("console", run)
        figures["no page"] = {"cpu_percent": console.cpu_percent(WINDOW_S)}
        film = browser.webcam(Path(folder), [(photo(data, "E"), 1)])
        began = time.monotonic()
        with page_at(address, film) as page:
            figures["chromium's start to a first page"] = {"s": time.monotonic() - began}
            page.evaluate("""() => {
                const send = WebSocket.prototype.send;
                WebSocket.prototype.send = function (data) {
                    window.updates += 1;
                    send.call(this, data);
                };
            }""")
            for view, buttons in (
                ("nervous system", ["[data-tab=nerves]"]),
                ("operator", ["[data-tab=operate]"]),
                ("operator, webcam and microphone on", ["[data-sense=signs]", "[data-sense=speech]"]),
            ):
                for button in buttons:
                    page.click(button)
                page.wait_for_timeout(4000)
                page.evaluate("window.updates = 0")
                cpu_percent = console.cpu_percent(WINDOW_S)
                figures[view] = {"cpu_percent": cpu_percent, "hz": page.evaluate("window.updates") / WINDOW_S}
    return figures


def reactions(data: Path) -> dict[str, Any]:
    """Milliseconds from a word's end or a sign's first picture, as they reach the browser, to the legs."""
    clips = [clip for pair in zip(*order_and_stop_clips(data), strict=False) for clip in pair]
    signs = [shot for letter in "AB" for shot in ((photo(data, letter), SIGN_S), (None, TURN_S - SIGN_S))]
    half_s = TURN_S * len(clips)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "graph.yaml").write_text(WATCHED)
        flags = (
            browser.microphone(
                folder, [(None, LOADING_S), *((c, TURN_S) for c in clips), (None, 2 * half_s)]
            ),
            browser.webcam(folder, [(None, LOADING_S + half_s + 1), *signs * (len(clips) // 2), (None, 9)]),
        )
        recording = "--record", folder / "run.mcap", "--record-media"
        with (
            serving(folder / "graph.yaml", "--world", "empty", *recording) as (_, address),
            page_at(address, *flags) as page,
        ):
            page.click("[data-sense=speech]")
            page.click("[data-sense=signs]")
            page.wait_for_timeout(1000 * (LOADING_S + 2 * half_s + 3))
        delays = _delays(Log(folder / "run.mcap"))
    return {
        name: {"of": len(clips) // 2, "median_ms": np.median(ms), "each_ms": sorted(map(round, ms))}
        for name, ms in delays.items()
    }


def order_and_stop_clips(data: Path) -> list[list[Path]]:
    """The test speaker's clips of "avanza", and those of "alto"."""
    return [sorted((data / "speech/words_mx" / word).glob("test_*")) for word in ("avanza", "alto")]


def photo(data: Path, letter: str) -> Path:
    return next((data / "signs/lsm_tec" / letter).glob("*.jpg"))


def words_in(log: Log) -> list[tuple[float, float]]:
    """When each clip began to arrive, and when its word had."""
    chunks = [
        (e.sensed_ns / SECOND_NS, np.frombuffer(a.pcm, "<i2")) for e, a in log.messages(["capture.audio"])
    ]
    sounding = np.flatnonzero([samples.any() for _, samples in chunks])
    words = []
    for first in sounding[np.diff(sounding, prepend=-PAUSE_CHUNKS) >= PAUSE_CHUNKS]:
        times_s, clip = zip(*chunks[first : first + CLIP_CHUNKS], strict=True)
        last = int(speech_end_s(np.concatenate(clip).astype(float)) * SECOND_NS // CHUNK_NS)
        words.append((times_s[0], times_s[min(last, len(times_s) - 1)]))
    return words


def _delays(log: Log) -> dict[str, list[float]]:
    postures = [(e.sent_ns, *p["centre_m"], *p["angles_rad"]) for e, p in log.messages(["body.posture"])]
    times, centres, angles = np.split(np.array(postures), [1, 3], axis=1)
    times = times[:, 0] / SECOND_NS
    words = words_in(log)
    hands = [
        (e.sensed_ns / SECOND_NS, np.std(PIL.Image.open(io.BytesIO(frame.encoded)).reduce(16)) > 5)
        for e, frame in log.messages(["capture.frames"])
    ]
    delays = defaultdict(list)
    for envelope, order in log.messages(["fusion.orders"]):
        if order.cause:  # The stop for the page's closing.
            continue
        ordered_s, action, (channel,) = envelope.sent_ns / SECOND_NS, order.commands[0].action, order.channels
        if channel == "speech":
            from_s = max(word for word in words if word[0] < ordered_s)[1]
        else:
            wall_s = max(t for t, hand in hands if t < ordered_s and not hand)
            from_s = min(t for t, _ in hands if t > wall_s)
        span = (times > from_s - 0.1) & (times < ordered_s + 1.5)
        if action == "forward":
            moved = times[span][abs(angles[span] - angles[span][0]).max(axis=1) > MOVING_RAD][:1]
        else:  # The tick after the last one away from where it came to rest.
            moved = times[span][1:][np.hypot(*(centres[span] - centres[span][-1]).T)[:-1] > SETTLED_M][-1:]
        delays[f"{channel}: {action}"] += (1000 * (moved - from_s)).tolist()
    return delays


def main() -> None:
    parts = {part.__name__: part for part in (load, reactions)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of recordings")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    args = parser.parse_args()
    for name in args.only:
        report(name, parts[name](args.data))


if __name__ == "__main__":
    main()
