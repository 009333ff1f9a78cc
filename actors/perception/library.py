"""The agents that the robot knows: each owns some of one ART2 network's units."""

from collections import Counter
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from actors.perception import descriptor
from actors.perception.art2 import Art2, Unit
from schemas.errors import InputError
from schemas.sightings import Lesson, Valence

BUNDLED = Path(__file__).with_name("agents.msgpack")
LEARNING_VIGILANCE = 0.99  # Stricter than recognition, so that an agent's units cover its views.
RIVAL_SHARE = 0.3


class KnownAgent(msgspec.Struct):
    name: str
    valence: Valence
    diameter_m: float
    bottom_up: list[list[float]]
    top_down: list[list[float]]

    def units(self) -> list[Unit]:
        return [Unit(*map(np.array, pair)) for pair in zip(self.bottom_up, self.top_down, strict=True)]


class _Stored(msgspec.Struct):
    version: Literal[1]
    agents: list[KnownAgent]


class Library:
    def __init__(self, agents: list[KnownAgent]) -> None:
        self.agents = {agent.name: agent for agent in agents}
        self._join()

    @classmethod
    def decode(cls, stored: bytes | None, where: Path) -> "Library":
        """What was stored at `where`; with nothing stored, the agents that the robot comes knowing."""
        try:
            agents = msgspec.msgpack.decode(
                BUNDLED.read_bytes() if stored is None else stored, type=_Stored
            ).agents
            if any(
                len(row) != descriptor.SIZE for agent in agents for row in agent.bottom_up + agent.top_down
            ):
                raise ValueError("weights of the wrong size")
            return cls(agents)
        except ValueError as error:
            raise InputError(
                f"{where}: is damaged or from another version ({error}). Delete it, and teach again."
            ) from None

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(_Stored(1, list(self.agents.values())))

    def _join(self) -> None:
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
        if lesson.valence:
            own = Art2(before.units() if before else [])
            for view in lesson.views:
                own.learn(np.array(view), LEARNING_VIGILANCE)
            self.agents[lesson.name] = KnownAgent(
                lesson.name,
                lesson.valence,
                lesson.diameter_m,
                [unit.bottom_up.tolist() for unit in own.units],
                [unit.top_down.tolist() for unit in own.units],
            )
        self._join()
