"""Finds the kind of chassis that a description has."""

import functools

import msgspec

from schemas.description import Description
from schemas.robots.anatomy import Chassis
from schemas.robots.legged import LeggedChassis
from schemas.robots.wheeled import WheeledChassis


def chassis_of(robot: Description) -> Chassis:
    """Its links, and the `base` that decision steers. Every actor asks, so the last few are kept."""
    return _chassis_of(msgspec.msgpack.encode(robot))


@functools.lru_cache(8)
def _chassis_of(encoded: bytes) -> Chassis:
    robot = msgspec.msgpack.decode(encoded, type=Description)
    if robot.wheels:
        return WheeledChassis(robot, robot.wheels)
    assert robot.leg
    return LeggedChassis(robot, robot.leg)
