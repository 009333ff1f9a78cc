"""Cuts an object out of its photos.

DINOv2 finds what the photos share and their edges lack, first in each whole photo and then closer. GrabCut
outlines it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import binary_fill_holes

from actors.perception.models import PHOTO_SIDE
from actors.perception.objects import networks

LONGEST_PX = 160  # Of a cut-out. It is never set into a scene any larger.
WORKING_PX = 240  # The longer side of the picture that GrabCut is given.
SPARE = 0.35  # Round what the first look found, for the second, as a share of its longer side.
NEIGHBOURS = 4  # A patch is background when it is like this many of the edge's.
COMPARED = 8  # The other photos that each is compared with.
LEAST_NOVELTY = 0.1  # A difference of cosines. A photo with no object has nothing so unlike its edges.
LEAST_PX = 12  # Of either side of an object.
SURE, LIKELY, UNLIKELY = 0.8, 0.5, 0.2  # Shares of the way from the background's look to the object's.
SAME_LEVELS = 9  # Colours that are nearer than this are the same but for noise.
CHANGE_PX = 80, 60  # Photos are compared at this size, at which a slight shake changes nothing.
MOST_CHANGED = 0.35  # When more of the picture differs, the camera has moved.
LEAST_CHANGED_PX = 6  # A narrower change is only one edge of an object that has hardly moved.
STRANGENESS = 0.3  # A difference of cosines.
DISTINCT_SHARE = 0.7  # With less of it than this in colours of its own, colour cannot outline it.
BACKGROUND_SAMPLES = 400
GRABCUT_ROUNDS = 2


class Cutout(NamedTuple):
    """The object in RGBA, and its left, top, width and height in the photo."""

    rgba: np.ndarray
    box_px: tuple[int, int, int, int]


class _View(NamedTuple):
    """Part of a photo, and where in it that part begins."""

    rgb: np.ndarray
    left: int
    top: int


class _Objectness(NamedTuple):
    """For each patch, a `score` of about 1 on the object and 0 on the background; and its mean patch."""

    score: np.ndarray
    look: np.ndarray


def cut_out(photos: Sequence[np.ndarray]) -> list[Cutout | None]:
    """From RGBA photos of one object. A photo's own transparency is taken as it is."""
    found = {
        index: _trimmed(rgba, 0, 0) for index, rgba in enumerate(photos) if (rgba[..., 3] < 128).mean() > 0.01
    }
    views = {index: _framed(rgba[..., :3]) for index, rgba in enumerate(photos) if index not in found}
    if (changed := _changed([view.rgb for view in views.values()])) is not None:
        views = {index: _closer(view, changed) for index, view in views.items()}
    views = {index: _closer(views[index], each.score) for index, each in _objectness(views).items()}
    for index, score in _without_strangers(_objectness(views)).items():
        rgb, left, top = views[index]
        found[index] = _trimmed(np.dstack([rgb, _outlined(rgb, score)]), left, top)
    return [found.get(index) for index in range(len(photos))]


def _framed(rgb: np.ndarray) -> _View:
    """A plain backdrop is made wider, as the object may have been cropped to its very edges."""
    corners = rgb[[0, 0, -1, -1], [0, -1, 0, -1]]
    colour = np.median(corners, axis=0)
    spare = (
        round(SPARE / 2 * max(rgb.shape))
        if (abs(corners - colour) < SAME_LEVELS / 2).all(axis=1).sum() > 2
        else 0
    )
    return _View(
        cv2.copyMakeBorder(rgb, spare, spare, spare, spare, cv2.BORDER_CONSTANT, value=colour.tolist()),
        -spare,
        -spare,
    )


def _changed(photos: list[np.ndarray]) -> np.ndarray | None:
    """Where photos from a camera that stood still differ, which is where the object was moved or turned."""
    if len(photos) < 2:
        return None
    small = np.array([cv2.resize(rgb, CHANGE_PX, interpolation=cv2.INTER_AREA) for rgb in photos])
    changed = (np.ptp(small, axis=0).max(axis=2) > 3 * SAME_LEVELS).astype(np.float32)
    changed = cv2.morphologyEx(changed, cv2.MORPH_OPEN, np.ones((2, 2)))
    is_wide = min(cv2.boundingRect(changed.astype(np.uint8))[2:]) >= LEAST_CHANGED_PX
    return changed if is_wide and changed.mean() < MOST_CHANGED else None


def _without_strangers(found: dict[int, _Objectness]) -> dict[int, np.ndarray]:
    """The scores of all but what is far less like the others than they are like each other."""
    if len(found) < 3:
        return {index: each.score for index, each in found.items()}
    looks = np.array([each.look for each in found.values()])
    nearest = np.sort(looks @ looks.T, axis=1)[:, -2]
    least = np.median(nearest) - STRANGENESS
    return {
        index: found[index].score for index, likeness in zip(found, nearest, strict=True) if likeness > least
    }


def _closer(view: _View, objectness: np.ndarray) -> _View:
    x, y, width, height = cv2.boundingRect(
        (cv2.resize(objectness, view.rgb.shape[1::-1]) > LIKELY).view(np.uint8)
    )
    spare = round(SPARE * max(width, height))
    left, top = max(x - spare, 0), max(y - spare, 0)
    return _View(
        view.rgb[top : y + height + spare, left : x + width + spare], view.left + left, view.top + top
    )


