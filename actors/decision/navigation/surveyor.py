"""Turns each picture into a scan of the floor, and the walls in it into corrections of the pose.

Walls that are also ranged teach it the camera's true height, which a stance or a load changes.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from actors.decision.navigation import wall_lines
from actors.decision.navigation.dead_reckoning import DeadReckoning
from actors.decision.navigation.floor_scan import FloorScan
from actors.decision.navigation.localiser import Localiser
from schemas.base import MobileBase
from schemas.description import Camera

FRESH_VIEW_M, FRESH_VIEW_RAD = 0.08, 0.15
"""Until it has moved or turned so much, a picture errs as the last did."""
CALIBRATING_M = (0.3, 1.1)
"""Nearer, the robot's motion blurs the comparison, and further, the picture's rows."""
LEARNING_SHARE = 0.08  # Of each comparison.
HEIGHT_SHARES = (0.7, 1.4)  # Of the height in the robot file.
LOWEST_SHARE = 0.6  # Of that height too. A head that has dipped so far rests on the floor.


class Surveyor:
    """It keeps a height for each stance."""

    def __init__(self, camera: Camera, base: MobileBase, localiser: Localiser) -> None:
        self._camera, self._ranges, self._localiser = camera, base.ranges, localiser
        self._lever_m = base.sensors_m
        self._shares: dict[float, float] = defaultdict(lambda: 1.0)
        self._surveyed = -math.inf, 0.0

    def camera(self, stance: float, pitch_rad: float) -> Camera:
        """A body that dips lowers its camera. One that rears does so mostly by lowering its tail."""
        height_m = self._camera.height_m * self._shares[stance] + self._lever_m * min(pitch_rad, 0.0)
        return replace(self._camera, height_m=max(height_m, LOWEST_SHARE * self._camera.height_m))

    def survey(self, scan: FloorScan, ranges_m: Sequence[float], pose: DeadReckoning, stance: float) -> None:
        walked_m, heading_rad = self._surveyed
        if pose.walked_m - walked_m < FRESH_VIEW_M and abs(pose.heading_rad - heading_rad) < FRESH_VIEW_RAD:
            return
        self._surveyed, camera_at = (pose.walked_m, pose.heading_rad), scan.sensors.at
        for stretch in wall_lines.find(scan):
            if self._ranges and (echo_m := stretch.echo_m(scan.sensors, self._ranges, ranges_m)):
                if CALIBRATING_M[0] < echo_m < CALIBRATING_M[1]:
                    share = self._shares[stance] * (echo_m / abs(stretch.foot(camera_at))) ** LEARNING_SHARE
                    self._shares[stance] = min(max(share, HEIGHT_SHARES[0]), HEIGHT_SHARES[1])
                stretch = stretch.ranged(camera_at, echo_m)
            self._localiser.see_wall(stretch, camera_at)
