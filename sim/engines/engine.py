"""What a physics engine must do. Everything else about a simulated robot is written once, above this."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from schemas.robots.anatomy import Chassis
from schemas.shapes import Shape, Vector
from sim.frames import Frame

LOOSE_FRICTION = 0.4  # Plastic on a hard floor.
ROLLING_FRICTION_M = 0.001
"""Of a round object, which soon comes to rest. With none, a toppled cylinder gains speed in PyBullet."""


class Setup(NamedTuple):
    """What an engine starts with. Its floor is the plane z = 0."""

    chassis: Chassis
    root: Frame
    rotors_kg_m2: Sequence[float]
    """The inertia that each joint's geared motor adds."""
    step_s: float
    gravity_m_s2: Vector
    fixed: Sequence[Shape]
    loose: Sequence[tuple[Shape, float]]
    """Each with its mass. The bodies are numbered from 0: the fixed ones, these, and any added later."""
    blocks: Sequence[Shape]
    """Parts of the ground that `move_block` may move."""


Contact = tuple[str, int | None, Vector, Vector]
"""A link of the robot, the body that it presses on (None for the ground), where, and the force on it."""


class Engine(Protocol):
    """It is made from a `Setup`. Joints are in the order of `Chassis.joint_names`."""

    def joints(self) -> tuple[Sequence[float], Sequence[float]]:
        """Their angles and their speeds."""

    def step(self, torques_nm: np.ndarray) -> None: ...

    def link_frame(self, link: str) -> Frame:
        """At its centre of mass, but for the root, whose frame is the URDF's."""

    def loose_frames(self) -> list[Frame]: ...

    def contacts(self) -> list[Contact]:
        """Those of the last step."""

    def cast(self, starts: Sequence[Vector], ends: Sequence[Vector]) -> list[float]:
        """How far along each ray it first hits something; 1 if never."""

    def add_fixed(self, shape: Shape) -> int:
        """Returns its body's number."""

    def move_block(self, block: int, at_m: Vector) -> None: ...

    def lock(self, joint: int) -> None:
        """Holds a joint at its present angle, whatever the torque."""

    def make_intangible(self, link: str) -> None:
        """It touches nothing from now on."""

    def close(self) -> None: ...
