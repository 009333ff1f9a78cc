"""From a car that is not as its file says, through `hw setup`, to a route on the gateway that a run starts."""

from unittest.mock import Mock

import pytest

from hw import calibration
from hw.setup import command
from hw.setup.trials import GapError
from schemas.robots.files import load_description
from tests.hw.desk import GOAL_M, ROUTE, Desk
from tests.hw.setup.owner import set_up

pytestmark = pytest.mark.firmware

# Its sides are swapped, one runs backward, and its motors are slower and stiffer than the file's.
BAREST = """
extends: car
camera: null
ranges: null
mandible: null
imu: false
wheels: {speed_rad_s: 15, dead_band: 0.38}
pins:
  motors: {left: {forward: D5, backward: D6}, right: {forward: D9, backward: D10}}
"""
ELEGOO_OF_2021 = """
extends: elegoo
camera: null
pins:
  motors: {left: {pwm: D6, forward: D7}, right: {pwm: D5, forward: null, backward: D8}, standby: null}
  other_motors: null
"""
ENCODERS = "extends: car\nimu: false\ncamera: null\npins: {encoders: {left: D%d, right: D%d}}"


@pytest.fixture
def robot_file(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(f"version: 1\n{text}")
        return str(tmp_path / name)

    return write


def miss_m(milpies, desk, name):
    moved = desk.mark()
    options = "--robot", name, "--body", "hw", "--port", desk.port, "--arm", "--headless"
    summary = milpies.json("robot", *options, "--say", ROUTE)
    assert [each["outcome"] for each in summary["commands"]] == ["done"] * 3
    return abs(moved()[0] - GOAL_M)


def test_the_barest_car_from_its_box_to_a_route(milpies, robot_file, tmp_path):
    (sketch := tmp_path / "sketch.bin").write_bytes(b"\xff\xcf")  # It jumps to itself.
    truth = load_description(robot_file("truth.yaml", BAREST))
    bootloader = "/usr/share/arduino/hardware/arduino/avr/bootloaders/atmega/ATmegaBOOT_168_atmega328.hex"
    with Desk(truth, tmp_path / "uno", (1.0, 0.92), image=sketch, bootloader=bootloader) as desk:
        status, printed = set_up(milpies.command, desk, "--robot", "car")
        assert status == 0, printed
        assert "Flashing" in printed and "not found: IMU, range sensor, gripper" in printed
        [car] = calibration.load(calibration.default_path()).cars.values()
        assert (car.swapped, car.left.reversed, car.right.reversed) == (True, True, False)
        assert (car.left.dead_band, car.right.dead_band) == pytest.approx((0.38, 0.41), abs=0.03)
        assert miss_m(milpies, desk, "car") < 0.4  # Nothing tells it how its tyres have slipped.


def test_an_elegoo_is_refused_until_its_board_is_known(milpies, robot_file, tmp_path):
    with Desk(load_description(robot_file("truth.yaml", ELEGOO_OF_2021)), tmp_path / "uno") as desk:
        options = "--robot", "elegoo", "--body", "hw", "--port", desk.port, "--arm", "--say", "avanza"
        assert '"milpies hw setup"' in milpies("robot", *options, "--headless", status=2).stderr
        status, printed = set_up(milpies.command, desk, "--robot", "elegoo")
        assert status == 0, printed
        [car] = calibration.load(calibration.default_path()).cars.values()
        assert (car.other_motors, car.swapped, car.left.reversed) == (True, False, False)
        assert miss_m(milpies, desk, "elegoo") < 0.15


def test_crossed_encoders_are_found_and_used(milpies, robot_file, tmp_path):
    told = robot_file("mine.yaml", ENCODERS % (7, 8))
    with Desk(load_description(robot_file("truth.yaml", ENCODERS % (8, 7))), tmp_path / "uno") as desk:
        status, printed = set_up(milpies.command, desk, "--robot", told)
        assert status == 0, printed
        [car] = calibration.load(calibration.default_path()).cars.values()
        assert car.encoders_swapped
        # With no IMU, its slipping tyres leave it up to 0.2 m off. With the encoders still crossed it is over 0.5.
        assert miss_m(milpies, desk, told) < 0.35


def test_a_gap_repeats_the_step():
    gaps, said = iter([GapError("holding"), None]), []
    command._persist(Mock(say=said.append), Mock(side_effect=gaps))
    assert len(said) == 1 and next(gaps, "used up") == "used up"


def test_a_dead_motor_is_named_and_nothing_is_saved(milpies, tmp_path):
    with Desk(load_description("car"), tmp_path / "uno", (1.0, 0.0)) as desk:
        status, printed = set_up(milpies.command, desk, "--robot", "car")
    assert status == 2 and "D9, D10, D6, D5" in printed
    assert not calibration.default_path().exists()
