"""The state of the speech channel: its sound stream, its model, and any enrolment under way."""

from collections.abc import Callable

from msgspec.structs import replace

from actors.language.vocabulary import Vocabulary
from actors.speech import engines, voices
from actors.speech.hearing import Hearing
from actors.speech.hmm.enrolment import GuidedEnrolment
from actors.speech.listener import Listener
from schemas.errors import InputError
from schemas.evidence import ChannelState, State
from schemas.media import Audio, StreamState
from schemas.message import to_ns
from schemas.names import Names
from schemas.operator import Taken
from schemas.phrase import Phrase
from schemas.stop import is_too_old

# Heartbeats in a row with no sound. Elapsed time would mislead, as sound queues up while the engine works.
DRAINED_BEATS = 2  # After a stream has ended, none of its sound is still on its way.
LOST_BEATS = 10  # A live microphone is lost.
# After a longer load, what was said meanwhile is stale, and the queue may have dropped some of it.
BRIEF_LOAD_NS = to_ns(3.0)

_BAD_VOICE = Phrase(
    "la voz guardada en este perfil no sirve: regístrala de nuevo",
    "this profile's enrolled voice cannot be used: enrol it again",
)
_DROPPED = Phrase(
    "la computadora está muy ocupada y se perdió parte de lo dicho",
    "the computer is too busy, and part of what was said was lost",
)
_NO_MODEL_ES = 'no se pudo cargar el modelo de voz: revisa la red, o ejecuta "milpies models"'


class Recogniser:
    """Routes sound to the listener or to an enrolment, and gives `send` their results and its own state."""

    def __init__(
        self,
        engine: engines.EngineName,
        model: str,
        vocabulary: Vocabulary,
        voice: bytes | None,
        send: Callable[[ChannelState | Taken | Hearing], None],
    ) -> None:
        self._engine, self._model, self._vocabulary = engine, model, vocabulary
        self._voice, self._send = voice, send
        self._stream: StreamState = "ended"
        self._state: State | None = None
        self._problem = Phrase()
        self._live = False
        self._silent_beats = self._ready_ns = 0
        self._dropped_ns: int | None = None  # When it noticed that sound was missing, if that was lately.
        self._during_load: list[tuple[Audio, int]] = []
        self._listener: Listener | None = None
        self._enrolment: GuidedEnrolment | None = None

    def load(self) -> None:
        """Loads the model. Raises `InputError` if it cannot."""
        words, voice = self._vocabulary, voices.usable(self._voice)
        self._listener = Listener(engines.load(self._engine, self._model, words, voice), words)
        self._problem = _BAD_VOICE if voice != self._voice else Phrase()

    def reload(self, now_ns: int) -> None:
        """Loads the model in mid-run, where a failure is reported and not raised. Call `resume` next."""
        self._listener, self._problem, self._ready_ns = None, Phrase(), now_ns
        self._announce("loading")
        try:
            self.load()
        except InputError as error:
            self._problem = Phrase(_NO_MODEL_ES, str(error))

    def resume(self, now_ns: int) -> None:
        """Listens again after `reload`, and to the sound that came meanwhile if the load was brief."""
        if now_ns - self._ready_ns > BRIEF_LOAD_NS:
            self._ready_ns = now_ns
        waiting, self._during_load, self._silent_beats, self._state = self._during_load, [], 0, None
        for audio, sensed_ns in waiting:
            self.push(audio, sensed_ns)
        self.beat(now_ns)

    def push(self, audio: Audio, sensed_ns: int) -> None:
        """Takes 20 ms of sound."""
        self._live, self._silent_beats = audio.live, 0
        if not self._listener or sensed_ns < self._ready_ns:
            return
        if self._state == "loading":
            self._during_load.append((audio, sensed_ns))
        elif self._enrolment:
            if taken := self._enrolment.push(audio.pcm, sensed_ns):
                self._send(taken)
        elif hearing := self._listener.push(audio.pcm, sensed_ns):
            self._report(hearing)
        elif self._listener.pending and self._state != "pending":
            self._announce("pending")

    def note_dropped(self, after_ns: int, now_ns: int) -> None:
        """Some sound after `after_ns` never came. Unless the model was loading, that may have hidden a stop.

        So speech counts as lost, until any order that was said before is too old to be obeyed. It goes on
        listening, for a stop in what is left.
        """
        if self._listener and self._state != "loading" and after_ns >= self._ready_ns:
            self._dropped_ns = now_ns
            self._announce("idle")

    def set_stream(self, stream: StreamState) -> bool:
        """Notes the state of the sound's source. True if the model must now be loaded."""
        if stream == self._stream:
            return False
        self._stream, self._silent_beats = stream, 0
        if stream == "lost" and self._listener:
            self._listener.forget()
        return stream == "on" and not self._listener

    def set_voice(self, voice: bytes | None) -> bool:
        """Changes the operator's enrolled voice. True if the model must be loaded again for it."""
        earlier, self._voice = self._voice, voice
        if voice == earlier or not self._listener:
            return False
        self._problem = _BAD_VOICE if voice != voices.usable(voice) else Phrase()
        return self._engine == "hmm"

    def learn(self, names: Names) -> None:
        """Hears these names from now on, with no new load of the model."""
        self._vocabulary.learn(names)
        if self._listener:
            self._listener.refresh_words()

    def prompt(self, word: str, now_ns: int) -> None:
        """Takes the next utterance as an example of `word`. No sound is a command until `end_enrolment`."""
        self._enrolment = self._enrolment or GuidedEnrolment(voices.usable(self._voice))
        self._enrolment.ask(word, now_ns)
        if self._listener:
            self._listener.forget()

    def drain_enrolment(self) -> bytes | None:
        """The voice in the words that an enrolment has taken since the last call."""
        return self._enrolment.drain() if self._enrolment else None

    def end_enrolment(self) -> GuidedEnrolment | None:
        """Goes back to hearing commands, and gives the enrolment that was under way."""
        enrolment, self._enrolment = self._enrolment, None
        return enrolment

    def beat(self, now_ns: int) -> None:
        """Sends the heartbeat, and notices a stream that has ended or fallen silent."""
        if self._state == "loading":
            return
        self._silent_beats += 1
        if self._dropped_ns is not None and is_too_old(self._dropped_ns, now_ns):
            self._dropped_ns = None
        if not self._listener:
            self._announce("ended" if self._stream == "ended" else "lost")
        elif self._stream == "ended" and self._silent_beats >= DRAINED_BEATS:
            if hearing := self._listener.flush():
                self._report(hearing)
            else:
                self._announce("ended")
        elif self._stream == "lost" or (self._live and self._silent_beats > LOST_BEATS):
            self._listener.forget()  # What a lost microphone cut short may not be what was meant.
            self._announce("lost")
        else:
            self._announce("pending" if self._listener.pending else "idle")

    def _report(self, hearing: Hearing) -> None:
        self._send(hearing._replace(evidence=replace(hearing.evidence, live=self._live)))
        self._announce("idle")

    def _announce(self, state: State) -> None:
        self._state = state
        if self._dropped_ns is not None and state in ("idle", "pending"):
            self._send(ChannelState("speech", "lost", _DROPPED))
        else:
            self._send(ChannelState("speech", state, self._problem))
