"""Walkers of every build, in the simulator."""

import math

import msgspec
import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

import graph
from actors.cpg.gait import Gait
from benchmarks.gait_calibration import follow
from benchmarks.walker_shapes import HEXAPOD_18, WALKERS, draw, walker
from schemas.body import Drive, Targets
from schemas.description import Description, Knee, Leg
from schemas.robots.limb import Limb
from schemas.world import World
from sim.physics import Physics

MANDIBLES = "mandible: {length_m: 0.07, mass_kg: 0.008}"
KNEES = "leg: {knee: {thigh_m: 0.05, mass_kg: 0.018}}"
ROUTE = "avanza un metro y luego gira a la derecha y luego avanza un metro"


@pytest.fixture
def run(tmp_path):
    def run(robot, *say, world="empty", **how):
        if robot not in WALKERS:
            (tmp_path / "robot.yaml").write_text(f"version: 1\n{robot}")
            robot = tmp_path / "robot.yaml"
        options = {"robot": robot, "world": world, "say": list(say)}
        return graph.run("robot", options=options, fast=True, local=True, **how)

    return run


def place(summary):
    return summary["pose"]["x_m"], summary["pose"]["y_m"]


@pytest.mark.parametrize("name", WALKERS)
def test_it_walks_at_seven_tenths_of_its_length_a_second_or_better(name):
    chassis = walker(name)
    walk = follow(chassis.robot, Drive(chassis.base.speeds_m_s["ordinary"]))
    assert walk.velocity.real >= 0.7 * chassis.robot.length_m


@pytest.mark.parametrize(
    ("name", "together"),
    [("quadruped", {"0_left", "1_right"}), ("hexapod", {"0_left", "1_right", "2_left"})],
)
def test_its_feet_fall_in_a_trot_or_in_tripods(name, together):
    chassis = walker(name)
    gait, physics, down = Gait(chassis), Physics(chassis, World(1)), []
    legs = [f"{index}_{side}" for index in range(chassis.robot.segments) for side in ("left", "right")]
    for _ in range(200):
        gait.step(Drive(chassis.base.speeds_m_s["ordinary"]))
        physics.command(gait.targets)
        physics.tick()
        down.append([physics.feet().contacts[f"leg_{leg}"] for leg in legs])
    physics.close()
    with_first = np.corrcoef(np.transpose(down[50:]))[0]
    assert {leg for leg, likeness in zip(legs, with_first, strict=True) if likeness > 0} == together


@pytest.mark.parametrize(
    "robot",
    [
        *WALKERS,
        KNEES,
        "rigid: true\nsegments: 4\nmandible: null",
        "segments: 2",
        f"extends: quadruped\n{KNEES}\n{MANDIBLES}",
    ],
)
def test_two_walks_and_a_turn_end_within_15_cm(run, robot):
    assert math.dist(place(run(robot, ROUTE, seed=11)), (1, -1)) < 0.15


@pytest.mark.parametrize("gait", ["wave", "scurry", "tripod", "trot"])
def test_a_walker_of_any_size_goes_about_as_far_as_it_is_told(run, gait):
    """Two bending segments are left out: they rock, and the manual says that they need calibrating."""
    rng = np.random.default_rng(11)
    errors = []
    for _ in range(5):
        file = draw(rng, gait, (0.1, 0.4)) | {"extends": None}
        del file["version"]
        errors.append(abs(place(run(yaml.safe_dump(file), "avanza un metro"))[0] - 1))
    assert np.median(errors) < 0.1 and max(errors) < 0.2


@pytest.mark.parametrize("name", WALKERS[1:])
def test_a_stop_stills_it_in_mid_stride(run, name):
    orders = "avanza rápido", "alto@2.13"
    soon, later = (run(name, *orders, duration_s=until_s) for until_s in (2.5, 4))
    assert place(soon)[0] > 0.3 and math.dist(place(soon), place(later)) < 0.005


