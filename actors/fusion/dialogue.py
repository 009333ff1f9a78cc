"""Follows the operator through time: which evidence belongs together, when to wait, and open questions."""

from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace

from actors.fusion import slots, weighing
from schemas.actions import ACTIONS
from schemas.command import Channel, Command, Order
from schemas.evidence import QUESTION_S, STOP, UNANSWERED, Candidate, Commands, Evidence, Verdict, halts
from schemas.message import MessageId, to_ns
from schemas.phrase import Phrase
from schemas.stop import TOO_OLD, is_too_old

MATCH_NS = to_ns(2.0)  # A word and its sign may be this far apart, from the end of one to the other's onset.
CLASH_NS = to_ns(1.0)  # Different commands further apart than this are a change of mind, and no conflict.
WAIT_NS = to_ns(3.0)  # The longest that one channel waits for the other to finish what it has begun.
QUESTION_NS = to_ns(QUESTION_S)
ATTENTION_NS = to_ns(20.0)  # One call serves for a few commands in a row.
MEMORY_NS = to_ns(30.0)  # Longer than the longest utterance and the time to recognise it.

_ATTENDING = Phrase("te atiendo", "you have my attention")
_ANSWERED = Phrase("responde a la pregunta", "it answers the question")
_DECLINED = Phrase("de acuerdo, no hago nada", "all right, I will do nothing")
_NOT_ASKED = Phrase("esa pregunta ya no está abierta", "that question is no longer open")
_OVERTAKEN = Phrase("después llegó otra orden", "another command came later")
_WITHDRAWN = Phrase("la frase siguió, y ya no era una orden", "the sentence went on, and was no command")
_NOT_CALLED = Phrase(
    "primero llama al robot, por su nombre o con su letra", "call the robot first, by its name or its letter"
)


class Sensed(NamedTuple):
    """Evidence, with when it ended and the message that brought it."""

    evidence: Evidence
    end_ns: int
    id: MessageId

    def gap_ns(self, other: "Sensed") -> int:
        """Negative if they overlap."""
        return max(self.evidence.onset_ns - other.end_ns, other.evidence.onset_ns - self.end_ns)


class Result(NamedTuple):
    """A verdict, its order if it is to be obeyed, and its causes."""

    verdict: Verdict
    order: Order | None
    because: tuple[Sensed, ...]


@dataclass
class _Episode:
    """The evidence for one command."""

    parts: list[Sensed]
    wait_until_ns: int | None
    """None once it has a verdict."""
    ordered: Commands = ()
    channels: set[Channel] = field(default_factory=set)

    @property
    def end_ns(self) -> int:
        return max(part.end_ns for part in self.parts)


