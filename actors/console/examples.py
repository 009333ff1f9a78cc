"""Orders that this robot can obey in this world: as examples, and as suggestions after a refusal."""

import difflib

from actors.console.view_state import ViewState
from actors.language import parser, wording
from actors.language.scanner import Scan
from actors.language.text import split
from actors.language.vocabulary import Vocabulary
from schemas.command import Command
from schemas.evidence import Commands, halts
from schemas.names import Names
from schemas.phrase import Phrase
from schemas.robots.kinds import chassis_of
from schemas.world import plain_name

FIRST = ("forward", "left", "explore", "carry", "search", "report", "faster", "raise")
"""The actions whose examples show the most of what it can do."""
WORLD = ("Description", "Scene", "Names", "TaughtThings")  # On these it depends what can be ordered.
SUGGESTIONS = 2
MOST_WORDS = 20  # Of a text that are looked at.
AKIN = 0.6  # How alike an example must be to a text, to go before those that show the most.
MISSPELT = 0.75  # How alike a word must be to one of the vocabulary's, to be taken for it.


class Examples:
    """Every one is parsed before it is offered."""

    def __init__(self, state: ViewState, vocabulary: Vocabulary) -> None:
        self._state, self._vocabulary = state, vocabulary
        self._kept: tuple[list[int], list[Phrase]] = [], []

    def all(self) -> list[Phrase]:
        """The user's own actions and objects first. They are kept, as parsing them would hold up a click."""
        if (versions := [self._state.changes[name] for name in WORLD]) != self._kept[0]:
            self._kept = versions, self._find()
        return self._kept[1]

    def _find(self) -> list[Phrase]:
        words = self._words()
        things = self._state.latest.get("TaughtThings")
        phrases = [action.label for action in words.own_actions.values()]
        phrases += [
            Phrase(f"busca {name}", f"look for {name}") for name in (things.objects if things else ())
        ]
        phrases += [wording.EXAMPLES[action] for action in dict.fromkeys([*FIRST, *wording.EXAMPLES])]
        usable = (phrase for phrase in phrases if self._works(phrase.es))
        return [phrase if self._works(phrase.en) else Phrase(phrase.es, phrase.es) for phrase in usable]

    def instead_of(self, text: str) -> list[Phrase]:
        """The text with its spelling mended, if that is an order; and the examples that are most like it."""
        said = " ".join(split(text)[:MOST_WORDS])

        def likeness(example: Phrase) -> float:
            texts = (" ".join(split(each)) for each in (example.es, example.en))
            return max(AKIN, *(difflib.SequenceMatcher(None, said, each).ratio() for each in texts))

        mended = (_respelled(said, each) for each in self._words().in_every_language())
        works = [Phrase(each, each) for each in mended if each != said and self._works(each)][:1]
        examples = sorted(self.all(), key=likeness, reverse=True)
        others = [each for each in examples if not works or works[0].es not in (each.es, each.en)]
        return [*works, *others][:SUGGESTIONS]

    def can_do(self, action: str) -> bool:
        """Whether the body has what the action needs."""
        robot = self._state.latest.get("Description")
        return not robot or all(map(chassis_of(robot).base.has, self._vocabulary.actions[action].needs))

    def _words(self) -> Vocabulary:
        if (names := self._state.latest.get("Names", Names())) != self._vocabulary.learned:
            self._vocabulary.learn(names)
        return self._vocabulary

    def _works(self, text: str) -> bool:
        commands: Commands = parser.parse(text, self._vocabulary).commands
        return bool(commands) and not halts(commands) and all(map(self._is_possible, commands))

    def _is_possible(self, command: Command) -> bool:
        """In a simulated world, what it names must be there or have been taught."""
        if (scene := self._state.latest.get("Scene")) and command.action != "remember":
            learned = self._vocabulary.learned
            there = [thing.name for thing in (*scene.world.objects, *scene.world.places)]
            named = [name for name in (command.object, command.place, command.from_) if name]
            if {*map(plain_name, named)} - {*map(plain_name, [*there, *learned.objects, *learned.places])}:
                return False
        return self.can_do(command.action)


def _respelled(said: str, vocabulary: Vocabulary) -> str:
    """As the parser spells its words, and with the nearest known word for each that it does not know."""
    examples = (example.said_in(vocabulary.language.code) for example in wording.EXAMPLES.values())
    usual, every = " ".join(examples).split(), vocabulary.completions()

    def nearest(word: str) -> str:
        near = (
            match for known in (usual, every) for match in difflib.get_close_matches(word, known, 1, MISSPELT)
        )
        return next(near, word)

    terms = Scan(said, vocabulary.lexicon).terms
    return " ".join(
        " ".join(map(nearest, each.words.split())) if each.role == "unknown" else each.words for each in terms
    )
