"""Everything that the robot can recognise, together."""

from typing import TYPE_CHECKING

import numpy as np

from actors.perception.appearances import load_catalogue
from actors.perception.landmarks import Landmarks
from actors.perception.lens import Lens
from actors.perception.library import Library
from actors.perception.markers import Markers
from actors.perception.vision import Observation
from schemas import things
from schemas.description import DETAILED_PX, Camera
from schemas.objects import TaughtThings
from schemas.sightings import OPERATOR, Sighting, Sightings

if TYPE_CHECKING:
    from actors.perception.objects.taught import TaughtObject


class Recogniser:
    """Agents, things that go by their colour, taught objects and markers."""

    def __init__(self, library: Library, vigilance: float, landmarks: str, vocabulary: str) -> None:
        """`landmarks` and `vocabulary` are the user's files, if any."""
        self._library, self._vigilance = library, vigilance
        self._landmarks = Landmarks(load_catalogue(landmarks, vocabulary))
        self._places = OPERATOR, *things.load(vocabulary).places
        self.know(TaughtThings(1))

    def know(self, taught: TaughtThings) -> None:
        self._markers = Markers([*taught.places, *self._places])
        self._objects: list[TaughtObject] = []
        self._coarse_objects: list[TaughtObject] = []
        for stored in taught.looks:
            from actors.perception.objects.taught import load_object  # Slow to import, and seldom needed.

            self._objects.append(thing := load_object(stored))
            self._coarse_objects += [thing] if stored.is_coarse else []

    def recognise(self, rgb: np.ndarray, camera: Camera) -> tuple[Sightings, Observation]:
        """An object that is taught under the name of a coloured one takes its place."""
        observation, is_detailed = Observation(rgb, camera, self._landmarks), rgb.shape[1] >= DETAILED_PX
        seen, known = list(observation.sightings(self._library, self._vigilance)), list(self._landmarks.names)
        if sought := self._objects if is_detailed else self._coarse_objects:
            from actors.perception.objects.search import find_objects

            names = [thing.name for thing in sought]
            seen = [each for each in seen if each.kind != "object" or each.name not in names]
            seen, known = _besides(find_objects(rgb, sought, camera), seen), known + names
        if is_detailed:
            seen = _besides(self._markers.find(rgb, Lens.of(camera, rgb.shape)), seen)
            known += self._markers.names
        return Sightings(tuple(seen), tuple(dict.fromkeys(known))), observation


def _besides(surer: list[Sighting], others: list[Sighting]) -> list[Sighting]:
    """`surer`, and those of `others` whose middles are outside them: a red apple is no red ball."""

    def covers(first: Sighting, second: Sighting) -> bool:
        left, top, width, height = first.box_px
        x, y, across, down = second.box_px
        return left <= x + across / 2 <= left + width and top <= y + down / 2 <= top + height

    return surer + [other for other in others if not any(covers(each, other) for each in surer)]
