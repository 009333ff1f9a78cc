"""Descriptors of the agent in a photo."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from actors.perception import descriptor
from actors.perception.lens import WORKING_WIDTH_PX, Lens
from actors.perception.outlines import Outline, find_outlines
from actors.perception.vision import to_working_size
from schemas.description import Camera
from schemas.errors import InputError

FAR_WIDTHS_PX = (30, 20, 15)  # An agent's width in the head camera at about 0.75, 1.1 and 1.5 m.
ZOOMS = (2, 6)  # A photo from another camera may be through a longer lens, or cropped.
MISJUDGED = (1.0, 0.93, 1.07)  # The share of its true width that an outline may have.


def read_grey(path: Path) -> np.ndarray:
    encoded = np.frombuffer(path.read_bytes(), np.uint8)
    try:
        grey = cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE)
    except cv2.error:  # Empty, or past OpenCV's limit of pixels.
        grey = None
    if grey is None or grey.shape[0] > 4 * grey.shape[1]:
        raise InputError(f"{path}: is not a photo that can be read. Save it as PNG or JPEG.")
    return grey


def widest_agent(grey: np.ndarray) -> Outline | None:
    whole = [outline for outline in find_outlines(grey) if outline.whole]
    return max(whole, key=lambda outline: outline.right - outline.left, default=None)


def views_to_learn(paths: Sequence[Path], camera: Camera) -> list[list[np.ndarray]]:
    """For each photo, its own view first and then variations of it."""
    views = []
    for path in paths:
        if not (outline := widest_agent(grey := to_working_size(photo := read_grey(path)))):
            raise InputError(
                f"{path}: shows no agent. It needs a bold texture, and must stand upright before a plain "
                "background, across the photo's middle row, with both its sides in view."
            )
        lenses = [lens := Lens.of(camera, grey.shape)]
        if photo.shape != (camera.height_px, camera.width_px):
            lenses += [lens._replace(focal_px=zoom * lens.focal_px) for zoom in ZOOMS]
        views.append([view for each in lenses for view in _variations(grey, outline, each)])
    return views


def _variations(grey: np.ndarray, outline: Outline, lens: Lens) -> list[np.ndarray]:
    """The agent as it is in the photo, and as it would look further off or less well outlined."""
    width = outline.right - outline.left
    pictures = [grey]
    for scale in (far / width for far in FAR_WIDTHS_PX if far < width):
        size = round(WORKING_WIDTH_PX * scale), max(1, round(len(grey) * scale))
        pictures.append(cv2.resize(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), grey.shape[::-1]))
    middle = (outline.left + outline.right) / 2
    outlines = [
        outline._replace(left=middle - k * width / 2, right=middle + k * width / 2) for k in MISJUDGED
    ]
    return [descriptor.describe(picture, each, lens) for picture in pictures for each in outlines]
