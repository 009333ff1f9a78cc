"""Reports what each frame of the head camera shows, and learns agents on request."""

import sys
from typing import TYPE_CHECKING, Annotated

import msgspec
from msgspec import Meta

from actors.perception.appearances import load_catalogue
from graph.actor import Actor, File, Output
from graph.storage import learned
from schemas.description import Camera, Description
from schemas.media import Image
from schemas.message import to_ns
from schemas.objects import TaughtThings
from schemas.operator import NAME_IN_USE, UNKNOWN_NAME, Revision, Taken
from schemas.phrase import Phrase
from schemas.sightings import KnownAgents, Lesson, Look, Sightings

if TYPE_CHECKING:
    from actors.perception.library import Library
    from actors.perception.live_teaching import LiveTeaching

MEMORY_KEY = "agents"
VIGILANCE = 0.98  # Chosen on the simulator's seven untaught patterns.
TEACHING_NS = to_ns(1.5)  # How long it watches an agent that it is asked to learn.
MAX_NAME = 40  # Characters.
BAD_NAME = Phrase(
    f'el nombre de un agente tiene de 1 a {MAX_NAME} caracteres, y no es "unknown" ni "none"',
    f'an agent\'s name has 1 to {MAX_NAME} characters, and is not "unknown" or "none"',
)
BUSY = Phrase("todavía está aprendiendo otro agente", "it is still learning another agent")


def is_name(name: str) -> bool:
    return name.isprintable() and 0 < len(name.strip()) <= MAX_NAME and name not in ("unknown", "none")


def load_library(stored: bytes | None) -> "Library":
    from actors.perception.library import Library

    return Library.decode(stored, learned.path(MEMORY_KEY))


def taught(stored: bytes | None, lesson: Lesson) -> bytes:
    """The stored agents after one more lesson."""
    library = load_library(stored)
    library.learn(lesson)
    return library.encode()


class Perception(Actor):
    """Sends `Sightings` for each camera frame, once the robot's description has come."""

    vigilance: Annotated[float, Meta(ge=0, le=1)] = VIGILANCE
    landmarks: File = ""
    vocabulary: File = ""

    sightings = Output(Sightings)
    known = Output(KnownAgents)
    taken = Output(Taken)

    def memory_key(self) -> str:
        return MEMORY_KEY

    def update_memory(self, stored: bytes | None, state: bytes) -> bytes:
        """Applies one lesson to what is stored now, so that other runs' lessons are kept."""
        return taught(stored, msgspec.msgpack.decode(state, type=Lesson))

    def validate_setup(self, senders: object) -> None:
        kept = dict(load_catalogue(self.landmarks, self.vocabulary).hues())
        if self.landmarks and (lost := [name for name, _ in load_catalogue().hues() if name not in kept]):
            print(f"With {self.landmarks}, the camera does not look for: {', '.join(lost)}.", file=sys.stderr)

    def start(self) -> None:
        import cv2

        from actors.perception.recogniser import Recogniser

        cv2.setNumThreads(1)
        self._library = load_library(self.memory)
        self._recogniser = Recogniser(self._library, self.vigilance, self.landmarks, self.vocabulary)
        self._teaching: LiveTeaching | None = None
        self._camera: Camera | None = None
        self.at(self.now_ns, self._list_agents)

    def on_description(self, robot: Description) -> None:
        self._camera = robot.camera

    def on_taught(self, taught: TaughtThings) -> None:
        self._recogniser.know(taught)

    def on_camera(self, image: Image) -> None:
        import numpy as np

        if self._camera:
            rgb = np.frombuffer(image.rgb, np.uint8).reshape(image.height_px, image.width_px, 3)
            sightings, observation = self._recogniser.recognise(rgb, self._camera)
            self.sightings.send(_placeable(sightings, image))
            if self._teaching:
                self._teaching.observe(observation)

    def on_looks(self, look: Look) -> None:
        from actors.perception.live_teaching import LiveTeaching

        if self._teaching or not is_name(look.name):
            self.taken.send(Taken(look.name, BUSY if self._teaching else BAD_NAME))
        else:
            self._teaching, self._asked = LiveTeaching(look, self._library, self.vigilance), self.envelope.id
            self.at(self.now_ns + TEACHING_NS, self._conclude)

    def on_lessons(self, lesson: Lesson) -> None:
        self._library.learn(lesson)
        self.remember(msgspec.msgpack.encode(lesson))
        self._list_agents()

    def on_revisions(self, revision: Revision) -> None:
        if revision.kind != "agent":
            return
        problem, name = Phrase(), revision.new_name
        if revision.name not in self._library.agents:
            problem = UNKNOWN_NAME
        elif name in self._library.agents:
            problem = NAME_IN_USE
        elif name and not is_name(name):
            problem = BAD_NAME
        else:
            self.on_lessons(Lesson(revision.name, None, 0.0, (), name))
        self.taken.send(Taken(revision.name, problem))

    def _list_agents(self) -> None:
        self.known.send(KnownAgents({name: agent.valence for name, agent in self._library.agents.items()}))

    def _conclude(self) -> None:
        assert self._teaching
        teaching, self._teaching = self._teaching, None
        if not (problem := teaching.problem()):
            self.on_lessons(teaching.lesson())
        self.taken.send(Taken(teaching.look.name, problem), causes=[self._asked])


def _placeable(sightings: Sightings, image: Image) -> Sightings:
    """Leaves out an object whose foot is below the picture. Its distance is a guess, which spoils a grab."""
    seen = (
        each
        for each in sightings.seen
        if each.kind != "object" or each.box_px[1] + each.box_px[3] <= image.height_px
    )
    return Sightings(tuple(seen), sightings.known)
