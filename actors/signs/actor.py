"""The signs actor: a thin shell around `Reader`."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

import msgspec

from actors import vocabulary
from actors.signs.labels import Method
from actors.signs.models import HANDS
from graph.actor import Actor, File, Output
from schemas.errors import InputError
from schemas.evidence import ChannelState, Evidence
from schemas.hands import Enrolment, Hand, SignView, Spelled
from schemas.media import Frame, Streams, StreamState

if TYPE_CHECKING:
    from actors.signs.reader import Read, Reader

BEAT_S = 0.1


class Signs(Actor):
    slow = True

    vocabulary: File = ""
    profile: str = "default"
    hold_s: Annotated[float, msgspec.Meta(ge=0.2, le=5)] = 0.58
    """How long a letter is held. Under 0.5 s, the start of J or Z may count as I or D."""
    recogniser: Method = "landmarks"
    weights: File = ""

    evidence = Output(Evidence)
    state = Output(ChannelState)
    view = Output(SignView)
    spelled = Output(Spelled)

    def memory_key(self) -> str:
        return f"signs/{self.profile}"

    def prepare(self) -> dict[str, str]:
        if "hands" in self.fed and self.recogniser != "landmarks":
            raise InputError(f'The "{self.recogniser}" recogniser reads pictures, not hand poses.')
        if "frames" not in self.fed or self.recogniser != "landmarks":
            return {}
        HANDS.folder()
        return {HANDS.name: HANDS.sha256}

    def start(self) -> None:
        self._reader = self.readers()() if self.fed & {"frames", "hands"} else None
        self._video: StreamState = "on" if self._reader else "ended"
        self._reported: ChannelState | None = None
        self._shown = SignView()
        self.every(BEAT_S, self._beat)

    def readers(self) -> Callable[[], "Reader"]:
        """Makes fresh readers that share their models. The command line reads files with them too."""
        from actors.signs import perceptron, profile, recogniser
        from actors.signs.reader import Reader

        known, words = profile.restore(self.memory, self.memory_key()), vocabulary.load(self.vocabulary)
        weights = perceptron.load(self.weights, self.recogniser)
        networks = recogniser.networks_for(self.recogniser) if "frames" in self.fed else None
        return partial(Reader, weights, networks, known, words, self.hold_s)

    def on_frames(self, frame: Frame) -> None:
        if self._reader:
            self._publish(self._reader.picture(self.envelope.sensed_ns, frame.encoded, frame.live))

    def on_hands(self, hand: Hand) -> None:
        import numpy as np

        if self._reader:
            points = None if hand.points is None else np.reshape(hand.points, (21, 3))
            self._publish(self._reader.hand(self.envelope.sensed_ns, points, hand.live))

    def on_streams(self, streams: Streams) -> None:
        if self._reader and streams.video != self._video:
            self._video = streams.video
            if streams.video == "lost":
                self._reader.lose()
            self._publish(self._reader.end() if streams.video == "ended" else None)

    def on_requests(self, enrolment: Enrolment) -> None:
        if self._reader and enrolment.profile == self.profile:
            self.remember(msgspec.msgpack.encode(self._reader.enrol(enrolment)))

    def _beat(self) -> None:
        self._reported = None
        self._publish(self._reader.wait(self.now_ns) if self._reader and self._video == "on" else None)

    def _publish(self, read: "Read | None") -> None:
        if read and read.evidence:
            self.evidence.send(read.evidence)
        at_work: Literal["pending", "idle"] = "pending" if self._reader and self._reader.pending else "idle"
        state = ChannelState("signs", at_work if self._video == "on" else self._video)
        if state != self._reported:
            self._reported = state
            self.state.send(state)
        if self._reader and (view := self._reader.view()) != self._shown:
            if view.spelled and view.spelled != self._shown.spelled:
                self.spelled.send(view.spelled)
            self._shown = view
            self.view.send(view)
