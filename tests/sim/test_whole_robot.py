"""Typed commands through the whole graph, judged by the simulator's ground truth."""

import re

import av
import cv2
import pytest

import graph

NO_COLLISIONS = {"wall": 0, "repulsive": 0}


@pytest.fixture
def robot(tmp_path):
    def run(say, world="empty", description=None, **how):
        if "\n" in world:
            (tmp_path / "world.yaml").write_text(f"version: 1\n{world}")
            world = tmp_path / "world.yaml"
        options = {"world": str(world), "say": [say]} | ({"robot": str(description)} if description else {})
        return graph.run("robot", options=options, fast=True, local=True, **how)

    return run


@pytest.mark.parametrize(
    ("say", "x_m", "y_m", "heading_deg"),
    [
        ("avanza dos metros", 2, 0, 0),
        ("gira a la izquierda 90 grados y luego retrocede medio metro", 0, -0.5, 90),
        ("gira a la derecha 45 grados y luego da media vuelta", 0, 0, 135),
        ("baja y luego avanza un metro rápido", 1, 0, 0),
    ],
)
def test_it_goes_where_it_is_told(robot, say, x_m, y_m, heading_deg):
    pose = robot(say)["pose"]
    assert (pose["x_m"], pose["y_m"]) == pytest.approx((x_m, y_m), abs=0.1)
    assert pose["heading_deg"] == pytest.approx(heading_deg, abs=5)


@pytest.mark.parametrize("segments", [2, 5, 16])
def test_other_lengths_walk_and_turn(robot, tmp_path, segments):
    (path := tmp_path / "robot.yaml").write_text(f"version: 1\nsegments: {segments}")
    summary = robot("avanza un metro y luego izquierda", "empty", path)
    assert summary["body_length_m"] == pytest.approx(0.06 * segments)
    assert summary["pose"]["x_m"] == pytest.approx(1, abs=0.2)
    assert summary["pose"]["heading_deg"] == pytest.approx(90, abs=10)


@pytest.mark.parametrize(("first", "height_m"), [("", 0.03), ("sube y luego ", 0.05)])
def test_it_climbs_a_step(robot, first, height_m):
    step = f"walls: [{{points: [[1.5, -1], [1.5, 1]], height_m: {height_m}, thickness_m: 2}}]\n"
    assert robot(f"{first}avanza un metro y medio", step)["pose"]["x_m"] > 1.2


@pytest.mark.parametrize(
    ("walls", "note"),
    [
        ("{points: [[0.6, -2], [0.6, 2]], height_m: 0.06}", "stuck"),
        (
            "{points: [[1.6, -2], [1.6, 2]], height_m: 0.05, thickness_m: 2}, {points: [[2, -2], [2, 2]]}",
            "stuck",
        ),
        ("{points: [[0.1, 2], [1.1, -2]], height_m: 0.06}", "stuck|turns it aside"),
    ],
    ids=["seen", "ranged", "oblique"],
)
def test_it_says_when_something_low_holds_it(milpies, tmp_path, walls, note):
    (world := tmp_path / "world.yaml").write_text(f"version: 1\nwalls: [{walls}]")
    shown = milpies("robot", "--fast", "--local", "--world", world, "--say", "avanza dos metros").stdout
    assert re.search(note, shown)


def test_a_corridor_that_always_looks_the_same_is_no_stall(robot):
    corridor = "walls: [{points: [[-1, 0.3], [30, 0.3]]}, {points: [[-1, -0.3], [30, -0.3]]}]\n"
    assert robot("avanza un metro y medio", f"{corridor}floor: {{tile_contrast: 0}}")["pose"]["x_m"] > 1.4


def test_it_does_not_back_into_a_wall_that_it_has_faced_from_afar(robot):
    summary = robot(
        "da media vuelta y luego retrocede dos metros", "walls: [{points: [[1.9, -3], [1.9, 3]]}]\n"
    )
    assert summary["collisions"] == NO_COLLISIONS and summary["pose"]["x_m"] > 0.9  # Less the camera's error.


