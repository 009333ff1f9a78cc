"""The geometry of the page's SVG drawings, and its pictures."""

import base64
import io
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import PIL.Image

from graph.plan import Plan
from schemas.hands import BONES, Motion
from schemas.media import Image

PALM_OUTLINE = [0, 1, 5, 9, 13, 17]
FINGERS = [range(first, first + 4) for first in range(1, 21, 4)]
PREVIEW = np.array([400, 300])  # The size of the webcam's preview on the page.
CARD, CARD_MARGIN = 100, 13
NODE_STEP = np.array([132, 76])  # Between two actors in the drawing of the graph.


class Figure(NamedTuple):
    """A hand's shapes, as SVG points. `fingers` are its bones, the furthest first."""

    palm: str
    fingers: list[str]
    motion: str
    finger_width: float


def points(pairs: Iterable[Sequence[float]]) -> str:
    """As an SVG `points` attribute has them."""
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in pairs)


def skeleton(landmarks: Sequence[float]) -> str:
    """An SVG path of the hand's bones, over the mirrored preview."""
    at = np.reshape(landmarks, (21, 3))[:, :2] * PREVIEW[1]
    at[:, 0] = PREVIEW[0] - at[:, 0]
    at[:, 0] -= min(0, at[:, 0].mean())  # A wide picture does not fit in the preview.
    return "".join(f"M{points(at[list(bone)].tolist())}" for bone in BONES)


def figure(pose: Sequence[float], motion: Motion | None = None) -> Figure:
    """The pose as a mirror shows it, fitted to a card."""
    hand = np.reshape(pose, (21, 3))
    path = hand[motion.landmark, :2] + np.array(motion.path) if motion else np.empty((0, 2))
    flat = np.vstack([hand[:, :2], path]) * (-1, 1)
    scale = (CARD - 2 * CARD_MARGIN) / np.ptp(flat, axis=0).max()
    at = (flat - (flat.max(axis=0) + flat.min(axis=0)) / 2) * scale + CARD / 2
    halves = [list(half) for finger in FINGERS for half in (finger[:2], finger[1:])]
    halves.sort(key=lambda half: -hand[half, 2].mean())
    width = 0.2 * scale * np.linalg.norm(hand[9] - hand[0])
    return Figure(points(at[PALM_OUTLINE]), [points(at[half]) for half in halves], points(at[21:]), width)


def traces(samples: Sequence[Sequence[float]], width: float, height: float) -> list[str]:
    """An area for each neuron's rates over time, each under the last."""
    if len(samples) < 2:
        return []
    rates = np.array(samples).T
    row, times = height / len(rates), np.linspace(0, width, rates.shape[1]).tolist()
    floors = row * np.arange(1, len(rates) + 1)
    heights = floors[:, None] - 0.9 * row * rates / 100
    return [
        points([(0, floor), *zip(times, line, strict=True), (width, floor)])
        for floor, line in zip(floors.tolist(), heights.tolist(), strict=True)
    ]


def ring(rates: Sequence[float], heading_rad: float, inner: float, outer: float) -> str:
    """A path with a spoke for each neuron. The one at which the robot's head points is at the top.

    A spoke grows as the root of its rate, since even the winner's is low.
    """
    turns = 1j * np.exp(1j * (np.linspace(0, 2 * np.pi, len(rates), endpoint=False) - heading_rad))
    ends = turns * (inner + 1 + (outer - inner) * np.sqrt(np.array(rates) / 100))
    spokes = zip(turns * inner, ends, strict=True)
    return "".join(f"M{points([(a.real, -a.imag), (b.real, -b.imag)])}" for a, b in spokes)


class Layout(NamedTuple):
    """The drawing of a graph: each actor's position, and each pair of sender and reader."""

    size: tuple[float, float]
    nodes: dict[str, tuple[float, float]]
    arrows: list[tuple[str, str]]


def layout(plan: Plan) -> Layout:
    """Each actor in a row above its readers. A page reads nearly all, so its edges are left out."""
    inner = plan.actors.keys() - plan.pages()
    edges = [edge for edge in plan.edges if edge.sender in inner and edge.reader in inner]
    height: dict[str, int] = {}
    for name in sorted(inner, key=lambda name: -plan.actors[name].rank):
        below = [height.get(edge.reader, 0) for edge in edges if edge.sender == name and not edge.delay_ns]
        height[name] = 1 + max(below, default=-1)
    top = max(height.values(), default=0)
    rows = defaultdict(list)
    for name in plan.actors:
        rows[top - height.get(name, top)].append(name)
    size = NODE_STEP * (max(map(len, rows.values())), top + 1)
    nodes = {
        name: (size[0] / 2 + NODE_STEP[0] * (column - (len(names) - 1) / 2), NODE_STEP[1] * (row + 0.5))
        for row, names in rows.items()
        for column, name in enumerate(names)
    }
    return Layout(tuple(size), nodes, sorted({(edge.sender, edge.reader) for edge in edges}))


def jpeg(image: Image) -> str:
    """The picture as a data URL."""
    encoded = io.BytesIO()
    PIL.Image.frombytes("RGB", (image.width_px, image.height_px), image.rgb).save(encoded, "JPEG", quality=85)
    return data_url(encoded.getvalue(), "jpeg")


def data_url(picture: bytes, kind: str = "png") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"


def colour(shares: Sequence[float]) -> str:
    """From red, green and blue between 0 and 1."""
    return "#" + bytes(round(255 * share) for share in shares).hex()


def cells(chosen: np.ndarray) -> str:
    """A path that fills a grid's true cells, each a unit square."""
    edges = np.argwhere(np.diff(chosen, axis=1, prepend=False, append=False)).reshape(-1, 4).tolist()
    return "".join(f"M{start},{row}H{end}v1H{start}z" for row, start, _, end in edges)
