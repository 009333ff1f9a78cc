"""Reads robot files. It is apart from the type, which the robot's own computer uses without YAML."""

from functools import cache
from pathlib import Path

from schemas import documents, overlays, pins
from schemas.description import Camera, Description
from schemas.documents import Node
from schemas.errors import InputError, suggest
from schemas.robots.kinds import chassis_of
from schemas.robots.legged import LeggedChassis

DEFAULT = "millipede"
BUNDLED = {
    DEFAULT: Path(__file__).parents[1] / "millipede.yaml",
    **{path.stem: path for path in sorted(Path(__file__).parent.glob("*.yaml"))},
}
BUILD_KEYS = {"segment", "rigid", "leg", "mandible", "servo", "limits_rad"}
"""What a measured stride depends on, apart from the number of segments, by which it is listed."""


def load_description(name: str = "") -> Description:
    """A bundled robot, or a file over the robot that it extends."""
    if bundled := BUNDLED.get(name or DEFAULT):
        return _read_once(bundled)
    if not Path(name).suffix and not Path(name).exists():
        raise InputError(f'There is no robot or file "{name}". {suggest(name, BUNDLED)}')
    return _read(Path(name))


def _read(path: Path) -> Description:
    node = overlays.read(path, "robot", BUNDLED, DEFAULT, _merge)
    for parent, key in ((node, "wheels"), (node.child("pins"), "motors"), (node.child("pins"), "encoders")):
        if node.child("leg").value and parent.child(key).value:
            raise parent.at(key).key_error(f'a robot with legs has no "{key}". Start with "extends: car".')
    robot = documents.convert(node, Description, "the robot")
    for places, problem in pins.mistakes(robot.wired(), uses_i2c=robot.imu or bool(robot.joints())):
        nodes = [node.at("pins", *keys) for keys in places]
        raise min(nodes, key=lambda each: Path(each.file).resolve() in BUNDLED.values()).error(problem)
    return LeggedChassis(robot, robot.leg).calibrated_robot() if robot.leg else robot


_read_once = cache(_read)


def _merge(base: Node, change: Node) -> Node:
    """A stride that was measured on one build is not inherited by another."""
    if any(not change.child(key).is_empty for key in BUILD_KEYS):
        for key in ("stride_per_reach", "pivot_gain"):
            base.entries().pop(key, None)
    return overlays.merge(base, change)


def load_camera(name: str = "") -> Camera:
    """For the commands that photograph or recognise with no robot."""
    if camera := load_description(name).camera:
        return camera
    raise InputError(f"{name}: this robot has no camera.")


def locomotion(name: str) -> str:
    """Which implementation a graph uses in the `cpg` place for this robot."""
    return chassis_of(load_description(name)).locomotion
