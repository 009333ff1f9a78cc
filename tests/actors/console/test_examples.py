import pytest

from actors.console.examples import Examples
from actors.console.view_state import ViewState
from actors.language import parser, vocabulary
from schemas.message import Envelope
from schemas.robots.files import load_description
from schemas.world import Scene, World


def examples_with(*messages):
    state = ViewState()
    for message in messages:
        state.receive(Envelope("any.port", 0, 0, 0, 0, ()), message)
    return Examples(state, vocabulary.load())


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("abansa un metr y lego abansa", "avanza un metro y luego avanza"),
        ("gira a la isquierd", "gira a la izquierda"),
        ("go forwrd two meters", "go forward two meters"),
        ("trae el perro", "tráeme el vaso"),
        ("hola", "avanza dos metros"),
    ],
)
def test_a_refusal_suggests_what_would_work(typed, first):
    assert examples_with().instead_of(typed)[0].es == first


def test_examples_suit_the_robot_and_its_world():
    def actions(*messages):
        texts = [text for each in examples_with(*messages).all() for text in (each.es, each.en)]
        return {parser.parse(text, vocabulary.load()).commands[0].action for text in texts}

    assert actions() - actions(load_description("car")) == {"raise", "lower"}
    assert actions() - actions(Scene(World(1), (), (), {}, {})) == {
        "search",
        "grab",
        "carry",
        "bring",
        "go_to",
    }


@pytest.mark.parametrize("language", ["es", "en"])
def test_the_chart_s_own_words_are_orders(language):
    words = vocabulary.load()
    for action in words.letters.values():
        (command,) = parser.parse(words.actions[action].label.said_in(language), words).commands
        assert command.action == action