@pytest.mark.parametrize("name", WALKERS[1:])
def test_held_in_mid_stride_it_puts_every_foot_down(name):
    chassis = walker(name)
    gait = Gait(chassis)
    for _ in range(40):
        gait.step(Drive(chassis.base.speeds_m_s["ordinary"]))

    def heights_m(targets):
        lifts, knees = targets.angles_rad[chassis.lifts], targets.angles_rad[chassis.knees]
        return np.imag(
            [chassis.limb.foot(*leg) for leg in zip(lifts, knees or [0] * len(lifts), strict=True)]
        )

    assert np.ptp(heights_m(gait.targets)) > 0.005
    assert heights_m(chassis.at_rest(gait.targets)) == pytest.approx(min(heights_m(gait.targets)), abs=1e-4)


@pytest.mark.parametrize(
    ("robot", "say", "lack"),
    [
        ("quadruped", "agarra el vaso", "no gripper"),
        ("hexapod", "lleva el vaso a la cocina", "no gripper"),
        ("extends: hexapod\ncamera: null", "busca el vaso", "no camera"),
        ("extends: quadruped\nranges: null", "explora", "no range sensor"),
        ("extends: quadruped\nsegment: {mass_kg: 0.5}", "avanza", "it weighs 1.07 kg"),
        ("extends: hexapod\nlimits_rad: {swing: 0}", "avanza", "locks its legs"),
    ],
)
def test_it_says_what_it_lacks(run, robot, say, lack):
    [command] = run(robot, say)["commands"]
    assert command["outcome"] == "failed" and lack in command["reason"]


def test_a_hexapod_with_mandibles_runs_an_errand(run, tmp_path):
    world = "version: 1\nobjects: [{name: cubo, at: [0.8, 0]}]\nplaces: [{name: sala, at: [2, 0.5]}]"
    (tmp_path / "world.yaml").write_text(world)
    summary = run(f"extends: hexapod\n{MANDIBLES}", "lleva el cubo a la sala", world=tmp_path / "world.yaml")
    assert summary["delivered"] == [{"object": "cubo", "place": "sala"}]


def test_a_positive_knee_moves_the_foot_outward_on_both_sides():
    chassis = walker(HEXAPOD_18)
    physics, angles_rad = Physics(chassis, World(1)), np.zeros(18)

    def feet_left_m():
        for _ in range(50):
            physics.tick()
        return sorted(y_m for _, y_m, _ in physics.feet().points_m.values())

    before = feet_left_m()
    angles_rad[chassis.knees] = 0.4
    physics.command(Targets(tuple(angles_rad)))
    after = feet_left_m()
    physics.close()
    assert after[0] < before[0] - 0.01 and after[-1] > before[-1] + 0.01


@given(st.floats(-1, 1), st.floats(-1, 1))
def test_a_legs_inverse_kinematics_undo_its_forward_ones(lift_rad, knee_rad):
    limb = Limb(Leg(0.06, 0.06, 0.02, 0.5, Knee(0.045, 0.02)))
    assert limb.angles_rad(limb.foot(lift_rad, knee_rad)) == pytest.approx((lift_rad, knee_rad), abs=1e-6)


lengths = st.floats(0.02, 0.3)


@settings(max_examples=100)
@given(st.integers(2, 13), st.booleans(), st.tuples(*[lengths] * 4), st.none() | lengths, st.floats(0, 1.57))
def test_any_shape_that_a_file_allows_has_a_description_that_can_be_sent(
    segments, rigid, sizes, thigh, swing
):
    robot = walker("hexapod").robot
    robot = replace(
        robot,
        segments=segments,
        rigid=rigid,
        segment=replace(robot.segment, length_m=sizes[0], width_m=sizes[1]),
        leg=replace(robot.leg, reach_m=sizes[2], drop_m=sizes[3], knee=thigh and Knee(thigh, 0.02)),
        limits_rad=replace(robot.limits_rad, swing=swing),
        servo=replace(robot.servo, stall_nm=2.0),
        stride_per_reach=(),
        pivot_gain=(),
    )
    calibrated = walker(robot).calibrated_robot()
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(calibrated), type=Description) == calibrated


def test_a_wheeled_base_may_be_a_metre_long(run):
    base = """extends: turtlebot
segment: {length_m: 1, width_m: 0.45, height_m: 0.25, mass_kg: 45}
wheels: {diameter_m: 0.33, width_m: 0.11, mass_kg: 2.6, stall_nm: 30, speed_rad_s: 6}
camera: {height_m: 0.6}
ranges: {height_m: 0.4}"""
    assert math.dist(place(run(base, ROUTE)), (1, -1)) < 0.15
