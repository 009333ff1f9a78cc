import pytest

from actors.console.board import Board
from actors.console.desk import Desk
from actors.console.gestures import Gesture
from schemas.command import Command, Order
from schemas.evidence import STOP, ChannelState
from schemas.message import Envelope, to_ns
from schemas.operator import Pressed, Prompt, Taken
from schemas.phrase import Phrase


class Rig:
    def __init__(self):
        self.board, self.sent = Board(), []
        self.desk = Desk(self.board, "default", lambda _, message: self.sent.append(message))

    def see(self, message, incarnation=0):
        for reader in (self.board, self.desk):
            reader.see(Envelope("any.port", incarnation, 0, 0, 0, ()), message)


@pytest.fixture
def enrolling():
    rig = Rig()
    rig.see(ChannelState("signs", "idle"))
    rig.desk.act(1, Gesture("enrol", "signs"), 0)
    assert rig.sent == [Pressed(STOP), Prompt("signs", "A")]
    rig.sent.clear()
    return rig


def test_a_webcam_that_drops_out_does_not_turn_the_letter_asked_for_into_a_command(enrolling):
    enrolling.see(ChannelState("signs", "lost"))
    enrolling.see(Taken("A", Phrase("no hay cámara", "no camera")))
    assert not enrolling.sent
    enrolling.see(ChannelState("signs", "idle"))
    assert enrolling.sent == [Prompt("signs", "A")]


def test_a_restarted_recogniser_is_prompted_again(enrolling):
    for _ in range(2):
        enrolling.see(ChannelState("signs", "idle"), incarnation=1)
    assert enrolling.sent == [Prompt("signs", "A")]


@pytest.mark.parametrize("ordered", [False, True])
def test_a_page_that_goes_stops_its_command_though_another_has_typed_since(ordered):
    rig = Rig()
    rig.desk.act(1, Gesture("say", text="avanza"), 0)
    rig.desk.act(2, Gesture("say", text="hola"), 0)
    if ordered:
        rig.see(Order((Command("forward"),), ("text",)))
    rig.desk.leave(1, to_ns(10 if ordered else 1))
    assert Pressed(STOP) in rig.sent


def test_after_a_restart_no_recogniser_is_left_enrolling_or_with_another_profile():
    rig = Rig()
    rig.desk.resume()
    speech, signs, profile, mark = rig.sent
    assert (speech, signs) == (Prompt("speech", ""), Prompt("signs", ""))
    assert (profile.name, mark.profile, mark.trial) == ("default", "default", "")
