"""The serial protocol's frames, as docs/serial.md defines them."""

import struct
import zlib
from enum import IntEnum, IntFlag
from typing import NamedTuple

from schemas.phrase import Phrase

VERSION = 2
FAST_BAUD = 500_000  # For USB. A 16 MHz UNO divides down to it exactly.
SLOW_BAUD = 9_600  # An HC-05's, as it is sold.
MAX_BOARDS = 6  # Enough for the 81 servos of the longest millipede.
MAX_FRAME_BYTES = 400  # The longest frame, with every byte escaped.

END, ESC, ESC_END, ESC_ESC = b"\xc0", b"\xdb", b"\xdb\xdc", b"\xdb\xdd"


class Kind(IntEnum):
    """A frame's type. All but STATUS go to the firmware."""

    PING = 1
    SETUP = 2
    SERVOS = 3
    ARM = 4
    HOLD = 5
    DISARM = 6
    TARGETS = 7
    RESUME = 8
    STATUS = 0x80


class State(IntEnum):
    """The firmware's state."""

    DISARMED = 0
    ARMING = 1
    ARMED = 2
    HOLDING = 3


class Flag(IntFlag):
    """The bits of a status's `flags`."""

    GRIPPING = 1
    IMU_ANSWERS = 2
    BOARD_ANSWERS = 4
    SLOW_LINK = 8


REASONS = (
    Phrase(),
    Phrase("la placa acaba de arrancar", "the board has started"),
    Phrase("así se le pidió", "it was told to"),
    Phrase("su controlador dejó de responder", "its controller went silent"),
    Phrase(
        "se presionó el paro de emergencia, o no está conectado",
        "the emergency stop was pressed, or is not wired",
    ),
    Phrase("la batería está baja", "the battery is low"),
    Phrase("se volcó", "it has tipped over"),
    Phrase("una placa de servos no responde en el bus I2C", "a servo board does not answer on the I2C bus"),
    Phrase("la IMU no responde en el bus I2C", "the IMU does not answer on the I2C bus"),
    Phrase("aún no conoce al robot", "it has not been told of the robot"),
)
STARTED, SILENCE = 1, 3  # Indices into REASONS, which is in the firmware's order.

SETUP = struct.Struct(f"<IH5B{2 * MAX_BOARDS}s20s")
SERVO = struct.Struct("<B4H")
_STATUS = struct.Struct("<5BI3H3H2H3h2IH")

NO_SENSOR = 0xFFFF  # In place of an echo's time.


class SerialFrame(NamedTuple):
    """One message. `encode` adds the CRC and the SLIP escapes."""

    kind: int
    sequence: int
    payload: bytes = b""
    version: int = VERSION

    def encode(self) -> bytes:
        body = bytes((self.version, self.kind, self.sequence)) + self.payload
        body += zlib.crc32(body).to_bytes(4, "little")
        return END + body.replace(ESC, ESC_ESC).replace(END, ESC_END) + END


class Status(NamedTuple):
    """The payload of a STATUS frame, in the firmware's raw units."""

    state: int
    reason: int
    arming: int
    loaded: int
    flags: Flag
    setup_id: int
    applied: int
    bad_frames: int
    clamped: int
    echoes_us: tuple[int, ...]
    edges: tuple[int, ...]
    gravity: tuple[int, ...]
    turned: int
    turning_ms: int
    battery: int

    @classmethod
    def of(cls, frame: SerialFrame) -> "Status | None":
        if frame.kind != Kind.STATUS or frame.version != VERSION or len(frame.payload) != _STATUS.size:
            return None
        values = _STATUS.unpack(frame.payload)
        return cls._make(
            (
                *values[:4],
                Flag(values[4]),
                *values[5:9],
                values[9:12],
                values[12:14],
                values[14:17],
                *values[17:],
            )
        )


class FrameParser:
    """Finds whole, checked frames in a stream that may hold anything."""

    def __init__(self) -> None:
        self._partial = b""

    def feed(self, data: bytes) -> list[SerialFrame]:
        *pieces, partial = (self._partial + data).split(END)
        self._partial, frames = partial[:MAX_FRAME_BYTES], []
        for piece in filter(None, pieces):
            body = piece.replace(ESC_END, END).replace(ESC_ESC, ESC)
            if len(body) >= 7 and zlib.crc32(body[:-4]).to_bytes(4, "little") == body[-4:]:
                frames.append(SerialFrame(body[1], body[2], body[3:-4], body[0]))
        return frames
