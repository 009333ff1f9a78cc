"""What decision's wall finder makes of real textures: python -m benchmarks.floor_scan PHOTO...

The views are composites. Each photo is laid on the floor, or hung on the wall, of a room that is otherwise
plain, with the wall 0.3 to 1 m off and at a slant.
"""

import argparse
import colorsys
import math
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from actors.decision.navigation import floor_scan
from actors.decision.navigation.dead_reckoning import SensorPose
from schemas.media import Image
from schemas.robots.files import load_camera
from sim.camera import NOISE_LEVELS

CAMERA = load_camera("car")
FINE = 3  # Rays across each pixel.
PHOTO_M = 1.0  # The width that a photo covers before it repeats.
SKIRTING_M = (0.06, 0.1)
SHADOW = 0.55  # The light that is left in one.
SURFACES = ("plain", "photo on the floor", "shadows on the floor", "photo on the wall", "skirting board")
NEARER, FURTHER = 0.7, 1.3  # Beyond these shares of its true distance, a wall is misplaced.


def compose(surface: str, photo: np.ndarray, rng: np.random.Generator) -> tuple[Image, complex]:
    """The view, and the foot of the perpendicular to the wall."""
    width, height = FINE * CAMERA.width_px, FINE * CAMERA.height_px
    focal = CAMERA.focal_px(width)
    rays = 1 + 1j * (width / 2 - 0.5 - np.arange(width)) / focal
    drops = (np.arange(height)[:, None] + 0.5 - height / 2) / focal
    wall = rng.uniform(0.3, 1) * np.exp(1j * math.radians(rng.uniform(-40, 40)))
    depths_m = 1 / (rays / wall).real
    heights_m = CAMERA.height_m - drops * depths_m
    on_floor = rays * CAMERA.height_m / np.maximum(drops, 1e-3)
    on_wall = (rays * depths_m * abs(wall) / wall).imag - 1j * heights_m

    def paint(saturation: float, darkest: float) -> np.ndarray:
        hsv = rng.random(), rng.uniform(0, saturation), rng.uniform(darkest, 0.95)
        return 255 * np.array(colorsys.hsv_to_rgb(*hsv))

    def texture(points: np.ndarray) -> np.ndarray:
        pixels = points * photo.shape[1] / PHOTO_M
        return photo[pixels.imag.astype(int) % len(photo), pixels.real.astype(int) % photo.shape[1]]

    floor, above = paint(0.4, 0.25), paint(0.2, 0.6)
    if surface == "photo on the floor":
        floor = texture(on_floor)
    elif surface == "shadows on the floor":
        floor = floor * np.where(texture(on_floor)[..., 1:2] < np.median(photo), SHADOW, 1)
    elif surface == "photo on the wall":
        above = texture(on_wall)
    elif surface == "skirting board":
        above = np.where(heights_m[..., None] < rng.uniform(*SKIRTING_M), paint(0.6, 0.15), above)
    fine = np.where(heights_m[..., None] < 0, floor, above).astype(np.float32)
    view = cv2.resize(fine, (CAMERA.width_px, CAMERA.height_px), interpolation=cv2.INTER_AREA)
    rgb = np.clip(rng.normal(view, NOISE_LEVELS), 0, 255).astype(np.uint8)
    return Image(CAMERA.width_px, CAMERA.height_px, rgb.tobytes()), complex(wall)


def judge(image: Image, wall: complex) -> Counter[str]:
    """The verdict on each column but the outermost."""
    scan = floor_scan.scan(image, CAMERA, SensorPose(0j, 0.0))
    true_m = 1 / (np.exp(1j * scan.bearings_rad) / wall).real
    verdicts = np.select(
        [scan.distances_m < NEARER * true_m, scan.distances_m < FURTHER * true_m, scan.free_m > true_m],
        ["false obstacle", "found", "false free floor"],
        "in doubt",
    )
    return Counter(verdicts[1:-1].tolist())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", nargs="+", type=Path)
    photos = [cv2.imread(str(path), cv2.IMREAD_COLOR_RGB) for path in parser.parse_args().photos]
    for surface in SURFACES:
        rng = np.random.default_rng(0)
        counts = sum((judge(*compose(surface, photo, rng)) for photo in photos), Counter())
        shares = (f"{verdict} {count / counts.total():.1%}" for verdict, count in counts.most_common())
        print(f"{surface}: {', '.join(shares)}")


if __name__ == "__main__":
    main()
