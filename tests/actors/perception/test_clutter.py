"""Perception outside plain rooms. Without the real photos, clutter is drawn as overlapping shapes."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from actors.perception.actor import load_library
from benchmarks import clutter_pictures, real_scenes
from benchmarks.clutter import CAMERAS, ROBOT, see, taught
from schemas.sightings import Lesson
from schemas.world import Agent, Floor, Item, Light, Place, World
from sim import textures
from sim.camera import HeadCamera
from sim.renderer import Renderer

RED, CYAN = (0.9, 0.05, 0.05), (0, 0.8, 0.8)


def litter(seed, size=(640, 480)):
    """Strokes of every size and colour."""
    rng = np.random.default_rng(seed)
    rgb = np.zeros((480, 640, 3), np.uint8)
    for width in np.geomspace(120, 2, 1500):
        start = rng.uniform(0, (640, 480))
        ends = np.array([start, start + rng.normal(0, 10 + 2 * width, 2)]).astype(int).tolist()
        colour = rng.uniform(0, 255) + rng.normal(0, 40, 3)
        cv2.line(rgb, *ends, colour.tolist(), round(width), cv2.LINE_AA)
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)


@pytest.fixture(scope="module")
def scenes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scenes")
    for seed in range(12):
        cv2.imwrite(str(folder / f"{seed}.png"), litter(seed))
    return sorted(folder.iterdir())


def picture(world, camera=ROBOT.camera):
    """From the origin, along x."""
    renderer = Renderer(world)
    return HeadCamera(camera, 0, renderer, np.random.default_rng(0)).capture((0, 0, 0, 0, 0, 0, 1))


def share_found(name, views, *library):
    return np.mean(
        [
            (name, pytest.approx(distance_m, rel=0.15), pytest.approx(bearing_deg, abs=2))
            in [(one.name, one.distance_m, one.bearing_deg) for one in see(rgb, *library)]
            for rgb, distance_m, bearing_deg in views
        ]
    )


@pytest.mark.parametrize("camera", CAMERAS, ids=["160", "640"])
@pytest.mark.parametrize("name", textures.KNOWN.values())
def test_a_known_agent_is_found_and_located_before_clutter(name, camera, scenes):
    views = clutter_pictures.agent_in_scenes(name, scenes, camera, np.random.default_rng(3))
    assert share_found(name, views) >= 0.75


def test_an_agent_is_found_before_clutter_only_while_it_is_known(scenes):
    rng = np.random.default_rng(4)
    views = list(clutter_pictures.agent_in_scenes("zigzags", scenes, ROBOT.camera, rng))
    assert not any(see(rgb) for rgb, _, _ in views)
    library = taught("zigzags", 8, rng)
    assert share_found("new", views, library) >= 0.75
    library.learn(Lesson("new", None, 0, ()))
    assert not any(see(rgb, library) for rgb, _, _ in views)


def test_with_no_agent_known_clutter_shows_none():
    library = load_library(None)
    for name in textures.KNOWN.values():
        library.learn(Lesson(name, None, 0, ()))
    assert see(litter(0), library) == ()


def test_an_agent_is_told_from_another_that_it_overlaps():
    agents = Agent("attractive", (0.6, 0)), Agent("repulsive", (1.2, 0.25))
    [rings] = [one for one in see(picture(World(1, agents=agents))) if one.name == "rings"]
    assert (rings.distance_m, rings.bearing_deg) == (pytest.approx(0.6, rel=0.1), pytest.approx(0, abs=1))


@pytest.mark.parametrize("name", textures.KNOWN.values())
@pytest.mark.parametrize("period_px", [28, 40, 64, 100])
def test_a_wall_in_an_agents_pattern_is_no_agent(name, period_px):
    v, u = np.mgrid[:480, :640] / period_px
    wall = np.where(textures.PATTERNS[name](u, v), textures.INK, textures.PAPER).astype(np.uint8)
    assert see(cv2.cvtColor(wall, cv2.COLOR_GRAY2RGB)) == ()


@settings(max_examples=40)
@given(st.integers(0, 1000), st.integers(160, 700), st.integers(1, 700))
def test_clutter_of_any_size_and_shape_shows_nothing(seed, width_px, height_px):
    assert see(litter(seed, (width_px, height_px))) == ()


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (2, 8), (4000, 3)])
def test_a_tiny_picture_shows_nothing(size):
    assert see(litter(2, size)) == ()


def test_in_clutter_a_ball_is_found_but_not_a_speck_or_a_shape_that_is_no_ball():
    def names(draw):
        rgb = cv2.cvtColor(cv2.cvtColor(litter(1), cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
        draw(rgb)
        return [one.name for one in see(rgb)]

    red, paler = (220, 15, 15), (220, 90, 90)
    corner = np.array([(290, 331), (350, 331), (350, 275)])
    assert names(lambda rgb: cv2.circle(rgb, (320, 308), 23, red, -1)) == ["pelota"]
    assert names(lambda rgb: cv2.circle(rgb, (320, 258), 6, red, -1)) == []
    assert names(lambda rgb: cv2.fillPoly(rgb, [corner], red)) == []
    on_a_dress = [((320, 308), 60, paler, -1), ((320, 308), 23, red, -1)]
    assert names(lambda rgb: [cv2.circle(rgb, *circle) for circle in on_a_dress]) == []


@pytest.mark.parametrize(("width_px", "away_m"), [(80, 0.9), (160, 1.8), (320, 1.8)])
@pytest.mark.parametrize(("brightness", "tile_contrast"), [(0.4, 0.0), (1.0, 0.9)])
def test_a_few_pixels_are_enough_in_a_plain_room(width_px, away_m, brightness, tile_contrast):
    world = World(
        1,
        objects=(Item("pelota", (away_m, 0.2), RED, "ball"),),
        places=(Place("cocina", (2 * away_m, -0.5), CYAN),),
        floor=Floor(tile_contrast=tile_contrast),
        light=Light(brightness),
    )
    camera = replace(ROBOT.camera, width_px=width_px, height_px=width_px * 3 // 4)
    assert [one.name for one in see(picture(world, camera))] == ["pelota", "cocina"]


def test_teaching_from_a_cluttered_photo_asks_for_a_plain_background(milpies, tmp_path, scenes):
    [(rgb, _, _)] = clutter_pictures.agent_in_scenes(
        "zigzags", scenes[:1], CAMERAS[1], np.random.default_rng(0)
    )
    cv2.imwrite(str(photo := tmp_path / "photo.png"), rgb)
    assert "plain background" in milpies("agents", "teach", "new", "--as", "neutral", photo, status=2).stderr


@pytest.mark.data
def test_ordinary_photos_show_next_to_nothing():
    rng = np.random.default_rng(6)
    seen = [
        bool(see(rgb))
        for path in real_scenes.scenes(tuning=True)
        for rgb in (*clutter_pictures.framings(path), *clutter_pictures.altered(path, 7, rng))
    ]
    assert len(seen) == 1000 and sum(seen) <= 5


@pytest.mark.data
@pytest.mark.parametrize("name", textures.KNOWN.values())
def test_agents_are_recognised_in_ordinary_photos(name):
    scenes, rng = real_scenes.scenes(tuning=True)[:60], np.random.default_rng(7)
    assert share_found(name, clutter_pictures.agent_in_scenes(name, scenes, ROBOT.camera, rng)) >= 0.85
