"""Draws a world by casting a ray through each pixel's centre. It needs no physics engine and no display.

Solids are drawn from the nearest to the furthest, each only within its own rectangle of the picture, and not
at all if that is already covered. So a house costs little more than one of its rooms.
"""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import TypeVar

import cv2
import numpy as np

from schemas.shapes import Shape
from schemas.world import TILE_M, World
from sim import frames, rays, scenery, textures
from sim.rays import Rays

NEAR_M = 0.02  # What is wholly nearer to the eye is not drawn.
FLOOR_M = 30.0  # The floor is drawn to this depth, and the sky beyond it.
SKY = 0xFFFFFFFF
AMBIENT, DIFFUSE = 0.65, 0.35  # Indoor light, in which a shaded side keeps its hue.
LIGHT_HEIGHT = 1.2  # Over a unit's distance along the floor.

CORNERS = np.array(list(itertools.product((-1, 1), repeat=3)), np.float32)
EDGE_STARTS, EDGE_ENDS = np.nonzero(abs(CORNERS[:, None] - CORNERS).sum(axis=2) == 2)  # Each, both ways.
Window = tuple[slice, slice]
Cosines = TypeVar("Cosines", float, np.ndarray)


class Renderer:
    """A world's shapes, textures and light."""

    def __init__(self, world: World) -> None:
        angle = math.radians(world.light.from_deg)
        self._to_light = np.array([math.cos(angle), math.sin(angle), LIGHT_HEIGHT]) / math.hypot(
            1, LIGHT_HEIGHT
        )
        self._brightness = world.light.brightness
        shade = self._shade(self._to_light[2])
        tiles = (_pixel(world.floor.colour, shade * tint) for tint in (1, 1 - world.floor.tile_contrast))
        self._tiles = np.array(list(tiles), np.uint32)
        self.textures: dict[str, np.ndarray] = {}
        """Of the shapes so far, as BGR pixels."""
        self._shapes: list[Shape] = []
        self._centres, self._halves, self._axes = np.zeros((0, 3)), np.zeros((0, 3)), np.zeros((0, 3, 3))
        self._objects = len(world.objects)
        self.add([*map(scenery.item, world.objects), *scenery.fixed(world)])

    def add(self, shapes: Sequence[Shape], places: Sequence[Sequence[float]] | None = None) -> None:
        """`places` has a position and a quaternion for each, if they are not the shapes' own."""
        places = [(*shape.at_m, *shape.quaternion) for shape in shapes] if places is None else places
        self._shapes += shapes
        self._centres = np.vstack([self._centres, *(place[:3] for place in places)])
        self._halves = np.vstack([self._halves, *(np.divide(shape.size_m, 2) for shape in shapes)])
        self._axes = np.concatenate([self._axes, np.reshape(list(map(frames.axes, places)), (-1, 3, 3))])
        for name in (shape.texture for shape in shapes):
            if name and name not in self.textures:
                self.textures[name] = textures.paint(name)

    def move_objects(self, places: Sequence[Sequence[float]]) -> None:
        """Each of the world's objects to a position and a quaternion."""
        for index, place in zip(range(self._objects), places, strict=True):
            self._centres[index], self._axes[index] = place[:3], frames.axes(place)

    def render(self, view: Sequence[float], size_px: tuple[int, int], field_deg: float) -> np.ndarray:
        """RGB pixels, seen along the x of a position and a quaternion. The field is from side to side."""
        (width, height), eye = size_px, np.array(view[:3])
        ahead, left, up = np.array(frames.axes(view))
        pixel = 2 * math.tan(math.radians(field_deg / 2)) / width
        basis = np.array([-left * pixel, -up * pixel, ahead]).T
        grid = _grid(size_px)
        pixels = self._draw_floor(eye, basis, grid)
        nearness = np.zeros((height, width), np.float32)
        to_own = self._axes / self._halves[..., None]
        eyes, bases = (to_own @ (eye - self._centres)[..., None])[..., 0], to_own @ basis
        for index, window, nearest in self._windows(eye, basis, size_px):
            if nearness[window].min() < nearest:
                block = Rays(eyes[index].tolist(), bases[index].tolist(), grid[:, *window].reshape(3, -1))
                self._draw(index, block, pixels[window], nearness[window])
        return cv2.cvtColor(pixels.view(np.uint8).reshape(height, width, 4), cv2.COLOR_RGBA2RGB)

    def _draw_floor(self, eye: np.ndarray, basis: np.ndarray, grid: np.ndarray) -> np.ndarray:
        """A picture of the floor and the sky alone."""
        pixels = np.full(grid.shape[1:], SKY, np.uint32)
        nearness = basis[2] / -max(eye[2], NEAR_M)
        (rows,) = np.nonzero(np.maximum(nearness @ grid[..., 0], nearness @ grid[..., -1]) > 1 / FLOOR_M)
        if len(rows):
            band = slice(rows[0], rows[-1] + 1)
            planes = np.array([*(basis[:2] + eye[:2, None] * nearness) / TILE_M, nearness], np.float32)
            *along, near = planes.dot(grid[:, band].reshape(3, -1))
            columns, lines = (
                np.floor(each / np.maximum(near, 1 / FLOOR_M)).astype(np.int32) for each in along
            )
            light, dark = self._tiles
            floor = light - ((columns ^ lines) & 1).view(np.uint32) * (light - dark)
            np.copyto(pixels[band].reshape(-1), floor, where=near > 1 / FLOOR_M)
        return pixels

    def _windows(
        self, eye: np.ndarray, basis: np.ndarray, size_px: tuple[int, int]
    ) -> Iterator[tuple[int, Window, float]]:
        """Each shape in view, nearest first, with the pixels that it may cover and its greatest nearness."""
        to_picture, middle = (basis / (basis * basis).sum(axis=0)).T, (np.array(size_px)[:, None] - 1) / 2
        spans = (self._axes * self._halves[..., None]).dot(to_picture.T).transpose(2, 1, 0)
        corners = CORNERS @ spans + (to_picture @ (self._centres - eye).T)[:, None]
        reach = corners[2] * (middle[..., None] + 1)
        is_outside = ((corners[:2] > reach).all(axis=1) | (corners[:2] < -reach).all(axis=1)).any(axis=0)
        (indices,) = np.nonzero(~is_outside & (corners[2].max(axis=0) > NEAR_M))
        corners = corners.take(indices, axis=2)
        starts, ends = corners.take(EDGE_STARTS, axis=1), corners.take(EDGE_ENDS, axis=1)
        behind_m = np.maximum(NEAR_M - starts[2], 0)
        points = starts + (ends - starts) * (behind_m / np.maximum(ends[2] - starts[2], 1e-9))
        at = points[:2] / np.where(np.maximum(starts[2], ends[2]) < NEAR_M, np.nan, points[2])
        bounds = np.ceil(np.array([np.fmin.reduce(at, axis=1), np.fmax.reduce(at, axis=1)]) + middle)
        firsts, lasts = np.minimum(np.maximum(bounds, 0), 2 * middle + 1).astype(int)
        depths_m = np.maximum(corners[2].min(axis=0), NEAR_M)
        rows = zip(depths_m.tolist(), indices.tolist(), *firsts.tolist(), *lasts.tolist(), strict=True)
        for depth_m, index, left, top, right, bottom in sorted(rows):
            if left < right and top < bottom:
                yield index, (slice(top, bottom), slice(left, right)), 1 / depth_m

    def _draw(self, index: int, block: Rays, pixels: np.ndarray, nearness: np.ndarray) -> None:
        shape = self._shapes[index]
        surfaces, leaving = rays.cross(shape.form, block)
        if not surfaces:
            return
        entering = surfaces[0].nearness
        for surface in surfaces[1:]:
            entering = np.minimum(entering, surface.nearness)
        shows = (entering > leaving).reshape(pixels.shape)
        shows &= (entering := entering.reshape(pixels.shape)) > nearness
        if not np.count_nonzero(shows):
            return
        np.copyto(nearness, entering, where=shows, casting="same_kind")
        to_light = self._axes[index] @ self._to_light
        for surface in surfaces:
            on_it = (
                shows & (surface.nearness.reshape(shows.shape) == entering) if len(surfaces) > 1 else shows
            )
            if surface.axis is None:
                ways = np.dot(block.basis, block.pixels.compress(on_it.ravel(), axis=1))
                pixels[on_it] = self._paint_round(shape, (ways / entering[on_it]).T + block.eye, to_light)
            else:
                shade = self._shade(to_light.item(surface.axis) * math.copysign(1, block.eye[surface.axis]))
                np.copyto(pixels, _pixel(shape.colour, shade), where=on_it)

    def _paint_round(self, shape: Shape, points: np.ndarray, to_light: np.ndarray) -> np.ndarray:
        """The pixels of these points on a round surface, which are also its normals there."""
        count, colours = rays.ROUND_AXES[shape.form], 255 * np.array([shape.colour])
        if shape.texture:
            bgr = self.textures[shape.texture]
            columns = np.arctan2(points[:, 1], points[:, 0]) % math.tau * (bgr.shape[1] / math.tau)
            rows = (1 - points[:, 2]) * (len(bgr) / 2)
            texels = np.ravel_multi_index((rows.astype(int), columns.astype(int)), bgr.shape[:2], "clip")
            colours = bgr.reshape(-1, 3)[texels, ::-1] * shape.colour
        rgba = np.zeros((len(points), 4), np.uint8)
        rgba[:, :3] = np.minimum(colours * self._shade(points[:, :count] @ to_light[:count])[:, None], 255)
        return rgba.view(np.uint32)[:, 0]

    def _shade(self, cosines: Cosines) -> Cosines:
        """The light on surfaces whose normals make these cosines with the way to the lamp."""
        return self._brightness * (AMBIENT + DIFFUSE * (cosines + abs(cosines)) / 2)


@functools.lru_cache(4)
def _grid(size_px: tuple[int, int]) -> np.ndarray:
    """Each pixel's x and y from the picture's middle, and 1."""
    xs, ys = (np.arange(side) - (side - 1) / 2 for side in size_px)
    return np.array(np.broadcast_arrays(xs, ys[:, None], 1), np.float32)


def _pixel(colour: Sequence[float], shade: float) -> int:
    """Its four bytes as one number, which is quicker to copy."""
    return int.from_bytes(bytes(min(int(255 * part * shade), 255) for part in colour), "little")
