"""Generated houses, and errands in them through the whole graph."""

import math
from functools import partial

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks import house as missions
from benchmarks.simulated_runs import simulate
from schemas import things
from schemas.world import Item, Place, Start, Wall, World
from sim import house, scenery
from sim.floor_plan import FloorPlan

ROBOTS = pytest.mark.parametrize("robot", ["millipede", "car"])
BLUE, ORANGE = (0.05, 0.3, 0.95), (1, 0.45, 0)
SHELL = Wall(((-1, -1.5), (5, -1.5), (5, 1.5), (-1, 1.5), (-1, -1.5)))
TWO_ROOMS = World(1, (SHELL, Wall(((2, -1.5), (2, 0.3))), Wall(((2, 1.1), (2, 1.5)))))


@pytest.fixture(autouse=True)
def _keep_the_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


def run(say, world, robot="car", **how):
    summary, messages = simulate(
        [say] if isinstance(say, str) else say,
        world,
        ports=["body.truth"],
        settings={"body.robot": robot},
        **how,
    )
    assert summary["collisions"]["wall"] == 0
    return summary, messages["body.truth"][-1][1]


def glass(x_m, y_m):
    return Item("vaso", (x_m, y_m), BLUE, height_m=0.06)


def reasons(summary):
    return [command["reason"] for command in summary["commands"]]


def at(summary):
    return summary["pose"]["x_m"], summary["pose"]["y_m"]


@pytest.mark.parametrize("seed", range(8))
def test_a_house_fits_its_limits_and_everything_in_it_can_be_reached(seed):
    world = house.draw(things.load(), np.random.default_rng(seed))
    corners = np.array(world.walls[0].points)
    assert np.ptp(corners, axis=0).prod() <= 120 and world.furniture
    assert len(world.objects) == 4 and len(world.places) == 3
    floor = FloorPlan(world).reachable(world.start.at, 0.3)
    assert all(abs(floor - complex(*thing.at)).min() < 0.5 for thing in (*world.objects, *world.places))
    assert min(scenery.gap_m(solid, world.start.at) for solid in scenery.fixed(world)) > 0.45


def test_the_shortest_way_goes_through_the_door():
    shortest_m = FloorPlan(TWO_ROOMS).shortest_m((0, -1), (4, -1), 0.1)
    assert shortest_m == pytest.approx(2 * math.hypot(2, 1.4), rel=0.05)


def test_draw_shows_the_world_that_a_run_with_that_seed_finds(milpies, tmp_path):
    milpies("draw", "--world", "house", "--seed", 5, "--out", tmp_path / "drawn.png")
    milpies(
        "robot",
        "--fast",
        "--local",
        "--world",
        "house",
        "--seed",
        5,
        "--duration",
        0.05,
        "--snapshot",
        tmp_path / "run.png",
    )
    drawn, ran = (cv2.imread(str(tmp_path / name))[:, :720] for name in ("drawn.png", "run.png"))
    assert drawn.std() > 20 and (drawn != ran).mean() < 0.005
    assert (
        "--overwrite" in milpies("draw", "--world", "home", "--out", tmp_path / "drawn.png", status=2).stderr
    )


@ROBOTS
def test_a_world_says_where_the_robot_starts(robot):
    summary, _ = run("avanza medio metro", replace(TWO_ROOMS, start=Start((4, -1), 90)), robot)
    assert at(summary) == pytest.approx((4, -0.5), abs=0.06)


@ROBOTS
def test_it_finds_a_thing_in_a_house_and_brings_it(robot):
    summary, messages = simulate(
        ["tráeme el vaso"], "house", 6, ports=["body.truth", "body.scene"], settings={"body.robot": robot}
    )
    start, truth = messages["body.scene"][0][1].world.start.at, messages["body.truth"][-1][1]
    assert reasons(summary) == ["brought vaso"] and truth.collisions["wall"] == 0
    assert math.dist(truth.frames[1][:2], start) < 0.4 and math.dist(at(summary), start) < 0.4


