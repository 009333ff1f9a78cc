"""A world, a robot description and a calibration of version 1, with every field."""

from pathlib import Path

import numpy as np

from actors.cpg import style
from hw import calibration
from hw.calibration import Calibration, CarCalibration, MotorCalibration, ServoCalibration
from hw.uno.servo_map import ServoMap
from schemas.description import Camera, Joint, Leg, Ranges
from schemas.robots.files import load_description
from schemas.world import Agent, Floor, Light, Place, Wall
from sim.simulation import Simulation

HERE = Path(__file__).parent
ROBOT = str(HERE / "robot.yaml")


def test_a_robot_description():
    robot = load_description(ROBOT)
    assert (robot.length_m, robot.leg) == (0.28, Leg(0.06, 0.05, 0.02, 0.6))
    assert (robot.camera, robot.ranges) == (
        Camera(320, 240, 60, 0.11),
        Ranges(side_deg=40, cone_deg=20, max_m=3, height_m=0.09),
    )
    assert robot.joints()[-2:] == [Joint("mandible_left", 0.8, 70, 0), Joint("mandible_right", 0.8, 66, 4)]


def test_a_gait():
    parameters = dict.fromkeys(style.Style.__struct_fields__) | {
        "gait": str(HERE / "gait.yaml"),
        "lift_rad": 0.3,
    }
    assert list(style.changes(style.chosen(parameters)).values()) == [
        2.5,
        100,
        0.5,
        0.3,
        0.1,
        1.5,
        0.2,
        -0.1,
        0,
        1.2,
    ]


def test_a_world():
    simulation = Simulation(str(HERE / "world.yaml"), load_description(ROBOT), np.random.default_rng(0), "")
    scene = simulation.scene()
    simulation.close()
    world = scene.world
    assert world.walls[1] == Wall(((-1, 0), (-1, 1)), 0.03, 0.6)
    assert world.agents[1] == Agent("neutral", (0, 1.5), "zigzags", 0.25, 0.3, 45)
    assert world.places == (Place("cocina", (2.5, -0.5), (0, 0.8, 0.8), 0.5),)
    assert (world.floor, world.light) == (Floor((0.7, 0.6, 0.5), 0.2), Light(0.9, 90))
    assert [item.name for item in world.objects] == ["balón", "vaso"]
    assert [shape.form for shape in scene.objects] == ["sphere", "cylinder"]


def test_a_calibration():
    loaded = calibration.load(HERE / "calibration.json")
    servos = {"bend_1": ServoCalibration(3.5, True, -20, 25)}
    assert loaded == Calibration(1, servos, {64: 27.3e6}, 0.93, -1.25, 6.0)
    assert len(ServoMap(load_description(ROBOT), loaded)) == 21


def test_a_cars_calibration():
    loaded = calibration.load(HERE / "calibration-car.json")
    motors = MotorCalibration(0.38, 14.9, True), MotorCalibration(0.42, 13.6)
    car = CarCalibration(*motors, True, True, 0.94, True, 0.98, 1.02, 7.74)
    assert loaded == Calibration(1, battery_factor=1.03, cars={"D9 D10 D6 D5": car})
    assert loaded.applied_to(load_description("car")).wheels.speed_rad_s == 13.6
