"""Keeps what has been taught of real things, and learns an object that the robot is shown."""

from collections.abc import Generator
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from actors.language import vocabulary
from actors.perception.objects import store
from graph.actor import Actor, File, Output
from graph.runtime import watchdog
from schemas.description import Camera, Description
from schemas.errors import InputError
from schemas.media import Image
from schemas.message import to_ns
from schemas.names import OBJECTS_KEY, Names
from schemas.objects import SHOWING_S, Show, StoredObject, TaughtThings, ThingLesson
from schemas.operator import NAME_IN_USE, UNKNOWN_NAME, Revision, Taken
from schemas.phrase import Phrase

if TYPE_CHECKING:
    from actors.perception.objects.showing import Showing

STEP_NS = to_ns(0.02)  # Between the steps of learning, so that actors in the same process get their turn.
BUSY = Phrase("todavía está aprendiendo otro objeto", "it is still learning another object")
NO_CAMERA = Phrase("este robot no tiene cámara", "this robot has no camera")


class ObjectTeacher(Actor):
    """Tells perception how each taught thing looks, and fusion its name."""

    vocabulary: File = ""

    taught = Output(TaughtThings)
    names = Output(Names)
    taken = Output(Taken)

    def memory_key(self) -> str:
        return OBJECTS_KEY

    def update_memory(self, stored: bytes | None, state: bytes) -> bytes:
        """Applies one lesson to what is stored now, so that other runs' lessons are kept."""
        return store.updated(stored, msgspec.msgpack.decode(state, type=ThingLesson))

    def prepare(self) -> dict[str, str]:
        from actors.perception.models import MODELS

        if not store.decode(self.memory).looks:
            return {}
        MODELS["objects"].folder()
        return {"objects": MODELS["objects"].sha256}

    def start(self) -> None:
        self._taught = store.decode(self.memory)
        self._camera: Camera | None = None
        self._showing: Showing | None = None
        if self._taught != TaughtThings(1):
            self.at(self.now_ns, self._share)

    def on_description(self, robot: Description) -> None:
        self._camera = robot.camera

    def on_lessons(self, lesson: ThingLesson) -> None:
        self._taught = store.after(self._taught, lesson)
        self.remember(msgspec.msgpack.encode(lesson))
        self._share()

    def on_revisions(self, revision: Revision) -> None:
        if revision.kind == "object":
            self.taken.send(Taken(revision.name, self._revise(revision.name, revision.new_name) or Phrase()))

    def _revise(self, name: str, new_name: str) -> Phrase | None:
        """Returns why it cannot. A place can only be forgotten, as its printed marker stands for its name."""
        if not new_name and name in (*self._taught.objects, *self._taught.places):
            self.on_lessons(ThingLesson(name, "forgotten"))
            return None
        if not (look := store.look_of(self._taught, name)):
            return UNKNOWN_NAME
        words = vocabulary.load(self.vocabulary)
        if (new_name := store.spelled(new_name, self._taught, words)) in self._taught.objects:
            return NAME_IN_USE
        others = store.after(self._taught, ThingLesson(name, "forgotten"))
        if not (problem := store.objection(new_name, "object", others, words)):
            self.on_lessons(ThingLesson(new_name, "object", replace(look, name=new_name), name))
        return problem

    def on_shows(self, show: Show) -> None:
        from actors.perception.objects.showing import Showing

        words = vocabulary.load(self.vocabulary)
        name = store.spelled(show.name, self._taught, words)
        problem = BUSY if self._showing else store.objection(name, "object", self._taught, words)
        if problem or not self._camera:
            self.taken.send(Taken(show.name, problem or NO_CAMERA))
            return
        self._showing, self._asked = Showing(name, self._camera), (show.name, self.envelope.id)
        self._learning: Generator[None, None, StoredObject | Phrase] = self._showing.learn(
            store.look_of(self._taught, name)
        )
        self.at(self.now_ns + to_ns(SHOWING_S), self._learn)

    def on_camera(self, image: Image) -> None:
        if self._showing:
            import numpy as np

            self._showing.observe(
                np.frombuffer(image.rgb, np.uint8).reshape(image.height_px, image.width_px, 3)
            )

    def _learn(self) -> None:
        try:
            with watchdog.paused():
                next(self._learning)
        except StopIteration as end:
            self._conclude(end.value)
        except InputError as error:  # The model could not be fetched.
            self._conclude(Phrase(str(error), str(error)))
        else:
            self.at(self.now_ns + STEP_NS, self._learn)

    def _conclude(self, result: StoredObject | Phrase) -> None:
        self._showing, (label, cause) = None, self._asked
        if isinstance(result, StoredObject):
            self.on_lessons(ThingLesson(result.name, "object", result))
        self.taken.send(Taken(label, result if isinstance(result, Phrase) else Phrase()), causes=[cause])

    def _share(self) -> None:
        self.taught.send(self._taught)
        self.names.send(Names(self._taught.objects, self._taught.places))
