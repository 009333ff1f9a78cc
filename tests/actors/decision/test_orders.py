"""The actor's rules, with scripted senses in place of a body."""

import math

import pytest
from msgspec.structs import replace

from schemas.body import Odometry, Senses
from schemas.command import Command
from schemas.message import Envelope, to_ns
from schemas.robots.files import load_description
from schemas.sightings import Sightings
from schemas.stop import Watchdog
from tests.actors.decision.rig import FORWARD, LEFT, STOP, Rig


@pytest.fixture
def rig():
    return Rig()


@pytest.fixture
def walking(rig):
    rig.order(Command("forward", 1.0), LEFT)
    rig.live(0.5)
    assert rig.speed > 0
    return rig


def assert_cancelled(rig, reason, outcome="cancelled"):
    rig.live(4)
    assert rig.actions == ["forward"]
    assert (rig.speed, rig.sent["drive"][-1].stale) == (0, False)
    assert reason in rig.sent["activity"][-1].note.en
    [(_, ended, why)] = rig.outcomes
    assert ended == outcome and reason in why and why.endswith("; dropped: left")


def test_it_walks_straight_whatever_the_imu_reads_at_first():
    rig = Rig(heading_deg=-130.0)
    rig.order(FORWARD)
    rig.live(1)
    assert rig.speed > 0
    assert max(abs(drive.turn_rad_s) for drive in rig.sent["drive"]) < 0.02


def test_an_order_and_a_stop_act_at_once_and_name_their_cause(rig):
    rig.order(FORWARD)
    assert rig.speed > 0
    assert rig.envelopes["drive"][-1].causes[0][0] == "bench.orders"
    rig.live(1)
    rig.order(STOP)
    assert (rig.speed, rig.actions) == (0, ["forward", "stop"])


def test_a_chain_runs_in_order_and_a_later_order_replaces_it(rig):
    rig.order(Command("forward", 0.1), STOP, Command("backward", 1.0), LEFT)
    rig.live(1)
    rig.order(Command("forward", 0.1))
    rig.live(5)
    assert rig.actions == ["forward", "stop", "backward", "forward"]
    assert rig.outcomes == [
        ("forward 0.1 m", "done", ""),
        ("stop", "done", ""),
        ("backward 1 m", "cancelled", "replaced by forward 0.1 m; dropped: left"),
        ("forward 0.1 m", "done", ""),
    ]


def test_a_movement_sensed_before_the_latest_stop_is_discarded(rig):
    rig.live(3)
    rig.order(STOP, sensed_s=2)
    rig.order(STOP, FORWARD, sensed_s=0.5)  # A late, older stop does not move the mark back.
    rig.order(FORWARD, sensed_s=1)
    rig.live(0.2)
    assert rig.speed == 0 and "forward" not in rig.actions
    assert rig.outcomes == [("stop", "done", ""), ("stop", "done", "dropped: forward")]
    rig.order(FORWARD, sensed_s=2.5)
    assert rig.speed > 0


def test_an_amendment_keeps_progress_and_is_no_new_command(rig):
    rig.order(FORWARD)
    rig.live(1)
    rig.order(Command("forward", 0.6), amends=True)
    rig.live(3)
    assert rig.actions == ["forward"]
    assert rig.walked_m == pytest.approx(0.6, abs=0.01)
    assert rig.outcomes == [("forward 0.6 m", "done", "")]


@pytest.mark.parametrize("pause_s", [0.1, 2])
@pytest.mark.parametrize("first", [Command("forward", 0.2), Command("raise")])
def test_steps_added_after_a_pause_run_once_whether_or_not_the_first_is_over(rig, first, pause_s):
    steps = [first, Command("backward", 0.2), Command("forward", 0.1)]
    for count in (1, 2, 3):
        rig.order(*steps[:count], amends=count > 1)
        rig.live(pause_s)
    rig.live(2)
    assert rig.outcomes == [(step.describe(), "done", "") for step in steps]


def test_an_amendment_never_revives_a_cancelled_order_and_says_so(walking):
    walking.change("senses", freezes=1)
    walking.order(Command("forward", 1.0), LEFT, FORWARD, amends=True)
    walking.live(0.2)
    assert (walking.speed, walking.actions) == (0, ["forward"])
    assert any("ignored forward 1 m, left" in activity.note.en for activity in walking.sent["activity"])


def test_a_step_that_an_amendment_withdraws_is_named(walking):
    walking.order(Command("forward", 0.5), amends=True)
    walking.live(2)
    assert walking.outcomes == [("forward 0.5 m", "done", "dropped: left")]


