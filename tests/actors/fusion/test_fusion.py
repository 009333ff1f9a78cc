import pytest
from hypothesis import given
from hypothesis import strategies as st

from actors.fusion import weighing
from actors.fusion.actor import Fusion
from actors.fusion.channels import Channels
from actors.language import vocabulary
from actors.language.parser import parse
from graph.testing import Bench
from schemas.actions import ACTIONS
from schemas.command import Activity, Command, CommandStatus
from schemas.evidence import STOP, Candidate, ChannelState, Evidence, describe_all
from schemas.media import Streams, Text
from schemas.message import Envelope, to_ns
from schemas.names import Names
from schemas.operator import Pressed
from schemas.phrase import Phrase

WORDS = vocabulary.load()


def candidates(chances):
    return tuple(Candidate(parse(text, WORDS).commands, chance) for text, chance in chances.items())


class Operator(Bench):
    def __init__(self, **params):
        super().__init__(Fusion(**params))
        self.run(1)

    def give(self, channel, chances, ago_s=0.0, lasted_s=0.5, **more):
        end_s = self.actor.now_s - ago_s
        self.send("evidence", Evidence(channel, to_ns(end_s - lasted_s), candidates(chances), **more), end_s)

    def say(self, text, p=0.95, **more):
        reading = parse(text, WORDS)
        self.give("speech", {text: p} if reading.commands else {}, reading=reading, **more)

    def sign(self, text, p=0.95, **more):
        self.give("signs", {text: p}, **more)

    def state(self, channel, state):
        self.send("states", ChannelState(channel, state))

    @property
    def orders(self):
        return [("+" if order.amends else "") + describe_all(order.commands) for order in self.sent["orders"]]

    @property
    def presence(self):
        return self.sent["presence"][-1]

    @property
    def verdict(self):
        return self.sent["verdicts"][-1]


@pytest.fixture
def operator():
    return Operator()


def test_an_order_keeps_when_it_was_sensed_and_its_cause(operator):
    operator.say("avanza dos metros", ago_s=0.4)
    (envelope,) = operator.envelopes["orders"]
    assert (operator.orders, envelope.sensed_ns) == (["forward 2 m"], to_ns(0.6))
    assert envelope.causes == (("bench.evidence", 0, 0),)
    assert operator.verdict.weights == {"speech": 1}


def test_a_word_and_its_sign_are_one_command_however_late_one_arrives(operator):
    operator.sign("derecha")
    operator.run(5)
    operator.say("derecha", ago_s=4.8)
    assert operator.orders == ["right"]
    assert set(operator.verdict.weights) == {"speech", "signs"}


def test_a_word_and_a_sign_sensed_apart_are_two_commands(operator):
    operator.sign("derecha")
    operator.run(3)
    operator.say("derecha")
    assert operator.orders == ["right", "right"]


@pytest.mark.parametrize(
    ("letter", "words", "order"),
    [
        ("avanza", "dos metros", "forward 2 m"),
        ("avanza", "despacio", "forward slow"),
        ("izquierda", "gira 45 grados", "left 45 deg"),
        ("agarra", "el vaso", "grab vaso"),
    ],
)
def test_channels_complete_each_other(operator, letter, words, order):
    operator.state("speech", "pending")
    operator.sign(letter)
    operator.run(1)
    assert operator.orders == []
    operator.say(words)
    assert operator.orders == [order]


def test_later_evidence_amends(operator):
    operator.sign("avanza")
    operator.run(1.5)
    operator.say("dos metros")
    assert operator.orders == ["forward", "+forward 2 m"]


def test_an_utterance_that_goes_on_amends(operator):
    operator.say("avanza")
    operator.run(1.5)
    operator.say("avanza dos metros", lasted_s=2.0, continues=True)
    assert operator.orders == ["forward", "+forward 2 m"]


def test_it_waits_three_seconds_at_most_and_only_while_the_other_is_pending(operator):
    operator.state("speech", "pending")
    operator.sign("avanza")
    operator.run(2.9)
    assert operator.orders == []
    operator.run(0.2)
    assert operator.orders == ["forward"]
    operator.sign("retrocede")
    operator.state("speech", "idle")
    assert operator.orders == ["forward", "backward"]


