"""The camera's view of the floor, the map and the ways across it."""

import cmath
import math

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.spatial.transform import Rotation

from actors.decision.navigation import floor_scan
from actors.decision.navigation.coverage import Coverage
from actors.decision.navigation.dead_reckoning import SensorPose
from actors.decision.navigation.navigator import Navigator
from actors.decision.navigation.obstacle_map import ObstacleMap
from actors.decision.navigation.wavefront import Hazard, Wavefront
from actors.decision.object_memory import Optics
from actors.decision.state import RobotState
from schemas.body import Senses
from schemas.media import Image
from schemas.robots.files import load_description
from schemas.robots.kinds import chassis_of
from schemas.sightings import Sighting, Sightings
from schemas.world import Floor, Furniture, Wall, World
from sim.camera import HeadCamera
from sim.renderer import Renderer
from tests.actors.decision.rig import Rig

ROBOT = load_description()
BASE = chassis_of(ROBOT).base
HERE, NOTHING, SILENCE = SensorPose(0j, 0.0), np.zeros(0, complex), (2.0, 2.0, 2.0)
ACROSS = Wall(((0.63, -9), (0.63, 9)))  # Its face is at x = 0.6.


def picture(*walls, sensors=HERE, camera=ROBOT.camera, **looks):
    renderer = Renderer(World(1, walls, **looks))
    turned = Rotation.from_euler("ZYX", (sensors.heading_rad, -sensors.pitch_rad, sensors.roll_rad))
    head = (sensors.at.real, sensors.at.imag, camera.height_m, *turned.as_quat())
    rgb = HeadCamera(camera, camera.height_m, renderer, np.random.default_rng(0)).capture(head)
    return Image(camera.width_px, camera.height_px, rgb.tobytes())


def scan(*walls, sensors=HERE, camera=ROBOT.camera, **looks):
    return floor_scan.scan(picture(*walls, sensors=sensors, camera=camera, **looks), camera, sensors)


@pytest.mark.parametrize(
    "sensors", [HERE, SensorPose(0j, 0.4, 0.06, -0.05), SensorPose(0.2 + 1j, -0.3, -0.1)]
)
@pytest.mark.parametrize("camera", [ROBOT.camera, replace(ROBOT.camera, width_px=640, height_px=360)])
def test_the_camera_finds_a_walls_foot_beyond_bold_tiles(sensors, camera):
    feet = scan(ACROSS, sensors=sensors, camera=camera, floor=Floor(tile_contrast=0.6)).feet
    assert feet.real == pytest.approx(0.6, abs=0.06)  # A row and a half, in the outer columns.


def test_an_open_floor_is_free_and_a_wall_that_fills_the_view_tells_nothing():
    assert scan(floor=Floor(tile_contrast=0.6)).distances_m.min() > 4
    assert np.isnan(scan(ACROSS, sensors=SensorPose(0.5, 0)).distances_m).all()


def test_silence_does_not_clear_a_wall_that_was_seen_and_bare_floor_does():
    obstacles = ObstacleMap(BASE, Coverage())
    obstacles.see(scan(ACROSS))
    count = len(obstacles.near(0j))
    for _ in range(100):
        obstacles.hear(HERE, SILENCE, 0, NOTHING)
    assert len(obstacles.near(0j)) == count > 15
    obstacles.see(scan())
    assert all(abs(obstacles.near(0j).imag) > 0.35)


@pytest.mark.parametrize(("kind", "is_kept"), [("ultrasound", True), ("laser", False)])
def test_an_echo_outlasts_silence_from_another_angle(kind, is_kept):
    obstacles = ObstacleMap(
        chassis_of(replace(ROBOT, ranges=replace(ROBOT.ranges, kind=kind))).base, Coverage()
    )
    obstacles.hear(HERE, (2, 0.4, 2), 0, NOTHING)
    obstacles.hear(SensorPose(0.4 - cmath.rect(0.8, 0.9), 0.9), SILENCE, 0, NOTHING)
    assert (abs(obstacles.near(0j) - 0.4).min(initial=1) < 0.01) == is_kept
    for _ in range(3):  # Until the next ping.
        obstacles.hear(HERE, SILENCE, 0, NOTHING)
    assert not len(obstacles.near(0j))


def test_glass_is_believed_though_the_camera_sees_through_it():
    obstacles, clear = ObstacleMap(BASE, Coverage()), scan()
    obstacles.see(clear)
    obstacles.hear(HERE, (2, 0.4, 2), 0, NOTHING)
    obstacles.see(clear)
    assert abs(obstacles.near(0j)) == pytest.approx([0.4] * 7)


def test_an_objects_echo_is_glass_only_until_the_object_is_known():
    obstacles = ObstacleMap(BASE, Coverage())
    obstacles.see(scan())
    obstacles.hear(HERE, (2, 0.4, 2), 0, NOTHING)
    assert len(obstacles.near(0j))
    obstacles.hear(HERE, (2, 0.4, 2), 0, np.array([0.4 + 0j]))
    assert not len(obstacles.near(0j))


@pytest.mark.parametrize(("from_m", "is_shut"), [(1.8, False), (0.6, True)])
def test_only_a_near_look_shuts_a_way_that_was_walked(from_m, is_shut):
    coverage = Coverage()
    obstacles = ObstacleMap(BASE, coverage)
    coverage.stand(0.6 + 0j, 0.4)
    obstacles.see(scan(ACROSS, sensors=SensorPose(complex(0.6 - from_m), 0.0)))
    assert (abs(obstacles.points(is_hopeful=False) - 0.6) < 0.25).any() == is_shut


