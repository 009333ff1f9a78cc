"""The speech recogniser, and the spotter that hears "alto" without waiting for it."""

from typing import TYPE_CHECKING, Literal

from msgspec.structs import replace

from actors import vocabulary
from actors.speech import engines
from graph.actor import Actor, File, Folder, Output
from schemas.evidence import Caption, ChannelState, Evidence
from schemas.media import Audio, Streams

if TYPE_CHECKING:
    from actors.speech.listener import Hearing

HEARTBEAT_S = 0.1
# Heartbeats with no sound between them. Time would mislead here: sound queues up while the engine works.
DRAINED = 2  # After its stream has ended, none is still on its way.
DEAF = 10  # A live microphone is lost.


class _Hears(Actor):
    vocabulary: File = ""
    profile: str = "default"
    """The operator whose enrolled voice to use."""

    evidence = Output(Evidence)

    def silent(self) -> set[str]:
        return set() if "audio" in self.fed else {"evidence"}

    def memory_key(self) -> str:
        return engines.voice_key(self.profile)


class Speech(_Hears):
    """Turns each utterance into probabilities over commands."""

    slow = True

    engine: engines.EngineName = "whisper"
    model: Folder = ""
    """A folder that holds the engine's model, in place of the download."""

    state = Output(ChannelState)
    captions = Output(Caption)

    def prepare(self) -> dict[str, str]:
        if "audio" not in self.fed:
            return {}
        vocabulary.load(self.vocabulary)
        return {self.engine: engines.locate(self.engine, self.model)[1]}

    def start(self) -> None:
        self._stream = "on" if "audio" in self.fed else "ended"
        self._state = ""
        self._live = False
        self._quiet = 0
        self._listener = None
        if "audio" in self.fed:
            from actors.speech.listener import Listener

            words = vocabulary.load(self.vocabulary)
            self._listener = Listener(engines.load(self.engine, self.model, words, self.memory), words)
        self.every(HEARTBEAT_S, self._beat)

    def on_audio(self, message: Audio) -> None:
        assert self._listener
        self._live, self._quiet = message.live, 0
        if hearing := self._listener.push(message.pcm, self.envelope.sensed_ns):
            self._report(hearing)
        elif self._listener.pending and self._state != "pending":
            self._announce("pending")

    def on_streams(self, message: Streams) -> None:
        if message.audio != self._stream:
            self._stream, self._quiet = message.audio, 0

    def _beat(self) -> None:
        self._quiet += 1
        if self._stream == "lost" or (self._live and self._quiet > DEAF):
            if self._listener:
                self._listener.flush()  # What a lost microphone cut short may not be what was meant.
            self._announce("lost")
        elif self._stream == "ended" and self._quiet >= DRAINED:
            if self._listener and (hearing := self._listener.flush()):
                self._report(hearing)
            else:
                self._announce("ended")
        else:
            self._announce("pending" if self._listener and self._listener.pending else "idle")

    def _report(self, hearing: "Hearing") -> None:
        self.captions.send(Caption(hearing.transcript), hearing.end_ns)
        self.evidence.send(replace(hearing.evidence, live=self._live), hearing.end_ns)
        self._announce("idle")

    def _announce(self, state: Literal["idle", "pending", "ended", "lost"]) -> None:
        self._state = state
        self.state.send(ChannelState("speech", state))


class Spotter(_Hears):
    """Listens for stop words alone, with the HMM."""

    def prepare(self) -> dict[str, str]:
        return {"hmm": engines.locate("hmm", "")[1]} if "audio" in self.fed else {}

    def start(self) -> None:
        if "audio" in self.fed:
            from actors.speech.spotter import StopSpotter

            words = vocabulary.load(self.vocabulary)
            self._spotter = StopSpotter(engines.load("hmm", "", words, self.memory), words)

    def on_audio(self, message: Audio) -> None:
        if spotted := self._spotter.push(message.pcm, self.envelope.sensed_ns):
            evidence, end_ns = spotted
            self.evidence.send(replace(evidence, live=message.live), end_ns)
