"""Behaving on its own: the motive circuit chooses between escape, approach and exploration."""

from actors.decision import moves
from actors.decision.mind import STAND, THINK_S, Mind, Task
from actors.decision.things import Thing
from actors.decision.travel import Traveller
from schemas.phrase import Phrase

STARTLE_GAP_M = 0.9  # A repulsive agent in view this near the mandibles is a threat.
DREAD_GAP_M = 0.25  # And this near, even when the robot is used to it or cannot see it.
REACHED_GAP_M = 0.28  # To an agent's centre.
REACHED_SLACK_M = 0.04  # A second look may put it a little further.
CALM_S = 25.0  # After fleeing, the robot gives the agent a wide berth instead, so that it can get past.
SATED_S = 40.0
VISIT_S = 1.5
APPROACH_PATIENCE_S = 40.0


def explore(mind: Mind) -> Task[None]:
    traveller = Traveller(mind)
    mind.motives.rates[:] = 0
    feared: Thing | None = None
    pursuit_s = 0.0
    while True:
        threat = mind.nearest(thing for thing in mind.things if _threatens(mind, thing))
        lure = mind.nearest(
            t for t in mind.things if t.kind == "attractive" and t.ignored_until_s <= mind.now_s
        )
        feared = threat or feared
        motive = mind.motives.step(bool(threat), bool(lure), THINK_S)
        if motive == "escape" and feared:
            mind.attending, name = feared, feared.name
            mind.note = Phrase(f"huyendo del agente repulsivo {name}", f"fleeing the repulsive agent {name}")
            if not threat:
                feared.ignored_until_s = mind.now_s + CALM_S
            yield traveller.away_from(feared)
        elif motive == "approach" and lure:
            mind.attending, name = lure, lure.name
            mind.note = Phrase(
                f"acercándose al agente atractivo {name}", f"approaching the attractive agent {name}"
            )
            pursuit_s += THINK_S
            if mind.gap_to(lure.at) < REACHED_GAP_M:
                yield from _visit(mind, lure)
                traveller, pursuit_s = Traveller(mind), 0.0
            elif pursuit_s > APPROACH_PATIENCE_S:
                lure.ignored_until_s, pursuit_s = mind.now_s + SATED_S, 0.0
            yield traveller.towards(lure) if pursuit_s else STAND
        else:
            mind.attending, mind.note = None, mind.note and Phrase("mirando alrededor", "looking around")
            yield traveller.onwards()


def _threatens(mind: Mind, thing: Thing) -> bool:
    if thing.kind != "repulsive":
        return False
    startling = thing.in_view(mind.now_s) and thing.ignored_until_s <= mind.now_s
    return mind.gap_to(thing.at) < (STARTLE_GAP_M if startling else DREAD_GAP_M)


def _visit(mind: Mind, lure: Thing) -> Task[None]:
    yield from moves.face(mind, lure.at)
    yield from moves.wait(mind, moves.LOOK_S)
    if not lure.in_view(mind.now_s):
        mind.things.forget(lure)
    elif mind.gap_to(lure.at) < REACHED_GAP_M + REACHED_SLACK_M:
        mind.note = Phrase(
            f"llegó al agente atractivo {lure.name}", f"reached the attractive agent {lure.name}"
        )
        lure.ignored_until_s = mind.now_s + SATED_S
        yield from moves.wait(mind, VISIT_S)
