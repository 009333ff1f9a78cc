"""The body's own stop, below a driver and a gait that know nothing of stops."""

from pathlib import Path

import pytest
import yaml

import graph
from schemas.body import Targets
from schemas.command import Command, Order, Presence
from schemas.message import Envelope, to_ns
from schemas.robots.files import load_description
from schemas.stop import StopLatch

ROBOT = load_description("")


class Body:
    """Is sent a walking gait's targets and fusion's heartbeat each tick."""

    def __init__(self, restarted=False, has_fusion=True):
        self.holds, self.now_ns, self.has_fusion = [], 0, has_fusion
        self.latch = StopLatch(ROBOT, self.holds.append, restarted)

    def order(self, *actions, ago_s=0.0, channel="text", amends=False):
        order = Order(tuple(map(Command, actions)), (channel,), amends)
        self.latch.hear_order(order, self.now_ns - to_ns(ago_s), self.now_ns)

    def moves(self, kind="swing", **presence):
        """Whether targets that move this kind of joint get through, after 0.3 s."""
        for _ in range(15):
            self.now_ns += to_ns(0.02)
            envelope = Envelope("port", 0, 0, self.now_ns, self.now_ns, ())
            if self.has_fusion:
                self.latch.hear_presence(Presence(**presence), envelope, self.now_ns)
            angles = tuple(self.now_ns * 1e-12 * joint.name.startswith(kind) for joint in ROBOT.joints())
            admitted = self.latch.admits(Targets(angles), envelope, self.now_ns)
            self.latch.tick(self.now_ns)
        return admitted


@pytest.fixture
def stopped():
    body = Body()
    assert body.moves()
    body.order("stop")
    assert not body.moves()
    return body


@pytest.mark.parametrize(
    ("actions", "options"),
    [(["faster"], {}), (["raise"], {}), (["forward"], {"ago_s": 0.4}), (["forward"], {"amends": True})],
)
def test_only_a_later_order_to_move_lets_it_walk(stopped, actions, options):
    stopped.order(*actions, **options)
    assert not stopped.moves()
    stopped.order("left")
    assert stopped.moves()


@pytest.mark.parametrize("then", [(), ("forward",)])
def test_a_wait_holds_it_and_a_later_step_lets_it_go_in_time(then):
    body = Body()
    order = Order((Command("wait", duration_s=0.8), *map(Command, then)), ("text",))
    body.latch.hear_order(order, 0, 0)
    assert not body.moves()
    body.order("faster")
    assert not body.moves()
    assert body.moves() == bool(then)


def test_an_old_order_does_not(stopped):
    for _ in range(25):
        stopped.moves()
    stopped.order("forward", ago_s=6)
    assert not stopped.moves()


def test_a_posture_moves_only_what_takes_it_nowhere_and_may_go_on_as_a_chain(stopped):
    assert not stopped.moves("lift")
    stopped.order("raise")
    assert stopped.moves("lift")
    stopped.order("raise", "forward", amends=True)
    assert stopped.moves()


@pytest.mark.parametrize("presence", [{"lost": ("signs",)}, {"asking": True}])
def test_a_lost_channel_or_a_question_holds_it(presence):
    body = Body()
    body.order("forward", channel="signs")
    assert body.moves(lost=("speech",))
    assert not body.moves(**presence)
    assert not body.moves()


def test_it_puts_down_the_feet_of_a_robot_that_was_walking_and_then_leaves_them():
    body = Body()
    body.moves("lift_0")
    body.order("stop")
    assert set(body.latch.tick(body.now_ns).angles_rad) == {0}
    body.moves("lift_0")
    assert body.latch.tick(body.now_ns) is None


def test_a_body_that_restarts_waits_for_an_order():
    body = Body(restarted=True)
    assert not body.moves()
    body.order("forward")
    assert body.moves()


