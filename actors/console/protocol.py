"""What a page sends over its socket: an event as JSON, or sound or a picture as bytes."""

from typing import Annotated, Literal, Protocol

import msgspec

from actors.console.view_state import ViewState
from schemas.media import Audio, Frame

MAX_TEXT = 500  # Characters in one field of the page.
MAX_MESSAGE_BYTES = 1 << 20  # Many times a webcam's JPEG, the largest thing that a page sends.

Line = Annotated[str, msgspec.Meta(max_length=MAX_TEXT)]


class PageEvent(msgspec.Struct, frozen=True):
    """A button's `value`, and its form's `text`. `seen` acknowledges an update, and names the open tab."""

    do: Literal[
        "seen", "stop", "say", "choose", "switch", "profile", "mark", "arm", "drop", "teach", "show",
        "enrol", "word",
        "play", "seek", "speed",
    ]  # fmt: skip
    value: Line = ""
    text: Line = ""


class Backend(Protocol):
    """What the pages show and act on: a running graph, or a log. Each open page has a number."""

    state: ViewState

    def page_opened(self, page: int) -> None: ...
    def handle_event(self, page: int, event: PageEvent) -> None: ...
    def handle_media(self, page: int, media: Audio | Frame) -> None: ...
    def page_closed(self, page: int) -> None: ...
    def advance(self) -> None:
        """Brings the view state up to the present."""
