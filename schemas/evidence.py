"""What the recognisers tell fusion."""

from typing import Literal

import msgspec

from schemas.command import Channel, Command
from schemas.message import Message
from schemas.phrase import LanguageCode, Phrase

Commands = tuple[Command, ...]
State = Literal["loading", "idle", "pending", "ended", "lost", "spotting"]

SURE = 0.8
"""The probability from which one channel's evidence moves the robot with no help from the other."""
STOP_FROM = 0.5
"""A needless stop costs little, so it need only be likelier than not."""
OFFERED_FROM = 0.05
"""A less likely command is not worth a choice in a question."""
QUESTION_S = 10.0
"""Time to read a question and answer it."""

STOP = (Command("stop"),)

NO_COMMAND = Phrase("no es una orden", "that is not a command")
TRY_INSTEAD = Phrase(
    "no es una orden. Di, por ejemplo, «avanza un metro» o «tráeme el vaso», o pide «ayuda»",
    "that is not a command. Say, for example, “go forward” or “bring me the glass”, or ask for “help”",
)
"""In the place of `NO_COMMAND`, for what was meant for the robot."""
UNSURE = Phrase("no entendí con seguridad", "I am not sure what that was")
START_LOST = Phrase(
    "no entendí el principio: repite la orden completa", "I missed the beginning: say the whole order again"
)
UNANSWERED = Phrase("la pregunta quedó sin respuesta", "the question went unanswered")
WHICH = Phrase("¿cuál orden?", "which command?")


def halts(commands: Commands) -> bool:
    """Whether the chain begins by standing still, with a stop or a wait."""
    return bool(commands) and commands[0].action in ("stop", "wait")


def describe_all(commands: Commands) -> str:
    return ", then ".join(command.describe() for command in commands)


class Slots(msgspec.Struct, frozen=True, omit_defaults=True):
    """Slots that were said with no action, such as "dos metros"."""

    distance_m: float | None = None
    angle_deg: float | None = None
    speed: Literal["slow", "fast"] | None = None
    object: str | None = None
    place: str | None = None


class Reading(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the parser makes of a text: commands, a question with its choices, or a refusal."""

    commands: Commands = ()
    choices: tuple[Commands, ...] = ()
    slots: Slots | None = None
    reason: Phrase = Phrase()
    """The question, or why there is no command. It quotes no talk."""
    attention: bool = False
    """It holds the robot's name."""
    refused: bool = False
    """It is a command, but one that cannot be obeyed as it stands."""
    answer: bool | None = None
    """It is a "yes" or a "no", which is talk unless a question is open."""

    @property
    def meant(self) -> bool:
        """Whether it is a command or part of one, and so no private talk."""
        return bool(self.commands or self.choices or self.slots or self.refused)


class Candidate(msgspec.Struct, frozen=True):
    """One thing that an utterance or sign may have commanded."""

    commands: tuple[Command, ...]
    probability: float


class Evidence(Message, frozen=True):
    """One utterance or one held sign. What the candidates leave of 1 is the chance of no command.

    The envelope's `sensed_ns` is when the utterance or sign ended.
    """

    channel: Channel
    onset_ns: int
    candidates: tuple[Candidate, ...]
    """The likeliest first."""
    text: str = ""
    """The words or letter. Empty for talk that was no command, which is personal."""
    attention: bool = False
    """The operator called the robot: its name, or the attention letter."""
    live: bool = False
    """It came from a live microphone or webcam."""
    reading: Reading | None = None
    """The parser's result for words that were said or spelled, with any question, refusal or lone slots."""
    early: bool = False
    """The spotter's stop. The speech recogniser will report the same utterance."""
    continues: bool = False
    """The utterance with this onset went on after a pause, and this is the whole of it."""

    @property
    def says_stop(self) -> bool:
        """Also for a chain that begins with a stop or a wait."""
        return sum(each.probability for each in self.candidates if halts(each.commands)) >= STOP_FROM

    @property
    def is_talk(self) -> bool:
        """Whether it was likely never meant for the robot. What is typed or signed always is."""
        chance = sum(each.probability for each in self.candidates)
        is_no_command = self.reading is not None and self.reading.reason == NO_COMMAND
        return self.channel == "speech" and is_no_command and chance < 0.5

    def describe(self) -> str:
        if not self.candidates:
            return f'{self.channel}: "{self.text}"' if self.text else f"{self.channel}: no command"
        best = self.candidates[0]
        return (
            f'{self.channel}: "{self.text}" means {describe_all(best.commands)} (p = {best.probability:.2f})'
        )


class ChannelState(Message, frozen=True):
    """A recogniser's heartbeat: sent at every change, and ten times a second while it is not working."""

    channel: Channel
    state: State
    """`loading`: it fetches or loads its model, and sends nothing meanwhile. `pending`: an utterance or sign
    has begun. `ended`: its files are over, or it has had no input, and all its evidence is sent. `lost`: its
    device is gone, or its model could not be loaded. `spotting`: the stop spotter's only state."""
    problem: Phrase = Phrase()
    """What went wrong with its model or the operator's profile, if anything."""


class Caption(Message, frozen=True):
    """All that was heard or spelled, command or not."""

    display = True
    personal = True

    text: str

    def describe(self) -> str:
        return f'heard "{self.text}"'


class Verdict(Message, frozen=True):
    """What fusion made of some evidence, and why."""

    outcome: Literal["accepted", "refused", "in doubt", "talk", "answered", "halted"]
    """`talk` is speech that was not meant for the robot. `answered` follows an accepted `report`, and its
    `reason` is the robot's answer. `halted` is a stop that nobody gave, and its `reason` is the cause."""
    reason: Phrase
    commands: Commands = ()
    choices: tuple[Commands, ...] = ()
    """The answers to a question."""
    probability: float | None = None
    weights: dict[Channel, float] = msgspec.field(default_factory=dict)
    """Each channel's share in the result. They add up to 1."""
    words: dict[Channel, str] = msgspec.field(default_factory=dict)
    """What each channel said, signed or typed, if that was meant as a command."""
    language: LanguageCode = "es"
    """The operator's, in which the terminal gives the reason."""

    def describe(self) -> str:
        subject = describe_all(self.commands) or " or ".join(map(describe_all, self.choices))
        figures = [f"{channel} {weight:.0%}" for channel, weight in self.weights.items()]
        if self.probability is not None:
            figures.append(f"p = {self.probability:.2f}")
        reason = self.reason.said_in(self.language)
        if self.outcome in ("answered", "halted"):
            return f"{self.outcome}: {reason}"
        return f"{self.outcome}: {subject}{' - ' if subject else ''}{reason} ({', '.join(figures)})"
