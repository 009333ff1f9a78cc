"""Makes the manual's pictures and its animation: python -m scripts.pictures

The hand in the picture is a scripted average pose, so no person is shown.
"""

import contextlib
import io
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import PIL.Image
from playwright.sync_api import Page, sync_playwright

import graph
from benchmarks import browser
from benchmarks.console import MILPIES, serving

DOCS = Path(__file__).parent.parent / "docs"
ERRAND, SEED = "lleva el vaso a la cocina", 3000
FRAMES, FRAME_MS, LAST_MS = 70, 140, 2000
ANIMATION_WIDTH_PX = 560
DRAWING_MS = 1500  # For the 3D view, with no graphics card.
PATIENCE_MS = 120_000


@contextlib.contextmanager
def console(height_px: int, *arguments: object) -> Iterator[Page]:
    with (
        serving(*arguments) as (_, address),
        sync_playwright() as playwright,
        contextlib.closing(browser.launch(playwright)) as chromium,
    ):
        page = chromium.new_page(viewport={"width": 1366, "height": height_px})
        page.goto(f"{address}?3d=off")
        page.wait_for_selector("#plan svg")
        yield page


def picture() -> None:
    poses = ",".join(f"E@{second}" for second in range(4, 60, 2))
    with console(768, "robot", "--local", "--stay", "--set", f"capture.poses=[{poses}]") as page:
        page.wait_for_selector("#doing :text('explorar')")
        page.wait_for_timeout(12_000)
        page.screenshot(path=DOCS / "console.png")


def teaching() -> None:
    with console(768, "robot", "--local", "--stay") as page:
        page.get_by_text("Enseñar", exact=True).click()
        page.locator("form[data-do=word] input").fill("da media vuelta")
        page.wait_for_timeout(DRAWING_MS)
        page.screenshot(path=DOCS / "teach.png")


def snapshot() -> None:
    options = {"say": [ERRAND], "snapshot": DOCS / "millipede.png"}
    graph.run("robot", options=options, fast=True, local=True, overwrite=True)


def footfalls(folder: Path) -> None:
    log = folder / "gait.mcap"
    graph.run("gait", duration_s=4, fast=True, local=True, record=log)
    subprocess.run([*MILPIES, "log", "plot", log.name], cwd=folder, check=True)
    PIL.Image.open(log.with_suffix(".png")).convert("RGB").quantize(64).save(DOCS / "footfalls.png")


def animation(folder: Path) -> None:
    """From a replay, so that the pace of this computer does not show."""
    log = folder / "errand.mcap"
    summary = graph.run("robot", options={"say": [ERRAND]}, seed=SEED, fast=True, local=True, record=log)
    if not summary["delivered"]:
        raise SystemExit("The errand failed.")
    frames = []
    with console(600, "replay", log, "--stay") as page:
        page.wait_for_selector("#moments button")
        page.locator("#position").fill("0")
        page.wait_for_selector("#load[data-load=calm]", state="attached", timeout=PATIENCE_MS)
        page.click("[data-world=viewer]")
        page.wait_for_timeout(10 * DRAWING_MS)
        for share in np.linspace(0.01, 1, FRAMES):
            page.locator("#position").fill(f"{round(share / 0.002) * 0.002:g}")
            page.wait_for_timeout(DRAWING_MS)
            page.wait_for_selector("#load[data-load=calm]", state="attached", timeout=PATIENCE_MS)
            if not page.is_visible("#viewer"):
                raise SystemExit("The page has shed its 3D view. Try again on a quiet computer.")
            robot, timeline = (page.locator(each).bounding_box() for each in (".robot", ".timeline"))
            assert robot and timeline
            shot = page.screenshot(clip={**robot, "height": timeline["y"] - robot["y"]})
            frames.append(PIL.Image.open(io.BytesIO(shot)).convert("RGB"))
    size = ANIMATION_WIDTH_PX, round(frames[0].height * ANIMATION_WIDTH_PX / frames[0].width)
    first, *rest = (frame.resize(size, PIL.Image.Resampling.LANCZOS) for frame in frames)
    durations = [FRAME_MS] * (FRAMES - 1) + [LAST_MS]
    first.save(
        DOCS / "errand.webp", quality=70, save_all=True, append_images=rest, duration=durations, loop=0
    )


if __name__ == "__main__":
    picture()
    teaching()
    snapshot()
    with tempfile.TemporaryDirectory() as temporary:
        footfalls(Path(temporary))
        animation(Path(temporary))
