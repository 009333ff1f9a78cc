"""The robot's camera, on the gateway's computer."""

import threading
import time
from pathlib import Path

from schemas.errors import InputError

PERIOD_S = 0.1
CAPTURE_PX = 640, 480


class Camera:
    """`source` is a camera's number or device, or a JPEG file that another program keeps replacing."""

    def __init__(self, source: str) -> None:
        self.size_px = CAPTURE_PX
        self._latest: bytes | None = None
        if Path(source).suffix.lower() in (".jpg", ".jpeg"):
            threading.Thread(target=self._watch_file, args=(Path(source),), daemon=True).start()
            return
        import cv2

        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        self._number_or_path = int(source) if source.isdecimal() else source
        self._device = cv2.VideoCapture(self._number_or_path, cv2.CAP_V4L2)
        if not self._device.isOpened():
            raise InputError(
                f'The camera "{source}" cannot be opened. Name another with --camera, or "none".'
            )
        threading.Thread(target=self._watch_device, daemon=True).start()

    def take(self) -> bytes | None:
        """The newest JPEG, once."""
        jpeg, self._latest = self._latest, None
        return jpeg

    def _watch_file(self, path: Path) -> None:
        seen_ns = 0
        while True:
            time.sleep(PERIOD_S / 10)
            try:
                if (changed_ns := path.stat().st_mtime_ns) != seen_ns:
                    self._latest, seen_ns = path.read_bytes(), changed_ns
            except OSError:
                continue

    def _watch_device(self) -> None:
        import cv2

        due_s = 0.0
        while True:
            read, picture = self._device.read()  # Every picture is read, so that none waits in a buffer.
            if not read:
                time.sleep(1)
                self._device.open(self._number_or_path, cv2.CAP_V4L2)
            elif time.monotonic() >= due_s:
                due_s = max(due_s + PERIOD_S, time.monotonic())
                small = cv2.resize(picture, self.size_px, interpolation=cv2.INTER_AREA)
                self._latest = cv2.imencode(".jpg", small)[1].tobytes()
