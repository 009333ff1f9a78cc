"""Chooses an engine, and finds its model."""

import hashlib
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from actors.language.vocabulary import Vocabulary
from actors.models import Model
from actors.speech.models import MODELS, check_whisper
from schemas.errors import InputError
from schemas.phrase import LanguageCode

if TYPE_CHECKING:
    from actors.speech.engine import Engine

EngineName = Literal["whisper", "whisper-base", "whisper-small", "vosk", "hmm"]

TRAINED = Path(__file__).with_name("trained")
HMM = TRAINED / "hmm.npz"

_DOWNLOADS = {"whisper": "whisper-base", "vosk": "vosk-es"}  # The other engines are named as their models.
SECOND_OPINION: EngineName = "whisper-small"


def check_language(name: EngineName, language: LanguageCode) -> None:
    """Raises `InputError` unless the engine can hear that language."""
    if language != "es" and not name.startswith("whisper"):
        raise InputError(f'The engine "{name}" hears only Spanish. For "{language}", use "whisper".')


def locate(name: EngineName, given: str) -> tuple[Path, str]:
    """Where the engine's model is, fetched if need be, and its hash. `given` is the user's own, if any."""
    path = Path(given).expanduser()
    if name == "hmm":
        return (path, file_hash(path)) if given else (HMM, file_hash(HMM))
    if not given:
        stored = MODELS[_DOWNLOADS.get(name, name)]
        return stored.folder(), stored.sha256
    if name == "vosk":
        return path, file_hash(path / "am/final.mdl")
    file_hash(path / "tokenizer.json")
    if (path / "model.bin").exists():
        return path, file_hash(path / "model.bin")
    from actors.speech.training.whisper_conversion import convert

    sha256 = file_hash(path / "model.safetensors")
    return Model(
        f"whisper-{sha256[:12]}-int8", sha256, partial(convert, path), check_whisper
    ).folder(), sha256


def fetch(name: EngineName, given: str) -> dict[str, str]:
    """The hash of each model that the engine needs, fetched if need be."""
    hashes: dict[str, str] = {name: locate(name, given)[1]}
    if _has_second_opinion(name, given):
        hashes[SECOND_OPINION] = locate(SECOND_OPINION, "")[1]
    return hashes


def _has_second_opinion(name: EngineName, given: str) -> bool:
    """A user who brings a model expects no download."""
    return name == "whisper" and not given


def load(
    name: EngineName, given: str, vocabulary: Vocabulary, voice: bytes | None, trained: Path = TRAINED
) -> "Engine":
    """The engine, ready to recognise. Only the HMM is adapted to `voice`.

    `trained` holds Whisper's phoneme classifiers.
    """
    check_language(name, vocabulary.language.code)
    path = locate(name, given)[0]
    if name == "hmm":
        from actors.speech.hmm.acoustic_model import AcousticModel
        from actors.speech.hmm.engine import Hmm

        return Hmm(AcousticModel.load(path, voice), vocabulary)
    if name == "vosk":
        from actors.speech.vosk import Vosk

        return Vosk(path, vocabulary)
    from actors.speech.whisper.second_opinion import SecondOpinion

    second = None
    if _has_second_opinion(name, given):
        second = SecondOpinion(locate(SECOND_OPINION, "")[0], vocabulary)
    if vocabulary.language.code != "es":
        from actors.speech.whisper.verbatim import VerbatimWhisper

        return VerbatimWhisper(path, vocabulary, second)
    from actors.speech.whisper.engine import Whisper

    return Whisper(path, vocabulary, trained, second)


def file_hash(path: Path) -> str:
    """The SHA-256 of a file that a model needs."""
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path}: the speech model needs this file: {error.strerror}.") from None