def test_talk_does_not_count_against_a_sign(operator):
    operator.state("speech", "pending")
    operator.sign("avanza", 0.8)
    operator.say("qué hora es")
    operator.state("speech", "idle")
    assert operator.orders == ["forward"]


def test_a_doubtful_sign_does_not_undo_a_sure_word(operator):
    operator.sign("izquierda", 0.7)
    operator.say("avanza", 0.85)
    assert operator.orders == ["forward"]


def test_two_doubtful_channels_make_a_sure_command(operator):
    operator.sign("retrocede", 0.5)
    assert (operator.orders, operator.presence.asking) == ([], False)
    operator.say("retrocede", 0.5)
    assert operator.orders == ["backward"]


@pytest.mark.parametrize("words", ["retrocede", "avanza 30 metros", "45 grados"])
def test_a_conflict_moves_nothing_and_asks(operator, words):
    operator.state("speech", "pending")
    operator.sign("avanza")
    operator.say(words)
    assert (operator.orders, operator.presence.asking, operator.verdict.outcome) == ([], True, "in doubt")


def test_a_doubtful_slot_is_asked_about(operator):
    operator.give("speech", {"avanza dos metros": 0.6, "avanza doce metros": 0.38})
    assert [describe_all(choice) for choice in operator.verdict.choices] == ["forward 2 m", "forward 12 m"]


def test_a_question_is_answered_by_any_channel_or_lapses(operator):
    operator.send("text", Text("sube y luego gira 30 grados"))
    operator.run(5)
    operator.sign("izquierda")
    assert (operator.orders, operator.presence.asking) == (["raise, then left 30 deg"], False)
    operator.run(5)
    operator.say("gira 30 grados")
    operator.run(10.1)
    assert not operator.presence.asking
    operator.sign("izquierda")
    assert operator.orders[1:] == ["left"]


def test_a_clicked_choice_answers_only_the_open_question_and_stop_needs_none(operator):
    operator.say("gira 30 grados")
    left, right = operator.verdict.choices
    operator.state("signs", "pending")
    for commands in ((Command("forward"),), left, right, STOP):
        operator.send("pressed", Pressed(commands))
    outcomes = [verdict.outcome for verdict in operator.sent["verdicts"]]
    assert outcomes == ["in doubt", "refused", "accepted", "refused", "accepted"]
    assert (operator.orders, operator.presence.asking) == (["left 30 deg", "stop"], False)


def test_talk_is_told_from_a_refusal_and_its_words_stay_private(operator):
    operator.say("qué hora es")
    for text in ("mi clave es gato", "avanza 30 metros"):
        operator.send("text", Text(text))
    assert [(verdict.outcome, verdict.words) for verdict in operator.sent["verdicts"]] == [
        ("talk", {}),
        ("refused", {}),
        ("refused", {"text": "avanza 30 metros"}),
    ]


def test_a_recogniser_that_loads_is_not_lost_waited_for_or_finished(operator):
    operator.send("streams", Streams("ended", "ended", "ended"))
    operator.state("speech", "loading")
    operator.run(15)
    operator.sign("avanza")
    operator.run(1)
    assert (operator.orders, operator.presence.lost, operator.presence.finished) == (["forward"], (), False)


def test_stop_never_waits_and_beats_what_came_with_it_or_before_it(operator):
    operator.run(5)
    operator.state("speech", "pending")
    operator.sign("alto", 0.55)
    assert operator.orders == ["stop"]
    operator.say("avanza")
    operator.say("retrocede", ago_s=4)
    assert operator.orders == ["stop"]


def test_stop_drops_a_command_that_was_waiting(operator):
    operator.state("speech", "pending")
    operator.sign("avanza")
    operator.run(0.5)
    operator.sign("alto")
    operator.run(4)
    assert operator.orders == ["stop"]


def test_a_stop_heard_twice_is_one_command(operator):
    operator.give("speech", {"alto": 0.9}, early=True)
    operator.run(0.4)
    operator.say("alto", ago_s=0.4)
    assert (operator.orders, len(operator.sent["verdicts"])) == (["stop"], 1)


