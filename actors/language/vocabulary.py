"""The words, letters, actions, objects and places that speech, signs and typed text share."""

import copy
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple, get_args

from actors.language import terms, vocabulary_file
from actors.language.en.idioms import ENGLISH
from actors.language.es.idioms import SPANISH
from actors.language.language import Language
from actors.language.lexicon import Lexicon
from actors.language.text import split
from actors.language.vocabulary_file import BUNDLED, OwnAction, SmallWord, Verb, VocabularyFile, letter_of
from schemas import documents, things
from schemas.actions import ACTIONS, Action
from schemas.command import Command
from schemas.documents import Node
from schemas.errors import suggest
from schemas.names import Names
from schemas.phrase import LanguageCode, Phrase

LANGUAGES = {language.code: language for language in (SPANISH, ENGLISH)}
"""The bundled vocabulary and users' files are in the first. Each other one has a `vocabulary.yaml` too."""

RARE = 5  # The rank of a word that is seldom said.
ALPHABET = "ABCDEFGHIJKLMNÑOPQRSTUVWXYZ"
ENROLMENT_WORDS = (
    "alto", "detente", "avanza", "retrocede", "izquierda", "derecha", "gira", "sube", "baja", "busca",
    "empieza",
)  # fmt: skip
"""What guided enrolment asks a speaker to say. Twice each is enough."""


_BUNDLED_FOLDERS = (BUNDLED.parent, things.BUNDLED.parent)
_ROLES = {*get_args(Verb), *get_args(SmallWord), *terms.OTHER_ROLES}
_THINGS = ("object", "place")


class Entry(NamedTuple):
    """What a word or phrase means."""

    role: str
    """An action, a kind of verb or small word, "speed", "topic", "object", "place" or "room"."""
    value: str
    """Which speed, topic, object or place."""
    text: str
    """As the file spells it."""
    rank: int
    """Its place in its list, from 0 for the usual name."""


