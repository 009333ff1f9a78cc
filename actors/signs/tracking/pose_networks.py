"""Runs MediaPipe's pose networks: one finds a person in a picture, the other their 33 landmarks."""

import math
from pathlib import Path

import cv2
import numpy as np

from actors.litert import LiteNetwork
from actors.signs.tracking.networks import Region
from actors.signs.tracking.skeleton import LANDMARKS

DETECTOR_PX, POSE_PX = 224, 256  # The sides of the networks' inputs.
DETECTOR_GRIDS = ((28, 2), (14, 2), (7, 6))  # Cells along a side, and anchors in each cell.
PRESENT = 0.5  # The landmark network's presence from which a crop holds a person.
BODY_GROWTH = 1.25  # The margin of the crops that the landmark network was trained on.


class PoseNetworks:
    """MediaPipe's person detector and pose landmarks, on LiteRT. Pictures are BGR."""

    def __init__(self, folder: Path) -> None:
        self._detector = LiteNetwork(folder / "pose_detection.tflite")
        self._landmarks = LiteNetwork(folder / "pose_landmark_full.tflite")
        cells = [
            (np.indices((count, count))[::-1].reshape(2, -1).T.repeat(each, axis=0) + 0.5) / count
            for count, each in DETECTOR_GRIDS
        ]
        self._anchors = np.vstack(cells) * DETECTOR_PX

    def person(self, picture: np.ndarray, view: Region) -> Region | None:
        """Around the person with the largest face in `view`, who is taken for the nearest."""
        boxes, logits = self._detector.run(2 * _pixels(picture, view, DETECTOR_PX) - 1)
        if not (found := np.flatnonzero(logits > 0)).size:
            return None
        boxes = boxes.reshape(-1, 6, 2)[found]  # A face's centre and size, and four points of the body.
        faces, sides = boxes[:, 0] + self._anchors[found], boxes[:, 1].max(axis=1)
        same = np.linalg.norm(faces - faces[sides.argmax()], axis=1) <= abs(sides.max()) / 2
        points = (boxes[same, 2:4] + self._anchors[found[same], None]).mean(axis=0)
        return _framed(*_in_picture(points, view, DETECTOR_PX))

    def pose(self, picture: np.ndarray, region: Region) -> tuple[np.ndarray, Region] | None:
        """Each landmark's x and y in pixels and its visibility, and where to look next."""
        raw, presence, *_ = self._landmarks.run(_pixels(picture, region, POSE_PX))
        if presence.item() < PRESENT:
            return None
        raw = raw.reshape(-1, 5)
        points = _in_picture(raw[:, :2], region, POSE_PX)
        visibility = (1 + np.tanh(raw[:, 3] / 2)) / 2  # The logistic function.
        following = _framed(*points[LANDMARKS : LANDMARKS + 2])  # The hips' middle, and a point overhead.
        return np.column_stack([points, visibility])[:LANDMARKS], following


def _framed(centre: np.ndarray, top: np.ndarray) -> Region:
    """The square around `centre` that has `top` in the middle of its upper side, before it grows."""
    across, down = top - centre
    return Region(centre[0], centre[1], 2 * BODY_GROWTH * math.hypot(across, down), math.atan2(across, -down))


def _pixels(picture: np.ndarray, region: Region, size_px: int) -> np.ndarray:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    crop = cv2.warpAffine(picture, region.to_picture(size_px), (size_px, size_px), flags=flags)
    return cv2.cvtColor(crop, cv2.COLOR_BGR2RGB) * np.float32(1 / 255)


def _in_picture(points: np.ndarray, region: Region, size_px: int) -> np.ndarray:
    to_picture = region.to_picture(size_px)
    return points @ to_picture[:, :2].T + to_picture[:, 2]