def test_the_prior_settles_a_close_call_but_makes_no_command():
    for chances, order in (({"baja": 0.76, "avanza": 0.23}, ["raise", "lower"]), ({"baja": 0.76}, ["raise"])):
        operator = Operator()
        operator.say("sube")
        operator.send("activity", Activity(None))
        operator.run(5)
        operator.give("speech", chances)
        assert operator.orders == order
    assert "slower" in weighing.prior(Command("forward"), None, ACTIONS)


def test_attention():
    operator = Operator(attention=True)
    for act in (
        lambda: operator.say("avanza", live=True),
        lambda: operator.say("alto y luego retrocede", live=True),
        lambda: operator.give("signs", {}, attention=True, live=True),
        lambda: operator.say("sube", live=True),
        lambda: operator.run(12),
        lambda: operator.sign("retrocede", live=True),
        lambda: operator.send("text", Text("baja")),
        lambda: operator.say("robot, gira", live=True),
    ):
        act()
        operator.run(3)
    assert operator.orders == ["stop", "raise", "lower", "turn_around"]


def test_a_recogniser_is_lost_when_it_falls_silent_unless_it_is_working_or_done(operator):
    operator.state("speech", "pending")
    operator.state("signs", "idle")
    operator.run(2)
    assert operator.presence.lost == ("signs",)
    operator.state("signs", "ended")
    operator.run(9)
    assert operator.presence.lost == ("speech",)


@pytest.mark.parametrize("state", ["idle", "pending"])
def test_a_recogniser_is_lost_while_it_is_far_behind_though_it_keeps_reporting(operator, state):
    operator.run(20)
    for behind_s, lost in ((2, ()), (6, ("speech",)), (17, ("speech",)), (0, ())):
        operator.send("states", ChannelState("speech", state), operator.actor.now_s - behind_s)
        operator.run(0.5)
        assert operator.presence.lost == lost
    operator.say("alto", ago_s=17)
    assert operator.orders == ["stop"]


def test_finished_comes_only_after_the_last_order(operator):
    operator.state("speech", "pending")
    operator.send("streams", Streams("ended", "ended", "ended"))
    operator.run(1)
    operator.state("speech", "ended")
    operator.say("avanza")
    assert not any(presence.finished for presence in operator.sent["presence"])
    operator.run(0.2)
    assert operator.presence.finished


TEXTS = ["alto", "avanza", "avanza un metro", "retrocede", "derecha", "dos metros", "gira 20 grados", "hola"]
events = st.tuples(
    st.sampled_from(["speech", "signs"]),
    st.sampled_from(TEXTS),
    st.floats(0.05, 1),
    st.floats(0, 3),
    st.floats(0, 1),
)


@given(st.lists(events, max_size=8), st.booleans())
def test_no_movement_follows_a_stop_that_was_sensed_later_and_no_stop_is_lost(sequence, pending):
    operator = Operator()
    operator.run(1)
    for channel, text, p, wait_s, ago_s in sequence:
        operator.run(wait_s)
        operator.state("signs" if channel == "speech" else "speech", "pending" if pending else "idle")
        reading = parse(text, WORDS)
        operator.give(channel, {text: p} if reading.commands else {}, ago_s, reading=reading)
        if text == "alto" and p >= 0.5:
            assert operator.orders[-1] == "stop"
    operator.run(4)
    stopped_ns = 0
    for order, envelope in zip(operator.sent["orders"], operator.envelopes["orders"], strict=True):
        assert order.commands == STOP or envelope.sensed_ns >= stopped_ns
        stopped_ns = max(stopped_ns, envelope.sensed_ns * (order.commands == STOP))
    assert all(
        sum(verdict.weights.values()) == pytest.approx(1, abs=0.01) for verdict in operator.sent["verdicts"]
    )


def test_speech_is_lost_while_its_spotter_is_silent_though_its_recogniser_lives():
    channels = Channels()
    for port, state, at_s in (("spotter.state", "spotting", 0), ("speech.state", "idle", 0.9)):
        channels.report(ChannelState("speech", state), Envelope(port, 0, 0, 0, 0, ()), to_ns(at_s))
    assert (channels.lost(to_ns(0.95)), channels.lost(to_ns(1.2))) == ((), ("speech",))


