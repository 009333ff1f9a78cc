"""The head camera, with its noise."""

from collections.abc import Sequence
from functools import partial

import cv2
import numpy as np

from schemas.description import Camera
from sim import frames
from sim.renderer import Renderer

NOISE_LEVELS = 3.0  # Of 255.


def render_view(
    renderer: Renderer, camera: Camera, ride_height_m: float, head: Sequence[float]
) -> np.ndarray:
    """RGB pixels, seen from a root link at this position and quaternion."""
    eye = frames.placed(head, (0, 0, camera.height_m - ride_height_m))
    return renderer.render((*eye, *head[3:]), (camera.width_px, camera.height_px), camera.field_deg)


class HeadCamera:
    """It is fixed to a link that rests `ride_height_m` over the floor."""

    def __init__(
        self, camera: Camera, ride_height_m: float, renderer: Renderer, rng: np.random.Generator
    ) -> None:
        self._render, self._rng = partial(render_view, renderer, camera, ride_height_m), rng
        self._clean = np.zeros((camera.height_px, camera.width_px, 3), np.uint8)
        self._values = 3 * camera.width_px * camera.height_px
        # Each frame takes a window of this, as drawing afresh would cost as much as rendering it.
        noise = rng.normal(0, NOISE_LEVELS, 2 * self._values).round()
        self._noise = np.maximum([noise, -noise], 0).astype(np.uint8)

    def capture(self, head: Sequence[float]) -> np.ndarray:
        self._clean = self._render(head)
        return self.repeat()

    def repeat(self) -> np.ndarray:
        """The last view, with fresh noise."""
        clean = self._clean
        start = self._rng.integers(self._values)
        brighter, darker = self._noise[:, start : start + self._values].reshape(2, *clean.shape)
        return cv2.subtract(cv2.add(clean, brighter), darker)
