"""The one parser: text to commands, for speech, spelled signs and typing.

`scanner.py` cuts the text into terms, `phrases.py` joins them, `chains.py` finds the steps, `meaning.py`
reads each, and `mood.py` says whether all that was put as an order. Every word must find a place in a
command, which keeps ordinary talk from moving the robot. A stop needs no such thing: each language finds one
in any text, and it wins over whatever else was said.
"""

from msgspec.structs import replace

from actors.language import chains, explanations, mood, phrases, wording
from actors.language.chains import Step
from actors.language.language import Language
from actors.language.meaning import understand
from actors.language.phrases import Utterance
from actors.language.scanner import Scan
from actors.language.terms import GOING, LINKS, Term
from actors.language.text import split
from actors.language.vocabulary import Vocabulary
from schemas.command import Command
from schemas.evidence import NO_COMMAND, WHICH, Commands, Reading, Slots, halts
from schemas.phrase import Phrase

MAX_CHARACTERS = 1000  # A chain of ten long commands has about 600.

STOP = Reading((Command("stop"),))
TALK = Reading(reason=NO_COMMAND)

_TOO_LONG = Phrase(
    f"el texto pasa del límite de {MAX_CHARACTERS} caracteres",
    f"the text is over the limit of {MAX_CHARACTERS} characters",
)
_NO_VERB = Phrase("falta el verbo", "the verb is missing")


def parse(text: str, vocabulary: Vocabulary) -> Reading:
    """What a typed or spelled text commands, asks about or is refused for, in any language."""
    return _parse(text, vocabulary, vocabulary.in_every_language())


def parse_heard(text: str, vocabulary: Vocabulary) -> Reading:
    """As `parse`, but only a stop may be in another language: a Spanish "come" is no English order."""
    reading = _parse(text, vocabulary, [vocabulary])
    is_doubtful = (
        reading.commands and not halts(reading.commands) and _may_be_misheard(text, reading, vocabulary)
    )
    return TALK if is_doubtful else reading


def commands_of(text: str, vocabulary: Vocabulary) -> Commands:
    """What the vocabulary's own words command in `text`, with no search for a stop amid other talk."""
    return _read(Scan(text, vocabulary.lexicon), vocabulary).commands


def holds_stop(text: str, vocabulary: Vocabulary) -> bool:
    """Whether some sentence or clause of `text`, in any language, plausibly tells the robot to stop."""
    return any(each.language.holds_stop(text, each) for each in vocabulary.in_every_language())


def negates(text: str, language: Language) -> bool:
    """Whether it begins with a word such as "no", which a recogniser must never smooth away."""
    return any(word in language.negations for word in split(text)[:1])


def begins_with_link(text: str, vocabulary: Vocabulary) -> bool:
    """Whether it begins as a later step of a chain does, with "y", "después" or the like."""
    return any(term.role == "then" for term in Scan(text, vocabulary.lexicon).terms[:1])


def _may_be_misheard(text: str, reading: Reading, vocabulary: Vocabulary) -> bool:
    """Whether a transcript reads as an order only by a slip that recognisers often make."""
    terms, first = Scan(text, vocabulary.lexicon).terms, reading.commands[0]
    is_bare = not any(command.slots() for command in reading.commands)
    if is_bare and len(reading.commands) > 1 and all(term.mark for term in terms[:-1]):
        return True  # Whisper copies lists such as "sube, baja, busca" from its prompt.
    # It also drops the accent of "tomé un vaso", so such an errand needs a "por favor" or the robot's name.
    verb = next((term for term in terms if term.verb), None)
    may_be_past = verb is not None and vocabulary.language.sounds_past(verb.words.split()[0])
    is_addressed = any(term.role in ("please", "name") for term in terms)
    return may_be_past and bool(first.object or first.place) and not is_addressed


def _parse(text: str, vocabulary: Vocabulary, languages: list[Vocabulary]) -> Reading:
    if len(text) > MAX_CHARACTERS:
        return STOP if holds_stop(text, vocabulary) else Reading(reason=_TOO_LONG)
    tried = []
    for words in languages:
        scan = Scan(text, words.lexicon)
        tried.append((reading := _read(scan, words), scan))
        if reading.meant or reading.attention or reading.answer is not None:
            break
    else:
        reading, scan = min(tried, key=lambda each: sum(term.role == "unknown" for term in each[1].terms))
    actions = {command.action for command in reading.commands}
    if "wait" in actions:  # Its "espera" is accounted for, and any other stop still counts.
        text = " ".join("x" if term.role == "stop" else term.words + term.mark for term in scan.terms)
    if "stop" not in actions and holds_stop(text, vocabulary):
        return replace(STOP, attention=any(term.role == "name" for term in scan.terms))
    return reading


def _read(scan: Scan, vocabulary: Vocabulary) -> Reading:
    utterance = phrases.join(scan.spelled_terms(), vocabulary.language)
    if scan.kind in ("yes", "no") and not utterance.is_question:
        return replace(TALK, answer=scan.kind == "yes")
    if not utterance.terms:
        return Reading(attention=True) if utterance.calls else TALK
    reading = _either_way(utterance, vocabulary) or _chain(utterance, vocabulary)
    if not reading:
        return Reading(reason=explanations.explain(utterance.terms, vocabulary))
    if scan.kind == "idiom" and reading.commands != STOP.commands:
        return _not_an_order(reading, vocabulary)
    return replace(reading, attention=utterance.calls) if reading.meant else reading


