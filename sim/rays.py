"""Where a block of a picture's rays meets a box, a cylinder or a sphere.

Each is worked out in the solid's own coordinates, in which it spans -1 to 1. A depth is kept as its inverse,
called nearness, which for a flat face is linear in a pixel's row and column. A solid is convex, so a ray is
inside it from the last surface that it enters until the first that it leaves.
"""

from typing import NamedTuple

import numpy as np

from schemas.shapes import Form

ROUND_AXES: dict[Form, int] = {"box": 0, "cylinder": 2, "sphere": 3}  # The rest have two flat faces each.


class Rays(NamedTuple):
    """Their directions are `basis @ pixels`."""

    eye: list[float]
    basis: list[list[float]]
    pixels: np.ndarray
    """A column for each: its x and y from the picture's middle, and 1."""

    def linear(self, rows: list[list[float]]) -> np.ndarray:
        return np.array(rows, np.float32).dot(self.pixels)


class Surface(NamedTuple):
    """One that faces the eye."""

    nearness: np.ndarray
    axis: int | None
    """That of a flat face. None for the round one."""


def cross(form: Form, rays: Rays) -> tuple[list[Surface], np.ndarray]:
    """The surfaces by which the rays enter, and their nearness as they leave. From inside there are none."""
    fronts, backs, axes = [], [], []
    for axis in range(ROUND_AXES[form], 3):
        eye, (x, y, constant) = rays.eye[axis], rays.basis[axis]
        for side in (-1, 1):
            if gap := side - eye:  # A face that is seen edge on bounds nothing that the others do not.
                plane = [x / gap, y / gap, constant / gap]
                if side * eye > 1:
                    fronts.append(plane)
                    axes.append(axis)
                else:
                    backs.append(plane)
    surfaces, leaving = [], None
    if backs:
        planes = rays.linear(fronts + backs)
        surfaces, leaving = list(map(Surface, planes, axes)), planes[len(fronts) :].max(axis=0)
    if count := ROUND_AXES[form]:
        entering, round_leaving = _cross_round(np.array(rays.eye[:count]), rays.linear(rays.basis[:count]))
        surfaces += [] if entering is None else [Surface(entering, None)]
        leaving = round_leaving if leaving is None else np.maximum(leaving, round_leaving)
    assert leaving is not None
    return surfaces, leaving


def _cross_round(eye: np.ndarray, directions: np.ndarray) -> tuple[np.ndarray | None, np.ndarray]:
    """The two roots of |eye + direction / nearness| = 1. They are equal for a ray that misses."""
    ways = directions.astype(float)  # A small thing far off needs every digit.
    outside, towards = eye @ eye - 1 or 1e-9, -eye.dot(ways)
    root = np.sqrt(np.maximum(towards**2 - outside * (ways * ways).sum(axis=0), 0))
    return (towards + root) / outside if outside > 0 else None, (towards - root) / outside
