"""The two kinds of range sensor, with their timing and their noise."""

import cmath
import math

import numpy as np

from schemas.body import TICK_S
from schemas.description import Ranges
from schemas.shapes import Vector
from schemas.world import World
from sim import frames, scenery
from sim.physics import Physics
from sim.ultrasound import Reflectors, point

RAYS = 5  # Across a laser's cone; the nearest hit is its reading.
LASER_TICKS = 2  # A time-of-flight sensor takes 30 to 40 ms over a reading.
PING_MS, LONE_PING_MS = 30, 60  # The firmware pings its sensors in turn, and lets each one's echoes die away.
NOISE_M, NOISE_SHARE = 0.003, 0.015  # Standard deviations, of the order of either kind's.
NEAREST_M = 0.02  # An HC-SR04 is still ringing when a nearer echo comes.
SHORT_M = 0.02  # A line of sight ends this far before a reflector, which would otherwise hide itself.


def _reading_m(true_m: float, ranges: Ranges, rng: np.random.Generator) -> float:
    if true_m >= ranges.max_m:
        return ranges.max_m
    noisy_m = true_m + rng.standard_normal() * (NOISE_M + NOISE_SHARE * true_m)
    return min(max(noisy_m, NEAREST_M), ranges.max_m)


class Lasers:
    """Rays, which meet a wall at any angle."""

    def __init__(self, physics: Physics, ranges: Ranges, rng: np.random.Generator) -> None:
        self._physics, self._ranges, self._rng = physics, ranges, rng
        height_m = ranges.height_m - physics.chassis.ride_height_m
        fan_deg = np.linspace(-0.5, 0.5, RAYS) * ranges.cone_deg
        self._ends: list[Vector] = [
            (ranges.max_m * math.cos(angle), ranges.max_m * math.sin(angle), height_m)
            for angle in np.radians(np.add.outer(ranges.bearings_deg, fan_deg)).flat
        ]
        self._start = 0.0, 0.0, height_m
        self._ranges_m: tuple[float, ...] = ()
        self._ticks = 0

    def read(self) -> tuple[float, ...]:
        """Call it once a tick."""
        if self._ticks % LASER_TICKS == 0:
            hits = np.reshape(self._physics.cast_from_head(self._start, self._ends), (-1, RAYS))
            nearest_m = (hits.min(axis=1) * self._ranges.max_m).tolist()
            self._ranges_m = tuple(_reading_m(true_m, self._ranges, self._rng) for true_m in nearest_m)
        self._ticks += 1
        return self._ranges_m


class Sonars:
    """HC-SR04s. Each keeps its last reading until its next turn."""

    def __init__(self, physics: Physics, ranges: Ranges, world: World, rng: np.random.Generator) -> None:
        self._physics, self._ranges, self._rng = physics, ranges, rng
        self.reflectors = Reflectors(scenery.fixed(world))
        self._objects = [scenery.item(item) for item in world.objects]
        self._mount: Vector = (0.0, 0.0, ranges.height_m - physics.chassis.ride_height_m)
        self._ranges_m = [self._ping(bearing_deg) for bearing_deg in ranges.bearings_deg]
        self._period_ms = PING_MS if len(self._ranges_m) > 1 else LONE_PING_MS
        self._waited_ms = self._turn = 0

    def read(self) -> tuple[float, ...]:
        """Call it once a tick."""
        self._waited_ms += round(1000 * TICK_S)
        if self._waited_ms >= self._period_ms:
            self._waited_ms -= self._period_ms
            self._ranges_m[self._turn] = self._ping(self._ranges.bearings_deg[self._turn])
            self._turn = (self._turn + 1) % len(self._ranges_m)
        return tuple(self._ranges_m)

    def _ping(self, bearing_deg: float) -> float:
        physics, ranges = self._physics, self._ranges
        bearing, sensor = cmath.rect(1, math.radians(bearing_deg)), frames.placed(physics.head, self._mount)
        x, y, z = frames.placed((0, 0, 0, *physics.head[3:]), (bearing.real, bearing.imag, 0))
        axis = math.atan2(y, x), math.atan2(z, math.hypot(x, y))
        lying = zip(self._objects, physics.object_frames(), strict=True)
        loose = [point(shape, frame[:3]) for shape, frame in lying]
        for way in self.reflectors.echoes(sensor, axis, ranges, loose, self._rng.standard_normal()):
            sight = way * max(1 - SHORT_M / abs(way), 0.5)
            end = sensor[0] + sight.real, sensor[1] + sight.imag, sensor[2]
            if physics.cast([sensor], [end])[0] >= 1:
                return _reading_m(abs(way), ranges, self._rng)
        return ranges.max_m
