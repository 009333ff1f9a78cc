"""Generates the millipede's URDF from its description. x is ahead, y to the left and z up."""

import itertools
import math
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from schemas.description import SIDES, Description

Vector = tuple[float, float, float]

LEG_RADIUS_M = 0.004
MANDIBLE_DROP_M = 0.012  # Below the head's centre, so that they close low on an object.
COLOURS = {
    "shell": (0.3, 0.15, 0.1),
    "band": (0.93, 0.62, 0.16),
    "leg": (0.85, 0.4, 0.12),
    "dark": (0.08, 0.08, 0.09),
    "lens": (0.35, 0.7, 0.95),
}


def generate(robot: Description) -> str:
    return _Builder(robot).text()


def _words(*numbers: float) -> str:
    return " ".join(f"{number:.6g}" for number in numbers)


def _shape(link: Element, role: str, shape: str, at: Vector, rpy: Vector = (0, 0, 0), **size: str) -> None:
    """`role` is "collision", or the colour of a shape that is only seen."""
    element = SubElement(link, "collision" if role == "collision" else "visual")
    SubElement(element, "origin", xyz=_words(*at), rpy=_words(*rpy))
    SubElement(SubElement(element, "geometry"), shape, size)
    if role != "collision":
        SubElement(SubElement(element, "material", name=role), "color", rgba=_words(*COLOURS[role], 1))


def _rod(link: Element, role: str, start: Vector, end: Vector, radius_m: float) -> None:
    x, y, z = (b - a for a, b in zip(start, end, strict=True))
    middle = (start[0] + x / 2, start[1] + y / 2, start[2] + z / 2)
    rpy = (0, math.atan2(math.hypot(x, y), z), math.atan2(y, x))
    _shape(link, role, "cylinder", middle, rpy, radius=_words(radius_m), length=_words(math.hypot(x, y, z)))