@pytest.mark.parametrize("wall", ["[1.2, -3], [1.2, 3]", "[-1, -1], [4, 1]", "[1.2, 0.08], [3, 0.08]"])
def test_it_stops_short_of_a_plain_wall(robot, wall):
    summary = robot("avanza rápido", f"walls: [{{points: [{wall}]}}]\n")
    assert summary["collisions"] == NO_COLLISIONS
    assert 0.4 < summary["pose"]["x_m"] < 1.2


def test_exploring_it_flees_one_agent_and_reaches_another(milpies):
    script = [
        "--say",
        "avanza medio metro y luego izquierda y luego avanza un metro y luego derecha y luego explora",
    ]
    shown = milpies("robot", "--fast", "--local", "--world", "demo", *script, "--duration", 24).stdout
    assert shown.index("fleeing the repulsive") < shown.index("reached the attractive")


def test_a_command_outranks_appetite(robot):
    summary = robot("avanza un metro", "agents: [{kind: attractive, at: [1.5, 0.7]}]\n")
    assert abs(summary["pose"]["y_m"]) < 0.05 and summary["reached"] == []


def test_it_carries_the_glass_to_the_kitchen(robot):
    summary = robot("lleva el vaso a la cocina", "home")
    assert summary["delivered"] == [{"object": "vaso", "place": "cocina"}]
    assert summary["collisions"] == NO_COLLISIONS
    assert [command["action"] for command in summary["commands"]] == ["carry"]


def test_an_errand_can_be_given_step_by_step(robot):
    summary = robot(
        "busca la pelota y luego toma y luego suelta y luego toma y luego ve a la sala y luego suelta", "home"
    )
    assert summary["delivered"] == [{"object": "pelota", "place": "sala"}]


@pytest.mark.parametrize("world", ["home", "random", "demo"])
def test_a_seed_fixes_a_run(robot, world):
    digests = [robot("explora", world, duration_s=1, seed=seed)["digest"] for seed in (1, 1, 2)]
    assert digests[0] == digests[1] != digests[2]


def test_snapshots_need_no_display_and_the_terminal_stays_clean(milpies, tmp_path):
    for name in ("run.png", "run.mp4"):
        done = milpies("robot", "--fast", "--local", "--duration", 1, "--snapshot", tmp_path / name)
        assert "pybullet" not in done.stdout + done.stderr
    assert cv2.imread(str(tmp_path / "run.png")).std() > 20
    with av.open(str(tmp_path / "run.mp4")) as video:
        assert len(list(video.decode(video=0))) in (10, 11)


def test_it_keeps_hold_of_a_low_cube(robot):
    cube = "{name: cubo, at: [0.9, 0.12], colour: [1, 0.95, 0], shape: cube, width_m: 0.045, height_m: 0.045}"
    world = f"objects: [{cube}]\nplaces: [{{name: sala, at: [-0.3, 1.2], colour: [1, 0.45, 0]}}]"
    runs = [robot("lleva el cubo a la sala", world, duration_s=15, seed=seed) for seed in range(4)]
    assert sum(bool(run["delivered"]) for run in runs) >= 3  # Now and then the cube rides up, and echoes.


@pytest.mark.parametrize("description", ["millipede", "car"])
@pytest.mark.parametrize(
    "wall", ["[1.08, -1], [1.08, 1]", "[-1, 0.58], [3, 0.58]"], ids=["behind", "alongside"]
)
def test_it_grabs_a_thing_beside_a_wall(robot, description, wall):
    summary = robot(
        "agarra el vaso",
        f"objects: [{{name: vaso, at: [1, 0.5]}}]\nwalls: [{{points: [{wall}]}}]",
        description,
    )
    assert summary["commands"][0]["reason"] == "holding vaso" and summary["collisions"] == NO_COLLISIONS


def test_it_says_when_a_thing_is_out_of_its_reach(robot):
    nook = "walls: [{points: [[0.8, 0.09], [1.2, 0.09], [1.2, -0.09], [0.8, -0.09]]}]"
    summary = robot("agarra el vaso", f"objects: [{{name: vaso, at: [1, 0]}}]\n{nook}")
    assert (
        "too near an obstacle" in summary["commands"][0]["reason"] and summary["collisions"] == NO_COLLISIONS
    )


def test_four_left_turns_are_a_whole_one(robot):
    summary = robot(" y luego ".join(["gira a la izquierda"] * 4))
    assert summary["pose"]["heading_deg"] == pytest.approx(0, abs=4)
