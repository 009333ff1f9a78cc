import pytest

from actors.console import words
from actors.console.inputs import CAME_LATE, OperatorInputs
from actors.console.protocol import PageEvent
from actors.console.teaching import LESSON_BEGAN
from actors.console.view_state import ViewState
from actors.enrolment import LABELS
from schemas.command import Activity, Command, Order
from schemas.evidence import STOP, ChannelState
from schemas.hardware import Arming
from schemas.media import Frame
from schemas.message import Envelope, to_ns
from schemas.operator import Pressed, Prompt, Taken
from schemas.phrase import Phrase

GONE, REFUSED = Phrase("se fue", "gone"), Phrase("no sirve", "no good")
HALT, FORWARD = Pressed(STOP, GONE), Command("forward")


class Rig:
    def __init__(self):
        self.state, self.sent, self.now_ns = ViewState(), [], 0
        self.inputs = OperatorInputs(self.state, "default", lambda _, message, *__: self.sent.append(message))
        for page in "ab":
            self.inputs.commanders.page_present(page)

    def do(self, what, page="a", ago_s=0, **fields):
        self.now_ns += to_ns(0.1 + ago_s)
        self.inputs.handle_event(page, PageEvent(what, **fields), self.now_ns - to_ns(ago_s), self.now_ns)
        return self.now_ns

    def receive(self, message, incarnation=0, sensed_ns=0):
        for reader in (self.state, self.inputs):
            reader.receive(Envelope("any.port", incarnation, 0, self.now_ns, sensed_ns, ()), message)

    def leave(self, page):
        self.inputs.page_absent(page, GONE, self.now_ns)


@pytest.fixture
def rig():
    return Rig()


@pytest.fixture
def enrolling(rig):
    rig.receive(ChannelState("signs", "idle"))
    rig.do("enrol", name="signs")
    assert rig.sent == [Pressed(STOP, LESSON_BEGAN), Prompt("signs", "A")]
    rig.sent.clear()
    return rig


def test_a_webcam_that_drops_out_does_not_turn_the_letter_asked_for_into_a_command(enrolling):
    enrolling.receive(ChannelState("signs", "lost"))
    enrolling.receive(Taken("A", REFUSED))
    assert not enrolling.sent
    enrolling.receive(ChannelState("signs", "idle"))
    assert enrolling.sent == [Prompt("signs", "A")]


def test_a_restarted_recogniser_is_prompted_again(enrolling):
    for _ in range(2):
        enrolling.receive(ChannelState("signs", "idle"), incarnation=1)
    assert enrolling.sent == [Prompt("signs", "A")]


def test_an_enrolment_outlasts_a_reload_but_not_a_page_that_stays_away(enrolling):
    for page in "ab":
        enrolling.leave(page)
    enrolling.inputs.beat(to_ns(10))
    assert Prompt("signs", "") not in enrolling.sent
    enrolling.inputs.beat(to_ns(60))
    assert Prompt("signs", "") in enrolling.sent


def test_after_a_refused_sign_nothing_is_a_command_until_the_lesson_is_closed(rig):
    rig.receive(ChannelState("signs", "idle"))
    rig.do("word", text="sube")
    rig.receive(Taken("SUBE", REFUSED, final=True))
    assert rig.sent[-1] == Prompt("signs", "SUBE", "sube")
    rig.do("enrol", value="end")
    assert rig.sent[-1] == Prompt("signs", "")


def test_a_voice_s_enrolment_goes_on_where_it_was_left(rig):
    rig.receive(ChannelState("speech", "idle"))
    for word in LABELS["speech"][:3]:
        rig.do("enrol", name="speech")
        assert rig.sent[-1] == Prompt("speech", word)
        rig.receive(Taken(word))
        rig.do("enrol", value="end")


@pytest.mark.parametrize("leaves_first", [False, True])
def test_a_page_that_goes_stops_its_command_though_another_has_typed_since(rig, leaves_first):
    typed_ns = rig.do("say", text="avanza")
    rig.do("say", "b", text="hola")
    rig.leave("b")
    if leaves_first:
        rig.leave("a")
    rig.receive(Order((FORWARD,), ("text",)), sensed_ns=typed_ns)
    assert (HALT in rig.sent) == leaves_first
    rig.leave("a")
    assert rig.sent.count(HALT) == 1


def test_a_page_whose_order_is_over_or_whose_camera_gave_none_stops_nothing(rig):
    rig.inputs.commanders.pass_media("b", Frame(True, memoryview(b"")), 0)
    rig.receive(Order((FORWARD,), ("text",)), sensed_ns=rig.do("say", text="avanza"))
    rig.leave("b")
    rig.receive(Activity(None))
    rig.leave("a")
    assert HALT not in rig.sent


def test_a_page_whose_camera_gave_the_order_stops_it(rig):
    rig.inputs.commanders.pass_media("b", Frame(True, memoryview(b"")), 0)
    rig.receive(Order((FORWARD,), ("signs",)))
    rig.leave("b")
    assert HALT in rig.sent


def test_a_click_that_was_held_up_may_disarm_but_not_arm(rig):
    for value in ("disarmed", "armed"):
        rig.do("arm", ago_s=20, value=value)
    assert (rig.sent, rig.inputs.notices.shown.phrase) == ([Arming(False)], CAME_LATE)


def test_after_a_restart_no_recogniser_is_left_enrolling_or_with_another_profile(rig):
    rig.inputs.resume()
    speech, signs, profile, mark = rig.sent
    assert (speech, signs) == (Prompt("speech", ""), Prompt("signs", ""))
    assert (profile.name, mark.profile, mark.trial) == ("default", "default", "")


@pytest.mark.parametrize(
    ("heard", "shown"),
    [("[Música]", ""), ("(risas) ¡Alto!", "¡Alto!"), ("♪ ♪", ""), ("...", ""), ("sube", "sube")],
)
def test_a_caption_holds_only_what_was_said(heard, shown):
    assert words.spoken(heard) == shown
