"""Finding a thing, from memory or by searching, and going up to it."""

import math
from collections.abc import Iterable
from itertools import chain
from typing import NamedTuple

from actors.decision.navigation import manoeuvres
from actors.decision.navigation.navigator import Navigator
from actors.decision.object_memory import TrackedObject
from actors.decision.state import RobotState
from actors.decision.task import CONTROL_PERIOD_S, STAND, Task, TaskFailed
from schemas.description import DETAILED_PX, Camera
from schemas.phrase import Phrase
from schemas.sightings import Kind
from schemas.world import plain_name

APPROACH_LIMIT_S = 150.0  # Twice a walk across a house.
FIRST_FRAME_S = 2.0  # A camera that gives nothing for this long is taken for dead.
BESIDE_M, BESIDE_S = 0.6, 30.0  # So near a thing for so long, it will find no way in.
MISSED_M = 1.2  # Round a thing that is not where it was, the floor is searched again.
ROOM_M = 3.0  # From a place, as far as its room is taken to reach.
SECOND_LOOK_S, SAME_VIEW_M = 40.0, 0.15  # How long it may walk back for a glimpse, and to how near.
REOPENINGS = 4  # Of ways that the map has shut, before it believes that it has been everywhere.
DOOR_HUNT_S = 60.0  # Enough to go up to every wall of two rooms.
NEW_ROOM_M2 = 3.0  # More floor than a closer look at a wall shows.
LINED_UP_RAD = 0.15  # With a thing further aside than this, an open gripper may knock it over.
LATELY_S = 3.0  # Seen within this, a marker is still where it seemed, though the load may now hide it.
GAP_SLACK = 1.3  # A second look may put a thing this many times as far as it seemed.


class Wanted(NamedTuple):
    """With no name, any thing of these kinds will do."""

    kinds: tuple[Kind, ...]
    name: str | None
    near: complex | None = None
    """It must be within `ROOM_M` of this."""

    @property
    def label(self) -> Phrase:
        return Phrase(self.name or "algo", self.name or "anything")

    def recall(self, state: RobotState) -> TrackedObject | None:
        """The nearest that the robot remembers."""
        return self.nearest(state, state.objects)

    def nearest(self, state: RobotState, things: Iterable[TrackedObject]) -> TrackedObject | None:
        return state.nearest(
            thing
            for thing in things
            if thing.kind in self.kinds
            and (not self.name or plain_name(thing.name) == plain_name(self.name))
            and (self.near is None or abs(thing.at - self.near) < ROOM_M)
        )


def check_known(state: RobotState, wanted: Wanted) -> Task[None]:
    """Fails if the camera could never find it."""
    until_s = state.now_s + FIRST_FRAME_S
    while state.objects.recognisable is None:
        if state.now_s > until_s:
            raise TaskFailed(Phrase("la cámara no da imagen", "the camera gives no picture"))
        yield STAND
    if (name := wanted.name) and not state.objects.could_recognise(name):
        raise TaskFailed(_why_unrecognisable(name, state.base.camera))


def _why_unrecognisable(name: str, camera: Camera | None) -> Phrase:
    es, en = f"no sabe cómo se ve: {name}", f"it does not know what {name} looks like"
    if camera and camera.width_px < DETAILED_PX:
        es += f". Su cámara tiene {camera.width_px} píxeles de ancho"
        es += f", y los marcadores y lo que se enseña con fotos necesitan {DETAILED_PX}"
        en += f" to a camera {camera.width_px} pixels wide"
        en += f"; markers and objects taught from photos need {DETAILED_PX}"
    return Phrase(es, en)


def seek(state: RobotState, wanted: Wanted, gap_m: float) -> Task[TrackedObject]:
    """Ends facing a thing that is in view, about `gap_m` from its front."""
    yield from check_known(state, wanted)
    search, label = _search(state, wanted.label), wanted.label
    until_s = state.now_s + state.constants.search_limit_s
    while state.now_s < until_s:
        if not wanted.recall(state):
            state.attending, state.note = None, Phrase(f"buscando: {label.es}", f"looking for {label.en}")
            glimpse = wanted.nearest(state, state.objects.glimpses.values())
            if glimpse and not glimpse.in_view(state.now_s):
                yield from _look_again(state, wanted, glimpse)
            else:
                yield next(search)
            continue
        if thing := (yield from approach(state, wanted, gap_m)):
            return thing
        wanted, search = wanted._replace(near=None), _search(state, label)
    limit = f"{state.constants.search_limit_s:g} s"
    raise TaskFailed(Phrase(f"no encontró {label.es} en {limit}", f"did not find {label.en} in {limit}"))


def _look_again(state: RobotState, wanted: Wanted, glimpse: TrackedObject) -> Task[None]:
    """Goes to where it had a glimpse of the thing, and looks that way."""
    navigator, until_s = Navigator(state), state.now_s + SECOND_LOOK_S
    while abs(glimpse.seen_from - state.pose.at) > state.base.front_m + SAME_VIEW_M and state.now_s < until_s:
        if wanted.recall(state):
            return
        yield navigator.to(glimpse.seen_from)
    yield from manoeuvres.face(state, glimpse.at)
    yield from manoeuvres.wait(state, manoeuvres.LOOK_S)
    state.objects.glimpses.pop(glimpse.name, None)


