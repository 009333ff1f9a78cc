"""How the page says commands and other messages, in Spanish and English."""

import re
from collections.abc import Sequence
from typing import Any

from markupsafe import Markup

from actors.language import wording
from actors.language.vocabulary import Vocabulary
from schemas.body import Drive
from schemas.command import Activity, Command, Order
from schemas.evidence import NO_COMMAND, TRY_INSTEAD, Evidence, Verdict
from schemas.hands import DELETE, PALM, SEND, Hand
from schemas.media import Audio, Frame, Image, Text
from schemas.message import SECOND_NS, Envelope
from schemas.operator import Mark, Pressed
from schemas.phrase import Phrase, joined
from schemas.sightings import Sighting, Sightings

PATTERNS = {
    "rings": "anillos", "checks": "cuadros", "dots": "puntos", "bars": "barras", "diagonals": "diagonales",
    "zigzags": "zigzag", "bricks": "ladrillos", "triangles": "triángulos", "diamonds": "rombos",
    "blotches": "manchas",
}  # fmt: skip
"""The simulator's, after which the agents that the robot comes knowing are named."""

NAMES = {
    **{pattern: Phrase(spanish, pattern) for pattern, spanish in PATTERNS.items()},
    "speech": Phrase("voz", "voice"),
    "signs": Phrase("señas", "signs"),
    "text": Phrase("texto", "text"),
    "attractive": Phrase("lo atrae", "attracts it"),
    "repulsive": Phrase("lo repele", "repels it"),
    "neutral": Phrase("le da igual", "no effect"),
    "unknown": Phrase("desconocido", "unknown"),
    "unreachable": Phrase("robot sin conexión", "robot unreachable"),
    "disarmed": Phrase("desarmado", "disarmed"),
    "arming": Phrase("armándose", "arming"),
    "armed": Phrase("armado", "armed"),
    "holding": Phrase("detenido por seguridad", "held for safety"),
    "default": Phrase("general", "default"),
    PALM: Phrase("palma", "palm"),
    SEND: Phrase("enviar", "send"),
    DELETE: Phrase("borrar", "delete"),
}

ACTORS = {
    "capture": Phrase("captura", "capture"),
    "speech": Phrase("voz", "speech"),
    "spotter": Phrase("oído de «alto»", "stop spotter"),
    "signs": Phrase("señas", "signs"),
    "fusion": Phrase("fusión", "fusion"),
    "objects": Phrase("objetos", "objects"),
    "perception": Phrase("percepción", "perception"),
    "decision": Phrase("decisión", "decision"),
    "cpg": Phrase("locomoción", "locomotion"),
    "body": Phrase("cuerpo", "body"),
    "console": Phrase("consola", "console"),
}

NOT_UNDERSTOOD = Phrase("no entendí", "I did not understand")
ANNOTATION = re.compile(r"\[[^]]*\]|\([^)]*\)|\*[^*]*\*|♪")  # As a recogniser writes "[Música]".


def both(es: str | Phrase, en: str = "", tag: str = "span") -> Markup:
    """Both languages go into the page, whose style shows one."""
    phrase = es if isinstance(es, Phrase) else Phrase(es, en)
    return Markup('<{2} lang="es">{0}</{2}><{2} lang="en">{1}</{2}>').format(phrase.es, phrase.en, tag)


def name(key: str) -> Phrase:
    """A user's own names stay as they are."""
    return NAMES.get(key) or Phrase(key, key)


def actor(key: str) -> Phrase:
    return ACTORS.get(key) or Phrase(key, key)


def not_answering(key: str) -> Phrase:
    part = actor(key)
    return Phrase(f"«{part.es}» no responde", f"“{part.en}” is not answering")


