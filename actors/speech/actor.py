"""The speech actor, and the spotter that hears "alto" without waiting for it."""

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from actors.language import vocabulary
from actors.speech import engines
from graph.actor import Actor, File, Folder, Output
from schemas.evidence import Caption, ChannelState, Evidence
from schemas.media import Audio, Streams
from schemas.message import Envelope
from schemas.names import Names
from schemas.operator import Profile, Prompt, Taken, profile_key
from schemas.phrase import LanguageCode

if TYPE_CHECKING:  # The rest is imported on use, so that `milpies check` need not load numpy.
    from actors.speech.hearing import Hearing
    from actors.speech.spotter import StopSpotter

HEARTBEAT_S = 0.1  # Ten of these fit in the silence after which fusion takes speech for lost.


class _AudioActor(Actor):
    """What both actors share. With no sound at the start, they load no model until a microphone is on."""

    vocabulary: File = ""
    profile: str = "default"
    """The operator whose enrolled voice to use."""

    evidence = Output(Evidence)
    state = Output(ChannelState)

    def memory_key(self) -> str:
        return profile_key("speech", self.profile)


class Speech(_AudioActor):
    """Turns each utterance into probabilities over commands, and enrols voices."""

    slow = True

    engine: engines.EngineName = "whisper"
    language: LanguageCode = "es"
    """That which is spoken. English needs a Whisper engine."""
    model: Folder = ""
    """A folder that holds the engine's model, in place of the download."""

    captions = Output(Caption)
    taken = Output(Taken)

    def update_memory(self, stored: bytes | None, state: bytes) -> bytes:
        """Adds one enrolment to the stored voice, which another run may have added to meanwhile."""
        from actors.speech import voices

        return voices.join(stored, state)

    def validate_setup(self, senders: object) -> None:
        engines.check_language(self.engine, self.language)

    def prepare(self) -> dict[str, str]:
        if self.memory is not None:
            from actors.speech import voices

            voices.check(self.memory, self.memory_key())
        if "audio" not in self.fed:
            return {}
        vocabulary.load(self.vocabulary)
        return engines.fetch(self.engine, self.model)

    def start(self) -> None:
        from actors.speech.recogniser import Recogniser

        words = vocabulary.load(self.vocabulary, self.language)
        self._recogniser = Recogniser(self.engine, self.model, words, self.memory, self._send)
        self._last_audio: Envelope | None = None
        if "audio" in self.fed:
            self._recogniser.set_stream("on")
            self._recogniser.load()
        self.every(HEARTBEAT_S, self._beat)

    def on_audio(self, message: Audio) -> None:
        last, self._last_audio = self._last_audio, self.envelope
        if last and self.envelope.skips_after(last):
            self._recogniser.note_dropped(last.sensed_ns, self.now_ns)
        self._recogniser.push(message, self.envelope.sensed_ns)

    def on_streams(self, message: Streams) -> None:
        if self._recogniser.set_stream(message.audio):
            self._reload()

    def on_names(self, message: Names) -> None:
        self._recogniser.learn(message)

    def on_profiles(self, message: Profile) -> None:
        if message.name != self.profile:
            self._recogniser.end_enrolment()  # One person's words are never saved under another's name.
        self.profile = message.name
        self._use(message.speech)

    def on_prompts(self, message: Prompt) -> None:
        if message.sense != "speech":
            return
        if message.label:
            self._recogniser.prompt(message.label, self.envelope.sensed_ns)
            return
        enrolment = self._recogniser.end_enrolment()
        if enrolment and enrolment.taken:
            self._use(enrolment.voice)
        self.taken.send(Taken(""))

    def _use(self, voice: bytes | None) -> None:
        if self._recogniser.set_voice(voice):
            self._reload()

    def _reload(self) -> None:
        """The actor's clock stands still within a handler, so a timer tells when the load ended."""
        self._recogniser.reload(self.now_ns)
        self.at(self.now_ns, self._resume)

    def _resume(self) -> None:
        self._recogniser.resume(self.now_ns)

    def _beat(self) -> None:
        self._recogniser.beat(self.now_ns)

    def _send(self, result: "ChannelState | Taken | Hearing") -> None:
        if isinstance(result, ChannelState):
            self.state.send(result)
        elif isinstance(result, Taken):
            if not result.problem and (added := self._recogniser.drain_enrolment()):
                self.remember(added)  # At once, so that no end of the run loses it.
            self.taken.send(result)
        else:
            self.evidence.send(result.evidence, result.end_ns)
            self.captions.send(Caption(result.transcript), result.end_ns)


class Spotter(_AudioActor):
    """Listens all the time, for stop words alone."""

    model: File = ""
    """Weights of your own for its network, in place of those that ship."""

    def prepare(self) -> dict[str, str]:
        if "audio" not in self.fed:
            return {}
        from actors.speech import spotter

        spotter.StopSpotter(self.model)
        return {"stops": engines.file_hash(Path(self.model or spotter.WEIGHTS))}

    def start(self) -> None:
        self._voice = self.memory
        self._spotter = self._load() if "audio" in self.fed else None
        self.every(HEARTBEAT_S, self._beat)

    def on_profiles(self, message: Profile) -> None:
        self.profile = message.name
        if message.speech != self._voice:
            self._voice = message.speech
            self._spotter = self._spotter and self._load()

    def on_audio(self, message: Audio) -> None:
        self._spotter = self._spotter or self._load()
        if evidence := self._spotter.push(message.pcm, self.envelope.sensed_ns):
            self.evidence.send(replace(evidence, live=message.live))

    def _beat(self) -> None:
        """While it is down, a spoken stop could be missed, so fusion then takes speech for lost."""
        if self._spotter:
            self.state.send(ChannelState("speech", "spotting"))

    def _load(self) -> "StopSpotter":
        from actors.speech import voices
        from actors.speech.spotter import EnrolledSpotter, StopSpotter

        if not (voice := voices.usable(self._voice)):
            return StopSpotter(self.model)
        words = vocabulary.load(self.vocabulary)
        return StopSpotter(self.model, EnrolledSpotter(engines.load("hmm", "", words, voice), words))