@pytest.mark.parametrize(
    ("command", "metres"), [(FORWARD, 2), (Command("backward"), -0.3), (Command("forward", 2.5), 2.5)]
)
def test_a_leash_ends_a_walk_that_has_no_distance(command, metres):
    rig = Rig(leash=True)
    rig.order(command)
    rig.live(8)
    assert rig.walked_m == pytest.approx(metres, abs=0.01)
    reason = "" if command.distance_m else f"the leash ended it at {abs(metres)} m"
    assert rig.outcomes == [(command.describe(), "done", reason)]


@pytest.mark.parametrize(
    ("steps", "metres", "outcome", "reason"),
    [
        ([Command("backward", 20.0), LEFT], -1, "failed", "the leash ended it at 1 m; dropped: left"),
        ([Command("backward", 0.4)] * 5, -1, "failed", "the leash ended it at 1 m; dropped: backward 0.4 m,"),
        ([Command("backward", 0.5)] * 2, -1, "done", ""),
        ([Command("forward", 20.0, speed="fast")], 5, "failed", "the leash ended it at 5 m"),
        ([Command("forward", speed="fast")] * 4, 5, "done", "the leash ended it at 5 m"),
    ],
)
def test_the_steps_of_an_order_share_one_leash_and_the_next_order_has_its_own(steps, metres, outcome, reason):
    rig = Rig(leash=True)
    rig.order(*steps)
    rig.live(11)
    assert rig.walked_m == pytest.approx(metres, abs=0.04)
    assert rig.outcomes[-1][1] == outcome and rig.outcomes[-1][2].startswith(reason)
    rig.order(steps[0])
    rig.live(0.2)
    assert rig.speed


@pytest.mark.parametrize(
    ("command", "outcome", "limit"),
    [
        (Command("explore"), "done", "5 m"),
        (Command("search", object="vaso", speed="fast"), "failed", "100 m"),
        (Command("left", angle_deg=36000), "failed", "60 s"),
    ],
)
def test_the_leash_ends_exploring_errands_and_turns(command, outcome, limit):
    rig = Rig(leash=True)
    rig.inputs["sightings"] = Sightings((), ("vaso",))
    rig.order(command)
    while not rig.outcomes and rig.actor.now_s < 400:
        rig.change(
            "senses", heading_deg=rig.inputs["senses"].heading_deg + 4 * rig.sent["drive"][-1].turn_rad_s
        )
    assert rig.outcomes == [(command.describe(), outcome, f"the leash ended it at {limit}")]
    assert not rig.sent["drive"][-1].moves


def test_an_amendment_never_starts_a_movement(rig):
    rig.order(Command("forward", 2.0), amends=True)
    rig.live(0.2)
    assert (rig.speed, rig.actions) == (0, [])


@pytest.mark.parametrize(("silent", "reason"), [("presence", "fusion"), ("senses", "the body")])
def test_a_stale_input_freezes_the_legs_and_cancels_everything(walking, silent, reason):
    walking.live(0.1, without=silent)
    assert walking.speed > 0
    walking.live(0.1, without=silent)
    assert walking.sent["drive"][-1].stale
    assert_cancelled(walking, reason)


def test_frozen_legs_cancel_everything(walking):
    walking.change("senses", freezes=1)
    assert_cancelled(walking, "frozen")


def test_a_question_cancels_everything(walking):
    walking.change("presence", asking=True)
    walking.change("presence", asking=False)
    assert_cancelled(walking, "question")


def test_losing_the_commanding_channel_cancels_and_losing_another_does_not(walking):
    walking.change("presence", lost=("signs",))
    assert walking.speed > 0
    walking.change("presence", lost=("signs", "speech"))
    assert_cancelled(walking, "lost speech")


def test_a_restart_is_stale_once():
    vital = Watchdog()
    assert not vital.check_stale(to_ns(5))
    for incarnation in (0, 1):
        vital.hear(Envelope("fusion.presence", incarnation, 0, 0, 0, ()), to_ns(5))
    assert [vital.check_stale(to_ns(5)) for _ in range(2)] == [True, False]


def test_pace_and_stance_change_without_ending_a_walk(walking):
    speeds = [walking.speed]
    for action in ("faster", "faster", "slower", "slower", "raise"):
        walking.order(Command(action))
        speeds.append(walking.speed)
    assert speeds[1] == speeds[2] > speeds[0] == speeds[3] > speeds[4] == speeds[5] > 0
    assert walking.sent["drive"][-1].height == 1


def test_a_speed_slot_lasts_for_its_command_alone(rig):
    rig.order(Command("forward", speed="slow"))
    slow = rig.speed
    rig.order(FORWARD)
    assert rig.speed > 1.5 * slow


