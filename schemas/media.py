"""Sound, pictures and typed text. A message's `sensed_ns` is when its last sample was taken."""

from typing import Literal

from schemas.message import SECOND_NS, Message

SAMPLE_RATE_HZ = 16_000  # What every speech model here takes.
CHUNK_NS = SECOND_NS // 50  # One of the frame lengths that the voice detector takes.
CHUNK_SAMPLES = SAMPLE_RATE_HZ * CHUNK_NS // SECOND_NS
FRAME_NS = SECOND_NS // 30 + 1  # An ordinary webcam's period. Faster sources are thinned to it.
HOLD_NS = 2 * SECOND_NS  # How long a photo or a scripted pose stays in view.

StreamState = Literal["on", "ended", "lost"]


class Audio(Message, frozen=True):
    """20 ms of the operator's sound: mono, 16-bit little-endian, at `SAMPLE_RATE_HZ`."""

    personal = True

    pcm: bytes
    live: bool = False


class Frame(Message, frozen=True):
    """A picture of the operator, as a JPEG. A depth camera's is a 16-bit PNG of millimetres."""

    queue = "latest"
    personal = True

    live: bool
    encoded: memoryview


class Image(Message, frozen=True):
    """Raw 8-bit RGB pixels, row by row, such as the robot's own camera gives."""

    queue = "latest"

    width_px: int
    height_px: int
    rgb: memoryview


class Text(Message, frozen=True):
    """A typed command."""

    text: str

    def describe(self) -> str:
        return f'typed "{self.text}"'


class Streams(Message, frozen=True):
    """The state of capture's streams, sent at the start and at each change.

    A stream with no input in the run is `ended` from the start. `ended` follows a stream's last message.
    """

    retained = True
    display = True  # A script knows when its last order will come, and a `Session` does not.

    audio: StreamState
    video: StreamState
    text: StreamState
