"""The speech models that are downloaded."""

from functools import partial
from pathlib import Path

from actors.models import Model, download, download_from_hub

_WHISPER_REVISIONS = {
    "base": "e37978b90ca9030d5170a5c07aadb050351a65bb",
    "small": "973afd24965f72e36ca33b3055d56a652f456b4d",
}
_WHISPER_SHA256 = {
    "base": "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    "small": "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
}
_TOKENIZER_SHA256 = "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"
_VOSK = "vosk-model-small-es-0.42"
_VOSK_URL = f"https://alphacephei.com/vosk/models/{_VOSK}.zip"
_VOSK_SHA256 = "09b239888f633ef2f0b4e09736e3d9936acfd810bc65d53fad45261762c6511f"


def fetch_zip(url: str, sha256: str, folder: Path) -> None:
    """Fills `folder` with the contents of the one folder in a zip file."""
    import zipfile

    archive = folder / "model.zip"
    download(url, archive, sha256)
    with zipfile.ZipFile(archive) as file:
        file.extractall(folder)
    archive.unlink()
    (inner,) = folder.iterdir()
    for part in list(inner.iterdir()):
        part.rename(folder / part.name)
    inner.rmdir()


def _fetch_whisper(size: str, folder: Path) -> None:
    from actors.speech.training.whisper_conversion import convert

    for name, sha256 in (("tokenizer.json", _TOKENIZER_SHA256), ("model.safetensors", _WHISPER_SHA256[size])):
        download_from_hub(f"openai/whisper-{size}", _WHISPER_REVISIONS[size], name, folder / name, sha256)
    convert(folder, folder)
    (folder / "model.safetensors").unlink()


def check_whisper(folder: Path) -> None:
    """Raises unless the converted model in `folder` loads."""
    import ctranslate2
    from tokenizers import Tokenizer

    Tokenizer.from_file(str(folder / "tokenizer.json"))
    ctranslate2.models.Whisper(str(folder), intra_threads=1)


def _check_vosk(folder: Path) -> None:
    import vosk

    vosk.SetLogLevel(-2)
    vosk.Model(str(folder))


MODELS = {
    f"whisper-{size}": Model(f"whisper-{size}-int8", sha256, partial(_fetch_whisper, size), check_whisper)
    for size, sha256 in _WHISPER_SHA256.items()
} | {"vosk-es": Model(_VOSK, _VOSK_SHA256, partial(fetch_zip, _VOSK_URL, _VOSK_SHA256), _check_vosk)}
DEFAULT = ["whisper-base", "whisper-small"]
