"""The robot's answers to a person's questions. None changes what it is doing."""

import math
from collections.abc import Callable

from actors.decision import readiness
from actors.decision.object_memory import TrackedObject
from actors.decision.state import RobotState
from schemas.actions import ACTIONS, Topic
from schemas.command import Command
from schemas.phrase import Phrase, joined

LATELY_S = 1.0  # What it saw this lately, it still sees.
AHEAD_RAD = math.radians(12)
NEAR_PLACE_M = 2.0  # About half a room.
AT_START_M = 0.3


def report(state: RobotState, command: Command) -> Phrase:
    return ANSWERS[command.topic or "activity"](state)


def _sight(state: RobotState) -> Phrase:
    if not state.base.camera:
        return readiness.LACKS["camera"]
    if state.now_s - state.pictured_s > LATELY_S:
        return Phrase("mi cámara no da imagen", "my camera gives no picture")
    things = [thing for thing in state.objects if thing.source and state.now_s - thing.seen_s < LATELY_S]
    if not things:
        return Phrase("no veo nada que conozca", "I see nothing that I know")
    things.sort(key=lambda thing: abs(thing.at - state.pose.at))
    listed = joined([_located(state, thing) for thing in things], "; ")
    return Phrase(f"veo: {listed.es}", f"I see: {listed.en}")


def _located(state: RobotState, thing: TrackedObject) -> Phrase:
    angle_rad, distance = state.pose.angle_to(state.direction_to(thing.at)), f"{state.gap_to(thing.at):.1f} m"
    side = (
        Phrase("a la izquierda", "to the left") if angle_rad > 0 else Phrase("a la derecha", "to the right")
    )
    if abs(angle_rad) < AHEAD_RAD:
        side = Phrase("al frente", "ahead")
    return Phrase(f"{thing.name}, a {distance} {side.es}", f"{thing.name}, {distance} {side.en}")


def _place(state: RobotState) -> Phrase:
    here = state.pose.at
    start = Phrase(f"a {abs(here):.1f} m de donde empecé", f"{abs(here):.1f} m from where I began")
    if abs(here) < AT_START_M:
        start = Phrase("donde empecé", "where I began")
    places = [*state.named_places.values(), *(thing for thing in state.objects if thing.is_landmark)]
    if (place := state.nearest(places)) and abs(place.at - here) < NEAR_PLACE_M:
        return Phrase(f"estoy cerca de: {place.name}, {start.es}", f"I am near {place.name}, {start.en}")
    return Phrase(f"estoy {start.es}", f"I am {start.en}")


def _activity(state: RobotState) -> Phrase:
    parts = [Phrase("estoy esperando una orden", "I am waiting for an order")]
    if (command := state.doing) and command.action != "report":
        label = ACTIONS[command.action].label if command.action in ACTIONS else Phrase(*[command.action] * 2)
        things = " → ".join(name for name in (command.object, command.place) if name)
        parts = [
            Phrase(f"mi orden es {label.es} {things}".strip(), f"my order is {label.en} {things}".strip())
        ]
        parts += [state.note] if state.note else []
    if state.holding:
        parts.append(Phrase(f"sostengo: {state.holding}", f"I am holding {state.holding}"))
    return joined(parts, "; ")


def _battery(state: RobotState) -> Phrase:
    if state.battery_v is None:
        return Phrase("no puedo medir mi batería", "I cannot measure my battery")
    return Phrase(f"mi batería tiene {state.battery_v:.1f} V", f"my battery is at {state.battery_v:.1f} V")


def _help(state: RobotState) -> Phrase:
    listed = joined([action.label for action in ACTIONS.values() if not readiness.lack(state, action)], ", ")
    return Phrase(f"entiendo: {listed.es}", f"I understand: {listed.en}")


ANSWERS: dict[Topic, Callable[[RobotState], Phrase]] = {
    "sight": _sight,
    "place": _place,
    "activity": _activity,
    "battery": _battery,
    "help": _help,
}
