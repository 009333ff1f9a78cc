"""Turns a depth camera's point cloud into the depth image that the camera saw."""

import io
from typing import BinaryIO

import cv2
import numpy as np

from schemas.errors import InputError

SUFFIXES = (".txt", ".xyz")
MAX_BYTES = 64 << 20  # Several whole Kinect frames.
FOCAL_PX = 580  # A Kinect's, at 640×480.
MAX_SLOPE = 1.0  # Points more than 45° off the axis are outside any depth camera's view.
MAX_DEPTH_M = 65.0  # What 16 bits of millimetres hold.


def depth_image(file: BinaryIO, name: str) -> np.ndarray:
    """Millimetres, 0 where nothing was seen, from lines of "X Y Z" in metres from the camera.

    X is across. Of Y and Z, the one along which the points lie farther is the depth, and the other is up.
    """
    x, y, z = _points(file, name).T
    columns, rows = np.rint(FOCAL_PX * x / z).astype(int), np.rint(-FOCAL_PX * y / z).astype(int)
    columns, rows = columns - columns.min(), rows - rows.min()
    unseen = np.iinfo(np.uint16).max
    nearest = np.full((rows.max() + 1, columns.max() + 1), unseen, np.uint16)
    np.minimum.at(nearest, (rows, columns), np.rint(z * 1000).astype(np.uint16))
    filled = cv2.morphologyEx(nearest, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))  # Gaps between points.
    return np.where(filled == unseen, 0, filled).astype(np.uint16)


def _points(file: BinaryIO, name: str) -> np.ndarray:
    if len(data := file.read(MAX_BYTES + 1)) > MAX_BYTES:
        raise InputError(f"{name}: is over the limit of {MAX_BYTES >> 20} MB for a point cloud.")
    try:
        text = data.decode("utf-8-sig")
        points = np.loadtxt(io.StringIO(text, newline=None), usecols=(0, 1, 2), ndmin=2)
    except ValueError as error:
        raise InputError(f'{name}: is not a point cloud with "X Y Z" on each line: {error}') from None
    points = points[np.isfinite(points).all(axis=1)]
    if np.abs(points[:, 1]).sum() > np.abs(points[:, 2]).sum():
        points = points[:, [0, 2, 1]]
    points[:, 2] = np.abs(points[:, 2])
    seen = (points[:, 2] < MAX_DEPTH_M) & (np.abs(points[:, :2]).max(axis=1) < MAX_SLOPE * points[:, 2])
    if not seen.any():
        raise InputError(f"{name}: has no point in front of the camera. Give X, Y and Z in metres.")
    return points[seen]
