"""Real recordings of words that are no order, and vocabularies to which a user has added them."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from actors.language import parser, vocabulary
from actors.language.vocabulary import Vocabulary
from benchmarks.spotter import sources
from schemas.media import SAMPLE_RATE_HZ

ACTIONS = ("raise", "lower", "explore", "turn_around", "faster", "slower")
"""What added words mean. Each means another, so that one that is taken for another is noticed."""

_DAYS = "domingo lunes martes miércoles jueves viernes sábado"
_MONTHS = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"
_ORDINALS = "primero segundo tercero cuarto quinto sexto séptimo octavo noveno décimo"
PROMPTS = {
    **{f"day-{at}": word for at, word in enumerate(_DAYS.split())},
    **{f"mon-{at}": word for at, word in enumerate(_MONTHS.split())},
    **{f"h-{at}": word for at, word in enumerate(_ORDINALS.split(), 1)},
}
"""By the name of its file among Asterisk's digits."""
FACE = (
    "anteojos",
    "bigote",
    "boca",
    "ceja",
    "lazo",
    "nariz",
    "ojo",
    "oreja",
    "pelo",
    "pendiente",
    "sombrero",
)
"""Of KTuberling's potato, each in a file of its name."""


class Word(NamedTuple):
    """One recording."""

    samples: np.ndarray
    text: str
    speaker: str


def recorded(debian: Path) -> list[Word]:
    """Days, months and ordinals in a Mexican and a Colombian voice, and parts of a face in a third."""
    voices = {"mexican": "asterisk-core-sounds-es-g722/**/digits", "colombian": "*-es-co/**/digits"}
    listed = [
        (path, word, voice)
        for voice, folder in voices.items()
        for name, word in PROMPTS.items()
        for path in sorted(debian.glob(f"{folder}/{name}.*"))[:1]
    ]
    listed += [(path, w, "ktuberling") for w in FACE for path in debian.glob(f"ktuberling-*/**/es/{w}.wav")]
    return list(_unknown(listed))


def in_vocabularies(words: Sequence[Word]) -> Iterator[tuple[Vocabulary, Sequence[Word]]]:
    """The words a few at a time, each few with a user's vocabulary that adds them."""
    for start in range(0, len(words), len(ACTIONS)):
        few = words[start : start + len(ACTIONS)]
        yield _adding(list(dict.fromkeys(word.text for word in few))), few


def _adding(texts: Sequence[str]) -> Vocabulary:
    """The vocabulary of a user who has added these words, as many as `ACTIONS` at most."""
    actions = {action: [text] for action, text in zip(ACTIONS, texts, strict=False)}
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "mine.yaml")).write_text(yaml.safe_dump({"version": 1, "actions": actions}))
        return vocabulary.load(str(path))


def _unknown(listed: Sequence[tuple[Path, str, str]]) -> Iterator[Word]:
    """Those that the bundled vocabulary has no meaning for, with some quiet around each."""
    bundled = vocabulary.load()
    for path, text, speaker in listed:
        if not parser.parse(text, bundled).meant and not bundled.lexicon.knows(text.split()[-1]):
            yield Word(np.pad(sources.read(path), SAMPLE_RATE_HZ // 2), text, speaker)
