import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from actors.cpg.gait import Gait
from graph.testing import Bench
from schemas.body import Drive, Targets
from schemas.errors import InputError
from schemas.robots.files import load_description
from schemas.robots.kinds import chassis_of
from schemas.world import Agent, Item, Wall, World
from sim import scenery, textures
from sim.actor import SimBody
from sim.motors import Motors
from sim.physics import Physics
from sim.scoring import Scorer
from sim.world_file import load_world

ROBOT = load_description()
CHASSIS = chassis_of(ROBOT)


def walk(world, drives, robot=ROBOT):
    """With no decision, so nothing keeps it from a collision."""
    physics, gait = Physics(chassis_of(robot), world), Gait(chassis_of(robot))
    scorer = Scorer(world, physics)
    for drive, ticks in drives:
        for _ in range(ticks):
            gait.step(drive)
            physics.command(gait.targets)
            physics.tick()
            scorer.watch()
    truth = scorer.truth()
    physics.close()
    return truth


def test_a_servo_answers_after_its_delay_along_the_torque_speed_curve():
    servos, rest = Motors(ROBOT, 0.005), np.zeros(41)
    servos.command(Targets((0.5,) * 41))
    speeds = (0, 0, 0, 5.25, 10.5)
    assert [servos.step(rest, rest + speed)[0] for speed in speeds] == pytest.approx([0, 0, 0.18, 0.09, 0])


def test_it_moves_only_by_torque_and_friction():
    drives = [(Drive(0.35), 100)]
    assert walk(World(1), drives).pose.x_m == pytest.approx(0.68, abs=0.04)
    assert abs(walk(World(1), drives, replace(ROBOT, leg=replace(ROBOT.leg, friction=0))).pose.x_m) < 0.02
    assert (
        abs(walk(World(1), drives, replace(ROBOT, servo=replace(ROBOT.servo, stall_nm=0.003))).pose.x_m) < 0.1
    )


def test_the_scorer_counts_what_is_touched_and_reached():
    wall = walk(World(1, (Wall(((0.6, -1), (0.6, 1))),)), [(Drive(0.35), 75)])
    agent = walk(
        World(1, agents=(Agent("repulsive", (0.7, 0)), Agent("attractive", (0, 2)))), [(Drive(0.35), 75)]
    )
    assert (wall.collisions, wall.reached) == ({"wall": 1, "repulsive": 0}, ())
    assert (agent.collisions, agent.reached) == ({"wall": 0, "repulsive": 1}, ("repulsive",))


@pytest.mark.parametrize("held", [True, False])
def test_only_shut_mandibles_drag_an_object_backward(held):
    world = World(1, objects=(Item("vaso", (0.42, 0), (0, 0, 1)),))
    drives = [
        (Drive(0, 0, 0, 0, True), 20),
        (Drive(0.12, 0, 0, 0, True), 65),
        (Drive(0, 0, 0, 0, not held), 30),
    ]
    truth = walk(world, [*drives, (Drive(-0.2, 0, 0, 0, not held), 100)])
    assert (truth.frames[1][0] < 0.1) == held


def test_stale_targets_freeze_the_legs_and_are_reported():
    bench = Bench(SimBody(world="empty"))
    bench.run(0.3)
    bench.send("targets", Targets((0.2,) * 16 + (0.0,) * 25))
    bench.run(0.14)
    assert bench.sent["senses"][-1].freezes == 0
    bench.run(0.1)
    assert bench.sent["senses"][-1].freezes > 0
    bench.send("targets", Targets((-0.2,) * 41, stale=True))
    bench.run(0.4)
    assert bench.sent["truth"][-1].angles_rad[:16] == pytest.approx([0.2] * 16, abs=0.05)
    assert [len(bench.sent[port]) for port in ("senses", "camera", "description")] == [47, 10, 1]
    bench.actor.stop()


def test_random_worlds_follow_the_seed_and_leave_room_to_start():
    worlds = [
        load_world("random", CHASSIS.base, np.random.default_rng(seed)) for seed in (0, 0, *range(1, 10))
    ]
    assert worlds[0] == worlds[1] and len(set(worlds)) == 10
    for world in worlds:
        assert {agent.kind for agent in world.agents} == {"attractive", "repulsive", "neutral"}
        assert min(scenery.gap_m(wall, (0, 0)) for wall in scenery.walls(world)) > CHASSIS.base.front_m


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("walls: [{points: [[0.1, -1], [0.1, 1]]}]", "where the robot starts"),
        ("agents: [{kind: atractive, at: [1, 0]}]", 'world.yaml:2: .*Did you mean "attractive"'),
        ("agents: [{kind: neutral, at: [1, 0], texture: zigzag}]", 'Did you mean "zigzags"'),
        ("agents: [{kind: neutral, at: [1, 0], texture: world.yaml}]", "not a picture"),
        ("walls: [{points: [[1, 1]]}]", "from 2 to"),
    ],
)
def test_a_wrong_world_is_refused(tmp_path, text, message):
    (path := tmp_path / "world.yaml").write_text(f"version: 1\n{text}")
    with pytest.raises(InputError, match=message):
        SimBody(world=str(path)).prepare()


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"world": "hom"}, 'mean "home"'),
        ({"snapshot": "a.txt"}, "must end in"),
        ({"snapshot": "no/a.png"}, "cannot be"),
    ],
)
def test_a_wrong_name_is_refused(params, message):
    with pytest.raises(InputError, match=message):
        SimBody(**params).prepare()


def test_a_transparent_texture_is_on_paper_and_a_huge_one_is_refused(tmp_path):
    Image.new("RGBA", (4, 4)).save(file := tmp_path / "dibujo ñ.png")
    assert (textures.paint(str(file)) == textures.PAPER).all()
    Image.new("1", (8000, 8000)).save(file)
    with pytest.raises(InputError, match="50 megapixels"):
        textures.paint(str(file))