@pytest.mark.parametrize(("pitch_deg", "is_obstacle"), [(-11, False), (-2, True), (11, True)])
def test_the_floor_is_no_obstacle_to_a_nodding_laser(pitch_deg, is_obstacle):
    obstacles = ObstacleMap(
        chassis_of(replace(ROBOT, ranges=replace(ROBOT.ranges, kind="laser"))).base, Coverage()
    )
    obstacles.hear(SensorPose(0j, 0, math.radians(pitch_deg)), (2, 0.5, 2), 0, NOTHING)
    assert bool(len(obstacles.points())) == is_obstacle


def test_the_wave_finds_the_doorway_and_skirts_a_hazard():
    wall, coverage = 1 + 1j * np.r_[-3:1:0.04, 2:3:0.04], Coverage()
    coverage.stand(0j, 2)
    path = Wavefront(wall, coverage, BASE, 0j, [Hazard(2 + 1j, 0.5, 50)], 3 + 0j).path_to(3 + 0j)
    assert 1.25 < path[abs(path.real - 1).argmin()].imag < 1.75
    assert abs(path - (2 + 1j)).min() > 0.4
    assert (abs(path[0]) < 0.1, path[-1]) == (True, 3)


@pytest.mark.parametrize("direction", [1, -1, 1j, -1 - 1j])
def test_what_was_searched_slides_with_a_long_walk(direction):
    coverage, view = Coverage(), scan()
    for metres in np.arange(0, 70, 0.5):
        coverage.stand(at := metres * direction, 0.1)
        for _ in range(3):
            coverage.see(view._replace(sensors=SensorPose(at, cmath.phase(direction))))
        assert coverage.has_searched(at + direction) and not coverage.has_searched(at + 3 * direction)
        assert metres < 5 or coverage.has_searched(at - 5 * direction)


def test_a_skirting_board_is_not_taken_for_free_floor():
    board = Furniture((0.59, 0), (0.02, 3), 0.09, colour=(0.4, 0.2, 0.1))
    view = scan(ACROSS, furniture=(board,))
    assert not view.sees_past(np.array([0.65, 1.5])).any() and view.sees_past(np.array([0.45])).all()
    assert view.points(view.doubts_m).real == pytest.approx(0.58, abs=0.06)


def test_a_wall_that_gives_no_echo_is_a_rug():
    obstacles, view = ObstacleMap(BASE, Coverage()), scan(ACROSS)
    for ranges_m, is_kept in (((2, 0.6, 2), True), (SILENCE, False)):
        for _ in range(5):
            obstacles.hear(HERE, ranges_m, 0, NOTHING)
            obstacles.see(view)
        assert bool(len(obstacles.near(0j))) == obstacles.trusts_camera == is_kept


@pytest.mark.parametrize("pitch_rad", [0.05, -0.06])
@pytest.mark.parametrize("order", [("camera", "senses"), ("senses", "camera")])
def test_a_nodding_head_places_a_wall_whichever_of_its_picture_and_its_tilt_comes_first(order, pitch_rad):
    camera = replace(ROBOT.camera, height_m=ROBOT.camera.height_m + BASE.sensors_m * min(pitch_rad, 0))
    wall, sensors = Wall(((1.03, -9), (1.03, 9))), SensorPose(complex(BASE.sensors_m), 0, pitch_rad)
    messages = {
        "camera": picture(wall, sensors=sensors, camera=camera),
        "senses": Senses(SILENCE, 0.0, math.degrees(pitch_rad)),
    }
    rig = Rig()
    for name in order:
        rig.send(name, messages[name])
    marks = rig.actor._state.map.points()
    assert len(marks) > 10 and marks.real == pytest.approx(1, abs=0.06)


def test_a_route_goes_round_a_marker_that_the_map_lacks():
    state = RobotState(BASE)
    state.coverage.stand(1 + 0j, 2)
    for _ in range(3):
        marker = Sightings((Sighting("place", "sala", 0, 1.0, (70, 20, 14, 50)),), ("sala",))
        state.objects.see(marker, HERE, object(), 0, Optics(0, 0.1))
    navigator = Navigator(state)
    navigator.to(2 + 0j)
    assert abs(navigator._follower.path - 1).min() > 0.25


@pytest.mark.parametrize("away_m", np.arange(1.5, 2.2, 0.1))
def test_a_wall_that_was_seen_from_afar_is_never_nearer_than_it_backs_by(away_m):
    obstacles = ObstacleMap(BASE, Coverage())
    obstacles.see(scan(ACROSS, sensors=SensorPose(complex(0.6 - away_m), 0.0)))
    behind = obstacles.behind(-0.4 + 0j, math.pi, BASE.back_m)
    assert -1.02 < behind.real[abs(behind.imag) < 0.2].max() < -0.3


def test_a_doubtful_wall_is_tried_at_its_gap():
    wall, coverage = 2 + 1j * np.r_[-3:1:0.04, 1.2:3:0.04], Coverage()
    coverage.stand(0j, 2)
    assert not (sure := Wavefront(wall, coverage, BASE, 0j, goal=2.5 + 0j)).reachable[sure.cell(2.5)]
    path = Wavefront(NOTHING, coverage, BASE, 0j, goal=2.5 + 0j, doubtful=wall).path_to(2.5 + 0j)
    assert path[abs(path.real - 2).argmin()].imag == pytest.approx(1.1, abs=0.1)