class Dialogue:
    """Takes evidence and the passing of time, and gives results."""

    def __init__(
        self, needs_attention: bool, actions: slots.Actions = ACTIONS, spelling_letter: str = ""
    ) -> None:
        self._actions, self._spelling_letter = actions, spelling_letter
        self.running: Command | None = None
        """What the robot is doing. The caller keeps it up to date."""
        self._needs_attention = needs_attention
        self._called_ns: int | None = None
        self._episodes: list[_Episode] = []
        self._last: _Episode | None = None
        self._last_ns = -1
        self._question: tuple[Result, int] | None = None

    @property
    def asking(self) -> bool:
        return self._question is not None

    @property
    def waiting(self) -> bool:
        return any(episode.wait_until_ns is not None for episode in self._episodes)

    def take(self, new: Sensed, now_ns: int, pending: set[Channel]) -> list[Result]:
        """The results that new evidence brings. `pending` are the channels that have announced an onset."""
        evidence, reading = new.evidence, new.evidence.reading
        if calls := evidence.attention or (reading and reading.attention):
            self._called_ns = max(new.end_ns, self._called_ns or 0)
        if reading and reading.answer is not None and (answered := self._answer(new, reading.answer, now_ns)):
            return [answered]
        if withdrawn := self._withdraw(new):
            rest = new._replace(evidence=replace(evidence, continues=False))
            return [withdrawn, *self.take(rest, now_ns, pending)]
        if not evidence.candidates and not (reading and reading.meant):
            attending = Verdict("accepted", _ATTENDING, weights={evidence.channel: 1})
            return [
                Result(attending if calls else weighing.weigh([evidence], {}, self._actions), None, (new,))
            ]
        if stop := self._spotted_within(new):
            commands = evidence.candidates[0].commands if weighing.is_sure(evidence) else ()
            if commands == STOP or not any(halts((command,)) for command in commands):
                return self._overrule(new, commands)
            # The word that was spotted is a step of this chain, so the chain counts as the later order.
            new = new._replace(end_ns=max(new.end_ns, stop.end_ns + 1))
        episode = self._continued(new) or self._partner(new)
        if not episode:
            self._episodes.append(episode := _Episode([], now_ns + WAIT_NS))
        episode.parts.append(new)
        episode.channels.add(evidence.channel)
        at_once = evidence.says_stop or evidence.channel == "text"
        if at_once or len(episode.parts) > 1 or episode.wait_until_ns is None:
            episode.wait_until_ns = None
            return [self._conclude(episode, now_ns), *self.advance(now_ns, pending)]
        return self.advance(now_ns, pending)

    def choose(self, click: Sensed) -> Result:
        """The result of a clicked choice. It waits for no other channel, and pairs with none."""
        commands, channel = click.evidence.candidates[0].commands, click.evidence.channel
        verdict = Verdict("accepted", _ANSWERED, commands, probability=1, weights={channel: 1})
        if not self._question or commands not in self._question[0].verdict.choices:
            return Result(replace(verdict, outcome="refused", reason=_NOT_ASKED), None, (click,))
        because, self._question = (click, *self._question[0].because), None
        self._episodes.append(episode := _Episode([click], None, channels={channel}))
        return Result(verdict, self._order(episode, verdict), because)

    def halt(self, because: Sensed, cause: Phrase) -> Result:
        """A stop that nobody gave. Like any stop, it closes a question and overtakes earlier evidence."""
        self._question, self._last = None, _Episode([because], None, STOP)
        self._last_ns = max(self._last_ns, because.end_ns)
        return Result(Verdict("halted", cause, STOP), Order(STOP, (), cause=cause), (because,))

    def _answer(self, new: Sensed, is_yes: bool, now_ns: int) -> Result | None:
        """What a "yes" or "no" does to the open question. None if it was said before one."""
        if not self._question or new.end_ns < max(part.end_ns for part in self._question[0].because):
            return None
        asked, channel = self._question[0], new.evidence.channel
        verdict, because = replace(asked.verdict, weights={channel: 1}, words={}), (new, *asked.because)
        if not is_yes:
            self._question = None
            return Result(replace(verdict, outcome="refused", reason=_DECLINED), None, because)
        if len(verdict.choices) > 1:  # "Yes" picks none of several, so it asks again.
            self._question = asked, now_ns + QUESTION_NS
            return Result(verdict, None, because)
        if reason := self._objection(_Episode([new], None), now_ns):
            return Result(Verdict("refused", reason, weights={channel: 1}), None, because)
        return self.choose(
            new._replace(evidence=replace(new.evidence, candidates=(Candidate(verdict.choices[0], 1),)))
        )

    def advance(self, now_ns: int, pending: set[Channel]) -> list[Result]:
        """The results that the passing of time, or a channel falling idle, brings."""
        results = []
        for episode in self._episodes:
            if episode.wait_until_ns is not None and (
                now_ns >= episode.wait_until_ns or not pending - episode.channels
            ):
                episode.wait_until_ns = None
                results.append(self._conclude(episode, now_ns))
        self._episodes = [
            each for each in self._episodes if each.wait_until_ns or now_ns - each.end_ns < MEMORY_NS
        ]
        if self._question and now_ns >= self._question[1]:
            asked, self._question = self._question[0], None
            verdict = replace(asked.verdict, outcome="refused", reason=UNANSWERED)
            results.append(asked._replace(verdict=verdict))
        return results

    def _spotted_within(self, new: Sensed) -> Sensed | None:
        """The stop that the spotter heard in the recogniser's utterance `new`, if it heard one."""
        parts = (part for episode in self._episodes for part in episode.parts)
        spotted = (old for old in parts if old.evidence.early and old.gap_ns(new) < 0)
        is_recognised = new.evidence.channel == "speech" and not new.evidence.early
        return max(spotted, key=lambda old: old.end_ns, default=None) if is_recognised else None

    def _overrule(self, new: Sensed, commands: Commands) -> list[Result]:
        """An utterance that held a stop moves nothing: "¡Para! ¡Enfrente!" can sound like "para enfrente"."""
        if commands in ((), STOP):
            return []
        verdict = Verdict("refused", weighing.STOP_WINS, commands, weights={new.evidence.channel: 1})
        return [Result(verdict, None, (new,))]

    def _withdraw(self, new: Sensed) -> Result | None:
        """Takes back the start of a sentence whose whole is no sure command, as "avanza ... la fila"."""
        if weighing.is_sure(new.evidence) or new.evidence.says_stop or not (episode := self._continued(new)):
            return None
        if episode.parts:  # The other channel's evidence stands.
            return None
        self._episodes.remove(episode)
        if episode is not self._last or episode.ordered == STOP:
            return None
        return self.halt(new, _WITHDRAWN)

    def _continued(self, new: Sensed) -> _Episode | None:
        """The episode of an utterance that went on after a pause, less the part that `new` reports again."""
        for episode in self._episodes if new.evidence.continues else ():
            for old in episode.parts:
                same_channel = old.evidence.channel == new.evidence.channel
                if same_channel and old.evidence.onset_ns == new.evidence.onset_ns:
                    episode.parts.remove(old)
                    return episode
        return None

    def _partner(self, new: Sensed) -> _Episode | None:
        """The nearest lone evidence from another channel that `new` agrees with, or came together with."""
        lone = [e for e in self._episodes if len(e.parts) == 1 and new.evidence.channel not in e.channels]
        for episode in sorted(lone, key=lambda each: each.parts[0].gap_ns(new)):
            old = episode.parts[0]
            if old.gap_ns(new) > MATCH_NS or (self._overtaken(episode) and new.end_ns >= self._last_ns):
                continue
            if new.evidence.says_stop and episode.ordered and episode is not self._last:
                continue  # Something else is running by now, so this stop is no mere echo.
            if old.gap_ns(new) <= CLASH_NS or weighing.agree(old.evidence, new.evidence, self._actions):
                return episode
        return None

    def _overtaken(self, episode: _Episode) -> bool:
        """Whether a command that was sensed later has been ordered already."""
        return episode is not self._last and episode.end_ns < self._last_ns

    def _conclude(self, episode: _Episode, now_ns: int) -> Result:
        evidence = [part.evidence for part in episode.parts]
        last = self._last.ordered[-1] if self._last else None
        verdict = weighing.weigh(evidence, weighing.prior(self.running, last, self._actions), self._actions)
        because = tuple(episode.parts)
        if verdict.commands != STOP and (reason := self._objection(episode, now_ns)):
            if not halts(verdict.commands):
                return Result(replace(verdict, outcome="refused", reason=reason), None, because)
            verdict = replace(verdict, commands=STOP)
        if self._question and not episode.ordered:
            asked = self._question[0]
            lone_slots = evidence[0].reading and evidence[0].reading.slots
            answer = verdict.commands or (len(evidence) == 1 and lone_slots)
            if answer and (chosen := slots.choose(asked.verdict.choices, answer, self._actions)):
                verdict = Verdict("accepted", _ANSWERED, chosen, weights=verdict.weights, words=verdict.words)
                because += asked.because
        result = Result(verdict, None, because)
        if verdict.outcome == "in doubt":
            self._question = result, now_ns + QUESTION_NS
        if verdict.outcome != "accepted":
            return result
        if self._question and [(each.channel, each.text) for each in evidence] == [
            ("signs", self._spelling_letter)
        ]:
            self._question = (
                self._question[0],
                now_ns + QUESTION_NS,
            )  # Its stop opens the spelling of an answer.
        elif any(command.action != "report" for command in verdict.commands):
            self._question = None
        return result._replace(order=self._order(episode, verdict))

    def _objection(self, episode: _Episode, now_ns: int) -> Phrase | None:
        """Why the episode may not move the robot, if it may not."""
        if self._overtaken(episode):
            return _OVERTAKEN
        if is_too_old(episode.end_ns, now_ns):
            return TOO_OLD
        onset_ns = min(part.evidence.onset_ns for part in episode.parts)
        called = self._called_ns is not None and onset_ns - self._called_ns <= ATTENTION_NS
        if self._needs_attention and not called and all(part.evidence.live for part in episode.parts):
            return _NOT_CALLED
        return None

    def _order(self, episode: _Episode, verdict: Verdict) -> Order | None:
        before, episode.ordered = episode.ordered, verdict.commands
        channels = tuple(channel for channel, weight in verdict.weights.items() if weight > 0)
        if before == verdict.commands:
            if before != STOP or not (newest := episode.parts[-1].evidence).says_stop:
                return None
            channels = (newest.channel,)  # A second stop overtakes orders and closes spelling, as any does.
        self._last, self._last_ns = episode, max(self._last_ns, episode.end_ns)
        return Order(
            verdict.commands,
            channels,
            amends=bool(before and slots.merge(before, verdict.commands, self._actions)),
        )
