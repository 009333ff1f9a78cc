"""What the robot believes that it holds, and where it believes that things lie."""

from actors.decision.navigation.dead_reckoning import SensorPose
from actors.decision.object_memory import Optics
from actors.decision.state import RobotState
from actors.decision.task import STAND
from schemas.body import Odometry, Senses
from schemas.message import Envelope, to_ns
from schemas.robots.files import load_description
from schemas.robots.kinds import chassis_of
from schemas.sightings import Sighting, Sightings

BASE = chassis_of(load_description()).base


def see(state, now_s, *places):
    """Three pictures of a glass at each bearing and distance."""
    seen = Sightings(tuple(Sighting("object", "vaso", *place, (0, 0, 5, 5)) for place in places), ("vaso",))
    for number in range(3):
        source = Envelope("perception.sightings", 0, number, 0, 0, ())
        state.objects.see(seen, SensorPose(0j, 0), source, now_s, Optics(0, 0))


def grip(state, now_s, is_gripping):
    senses = Senses((2.0, 2.0, 2.0), 0.0, gripping=is_gripping)
    state.sense(senses, to_ns(now_s), Odometry(), STAND, to_ns(now_s))


def holding_a_glass(*others):
    state = RobotState(BASE)
    see(state, 0, *others)
    see(state, 20, (0, 0.4))
    state.closing_on = state.nearest(state.objects)
    grip(state, 21, True)
    return state


def test_a_thing_that_slips_out_is_no_longer_held_and_is_remembered_where_it_fell():
    state = holding_a_glass()
    grip(state, 21.5, False)
    assert state.holding == "vaso" and not list(state.objects)
    grip(state, 22.5, False)
    assert state.holding is None and [thing.at for thing in state.objects] == [state.grip_point]


def test_picking_a_thing_up_forgets_where_it_had_been_misplaced_and_keeps_another_like_it():
    state = holding_a_glass((30, 1.6), (0, 2.4))
    assert [thing.at for thing in state.objects] == [2.4]
