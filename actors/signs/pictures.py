"""Decodes a `Frame`'s picture, which may have come from anywhere."""

import io

import cv2
import numpy as np
from PIL.JpegImagePlugin import JpegImageFile
from PIL.PngImagePlugin import PngImageFile

from actors.signs.labels import Method
from actors.signs.tracking.exposure import Exposure
from schemas.errors import InputError
from schemas.message import to_ns

MAX_PIXELS = 9_000_000  # Above a 4K webcam's frame.
FRAME_STEP_NS = to_ns(0.06)  # Every other frame of a webcam's 30 a second is read.


class PictureDecoder:
    """Decodes a camera's pictures in turn, and brightens them for the networks."""

    def __init__(self, method: Method) -> None:
        self._method, self._encoded = method, b""
        self.exposure = Exposure()
        self.latest: np.ndarray | None = None  # None if it could not be decoded.

    def update(self, encoded: bytes | memoryview) -> np.ndarray | None:
        """A picture that is repeated, as a photo is, comes back as the same array."""
        if (encoded := bytes(encoded)) != self._encoded:
            self._encoded, self.latest = encoded, decode(encoded, self._method)
            if self._method == "landmarks" and self.latest is not None:
                self.latest = self.exposure.corrected(self.latest)
        return self.latest


def decode(encoded: bytes, method: Method) -> np.ndarray | None:
    """BGR pixels, or millimetres for the depth recogniser. None if it is damaged or too large."""
    try:
        header = (PngImageFile if encoded[1:4] == b"PNG" else JpegImageFile)(io.BytesIO(encoded))
    except (OSError, SyntaxError, ValueError):
        return None
    if header.width * header.height > MAX_PIXELS:
        return None
    if method == "depth" and header.mode != "I;16":
        raise InputError("The depth recogniser reads 16-bit depth images and point clouds, not photos.")
    flags = cv2.IMREAD_UNCHANGED if method == "depth" else cv2.IMREAD_COLOR
    return cv2.imdecode(np.frombuffer(encoded, np.uint8), flags)
