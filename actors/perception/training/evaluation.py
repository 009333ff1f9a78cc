"""Confusion matrices of the known agents, on folders of photos."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from actors.media.recordings import PHOTO_SUFFIXES
from actors.perception.agent_finder import AgentFinder
from actors.perception.lens import Lens
from actors.perception.library import Library
from actors.perception.plainness import Plainness
from actors.perception.training import photos
from actors.perception.vision import to_working_size
from schemas.description import Camera
from schemas.errors import InputError


class Confusion(NamedTuple):
    """The confusion matrix at one vigilance."""

    vigilance: float
    counts: dict[str, dict[str, int]]
    """By the folder's name, then by the answer: an agent, "unknown", or "none" where none was found."""

    @property
    def answers(self) -> list[str]:
        return list(next(iter(self.counts.values())))

    @property
    def title(self) -> str:
        right = sum(row.get(truth, row["unknown"]) for truth, row in self.counts.items())
        total = sum(sum(row.values()) for row in self.counts.values())
        return f"vigilance {self.vigilance:g}: {right} of {total} right"

    def table(self) -> str:
        width = max(map(len, [*self.counts, *self.answers])) + 2
        rows = [["", *self.answers]]
        rows += [[truth, *map(str, row.values())] for truth, row in self.counts.items()]
        return "\n".join([self.title, *("".join(f"{cell:>{width}}" for cell in row) for row in rows)])


def confusions(folder: Path, library: Library, camera: Camera, vigilances: list[float]) -> list[Confusion]:
    """A folder named for no known agent holds photos whose right answer is "unknown"."""
    paths = sorted(path for path in folder.glob("*/[!.]*") if path.suffix.lower() in PHOTO_SUFFIXES)
    if not paths:
        raise InputError(f"{folder}: holds no folders of photos. Give each agent a folder named for it.")
    truths = sorted({path.parent.name for path in paths}, key=lambda name: (name not in library.agents, name))
    answers = [*sorted(library.agents), "unknown", "none"]
    matrices = [Confusion(rho, {truth: dict.fromkeys(answers, 0) for truth in truths}) for rho in vigilances]
    for path in paths:
        grey = to_working_size(photos.read_grey(path))
        finder = AgentFinder(grey, Lens.of(camera, grey.shape), Plainness(grey))
        for matrix in matrices:
            answer = "none"
            if found := finder.find(library, matrix.vigilance):
                widest = max(found, key=lambda one: one.outline.width)
                answer = widest.agent.name if widest.agent else "unknown"
            matrix.counts[path.parent.name][answer] += 1
    return matrices


def plot(matrices: Sequence[Confusion], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((3.6 * len(matrices), 1.8 + 0.4 * len(matrices[0].counts)), layout="constrained")
    for axes, matrix in zip(figure.subplots(1, len(matrices), squeeze=False)[0], matrices, strict=True):
        counts = [list(row.values()) for row in matrix.counts.values()]
        axes.imshow([[count / sum(row) for count in row] for row in counts], cmap="Blues", vmin=0, vmax=1.6)
        for y, row in enumerate(counts):
            for x, count in enumerate(row):
                axes.text(x, y, str(count), ha="center", va="center")
        axes.set_xticks(range(len(matrix.answers)), matrix.answers, rotation=45, ha="right", parse_math=False)
        axes.set_yticks(range(len(counts)), list(matrix.counts), parse_math=False)
        axes.set(title=matrix.title, xlabel="taken for", ylabel="truly")
    figure.savefig(path)
