"""The agents that the robot knows: each owns some of one ART2 network's units."""

import hashlib
import math
from collections import Counter
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from actors.perception import descriptor
from actors.perception.art2 import MAX_WEIGHT, Art2, Unit
from graph.storage import checksums
from graph.storage.learned import DamagedError
from schemas.sightings import Lesson, Valence

BUNDLED = Path(__file__).with_name("agents.msgpack")
LEARNING_VIGILANCE = 0.99  # Stricter than recognition, so that an agent's units cover its views.
RIVAL_SHARE = 0.3  # A new agent is refused if more of its views than this are taken for another.
WEIGHT_GAP = 0.05  # Between a unit's two sets of weights, which learn alike and end within 0.007.


class KnownAgent(msgspec.Struct, forbid_unknown_fields=True):
    """An agent as it is stored, with a row of each set of weights for each of its units."""

    name: str
    valence: Valence
    diameter_m: float
    bottom_up: list[list[float]]
    top_down: list[list[float]]
    lessons: list[str] = []  # Their digests, since a command and the runs that it notifies all store each.

    def check(self) -> None:
        """Raises `ValueError` for values that no teaching gives. Release 0.1.0 stored no checksum."""
        if not 0 < self.diameter_m < math.inf:
            raise ValueError(f'"{self.name}" has an impossible diameter')
        if any(len(row) != descriptor.SIZE for row in self.bottom_up + self.top_down):
            raise ValueError("weights of the wrong size")
        for unit in self.units():
            in_range = (unit.top_down >= 0) & (unit.top_down <= MAX_WEIGHT)
            if not (in_range.all() and np.allclose(unit.bottom_up, unit.top_down, atol=WEIGHT_GAP)):
                raise ValueError(f'"{self.name}" has impossible weights')

    def units(self) -> list[Unit]:
        return [Unit(*map(np.array, pair)) for pair in zip(self.bottom_up, self.top_down, strict=True)]


class _Stored(msgspec.Struct):
    version: Literal[1]
    agents: list[KnownAgent]


class Library:
    """Recognises a descriptor as one of `agents`, and learns or forgets them."""

    def __init__(self, agents: list[KnownAgent]) -> None:
        self.agents = {agent.name: agent for agent in agents}
        self._build_network()

    @classmethod
    def decode(cls, stored: bytes | None, where: Path) -> "Library":
        """What was stored at `where`; with nothing stored, the agents that the robot comes knowing."""
        state = checksums.unseal(BUNDLED.read_bytes()) if stored is None else stored
        try:
            agents = msgspec.msgpack.decode(state, type=_Stored).agents
            for agent in agents:
                agent.check()
        except ValueError as error:
            raise DamagedError(where, error) from None
        return cls(agents)

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(_Stored(1, list(self.agents.values())))

    def _build_network(self) -> None:
        self._owners = [agent for agent in self.agents.values() for _ in agent.top_down]
        self._network = Art2([unit for agent in self.agents.values() for unit in agent.units()])

    def recognise(self, view: np.ndarray, vigilance: float) -> KnownAgent | None:
        winner = self._network.search(view, vigilance)
        return None if winner is None else self._owners[winner]

    def rival(self, name: str, views: list[np.ndarray], vigilance: float) -> str | None:
        """Another agent that many of these views are already taken for."""
        others = Library([agent for agent in self.agents.values() if agent.name != name])
        taken = Counter(agent.name for view in views if (agent := others.recognise(view, vigilance)))
        return next((rival for rival, count in taken.items() if count > RIVAL_SHARE * len(views)), None)

    def learn(self, lesson: Lesson) -> None:
        """Only the named agent's units compete for its views, so no other agent changes."""
        before = self.agents.pop(lesson.name, None)
        if lesson.new_name:
            if before:  # Another run may have taken the new name meanwhile, and then both agents are kept.
                before.name = before.name if lesson.new_name in self.agents else lesson.new_name
                self.agents[before.name] = before
        elif lesson.valence:
            own, lessons = Art2(before.units() if before else []), before.lessons if before else []
            digest = hashlib.sha256(msgspec.msgpack.encode(lesson.views)).hexdigest()[:16]
            if digest not in lessons:
                lessons = [*lessons, digest]
                for view in lesson.views:
                    own.learn(np.array(view), LEARNING_VIGILANCE)
            self.agents[lesson.name] = KnownAgent(
                lesson.name,
                lesson.valence,
                lesson.diameter_m,
                [unit.bottom_up.tolist() for unit in own.units],
                [unit.top_down.tolist() for unit in own.units],
                lessons,
            )
        self._build_network()
