"""Draws a world with PyBullet's software renderer. It holds no physics, so the legs cost a frame nothing."""

import math
import tempfile
from collections.abc import Sequence

import cv2
import numpy as np

from schemas.robots import urdf
from schemas.robots.anatomy import Chassis
from schemas.shapes import Shape
from schemas.world import TILE_M, Colour, World
from sim import scenery, textures
from sim.engines.bullet_client import Bullet

FLOOR_M = 24.0  # The side of the floor, which moves with the viewer by whole tiles.
POST_FACES = 20  # PyBullet's own cylinder has many more, and each costs time.
NEAR_M, FAR_M = 0.02, 40.0
AMBIENT, DIFFUSE = 0.65, 0.35  # Indoor light, in which a shaded side keeps its hue.
LIGHT_HEIGHT = 1.2  # Over a unit's distance along the floor.


class Renderer:
    """A world's shapes, textures and light."""

    def __init__(self, world: World) -> None:
        self.bullet = bullet = Bullet()
        bullet.setPhysicsEngineParameter(enableFileCaching=0)
        angle, brightness = math.radians(world.light.from_deg), world.light.brightness
        self._light = {
            "lightDirection": (math.cos(angle), math.sin(angle), LIGHT_HEIGHT),
            "lightAmbientCoeff": AMBIENT * brightness,
            "lightDiffuseCoeff": DIFFUSE * brightness,
            "lightSpecularCoeff": 0,
        }
        self._floor = self._lay_floor(world)
        self.textures: dict[str, bytes] = {}
        """Of the shapes so far, as PNG."""
        self._texture_ids: dict[str, int] = {}
        for shape in scenery.fixed(world):
            self.add(shape)
        self._objects = [self.add(scenery.item(item)) for item in world.objects]

    def add(self, shape: Shape) -> int:
        bullet, half = self.bullet, [side_m / 2 for side_m in shape.size_m]
        if shape.form == "cylinder":
            visual = self._post(half[0], half[2])
        else:
            form = bullet.GEOM_BOX if shape.form == "box" else bullet.GEOM_SPHERE
            visual = bullet.createVisualShape(form, half[0], half)
        body = self._body(visual, shape.at_m, shape.colour, shape.quaternion)
        if name := shape.texture:
            if name not in self.textures:
                self.textures[name] = _png(textures.paint(name))
                self._texture_ids[name] = self._load(self.textures[name])
            bullet.changeVisualShape(body, -1, textureUniqueId=self._texture_ids[name])
        return body

    def _body(
        self, visual: int, at: Sequence[float], colour: Colour, turned: Sequence[float] = (0, 0, 0, 1)
    ) -> int:
        body = self.bullet.createMultiBody(0, -1, visual, at, turned)
        self.bullet.changeVisualShape(body, -1, rgbaColor=(*colour, 1))
        return body

    def _load(self, png: bytes) -> int:
        with tempfile.NamedTemporaryFile(suffix=".png", buffering=0) as file:
            file.write(png)
            return self.bullet.loadTexture(file.name)

    def _lay_floor(self, world: World) -> int:
        uvs = [(0, 0), (1, 0), (1, 1), (0, 1)]
        corners = [((u - 0.5) * FLOOR_M, (v - 0.5) * FLOOR_M, 0) for u, v in uvs]
        mesh = self.bullet.createVisualShape(
            self.bullet.GEOM_MESH,
            vertices=corners,
            indices=[0, 1, 2, 0, 2, 3],
            uvs=uvs,
            normals=[(0, 0, 1)] * 4,
        )
        floor = self._body(mesh, (0, 0, 0), world.floor.colour)
        dark = np.indices((round(FLOOR_M / TILE_M),) * 2).sum(axis=0) % 2
        tiles = np.dstack([255 * (1 - world.floor.tile_contrast * dark)] * 3).astype(np.uint8)
        self.bullet.changeVisualShape(floor, -1, textureUniqueId=self._load(_png(tiles)))
        return floor

    def _post(self, radius_m: float, half_height_m: float) -> int:
        """A capped cylinder of few faces, with a texture wrapped once round it."""
        vertices, uvs, normals, indices = [], [], [], []
        for face in range(POST_FACES + 1):
            x, y = math.cos(math.tau * face / POST_FACES), math.sin(math.tau * face / POST_FACES)
            for up in (0, 1):
                vertices.append((x * radius_m, y * radius_m, (2 * up - 1) * half_height_m))
                uvs.append((0.0005 + 0.999 * face / POST_FACES, 0.001 + 0.998 * up))  # 1 would wrap to 0.
                normals.append((x, y, 0))
        for low in range(0, 2 * POST_FACES, 2):
            indices += [low, low + 2, low + 3, low, low + 3, low + 1, 1, low + 1, low + 3]
        return self.bullet.createVisualShape(
            self.bullet.GEOM_MESH, vertices=vertices, indices=indices, uvs=uvs, normals=normals
        )

    def move_objects(self, frames: Sequence[Sequence[float]]) -> None:
        for body, frame in zip(self._objects, frames, strict=True):
            self.bullet.resetBasePositionAndOrientation(body, frame[:3], frame[3:])

    def add_robot(self, chassis: Chassis, head: Sequence[float], angles_rad: Sequence[float]) -> None:
        """For a portrait. The robot's own camera does without it."""
        bullet = self.bullet
        flags = bullet.URDF_IGNORE_COLLISION_SHAPES
        body = bullet.load_urdf(
            urdf.generate(chassis), basePosition=head[:3], baseOrientation=head[3:], flags=flags
        )
        index = bullet.joint_indices(body)
        for name, angle in zip(chassis.joint_names(), angles_rad, strict=True):
            bullet.resetJointState(body, index[name], angle)

    def render(
        self, eye: np.ndarray, ahead: np.ndarray, up: np.ndarray, size_px: tuple[int, int], field_deg: float
    ) -> np.ndarray:
        """RGB pixels; `field_deg` is from left to right."""
        bullet, (width, height) = self.bullet, size_px
        under = [2 * TILE_M * round(along / (2 * TILE_M)) for along in eye[:2]]
        bullet.resetBasePositionAndOrientation(self._floor, (*under, 0), (0, 0, 0, 1))
        vertical_deg = 2 * math.degrees(math.atan(math.tan(math.radians(field_deg / 2)) * height / width))
        pixels = bullet.getCameraImage(
            width,
            height,
            bullet.computeViewMatrix(eye, eye + ahead, up),
            bullet.computeProjectionMatrixFOV(vertical_deg, width / height, NEAR_M, FAR_M),
            renderer=bullet.ER_TINY_RENDERER,
            flags=bullet.ER_NO_SEGMENTATION_MASK,
            **self._light,
        )[2]
        # A PyBullet built without numpy returns a flat tuple.
        return cv2.cvtColor(np.asarray(pixels, np.uint8).reshape(height, width, 4), cv2.COLOR_RGBA2RGB)

    def close(self) -> None:
        self.bullet.disconnect()


def _png(bgr: np.ndarray) -> bytes:
    return cv2.imencode(".png", bgr)[1].tobytes()
