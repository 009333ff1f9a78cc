"""What the robot is doing now, or why it stands, in a line or two."""

from typing import NamedTuple

from actors.console.view_state import ViewState
from actors.console.words import Wording
from schemas.evidence import STOP
from schemas.message import to_ns
from schemas.phrase import Phrase

STANDING, STOPPED = Phrase("quieto", "standing"), Phrase("detenido", "stopped")
NO_NEWS = Phrase("sin noticias del robot", "no news from the robot")
OTHER_DRIVER = Phrase("lo conduce otro actor", "another actor is driving")
WAITING = Phrase("espera una orden", "waiting for an order")
ASKING = Phrase("espera tu respuesta", "waiting for your answer")
ENDINGS = {
    "done": Phrase("terminó «{}»", "it finished “{}”"),
    "failed": Phrase("no pudo terminar «{}»", "it could not finish “{}”"),
    "cancelled": Phrase("dejó «{}»", "it broke off “{}”"),
}
DRIVE_LAG_NS = to_ns(0.2)


class Status(NamedTuple):
    """`symbol` says at a glance whether it moves."""

    symbol: str
    headline: Phrase
    detail: Phrase = Phrase()


def status(state: ViewState, wording: Wording) -> Status:
    activity, order, obeyed = state.latest.get("Activity"), state.latest.get("Order"), state.obeyed
    if not state.fresh("Senses"):
        return Status("?", NO_NEWS)
    asked = wording.source(obeyed.message, state.typed(obeyed.envelope)) if obeyed else Phrase()
    if activity and activity.command and (activity.command,) != STOP:
        return Status("▶", wording.commands([activity.command]), wording.note(activity.note) or asked)
    if state.question:
        return Status("■", STANDING, ASKING)
    if order and order.commands == STOP:
        told = Phrase(f"se le ordenó alto, {asked.es}", f"it was told to stop, {asked.en}")
        return Status("■", STOPPED, order.cause or told)
    if (drive := state.latest.get("Drive")) and drive.moves and not _has_just_ended(state):
        is_held = state.sent_ns.get("Hold", -1) > state.sent_ns.get("Order", -1)
        return Status("■", STOPPED, state.latest["Hold"].reason) if is_held else Status("▶", OTHER_DRIVER)
    return _after_command(state, wording)


def _has_just_ended(state: ViewState) -> bool:
    """Decision's own drive says that the robot stands just after its activity does."""
    return state.now_ns - state.sent_ns.get("Activity", -DRIVE_LAG_NS) < DRIVE_LAG_NS


def _after_command(state: ViewState, wording: Wording) -> Status:
    """How the last command ended, unless decision has remarked on something since."""
    ended, activity = state.latest.get("CommandStatus"), state.latest.get("Activity")
    ended_ns = state.sent_ns["CommandStatus"] if ended and ended.task else -1
    if activity and activity.note and state.sent_ns["Activity"] > ended_ns:
        return Status("■", STANDING, wording.note(activity.note))
    if not ended or not ended.task or ended.outcome == "running" or ended.task.action == "report":
        return Status("■", STANDING, WAITING)
    what, why = wording.commands([ended.task]), wording.note(ended.reason)
    form = ENDINGS[ended.outcome]
    detail = Phrase(form.es.format(what.es), form.en.format(what.en))
    if why:
        detail = Phrase(f"{detail.es}: {why.es}", f"{detail.en}: {why.en}")
    return Status("■", STANDING if ended.outcome == "done" else STOPPED, detail)