class _Builder:
    def __init__(self, robot: Description) -> None:
        self.robot = robot
        self.root = Element("robot", name="millipede")
        self.limits = {joint.name: joint.limit_rad for joint in robot.joints()}

    def text(self) -> str:
        for index in range(self.robot.segments):
            link = self.segment(index)
            for side, sign in zip(SIDES, (1, -1), strict=True):
                self.leg(index, side, sign)
                if index == 0:
                    self.mandible(side, sign)
            if index == 0:
                self.face(link)
        ElementTree.indent(self.root)  # PyBullet cannot parse one long line.
        return ElementTree.tostring(self.root, encoding="unicode")

    def link(self, name: str, mass_kg: float, size: Vector, centre: Vector) -> Element:
        """A link with the inertia of a box."""
        link = SubElement(self.root, "link", name=name)
        inertial = SubElement(link, "inertial")
        SubElement(inertial, "origin", xyz=_words(*centre))
        SubElement(inertial, "mass", value=_words(mass_kg))
        moments = {"ixy": "0", "ixz": "0", "iyz": "0"}
        for axis, side in zip("xyz", size, strict=True):
            box = mass_kg * (sum(other**2 for other in size) - side**2) / 12
            moments[f"i{axis}{axis}"] = _words(box)
        SubElement(inertial, "inertia", moments)
        return link

    def joint(self, name: str, parent: str, child: str, at: Vector, axis: Vector) -> None:
        joint = SubElement(self.root, "joint", name=name, type="revolute")
        SubElement(joint, "parent", link=parent)
        SubElement(joint, "child", link=child)
        SubElement(joint, "origin", xyz=_words(*at))
        SubElement(joint, "axis", xyz=_words(*axis))
        servo, limit = self.robot.servo, self.limits[name]
        limits = {"lower": -limit, "upper": limit, "effort": servo.stall_nm, "velocity": servo.speed_rad_s}
        SubElement(joint, "limit", {key: _words(value) for key, value in limits.items()})

    def centre_x(self, index: int) -> float:
        """The head's frame is at its centre; each other segment's is at the joint in front of it."""
        return -self.robot.segment.length_m / 2 if index else 0.0

    def segment(self, index: int) -> Element:
        segment, x = self.robot.segment, self.centre_x(index)
        length, radius = segment.length_m, segment.width_m / 2
        size = (length, segment.width_m, segment.height_m)
        link = self.link(f"segment_{index}", segment.mass_kg, size, (x, 0, 0))
        _shape(link, "collision", "box", (x, 0, 0), size=_words(*size))
        z = radius - segment.height_m / 2  # A round shell, level with the belly.
        _rod(link, "shell", (x - length / 2, 0, z), (x + length / 2, 0, z), radius * 0.94)
        for band in (x - length * 0.42, x + length * 0.08):
            _rod(link, "band", (band, 0, z), (band + length * 0.1, 0, z), radius)
        for end, sign in ((0, 1), (self.robot.segments - 1, -1)):
            if index == end:
                _shape(link, "shell", "sphere", (x + sign * length * 0.4, 0, z), radius=_words(radius * 0.94))
        if index:
            behind = (self.centre_x(index - 1) - length / 2, 0, 0)
            self.joint(f"bend_{index}", f"segment_{index - 1}", f"segment_{index}", behind, (0, 0, -1))
        return link

    def face(self, head: Element) -> None:
        robot = self.robot
        eye = robot.camera.height_m - robot.leg.drop_m
        _shape(head, "dark", "box", (-0.008, 0, eye - 0.006), size=_words(0.016, 0.026, 0.026))
        _rod(head, "lens", (0, 0, eye), (0.003, 0, eye), 0.006)
        front = robot.segment.length_m * 0.65
        for sign in (1, -1):
            elbow = (front + 0.02, sign * 0.03, 0.05)
            _rod(head, "leg", (front, sign * 0.012, 0.03), elbow, 0.0018)
            _rod(head, "leg", elbow, (front + 0.045, sign * 0.05, 0.04), 0.0018)

    def leg(self, index: int, side: str, sign: int) -> None:
        leg, name = self.robot.leg, f"{index}_{side}"
        hip = (self.centre_x(index), sign * self.robot.segment.width_m / 2, 0)
        coxa = self.link(f"hip_{name}", leg.mass_kg * 0.8, (0.02, 0.02, 0.02), (0, 0, 0))
        _shape(coxa, "dark", "box", (0, 0, 0), size=_words(0.014, 0.012, 0.014))
        self.joint(f"swing_{name}", f"segment_{index}", f"hip_{name}", hip, (0, 0, -sign))
        knee = (0, sign * leg.reach_m * 0.65, 0.004)
        foot = (0, sign * leg.reach_m, LEG_RADIUS_M - leg.drop_m)
        size = (2 * LEG_RADIUS_M, leg.reach_m, leg.drop_m)
        limb = self.link(f"leg_{name}", leg.mass_kg * 0.2, size, (0, foot[1] / 2, foot[2] / 3))
        _rod(limb, "leg", (0, 0, 0), knee, LEG_RADIUS_M)
        _rod(limb, "leg", knee, foot, LEG_RADIUS_M * 0.8)
        _shape(limb, "collision", "sphere", foot, radius=_words(LEG_RADIUS_M))
        self.joint(f"lift_{name}", f"hip_{name}", f"leg_{name}", (0, 0, 0), (sign, 0, 0))

    def mandible(self, side: str, sign: int) -> None:
        """A hook. Shut, the pair encloses a diamond, which cages what it squeezes."""
        mandible, segment = self.robot.mandible, self.robot.segment
        length, name = mandible.length_m, f"mandible_{side}"
        link = self.link(name, mandible.mass_kg, (length, 0.01, 0.01), (length / 2, 0, 0))
        hinge_y = length * 0.3
        corners = [(0.0, 0.0), (length * 0.55, sign * length * 0.08), (length, -sign * length * 0.2)]
        for (x0, y0), (x1, y1) in itertools.pairwise(corners):
            size = _words(math.hypot(x1 - x0, y1 - y0), 0.005, 0.012)
            middle, yaw = ((x0 + x1) / 2, (y0 + y1) / 2, 0), math.atan2(y1 - y0, x1 - x0)
            for role in ("collision", "dark"):
                _shape(link, role, "box", middle, (0, 0, yaw), size=size)
        hinge = (segment.length_m / 2, sign * hinge_y, -MANDIBLE_DROP_M)
        self.joint(name, "segment_0", name, hinge, (0, 0, sign))
