"""A webcam, read as fast as it gives pictures so that none waits in its buffer."""

import sys
import threading
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from schemas.errors import InputError

WIDTH_PX, HEIGHT_PX, RATE_HZ = 640, 480, 30  # What every USB webcam offers.
CLOSE_S = 0.5  # An unplugged camera can block its reader for seconds, and must not hold up the exit.
BY_ID = Path("/dev/v4l/by-id")


def lasting_name(name: str) -> str:
    """A name that the camera keeps when it is plugged in again, as it then often gets another number."""
    device = Path(f"/dev/video{name}" if name.isdecimal() else name).resolve()
    return next((str(link) for link in sorted(BY_ID.glob("*")) if link.resolve() == device), name)


class Webcam:
    """`name` is the camera's number or its device file. `encode` compresses a BGR picture."""

    can_freeze = True
    """A sensor's noise never repeats. An unplugged camera's last picture does, on some drivers."""

    def __init__(self, name: str, encode: Callable[[np.ndarray], bytes]) -> None:
        self._encode = encode
        cv2.setNumThreads(1)
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        self._device = self._open(name)
        self._closing = threading.Event()
        self._reader: threading.Thread | None = None

    def _open(self, name: str) -> cv2.VideoCapture:
        if not name.isdecimal() and not Path(name).is_char_device():
            example = "or a device such as /dev/video0" if sys.platform == "linux" else "such as 0"
            raise InputError(f'There is no webcam "{name}". Give a number, {example}.')
        source: tuple = (int(name),) if name.isdecimal() else (name, cv2.CAP_V4L2)
        device = cv2.VideoCapture(*source)
        if not device.isOpened():
            allowed = "the system's privacy settings let your terminal use it"
            if sys.platform == "linux":
                allowed = 'you are in the "video" group'
            raise InputError(
                f'The webcam "{name}" cannot be opened. Check that it is plugged in, that no other program '
                f"is using it, and that {allowed}."
            )
        device.set(cv2.CAP_PROP_FRAME_WIDTH, WIDTH_PX)
        device.set(cv2.CAP_PROP_FRAME_HEIGHT, HEIGHT_PX)
        device.set(cv2.CAP_PROP_FPS, RATE_HZ)
        return device

    def start(self, deliver: Callable[[bytes], None]) -> None:
        """Calls `deliver` with each new picture, encoded, from a thread of its own."""
        self._reader = threading.Thread(target=self._read, args=(deliver,), daemon=True)
        self._reader.start()

    def close(self) -> None:
        self._closing.set()
        if self._reader:
            self._reader.join(CLOSE_S)
        else:
            self._device.release()

    def _read(self, deliver: Callable[[bytes], None]) -> None:
        previous: np.ndarray = np.empty(0)
        while not self._closing.is_set():
            read, picture = self._device.read()
            if read and not (self.can_freeze and np.array_equal(picture, previous)):
                deliver(self._encode(picture))
                previous = picture
            else:
                self._closing.wait(1 / RATE_HZ)
        self._device.release()
