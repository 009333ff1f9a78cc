"""What a page sends: events as JSON on one socket, and sound and pictures as bytes on others."""

from pathlib import Path
from typing import Annotated, Literal, Protocol

import msgspec

from actors.console.view_state import ViewState
from schemas.media import Audio, Frame
from schemas.message import Message
from schemas.phrase import Phrase

MAX_TEXT = 500  # Characters in one field of the page.
MAX_MESSAGE_BYTES = 1 << 20  # Many times a webcam's JPEG, the largest thing that a page sends.

Line = Annotated[str, msgspec.Meta(max_length=MAX_TEXT)]


class Send(Protocol):
    """Sends a message on the console's output of that name. By default it was sensed now."""

    def __call__(self, port: str, message: Message, sensed_ns: int | None = None) -> None: ...


class PageEvent(msgspec.Struct, frozen=True):
    """Something that a person did. Only `seen` is not: it answers an update, and names the open views."""

    do: Literal[
        "seen", "stop", "say", "choose", "arm", "gait", "dismiss",
        "switch", "profile", "begin trial", "end trial",
        "drop", "teach", "show", "enrol", "word", "rename", "forget",
        "play", "seek", "speed",
    ]  # fmt: skip
    value: Line = ""
    """Of the button or the choice."""
    text: Line = ""
    """What was typed."""
    name: Line = ""
    """Of what it is done to."""
    id: Line = ""
    """The page sends the event again until an update acknowledges this."""
    at_s: float | None = None
    """When it was done, on the run's clock."""


class Update(msgspec.Struct):
    """What the server sends, each time that the page has answered the last one."""

    now_s: float
    acknowledged: list[str]
    regions: dict[str, str]


class Backend(Protocol):
    """What the pages show and act on: a running graph, or a log. Each open page has a key of its own."""

    state: ViewState

    def page_present(self, page: str) -> None:
        """It has connected, or answers again."""

    def page_absent(self, page: str, cause: Phrase) -> None:
        """It has closed or fallen silent, so its stop button cannot be counted on."""

    def handle_event(self, page: str, event: PageEvent) -> None: ...
    def handle_media(self, page: str, media: Audio | Frame, at_s: float) -> None: ...
    def advance(self) -> None:
        """Brings the view state up to the present."""

    def write_attempts(self, path: Path) -> None:
        """Writes the study's table as CSV."""
