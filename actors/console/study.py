"""What a researcher sets: who takes part, the trial under way, and the channels that are off."""

import contextlib
import unicodedata
from typing import get_args

from actors.console.protocol import Send
from graph.storage import learned
from schemas.errors import InputError
from schemas.operator import Mark, Profile, Sense, profile_key
from schemas.phrase import Phrase

MAX_NAME = 40  # Characters. The name becomes a file's.
BAD_NAME = Phrase(
    f"usa hasta {MAX_NAME} letras, números, espacios y guiones",
    f"use up to {MAX_NAME} letters, digits, spaces and hyphens",
)


class Study:
    """Each change is marked in the log at the time when the researcher made it."""

    def __init__(self, profile: str, send: Send) -> None:
        self.profile, self.trial, self._send = profile, "", send
        self.off: set[Sense] = set()
        self._used, self._trials = {profile}, 0
        self._sent = _load(profile)  # What the recognisers last got.

    @property
    def profiles(self) -> list[str]:
        """Those that this run has used, and those that have something stored."""
        return sorted({*self._used, *(name for sense in get_args(Sense) for name in learned.names(sense))})

    def choose_profile(self, typed: str, at_ns: int) -> Phrase:
        """Another participant ends the trial. Returns what is wrong with the name, if anything."""
        name = unicodedata.normalize("NFC", typed)
        try:
            _load(name)
        except learned.DamagedError as error:
            return Phrase(
                f"{error.where} está dañado: repón una copia, o bórralo y registra el perfil otra vez",
                f"{error.where} is damaged: put back a copy, or delete it and enrol again",
            )
        except (InputError, OSError):
            return BAD_NAME
        if len(name) > MAX_NAME:
            return BAD_NAME
        if name != self.profile:
            self.profile, self._used = name, self._used | {name}
            self.follow_profile()
            self.mark("", at_ns)
        return Phrase()

    def begin_trial(self, name: str, at_ns: int) -> None:
        """It ends the one before. With no name, it is numbered."""
        self._trials += 1
        self.mark(name or str(self._trials), at_ns)

    def mark(self, trial: str, at_ns: int | None = None) -> None:
        self.trial = trial
        self._send("marks", Mark(trial, self.profile), at_ns)

    def follow_profile(self, again: bool = False) -> None:
        """Sends the chosen profile if it differs from the one last sent."""
        before = self._sent
        with contextlib.suppress(learned.DamagedError):  # The recognisers keep their undamaged copy.
            self._sent = _load(self.profile)
        if again or self._sent != before:
            self._send("profiles", self._sent)


def _load(name: str) -> Profile:
    return Profile(name, learned.load(profile_key("speech", name)), learned.load(profile_key("signs", name)))
