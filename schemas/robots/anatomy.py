"""What every kind of robot is built from: links, hinges, and the camera and gripper on its first segment."""

import itertools
import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

from schemas.base import MobileBase
from schemas.body import Targets
from schemas.description import SIDES, Description
from schemas.phrase import Phrase
from schemas.shapes import Shape, Vector, rod

ROOT = "segment_0"
GRAVITY_M_S2 = 9.81
BLADE_HEIGHT_M = 0.012  # Of each jaw.
MANDIBLE_RAD_S = 2.5  # Gentle enough not to bat an object away.
MANDIBLES_SHUT_RAD = -0.1  # The tips meet.
SHELL_FRICTION = 0.4  # Printed plastic.
DARK = (0.08, 0.08, 0.09)
LENS = (0.35, 0.7, 0.95)

_BLINDED = Phrase(
    "sus propias mandíbulas tapan los sensores de distancia",
    "the range sensors are level with its own mandibles, which blind them",
)


class Hinge(NamedTuple):
    """A link's frame is its parent's, moved to `origin_m` and turned about `axis` by the joint's angle."""

    name: str
    parent: str
    origin_m: Vector
    axis: Vector


class Link(NamedTuple):
    """A rigid part. Its shapes are in its own frame."""

    name: str
    hinge: Hinge | None
    """None for the root, whose frame is `Truth.frames[0]`."""
    shapes: tuple[Shape, ...]
    """What is seen."""
    colliders: tuple[Shape, ...]
    mass_kg: float
    bulk: Shape
    """The box whose inertia it has."""
    friction: float = SHELL_FRICTION


class Chassis(ABC):
    """A description's body, by the way that it gets about."""

    locomotion: ClassVar[str]
    """The implementation that a graph uses in the `cpg` place."""
    wheel_joints: ClassVar[tuple[str, ...]] = ()

    robot: Description
    ride_height_m: float
    """Of the root's frame over the floor, at rest."""
    mandible_drop_m: float
    """How far the gripper is below the root's frame."""
    base: MobileBase

    @abstractmethod
    def links(self) -> list[Link]:
        """Each comes after its parent."""

    @abstractmethod
    def travels(self, before: Targets, after: Targets) -> bool:
        """Whether going from the one to the other takes the robot anywhere."""

    def at_rest(self, targets: Targets) -> Targets:
        """The nearest targets with which it comes to rest."""
        return Targets(targets.angles_rad)

    def joint_names(self) -> list[str]:
        """The servos and then the wheels, in the order of `Truth.angles_rad`."""
        return [*(joint.name for joint in self.robot.joints()), *self.wheel_joints]

    def feet(self) -> list[str]:
        """The links that it stands on: legs from the head back, or wheels."""
        return [link.name for link in self.links() if link.name.startswith(("leg_", "wheel_"))]

    def joints_of(self, foot: str) -> list[str]:
        """Those that move nothing but this leg or wheel."""
        links, joints = {link.name: link for link in self.links()}, []
        while (hinge := links[foot].hinge) and not foot.startswith("segment_"):
            joints.append(hinge.name)
            foot = hinge.parent
        return joints

    def _make_base(
        self, defect: Phrase | None = None, overhang_m: float = 0.0, **locomotion: Any
    ) -> MobileBase:
        """Adds what the trunk, gripper and sensors give to the fields that depend on `locomotion`.

        `overhang_m` is how far its feet reach ahead of the trunk.
        """
        robot = self.robot
        jaw_m = robot.mandible.length_m if robot.mandible else 0.0
        blades_m = self.ride_height_m - self.mandible_drop_m
        if jaw_m and robot.ranges and abs(robot.ranges.height_m - blades_m) <= BLADE_HEIGHT_M / 2:
            defect = defect or _BLINDED
        return MobileBase(
            front_m=robot.length_m / 2 + max(jaw_m, overhang_m),
            sensors_m=(robot.length_m - robot.segment.length_m) / 2,
            camera=robot.camera,
            ranges=robot.ranges,
            grip_m=robot.length_m / 2 + jaw_m / 2 if jaw_m else None,
            defect=defect,
            **locomotion,
        )

    def _camera_shapes(self) -> list[Shape]:
        if not self.robot.camera:
            return []
        eye = self.robot.camera.height_m - self.ride_height_m
        housing = Shape("box", (0.016, 0.026, 0.026), (-0.008, 0, eye - 0.006), DARK)
        return [housing, rod((0, 0, eye), (0.003, 0, eye), 0.006, LENS)]

    def _mandibles(self) -> list[Link]:
        """Two hooks. Shut, they enclose a diamond, which cages what they squeeze."""
        if not (mandible := self.robot.mandible):
            return []
        links, length = [], mandible.length_m
        for side, sign in zip(SIDES, (1, -1), strict=True):
            corners = [(0.0, 0.0), (length * 0.55, sign * length * 0.08), (length, -sign * length * 0.2)]
            blades = tuple(_blade(*ends) for ends in itertools.pairwise(corners))
            pivot = (self.robot.segment.length_m / 2, sign * length * 0.3, -self.mandible_drop_m)
            hinge = Hinge(f"mandible_{side}", ROOT, pivot, (0, 0, sign))
            bulk = Shape("box", (length, 0.01, 0.01), (length / 2, 0, 0))
            links.append(Link(hinge.name, hinge, blades, blades, mandible.mass_kg, bulk))
        return links


def _blade(start: tuple[float, float], end: tuple[float, float]) -> Shape:
    (x0, y0), (x1, y1) = start, end
    size, centre = (math.dist(start, end), 0.005, BLADE_HEIGHT_M), ((x0 + x1) / 2, (y0 + y1) / 2, 0)
    return Shape("box", size, centre, DARK, yaw_rad=math.atan2(y1 - y0, x1 - x0))