class Vocabulary:
    """A vocabulary file, checked. `node` is its content, for the line that an error names."""

    def __init__(self, node: Node) -> None:
        file: VocabularyFile = documents.convert(node, VocabularyFile, "the vocabulary")
        self.node, self.language = node, SPANISH
        self.own_actions = {
            name: self._declared(name, entry)
            for name, entry in file.actions.items()
            if name not in ACTIONS or isinstance(entry, OwnAction)
        }
        """Those that the user declares, each of which an actor carries out."""
        self.actions = ACTIONS | self.own_actions
        if not file.actions.get("stop"):
            raise node.at("actions", "stop").key_error('"actions" needs at least one word for "stop".')
        self._read_letters(file)
        self.entries: dict[tuple[str, ...], Entry] = {}
        self._sources: dict[tuple[str, ...], Node] = {}
        for entry, section in _listed(file):
            self._add(entry, node.at(section, entry.value or entry.role))
        self.added: list[str] = []
        """The entries that the bundled file lacks."""
        self.urgent = [" ".join(phrase) for phrase in map(split, file.words.get("urgent", [])) if phrase]
        self._file, self._of_file = file, self.entries
        self._translations = [self]
        self._lexicons: dict[str, tuple[Names, Lexicon]] = {}  # By language. Its copies share them.
        self.learn(Names())

    @property
    def lexicon(self) -> Lexicon:
        """Made at first use, and again once other names have been learned."""
        learned, lexicon = self._lexicons.get(self.language.code, (None, None))
        if not lexicon or learned != self.learned:
            self._lexicons[self.language.code] = self.learned, (lexicon := Lexicon(self))
        return lexicon

    def in_every_language(self) -> list["Vocabulary"]:
        """This vocabulary, and then its translations."""
        return sorted(self._translations, key=lambda each: each is not self)

    def learn(self, names: Names) -> None:
        """Makes these the names that it knows beyond its file's, in every language. One that is `reserved` is
        left out."""
        usable = [[name for name in new if not self.reserved(name)] for new in (names.objects, names.places)]
        for each in self._translations:
            each._take_names(Names(*map(tuple, usable)))

    def reserved(self, name: str) -> bool:
        """Whether `name` cannot name a thing, because it has no word or is a word of command."""
        entries = (each._of_file.get(split(name)) for each in self._translations)
        is_command = any(entry and entry.role not in _THINGS for entry in entries)
        stops = (each.language.holds_stop(name, each) for each in self._translations)
        return not split(name) or is_command or any(stops)

    def _take_names(self, learned: Names) -> None:
        self.learned = learned
        """The names of the last `learn`."""
        self.objects = list(dict.fromkeys([*self._file.objects, *learned.objects]))
        self.places = list(dict.fromkeys([*self._file.places, *learned.places]))
        self.entries = dict(self._of_file)
        self.rooms: dict[tuple[str, ...], Entry] = {}
        """Kinds of room that are no known place, but may become one: "aquí es el baño"."""
        for role, known, new in (
            ("object", self.objects, learned.objects),
            ("place", self.places, learned.places),
        ):
            by_words = {split(name): name for name in known}
            for usual, texts in _common_things(self.language.folder)[f"{role}s"].items():
                name = by_words.get(split(usual))
                for rank, text in enumerate(texts):
                    if name and split(text) not in self._of_file:
                        self.entries[split(text)] = Entry(role, name, text, rank)
                    elif not name and role == "place":
                        self.rooms[split(text)] = Entry("room", usual, text, rank)
            self.entries |= {split(name): Entry(role, name, name.replace("_", " "), 0) for name in new}

    def _translate(self, language: Language) -> None:
        """Adds a translation: the language's words for what this one has words for, and the user's own."""
        other = copy.copy(self)
        file = documents.load(language.folder / "vocabulary.yaml", VocabularyFile)
        removed = _roles(_bundled_file()) - _roles(self._file)
        other.language = language
        other._of_file = {split(entry.text): entry for entry, _ in _listed(file) if entry.role not in removed}
        for phrase, entry in self._of_file.items():
            if entry.text in self.added or entry.role in _THINGS:
                # A thing's name is also understood, but is not what this language usually calls it.
                other._of_file[phrase] = entry._replace(rank=entry.rank if entry.text in self.added else RARE)
        self._translations.append(other)

    def command(self, letter: str) -> Command | None:
        """What a held letter, in upper case, commands."""
        return Command(self.letters[letter]) if letter in self.letters else None

    def completions(self) -> tuple[str, ...]:
        """Every word, numbers too, as `split` spells it. The usual names come first."""
        usual = [entry.text for entry in self.entries.values() if entry.rank == 0]
        texts = [*usual, *self.language.number_words, *(entry.text for entry in self.entries.values())]
        return tuple(dict.fromkeys(word for text in texts for word in split(text)))

    def _declared(self, name: str, entry: list[str] | OwnAction) -> Action:
        where = self.node.at("actions", name)
        if not isinstance(entry, OwnAction):
            own = f'An action of your own is written "{name}: {{words: […]}}".'
            raise where.key_error(f'there is no action "{name}". {suggest(name, ACTIONS)} {own}')
        if name in ACTIONS:
            raise where.key_error(f'"{name}" is built in, so it takes only a list of words.')
        if name in _ROLES or not re.fullmatch(r"\w{1,40}", name):
            rule = f'use up to 40 letters, digits and "_", and none of: {", ".join(sorted(_ROLES))}'
            raise where.key_error(f'an action cannot be named "{name}": {rule}.')
        if not entry.words:
            raise where.key_error(f'"{name}" needs at least one word.')
        label = Phrase(entry.label.es or entry.words[0], entry.label.en or name.replace("_", " "))
        return Action(label, "", entry.slots, entry.needs, "roaming", open_ended=entry.open_ended)

    def _add(self, entry: Entry, where: Node) -> None:
        if not (phrase := split(entry.text)):
            raise where.error(f'"{entry.text}", under "{entry.value or entry.role}", holds no word.')
        first = self.entries.setdefault(phrase, entry)
        first_where = self._sources.setdefault(phrase, where)
        # A stop word may also be a small word, as "para" is: the parser tells them apart.
        if first[:2] != entry[:2] and (first.role, entry.role) != ("stop", "toward"):
            both = f'"{first.value or first.role}" and "{entry.value or entry.role}"'
            blamed = first_where if where.folder in _BUNDLED_FOLDERS else where
            raise blamed.error(f'"{entry.text}" is under both {both}. Keep one.')

    def _read_letters(self, file: VocabularyFile) -> None:
        given = [(text, self.node.at("letters", text)) for text in file.letters]
        given += [(getattr(file, key), self.node.at(key)) for key in vocabulary_file.SPECIAL_LETTERS]
        letters = [letter_of(text) for text, _ in given]
        for letter, (_, where) in zip(letters, given, strict=True):
            if len(letter) != 1 or letter not in ALPHABET:
                raise where.key_error(f'"{letter}" is not a letter. Choose from: {ALPHABET}.')
            if letters.count(letter) > 1:
                raise where.key_error(f'the letter "{letter}" has two meanings. Keep one.')
        for (letter, where), action in zip(given, file.letters.values(), strict=False):
            if action not in self.actions:
                raise where.error(f'"{letter}" cannot be "{action}". {suggest(action, self.actions)}')
            if action in ACTIONS and "place" in ACTIONS[action].slots:
                raise where.error(f'the letter "{letter}" cannot mean "{action}", which needs a place.')
        *held, self.attention_letter, self.spelling_letter = letters
        self.letters = dict(zip(held, file.letters.values(), strict=True))