def _objectness(views: dict[int, _View]) -> dict[int, _Objectness]:
    """A view with no object is left out."""
    patches = {index: networks.tokens(view.rgb, PHOTO_SIDE) for index, view in views.items()}
    patches = {index: each / np.linalg.norm(each, axis=1, keepdims=True) for index, each in patches.items()}
    edge = np.pad(np.zeros((PHOTO_SIDE - 2,) * 2, bool), 1, constant_values=True).ravel()
    centrality, found = np.sqrt(np.outer(*[np.hanning(PHOTO_SIDE)] * 2)), {}
    for index, own in patches.items():
        others = [each for other, each in patches.items() if other != index][:COMPARED] or [own]
        shared = np.percentile([(own @ other.T).max(axis=1) for other in others], 75, axis=0)
        novelty = shared - np.sort(own @ own[edge].T, axis=1)[:, -NEIGHBOURS:].mean(axis=1)
        novelty = novelty.reshape(PHOTO_SIDE, PHOTO_SIDE)
        seed = np.argmax(cv2.GaussianBlur(novelty, (3, 3), 0) * centrality)
        if novelty.flat[seed] >= LEAST_NOVELTY:
            usual = max(np.median(novelty), 0)  # Photos that share their background make all of it novel.
            found[index] = _grown(own, _connected(novelty > (usual + novelty.flat[seed]) / 2, seed), seed)
    return found


def _grown(patches: np.ndarray, inside: np.ndarray, seed: np.intp) -> _Objectness:
    """The patches that are known to be the object show what the rest of it is like."""
    for _ in range(2):
        contrast = patches[inside.ravel()].mean(axis=0) - patches[~inside.ravel()].mean(axis=0)
        score = (patches @ contrast).reshape(inside.shape)
        score -= np.percentile(score[~inside], 60)
        score /= np.median(score[inside])
        if score.flat[seed] <= LIKELY:  # As in the middle of a plain face, which could be any plain thing.
            seed = np.argmax(score * inside)
        inside = _connected(score > LIKELY, seed)
    look = patches[inside.ravel()].mean(axis=0)
    enclosed = binary_fill_holes(inside)  # A plain face or the gap in a handle: its colour will tell which.
    score[enclosed] = np.maximum(score[enclosed], LIKELY)
    return _Objectness(
        score * cv2.dilate(enclosed.view(np.uint8), np.ones((3, 3))), look / np.linalg.norm(look)
    )


def _connected(mask: np.ndarray, seed: np.intp) -> np.ndarray:
    mask.flat[seed], mask[0, 0] = True, False
    labels = cv2.connectedComponents(mask.view(np.uint8))[1]
    return labels == labels.flat[seed]


def _outlined(rgb: np.ndarray, objectness: np.ndarray) -> np.ndarray:
    """The alpha channel. Its edge is taken in a little, as those pixels have the background's colour."""
    scale = WORKING_PX / max(rgb.shape)
    small = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    score = cv2.resize(objectness, small.shape[1::-1])
    score[0, 0] = 0
    is_new = _unlike(cv2.GaussianBlur(small, (3, 3), 0), score < UNLIKELY)
    core = cv2.erode((score > SURE).view(np.uint8), np.ones((WORKING_PX // 7,) * 2)) > 0
    blends_in = is_new[core].sum() < DISTINCT_SHARE * core.sum()
    labels = np.select(
        [score < UNLIKELY, core & blends_in, ~is_new, score > SURE, score > LIKELY],
        [cv2.GC_BGD, cv2.GC_FGD, cv2.GC_PR_BGD, cv2.GC_FGD, cv2.GC_PR_FGD],
        cv2.GC_PR_BGD,
    ).astype(np.uint8)
    labels.flat[score.argmax()] = cv2.GC_FGD
    cv2.setRNGSeed(0)
    models = np.zeros((2, 1, 65))
    cv2.grabCut(small, labels, (0, 0, 0, 0), models[0], models[1], GRABCUT_ROUNDS, cv2.GC_INIT_WITH_MASK)
    inside = np.isin(labels, (cv2.GC_FGD, cv2.GC_PR_FGD)).view(np.uint8)
    contours = cv2.findContours(inside, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    alpha = cv2.drawContours(np.zeros_like(inside), [max(contours, key=cv2.contourArea)], 0, 255, cv2.FILLED)
    if not blends_in:  # So a hole of the background's colour is a true one, as in a handle.
        alpha[(inside == 0) & ~is_new] = 0
    return cv2.resize(cv2.erode(alpha, np.ones((3, 3))), rgb.shape[1::-1])


def _unlike(rgb: np.ndarray, background: np.ndarray) -> np.ndarray:
    """The pixels of a colour that the background does not have."""
    samples = rgb[background].astype(np.float32)[:: background.sum() // BACKGROUND_SAMPLES + 1]
    pixels = rgb.reshape(-1, 3).astype(np.float32)
    squares = ((samples**2).sum(axis=1) - 2 * pixels @ samples.T).min(axis=1) + (pixels**2).sum(axis=1)
    return (squares > SAME_LEVELS**2).reshape(background.shape)


def _trimmed(rgba: np.ndarray, left: int, top: int) -> Cutout | None:
    x, y, width, height = cv2.boundingRect((rgba[..., 3] >= 128).view(np.uint8))
    if min(width, height) < LEAST_PX:
        return None
    scale = min(1, LONGEST_PX / max(width, height))
    size = max(round(width * scale), 1), max(round(height * scale), 1)
    shrunk = cv2.resize(rgba[y : y + height, x : x + width], size, interpolation=cv2.INTER_AREA)
    return Cutout(shrunk, (left + x, top + y, width, height))