def test_it_knows_when_it_has_looked_everywhere():
    summary, messages = simulate(
        ["busca el vaso"], TWO_ROOMS, ports=["body.truth"], settings={"body.robot": "car"}
    )
    assert "looked everywhere" in reasons(summary)[0] and summary["collisions"]["wall"] == 0
    assert max(truth.pose.x_m for _, truth in messages["body.truth"]) > 2.5


def test_it_finds_a_door_that_from_afar_passes_for_wall():
    """In this house the first room's only door is 2.6 m off, behind the edge of a cupboard."""
    _, messages = simulate(["busca el cubo"], "house", 6015, duration_s=45, ports=["body.truth"])
    assert min(abs(truth.pose.y_m) for _, truth in messages["body.truth"]) < 0.3  # The corridor's middle.


@pytest.mark.parametrize("robot", ["millipede", "car"])
def test_regresa_undoes_the_last_movement_and_ven_all_of_them(robot):
    route = "avanza un metro y luego izquierda y luego avanza medio metro y luego derecha"
    assert at(run(f"{route} y luego regresa", "empty", robot)[0]) == pytest.approx((1, 0), abs=0.15)
    assert at(run(f"{route} y luego ven", "empty", robot)[0]) == pytest.approx((0, 0), abs=0.15)


def test_it_comes_to_the_operators_marker():
    world = replace(TWO_ROOMS, places=(Place("operador", (1.5, -0.8), ORANGE),))
    words = "version: 1\nplaces: {sala: null, operador: {colour: [1, 0.45, 0]}}"
    summary, _ = run("avanza medio metro y luego ven", world, vocabulary=words)
    assert reasons(summary)[-1] == "arrived at the operator" and math.dist(at(summary), (1.5, -0.8)) < 0.55


def test_it_carries_a_thing_to_a_place_that_a_person_named():
    say = ["avanza un metro y luego aquí es el taller", "lleva el vaso al taller@5"]
    summary, truth = run(say, replace(TWO_ROOMS, objects=(glass(0, 1),)))
    assert reasons(summary)[-1] == "delivered vaso to taller" and math.dist(truth.frames[1][:2], (1, 0)) < 0.3


def test_it_takes_the_thing_from_the_place_that_it_is_told():
    world = replace(
        TWO_ROOMS, objects=(glass(0.8, -0.5), glass(4, -0.5)), places=(Place("sala", (4.5, 1), ORANGE),)
    )
    summary, _ = run("agarra el vaso de la sala", world)
    assert reasons(summary) == ["holding vaso"] and at(summary)[0] > 3


def test_it_says_what_it_sees():
    summary, _ = run("¿qué ves?", World(1, objects=(glass(1, 0.4),)))
    assert reasons(summary) == ["I see: vaso, 0.9 m to the left"]


@pytest.mark.parametrize("stop_s", [1, 4.5, 5, 5.5, 7])
def test_a_stopped_errand_leaves_a_normal_stance_and_sigue_takes_it_up(stop_s):
    world = World(1, objects=(glass(1.2, 0),), places=(Place("sala", (1.5, 1.2), ORANGE),))
    say = ["lleva el vaso a la sala", f"alto@{stop_s}", f"sigue@{stop_s + 2}"]
    summary, messages = simulate(say, world, ports=["decision.drive", "body.senses"])
    drive, senses = (next(m for t, m in messages[port] if t > stop_s + 1.5) for port in messages)
    assert not drive.moves and (senses.gripping or drive.height == 0)
    assert summary["delivered"] == [{"object": "vaso", "place": "sala"}]


@ROBOTS
def test_it_carries_a_real_mug(robot):
    row = missions.mug(partial(simulate, settings={"body.robot": robot}), 0)
    assert row == {"gripped": True, "delivered": True, "hit a wall": False}


def test_accents_do_not_part_a_places_names():
    world = replace(TWO_ROOMS, places=(Place("recamara", (1.5, -0.8), ORANGE),), objects=(glass(1, 0.3),))
    words = "version: 1\nplaces: {sala: null, recámara: {colour: [1, 0.45, 0]}}"
    assert run("lleva el vaso a la recámara", world, vocabulary=words)[0]["delivered"]
