"""Knows which page gave the running order, and stops the robot when that page is gone."""

from collections import deque

from actors.console.protocol import Send
from schemas.command import Activity, Channel, Order
from schemas.evidence import STOP
from schemas.media import Audio, Frame
from schemas.message import Envelope, Message, to_ns
from schemas.operator import Pressed
from schemas.phrase import Phrase
from schemas.stop import ORDER_AGE_S

OWNED_NS = to_ns(1.0)  # A microphone or webcam that has been silent this long makes way for another page's.
TYPED_KEPT = 100  # More than are typed while one of them becomes an order.


class Commanders:
    """A page that only watches, even with its camera on, stops nothing by leaving."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self.present: set[str] = set()
        self._absent: dict[str, Phrase] = {}  # With the cause.
        self._typists: set[str] = set()
        self._typed: deque[tuple[int, str]] = deque(maxlen=TYPED_KEPT)  # When, and on which page.
        self._suppliers: dict[Channel, tuple[str, int]] = {}  # The page in use, and when it last sent data.
        self._commanders: set[str] = set()
        self._ordered_ns, self._is_running = 0, False

    @property
    def has_typist(self) -> bool:
        """Whether a page that has typed or chosen a command is still there."""
        return bool(self._typists & self.present)

    def page_present(self, page: str) -> None:
        self.present.add(page)
        self._absent.pop(page, None)

    def page_absent(self, page: str, cause: Phrase) -> None:
        self.present.discard(page)
        self._absent[page] = cause
        self._halt_if_abandoned()

    def note_typing(self, page: str, at_ns: int) -> None:
        self._typists.add(page)
        self._typed.append((at_ns, page))

    def pass_media(self, page: str, media: Audio | Frame, at_ns: int) -> None:
        """One page at a time supplies each channel, and its times never run backward."""
        channel: Channel = "speech" if isinstance(media, Audio) else "signs"
        owner, last_ns = self._suppliers.get(channel, (page, at_ns))
        if owner == page or at_ns - last_ns > OWNED_NS:
            self._suppliers[channel] = page, (at_ns := max(at_ns, last_ns))
            self._send("audio" if channel == "speech" else "frames", media, at_ns)

    def receive(self, envelope: Envelope, message: Message) -> None:
        if isinstance(message, Order) and not message.adjusts:
            self._commanders = (
                set() if message.commands == STOP else self._givers(message, envelope.sensed_ns)
            )
            self._ordered_ns, self._is_running = envelope.sent_ns, True
        elif isinstance(message, Activity) and envelope.sent_ns >= self._ordered_ns:
            self._is_running = message.command is not None
        else:
            return
        self._halt_if_abandoned()

    def _givers(self, order: Order, sensed_ns: int) -> set[str]:
        """The pages whose input is behind an order that was given at that time."""
        given = [self._suppliers[channel] for channel in order.channels if channel in self._suppliers]
        if "text" in order.channels and (earlier := [each for each in self._typed if each[0] <= sensed_ns]):
            typed_ns, page = max(earlier)
            given.append((page, typed_ns))
        return {page for page, given_ns in given if sensed_ns - given_ns < to_ns(ORDER_AGE_S)}

    def _halt_if_abandoned(self) -> None:
        if self._is_running and (gone := self._commanders & self._absent.keys()):
            self._commanders = set()
            self._send("pressed", Pressed(STOP, self._absent[gone.pop()]))