def look_round(state: RobotState, wanted: Wanted) -> Task[bool]:
    """Turns on the spot, and with `wanted.near` searches the floor there, until it knows of the thing."""
    looking = manoeuvres.pivot(state, state.pose.heading_rad + math.tau)
    for move in chain(looking, () if wanted.near is None else _sweep(state, (wanted.near, ROOM_M))):
        if wanted.recall(state):
            break
        yield move
    return bool(wanted.recall(state))


def _search(state: RobotState, label: Phrase) -> Task[None]:
    """Looks over the floor, nearest first, until it has seen all of it since it began."""
    is_fresh = state.pose.walked_m < state.base.front_m
    yield from manoeuvres.pivot(state, state.pose.heading_rad + math.tau)
    yield from _sweep_everywhere(state)
    if not is_fresh:  # The thing may since have been put where an earlier order had looked.
        state.coverage.start_afresh()
        yield from _sweep_everywhere(state)
    raise TaskFailed(
        Phrase(
            f"buscó en todas partes y no encontró {label.es}",
            f"looked everywhere, and did not find {label.en}",
        )
    )


def _sweep(state: RobotState, near: tuple[complex, float] | None = None) -> Task[None]:
    navigator = Navigator(state, thorough=True)
    while move := navigator.onwards(near):
        yield move


def _sweep_everywhere(state: RobotState) -> Task[None]:
    reopenings = 0
    while True:
        yield from _sweep(state)
        if reopenings < REOPENINGS and Navigator(state, thorough=True).reopen():
            reopenings += 1
        elif not (yield from _find_door(state)):
            return


def _find_door(state: RobotState) -> Task[bool]:
    """From afar a doorway can pass for wall, so it goes up to the likeliest. True once it sees new floor."""
    navigator = Navigator(state, thorough=True, sceptical=True)
    until_s, until_m2 = state.now_s + DOOR_HUNT_S, state.coverage.known_m2 + NEW_ROOM_M2
    while state.now_s < until_s and (move := navigator.onwards()):
        if state.coverage.known_m2 > until_m2:
            return True
        yield move
    return False


def approach(state: RobotState, wanted: Wanted, gap_m: float) -> Task[TrackedObject | None]:
    """None if it is no longer where it was seen."""
    navigator, beside_s, until_s = Navigator(state), 0.0, state.now_s + APPROACH_LIMIT_S
    while thing := wanted.recall(state):
        if state.now_s > until_s:
            raise TaskFailed(Phrase(f"no pudo llegar a {thing.name}", f"could not get to {thing.name}"))
        state.attending, state.note = thing, Phrase(f"yendo hacia: {thing.name}", f"going to {thing.name}")
        beside_s += CONTROL_PERIOD_S if state.gap_to(thing.at) < BESIDE_M else 0.0
        if beside_s > BESIDE_S:
            if state.now_s - thing.seen_s < BESIDE_S:
                raise TaskFailed(too_near(thing))
            _give_up_on(state, thing)
            beside_s = 0.0
            continue
        is_near = state.gap_to(thing.at) < GAP_SLACK * gap_m
        if state.is_pushing and is_near and state.now_s - thing.seen_s < LATELY_S:
            return thing  # It could not turn to face it.
        can_go_in = state.gap_to(thing.at) <= gap_m and navigator.has_way_in(thing)
        is_stood = is_near and navigator.has_been_at_standpoint(thing)
        if not (can_go_in or is_stood):
            yield navigator.towards(thing)
            continue
        yield from _line_up(state, thing, gap_m)
        off_rad = abs(state.pose.angle_to(state.direction_to(thing.at)))
        if thing.in_view(state.now_s) and (off_rad > LINED_UP_RAD or _is_too_close(state, thing, gap_m)):
            yield from _line_up(state, thing, gap_m)  # It was not quite where it was remembered.
        if thing.in_view(state.now_s):
            if state.gap_to(thing.at) < GAP_SLACK * gap_m:
                return thing
        elif thing.was_hidden:
            _give_up_on(state, thing)
        else:
            thing.was_hidden = True
        navigator = Navigator(state)
    return None


def _give_up_on(state: RobotState, thing: TrackedObject) -> None:
    """It is not where it was remembered, but may be near."""
    state.objects.forget(thing)
    state.coverage.reopen(thing.at, MISSED_M)


def too_near(thing: TrackedObject) -> Phrase:
    return Phrase(f"{thing.name} está muy cerca de un obstáculo", f"{thing.name} is too near an obstacle")


def _line_up(state: RobotState, thing: TrackedObject, gap_m: float) -> Task[None]:
    """Faces the thing, and stands for a look at it."""
    if _is_too_close(state, thing, gap_m):
        is_ahead = abs(state.pose.angle_to(state.direction_to(thing.at))) < math.pi / 2
        short_m = gap_m - state.gap_to(thing.at)
        yield from manoeuvres.advance(state, -short_m if is_ahead else short_m)
    if not (yield from manoeuvres.face(state, thing.at)):
        yield from manoeuvres.make_room(state, manoeuvres.TURN_RETREAT_M)
        yield from manoeuvres.face(state, thing.at)
    yield from manoeuvres.wait(state, manoeuvres.LOOK_S)


def _is_too_close(state: RobotState, thing: TrackedObject, gap_m: float) -> bool:
    """Whether it is an object too near to be seen, or to turn beside."""
    return thing.kind == "object" and state.gap_to(thing.at) < gap_m / 2
