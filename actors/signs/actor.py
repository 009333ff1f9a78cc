"""The signs actor: a thin shell around `SignChannel`."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated

import msgspec

from actors.language import taught, vocabulary
from actors.language.text import split
from actors.language.vocabulary import Vocabulary
from actors.signs.channel import SignChannel
from actors.signs.labels import Method
from actors.signs.models import HANDS, POSE
from actors.signs.profile import SignProfile, enrolled, restore
from graph.actor import Actor, File, Output
from schemas.command import Order
from schemas.errors import InputError
from schemas.evidence import ChannelState, Evidence
from schemas.hands import Enrolment, Hand, KnownSigns, SignView, Spelled
from schemas.media import Frame, Streams
from schemas.message import Message
from schemas.names import Names
from schemas.operator import Profile, Prompt, Revision, Taken, profile_key
from schemas.phrase import LanguageCode, Phrase

if TYPE_CHECKING:
    from actors.signs.reader import Reader

HEARTBEAT_S = 0.1  # Ten to each `schemas.stop.RECOGNISER_SILENCE_S`.
DAMAGED = Phrase(
    "las señas de este perfil están dañadas; hay que registrarlas otra vez",
    "this profile's signs are damaged; enrol them again",
)


class Signs(Actor):
    """Turns the operator's frames or hand landmarks into evidence for fusion."""

    slow = True

    vocabulary: File = ""
    language: LanguageCode = "es"
    """That in which spelled words are completed."""
    profile: str = "default"
    hold_s: Annotated[float, msgspec.Meta(ge=0.2, le=5)] = 0.58
    """The usual hold of a letter. One that moves the robot may need 0.25 s less, or up to 1.2 s more."""
    recogniser: Method = "landmarks"
    weights: File = ""

    evidence = Output(Evidence)
    state = Output(ChannelState)
    view = Output(SignView)
    spelled = Output(Spelled)
    known = Output(KnownSigns)
    taken = Output(Taken)

    def memory_key(self) -> str:
        return profile_key("signs", self.profile)

    def update_memory(self, stored: bytes | None, state: bytes) -> bytes:
        """Applies one enrolment to what is stored now, so that other runs' enrolments are kept."""
        enrolment = msgspec.msgpack.decode(state, type=Enrolment)
        return enrolled(stored, profile_key("signs", enrolment.profile), enrolment)

    def prepare(self) -> dict[str, str]:
        known = restore(self.memory, self.memory_key())
        if "hands" in self.fed and self.recogniser != "landmarks":
            raise InputError(f'The "{self.recogniser}" recogniser reads pictures, not hand poses.')
        if self.weights or self.recogniser != "landmarks":  # Bad weights are reported before the run.
            self.readers(pictures=False)
        if "frames" not in self.fed or self.recogniser != "landmarks":
            return {}
        models = (HANDS, POSE) if known.words else (HANDS,)
        for model in models:
            model.folder()
        return {model.name: model.sha256 for model in models}

    def start(self) -> None:
        has_model, self._words = "frames" in self.fed, vocabulary.load(self.vocabulary, self.language)
        reader = self.readers(has_model, self._words)() if self.fed & {"frames", "hands"} else None
        self._channel = SignChannel(reader, has_model, lambda: self.readers(False, self._words)(), self._send)
        self._renaming: Revision | None = None
        self._gone_and_new: tuple[set[str], set[str]] = set(), set()  # The last change in the objects' names.
        self.every(HEARTBEAT_S, self._heartbeat)
        self.at(self.now_ns, self._list_signs)

    def readers(self, pictures: bool = True, words: Vocabulary | None = None) -> Callable[[], "Reader"]:
        """Makes fresh readers that share their models. The command line reads files with them too."""
        from actors.signs import perceptron, recogniser
        from actors.signs.reader import Reader
        from actors.signs.words.camera import body_networks

        weights = perceptron.load(self.weights, self.recogniser)
        words = words or taught.load_vocabulary(self.vocabulary, self.language)
        networks = recogniser.networks_for(self.recogniser) if pictures else None
        known = restore(self.memory, self.memory_key())
        bodies = body_networks(networks) if networks and known.words else None
        return partial(Reader, weights, networks, known, words, self.hold_s, bodies)

    def on_frames(self, frame: Frame) -> None:
        self._channel.frame(self.now_ns, frame, self.envelope.sensed_ns)
        self._load_if_asked()

    def on_hands(self, hand: Hand) -> None:
        self._channel.hand(self.now_ns, hand, self.envelope.sensed_ns)

    def on_streams(self, streams: Streams) -> None:
        self._channel.set_video(self.now_ns, streams.video)
        self._load_if_asked()

    def on_orders(self, order: Order) -> None:
        """Any other channel's order closes the spelling. The stop that opened it comes back here too."""
        if order.channels != ("signs",):
            self._channel.close_spelling(self.now_ns)

    def on_names(self, names: Names) -> None:
        before, after = set(self._words.learned.objects), set(names.objects)
        self._words.learn(names)
        if before != after:
            self._gone_and_new = before - after, after - before
            self._follow_renaming()

    def on_requests(self, enrolment: Enrolment) -> None:
        if enrolment.profile == self.profile:
            known = restore(self.memory, self.memory_key()).updated(enrolment)
            self.memory = msgspec.msgpack.encode(known)
            self.remember(msgspec.msgpack.encode(enrolment))
            self._channel.use_profile(known)
            self.known.send(known.listed())

    def on_revisions(self, revision: Revision) -> None:
        if revision.kind == "sign":
            known = restore(self.memory, self.memory_key())
            change = known.revision(self.profile, revision.name, revision.new_name)
            if isinstance(change, Enrolment):
                self.on_requests(change)
            self.taken.send(Taken(revision.name, change if isinstance(change, Phrase) else Phrase()))
        elif revision.kind == "object":
            self._renaming = revision
            self._follow_renaming()

    def on_profiles(self, operator: Profile) -> None:
        if operator.name != self.profile:
            self._channel.discard_examples()
        self.profile, self.memory = operator.name, operator.signs
        try:
            self._channel.use_profile(restore(self.memory, self.memory_key()))
        except InputError:
            self.memory = None
            self._channel.use_profile(SignProfile(), DAMAGED)
        self._list_signs()
        self._channel.publish(self.now_ns)

    def on_prompts(self, prompt: Prompt) -> None:
        if prompt.sense != "signs":
            return
        if prompt.label:
            self._channel.prompt(self.now_ns, prompt.label, prompt.meaning)
        else:
            if (enrolment := self._channel.end_enrolment(self.profile)) != Enrolment(self.profile):
                self.on_requests(enrolment)
            self.taken.send(Taken(""))
        self._channel.publish(self.now_ns)

    def _follow_renaming(self) -> None:
        """Rewrites the meanings that name a renamed object, once the names show that the request was granted.

        The request and the new names come from different actors, so either may arrive first.
        """
        gone, new = self._gone_and_new
        if not self._renaming or gone != {self._renaming.name} or len(new) != 1:
            return
        [name], [new_name] = gone, new
        if split(new_name) == split(self._renaming.new_name):
            self._renaming = None
            change = restore(self.memory, self.memory_key()).with_object_renamed(self.profile, name, new_name)
            if change.lessons or change.words:
                self.on_requests(change)

    def _load_if_asked(self) -> None:
        """Loading blocks the loop, so it waits for a timer, by when the operator has been told of it."""
        if self._channel.loading:
            self.at(self.now_ns, self._load)
        elif self._channel.lacks_pose_model:
            self.at(self.now_ns, self._load_pose)

    def _load(self) -> None:
        self._channel.load_model(self.now_ns, self.recogniser)

    def _load_pose(self) -> None:
        self._channel.load_pose_model(self.now_ns, self.recogniser)

    def _heartbeat(self) -> None:
        self._channel.heartbeat(self.now_ns)

    def _list_signs(self) -> None:
        self.known.send(restore(self.memory, self.memory_key()).listed())

    def _send(self, port: str, message: Message) -> None:
        """A letter is saved as soon as it is taken, so that no end of the run loses it."""
        if isinstance(message, Taken) and (lessons := self._channel.take_lessons()):
            self.on_requests(Enrolment(self.profile, lessons))
        getattr(self, port).send(message)
