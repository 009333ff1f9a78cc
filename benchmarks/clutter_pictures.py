"""The pictures of `benchmarks.clutter`: real photos, rendered agents set into them, and simulated worlds."""

import cmath
import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from msgspec.structs import replace

from benchmarks import real_scenes
from schemas.description import Camera
from schemas.sightings import AGENT_DIAMETER_M
from schemas.world import Agent, Floor, Wall, World
from sim import frames, photos, random_world
from sim.camera import NOISE_LEVELS, HeadCamera, render_view
from sim.renderer import Renderer

GREEN = (0.0, 1.0, 0.0)  # Of the room that an agent is cut out of: only the agent has any red.
PILLARS, PILLARS_AWAY_M, PILLAR_M = 16, 2.4, (1.0, 1.5)  # So many of this width and height close a ring.
VIEWS_M = (0.15, 4.0)  # From gripping an object to seeing it as a few pixels.
DYE_SATURATION = 215  # Of 255, as of coloured plastic.
ROOM = Wall(((-2, -2), (2, -2), (2, 2), (-2, 2), (-2, -2)), height_m=3)


def framings(path: Path) -> list[np.ndarray]:
    """A photo whole, at its own size, and cropped to 640×480 and to 160×120."""
    cropped = real_scenes.scene(path)
    small = cv2.resize(cropped, (160, 120), interpolation=cv2.INTER_AREA)
    return [cv2.imread(str(path), cv2.IMREAD_COLOR_RGB), cropped, small]


def altered(path: Path, count: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Parts of a photo, zoomed up to twice, wide or upright, half of them mirrored, and with any hues."""
    rgb = cv2.imread(str(path), cv2.IMREAD_COLOR_RGB)
    for _ in range(count):
        aspect = rng.choice([4 / 3, 4 / 3, 3 / 4, 16 / 9])
        width = int(min(rgb.shape[1], rgb.shape[0] * aspect) / rng.uniform(1, 2))
        height = int(width / aspect)
        y, x = rng.integers(len(rgb) - height + 1), rng.integers(rgb.shape[1] - width + 1)
        hsv = cv2.cvtColor(rgb[y : y + height, x : x + width][:, :: rng.choice([-1, 1])], cv2.COLOR_RGB2HSV)
        hsv[..., 0] = (hsv[..., 0] + rng.integers(180)) % 180
        yield cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB)


def _facing(camera: Camera, at: complex, heading_rad: float, rng: np.random.Generator) -> tuple[float, ...]:
    """The pose of a head that rocks as the millipede's does."""
    angles = (*np.radians(rng.normal(0, photos.TILT_DEG, 2)), heading_rad)
    return frames.turned((at.real, at.imag, camera.height_m - photos.MAST_M), *angles)


def _round_an_agent(camera: Camera, rng: np.random.Generator) -> tuple[tuple[float, ...], float, float]:
    """A pose with the whole width of an agent at the origin in view, and its distance and bearing."""
    distance_m, side = rng.uniform(*photos.DISTANCE_M), rng.uniform(0, math.tau)
    half_deg = math.degrees(math.asin(AGENT_DIAMETER_M / 2 / distance_m))
    bearing_deg = rng.uniform(-1, 1) * (camera.field_deg / 2 - half_deg - photos.EDGE_DEG)
    heading_rad = side + math.pi - math.radians(bearing_deg)
    return _facing(camera, cmath.rect(distance_m, side), heading_rad, rng), distance_m, bearing_deg


def agent_in_scenes(
    texture: str, scenes: list[Path], camera: Camera, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, float, float]]:
    """A rendered agent set into each scene, through a soft lens and JPEG, with its distance and bearing."""
    size = camera.width_px, camera.height_px
    for first in range(0, len(scenes), photos.VIEWS_PER_ROOM):
        light = random_world.draw_looks(rng).light
        agents = (Agent("neutral", (0, 0), texture),)
        renderer = Renderer(World(1, (ROOM,), agents, wall_colour=GREEN, floor=Floor(GREEN), light=light))
        for path in scenes[first : first + photos.VIEWS_PER_ROOM]:
            head, distance_m, bearing_deg = _round_an_agent(camera, rng)
            drawn = render_view(renderer, camera, head[2], head)
            scene = cv2.resize(real_scenes.scene(path), size, interpolation=cv2.INTER_AREA)
            soft = cv2.GaussianBlur(np.where(drawn[..., :1] > 0, drawn, scene), (0, 0), rng.uniform(0.3, 0.7))
            noisy = np.clip(soft + rng.normal(0, NOISE_LEVELS, soft.shape), 0, 255).astype(np.uint8)
            jpeg = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
            yield cv2.imdecode(jpeg, cv2.IMREAD_COLOR), distance_m, bearing_deg


def agent_among_pictures(
    texture: str, scenes: list[Path], camera: Camera, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, float, float]]:
    """An agent in a simulated room that is walled with pillars, each wrapped in one of the scenes."""
    for first in range(0, len(scenes), photos.VIEWS_PER_ROOM):
        pictures = scenes[first : first + photos.VIEWS_PER_ROOM]
        spots = [cmath.rect(PILLARS_AWAY_M, math.tau * index / PILLARS) for index in range(PILLARS)]
        pillars = [
            Agent("neutral", (spot.real, spot.imag), str(pictures[index % len(pictures)]), *PILLAR_M)
            for index, spot in enumerate(spots)
        ]
        agents = (Agent("neutral", (0, 0), texture), *pillars)
        renderer = Renderer(replace(random_world.draw_looks(rng), agents=agents))
        for _ in pictures:
            head, distance_m, bearing_deg = _round_an_agent(camera, rng)
            yield HeadCamera(camera, head[2], renderer, rng).capture(head), distance_m, bearing_deg


def views_of(world: World, count: int, camera: Camera, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Each roughly towards one of a world's things, which may be hidden."""
    renderer = Renderer(world)
    head_camera = HeadCamera(camera, camera.height_m - photos.MAST_M, renderer, rng)
    things = [complex(*thing.at) for thing in (*world.objects, *world.places, *world.agents)]
    for _ in range(count):
        side = rng.uniform(0, math.tau)
        at = rng.choice(things) + cmath.rect(math.exp(rng.uniform(*np.log(VIEWS_M))), side)
        yield head_camera.capture(_facing(camera, at, side + math.pi + rng.uniform(-0.6, 0.6), rng))


def dyed(rgba: np.ndarray, hue_deg: float) -> np.ndarray:
    """A real object, with its shading and highlights, in a strong colour. None of the set's has one."""
    hsv = cv2.cvtColor(rgba[..., :3], cv2.COLOR_RGB2HSV_FULL).astype(float)
    own = np.median(hsv[rgba[..., 3] > 0], axis=0)
    hsv[..., 0] = (hue_deg * 256 / 360 + np.clip((hsv[..., 0] - own[0] + 128) % 256 - 128, -5, 5)) % 256
    hsv[..., 1] = np.clip(hsv[..., 1] - own[1] + DYE_SATURATION, 0, 255)
    return np.dstack([cv2.cvtColor(hsv.astype(np.uint8), cv2.COLOR_HSV2RGB_FULL), rgba[..., 3]])
