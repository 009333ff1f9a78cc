"""The graph `gait`, checked against physics, in both engines."""

import csv
import math
import subprocess
import sys
from pathlib import Path

import cv2
import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from PIL import Image

import graph
import sim.environment  # noqa: F401
from graph import Session
from schemas.body import Targets
from schemas.errors import InputError
from schemas.robots.anatomy import GRAVITY_M_S2
from schemas.robots.files import load_description
from schemas.robots.kinds import chassis_of
from schemas.world import Item, World
from sim.physics import Physics

ENGINES = pytest.mark.parametrize("engine", ["pybullet", "mujoco"])


@pytest.fixture(autouse=True)
def _keep_the_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))


def walk(seconds=4, set=None, seed=0, **options):
    with Session("gait", options=options, set=set, seed=seed) as session:
        session.step(seconds)
    return session.summary()["gait"]


def watch(port, seconds=2, after_s=1, set=None, **options):
    """The port's message at each tick."""
    with Session("gait", options=options, set=set) as session:
        session.step(after_s)
        return [session.step(0.02) or session.latest(port) for _ in range(round(seconds * 50))]


@ENGINES
@pytest.mark.parametrize("slope_deg", [0, 10])
def test_the_forces_on_a_standing_robots_feet_add_up_to_its_weight(engine, slope_deg):
    feet = watch("body.feet", 0.1, 2, {"driver.speed_m_s": 0}, engine=engine, slope=slope_deg)[-1]
    slope_rad, weight_n = math.radians(slope_deg), 1.6 * GRAVITY_M_S2
    expected_n = weight_n * math.sin(slope_rad), 0, weight_n * math.cos(slope_rad)
    assert np.sum(list(feet.forces_n.values()), axis=0) == pytest.approx(expected_n, abs=0.02 * weight_n)
    assert all(feet.contacts.values()) and len(feet.contacts) == 16 and feet.belly_n == 0


@pytest.mark.parametrize("robot", ["millipede", "quadruped", "hexapod"])
def test_every_walker_goes_as_fast_in_both_engines_and_its_feet_bear_it(robot):
    first, second = (walk(robot=robot, engine=engine) for engine in ("pybullet", "mujoco"))
    assert second["speed_m_s"] == pytest.approx(first["speed_m_s"], rel=0.2) and first["speed_m_s"] > 0.15
    for report in (first, second):
        assert report["support"] == pytest.approx(1, abs=0.08) and not report["fell"]
        assert 0.35 < report["duty_factor"] < 0.8 and 0.05 < report["slip"] < 0.6


@ENGINES
def test_climbing_takes_at_least_its_weight_times_its_height_more_work(engine):
    steady = {"cpg.frequency_hz": 2}
    level, uphill = (walk(5, steady, engine=engine, slope=slope_deg) for slope_deg in (0, 10))
    assert uphill["climbed_m"] == pytest.approx(uphill["speed_m_s"] * 4 * math.sin(math.radians(10)), rel=0.1)
    assert uphill["work_j"] > uphill["mass_kg"] * GRAVITY_M_S2 * uphill["climbed_m"] > 1
    assert uphill["cost_of_transport"] > level["cost_of_transport"] + math.sin(math.radians(10))


def test_nearly_all_of_a_climbing_cars_work_goes_into_height():
    report = walk(robot="car", slope=4)
    assert 1 <= report["work_j"] / (report["mass_kg"] * GRAVITY_M_S2 * report["climbed_m"]) < 1.15


@pytest.mark.parametrize("slope_deg", [-10, 10])
def test_the_cpg_makes_up_for_a_slope_that_its_imu_feels(slope_deg):
    blind = {"extends": "gait", "actors": {"cpg": {"one_of": {"legs": {"inputs": {"senses": None}}}}}}
    unaided = graph.run(blind, options={"slope": slope_deg}, duration_s=4, fast=True, local=True)["gait"]
    assert walk(slope=slope_deg)["speed_m_s"] == pytest.approx(0.357, rel=0.15)
    assert unaided["speed_m_s"] != pytest.approx(0.357, rel=0.2)


@ENGINES
def test_it_climbs_a_stair_and_the_seed_draws_rough_ground(engine, tmp_path):
    (world := tmp_path / "stair.yaml").write_text("version: 1\nterrain: {step_m: 0.015, tread_m: 0.3}")
    assert walk(6, world=world, engine=engine)["climbed_m"] == pytest.approx(0.06, abs=0.016)
    heights_m = [
        z
        for feet in watch("body.feet", 5, roughness=0.015, engine=engine)
        for *_, z in feet.points_m.values()
    ]
    assert 0.012 < np.percentile(heights_m, 98) < 0.016
    first, again, other = (walk(3, seed=seed, roughness=0.015, engine=engine) for seed in (1, 1, 2))
    assert first == again and abs(first["speed_m_s"] - other["speed_m_s"]) > 0.002


