"""How the robot says a command back, in Spanish and English, and how it words a refusal."""

from collections.abc import Mapping

from schemas.actions import Action
from schemas.command import Command
from schemas.phrase import Phrase, joined

EXAMPLES = {
    "stop": Phrase("alto", "stop"),
    "forward": Phrase("avanza dos metros", "go forward two meters"),
    "backward": Phrase("retrocede medio metro", "back up half a meter"),
    "left": Phrase("gira 45 grados a la izquierda", "turn left 45 degrees"),
    "right": Phrase("gira 45 grados a la derecha", "turn right 45 degrees"),
    "turn_around": Phrase("da media vuelta", "turn around"),
    "faster": Phrase("más rápido", "faster"),
    "slower": Phrase("más despacio", "slower"),
    "raise": Phrase("sube", "stand up"),
    "lower": Phrase("agáchate", "crouch"),
    "explore": Phrase("explora", "explore"),
    "search": Phrase("busca el vaso en la cocina", "look for the glass in the kitchen"),
    "grab": Phrase("agarra el vaso", "pick up the glass"),
    "release": Phrase("suéltalo", "drop it"),
    "go_to": Phrase("ve a la cocina", "go to the kitchen"),
    "carry": Phrase("lleva el vaso a la cocina", "take the glass to the kitchen"),
    "bring": Phrase("tráeme el vaso", "bring me the glass"),
    "come": Phrase("ven acá", "come here"),
    "return": Phrase("regresa", "go back"),
    "remember": Phrase("aquí es la cocina", "this is the kitchen"),
    "wait": Phrase("espera 3 segundos", "wait 3 seconds"),
    "repeat": Phrase("hazlo otra vez", "do it again"),
    "report": Phrase("¿qué ves?", "what do you see?"),
}
"""A way to say each action."""

_VALUES = {
    "slow": Phrase("despacio", "slowly"),
    "fast": Phrase("rápido", "fast"),
    "sight": Phrase("qué ve", "what it sees"),
    "place": Phrase("dónde está", "where it is"),
    "activity": Phrase("qué hace", "what it is doing"),
    "battery": Phrase("cuánta batería tiene", "its battery"),
    "help": Phrase("qué sabe hacer", "what it can do"),
}
_FORMATS = {
    "distance_m": Phrase("{:g} m", "{:g} m"),
    "angle_deg": Phrase("{:g}°", "{:g}°"),
    "duration_s": Phrase("{:g} s", "{:g} s"),
    "object": Phrase("{}", "{}"),
    "place": Phrase("→ {}", "to {}"),
    "from": Phrase("(en {})", "(in {})"),
}


def say(command: Command, actions: Mapping[str, Action]) -> Phrase:
    """Such as "avanzar 2 m despacio"."""
    parts = [actions[command.action].label if command.action in actions else Phrase(*[command.action] * 2)]
    for slot, value in command.slots().items():
        form = _FORMATS["object" if command.action == "remember" else slot] if slot in _FORMATS else None
        parts.append(Phrase(form.es.format(value), form.en.format(value)) if form else _VALUES[value])
    return joined(parts, " ")


def refusal(understood: Command, problem: Phrase, actions: Mapping[str, Action]) -> Phrase:
    """What was understood, what is wrong with it, and an example of its action."""
    what = say(understood, actions)
    es, en = f"entendí «{what.es}», pero {problem.es}", f"I understood “{what.en}”, but {problem.en}"
    if example := EXAMPLES.get(understood.action):
        return Phrase(f"{es}. Di, por ejemplo, «{example.es}»", f"{en}. Say, for example, “{example.en}”")
    return Phrase(es, en)
