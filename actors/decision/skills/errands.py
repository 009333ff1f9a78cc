"""The task sequencer: search, grab, release, carry and bring, as plain steps above the circuits."""

import cmath
from collections.abc import Callable

import numpy as np

from actors.decision.navigation import manoeuvres
from actors.decision.object_memory import TrackedObject
from actors.decision.skills import places
from actors.decision.skills.seeking import ROOM_M, Wanted, approach, check_known, look_round, seek, too_near
from actors.decision.state import ERRAND_STANCE, RobotState
from actors.decision.task import Step, Task, TaskFailed, Velocity
from schemas.phrase import Phrase
from schemas.world import plain_name

OBJECT_GAP_M = 0.3  # From its front, where an object is still wholly in view.
GRAB_TRIES, CARRY_TRIES = 4, 5  # More would only keep a person waiting for the same failure.
CREEP_M_S = 0.12  # Slow enough not to bat an object away.
SEATING_M_S = 0.07  # While the gripper shuts: about as fast as a ball that it has nudged rolls away.
CREEP_GAP_M = 0.04  # From its front to a mark on the map,
RANGED_GAP_M = 0.005  # and to a wall that it ranges behind the object. It stops a centimetre sooner.
BEFORE_M, BEHIND_M = 0.06, 0.2  # From an object, where the map may put such a wall.
PUSH_M = 0.005  # Walked beyond where the object should be, to be sure that it is well in.
OWN_ECHO_M = 0.15  # An echo is marked across its sensor's cone, and so up to this far from its cause.
LOST_BEHIND_M = 0.7  # It backs so far for a thing that it has dropped, to have it in view again.
GRIPPER_S = 0.6  # To open or shut.
BACK_OFF_M = 0.11  # Clear of an object that it has let go.
BACKING_GAP_M = 0.02  # For that it may back this near a mark, as it has just come from there.
OBJECT_SHARES, HOLDING_STANCES = (0.52, 0.62, 0.8), (-0.3, 0.3, 1.0)
"""By an object's height, as a share of the camera's. A high gripper rides over a low object, and a low camera
cannot see over a tall one."""
CARRYING_STANCE = 0.03  # Lower, a walker's head strikes the floor in a pivot. Higher, it rides over its load.
NOTHING_HELD = Phrase("no sostenía nada", "nothing was held")


def search(state: RobotState, step: Step) -> Task[None]:
    """With no name, the nearest object or attractive agent."""
    name = step.command.object
    if name and _holds(state, name):
        state.note = _already_holding(name)
        return
    wanted = Wanted(("object",) if name else ("object", "attractive"), name)
    thing = yield from seek(state, (yield from _look_in(state, wanted, step.command.from_)), OBJECT_GAP_M)
    state.note = Phrase(f"encontró: {thing.name}", f"found {thing.name}")


def grab(state: RobotState, step: Step) -> Task[None]:
    """With no name, the nearest object. It first lets go of any other."""
    return _grab(state, step.command.object, step.command.from_)


def _grab(state: RobotState, name: str | None, place: str | None) -> Task[None]:
    if state.holding and state.gripping and _holds(state, name or state.holding):
        state.note = _already_holding(state.holding)
        return
    if state.held:
        yield from _put_down(state)
    wanted, cramped = (yield from _look_in(state, Wanted(("object",), name), place)), None
    for _ in range(GRAB_TRIES):
        state.height, state.working_height = 0.0, ERRAND_STANCE
        if not (thing := (yield from (approach if cramped else seek)(state, wanted, OBJECT_GAP_M))):
            break
        state.note, state.gripper_open = Phrase(f"agarrando: {thing.name}", f"grabbing {thing.name}"), True
        state.working_height = _stance_for(state, thing)
        cramped = None if (yield from _creep_up(state, thing, was_cramped=bool(cramped))) else thing
        state.gripper_open, state.closing_on = False, thing
        yield from _shut_on(state, thing, may_move=not cramped)
        state.closing_on = None
        if state.held and not state.gripping:
            state.let_go()
        if state.held:
            state.working_height = max(state.working_height, CARRYING_STANCE)
            state.note = Phrase(f"sostiene: {thing.name}", f"holding {thing.name}")
            if not state.has_room_to_turn():
                yield from manoeuvres.advance(state, -BACK_OFF_M)
            return
        if cramped:  # The echo may have been the object's own.
            state.map.clear(thing.at, OWN_ECHO_M)
    if cramped:
        raise TaskFailed(too_near(cramped))
    assert thing
    raise TaskFailed(Phrase(f"{thing.name} se le resbala", f"{thing.name} slips from its grip"))


def release(state: RobotState, step: Step) -> Task[None]:
    """Opens the gripper, and remembers where the object is."""
    return _release(state)


def _release(state: RobotState) -> Task[None]:
    name, state.gripper_open = state.holding, True
    state.note = Phrase(f"soltó: {name}", f"released {name}") if name else NOTHING_HELD
    state.let_go()
    yield from manoeuvres.wait(state, GRIPPER_S)


