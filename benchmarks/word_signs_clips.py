"""The recordings in `$MILPIES_DATA` on which word signs are measured."""

import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from actors.signs import geometry
from actors.signs.tracking.skeleton import INDEX_FINGERS, LANDMARKS, NOSE, SHOULDERS, WRISTS, Body
from actors.signs.words import clips, features, lessons, postures
from benchmarks.signs_clips import ASPECT
from schemas.media import FRAME_NS

SESSIONS = ("session_a", "session_b")
REST = "nada"  # The clips in which nothing is signed.
PARTS = {
    "buenos_dias": "bueno", "buenas_tardes": "bueno", "buenas_noches": "bueno", "no_saber": "no",
    "si_saber": "si",
}  # fmt: skip
"""Compounds, and the sign that each holds. To find it there is no false movement."""
SHARED = {"ich": "yo", "du": "tu", "hallo": "hola"}
"""German signs that are the same gesture as one of `lsm_words`: pointing, and a greeting."""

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


def german_clips() -> Iterator[tuple[str, Bodies]]:
    """Each clip of `dgs_words` that shows a face and a hand, and its word."""
    for path in sorted(signs_folder().glob("dgs_words/*.npz")):
        with np.load(path, allow_pickle=False) as takes:
            for frames in takes.values():
                if frames[:, :2].any() and frames[:, 2:].any():
                    yield path.stem, list(_german_bodies(frames.astype(float)))


def _german_bodies(frames: np.ndarray) -> Iterator[tuple[int, Body]]:
    """The clips have no pose, so the shoulders are placed from the face and the size of the hands."""
    face = np.median(frames[frames[:, :2].any(axis=1), :2], axis=0) * ASPECT[:2]
    found = frames[:, 2:].reshape(-1, 2, 21, 3) * ASPECT
    width = np.median(geometry.size(found[found.any(axis=(2, 3))])) / features.PALM
    still = np.zeros((LANDMARKS, 3))
    still[:, :2] = face + np.array([0, 2 * width])
    still[[NOSE, *SHOULDERS], :2] = face + width * np.array(
        [(0, 0), (0.5, postures.NECK), (-0.5, postures.NECK)]
    )
    places = still[SHOULDERS, :2]  # Where each side's hand last was. The file gives the hands in any order.
    for at, pair in enumerate(found):
        pair[~pair.any(axis=(1, 2))] = np.nan
        hands = min(
            (pair, pair[::-1]),
            key=lambda each: np.nansum(np.linalg.norm(geometry.centre(each)[:, :2] - places, axis=1)),
        )
        pose = still.copy()
        for side in np.flatnonzero(~np.isnan(hands[:, 0, 0])):
            places[side] = geometry.centre(hands[side])[:2]
            pose[[WRISTS[side], INDEX_FINGERS[side]]] = (*places[side], 1)
        yield at * FRAME_NS, Body(pose, hands)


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
