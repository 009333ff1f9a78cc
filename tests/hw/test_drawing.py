"""The drawing of a walker and its wiring."""

from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from benchmarks.walker_shapes import WALKERS
from hw import servo_power
from hw.drawing import draw
from schemas.robots.files import load_description

MILLIPEDE = load_description()


def labels(robot):
    return [text.text for text in ElementTree.fromstring(draw(robot)).findall(".//{*}text")]


@pytest.mark.parametrize("name", WALKERS)
def test_each_servo_is_labelled_once_with_its_board_and_channel(name):
    robot = load_description(name)
    found = labels(robot)
    assert all(found.count(f"{joint.board:x}/{joint.channel}") == 1 for joint in robot.joints())


@pytest.mark.parametrize("name", WALKERS)
def test_servo_power_is_switched_fused_and_kept_off_the_boards(name):
    robot = load_description(name)
    found = labels(robot)
    branches = [index for index, label in enumerate(found) if label.startswith("segment ")]
    assert len(branches) == robot.segments and all("A fuse" in found[index - 1] for index in branches)
    assert sum(int(found[index].split()[2]) for index in branches) == len(robot.joints())
    assert {"main switch", "LiPo cut-off, 6.0 V", "bus A"} <= set(found)
    assert any("V+ unconnected" in label for label in found)
    assert "MPU-6050 module with its own 3.3 V regulator" in found[found.index("level shifter") + 1]


def test_it_shows_just_the_parts_that_the_file_has():
    parts = "emergency stop", "20 kΩ", "mandible", "left HC-SR04", "level shifter", "camera"
    whole, bare = (
        " ".join(labels(robot))
        for robot in (MILLIPEDE, load_description("quadruped").without(["imu", "camera"]))
    )
    assert all(part in whole and part not in bare for part in parts)


def test_the_millipedes_supply_is_the_manuals():
    supply = servo_power.buses(MILLIPEDE)
    assert [[branch.fuse_a for branch in bus.branches] for bus in supply] == [[3, 3, 3], [3, 3, 3], [3, 3]]
    assert servo_power.main_fuse_a(supply) == 25


@given(st.integers(2, 16), st.floats(0.05, 5), st.floats(1, 30))
def test_no_regulator_is_overloaded_and_no_fuse_is_larger_than_the_one_before_it(segments, stall_nm, speed):
    servo = replace(MILLIPEDE.servo, stall_nm=stall_nm, speed_rad_s=speed)
    supply = servo_power.buses(replace(MILLIPEDE, segments=segments, servo=servo))
    for bus in supply:
        assert sum(branch.fuse_a for branch in bus.branches) <= bus.regulator_a
        assert bus.regulator_a < servo_power.main_fuse_a(supply)


def test_it_is_written_to_a_file_which_is_not_replaced_unasked(milpies, tmp_path):
    command, file = ("hw", "drawing", "--robot", "car"), tmp_path / "car.svg"
    milpies(*command, "--out", file)
    assert file.read_text(encoding="utf-8") == milpies(*command).stdout
    assert "--overwrite" in milpies(*command, "--out", file, status=2).stderr
    assert ".svg" in milpies(*command, "--out", tmp_path / "car.png", status=2).stderr