def _not_an_order(reading: Reading, vocabulary: Vocabulary) -> Reading:
    if not reading.commands:
        return TALK
    return Reading(reason=wording.refusal(reading.commands[0], explanations.NOT_AN_ORDER, vocabulary.actions))


def _either_way(utterance: Utterance, vocabulary: Vocabulary) -> Reading | None:
    """With no comma after its "no", "a la derecha no a la izquierda" means either, so it is asked about."""
    terms = utterance.terms
    at = next((at for at in range(1, len(terms) - 1) if terms[at].role == "no"), None)
    if at is None or terms[at + 1].verb:
        return None
    readings = [
        _chain(utterance._replace(terms=[*terms[:at], Term(role, ""), *terms[at + 1 :]]), vocabulary)
        for role in ("contrast", "correction")
    ]
    choices = tuple(reading.commands for reading in readings if reading and reading.commands)
    return Reading(choices=choices, reason=WHICH) if len(set(choices)) == 2 else None


def _chain(utterance: Utterance, vocabulary: Vocabulary) -> Reading | None:
    """None for talk."""
    terms = utterance.terms
    steps = chains.steps_of(terms, vocabulary) or []
    stops = [chains.stop_in(step, vocabulary) if "stop" in step.roles else None for step in steps]
    if "interruption" in stops and "" not in stops:
        return STOP
    unless_stopped = STOP if stops[:1] == ["step"] and chains.is_called(steps[0]) else None
    order = chains.in_running_order(steps, vocabulary)
    if not order or "" in stops or terms[-1].role in LINKS:  # Half a chain is not what was meant.
        return unless_stopped
    if [term.role for term in terms] == ["place"]:
        return _lone_place(utterance, vocabulary)
    readings = _understand_each(steps, vocabulary)
    if faulty := [each for each in readings if not each or not (each.commands or each.choices)]:
        is_told = len(steps) == 1 or all(each and each.refused for each in faulty)
        return unless_stopped or (faulty[0] if is_told else None)
    meant = [each for each in readings if each]
    if _has_stray_verb(steps, meant):
        return unless_stopped
    if not mood.is_order(steps, (meant[0].commands or meant[0].choices[0])[0], utterance):
        return _not_an_order(meant[0], vocabulary)
    if len(meant) == 1:
        return meant[0]
    _merge_fetches(steps, meant)
    whole = _joined([meant[at] for at in order])
    return whole if whole and whole.commands else unless_stopped or whole


def _has_stray_verb(steps: list[Step], readings: list[Reading]) -> bool:
    """Whether a grab or search of nothing runs straight into another step: "toma, avanza"."""
    return any(
        reading.commands in ((Command("grab"),), (Command("search"),)) and not following.link
        for reading, following in zip(readings, steps[1:], strict=False)
    )


def _lone_place(utterance: Utterance, vocabulary: Vocabulary) -> Reading | None:
    """ "A la cocina" answers a question. With "por favor" or the robot's name it is an order."""
    place = utterance.terms[0]
    if utterance.is_question or place.preposition not in ("toward", ""):
        return None
    command = Command("go_to", place=place.value)
    if place.preposition and (utterance.is_polite or utterance.calls):
        return Reading((command,))
    return Reading(
        slots=Slots(place=place.value), reason=wording.refusal(command, _NO_VERB, vocabulary.actions)
    )


def _understand_each(steps: list[Step], vocabulary: Vocabulary) -> list[Reading | None]:
    readings: list[Reading | None] = []
    held: tuple[str, ...] = ()
    for step in steps:
        readings.append(STOP if "stop" in step.roles else understand(step.terms, vocabulary, held))
        held = next(((term.value, *term.others) for term in step.terms if term.role == "object"), held)
    return readings


def _merge_fetches(steps: list[Step], readings: list[Reading]) -> None:
    """ "Ve por el vaso" brings it, unless the next step says what to do with it: "…y llévalo a la sala"."""
    for at, step in enumerate(steps[:-1]):
        fetched, following = readings[at].commands, readings[at + 1].commands
        is_fetch = step.roles & {*GOING, "fetch"} and {command.action for command in fetched} == {"bring"}
        is_continued = [each.object for each in fetched] == [each.object for each in following]
        if not is_continued or not following or following[0].action not in ("bring", "carry"):
            continue
        is_too_many = len(fetched) > 1 and (
            is_fetch or fetched[0].action == "grab"
        )  # It holds one at a time.
        if is_too_many or (is_fetch and following[0].action == "bring"):
            merged = (
                replace(then, from_=then.from_ or first.from_)
                for first, then in zip(fetched, following, strict=True)
            )
            readings[at : at + 2] = Reading(), Reading(tuple(merged))
        elif is_fetch:
            readings[at] = Reading((replace(fetched[0], action="grab"),))


def _joined(readings: list[Reading]) -> Reading | None:
    """One step may be in doubt, and then each choice is the whole chain."""
    doubts = [at for at, reading in enumerate(readings) if reading.choices]
    # Only a lone "sigue" resumes: "gira y sigue" walks on.
    commands = [tuple(replace(each, resumes=False) for each in reading.commands) for reading in readings]
    if not doubts:
        return Reading(sum(commands, ()))
    at = doubts[0]
    before, after = sum(commands[:at], ()), sum(commands[at:], ())
    choices = tuple(before + choice + after for choice in readings[at].choices)
    return Reading(choices=choices, reason=readings[at].reason) if len(doubts) == 1 else None
