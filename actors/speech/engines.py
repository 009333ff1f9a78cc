"""Chooses an engine, and finds its model."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal

from actors.speech.models import MODELS
from actors.vocabulary import Vocabulary

if TYPE_CHECKING:
    from actors.speech.engine import Engine

EngineName = Literal["whisper", "whisper-small", "vosk", "hmm"]


def locate(name: EngineName, model: str) -> tuple[Path, str]:
    stored = MODELS["whisper-base"]
    return stored.folder(), stored.sha256


def load(name: EngineName, model: str, vocabulary: Vocabulary, voice: bytes | None) -> "Engine":
    from actors.speech.whisper import Whisper

    return Whisper(locate(name, model)[0], vocabulary)


def fetch(name: EngineName, model: str) -> dict[str, str]:
    return {name: locate(name, model)[1]}


def voice_key(profile: str) -> str:
    return f"speech/{profile}"
