"""Word signs' meanings, put together into orders."""

from itertools import permutations

import pytest

from actors.language import vocabulary
from actors.language.parser import parse
from actors.signs.words import glosses
from actors.signs.words.sentence import Sentence
from schemas.message import to_ns

WORDS = vocabulary.load("")


def signed(text, taught=(), gap_s=0.9):
    """Each order that the meanings give, with the seconds from the first sign to it. The hands then rest."""
    meanings = text.split("|")
    sentence, given = Sentence(WORDS, [*meanings, *taught]), []
    due = {round(10 * gap_s * at): meaning for at, meaning in enumerate(meanings)}
    for tenth in range(200):
        now_ns = to_ns(tenth / 10)
        said = sentence.add(due[tenth], now_ns, now_ns) if tenth in due else sentence.wait(now_ns, False)
        if said and said.reading.commands:
            given.append((said.reading.commands, tenth / 10))
    assert not sentence.words
    return given


def order(text):
    commands = parse(text, WORDS).commands
    assert commands
    return commands


@pytest.mark.parametrize(
    ("meanings", "means"),
    [
        ("vaso|cocina|llevar", "lleva el vaso a la cocina"),
        ("el vaso|a la sala|lleva", "lleva el vaso a la sala"),
        ("cup|kitchen|carry", "lleva el vaso a la cocina"),
        ("pelota|buscar", "busca la pelota"),
        ("cocina|ir", "ve a la cocina"),
        ("dos metros|avanzar", "avanza dos metros"),
        ("izquierda|girar", "gira a la izquierda"),
    ],
)
def test_words_give_one_order_in_any_order(meanings, means):
    for each in permutations(meanings.split("|")):
        assert [commands for commands, _ in signed("|".join(each))] == [order(means)], each


@pytest.mark.parametrize(
    ("meanings", "means"),
    [
        ("dos|metros|retroceder", ["retrocede dos metros"]),
        ("avanzar|dos|metros", ["avanza dos metros"]),
        ("sala|vaso|cocina|llevar", ["lleva el vaso de la sala a la cocina"]),
        ("cocina|vaso|traer", ["trae el vaso de la cocina"]),
        ("traer|vaso|cocina", ["trae el vaso", "trae el vaso de la cocina"]),
        ("vaso|vaso|buscar", ["busca el vaso"]),
        ("vaso|gira a la derecha", ["gira a la derecha"]),
        ("izquierda|avanza", ["izquierda", "avanza"]),
        ("avanza|no", ["avanza", "alto"]),
        ("no|avanzar", ["alto"]),
        ("vaso|cocina|alto|llevar", ["alto"]),
        ("vaso|llevar", []),
        ("cocina", []),
    ],
)
def test_sentences(meanings, means):
    assert [commands for commands, _ in signed(meanings)] == [order(each) for each in means]


def test_a_negation_never_lets_an_order_through():
    for meanings in (
        "no|ve a la cocina",
        "no|vaso|cocina|llevar",
        "vaso|no|buscar",
        "no|lleva el vaso a la sala",
    ):
        assert all(commands == order("alto") for commands, _ in signed(meanings))


def test_an_order_waits_only_if_a_taught_word_could_add_to_it():
    assert signed("avanza", taught=["vaso", "cocina", "retrocede un metro"]) == [(order("avanza"), 0)]
    assert signed("avanza", taught=["dos metros"]) == [(order("avanza"), 1.2)]
    assert signed("gira a la derecha", taught=["45 grados"]) == [(order("derecha"), 0)]


def test_words_are_forgotten_after_a_long_pause():
    assert signed("vaso|cocina|llevar", gap_s=2.5)
    assert not signed("vaso|cocina|llevar", gap_s=5)


def test_an_order_is_not_given_long_after_its_sign():
    sentence = Sentence(WORDS, ["avanza", "dos metros"])
    assert not sentence.add("avanza", 0, 0)
    assert not sentence.wait(to_ns(30), raised=False)
    assert not sentence.end()


def test_what_can_be_a_meaning():
    for meaning in ("vaso", "llevar", "metros", "dos", "sí", "robot", "kitchen", "ve a la sala", "alto"):
        assert glosses.is_meaning(meaning, WORDS), meaning
    for meaning in ("", " ", "hola", "perro", "avanza 500 metros", "busca el perro", "el", "..."):
        assert not glosses.is_meaning(meaning, WORDS), meaning
