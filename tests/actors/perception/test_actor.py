import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from actors.perception import art2
from actors.perception.actor import Perception
from graph.testing import Bench
from schemas.errors import InputError
from schemas.media import Image
from schemas.operator import Taken
from schemas.robots.files import load_description
from schemas.sightings import Look
from schemas.world import Agent, Item, Place, World
from sim import photos, textures
from sim.camera import HeadCamera
from sim.renderer import Renderer

ROBOT = load_description()
BLUE, CYAN = (0.05, 0.3, 0.95), (0, 0.8, 0.8)


def perceive(pictures, robot=ROBOT, memory=None):
    bench = Bench(Perception(), memory=memory)
    bench.send("description", robot)
    for rgb in pictures:
        bench.send("camera", Image(rgb.shape[1], rgb.shape[0], rgb.reshape(-1).data))
    return [sightings.seen for sightings in bench.sent["sightings"]]


def picture(world, robot=ROBOT):
    """From the origin, along x."""
    renderer = Renderer(world)
    return HeadCamera(robot.camera, robot.leg.drop_m, renderer, np.random.default_rng(0)).capture(
        (0, 0, robot.leg.drop_m, 0, 0, 0, 1)
    )


def look(world, robot=ROBOT):
    return sorted(perceive([picture(world, robot)], robot)[0], key=lambda sighting: -sighting.bearing_deg)


def taught(world, *looks):
    rgb, bench = picture(world), Bench(Perception())
    bench.send("description", ROBOT)
    for each in looks:
        bench.send("looks", each)
    for _ in range(17):
        bench.send("camera", Image(rgb.shape[1], rgb.shape[0], rgb.reshape(-1).data))
        bench.run(0.1)
    return bench


@settings(max_examples=30)
@given(st.integers(0, 10_000), st.floats(0.1, 100))
def test_art2_resonates_with_what_it_learned_at_any_scale_and_resets_on_the_rest(seed, scale):
    patterns = np.kron(np.eye(3), np.ones(8)) * np.random.default_rng(seed).uniform(0.5, 1, (3, 24))
    network = art2.Art2([])
    assert [network.learn(pattern, 0.97) for pattern in patterns[[0, 1, 0]]] == [0, 1, 0]
    assert [network.search(scale * pattern, 0.97) for pattern in patterns] == [0, 1, None]
    assert np.linalg.norm(network.units[1].top_down) == pytest.approx(1 / (1 - art2.D), rel=0.02)


def test_vigilance_sets_how_alike_two_patterns_must_be():
    network = art2.Art2([])
    network.learn(np.array([1.0, 0.3]), 0.9)
    assert [network.search(np.array([0.7, 1.0]), vigilance) for vigilance in (0.9, 0.97)] == [0, None]


@pytest.mark.parametrize(("kind", "texture"), [*textures.KNOWN.items(), ("unknown", "zigzags")])
def test_agents_are_told_apart_in_grey_and_located(kind, texture):
    views = list(photos.photograph(texture, 20, ROBOT.camera, np.random.default_rng(77)))
    seen = perceive(np.repeat(rgb.mean(axis=2, keepdims=True), 3, 2).astype(np.uint8) for rgb, _, _ in views)
    right = [
        [(one.kind, one.distance_m, one.bearing_deg) for one in found]
        == [(kind, pytest.approx(distance_m, rel=0.12), pytest.approx(bearing_deg, abs=2))]
        for found, (_, distance_m, bearing_deg) in zip(seen, views, strict=True)
    ]
    assert sum(right) >= 19


@pytest.mark.parametrize("width_px", [160, 320])
def test_several_things_are_reported_at_once(width_px):
    robot = replace(ROBOT, camera=replace(ROBOT.camera, width_px=width_px, height_px=width_px * 3 // 4))
    agents = Agent("repulsive", (1, 0.5)), Agent("attractive", (1.2, -0.55))
    world = World(
        1, (), agents, (Item("vaso", (0.5, 0.05), BLUE, height_m=0.06),), (Place("cocina", (2, -0.2), CYAN),)
    )
    seen = look(world, robot)
    assert [one.name for one in seen] == ["checks", "vaso", "cocina", "rings"]
    assert [one.distance_m for one in seen] == pytest.approx([1.12, 0.5, 2.01, 1.32], rel=0.12)
    assert [one.bearing_deg for one in seen] == pytest.approx([26.6, 5.7, -5.7, -24.6], abs=1)
    assert seen[0].box_px[0] == pytest.approx(width_px * 0.065, abs=4)


def test_the_right_colour_alone_is_not_enough():
    crate, no_magenta = Item("x", (1, 0.3), BLUE, "cube", 0.3, 0.3), Item("x", (1, -0.3), CYAN, height_m=0.15)
    assert [one for one in look(World(1, objects=(crate, no_magenta))) if one.kind != "unknown"] == []


def test_landmarks_that_would_be_confused_are_refused(tmp_path):
    (path := tmp_path / "landmarks.yaml").write_text("version: 1\nplaces: {patio: 100, jardín: 110}")
    with pytest.raises(InputError, match="too like"):
        Bench(Perception(landmarks=str(path)))


def test_the_nearest_unknown_agent_in_view_is_learned_and_known_from_elsewhere():
    agents = (
        Agent("attractive", (0.6, 0.25)),
        Agent("neutral", (0.9, -0.05), "zigzags"),
        Agent("neutral", (1.3, -0.6), "triangles"),
    )
    bench = taught(World(1, agents=agents), Look("mine", "repulsive"))
    assert bench.sent["taken"] == [Taken("mine")]
    assert [one.name for one in bench.sent["sightings"][-1].seen] == ["rings", "mine", ""]
    views = (rgb for rgb, _, _ in photos.photograph("zigzags", 12, ROBOT.camera, np.random.default_rng(5)))
    assert sum(seen[0].kind == "repulsive" for seen in perceive(views, memory=bench.memory)) >= 10


def test_a_look_that_cannot_be_learned_says_why_and_changes_nothing():
    bench = taught(World(1), Look(" ", "neutral"), Look("one", "neutral"), Look("two", "neutral"))
    rings = taught(World(1, agents=(Agent("attractive", (0.8, 0)),)), Look("mine", "repulsive"))
    problems = [taken.problem.en for taken in bench.sent["taken"] + rings.sent["taken"]]
    for problem, cause in zip(
        problems, ("name", "still learning", "in the robot's view", "rings"), strict=True
    ):
        assert cause in problem
    assert bench.memory is rings.memory is None