def test_an_obstacle_outranks_a_command_until_it_is_taken_away(walking):
    walking.change("senses", ranges_m=(2.0, 0.2, 2.0))
    assert_cancelled(walking, "blocked", "failed")
    walking.change("senses", ranges_m=(2.0, 2.0, 2.0))
    walking.order(FORWARD)
    assert walking.speed > 0


@pytest.mark.parametrize(("command", "done_s"), [(FORWARD, 10.2), (Command("forward", 0.35), 1.2)])
def test_a_script_is_done_once_when_its_last_command_is(rig, command, done_s):
    rig.order(command)
    rig.change("presence", finished=True)
    rig.live(11)
    assert [e.sent_ns / 1e9 for e in rig.envelopes["done"]] == [pytest.approx(done_s, abs=0.1)]


def test_an_errand_says_why_it_gives_up(rig):
    rig.order(Command("search", object="vaso"))
    rig.live(2.2)
    assert "no picture" in rig.sent["activity"][-1].note.en
    rig.send("sightings", Sightings((), ("vaso",)))
    rig.order(Command("carry", object="vaso", place="jardín"))
    assert "what jardín looks like to a camera 160 pixels wide" in rig.sent["activity"][-1].note.en
    assert [outcome for _, outcome, _ in rig.outcomes] == ["failed", "failed"]


def test_a_turn_that_gets_nowhere_ends(rig):
    rig.order(Command("left", angle_deg=90))
    rig.live(22)
    assert rig.outcomes == [("left 90 deg", "failed", "the body does not turn")]


@pytest.mark.parametrize(
    ("told", "outcome", "reason"),
    [
        (None, "done", "the distance is a guess"),
        (Odometry(math.nan), "done", "the distance is a guess"),
        (Odometry(), "failed", "the body does not move"),
        (Odometry(-0.01), "failed", "the body does not move"),
    ],
)
def test_a_walk_ends_whatever_becomes_of_the_odometry(rig, told, outcome, reason):
    rig.order(Command("forward", 1.0))
    rig.live(0.5)
    rig.tells = lambda _: told
    rig.live(4)
    assert rig.outcomes[0][1] == outcome and reason in rig.outcomes[0][2]
    assert rig.walked_m < 1.05


def test_a_walk_that_is_held_off_its_heading_ends(walking):
    walking.change("senses", heading_deg=45.0)
    assert_cancelled(walking, "turns it aside", "failed")


def test_a_body_that_stays_tilted_gives_up_and_may_still_be_backed_off(rig):
    rig.order(FORWARD)
    rig.change("senses", pitch_deg=40.0)
    rig.live(2.1)
    assert rig.outcomes == [("forward", "failed", "the body is tilted too far to sense the way ahead")]
    rig.order(Command("backward"))
    assert rig.speed < 0


@pytest.mark.parametrize("segments", [2, 3, 4, 8])
@pytest.mark.parametrize("action", ["forward", "backward", "left", "explore"])
def test_with_a_dead_range_sensor_it_refuses_to_move_and_names_it(segments, action):
    rig = Rig(robot=replace(load_description(), segments=segments))
    rig.change("senses", ranges_m=(0.0, 2.0, 0.0))
    rig.order(Command(action))
    rig.live(0.6)
    assert not any(drive.moves for drive in rig.sent["drive"])
    assert rig.outcomes == [(action, "failed", "a range sensor does not answer: left, right")]


def test_one_lost_range_reading_only_pauses_a_walk(walking):
    walking.change("senses", ranges_m=(2.0, 0.0, 2.0))
    assert walking.speed == 0
    walking.change("senses", ranges_m=(2.0, 2.0, 2.0))
    assert walking.speed > 0


@pytest.mark.parametrize("segments", [2, 3, 4, 8])
def test_an_echo_right_at_the_sensors_blocks_a_body_of_any_length(segments):
    rig = Rig(robot=replace(load_description(), segments=segments))
    rig.change("senses", ranges_m=(0.003, 0.003, 0.003))
    rig.order(FORWARD)
    assert rig.outcomes == [("forward", "done", "blocked after 0.00 m")]


def test_a_turn_is_exact_with_senses_that_come_seldom_and_late():
    """As over Bluetooth: 15 a second, each 0.1 s old."""
    rig, headings_deg = Rig(), [0.0] * 6
    rig.order(LEFT)
    for tick in range(200):
        if tick % 10 in (0, 3, 7):
            rig.send("senses", Senses((2.0, 2.0, 2.0), headings_deg[-6]), rig.actor.now_s - 0.1)
        rig.live(0.02, without="senses")
        headings_deg.append(headings_deg[-1] + math.degrees(0.02 * rig.odometry.turn_rad_s))
    assert rig.outcomes == [("left", "done", "")]
    assert headings_deg[-1] == pytest.approx(90, abs=1) and max(headings_deg) < 93
