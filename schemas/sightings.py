"""What the robot's camera shows, and how it is taught a new agent."""

from typing import Literal

import msgspec

from schemas.message import Message

Valence = Literal["attractive", "repulsive", "neutral"]
Kind = Literal["attractive", "repulsive", "neutral", "unknown", "object", "place"]

AGENT_DIAMETER_M = 0.2
"""Of an agent, unless it was taught with another."""

OPERATOR = "operador"
"""The name of the marker that shows where the operator is. It is sighted as a place."""

MARKER_DIAMETER_M, MARKER_BAND_M = 0.12, 0.15
"""A place's marker is a post with two bands this tall: magenta over the place's own colour."""


class Sighting(msgspec.Struct, frozen=True):
    """One thing in view."""

    kind: Kind
    name: str
    """Empty for an unknown agent."""
    bearing_deg: float
    """To the left of the camera's axis."""
    distance_m: float
    """From the camera to the thing's centre."""
    box_px: tuple[int, int, int, int]
    """Left, top, width and height."""

    def describe(self) -> str:
        name = f" {self.name}" if self.name else ""
        return f"{self.kind}{name} at {self.distance_m:.2f} m, {self.bearing_deg:+.0f}°"


class Sightings(Message, frozen=True):
    """Everything found in one frame."""

    queue = "latest"

    seen: tuple[Sighting, ...]
    known: tuple[str, ...] = ()
    """The objects and places that perception could recognise."""

    def describe(self) -> str:
        return "sees " + ("; ".join(sighting.describe() for sighting in self.seen) or "nothing")


class KnownAgents(Message, frozen=True):
    """The valence of each agent that perception knows, by its name."""

    display = True
    retained = True

    valences: dict[str, Valence]


class Look(Message, frozen=True):
    """A request to learn the agent that the robot sees: the nearest unknown one, or else the nearest."""

    name: str
    valence: Valence

    def describe(self) -> str:
        return f'learn the agent in view as "{self.name}", {self.valence}'


class Lesson(Message, frozen=True):
    """A request to learn an agent from descriptors of its texture."""

    name: str
    valence: Valence | None
    """None forgets the agent."""
    diameter_m: float
    views: tuple[tuple[float, ...], ...]
    new_name: str = ""
    """If given, the agent is only renamed."""

    def describe(self) -> str:
        if self.new_name:
            return f'rename "{self.name}" to "{self.new_name}"'
        if not self.valence:
            return f'forget "{self.name}"'
        return f'learn "{self.name}" as {self.valence}, from {len(self.views)} views'