@ENGINES
def test_a_joint_locks_or_goes_limp_and_a_leg_is_lost_at_its_time(engine):
    harm = {"lock": "swing_1_left@1.2", "limp": "swing_6_right@1.2", "lose": "leg_3_left@1.2"}
    joints, feet = (watch(f"body.{port}", 2, 0.2, engine=engine, **harm) for port in ("joints", "feet"))
    locked_rad = [each.angles_rad["swing_1_left"] for each in joints]
    limp_nm = np.abs([each.torques_nm["swing_6_right"] for each in joints])
    is_down = [each.contacts["leg_3_left"] for each in feet]
    assert np.ptp(locked_rad[:50]) > 0.8 and np.ptp(locked_rad[55:]) < 0.02
    assert limp_nm[:50].max() > 0.05 and limp_nm[51:].max() == 0
    assert any(is_down[:50]) and not any(is_down[52:])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"lose": "leg_9_left"}, 'no leg "leg_9_left"'),
        ({"lock": "swing_1_lft"}, 'Did you mean "swing_1_left"'),
        ({"limp": "bend_1@soon"}, "a time in seconds"),
        ({"slope": 80}, "at most 45"),
        ({"engine": "mujocco"}, 'Did you mean "mujoco"'),
        ({"gait": "sprnt"}, 'Did you mean "sprint"'),
    ],
)
def test_a_mistake_is_refused_before_the_run(options, words):
    with pytest.raises(InputError, match=words):
        Session("gait", options=options)


@pytest.mark.parametrize(("robot", "lag_deg"), [("millipede", 40), ("millipede", -100), ("hexapod", 120)])
def test_the_legs_step_at_the_frequency_lag_and_amplitudes_that_are_set(robot, lag_deg):
    gait = {"frequency_hz": 1.5, "phase_lag_deg": lag_deg, "swing_rad": 0.2, "lift_rad": 0.3}
    targets = watch("cpg.targets", set={f"cpg.{name}": value for name, value in gait.items()}, robot=robot)
    angles_rad = np.array([each.angles_rad for each in targets])
    legs = 16 if robot == "millipede" else 6
    spectra = np.fft.rfft(angles_rad[:, :legs] - angles_rad[:, :legs].mean(axis=0), axis=0)
    assert (abs(spectra).argmax(axis=0) == 3).all()  # Three cycles in 2 s.
    assert np.degrees(np.angle(spectra[3, 2] / spectra[3, 0])) == pytest.approx(lag_deg, abs=5)
    assert np.ptp(angles_rad[:, [0, legs]], axis=0) == pytest.approx([0.4, 0.3], rel=0.12)


def test_undulating_with_the_legs_is_faster_and_against_them_slower():
    against, none, along = (walk(3, {"cpg.undulation_rad": rad})["speed_m_s"] for rad in (-0.15, 0.001, 0.15))
    assert against < 0.9 * none and along > 1.1 * none


def test_couplings_that_still_the_neurons_are_refused():
    with pytest.raises(InputError, match="do not oscillate"):
        walk(set={"cpg.coupling_own": 0})


@ENGINES
def test_the_bundled_sprint_goes_one_and_a_half_body_lengths_a_second(engine):
    assert walk(gait="sprint", engine=engine)["body_lengths_s"] > 1.5


def test_the_bundled_gait_for_bumps_keeps_most_of_the_ordinary_speed_on_them():
    speeds_m_s = [walk(gait="rough", roughness=0.02, seed=seed)["speed_m_s"] for seed in range(8000, 8008)]
    assert np.mean(speeds_m_s) > 0.7 * walk()["speed_m_s"]


def test_a_tuned_gait_still_walks_a_distance_and_stops_for_a_wall(tmp_path):
    (world := tmp_path / "wall.yaml").write_text("version: 1\nwalls: [{points: [[4, -5], [4, 5]]}]")
    with Session("robot", options={"world": world, "gait": "sprint"}) as session:
        session.say("avanza dos metros")
        session.step(5)
        assert session.latest("body.truth").pose.x_m == pytest.approx(2, rel=0.15)
        session.say("avanza")
        session.step(6)
    summary = session.summary()
    assert "blocked" in summary["commands"][1]["reason"] and summary["collisions"]["wall"] == 0


def test_a_run_is_the_same_in_a_new_process_and_after_runs_in_other_worlds(milpies):
    options = {"roughness": 0.02, "lose": ["leg_3_left@1"]}
    walk(2, robot="car", steps=0.02)
    here = graph.run("gait", options=options, duration_s=3, fast=True, local=True)
    arguments = "--roughness", "0.02", "--lose", "leg_3_left@1", "--duration", "3", "--fast", "--local"
    assert milpies.json("gait", *arguments)["digest"] == here["digest"]


