import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from schemas.shapes import Shape
from schemas.world import Agent, Floor, Item, Light, Wall, World
from sim import frames, textures
from sim.engines.bullet_client import Bullet
from sim.renderer import Renderer

SIZE_PX, FIELD_DEG = (80, 60), 70
FOCAL_PX = 40 / math.tan(math.radians(35))
BLACK_FLOOR = Floor((0, 0, 0))
PRIMARIES = (1, 0, 0), (0, 1, 0), (0, 0, 1)


def first_hits(shapes, places, view):
    """The shape that PyBullet's own ray meets first at each pixel, or -1."""
    bullet = Bullet()
    forms = {"box": bullet.GEOM_BOX, "cylinder": bullet.GEOM_CYLINDER, "sphere": bullet.GEOM_SPHERE}
    for shape, place in zip(shapes, places, strict=True):
        half = np.divide(shape.size_m, 2)
        collider = bullet.createCollisionShape(forms[shape.form], half[0], half, shape.size_m[2])
        bullet.createMultiBody(0, collider, -1, place[:3], place[3:])
    ahead, left, up = np.array(frames.axes(view))
    rows, columns = np.mgrid[:60, :80].reshape(2, -1, 1) + 0.5
    ends = view[:3] + 10 * (ahead + left * (40 - columns) / FOCAL_PX + up * (30 - rows) / FOCAL_PX)
    hits = bullet.rayTestBatch([view[:3]] * len(ends), ends.tolist())
    bullet.close()
    return np.reshape([hit[0] for hit in hits], (60, 80))


@pytest.mark.parametrize("seed", range(20))
def test_tumbled_solids_that_pierce_each_other_hide_what_a_physics_engine_says_they_hide(seed):
    rng = np.random.default_rng(seed)
    ball_m, post_m = rng.uniform(0.3, 0.8, 2)
    sizes_m = {
        "box": (rng.uniform(0.3, 4), 0.3, 0.5),
        "cylinder": (post_m, post_m, 1.2),
        "sphere": (ball_m,) * 3,
    }
    shapes = [
        Shape(*each, (0, 0, 0), colour) for each, colour in zip(sizes_m.items(), PRIMARIES, strict=True)
    ]
    places = [
        (*rng.uniform((0.9, -0.6, 4.6), (1.5, 0.6, 5.4)), *Rotation.random(rng=rng).as_quat()) for _ in shapes
    ]
    view = frames.turned((0, 0, 5), *rng.normal(0, 0.2, 3))
    renderer = Renderer(World(1, floor=BLACK_FLOOR))
    renderer.add(shapes, places)
    rgb = renderer.render(view, SIZE_PX, FIELD_DEG)
    drawn = np.where((rgb > 0).sum(axis=2) == 1, rgb.argmax(axis=2), -1)
    expected = first_hits(shapes, places, view)
    assert (expected >= 0).mean() > 0.05 and (drawn != expected).mean() < 0.005


def test_a_walls_foot_is_in_the_row_that_a_pinhole_gives():
    for distance_m in np.linspace(0.3, 3, 28):
        wall = Wall(((distance_m + 0.03, -9), (distance_m + 0.03, 9)), height_m=3)
        rgb = Renderer(World(1, (wall,), floor=BLACK_FLOOR)).render(
            frames.upright((0, 0, 0.1)), SIZE_PX, FIELD_DEG
        )
        assert (rgb[30:, :, 0] > 0).sum(axis=0).tolist() == [round(FOCAL_PX * 0.1 / distance_m)] * 80


def test_a_wall_that_runs_from_behind_the_eye_fills_its_side_of_the_picture():
    wall = Wall(((-5, 0.2), (50, 0.2)), height_m=3)
    world = World(1, (wall,), wall_colour=(1, 0, 0), floor=BLACK_FLOOR)
    red, green, _ = Renderer(world).render(frames.upright((0, 0, 0.1)), SIZE_PX, FIELD_DEG)[20].T
    assert red[:39].all() and not green[:39].any() and green[40:].all()


def test_a_texture_runs_counter_clockwise_and_upright(tmp_path):
    import cv2

    picture = np.zeros((textures.HEIGHT_PX, textures.WIDTH_PX, 3), np.uint8)
    picture[:128, :256, 2] = picture[128:, 256:, 0] = (
        255  # Red at the top left, and blue at the bottom right.
    )
    cv2.imwrite(file := str(tmp_path / "quarters.png"), picture)
    renderer = Renderer(World(1, agents=(Agent("neutral", (0, 0), file),), floor=BLACK_FLOOR))
    rgb = renderer.render(frames.upright((0.6, 0, 0.16), math.pi), SIZE_PX, FIELD_DEG)
    assert (rgb[[22, 22, 38, 38], [36, 44, 36, 44]] > 0).tolist() == [
        [0, 0, 0],
        [1, 0, 0],
        [0, 0, 1],
        [0, 0, 0],
    ]


def test_an_object_moves_and_its_lit_side_is_the_brighter():
    cube = Item("cubo", (5, 5), (1, 0, 0), "cube", 0.4, 0.4)
    renderer = Renderer(World(1, objects=(cube,), floor=BLACK_FLOOR, light=Light(1, 110)))
    view = frames.upright((0, 0, 0.1))
    assert not renderer.render(view, SIZE_PX, FIELD_DEG)[32].any()
    renderer.move_objects([frames.upright((1, 0, 0.2), math.pi / 4)])
    left, right = renderer.render(view, SIZE_PX, FIELD_DEG)[32, [34, 46], 0]
    assert left > right == round(0.65 * 255 - 0.5)
