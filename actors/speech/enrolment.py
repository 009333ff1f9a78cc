"""Finds the recordings that a user gives for enrolment, and the word that each holds."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from actors.speech import evaluation
from actors.speech.evaluation import Clip
from actors.speech.phonetics import pronounce
from actors.vocabulary import Vocabulary, split
from schemas.errors import InputError
from schemas.media import SAMPLE_RATE_HZ

SUFFIXES = (".wav", ".flac", ".ogg", ".opus", ".mp3", ".m4a")
SOUND_S = (0.03, 0.6)  # A sound lasts at least its three states; the upper limit allows for the quiet around.


def recordings(
    paths: Sequence[Path], text: str, words: Sequence[str], vocabulary: Vocabulary
) -> list[tuple[np.ndarray, str]]:
    """Each one's utterance and words. A manifest gives those, or `text`, or one of `words` in its path."""
    said = []
    for clip in (clip for path in paths for clip in _clips(path, text, words, vocabulary)):
        if (samples := clip.utterance()) is None:
            raise InputError(f"{clip.path}: holds no speech.")
        if (
            not SOUND_S[0]
            <= len(samples) / SAMPLE_RATE_HZ / (len(pronounce(clip.text)) or np.inf)
            <= SOUND_S[1]
        ):
            raise InputError(f'{clip.path}: is too long or too short for "{clip.text}", said once.')
        said.append((samples, clip.text))
    return said


def _clips(path: Path, text: str, words: Sequence[str], vocabulary: Vocabulary) -> Iterator[Clip]:
    if (path / "manifest.csv").is_file() or path.suffix.lower() == ".csv":
        yield from evaluation.clips(path, vocabulary)
        return
    files = (
        sorted(p for p in path.rglob("[!.]*") if p.suffix.lower() in SUFFIXES) if path.is_dir() else [path]
    )
    if not files:
        raise InputError(f"{path}: holds no recordings ({', '.join(SUFFIXES)}).")
    for file in files:
        named = [
            word for name in (file.stem, file.parent.name) for word in words if split(word)[0] in split(name)
        ]
        if not text and not named:
            raise InputError(f"{file}: give its word with --text, or put it in its name: {', '.join(words)}.")
        yield Clip(file, text or named[0], "", ())