def test_a_second_channels_stop_is_passed_on_and_overtakes_what_was_said_before_it(operator):
    operator.sign("alto")
    operator.run(1.8)
    operator.send("text", Text("alto"))
    operator.run(0.2)
    operator.say("avanza", ago_s=0.4, lasted_s=0.3)
    assert operator.orders == ["stop", "+stop"]
    assert operator.sent["orders"][-1].channels == ("text",)


def test_a_typed_order_never_waits_for_talk(operator):
    operator.state("speech", "pending")
    operator.send("text", Text("avanza"))
    assert operator.orders == ["forward"]


def test_an_old_order_is_refused_and_an_old_stop_is_not(operator):
    operator.run(60)
    operator.say("avanza", ago_s=48)
    assert (operator.orders, operator.verdict.reason.en) == ([], "it came too late")
    operator.say("alto y luego avanza", ago_s=40)
    assert operator.orders == ["stop"]


@pytest.mark.parametrize(
    ("heard", "orders", "outcomes"),
    [
        ("para enfrente", ["stop"], ["accepted", "refused"]),
        ("alto y luego retrocede", ["stop", "stop, then backward"], ["accepted", "accepted"]),
        ("sube y luego para", ["stop", "raise, then stop"], ["accepted", "accepted"]),
    ],
)
def test_an_utterance_with_a_spotted_stop_moves_only_if_the_stop_is_a_step(operator, heard, orders, outcomes):
    operator.give("speech", {"alto": 0.9}, early=True)
    operator.run(1.2)
    operator.say(heard, ago_s=0.4, lasted_s=1.5)
    assert (operator.orders, [verdict.outcome for verdict in operator.sent["verdicts"]]) == (orders, outcomes)


@pytest.mark.parametrize(
    ("answer", "orders"), [("sí", ["forward 2 m"]), ("yes", ["forward 2 m"]), ("no", [])]
)
def test_yes_or_no_answers_a_question(operator, answer, orders):
    operator.say("avanza dos")
    operator.run(3)
    operator.say(answer)
    assert (operator.orders, operator.presence.asking) == (orders, False)


def test_yes_is_talk_with_no_question_and_picks_none_of_several(operator):
    operator.say("sí")
    assert operator.verdict.outcome == "talk"
    operator.run(3)
    operator.say("lleva el vaso")
    operator.run(3)
    operator.say("sí")
    assert (operator.orders, operator.presence.asking) == ([], True)
    operator.run(3)
    operator.say("a la sala")
    assert operator.orders == ["carry vaso sala"]


def test_the_stop_that_opens_spelling_leaves_a_question_open_and_any_other_closes_it(operator):
    for letter, is_open in (("F", True), ("B", False)):
        operator.say("avanza dos")
        operator.run(3)
        operator.give("signs", {"alto": 0.95}, text=letter)
        assert operator.presence.asking == is_open
        operator.run(3)


def test_a_wait_that_may_not_be_obeyed_is_still_a_stop():
    operator = Operator(attention=True)
    operator.say("espera tres segundos y avanza", live=True)
    assert operator.orders == ["stop"]


def test_taught_and_remembered_names_are_used_at_once_and_passed_on(operator):
    for text in ("tráeme la taza", "ve al baño"):
        operator.send("text", Text(text))
    assert operator.orders == []
    operator.send("names", Names(objects=("taza",)))
    for text in ("aquí es el baño", "bring me the mug from the bathroom"):
        operator.run(3)
        operator.send("text", Text(text))
    assert operator.orders == ["remember baño", "bring taza from baño"]
    assert operator.sent["names"][-1] == Names(("taza",), ("baño",))


def test_the_terminal_gives_reasons_in_the_operators_language():
    operator = Operator(language="en")
    operator.send("text", Text("avanza 30 metros"))
    assert "20 m at most" in operator.verdict.describe()
    answer = Phrase("veo: vaso", "I see: vaso")
    operator.send("outcomes", CommandStatus(0, Command("report", topic="sight"), "done", answer))
    assert operator.verdict.describe() == "answered: I see: vaso"