def ago(elapsed_ns: int) -> Phrase:
    """Coarse, so that a list is not redrawn every second."""
    if (minutes := elapsed_ns // (60 * SECOND_NS)) < 1:
        return Phrase("hace un momento", "just now")
    return Phrase(f"hace {minutes} min", f"{minutes} min ago")


def clock(time_ns: int) -> str:
    """A place on a replay's timeline, as a player gives it."""
    return "{}:{:02}".format(*divmod(time_ns // SECOND_NS, 60))


def spoken(transcript: str) -> str:
    """Only what was said."""
    said = " ".join(ANNOTATION.sub(" ", transcript).split())
    return said if any(map(str.isalnum, said)) else ""


class Wording:
    """What depends on the vocabulary: the actions' labels, and the English names of things."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._actions = vocabulary.actions
        english = next(each for each in vocabulary.in_every_language() if each.language.code == "en")
        entries = (entry for entry in english.entries.values() if entry.role in ("object", "place"))
        self._english = {entry.value: entry.text for entry in entries if entry.rank == 0}
        self._english |= {action: action.replace("_", " ") for action in self._actions}

    def thing(self, key: str) -> Phrase:
        """An object's, a place's or an agent's name."""
        return Phrase(PATTERNS.get(key, key), self._english.get(key, key))

    def note(self, phrase: Phrase) -> Phrase:
        """An actor's words, with the names in them in the page's language. Quoted text stays as it is."""
        return Phrase(
            re.sub(r"«.*?»|\w+", lambda found: self.thing(found[0]).es, phrase.es),
            re.sub(r"“.*?”|\w+", lambda found: self.thing(found[0]).en, phrase.en),
        )

    def commands(self, chain: Sequence[Command]) -> Phrase:
        return self.note(
            joined([wording.say(command, self._actions) for command in chain], ", luego ", ", then ")
        )

    def source(self, verdict: Verdict, typed: str) -> Phrase:
        """How the person gave it, and with what words."""
        parts = []
        for channel in verdict.weights:
            said = typed if channel == "text" else verdict.words.get(channel, "")
            by, quoted = name(channel), name(said) if channel == "signs" else Phrase(said, said)
            if said:
                parts.append(Phrase(f"por {by.es}: «{quoted.es}»", f"by {by.en}: “{quoted.en}”"))
            elif channel == "text":
                parts.append(Phrase("con un botón", "with a button"))
            else:
                parts.append(Phrase(f"por {by.es}", f"by {by.en}"))
        return joined(parts, " y ", " and ")

    def reply(self, verdict: Verdict) -> Phrase:
        """What the robot makes of an attempt. Why one was accepted is left to the student's view."""
        if verdict.outcome == "accepted" and verdict.commands:
            return self.commands(verdict.commands)
        if verdict.outcome == "halted":
            return Phrase(f"se detuvo porque {verdict.reason.es}", f"it stopped because {verdict.reason.en}")
        return NOT_UNDERSTOOD if verdict.reason in (NO_COMMAND, TRY_INSTEAD) else self.note(verdict.reason)

    def sighting(self, seen: Sighting) -> Phrase:
        kind = [] if seen.kind in ("object", "place") else [name(seen.kind)]
        return joined([self.thing(seen.name), *kind] if seen.name else kind, ": ")

    def moment(self, message: Order | Mark) -> Phrase:
        """A tick on a replay's timeline."""
        if isinstance(message, Order):
            return message.cause or self.commands(message.commands)
        if message.trial:
            return Phrase(f"ensayo «{message.trial}»", f"trial “{message.trial}”")
        who = name(message.profile)
        return Phrase(f"sin ensayo; participa «{who.es}»", f"no trial; “{who.en}” takes part")

    def cause(self, envelope: Envelope, message: Any) -> Phrase:
        """A link in the chain of causes behind a movement."""
        match message:
            case Drive(speed_m_s=0, turn_rad_s=0):
                return Phrase("el robot está quieto", "the robot is still")
            case Drive(speed_m_s=0):
                return Phrase("el robot gira", "the robot turns")
            case Drive() if message.speed_m_s > 0:
                return Phrase("el robot avanza", "the robot goes forward")
            case Drive():
                return Phrase("el robot retrocede", "the robot backs up")
            case Activity():
                return self.note(message.note) or Phrase(
                    "no tenía nada pendiente", "it had nothing left to do"
                )
            case Order() if message.cause:
                return message.cause
            case Order():
                what, by = (
                    self.commands(message.commands),
                    joined([*map(name, message.channels)], " y ", " and "),
                )
                return Phrase(
                    f"la orden fue «{what.es}», por {by.es}", f"the order was “{what.en}”, by {by.en}"
                )
            case Evidence(channel="speech"):
                return Phrase(f"oyó «{message.text}»", f"it heard “{message.text}”")
            case Evidence():
                sign = name(message.text)
                return Phrase(f"vio la seña «{sign.es}»", f"it saw the sign “{sign.en}”")
            case Text():
                return Phrase(f"se escribió «{message.text}»", f"“{message.text}” was typed")
            case Pressed() if message.cause:
                return Phrase("la consola lo notó", "the console noticed that")
            case Pressed():
                what = self.commands(message.commands)
                return Phrase(f"se presionó «{what.es}»", f"“{what.en}” was pressed")
            case Sightings():
                what = joined([self.sighting(each) for each in message.seen], "; ")
                return Phrase(f"vio {what.es or 'nada'}", f"it saw {what.en or 'nothing'}")
            case Audio():
                return Phrase("llegó sonido del micrófono", "sound came from the microphone")
            case Frame() | Hand():
                return Phrase("llegó una imagen de quien opera", "a picture of the operator came")
            case Image():
                return Phrase("su cámara tomó una imagen", "its camera took a picture")
        sender = actor(envelope.port.partition(".")[0])
        return Phrase(f"llegó un mensaje de «{sender.es}»", f"a message came from “{sender.en}”")
