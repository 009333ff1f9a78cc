"""From one picture to everything in it."""

import math

import cv2
import numpy as np
from msgspec.structs import replace

from actors.perception import descriptor
from actors.perception.landmarks import Landmarks
from actors.perception.lens import WORKING_WIDTH_PX, Lens
from actors.perception.library import Library
from actors.perception.outlines import find_outlines
from schemas.description import Camera
from schemas.sightings import AGENT_DIAMETER_M, Sighting


def to_working_size(picture: np.ndarray) -> np.ndarray:
    height, width = picture.shape[:2]
    if width == WORKING_WIDTH_PX:
        return picture
    size = WORKING_WIDTH_PX, max(1, round(height * WORKING_WIDTH_PX / width))
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


class Vision:
    def __init__(self, library: Library, landmarks: Landmarks, vigilance: float) -> None:
        self._library, self._landmarks, self._vigilance = library, landmarks, vigilance

    def look(self, picture: np.ndarray, camera: Camera) -> list[Sighting]:
        """`picture` is RGB. An agent cut by its side is left out: neither its size nor texture is sure."""
        rgb = to_working_size(picture)
        lens = Lens.of(camera, rgb.shape)
        seen = self._landmarks.find(rgb, camera, lens)
        markers = [sighting.box_px for sighting in seen if sighting.kind == "place"]
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        for outline in find_outlines(grey):
            middle = (outline.left + outline.right) / 2
            if not outline.whole or any(x <= middle <= x + width for x, _, width, _ in markers):
                continue
            agent = self._library.recognise(descriptor.describe(grey, outline, lens), self._vigilance)
            bearing, radii = descriptor.locate(outline, lens)
            distance_m = radii * (agent.diameter_m if agent else AGENT_DIAMETER_M) / 2
            foot = min(round(lens.horizon_y + lens.focal_px * camera.height_m / distance_m), len(grey))
            box = round(outline.left), outline.top, round(outline.right - outline.left), foot - outline.top
            name = agent.name if agent else ""
            seen.append(
                Sighting(agent.valence if agent else "unknown", name, math.degrees(bearing), distance_m, box)
            )
        if rgb is not picture:
            scale = picture.shape[1] / WORKING_WIDTH_PX
            seen = [replace(one, box_px=tuple(round(px * scale) for px in one.box_px)) for one in seen]
        return seen
