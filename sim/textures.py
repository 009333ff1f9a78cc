"""The bold patterns that agents wear."""

import functools
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np

from schemas.errors import InputError, suggest
from schemas.sightings import Valence
from schemas.world import Agent

WIDTH_PX, HEIGHT_PX = 512, 256  # All the way round, and from top to bottom.
REPEATS = 8  # Of a pattern round a cylinder: at 1.5 m each is six of the camera's pixels.
SWATCH_PX, SWATCH_REPEATS = 48, 3
INK, PAPER = 22, 240
MAX_PIXELS = 50_000_000  # Of a picture file: a phone's photo.


def _half(t: np.ndarray) -> np.ndarray:
    return t % 1 < 0.5


def _saw(t: np.ndarray) -> np.ndarray:
    return np.abs(t % 1 - 0.5)


def _blotches(u: np.ndarray, v: np.ndarray) -> np.ndarray:
    import cv2

    coarse = np.random.default_rng(0).standard_normal((10, 20))
    return cv2.resize(coarse, u.shape[::-1], interpolation=cv2.INTER_CUBIC) > 0


# Each is true where there is ink. u runs round and v down, in repeats.
PATTERNS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "rings": lambda u, v: _half(v),
    "checks": lambda u, v: _half(u) ^ _half(v),
    "dots": lambda u, v: np.hypot(_saw(u), _saw(v)) > 0.34,
    "bars": lambda u, v: _half(u),
    "diagonals": lambda u, v: _half(u + v),
    "zigzags": lambda u, v: _half(v + 1.2 * _saw(u)),
    "bricks": lambda u, v: (_saw(1.5 * v) > 0.36) | (_saw(0.75 * u + np.floor(1.5 * v) / 2) > 0.42),
    "triangles": lambda u, v: 2 * _saw(u) > v % 1,
    "diamonds": lambda u, v: _half((u + v) / 2) ^ _half((u - v) / 2),
    "blotches": _blotches,
}
KNOWN: dict[Valence, str] = {"attractive": "rings", "repulsive": "checks", "neutral": "dots"}
"""The patterns that perception comes knowing."""


def name_of(agent: Agent) -> str:
    return agent.texture or KNOWN[agent.kind]


def paint(texture: str) -> np.ndarray:
    """A pattern or a picture file, as BGR pixels."""
    import cv2  # Here, since checking a world loads no heavy library.

    if texture in PATTERNS:
        return cv2.cvtColor(_grey(texture), cv2.COLOR_GRAY2BGR)
    if not Path(texture).is_file():
        raise InputError(
            f'The texture "{texture}" is no pattern or file. {suggest(Path(texture).name, PATTERNS)}'
        )
    return cv2.resize(_read(texture), (WIDTH_PX, HEIGHT_PX), interpolation=cv2.INTER_AREA)


@functools.cache
def swatches() -> dict[str, bytes]:
    """A square of each pattern, as a PNG file."""
    import cv2

    squares = {name: _grey(name, SWATCH_PX, SWATCH_PX, SWATCH_REPEATS) for name in PATTERNS}
    return {name: cv2.imencode(".png", square)[1].tobytes() for name, square in squares.items()}


@functools.cache
def _grey(
    pattern: str, width_px: int = WIDTH_PX, height_px: int = HEIGHT_PX, repeats: int = REPEATS
) -> np.ndarray:
    v, u = (np.mgrid[:height_px, :width_px] + 0.5) * repeats / width_px
    return np.where(PATTERNS[pattern](u, v), INK, PAPER).astype(np.uint8)


def _read(file: str) -> np.ndarray:
    import cv2
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(file) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            drawn = ImageOps.exif_transpose(picture).convert("RGBA")
    except Image.DecompressionBombError:
        raise InputError(f"{file}: is larger than the limit of {MAX_PIXELS // 10**6} megapixels.") from None
    except OSError:
        raise InputError(f"{file}: is not a picture that can be read. Save it as PNG or JPEG.") from None
    on_paper = Image.alpha_composite(Image.new("RGBA", drawn.size, (PAPER,) * 3), drawn)
    return cv2.cvtColor(np.asarray(on_paper), cv2.COLOR_RGBA2BGR)
