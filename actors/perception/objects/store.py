"""What has been taught, as it is kept between runs."""

import unicodedata

import msgspec
from msgspec.structs import replace

from actors.language import vocabulary
from graph.storage import learned
from schemas.names import OBJECTS_KEY
from schemas.objects import StoredObject, TaughtThings, ThingLesson
from schemas.phrase import Phrase
from schemas.sightings import OPERATOR
from schemas.world import plain_name

MAX_NAME = 40  # Characters.
MAX_OBJECTS = 100
BAD_NAME = Phrase(
    f"un nombre tiene de 1 a {MAX_NAME} letras, cifras o espacios",
    f"a name has 1 to {MAX_NAME} letters, digits or spaces",
)
TOO_MANY = Phrase(
    f"ya conoce {MAX_OBJECTS} objetos: olvida alguno", f"it knows {MAX_OBJECTS} objects already: forget one"
)


def decode(stored: bytes | None) -> TaughtThings:
    try:
        return msgspec.msgpack.decode(stored, type=TaughtThings) if stored else TaughtThings(1)
    except msgspec.DecodeError as error:
        raise learned.DamagedError(learned.path(OBJECTS_KEY), error) from None


def load() -> TaughtThings:
    return decode(learned.load(OBJECTS_KEY))


def after(taught: TaughtThings, lesson: ThingLesson) -> TaughtThings:
    gone = lesson.name, lesson.replaces
    looks = [look for look in taught.looks if look.name not in gone] + ([lesson.look] if lesson.look else [])
    places = [name for name in taught.places if name not in gone]
    if lesson.kind == "place":
        places.append(lesson.name)
    return replace(
        taught, objects=tuple(look.name for look in looks), places=tuple(places), looks=tuple(looks)
    )


def updated(stored: bytes | None, lesson: ThingLesson) -> bytes:
    return msgspec.msgpack.encode(after(decode(stored), lesson))


def look_of(taught: TaughtThings, name: str) -> StoredObject | None:
    return next((look for look in taught.looks if look.name == name), None)


def spelled(name: str, taught: TaughtThings, words: vocabulary.Vocabulary) -> str:
    """As it is known already, whatever its capitals and accents; or else in small letters."""
    tidy = " ".join(unicodedata.normalize("NFC", name).lower().split())
    known = (*taught.objects, *taught.places, *words.objects, *words.places)
    return next((each for each in known if plain_name(each) == plain_name(tidy)), tidy)


def objection(name: str, kind: str, taught: TaughtThings, words: vocabulary.Vocabulary) -> Phrase | None:
    """Why `name` cannot be that of an "object" or a "place", if it cannot."""
    if len(name) > MAX_NAME or not name.replace(" ", "").replace("-", "").replace("_", "").isalnum():
        return BAD_NAME
    if words.reserved(name):
        return Phrase(
            f'"{name}" ya significa algo en una orden', f'"{name}" already means something in an order'
        )
    if kind == "object" and name in (OPERATOR, *taught.places, *words.places):
        return Phrase(f'"{name}" es un lugar', f'"{name}" is a place')
    if kind == "place" and name in (*taught.objects, *words.objects):
        return Phrase(f'"{name}" es un objeto', f'"{name}" is an object')
    return (
        TOO_MANY
        if kind == "object" and name not in taught.objects and len(taught.objects) >= MAX_OBJECTS
        else None
    )
