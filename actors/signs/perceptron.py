"""The multilayer perceptron, as it is stored and run. Training is in `training.py`."""

from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from actors.signs.labels import Method
from schemas.errors import InputError

MAX_BYTES = 64 << 20


class Perceptron(msgspec.Struct, dict=True):
    """Rectified hidden layers and a softmax."""

    version: Literal[1]
    method: Method
    labels: list[str]
    inputs: int
    layers: list[bytes]
    """Each a little-endian float32 matrix, a row for each input and a last row of biases."""

    def __post_init__(self) -> None:
        self._matrices: list[np.ndarray] = []
        width = self.inputs
        for layer in self.layers:
            self._matrices.append(np.frombuffer(layer, "<f4").reshape(width + 1, -1))
            width = self._matrices[-1].shape[1]
        if width != len(self.labels) or not all(np.isfinite(matrix).all() for matrix in self._matrices):
            raise ValueError("its layers do not fit its labels")

    def logits(self, features: np.ndarray) -> np.ndarray:
        *hidden, last = self._matrices
        for matrix in hidden:
            features = np.maximum(features @ matrix[:-1] + matrix[-1], 0)
        return features @ last[:-1] + last[-1]

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """Each label's probability."""
        logits = self.logits(features)
        odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
        return odds / odds.sum(axis=-1, keepdims=True)

    def tempered(self, temperature: float) -> "Perceptron":
        return from_matrices(
            self.method, self.labels, [*self._matrices[:-1], self._matrices[-1] / temperature]
        )


def from_matrices(method: Method, labels: list[str], matrices: list[np.ndarray]) -> Perceptron:
    return Perceptron(1, method, labels, len(matrices[0]) - 1, [m.astype("<f4").tobytes() for m in matrices])


def shipped(method: Method) -> Path:
    return Path(__file__).with_name("weights") / f"{method}.msgpack"


def load(path: str, method: Method) -> Perceptron:
    """The weights at `path`, or else the shipped ones."""
    if not path and not shipped(method).exists():
        raise InputError(
            f'No weights ship for the "{method}" recogniser. Make some with "milpies signs train FOLDER '
            f'--recogniser {method}", and name them with --weights or signs.weights.'
        )
    try:
        with Path(path or shipped(method)).open("rb") as file:
            perceptron = msgspec.msgpack.decode(file.read(MAX_BYTES), type=Perceptron)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from None
    except msgspec.DecodeError as error:
        raise InputError(f'{path}: is not a file of weights from "milpies signs train": {error}') from None
    if perceptron.method != method:
        raise InputError(f'{path}: is for the "{perceptron.method}" recogniser, not for "{method}".')
    return perceptron