def test_a_snapshot_shows_bumps_and_leaves_out_a_lost_leg(tmp_path):
    pictures = []
    for index, options in enumerate(({}, {"lose": ["leg_1_left"]}, {"roughness": 0.02})):
        path = tmp_path / f"{index}.png"
        graph.run("gait", options=options | {"snapshot": path}, duration_s=0.02, fast=True, local=True)
        pictures.append(cv2.imread(str(path)).astype(int))
    plain, lame, rough = pictures
    changed_px = [np.count_nonzero(abs(each - plain).max(axis=2) > 12) for each in (lame, rough)]
    assert 200 < changed_px[0] < 5000 < changed_px[1]


@ENGINES
def test_a_can_that_is_knocked_over_comes_to_rest(engine):
    can = Item("lata", (0.4, 0.005), (1, 0, 0), width_m=0.04, height_m=0.2)
    physics = Physics(chassis_of(load_description("car")), World(1, objects=(can,)), engine=engine)
    places = []
    for wheels_rad_s, ticks in ((12, 50), (0, 150), (0, 50)):
        physics.command(Targets((0.0,) * len(physics.robot.joints()), wheels_rad_s=(wheels_rad_s,) * 2))
        for _ in range(ticks):
            physics.advance()
        places.append(physics.object_frames()[0][:3])
    physics.close()
    assert places[-1][2] < 0.03 and math.dist(*places[-2:]) < 0.01


def test_decisions_constants_are_parameters(tmp_path):
    (world := tmp_path / "wall.yaml").write_text("version: 1\nwalls: [{points: [[1.5, -5], [1.5, 5]]}]")
    options = {"world": world, "say": "avanza"}
    near, far = (
        graph.run("robot", options=options, set={"decision.stop_gap_m": gap_m}, fast=True, local=True)["pose"]
        for gap_m in (0.12, 0.42)
    )
    assert near["x_m"] - far["x_m"] == pytest.approx(0.3, abs=0.06)


def test_joints_and_feet_are_not_worked_out_unless_they_are_read(monkeypatch, tmp_path):
    calls, joints, feet = [], Physics.joints, Physics.feet
    monkeypatch.setattr(Physics, "joints", lambda self: calls.append(1) or joints(self))
    monkeypatch.setattr(Physics, "feet", lambda self: calls.append(1) or feet(self))
    unread = graph.run("robot", duration_s=0.2, fast=True, local=True)
    assert not calls
    read = graph.run("robot", duration_s=0.2, fast=True, local=True, record=tmp_path / "run.mcap")
    assert len(calls) == 20 and read["digest"] == unread["digest"]


@pytest.mark.parametrize("robot", ["millipede", "car"])
def test_an_errand_runs_in_mujoco(robot):
    options = {"engine": "mujoco", "robot": robot, "say": "lleva el vaso a la cocina"}
    summary = graph.run("robot", options=options, fast=True, local=True)
    assert summary["delivered"] and summary["collisions"]["wall"] == 0


def test_a_gaits_log_replays_and_plots_its_footfalls(milpies, tmp_path):
    log = tmp_path / "gait.mcap"
    milpies("gait", "--fast", "--local", "--duration", 3, "--engine", "mujoco", "--record", log)
    assert "messages match" in milpies("replay", log).stdout
    milpies("log", "plot", log, "--trace", "body.feet.contacts", cwd=tmp_path)
    is_black = np.asarray(Image.open(tmp_path / "gait.png").convert("L"))[:, 150:] < 40  # Less the labels.
    bars = np.count_nonzero(np.diff(is_black[is_black.sum(axis=1) > 200].astype(int)) == 1, axis=1)
    assert 6 <= np.median(bars) <= 10  # Six strides, and the frame.
    milpies("log", "plot", log, "--overwrite", cwd=tmp_path)


@pytest.mark.parametrize("robot", ["quadruped", "car"])
def test_the_environment_passes_gymnasiums_checker(robot):
    with gymnasium.make("Milpies-v0", robot=robot) as environment:
        check_env(environment.unwrapped)


def test_the_environment_rewards_going_forward():
    with gymnasium.make("Milpies-v0", robot="car", engine="mujoco") as environment:
        environment.reset(seed=0)
        rewards = [environment.step(np.array([0, 0, 0.5, 0.5]))[1] for _ in range(100)]
    assert sum(rewards) == pytest.approx(0.5 * 20 * 0.033 * 2, rel=0.25)


def test_the_worked_example_makes_its_figures(tmp_path):
    script = Path(__file__).parents[2] / "examples/gait_study.py"
    command = [sys.executable, script, tmp_path / "study", "--seeds", "1", "--seconds", "2.6"]
    subprocess.run(command, check=True, capture_output=True, timeout=600)
    with (tmp_path / "study/gait_study.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    speeds = [
        float(r["speed_m_s"]) for r in rows if (r["study"], r["engine"]) == ("frequency (Hz)", "mujoco")
    ]
    assert len(rows) == 46 and speeds[0] < speeds[1] < speeds[2]
    assert Image.open(tmp_path / "study/gait_study.png").width > 1000
