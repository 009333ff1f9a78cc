"""What a page sends over its socket: a gesture as JSON, or sound or a picture as bytes."""

from typing import Annotated, Literal, Protocol

import msgspec

from schemas.media import Audio, Frame

MAX_TEXT = 500
MAX_MESSAGE_BYTES = 1 << 20

Line = Annotated[str, msgspec.Meta(max_length=MAX_TEXT)]


class Gesture(msgspec.Struct, frozen=True):
    """A button's `value`, and the `text` of its form's field. `seen` answers each update with the view."""

    do: Literal[
        "seen", "stop", "say", "choose", "switch", "profile", "mark", "arm", "drop", "teach", "enrol",
        "play", "seek", "speed",
    ]  # fmt: skip
    value: Line = ""
    text: Line = ""


class Host(Protocol):
    """What stands behind the pages: a running graph, or a log. Pages are numbered."""

    def arrive(self, page: int) -> None: ...
    def act(self, page: int, gesture: Gesture) -> None: ...
    def sense(self, page: int, media: Audio | Frame) -> None: ...
    def leave(self, page: int) -> None: ...
    def advance(self) -> None:
        """Brings the board up to the present."""
