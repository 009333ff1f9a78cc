"""QR codes, by which a phone opens a page."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np

BLACK_ON_WHITE, PLAIN = "\x1b[30;107m", "\x1b[0m"  # A terminal may have any colours of its own.
BLOCKS = {(False, False): " ", (True, False): "▀", (False, True): "▄", (True, True): "█"}  # By upper, lower.


def modules(content: str) -> "np.ndarray":
    """True where the code is dark. It has its margin."""
    import cv2
    import numpy as np

    return np.pad(cv2.QRCodeEncoder.create().encode(content) == 0, 2)


def text(content: str) -> str:
    """For a terminal, with two rows of the code in each line."""
    rows = modules(content).tolist()
    lines = (
        "".join(map(BLOCKS.__getitem__, zip(*pair, strict=True)))
        for pair in zip(rows[::2], rows[1::2], strict=False)
    )
    return "\n".join(f"{BLACK_ON_WHITE}{line}{PLAIN}" for line in lines)
