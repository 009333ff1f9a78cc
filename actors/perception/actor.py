"""Reports what each frame of the head camera shows, and learns agents on request."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from graph import learned
from graph.actor import Actor, File, Output
from schemas.description import Camera, Description
from schemas.media import Image
from schemas.sightings import Lesson, Sightings

if TYPE_CHECKING:
    from actors.perception.library import Library

MEMORY_KEY = "agents"
VIGILANCE = 0.98


def load_library(stored: bytes | None) -> "Library":
    from actors.perception.library import Library

    return Library.decode(stored, learned.path(MEMORY_KEY))


class Perception(Actor):
    vigilance: Annotated[float, Meta(ge=0, le=1)] = VIGILANCE
    landmarks: File = ""

    sightings = Output(Sightings)

    def memory_key(self) -> str:
        return MEMORY_KEY

    def start(self) -> None:
        import cv2

        from actors.perception.landmarks import Landmarks, load_catalogue
        from actors.perception.vision import Vision

        cv2.setNumThreads(1)
        self._library = load_library(self.memory)
        self._landmarks = Landmarks(load_catalogue(self.landmarks))
        self._vision = Vision(self._library, self._landmarks, self.vigilance)
        self._camera: Camera | None = None

    def on_description(self, robot: Description) -> None:
        self._camera = robot.camera

    def on_camera(self, image: Image) -> None:
        import numpy as np

        if self._camera:
            rgb = np.frombuffer(image.rgb, np.uint8).reshape(image.height_px, image.width_px, 3)
            self.sightings.send(Sightings(tuple(self._vision.look(rgb, self._camera)), self._landmarks.names))

    def on_lessons(self, lesson: Lesson) -> None:
        self._library.learn(lesson)
        self.remember(self._library.encode())
