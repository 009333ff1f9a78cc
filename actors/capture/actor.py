"""The capture actor: plays the scripted inputs, and relays the live ones and the console's."""

from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any

from actors.capture import script, sources
from actors.capture.liveness import Liveness
from actors.media.devices import Device, ReconnectingDevice
from graph.actor import Actor, File, Output
from schemas.errors import InputError
from schemas.hands import Hand
from schemas.media import Audio, Frame, Streams, Text
from schemas.operator import Switches

WATCH_S = 0.1  # How often it looks for a stream that has fallen silent.
BACKLOG_CHUNKS = 500  # 10 s of sound, should the actor's loop ever stall.
END_NS = 1_000_000  # "ended" goes out a moment later, since messages of one instant arrive by port name.


class Capture(Actor):
    """Has three streams, "audio", "video" and "text", each from a script, a device or a console page."""

    device = True

    say: list[str] = []  # noqa: RUF012
    recordings: list[File] = []  # noqa: RUF012
    videos: list[File] = []  # noqa: RUF012
    poses: list[str] = []  # noqa: RUF012
    """Letters to play as average hand poses, as in "A@6"."""
    mic: str = ""
    webcam: str = ""

    audio = Output(Audio)
    frames = Output(Frame)
    hands = Output(Hand)
    text = Output(Text)
    streams = Output(Streams)
    switched = Output(Switches)
    """The channels that are off, at each change, so that a restarted console learns them."""

    def live(self) -> bool:
        return bool(self.mic or self.webcam)

    def silent(self) -> set[str]:
        given = {
            "audio": self.recordings or self.mic,
            "frames": self.videos or self.webcam,
            "hands": self.poses,
            "text": self.say,
        }
        return {port for port, source in given.items() if not source}

    def prepare(self) -> dict[str, str]:
        if self.mic and self.recordings:
            raise InputError("There is one sound stream. Give --mic or --audio, not both.")
        if self.webcam and (self.videos or self.poses):
            raise InputError("There is one picture stream. Give --webcam, or else videos or poses.")
        for item in chain(*self._items().values()):
            item.check()
        for open_device in self._devices().values():
            open_device().close()
        return {}

    def start(self) -> None:
        items, devices = self._items(), self._devices()
        for item in chain(*items.values()):
            next(item.play(), None)  # So that the decoders are loaded before the first tick.
        self._liveness = Liveness({name for name in items if items[name]}, devices.keys(), self.now_ns)
        self._announced: Streams | None = None
        players: dict[str, Any] = {"audio": script.sound, "video": script.pictures, "text": script.texts}
        self._scripts = {name: players[name](items[name], self.now_ns) for name in items if items[name]}
        self._due = dict.fromkeys(self._scripts, (0, None))
        self.at(0, self._play)
        self._inbox: dict[str, deque[tuple[int, bytes]]] = {
            name: deque(maxlen=BACKLOG_CHUNKS if name == "audio" else 1) for name in devices
        }
        self._open = [ReconnectingDevice(devices[name], partial(self._receive, name)) for name in devices]
        if devices or "switches" in self.fed:
            self.every(WATCH_S, self._relay)

    def on_page_audio(self, audio: Audio) -> None:
        if self._accept_from_page("audio"):
            self.audio.send(audio)

    def on_page_frames(self, frame: Frame) -> None:
        if self._accept_from_page("video"):
            self.frames.send(frame)

    def on_switches(self, switches: Switches) -> None:
        before = self._liveness.off
        self._liveness.switch(switches, self.now_ns)
        if self._liveness.off != before:
            self.switched.send(Switches(off=switches.off))
        self._announce()

    def stop(self) -> None:
        for device in self._open:
            device.close()

    def _items(self) -> dict[str, list[script.Scripted]]:
        return {
            "audio": [*map(sources.recording, self.recordings)],
            "video": [*map(sources.video, self.videos), *map(sources.pose, self.poses)],
            "text": [*map(sources.text, self.say)],
        }

    def _devices(self) -> dict[str, Callable[[], Device]]:
        devices: dict[str, Callable[[], Device]] = {}
        if self.mic:
            from actors.capture.microphone import Microphone

            devices["audio"] = partial(Microphone, self.mic)
        if self.webcam:
            from actors.media.recordings import encode
            from actors.media.webcam import Webcam, lasting_name

            devices["video"] = partial(Webcam, lasting_name(self.webcam), encode)
        return devices

    def _play(self) -> None:
        self._announce()
        for name in list(self._due):
            while name in self._due and self._due[name][0] <= self.now_ns:
                time_ns, message = self._due[name]
                if message is not None and name not in self._liveness.off:
                    self._send(message, time_ns)
                if following := next(self._scripts[name], None):
                    self._due[name] = following
                else:
                    del self._due[name]
                    self.at(self.now_ns + END_NS, self._end)
        if self._due:
            self.at(min(time_ns for time_ns, _ in self._due.values()), self._play)

    def _send(self, message: Audio | Frame | Hand | Text, sensed_ns: int) -> None:
        ports: dict[type, Output] = {Audio: self.audio, Frame: self.frames, Hand: self.hands, Text: self.text}
        ports[type(message)].send(message, sensed_ns)

    def _end(self) -> None:
        self._liveness.scripted &= self._due.keys()
        self._announce()

    def _accept_from_page(self, name: str) -> bool:
        """Whether to pass a page's data on. It ends the stream's script, and displaces its device."""
        self._due.pop(name, None)
        self._liveness.hear_page(name, self.now_ns)
        self._announce()
        return name not in self._liveness.off

    def _receive(self, name: str, data: bytes) -> None:
        """Called from a device's thread."""
        if (sensed_ns := self.read_clock_ns()) >= 0:
            self._inbox[name].append((sensed_ns, data))
            self.post(self._relay)

    def _relay(self) -> None:
        for name, inbox in self._inbox.items():
            while inbox:
                sensed_ns, data = inbox.popleft()
                if self._liveness.hear_device(name, sensed_ns):
                    message = Audio(data, live=True) if name == "audio" else Frame(True, memoryview(data))
                    self._send(message, sensed_ns)
        self._announce()

    def _announce(self) -> None:
        if (streams := self._liveness.streams(self.now_ns)) != self._announced:
            self._announced = streams
            self.streams.send(streams)
