"""Makes a text for the parser from the meanings of word signs, which come in any order and with no links."""

from collections.abc import Iterator, Sequence
from itertools import islice, permutations

from actors.language.parser import parse
from actors.language.scanner import Scan
from actors.language.terms import GOING, HANDLING, LINKS, SIDES, TURNING, WAYS
from actors.language.text import split
from actors.language.vocabulary import Vocabulary
from schemas.evidence import Reading

SMALL_WORDS = (
    ("a", "de", "y"),
    ("to", "from", "and"),
)  # What speech puts between the words, and signing does not.
MOST_ORDERS = 24  # Of the words that are no thing or place: every order of four.
AMOUNTS = {"distance_m", "angle_deg", "duration_s"}
CONTENT = {*GOING, *TURNING, *HANDLING, "object", "place", "amount", "speed", "vague", "name"}
"""With the actions, the roles of the words that are worth a sign."""


def roles(meaning: str, vocabulary: Vocabulary) -> set[str]:
    """The parser's roles for its words, in the first language that knows them all. Empty if none does."""
    for words in vocabulary.in_every_language():
        found = {term.role for term in Scan(meaning, words.lexicon).terms}
        if "unknown" in found and set(split(meaning)) <= set(words.language.amount_words):
            return {"amount"}  # The parser knows a unit only after a number.
        if found and "unknown" not in found:
            return found
    return set()


def is_meaning(meaning: str, vocabulary: Vocabulary) -> bool:
    """Whether it is an order, a word of one, an answer or the robot's name."""
    reading = parse(meaning, vocabulary)
    found = roles(meaning, vocabulary)
    is_word = bool(found & {*CONTENT, *vocabulary.actions}) and not (found & LINKS or reading.refused)
    return bool(reading.commands) or reading.answer is not None or is_word


def read(meanings: Sequence[str], vocabulary: Vocabulary) -> tuple[str, Reading]:
    """The first wording that commands; or else the first that is part of a command; or else the plainest."""
    tried = []
    for text in _wordings(meanings, vocabulary):
        tried.append((text, reading := parse(text, vocabulary)))
        if reading.commands:
            return text, reading
    return next((each for each in tried if each[1].meant), tried[0])


def lacking(meanings: Sequence[str], reading: Reading, vocabulary: Vocabulary) -> set[str]:
    """The roles of further words that would change where this order takes the robot."""
    command = reading.commands[-1]
    empty = set(vocabulary.actions[command.action].slots) - set(command.slots())
    wanted = {"object", "place"} & empty
    if empty & AMOUNTS and not AMOUNTS & set(command.slots()):
        wanted.add("amount")
    said = set().union(*(roles(meaning, vocabulary) for meaning in meanings))
    if said & TURNING and not said & WAYS:
        wanted |= WAYS
    return wanted


def restates(meaning: str, reading: Reading, vocabulary: Vocabulary) -> bool:
    """Whether it is only the verb of a turn that was obeyed at once, as in IZQUIERDA GIRAR."""
    return reading.commands[-1].action in SIDES and roles(meaning, vocabulary) <= TURNING


def _wordings(meanings: Sequence[str], vocabulary: Vocabulary) -> Iterator[str]:
    """A negation, the other words in each order, the things, and the places: of two, from the first."""
    kinds = {meaning: roles(meaning, vocabulary) - {"article"} for meaning in meanings}
    negations, things, places = (
        [m for m in kinds if kinds[m] == {role}] for role in ("no", "object", "place")
    )
    others = [meaning for meaning in meanings if meaning not in (*negations, *things, *places)]
    for order in islice(permutations(others), MOST_ORDERS):
        for toward, source, conjunction in SMALL_WORDS:
            head = " ".join([*negations, *order, f" {conjunction} ".join(things)]).strip()
            yield " ".join([head, *places]).strip()
            if len(places) == 1:
                is_whole = things and parse(head, vocabulary).commands  # TRAER VASO needs no destination.
                yield f"{head} {source if is_whole else toward} {places[0]}"
            elif len(places) == 2:
                yield f"{head} {source} {places[0]} {toward} {places[1]}"
