"""Short-term memory of the agents, objects and places that the camera has shown."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from actors.decision.navigation.dead_reckoning import SensorPose
from schemas.message import Envelope
from schemas.sightings import OPERATOR, Kind, Sighting, Sightings
from schemas.world import plain_name

CONFIRMING_SIGHTINGS = 3  # One frame may be mistaken.
UNCONFIRMED_S = 1.5  # Those sightings must follow each other within this.
AGENT_MEMORY_S = 60.0  # An agent may move. Other things are kept until they are missed.
SAME_WITHIN_M, SAME_WITHIN_SHARE = 0.35, 0.25
"""Two sightings are of one thing if they are so near, plus so much of the further one's distance."""
DOUBLE_M = 1.5  # A like thing so near one that is picked up, and not in view, was that one, misplaced.
NEAREST_M = 0.05  # Nothing nearer the camera is in the picture.
USUAL_SIZE_M = 0.05  # Of an object, until a picture has shown it.
SIZE_SHARE = 0.2  # Of each picture, in its estimate of a size.
CARRIED_S = 5.0  # Longer than the blind end of a grab.
IN_VIEW_S = 0.35  # It may be missed in two or three frames.


class Optics(NamedTuple):
    """Of the camera. `focal_px` is 0 until it has given a picture."""

    focal_px: float
    height_m: float


@dataclass(eq=False)
class TrackedObject:
    """An agent, object or place, where it was last seen."""

    kind: Kind
    name: str
    at: complex
    seen_from: complex
    seen_s: float = 0.0
    sightings: int = 0
    source: Envelope | None = None
    """Of its latest sighting."""
    width_m: float = USUAL_SIZE_M
    height_m: float = USUAL_SIZE_M
    was_hidden: bool = False
    """It did not show from one side, so it is now approached only from where it was seen."""
    ignored_until_s: float = 0.0
    """Habituation: after it has been visited or fled, it stirs nothing for a while."""

    @property
    def is_landmark(self) -> bool:
        """Whether it stays where it is."""
        return self.kind == "place" and plain_name(self.name) != OPERATOR

    def in_view(self, now_s: float) -> bool:
        return now_s - self.seen_s < IN_VIEW_S


class ObjectMemory:
    """Iterates over the things that it is sure of."""

    def __init__(self) -> None:
        self._things: list[TrackedObject] = []
        self.glimpses: dict[str, TrackedObject] = {}
        """By name, the last object or place that it saw too briefly to be sure of."""
        self.recognisable: tuple[str, ...] | None = None
        """The objects and places that perception knows; None before its first frame."""

    def __iter__(self) -> Iterator[TrackedObject]:
        return (thing for thing in self._things if thing.sightings >= CONFIRMING_SIGHTINGS)

    def could_recognise(self, name: str) -> bool:
        return plain_name(name) in map(plain_name, self.recognisable or ())

    def see(
        self, sightings: Sightings, sensors: SensorPose, source: Envelope, now_s: float, optics: Optics
    ) -> None:
        self.recognisable = sightings.known
        self._things = [thing for thing in self._things if now_s - thing.seen_s < _memory_s(thing)]
        for sighting in sightings.seen:
            if sighting.kind == "unknown":  # The range sensors keep the robot off it.
                continue
            at = sensors.point(sighting.distance_m, math.radians(sighting.bearing_deg))
            alike = [
                thing
                for thing in self._things
                if (thing.kind, thing.name) == (sighting.kind, sighting.name) and thing.source is not source
            ]
            thing = min(alike, key=lambda thing: abs(thing.at - at), default=None)
            if not thing or not _is_same(thing, at, sighting.distance_m):
                self._things.append(thing := TrackedObject(sighting.kind, sighting.name, at, sensors.at))
            thing.at = (thing.at + at) / 2 if thing.in_view(now_s) else at
            thing.seen_s, thing.seen_from, thing.source = now_s, sensors.at, source
            thing.sightings += 1
            if thing.sightings >= CONFIRMING_SIGHTINGS:
                self.glimpses.pop(thing.name, None)
            elif thing.kind in ("object", "place"):
                self.glimpses[thing.name] = thing
            if optics.focal_px:
                width_m, height_m = _size_m(sighting, optics)
                thing.width_m += SIZE_SHARE * (width_m - thing.width_m)
                thing.height_m += SIZE_SHARE * (height_m - thing.height_m)

    def pick_up(self, thing: TrackedObject, now_s: float) -> None:
        """Forgets where an object lay, now that the robot holds it."""
        for other in self._things:
            is_double = other.name == thing.name and abs(other.at - thing.at) < DOUBLE_M
            if other is thing or (is_double and now_s - other.seen_s > CARRIED_S):
                self.forget(other)

    def put_down(self, thing: TrackedObject, at: complex, beside: complex, now_s: float) -> None:
        """Remembers an object that the robot has let go."""
        self._things.append(replace(thing, at=at, seen_from=beside, seen_s=now_s))

    def shift_recent(self, by: complex, now_s: float) -> None:
        """The robot's position has been corrected, and so has that of whatever it has just seen."""
        for thing in self._things:
            if thing.source and now_s - thing.seen_s < CARRIED_S:
                thing.at, thing.seen_from = thing.at + by, thing.seen_from + by

    def forget(self, thing: TrackedObject) -> None:
        self._things = [other for other in self._things if other is not thing]


def _is_same(thing: TrackedObject, at: complex, distance_m: float) -> bool:
    """Whether a sighting with its name is of this thing. A place has only one marker."""
    further_m = max(distance_m, abs(thing.at - thing.seen_from))
    return thing.kind == "place" or abs(thing.at - at) <= SAME_WITHIN_M + SAME_WITHIN_SHARE * further_m


def _size_m(sighting: Sighting, optics: Optics) -> tuple[float, float]:
    """Its width and height. Its box runs from the near edge of its foot to the far edge of its top."""
    depth_m = sighting.distance_m * math.cos(math.radians(sighting.bearing_deg))
    width_m = sighting.box_px[2] * depth_m / optics.focal_px
    top_slope = optics.height_m / max(depth_m - width_m / 2, NEAREST_M) - sighting.box_px[3] / optics.focal_px
    return width_m, optics.height_m - top_slope * (depth_m + width_m / 2)


def _memory_s(thing: TrackedObject) -> float:
    if thing.sightings < CONFIRMING_SIGHTINGS:
        return UNCONFIRMED_S
    return math.inf if thing.kind in ("object", "place") else AGENT_MEMORY_S
