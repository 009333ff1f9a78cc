"""The pinhole model of a level camera."""

import math
from typing import NamedTuple

from schemas.description import Camera

WORKING_WIDTH_PX = 160  # Every picture is scaled to this width. All sizes in pixels in this folder assume it.


class Lens(NamedTuple):
    """In pixels of a picture of one size."""

    focal_px: float
    centre_x: float
    horizon_y: float

    @classmethod
    def of(cls, camera: Camera, shape: tuple[int, ...]) -> "Lens":
        return cls(camera.focal_px(shape[1]), shape[1] / 2, shape[0] / 2)

    def bearing_rad(self, x: float) -> float:
        """Positive to the left."""
        return math.atan2(self.centre_x - x, self.focal_px)