@pytest.mark.parametrize("has_fusion", [True, False])
def test_a_fault_holds_it_and_says_why_unless_nothing_could_release_it(has_fusion):
    body = Body(has_fusion=has_fusion)
    body.moves()
    body.now_ns += to_ns(1)
    assert body.moves() != has_fusion
    assert len(body.holds) == has_fusion


def test_a_users_driver_is_stopped_by_alto_and_goes_on_at_avanza(tmp_path):
    circler = {"use": f"{Path(__file__).with_name('toys.py')}:Circler", "inputs": {"senses": "body.senses"}}
    actors = {"circler": circler, "cpg": {"inputs": {"drive": "circler.drive"}}}
    path = tmp_path / "graph.yaml"
    path.write_text(yaml.safe_dump({"version": 1, "extends": "robot", "actors": actors}))
    options = {"world": "empty", "say": ["alto@1", "avanza@4"]}
    walked_m = [
        graph.run(path, options=options, duration_s=end_s, fast=True, local=True)["pose"]["x_m"]
        for end_s in (1.4, 4, 5)
    ]
    assert walked_m[0] > 0.1
    assert walked_m[1] == pytest.approx(walked_m[0], abs=0.003)
    assert walked_m[2] > walked_m[1] + 0.05


@pytest.mark.parametrize("said", [["avanza un metro y para@1"], ["alto@1", "avanza y luego detente@2"]])
def test_a_stop_later_in_a_chain_stops_a_driver_that_replaces_decision(said):
    circler = {"use": f"{Path(__file__).with_name('toys.py')}:Circler", "inputs": {"senses": "body.senses"}}
    mine, options = {"extends": "robot", "actors": {"decision": circler}}, {"world": "empty", "say": said}
    with graph.Session(mine, options=options) as session:
        session.step(1.4)
        stopped_m = session.latest("body.truth").pose.x_m
        session.step(3)
        assert stopped_m > 0.1
        assert session.latest("body.truth").pose.x_m == pytest.approx(stopped_m, abs=0.003)
        assert "obeyed at once" in session.latest("fusion.verdicts").reason.en


@pytest.mark.parametrize(
    ("driver", "inputs", "walks"),
    [("Circler", {"senses": "body.senses"}, False), ("Cautious", {"wanted": "decision.drive"}, True)],
)
def test_a_stop_later_in_a_chain_stops_a_driver_beside_decision(driver, inputs, walks):
    actors = {"mine": {"use": f"{Path(__file__).with_name('toys.py')}:{driver}", "inputs": inputs}}
    actors["cpg"] = {"inputs": {"drive": "mine.drive"}}
    options = {"world": "empty", "say": ["alto@0.1", "avanza medio metro y para@1"]}
    with graph.Session({"extends": "robot", "actors": actors}, options=options) as session:
        session.step(6)
        stopped_m = session.latest("body.truth").pose.x_m
        session.step(2)
        assert session.latest("body.truth").pose.x_m == pytest.approx(stopped_m, abs=0.003)
    assert stopped_m == pytest.approx(0.5 if walks else 0, abs=0.08)


@pytest.mark.parametrize("fault", ["falls_silent", "goes_stale"])
@pytest.mark.parametrize("decision", [{}, None])
def test_the_body_watches_whichever_actor_drives_a_users_gait(tmp_path, fault, decision):
    toys = Path(__file__).with_name("toys.py")
    pilot = {"use": f"{toys}:FailingDriver", "params": {"fault": fault}, "inputs": {"senses": "body.senses"}}
    gait = {"use": f"{toys}:Roller", "inputs": {"drive": "pilot.drive"}}
    actors = {"decision": decision, "pilot": pilot, "cpg": gait}
    (path := tmp_path / "graph.yaml").write_text(
        yaml.safe_dump({"version": 1, "extends": "robot", "actors": actors})
    )
    summary = graph.run(path, options={"world": "empty", "robot": "car"}, duration_s=4, fast=True, local=True)
    assert 0.25 < summary["pose"]["x_m"] < 0.42  # A second at 0.33 m/s, and the time to notice.
