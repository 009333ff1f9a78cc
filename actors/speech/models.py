"""The speech models that are downloaded."""

from functools import partial
from pathlib import Path

from actors.models import Model, download

_WHISPER_URL = "https://huggingface.co/openai/whisper-{size}/resolve/main/{name}"
_WHISPER_SHA256 = {
    "base": "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    "small": "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
}
_TOKENIZER_SHA256 = "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566"


def _fetch_whisper(size: str, folder: Path) -> None:
    from actors.speech.whisper_conversion import convert

    for name, sha256 in (("tokenizer.json", _TOKENIZER_SHA256), ("model.safetensors", _WHISPER_SHA256[size])):
        download(_WHISPER_URL.format(size=size, name=name), folder / name, sha256)
    convert(folder, folder)
    (folder / "model.safetensors").unlink()


MODELS = {
    f"whisper-{size}": Model(f"whisper-{size}-int8", sha256, partial(_fetch_whisper, size))
    for size, sha256 in _WHISPER_SHA256.items()
}
DEFAULT = ["whisper-base"]
