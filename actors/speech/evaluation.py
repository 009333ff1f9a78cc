"""Scores an engine on a folder of recordings with a manifest."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, cast, get_args

import numpy as np

from actors import manifests, parser
from actors.recordings import CHUNK_SAMPLES, audio_chunks
from actors.speech import spectra
from actors.speech.endpointer import Endpointer
from actors.speech.engine import Engine
from actors.speech.listener import HOLD, LOOK, understand
from actors.vocabulary import Vocabulary
from schemas.command import Action, Command
from schemas.errors import InputError, suggest
from schemas.evidence import STOP, Commands, describe_all
from schemas.media import SAMPLE_RATE_HZ

TEXT_COLUMNS = ("text", "transcript", "word")
OUTCOMES = ("right", "missed", "asked", "needless stop", "wrong movement")


class Clip(NamedTuple):
    path: Path
    text: str
    speaker: str
    expected: Commands
    """Empty for talk."""

    def samples(self) -> np.ndarray:
        return spectra.to_samples(b"".join(audio_chunks(self.path)))

    def utterance(self) -> np.ndarray | None:
        """Its loudest utterance, cut as an engine would get it."""
        endpointer, found = Endpointer(), []
        for pcm in chunked(np.pad(self.samples(), (0, SAMPLE_RATE_HZ))):
            endpointer.push(pcm, 0)
            if endpointer.pause == LOOK and (cut := endpointer.utterance()):
                found.append(cut.samples)
            if endpointer.pause == HOLD:
                endpointer.close()
        return max(found, key=lambda each: np.square(each).sum(), default=None)


class Trial(NamedTuple):
    clip: Clip
    outcome: str
    heard: str
    commands: Commands
    cpu_s: float


def clips(folder: Path, vocabulary: Vocabulary) -> list[Clip]:
    """Those of FOLDER/manifest.csv: a `path`, with what is said or its `action`, and perhaps a `speaker`."""
    manifest = folder / "manifest.csv" if folder.is_dir() else folder
    found = []
    for row in manifests.read(manifest):
        if not {*TEXT_COLUMNS, "action"} & set(row):
            raise InputError(f'{manifest}: needs a column "text", with what is said, or "action".')
        text = next(filter(None, map(row.get, TEXT_COLUMNS)), "")
        expected = parser.parse(text, vocabulary).commands
        if not expected and (action := row.get("action", "").casefold()) not in ("", "none"):
            if action not in (actions := get_args(Action)):
                raise InputError(f'{manifest}: "{action}" is no action. {suggest(action, actions)}')
            expected = (Command(cast(Action, action)),)
        path = manifest.parent / row["path"].replace("\\", "/")
        if not path.is_file():
            raise InputError(f'{manifest}: names "{row["path"]}", which is not a file there.')
        found.append(Clip(path, text, row.get("speaker", ""), expected))
    if not found:
        raise InputError(f"{manifest}: lists no recordings.")
    return found


def chunked(samples: np.ndarray) -> Iterator[bytes]:
    pcm = (np.pad(samples, (0, -len(samples) % CHUNK_SAMPLES)) * 32767).astype("<i2")
    return (chunk.tobytes() for chunk in pcm.reshape(-1, CHUNK_SAMPLES))


def attempt(clip: Clip, chunks: Iterable[bytes], engine: Engine, vocabulary: Vocabulary) -> Trial:
    began_s = time.process_time()
    heard, reading = understand(chunks, engine, vocabulary)
    if reading.commands == clip.expected:
        outcome = "right"
    elif not reading.commands:
        outcome = "asked" if reading.choices else "missed"
    else:
        outcome = "needless stop" if set(reading.commands) == set(STOP) else "wrong movement"
    return Trial(clip, outcome, heard, reading.commands, time.process_time() - began_s)


def summary(trials: list[Trial]) -> dict[str, Any]:
    counts = Counter(trial.outcome for trial in trials)
    return {
        "clips": len(trials),
        "accuracy": round(counts["right"] / len(trials), 4),
        **{outcome.replace(" ", "_"): counts[outcome] for outcome in OUTCOMES},
        "cpu_s_per_clip": round(sum(trial.cpu_s for trial in trials) / len(trials), 3),
    }


def report(trials: list[Trial]) -> dict[str, Any]:
    speakers = sorted({trial.clip.speaker for trial in trials} - {""})
    return {
        **summary(trials),
        "speakers": {name: summary([t for t in trials if t.clip.speaker == name]) for name in speakers},
        "errors": [
            {
                "input": str(t.clip.path),
                "outcome": t.outcome,
                "text": t.heard,
                "got": describe_all(t.commands),
            }
            for t in trials
            if t.outcome != "right"
        ],
    }


def describe(scores: dict[str, Any]) -> str:
    """A summary in one line."""
    faults = ", ".join(f"{outcome}: {scores[outcome.replace(' ', '_')]}" for outcome in OUTCOMES[1:])
    right = f"{scores['right']}/{scores['clips']} right ({scores['accuracy']:.1%})"
    return f"{right}; {faults}; {scores['cpu_s_per_clip']} s a clip"
