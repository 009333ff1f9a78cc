"""The task sequencer: search, grab, release, go_to and carry, as plain steps above the circuits."""

import cmath
import math
from collections.abc import Callable

from actors.decision import moves
from actors.decision.mind import STAND, GiveUp, Mind, Move, Task
from actors.decision.things import Thing
from actors.decision.travel import Traveller
from schemas.phrase import Phrase

SEEK_LIMIT_S = 200.0
FIRST_FRAME_S = 2.0
OBJECT_GAP_M = 0.3  # From the mandibles, where an object is still wholly in view.
PLACE_GAP_M = 0.27  # From the mandibles to a marker's centre.
GRAB_TRIES = 4
CARRY_TRIES = 3
CREEP_M_S = 0.12
PUSH_M = 0.02  # Walked beyond where the object should be, to be sure that it is well in.
MANDIBLES_S = 0.6
DROPPED_S = 1.0  # The grip switch may flicker for less.
BACK_OFF_M = 0.15
HOLDING_HEIGHT = (
    -0.3
)  # Mandibles that clear a step ride over a low object. Any lower, the ranges see a tall one.


def search(mind: Mind, name: str | None) -> Task[None]:
    """With no name, the nearest object or attractive agent."""
    if name and name == mind.holding:
        mind.note = _already_holding(name)
        return
    kinds = ("object",) if name else ("object", "attractive")
    thing = yield from _seek(mind, name, lambda thing: thing.kind in kinds, OBJECT_GAP_M)
    mind.note = Phrase(f"encontró: {thing.name}", f"found {thing.name}")


def go_to(mind: Mind, place: str | None) -> Task[None]:
    thing = yield from _seek(mind, place, lambda thing: thing.kind == "place", PLACE_GAP_M)
    mind.note = Phrase(f"llegó a: {thing.name}", f"arrived at {thing.name}")


def grab(mind: Mind, name: str | None) -> Task[None]:
    if mind.holding and mind.gripping and name in (None, mind.holding):
        mind.note = _already_holding(mind.holding)
        return
    if mind.holding:
        yield from release(mind)
        yield from moves.step(mind, -BACK_OFF_M)
    for _ in range(GRAB_TRIES):
        mind.height = 0.0  # The camera's sense of distance is made for it.
        thing = yield from _seek(mind, name, lambda thing: thing.kind == "object", OBJECT_GAP_M)
        mind.note, mind.mandibles_open = Phrase(f"agarrando: {thing.name}", f"grabbing {thing.name}"), True
        mind.height = HOLDING_HEIGHT
        in_reach = yield from _creep_up(mind, thing)
        mind.mandibles_open = False
        yield from moves.wait(mind, MANDIBLES_S)
        if mind.gripping:
            mind.things.forget(thing)
            mind.holding, mind.note = thing.name, Phrase(f"sostiene: {thing.name}", f"holding {thing.name}")
            return
    mind.height = 0.0
    if in_reach:
        raise GiveUp(f"{thing.name} se resbala de las mandíbulas", f"{thing.name} slips from the mandibles")
    raise GiveUp(f"{thing.name} está muy cerca de un obstáculo", f"{thing.name} is too near an obstacle")


def release(mind: Mind) -> Task[None]:
    mind.mandibles_open = True
    name, mind.holding = mind.holding, None
    mind.note = Phrase("no sostenía nada", "nothing was held")
    if name:
        mind.note = Phrase(f"soltó: {name}", f"released {name}")
        mind.height = 0.0
        mind.things.put_down(name, _pocket(mind), mind.where.at, mind.now_s)
    yield from moves.wait(mind, MANDIBLES_S)


def carry(mind: Mind, name: str | None, place: str | None) -> Task[None]:
    yield from _check_known(mind, place)
    for _ in range(CARRY_TRIES):
        yield from grab(mind, name)
        name, gripped_s = mind.holding, mind.now_s
        for move in go_to(mind, place):
            gripped_s = mind.now_s if mind.gripping else gripped_s
            if mind.now_s - gripped_s > DROPPED_S:
                break
            yield move
        else:
            yield from release(mind)
            yield from moves.step(mind, -BACK_OFF_M)
            mind.mandibles_open = False
            mind.note = Phrase(f"entregó {name} en {place}", f"delivered {name} to {place}")
            return
    raise GiveUp(f"{name} se cayó {CARRY_TRIES} veces", f"{name} was dropped {CARRY_TRIES} times")


