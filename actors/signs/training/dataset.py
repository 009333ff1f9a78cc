"""Lists a folder of pictures sorted by letter, and turns them into examples to train on."""

import unicodedata
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from actors.media import manifests, point_clouds, recordings
from actors.signs import geometry
from actors.signs.labels import LETTERS, NONE, SHAPE_OF, Method
from actors.signs.perceptron import Perceptron
from actors.signs.pictures import decode
from actors.signs.recogniser import DESCRIBERS, is_raised, networks_for
from actors.signs.tracking.follower import CROPS, PRESENT, SETTLING_FRAMES
from actors.signs.tracking.networks import Detection, HandNetworks, Region
from actors.signs.tracking.operator_hand import OperatorTracker
from schemas.errors import InputError, suggest
from schemas.hands import PALM
from schemas.media import FRAME_NS, HOLD_NS

PHOTOS, VIDEOS = recordings.PHOTO_SUFFIXES, recordings.VIDEO_SUFFIXES
FOLDS = 5  # Of cross-validation, by signer where there are that many.
ROUGH_CROPS = 4  # Extra views of each picture, degraded as if from further off.
ROUGH_PX = (56, 130)  # Across a crop: a hand from one to two and a half metres from a webcam.
_FOLDER_NAMES = {"ENE": "Ñ"}


class Sample(NamedTuple):
    """One labelled file."""

    path: Path
    label: str
    fold: int  # Samples of one signer share a fold, so that a fold can be left out of training.
    turned: bool  # The picture may be on its side or upside down.


class Example(NamedTuple):
    """A sample's landmarks or features, from several crops. There are none if no hand was found."""

    sample: Sample
    views: np.ndarray

    def probs(self, perceptron: Perceptron) -> np.ndarray:
        """Averaged as a hold would, over the crops that the tracker uses."""
        features = geometry.features(self.views) if perceptron.method == "landmarks" else self.views
        return perceptron(features[: len(CROPS)]).mean(axis=0)


def sign_name(written: str) -> str:
    return unicodedata.normalize("NFC", written).upper()


def samples(folder: Path, method: Method, videos: bool = False) -> list[Sample]:
    """Each picture under FOLDER/LETTER/. A manifest.csv may give their `signer` and `framing`, by `path`."""
    suffixes = PHOTOS + (point_clouds.SUFFIXES if method == "depth" else ()) + (VIDEOS if videos else ())
    manifest = folder / "manifest.csv"
    rows = {_key(row["path"]): row for row in manifests.read(manifest)} if manifest.exists() else {}
    signers = sorted({_key(row["signer"]) for row in rows.values() if row.get("signer")})
    found = []
    for inner in sorted(path for path in folder.iterdir() if path.is_dir() and path.name[0] not in "._"):
        name = sign_name(inner.name)
        if (label := _FOLDER_NAMES.get(name, name)) not in (labels := (*LETTERS, PALM, NONE)):
            raise InputError(f"{inner}: its name must be a letter, PALM or NONE. {suggest(name, labels)}")
        paths = sorted(p for p in inner.rglob("[!.]*") if p.suffix.lower() in suffixes)
        for at, path in enumerate(paths):
            row = rows.get(_key(path.relative_to(folder).as_posix()), {})
            # With too few signers known, neighbours in name order stay together: they are often one burst.
            by_signer = row.get("signer") and len(signers) >= FOLDS
            fold = signers.index(_key(row["signer"])) % FOLDS if by_signer else at * FOLDS // len(paths)
            found.append(Sample(path, label, fold, row.get("framing", "").lower().endswith("_rot")))
    if not found:
        raise InputError(f"{folder}: has no pictures in folders named for their letters, such as A/1.jpg.")
    return found


def examples(listed: list[Sample], method: Method) -> list[Example]:
    networks, found = networks_for(method), []
    for sample in tqdm(listed, "Finding hands", unit=" pictures", disable=None):
        picture = decode(next(recordings.frames(sample.path))[1], method)
        if picture is None:
            raise InputError(f"{sample.path}: cannot be read as a photo.")
        if networks:
            views = [hand.points for hand in _hands(networks, picture) if hand.presence >= PRESENT]
        else:
            views = list(_described(method, picture))
        found.append(Example(sample, np.array(views, np.float32)))
    return found


def shape_of(example: Example, method: Method) -> str:
    """The class that an example trains. Open palms are picked out of NONE, since they mean stop."""
    label = example.sample.label
    if label == NONE and method == "landmarks":
        hands = geometry.normalised(example.views)
        thumb_out = np.linalg.norm(hands[:, 4] - hands[:, 13], axis=-1) > 0.85
        if np.mean(thumb_out & (geometry.extension(hands).min(axis=-1) > 1.55)) > 0.5:
            return PALM
    return SHAPE_OF.get(label, label)


def _hands(networks: HandNetworks, picture: np.ndarray) -> Iterator[Detection]:
    """As the tracker reads the hand when the picture is held, and then as it would from a poorer camera."""
    tracker, calm = OperatorTracker(networks, is_raised), 0
    for time_ns in range(0, HOLD_NS, 2 * FRAME_NS):
        calm = calm + 1 if tracker.track(time_ns, picture) else 0
        if calm > SETTLING_FRAMES and tracker.follower:
            region = tracker.follower.region
            break
    else:
        return
    yield from (crop.read(networks, picture, region) for crop in CROPS)
    rng = np.random.default_rng(zlib.crc32(picture.tobytes()))
    for crop in CROPS[:ROUGH_CROPS]:
        scale = min(1, rng.uniform(*ROUGH_PX) / region.side) * np.exp(rng.normal(0, 0.08, 2))
        small = cv2.resize(picture, None, fx=scale[0], fy=scale[1], interpolation=cv2.INTER_AREA)
        dim = (small * rng.uniform(0.5, 1.1) + rng.normal(0, 3, small.shape)).clip(0, 255).astype(np.uint8)
        x, y = scale * region[:2]
        yield crop.read(networks, dim, Region(x, y, region.side * scale.mean(), region.angle))


def _described(method: Method, picture: np.ndarray) -> Iterator[np.ndarray]:
    height, width = picture.shape[:2]
    for angle_deg in (0, -10, 10):
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), angle_deg, 1)
        turned = cv2.warpAffine(picture, turn, (width, height), flags=cv2.INTER_NEAREST)
        for side in (turned, cv2.flip(turned, 1)):
            if described := DESCRIBERS[method](side):
                yield described[0]


def _key(written: str) -> str:
    return unicodedata.normalize("NFC", written).replace("\\", "/").casefold()
