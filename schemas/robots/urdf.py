"""Writes a robot's links as URDF."""

import functools
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from schemas.robots.anatomy import Chassis, Link
from schemas.shapes import Shape


@functools.lru_cache(8)
def generate(chassis: Chassis) -> str:
    """The URDF, in which a servo is a revolute joint and a wheel a continuous one."""
    root, servo = Element("robot", name="milpies"), chassis.robot.servo
    limits_rad = {joint.name: joint.limit_rad for joint in chassis.robot.joints()}
    for link in chassis.links():
        _link(root, link)
        if hinge := link.hinge:
            limit = limits_rad.get(hinge.name)
            joint = SubElement(
                root, "joint", name=hinge.name, type="continuous" if limit is None else "revolute"
            )
            SubElement(joint, "parent", link=hinge.parent)
            SubElement(joint, "child", link=link.name)
            SubElement(joint, "origin", xyz=_numbers(*hinge.origin_m))
            SubElement(joint, "axis", xyz=_numbers(*hinge.axis))
            if limit is not None:
                bounds = {
                    "lower": -limit,
                    "upper": limit,
                    "effort": servo.stall_nm,
                    "velocity": servo.speed_rad_s,
                }
                SubElement(joint, "limit", {key: _numbers(value) for key, value in bounds.items()})
    ElementTree.indent(root)  # PyBullet cannot parse one long line.
    return ElementTree.tostring(root, encoding="unicode")


def _numbers(*numbers: float) -> str:
    return " ".join(f"{number:.6g}" for number in numbers)


def _link(root: Element, link: Link) -> None:
    element = SubElement(root, "link", name=link.name)
    inertial, size = SubElement(element, "inertial"), link.bulk.size_m
    SubElement(inertial, "origin", xyz=_numbers(*link.bulk.at_m))
    SubElement(inertial, "mass", value=_numbers(link.mass_kg))
    moments = {
        f"i{axis}{axis}": _numbers(link.mass_kg * (sum(other**2 for other in size) - side**2) / 12)
        for axis, side in zip("xyz", size, strict=True)
    }
    SubElement(inertial, "inertia", moments, ixy="0", ixz="0", iyz="0")
    for shape in link.colliders:
        _shape(element, "collision", shape)
    for shape in link.shapes:
        rgba = _numbers(*shape.colour, 1)
        SubElement(SubElement(_shape(element, "visual", shape), "material", name=rgba), "color", rgba=rgba)


def _shape(link: Element, role: str, shape: Shape) -> Element:
    element, radius = SubElement(link, role), _numbers(shape.size_m[0] / 2)
    SubElement(element, "origin", xyz=_numbers(*shape.at_m), rpy=_numbers(0, shape.pitch_rad, shape.yaw_rad))
    sizes = {
        "box": {"size": _numbers(*shape.size_m)},
        "cylinder": {"radius": radius, "length": _numbers(shape.size_m[2])},
        "sphere": {"radius": radius},
    }
    SubElement(SubElement(element, "geometry"), shape.form, sizes[shape.form])
    return element