def _already_holding(name: str) -> Phrase:
    return Phrase(f"ya sostiene: {name}", f"already holding {name}")


def _pocket(mind: Mind) -> complex:
    """Where a held object is."""
    return mind.where.at + cmath.rect(
        mind.robot.nose_m - mind.robot.mandible.length_m / 2, mind.where.heading_rad
    )


def _check_known(mind: Mind, name: str | None) -> Task[None]:
    until_s = mind.now_s + FIRST_FRAME_S
    while (known := mind.things.recognisable) is None:
        if mind.now_s > until_s:
            raise GiveUp("la cámara no da imagen", "the camera gives no picture")
        yield STAND
    if name and name not in known:
        raise GiveUp(
            f"no sabe cómo se ve: {name}", f"perception's landmarks do not say what {name} looks like"
        )


def _seek(mind: Mind, name: str | None, suits: Callable[[Thing], bool], gap_m: float) -> Task[Thing]:
    """Ends facing a thing that is in view, about `gap_m` from the mandibles."""

    def wanted() -> Thing | None:
        return mind.nearest(thing for thing in mind.things if suits(thing) and name in (None, thing.name))

    yield from _check_known(mind, name)
    sought = Phrase(name or "algo", name or "anything")
    deadline_s, traveller = mind.now_s + SEEK_LIMIT_S, Traveller(mind, thorough=True)
    look_round = moves.pivot(mind, mind.where.heading_rad + math.tau)
    while mind.now_s < deadline_s:
        mind.attending = thing = wanted()
        if not thing:
            mind.note = Phrase(f"buscando: {sought.es}", f"looking for {sought.en}")
            yield next(look_round, None) or traveller.onwards()
            continue
        mind.note = Phrase(f"yendo hacia: {thing.name}", f"going to {thing.name}")
        look_round.close()
        if mind.gap_to(thing.at) > gap_m:
            yield traveller.towards(thing)
            continue
        if thing.kind == "object" and (short_m := mind.gap_to(thing.at) - gap_m) < -gap_m / 2:
            yield from _back_away(mind, thing, -short_m)
        yield from moves.face(mind, thing.at)
        yield from moves.wait(mind, moves.LOOK_S)
        if not thing.in_view(mind.now_s):
            mind.things.forget(thing)
            look_round = moves.pivot(mind, mind.where.heading_rad + math.tau)
        elif mind.gap_to(thing.at) < 1.3 * gap_m:
            return thing
        traveller = Traveller(mind, thorough=True)
    es, en = ("no pudo llegar a", "could not get to") if wanted() else ("no encontró", "did not find")
    raise GiveUp(f"{es} {sought.es} en {SEEK_LIMIT_S:g} s", f"{en} {sought.en} in {SEEK_LIMIT_S:g} s")


def _back_away(mind: Mind, thing: Thing, distance_m: float) -> Task[bool]:
    """From an object too near to be seen, or to turn beside."""
    ahead = abs(mind.where.angle_to(mind.direction_to(thing.at))) < math.pi / 2
    return moves.step(mind, -distance_m if ahead else distance_m)


def _creep_up(mind: Mind, thing: Thing) -> Task[bool]:
    """Walks the object in between the mandibles. False if an obstacle is in the way."""
    while ((thing.at - _pocket(mind)) * cmath.rect(1, -mind.where.heading_rad)).real > -PUSH_M:
        error_rad = mind.where.angle_to(mind.direction_to(thing.at)) if mind.gap_to(thing.at) > 0 else 0.0
        move = mind.safe(Move(min(CREEP_M_S, mind.cruise_m_s), mind.turn_for(error_rad)))
        if not move.speed_m_s:
            return False
        yield move
    return True
