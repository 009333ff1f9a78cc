"""Saves a picture or a video of a run, with no display."""

import math
import os
from collections.abc import Collection, Generator, Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np

from graph.storage import destinations
from schemas.errors import InputError, RunError
from schemas.robots.anatomy import Chassis
from schemas.world import Truth, World
from sim import frames
from sim.renderer import Renderer
from sim.top_view import TopView

PICTURES = (".png", ".jpg", ".jpeg")
VIDEOS = (".mp4", ".mkv", ".mov")
PLAN_PX, PANEL_PX = 720, (480, 360)  # The plan and two panels make a video of 720 lines.
PORTRAIT_FIELD_DEG = 45.0
PORTRAIT_FROM_DEG = 60.0  # From the robot's heading.
PORTRAIT_SLOPE = 1.0  # It looks down at 45°.


def check_destination(path: Path) -> None:
    """Raises `InputError` unless a snapshot can be written there."""
    if path.suffix.lower() not in PICTURES + VIDEOS:
        raise InputError(f"{path}: a snapshot's name must end in one of {', '.join(PICTURES + VIDEOS)}.")
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"{path}: cannot be written. Name a file in a folder that exists and is yours.")


@contextmanager
def _saving(path: Path) -> Iterator[Path]:
    try:
        with destinations.drafting(path) as draft:
            yield draft
    except OSError as error:
        raise RunError(f"{path}: the snapshot could not be saved: {error.strerror}.") from None


def _film(path: Path, frames_per_s: int) -> Generator[None, np.ndarray | None, None]:
    """Encodes each RGB picture that it is sent, until None. After a failure it takes no more, as FFmpeg
    crashes if it is given another."""
    import av

    with _saving(path) as draft, av.open(str(draft.absolute()), "w") as video:
        stream = video.add_stream("libx264", frames_per_s, {"preset": "ultrafast", "threads": "1"})
        stream.width, stream.height = PLAN_PX + PANEL_PX[0], PLAN_PX
        while (picture := (yield)) is not None:
            video.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        video.mux(stream.encode())


class Snapshot:
    """The plan, beside the head camera's view and a close-up.

    A picture shows the run's end, and its close-up is in 3D. A video's is from above, as rendering it
    would hold up the robot.
    """

    def __init__(self, path: Path, world: World, chassis: Chassis, frames_per_s: int) -> None:
        self._path, self._chassis = path, chassis
        self._top_view = TopView(world, chassis, PLAN_PX)
        self._last: tuple[Truth, np.ndarray] | None = None
        self._video = _film(path, frames_per_s) if path.suffix.lower() in VIDEOS else None
        if self._video:
            next(self._video)

    def add(self, world: World, truth: Truth, view: np.ndarray | None, lost: Collection[str]) -> None:
        """A frame of the run. With no camera, its panel is black."""
        view = np.zeros((1, 1, 3), np.uint8) if view is None else view
        self._last = truth, view
        self._top_view.visit(world, truth, lost)
        if self._video:
            self._video.send(self._compose(truth, view, self._top_view.close_up(truth, PANEL_PX)))

    def finish(self, renderer: Renderer) -> None:
        if self._video:
            next(self._video, None)
        elif self._last:
            picture = self._compose(*self._last, self._portrait(renderer, self._last[0]))
            with _saving(self._path) as draft:
                draft.write_bytes(cv2.imencode(self._path.suffix, picture[..., ::-1])[1].tobytes())

    def _compose(self, truth: Truth, view: np.ndarray, close_up: np.ndarray) -> np.ndarray:
        view = cv2.resize(view, PANEL_PX, interpolation=cv2.INTER_NEAREST)
        return cv2.hconcat([self._top_view.draw(truth), cv2.vconcat([close_up, view])])

    def _portrait(self, renderer: Renderer, truth: Truth) -> np.ndarray:
        """From the front and above."""
        from scipy.spatial.transform import Rotation

        shapes, poses = zip(*self._top_view.parts(truth), strict=True)
        renderer.add(
            shapes, [(*pose[:3, 3], *Rotation.from_matrix(pose[:3, :3]).as_quat()) for pose in poses]
        )
        angle = math.radians(truth.pose.heading_deg + PORTRAIT_FROM_DEG)
        away = np.array([math.cos(angle), math.sin(angle), PORTRAIT_SLOPE]) * self._chassis.base.front_m * 1.9
        eye = (
            np.array([truth.pose.x_m, truth.pose.y_m, truth.frames[0][2] - self._chassis.ride_height_m / 2])
            + away
        )
        view = frames.turned(eye.tolist(), 0, math.atan(PORTRAIT_SLOPE), angle + math.pi)
        large = renderer.render(view, (2 * PANEL_PX[0], 2 * PANEL_PX[1]), PORTRAIT_FIELD_DEG)
        return cv2.resize(large, PANEL_PX, interpolation=cv2.INTER_AREA)
