"""Actors that pass a token along."""

from graph import Actor, Output
from schemas.message import Done, Message

WARM_UP_TOKENS = 100


class Token(Message, frozen=True):
    number: int


class Source(Actor):
    rate_hz: float
    out = Output(Token)

    def start(self) -> None:
        self._number = 0
        self.every(1 / self.rate_hz, self._tick)

    def _tick(self) -> None:
        self._number += 1
        self.out.send(Token(self._number))


class Link(Actor):
    out = Output(Token)
    done = Output(Done)

    def on_tokens(self, token: Token) -> None:
        self.out.send(token)
        if token.number == WARM_UP_TOKENS:
            self.done.send(Done())