def _listed(file: VocabularyFile) -> Iterator[tuple[Entry, str]]:
    """Each entry, with its section of the file."""
    actions = {name: own.words if isinstance(own, OwnAction) else own for name, own in file.actions.items()}
    lists: list[tuple[str, str, str, list[str]]] = [
        *(("actions", name, "", texts) for name, texts in actions.items()),
        *(("verbs", name, "", texts) for name, texts in file.verbs.items()),
        *(("speeds", "speed", name, texts) for name, texts in file.speeds.items()),
        *(("topics", "topic", name, texts) for name, texts in file.topics.items()),
        *(("words", name, "", texts) for name, texts in file.words.items() if name != "urgent"),
        *(("objects", "object", name, [name, *thing.words]) for name, thing in file.objects.items()),
        *(("places", "place", name, [name, *thing.words]) for name, thing in file.places.items()),
    ]
    for section, role, value, texts in lists:
        for rank, text in enumerate(texts):
            yield Entry(role, value, text, rank), section


def _roles(file: VocabularyFile) -> set[str]:
    return {entry.role for entry, section in _listed(file) if section in ("actions", "verbs")}


@cache
def _bundled_file() -> VocabularyFile:
    return documents.convert(vocabulary_file.read(BUNDLED), VocabularyFile, "the vocabulary")


@cache
def _common_things(folder: Path) -> dict[str, dict[str, list[str]]]:
    return documents.load(folder / "things.yaml", dict[str, dict[str, list[str]]])


def load(path: str = "", language: LanguageCode = "es") -> Vocabulary:
    """The vocabulary in the file at `path`, or the bundled one, in `language`."""
    translations = [copy.copy(each) for each in (_read(path) if path else _bundled()).in_every_language()]
    for each in translations:
        each._translations = translations
    return next(each for each in translations if each.language.code == language)


@cache
def _bundled() -> Vocabulary:
    return _read("")


def _read(path: str) -> Vocabulary:
    words = Vocabulary(vocabulary_file.read(Path(path or BUNDLED)))
    if path:
        bundled = {split(entry.text) for entry, _ in _listed(_bundled_file())}
        # Whoever adds a word means to say it, wherever it stands in its list.
        added = {p: entry._replace(rank=0) for p, entry in words._of_file.items() if p not in bundled}
        words._of_file |= added
        words.added = [entry.text for entry in added.values()]
    for other in list(LANGUAGES.values())[1:]:
        words._translate(other)
    words.learn(Names())
    return words
