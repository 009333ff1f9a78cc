"""Real things that the robot has been taught: objects by their looks, and places by their printed markers."""

from typing import Literal

import msgspec

from schemas.message import Message

SHOWING_S = 15.0
"""How long the robot watches an object that it is shown."""


class StoredObject(msgspec.Struct, frozen=True):
    """All that was learned of one object."""

    name: str
    height_m: float
    is_coarse: bool
    """It was shown to a camera as coarse as the simulator's, so it is sought in such pictures too."""
    usual_match: float
    """ART2's match for a new view of it, from which its vigilance follows."""
    weights: tuple[tuple[tuple[int, ...], bytes], ...]
    """Arrays, each as its shape and its little-endian 32-bit floats."""
    cutouts: tuple[bytes, ...]
    """PNG files of the object alone, so that more photos can be added to them."""


class TaughtThings(Message, frozen=True):
    """Everything that has been taught, as it is stored. `objects` and `places` are as in `Names`."""

    retained = True

    version: Literal[1]
    objects: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    looks: tuple[StoredObject, ...] = ()

    def describe(self) -> str:
        return f"taught: {', '.join((*self.objects, *self.places)) or 'nothing'}"


class ThingLesson(Message, frozen=True):
    """A request to know a name as an object, as a place with a marker, or no longer."""

    name: str
    kind: Literal["object", "place", "forgotten"]
    look: StoredObject | None = None
    replaces: str = ""
    """The name that it had until now, if it is renamed."""

    def describe(self) -> str:
        return f'forget "{self.name}"' if self.kind == "forgotten" else f'learn the {self.kind} "{self.name}"'


class Show(Message, frozen=True):
    """A request to learn the object that stands on the floor before the robot."""

    name: str

    def describe(self) -> str:
        return f'learn the object in view as "{self.name}"'
