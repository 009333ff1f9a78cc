"""Descriptors of the agent in a photo."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from actors.media import recordings
from actors.perception.agent_finder import AgentFinder
from actors.perception.augmentation import variations
from actors.perception.lens import Lens
from actors.perception.photo_files import MAX_TALLNESS
from actors.perception.plainness import Plainness
from actors.perception.vision import to_working_size
from schemas.description import Camera
from schemas.errors import InputError

ZOOMS = (2, 6)  # A photo from another camera may be through a longer lens, or cropped.


def read_grey(path: Path) -> np.ndarray:
    photo = recordings.still(path)
    if photo is None or photo.shape[0] > MAX_TALLNESS * photo.shape[1]:
        raise InputError(f"{path}: is not a photo that can be read. Save it as PNG or JPEG.")
    return cv2.cvtColor(photo, cv2.COLOR_BGR2GRAY) if photo.ndim == 3 else (photo >> 8).astype(np.uint8)


def views_to_learn(paths: Sequence[Path], camera: Camera) -> list[list[np.ndarray]]:
    """For each photo, its own view first and then variations of it."""
    views = []
    for path in paths:
        photo = read_grey(path)
        grey = to_working_size(photo)
        lenses = [lens := Lens.of(camera, grey.shape)]
        outlines = AgentFinder(grey, lens, Plainness(grey)).likely_outlines()
        if not (outline := max(outlines, key=lambda outline: outline.width, default=None)):
            raise InputError(
                f"{path}: shows no agent. It needs a bold texture, and must stand upright before a plain "
                "background, across the photo's middle row, with both its sides in view."
            )
        if photo.shape != (camera.height_px, camera.width_px):
            lenses += [lens._replace(focal_px=zoom * lens.focal_px) for zoom in ZOOMS]
        views.append([view for each in lenses for view in variations(grey, outline, each)])
    return views