def carry(state: RobotState, step: Step) -> Task[None]:
    place = step.command.place
    yield from places.check_findable(state, place)
    name = yield from _deliver(state, step, lambda: places.visit(state, place))
    state.note = Phrase(f"entregó {name} en {place}", f"delivered {name} to {place}")


def bring(state: RobotState, step: Step) -> Task[None]:
    """Carries it to the operator."""
    name = yield from _deliver(state, step, lambda: places.come(state, step))
    state.note = Phrase(f"trajo: {name}", f"brought {name}")


def _deliver(state: RobotState, step: Step, go: Callable[[], Task[object]]) -> Task[str | None]:
    """It picks the object up again if it drops it. Returns its name."""
    name, place = step.command.object, step.command.from_
    for _ in range(CARRY_TRIES):
        yield from _grab(state, name, place)
        name, place = state.holding or name, None
        for move in go():
            if not state.held:
                break
            yield move
        else:
            yield from _put_down(state)
            return name
        yield from manoeuvres.retreat(state, LOST_BEHIND_M, LOST_BEHIND_M)
    raise TaskFailed(Phrase(f"{name} se cayó {CARRY_TRIES} veces", f"{name} was dropped {CARRY_TRIES} times"))


def _look_in(state: RobotState, wanted: Wanted, name: str | None) -> Task[Wanted]:
    """Looks for the thing in a place first, if it can find the place. Returns what to seek after that."""

    def there() -> Wanted | None:
        return wanted._replace(near=place.at) if (place := places.where(state, name)) else None

    if not name:
        return wanted
    yield from check_known(state, wanted)
    if not there() and not state.objects.could_recognise(name):
        return wanted
    for move in places.visit(state, name):
        if (nearby := there()) and nearby.recall(state):
            return nearby
        yield move
    if (nearby := there()) and nearby.near is not None:
        state.attending, state.note = None, Phrase(f"buscando en: {name}", f"looking in {name}")
        state.coverage.reopen(nearby.near, ROOM_M)
        if (yield from look_round(state, nearby)):
            return nearby
    return wanted


def _put_down(state: RobotState) -> Task[None]:
    yield from _release(state)
    until_m = state.pose.walked_m + BACK_OFF_M
    while state.pose.walked_m < until_m:
        if not (speed_m_s := state.reflex.limit_speed(-state.cruise_m_s / 2, state.obstacles, BACKING_GAP_M)):
            break
        yield Velocity(speed_m_s)
    state.gripper_open = until_m - state.pose.walked_m > BACK_OFF_M / 2  # Or it would take hold again.


def _holds(state: RobotState, name: str) -> bool:
    return plain_name(state.holding or "") == plain_name(name)


def _already_holding(name: str) -> Phrase:
    return Phrase(f"ya sostiene: {name}", f"already holding {name}")


def _stance_for(state: RobotState, thing: TrackedObject) -> float:
    assert state.base.camera
    return round(
        float(np.interp(thing.height_m / state.base.camera.height_m, OBJECT_SHARES, HOLDING_STANCES)), 1
    )


def _creep_up(state: RobotState, thing: TrackedObject, was_cramped: bool) -> Task[bool]:
    """Walks the object into the gripper. False if an obstacle is in the way.

    Before a wall of the floor's own colour, a tile's edge passes for its foot. So if the last try was
    cramped, it doubts the marks beside and behind the object, where it has seen floor.
    """
    while ((thing.at - state.grip_point) * cmath.rect(1, -state.pose.heading_rad)).real > -PUSH_M:
        error_rad = state.pose.angle_to(state.direction_to(thing.at)) if state.gap_to(thing.at) > 0 else 0.0
        abreast_m = abs(thing.at - state.pose.at) - thing.width_m
        obstacles = state.obstacles_off_known_floor(abreast_m) if was_cramped else state.obstacles
        if not (speed_m_s := _creeping_m_s(state, thing, obstacles)):
            return False
        yield Velocity(speed_m_s, state.reflex.limit_turn(state.turn_for(error_rad), obstacles))
    return True


def _shut_on(state: RobotState, thing: TrackedObject, may_move: bool) -> Task[None]:
    """It goes on a little as the gripper shuts. Standing, it might only pinch the object with its tips."""
    for stand in manoeuvres.wait(state, GRIPPER_S):
        yield Velocity(min(_creeping_m_s(state, thing, state.obstacles), SEATING_M_S)) if may_move else stand


def _creeping_m_s(state: RobotState, thing: TrackedObject, obstacles: np.ndarray) -> float:
    """A wall just behind the object is ranged far better than it is mapped."""
    speed_m_s = min(CREEP_M_S, state.cruise_m_s)
    ahead_m, echo_m = abs(thing.at - state.pose.at), state.base.sensors_m + min(state.ranges_m)
    if ahead_m - thing.width_m / 4 < echo_m < ahead_m + BEHIND_M:
        speed_m_s = state.reflex.limit_speed(speed_m_s, np.array([complex(echo_m)]), RANGED_GAP_M)
        obstacles = obstacles[obstacles.real < ahead_m - BEFORE_M]
    return speed_m_s and state.reflex.limit_speed(speed_m_s, obstacles, CREEP_GAP_M)
