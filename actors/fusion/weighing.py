"""Weighs the evidence for one command, from one channel or two.

A channel that gives an action the probability p, and is right with the reliability r, gives it the odds

    o = r·p / (1 - r·Σp)

against there being no command. Two channels give it o₁ + o₂ + COINCIDENCE·o₁·o₂. What a channel leaves
unassigned counts as ignorance, so one that is silent, or heard only talk, takes nothing from the other.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from actors.fusion import slots
from actors.fusion.slots import Actions
from schemas.command import Channel, Command
from schemas.evidence import (
    NO_COMMAND,
    OFFERED_FROM,
    START_LOST,
    STOP,
    SURE,
    TRY_INSTEAD,
    UNSURE,
    WHICH,
    Commands,
    Evidence,
    Reading,
    Verdict,
)
from schemas.phrase import Phrase

# The share of a channel's sure results that are right, from benchmarks/fusion.py, as (right + 1) / (all + 2).
RELIABILITY: dict[Channel, float] = {"speech": 0.997, "signs": 0.995, "text": 0.999}
COINCIDENCE = 12  # Unrelated evidence names the same action about once in as many times as there are letters.
LIKELIER = 1.5  # The prior of what usually follows. It settles a close call, and never makes a command.

STOP_WINS = Phrase("alto siempre gana", "stop always wins")
_COMPLETED = Phrase("un canal completa al otro", "one channel completes the other")
_CONFLICT = Phrase("los canales se contradicen: ¿cuál orden?", "the channels disagree: which command?")
_AGREED = Phrase("los canales coinciden", "the channels agree")
_ALONE = Phrase("un canal basta", "one channel is enough")

_WHILE_MOVING = ("stop", "faster", "slower", "left", "right")


def prior(running: Command | None, last: Command | None, actions: Actions) -> dict[str, float]:
    """The actions that are likelier than the rest, given what the robot is doing and was last told."""
    likely = _WHILE_MOVING if running else ()
    following = actions[last.action].followed_by if last and last.action in actions else ()
    return dict.fromkeys((*likely, *following), LIKELIER)


def is_sure(evidence: Evidence) -> bool:
    """Whether it gives a command with no help from another channel."""
    return bool(evidence.candidates) and evidence.candidates[0].probability >= SURE


def agree(one: Evidence, other: Evidence, actions: Actions) -> bool:
    """Whether both speak for one command."""
    verdict = weigh([one, other], {}, actions)
    return bool(verdict.commands) and sum(share > OFFERED_FROM for share in verdict.weights.values()) == 2


def weigh(pair: Sequence[Evidence], likely: Mapping[str, float], actions: Actions) -> Verdict:
    """The verdict on one piece of evidence, or on two from different channels that belong together."""
    verdict = _judge(pair, likely, actions)
    if verdict.outcome == "refused" and all(each.is_talk for each in pair):
        return replace(verdict, outcome="talk", reason=NO_COMMAND)
    if verdict.reason == NO_COMMAND:
        verdict = replace(verdict, reason=TRY_INSTEAD)
    return replace(verdict, words={each.channel: each.text for each in pair if each.text})


def _judge(pair: Sequence[Evidence], likely: Mapping[str, float], actions: Actions) -> Verdict:
    if stops := [each for each in pair if each.says_stop]:
        best = max((each.candidates[0] for each in stops), key=lambda each: each.probability)
        commands = best.commands if len(stops) == len(pair) and best.probability >= SURE else STOP
        return Verdict("accepted", STOP_WINS, commands, (), best.probability, _equal(stops))
    for part, others in ((each, [other for other in pair if other is not each]) for each in pair):
        reading = part.reading or Reading()
        if reading.choices or reading.refused or reading.slots:
            verdict = _complete(reading, weigh(others, likely, actions) if others else None, actions)
            if verdict:
                return replace(verdict, weights=_equal(pair))
    return _vote(pair, likely, actions)


def _complete(reading: Reading, other: Verdict | None, actions: Actions) -> Verdict | None:
    """Words that are less than a command, beside what the other channel says. None leaves it to the vote."""
    if other and other.commands:
        first, *rest = other.commands
        filled = reading.slots and slots.fill(first, reading.slots, actions)
        if whole := (filled, *rest) if filled else slots.choose(reading.choices, other.commands, actions):
            return replace(other, commands=tuple(whole), reason=_COMPLETED)
        if not reading.commands:
            choices = (*reading.choices, other.commands)
            return Verdict("in doubt", reading.reason if reading.refused else WHICH, choices=choices)
    if reading.commands:
        return None
    return Verdict("in doubt" if reading.choices else "refused", reading.reason, choices=reading.choices)


def _vote(pair: Sequence[Evidence], likely: Mapping[str, float], actions: Actions) -> Verdict:
    voters = [each for each in pair if each.candidates]
    if not voters:
        reason = next((each.reading.reason for each in pair if each.reading), None)
        return Verdict("refused", reason or NO_COMMAND, weights=_equal(pair))
    firm = [each for each in voters if is_sure(each)]
    if len(firm) == 1 and len({each.candidates[0].commands[0].action for each in voters}) > 1:
        voters = firm  # A channel's doubtful guess is no real conflict, and does not undo a sure result.
    odds = {each.channel: _odds(each) for each in voters}
    belief = _posterior(list(odds.values()), likely)
    action = max(belief, key=belief.__getitem__)
    support = {channel: votes[action] / (1 + votes[action]) for channel, votes in odds.items()}
    weights = {channel: round(share / sum(support.values()), 3) for channel, share in support.items()}
    verdict = Verdict("in doubt", WHICH, probability=belief[action], weights=weights)

    claims = tuple(each.candidates[0].commands for each in firm)
    if len(claims) == 2 and not slots.merge(claims[0], claims[1], actions):
        return replace(verdict, reason=_CONFLICT, choices=claims)
    needed = SURE * min(RELIABILITY[channel] for channel in odds) - 1e-9
    if sum(belief.values()) < needed:
        is_fragment = any(each.reading and each.reading.reason == START_LOST for each in voters)
        return replace(verdict, outcome="refused", reason=START_LOST if is_fragment else UNSURE)
    if belief[action] >= needed and (commands := _settle(voters, action, actions)):
        agreed = sum(share > OFFERED_FROM for share in support.values()) > 1
        reason = _AGREED if agreed else _ALONE
        return replace(verdict, outcome="accepted", reason=reason, commands=commands)
    ranked = sorted((c for each in voters for c in each.candidates), key=lambda c: -c.probability)
    offered = (each.commands for each in ranked if each.probability >= OFFERED_FROM)
    return replace(verdict, choices=tuple(dict.fromkeys(offered)))


def _odds(evidence: Evidence) -> defaultdict[str, float]:
    reliability = RELIABILITY[evidence.channel]
    doubt = 1 - reliability * min(1, sum(each.probability for each in evidence.candidates))
    odds: defaultdict[str, float] = defaultdict(float)
    for each in evidence.candidates:
        odds[each.commands[0].action] += reliability * max(each.probability, 1e-12) / doubt
    return odds


def _posterior(channels: list[defaultdict[str, float]], likely: Mapping[str, float]) -> dict[str, float]:
    joint: defaultdict[str, float] = defaultdict(float)
    for odds in channels:
        for action, own in odds.items():
            joint[action] += own + COINCIDENCE * own * joint[action]
    total = sum(joint.values())
    tilted = {action: value * likely.get(action, 1) for action, value in joint.items()}
    return {action: value / sum(tilted.values()) * total / (1 + total) for action, value in tilted.items()}


def _settle(voters: Sequence[Evidence], action: str, actions: Actions) -> Commands | None:
    """The slots that go with the winning action; None if they are in doubt."""
    commands: Commands | None = (Command(action),)
    for evidence in voters:
        rivals = [each for each in evidence.candidates if each.commands[0].action == action]
        if not rivals or not commands:
            continue
        if rivals[0].probability < SURE * sum(each.probability for each in rivals):
            return None
        commands = slots.merge(commands, rivals[0].commands, actions)
    return commands


def _equal(pair: Sequence[Evidence]) -> dict[Channel, float]:
    return {each.channel: 1 / len(pair) for each in pair}
