"""The sign channel's state: whether video is on, whether the hand model is loaded, and what was last sent."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from actors.signs.labels import ENROLLABLE, Method
from actors.signs.profile import SignProfile
from schemas.errors import InputError
from schemas.evidence import ChannelState
from schemas.hands import Enrolment, Hand, SignExamples, SignView
from schemas.media import Frame, StreamState
from schemas.message import Message
from schemas.operator import Taken
from schemas.phrase import Phrase

if TYPE_CHECKING:  # OpenCV and LiteRT are imported only once there is video.
    from actors.signs.reader import Reader, SignEvent

Send = Callable[[str, Message], None]  # Takes the port's name.

NO_CAMERA = Phrase("la cámara está apagada", "the camera is off")
NOT_STATIC = Phrase(
    "solo se aprenden las letras fijas y la palma", "only static letters and the palm can be learned"
)
NO_MODEL = Phrase(
    "no se pudo descargar el modelo de manos; revisa la red y vuelve a encender la cámara",
    "the hand model could not be downloaded; check the network and switch the camera on again",
)
NO_POSE_MODEL = Phrase(
    "no se pudo descargar el modelo del cuerpo, que necesitan las señas de palabra; revisa la red",
    "the pose model, which word signs need, could not be downloaded; check the network",
)
NO_LANDMARKS = Phrase(
    "las señas de palabra necesitan el reconocedor «landmarks»", "word signs need the recogniser “landmarks”"
)


class SignChannel:
    """Feeds a `Reader`, and sends what it reads. While `loading` is true, the owner must `load_model`."""

    def __init__(
        self, reader: "Reader | None", has_model: bool, make: Callable[[], "Reader"], send: Send
    ) -> None:
        self.reader, self._has_model, self._make_reader, self._send = reader, has_model, make, send
        self.loading = False
        self._video: StreamState = "on" if reader else "ended"
        self._loaded_ns: int | None = 0  # Frames from before this waited out the load, and are stale.
        self._load_failure = self._pose_failure = self._notice = Phrase()
        self._sent_state: ChannelState | None = None
        self._sent_view = SignView()
        self._lag_ns = 0  # Of the last frame. Frames that all come late have no gap between them.

    def frame(self, now_ns: int, frame: Frame, sensed_ns: int) -> None:
        if self.reader and self._has_model:
            if self._loaded_ns is None:  # The clock stands still in a handler, so the load is timed here.
                self._loaded_ns = now_ns
            if sensed_ns >= self._loaded_ns:
                self._lag_ns = now_ns - sensed_ns
                self.publish(now_ns, self.reader.picture(sensed_ns, frame.encoded, frame.live))
        elif not self._load_failure:
            self._video, self.loading = "on", True
            self.publish(now_ns)

    def hand(self, now_ns: int, hand: Hand, sensed_ns: int) -> None:
        if self.reader:
            points = None if hand.points is None else np.reshape(hand.points, (21, 3))
            self.publish(now_ns, self.reader.hand(sensed_ns, points, hand.live))

    def set_video(self, now_ns: int, video: StreamState) -> None:
        if video == self._video:
            return
        self._video, self._load_failure, self._pose_failure, last = video, Phrase(), Phrase(), None
        if video == "on" and not self._has_model:
            self.loading = True
        elif video == "lost" and self.reader:
            self.reader.lose()
        elif video == "ended" and self.reader:
            last = self.reader.end()
            self.reader.close_spelling()
        self.publish(now_ns, last)

    def load_model(self, now_ns: int, method: Method) -> None:
        from actors.signs.recogniser import networks_for

        self.reader = self.reader or self._make_reader()
        try:
            self.reader.use_networks(networks_for(method))
            self._has_model, self._loaded_ns = True, None
        except InputError:
            self._load_failure = NO_MODEL
        self.loading = False
        self.publish(now_ns)

    @property
    def lacks_pose_model(self) -> bool:
        """While this is true, the owner must `load_pose_model`."""
        wanted = self.reader and self.reader.words.watching and not self.reader.bodies
        return bool(wanted and self._has_model and not self._pose_failure)

    def load_pose_model(self, now_ns: int, method: Method) -> None:
        """Meanwhile the channel is silent and so counts as lost, unless a lesson holds the robot still."""
        from actors.signs.words.camera import BodyFinder, body_networks

        if not (self.reader and self.lacks_pose_model):
            return
        if method != "landmarks":
            self._pose_failure = NO_LANDMARKS
        else:
            try:
                self.reader.bodies, self._loaded_ns = BodyFinder(body_networks()), None
            except InputError:
                self._pose_failure = NO_POSE_MODEL
        self.publish(now_ns)

    def close_spelling(self, now_ns: int) -> None:
        if self.reader:
            self.reader.close_spelling()
            self.publish(now_ns)

    def use_profile(self, profile: SignProfile, notice: Phrase = Phrase()) -> None:  # noqa: B008
        self._notice = notice
        if self.reader:
            self.reader.use_profile(profile)

    def discard_examples(self) -> None:
        """Drops the repetitions of a word sign that is being taught, as when another person takes over."""
        if self.reader:
            self.reader.words.guide = None

    def take_lessons(self) -> dict[str, SignExamples]:
        """The letters that a guided enrolment has gathered since the last call."""
        if not (self.reader and (guide := self.reader.guide)):
            return {}
        lessons, guide.lessons = guide.lessons, {}
        return lessons

    def prompt(self, now_ns: int, label: str, meaning: str) -> None:
        """Starts to gather examples of `label`, or answers at once with why it cannot."""
        problem = self._load_failure or (Phrase() if self._video == "on" else NO_CAMERA)
        problem = problem if meaning or label in ENROLLABLE else NOT_STATIC
        self.reader = self.reader or self._make_reader()
        self.reader.prompt(now_ns, "" if problem or meaning else label)
        if problem:
            self._send("taken", Taken(label, problem))
        elif meaning:
            self._pose_failure = Phrase()
            self.reader.words.prompt(now_ns, label, meaning)

    def end_enrolment(self, profile: str) -> Enrolment:
        """The word sign that has been gathered, if any. Letters were saved as they were taken."""
        if not self.reader:
            return Enrolment(profile)
        guide, self.reader.words.guide = self.reader.words.guide, None
        words = {guide.name: guide.examples} if guide and guide.examples else {}
        self.reader.end_enrolment()
        return Enrolment(profile, words=words)

    def heartbeat(self, now_ns: int) -> None:
        """Sends the state even if it has not changed, and lets the reader notice a gap in the frames."""
        self._sent_state = None
        self.publish(
            now_ns, self.reader.wait(now_ns - self._lag_ns) if self.reader and self._video == "on" else None
        )

    def publish(self, now_ns: int, event: "SignEvent | None" = None) -> None:
        """Sends any evidence in `event`, and whatever else has changed."""
        for each in (*(self.reader.word_events() if self.reader else ()), event):
            if each and each.evidence:
                self._send("evidence", each.evidence)
        if (state := self._state()) != self._sent_state:
            self._sent_state = state
            self._send("state", state)
        if self.reader and (view := self.reader.view()) != self._sent_view:
            if view.spelled and view.spelled != self._sent_view.spelled:
                self._send("spelled", view.spelled)
            self._sent_view = view
            self._send("view", view)
        if self.reader and self.reader.guide and (taken := self.reader.guide.answer(now_ns)):
            self._send("taken", taken)
        if self.reader and (guide := self.reader.words.guide):
            if self._pose_failure:
                self.reader.words.guide = None
                self._send("taken", Taken(guide.name, self._pose_failure, final=True))
            elif taken := guide.answer(now_ns):
                self._send("taken", taken)

    def _state(self) -> ChannelState:
        if self.loading or (self.lacks_pose_model and self.reader and self.reader.guide):
            return ChannelState("signs", "loading")
        if self._load_failure:
            return ChannelState("signs", "lost", self._load_failure)
        if self._video != "on":
            return ChannelState("signs", self._video, self._notice)
        pending = self.reader and self.reader.pending
        return ChannelState("signs", "pending" if pending else "idle", self._notice or self._pose_failure)
