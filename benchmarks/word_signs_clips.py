"""The recordings in `$MILPIES_DATA` on which word signs are measured."""

import os
import pickle
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

from actors.signs.tracking.skeleton import Body
from actors.signs.words import clips, lessons

SESSIONS = ("session_a", "session_b")
REST = "nada"  # The clips in which nothing is signed.
PARTS = {
    "buenos_dias": "bueno", "buenas_tardes": "bueno", "buenas_noches": "bueno", "no_saber": "no",
    "si_saber": "si",
}  # fmt: skip
"""Compounds, and the sign that each holds. To find it there is no false movement."""

Bodies = Sequence[tuple[int, Body | None]]
Result = TypeVar("Result")


def signs_folder() -> Path:
    return Path(os.environ["MILPIES_DATA"], "signs")


def clips_of(session: str) -> dict[str, list[Path]]:
    folders = sorted((signs_folder() / "lsm_words" / session).iterdir())
    return {folder.name: sorted(folder.glob("*.npy")) for folder in folders}


@cache
def bodies_of(path: Path) -> Bodies:
    return list(clips.holistic_bodies(path))


def stranger_videos(cache_folder: Path | None) -> dict[str, Bodies]:
    """Ordinary signing by other people, each video by the word that it shows."""
    paths = sorted([*signs_folder().glob("lsm_word_videos/*.mp4"), *signs_folder().glob("lsm_tec/*/*.mp4")])
    return {path.stem: kept(cache_folder, path.stem, partial(list, lessons.filmed(path))) for path in paths}


def shows(name: str, word: str) -> bool:
    """Whether the clip or video of this name is that word of `lsm_words`, or a compound that holds it."""
    spellings = [word, *(compound for compound, part in PARTS.items() if part == word)]
    return name.replace("_", "") in (each.replace("_", "") for each in spellings)


def kept(cache_folder: Path | None, name: str, work: Callable[[], Result]) -> Result:
    """The result of `work`, from the folder if an earlier run left it there."""
    path = cache_folder and cache_folder / f"{name}.pickle"
    if path and path.exists():
        return pickle.loads(path.read_bytes())
    result = work()
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(result))
    return result
