"""Learns an object that a person shows to the robot's camera, on the floor before it."""

from collections.abc import Generator

import cv2
import numpy as np

from actors.perception.lens import Lens
from actors.perception.objects import cutouts, teaching
from schemas.description import DETAILED_PX, Camera
from schemas.objects import StoredObject
from schemas.phrase import Phrase

MOST_FRAMES = 10
THUMBNAIL_PX = 40, 30
MOVED_LEVELS = 20  # A thumbnail with no pixel changed by this much shows the same thing.
TOP_SHARE, SIDE_SHARE = 0.25, 0.2  # Of the picture, which are left out, as the person is there.
FURTHEST_M = 1.0

NOT_IN_VIEW = Phrase(
    "no ve un objeto entero en el piso: ponlo de 25 a 50 cm frente a la cámara, con un fondo despejado",
    "it sees no whole object on the floor: put it 25 to 50 cm before the camera, with a clear background",
)


class Showing:
    """Keeps one frame of each pose in which the object rests, and so none with a hand that is turning it."""

    def __init__(self, name: str, camera: Camera) -> None:
        cv2.setNumThreads(1)
        self._name, self._camera = name, camera
        self._frames: list[np.ndarray] = []
        self._last = self._kept = np.full((*THUMBNAIL_PX[::-1], 3), -MOVED_LEVELS)

    def observe(self, rgb: np.ndarray) -> None:
        thumbnail = cv2.resize(_ahead(rgb), THUMBNAIL_PX, interpolation=cv2.INTER_AREA).astype(int)
        is_still = abs(thumbnail - self._last).max() < MOVED_LEVELS
        is_new = abs(thumbnail - self._kept).max() >= MOVED_LEVELS
        self._last = thumbnail
        if is_still and is_new:
            self._frames, self._kept = [*self._frames, rgb.copy()][-MOST_FRAMES:], thumbnail

    def learn(self, known: StoredObject | None) -> Generator[None, None, StoredObject | Phrase]:
        """The object's foot tells how far it is, and so how tall."""
        if not self._frames:
            return NOT_IN_VIEW
        height, width = self._frames[0].shape[:2]
        lens, top = Lens.of(self._camera, (height, width)), round(TOP_SHARE * height)
        photos = [cv2.cvtColor(_ahead(rgb), cv2.COLOR_RGB2RGBA) for rgb in self._frames]
        found, heights_m = [], []
        for cutout in filter(None, cutouts.cut_out(photos)):
            _, y, _, tall_px = cutout.box_px
            foot_px = top + y + tall_px - lens.horizon_y
            if y > 0 and lens.focal_px * self._camera.height_m / FURTHEST_M < foot_px < lens.horizon_y - 1:
                found.append(cutout.rgba)
                heights_m.append(self._camera.height_m * tall_px / foot_px)
        if not found:
            return NOT_IN_VIEW
        height_m = round(float(np.median(heights_m)), 3)
        return (yield from teaching.teach(self._name, height_m, found, width < DETAILED_PX, known))


def _ahead(rgb: np.ndarray) -> np.ndarray:
    height, width = rgb.shape[:2]
    return rgb[round(TOP_SHARE * height) :, round(SIDE_SHARE * width) : -round(SIDE_SHARE * width)]
