"""Recordings with what is said in each, for evaluation, enrolment and training."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from actors.language import parser
from actors.language.text import split
from actors.language.vocabulary import Vocabulary
from actors.media import manifests
from actors.media.recordings import CHUNK_SAMPLES, SOUND_SUFFIXES, audio_chunks
from actors.speech import spectra
from actors.speech.segmenter import Segmenter
from schemas.actions import ACTIONS
from schemas.command import Command
from schemas.errors import InputError, suggest
from schemas.evidence import Commands
from schemas.media import SAMPLE_RATE_HZ

TEXT_COLUMNS = ("text", "transcript", "word")


class Clip(NamedTuple):
    """A recording, its words and the commands that they mean, which are none for talk."""

    path: Path
    text: str
    speaker: str
    expected: Commands

    def samples(self) -> np.ndarray:
        """The whole recording."""
        return spectra.to_samples(b"".join(audio_chunks(self.path)))

    def utterance(self) -> np.ndarray | None:
        """Its loudest utterance, cut as an engine would get it."""
        return loudest_utterance(audio_chunks(self.path))


def loudest_utterance(chunks: Iterable[bytes]) -> np.ndarray | None:
    """The samples of a recording's loudest utterance, if it holds any speech."""
    segmenter, silence = Segmenter(), chunked(np.zeros(SAMPLE_RATE_HZ))
    found = (utterance.samples for pcm in chain(chunks, silence) if (utterance := segmenter.push(pcm, 0)))
    return max(found, key=lambda each: np.square(each).sum(), default=None)


def listed(folder: Path, vocabulary: Vocabulary) -> list[Clip]:
    """Those of FOLDER/manifest.csv: a `path`, with what is said or its `action`, and perhaps a `speaker`."""
    manifest = folder / "manifest.csv" if folder.is_dir() else folder
    found = []
    for row in manifests.read(manifest):
        if not {*TEXT_COLUMNS, "action"} & set(row):
            raise InputError(f'{manifest}: needs a column "text", with what is said, or "action".')
        text = next(filter(None, map(row.get, TEXT_COLUMNS)), "")
        expected = parser.parse_heard(text, vocabulary).commands
        if not expected and (action := row.get("action", "").casefold()) not in ("", "none"):
            if action not in (actions := list(ACTIONS)):
                raise InputError(f'{manifest}: "{action}" is no action. {suggest(action, actions)}')
            expected = (Command(action),)
        found.append(Clip(manifests.file(manifest, row["path"]), text, row.get("speaker", ""), expected))
    if not found:
        raise InputError(f"{manifest}: lists no recordings.")
    return found


def named(path: Path, text: str, words: Sequence[str], vocabulary: Vocabulary) -> Iterator[Clip]:
    """Those of a file or folder. A manifest says their words, or `text`, or one of `words` in the path."""
    if (path / "manifest.csv").is_file() or path.suffix.lower() == ".csv":
        yield from listed(path, vocabulary)
        return
    files = (
        sorted(p for p in path.rglob("[!.]*") if p.suffix.lower() in SOUND_SUFFIXES)
        if path.is_dir()
        else [path]
    )
    if not files:
        raise InputError(f"{path}: holds no recordings ({', '.join(SOUND_SUFFIXES)}).")
    for file in files:
        names = (file.stem, file.parent.name)
        found = [word for name in names for word in words if split(word)[0] in split(name)]
        if not text and not found:
            raise InputError(f"{file}: give its word with --text, or put it in its name: {', '.join(words)}.")
        yield Clip(file, text or found[0], "", ())


def chunked(samples: np.ndarray) -> Iterator[bytes]:
    """Samples as the 20 ms chunks of a sound stream."""
    pcm = (np.pad(samples, (0, -len(samples) % CHUNK_SAMPLES)) * 32767).astype("<i2")
    return (chunk.tobytes() for chunk in pcm.reshape(-1, CHUNK_SAMPLES))
