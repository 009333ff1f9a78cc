"""Whether the body can do what an action needs."""

from actors.decision.state import RobotState
from actors.decision.task import TaskFailed
from schemas.actions import Ability, Action
from schemas.phrase import Phrase, joined

DEAD_S = 0.5  # One lost reading only pauses the robot. A real range sensor is read every 60 ms.
LACKS: dict[Ability, Phrase] = {
    "camera": Phrase("este robot no tiene cámara", "this robot has no camera"),
    "ranges": Phrase("este robot no tiene sensor de distancia", "this robot has no range sensor"),
    "gripper": Phrase("este robot no tiene con qué agarrar", "this robot has no gripper"),
    "stances": Phrase("este robot no puede cambiar de altura", "this robot cannot change its height"),
}


def lack(state: RobotState, action: Action) -> Phrase | None:
    """What the action needs and the body does not have."""
    return next((LACKS[need] for need in action.needs if not state.base.has(need)), None)


def is_ready(state: RobotState, action: Action) -> bool:
    """False while a silent range sensor may yet answer. Raises `TaskFailed` when waiting would not help."""
    if lacking := lack(state, action):
        raise TaskFailed(lacking)
    if not action.leash:
        return True
    if state.base.defect:
        raise TaskFailed(state.base.defect)
    bearings_deg = state.base.ranges.bearings_deg if state.base.ranges else ()
    silences_s = [state.now_s - answered_s for answered_s in state.ranges_answered_s]
    if dead := [
        _side(deg) for deg, silence_s in zip(bearings_deg, silences_s, strict=True) if silence_s > DEAD_S
    ]:
        sides = joined(dead, ", ")
        raise TaskFailed(
            Phrase(
                f"sensor de distancia sin respuesta: {sides.es}",
                f"a range sensor does not answer: {sides.en}",
            )
        )
    return not any(silences_s)


def _side(bearing_deg: float) -> Phrase:
    if not bearing_deg:
        return Phrase("frontal", "front")
    return Phrase("izquierdo", "left") if bearing_deg > 0 else Phrase("derecho", "right")
