"""Trains the perceptron with scikit-learn, and calibrates it on people whom it has not seen."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
from msgspec.structs import replace
from scipy.optimize import minimize_scalar
from sklearn.neural_network import MLPClassifier

from actors.signs import geometry
from actors.signs.labels import MOVING, NONE, Method
from actors.signs.perceptron import Perceptron
from actors.signs.training import augmentation
from actors.signs.training.dataset import Example, shape_of
from schemas.errors import InputError
from schemas.hands import STATIC

SEED = 0
HIDDEN = 192
EPOCHS = 20
PER_CLASS = 600  # New examples of each class in each epoch.
LEARNING_RATE = 2e-3  # It falls to nothing over the epochs.
WEIGHT_DECAY = 0.01
# A still of a moving letter often looks like a static one, which must win the tie. Z's are nearly D or P.
SHARE = {NONE: 2.0, **dict.fromkeys(MOVING, 0.3), "Z": 0.1}
SHARE |= dict.fromkeys("PTU", 1.6)  # So must these, over V, S and R, which move the robot.
MODELLED = 0.7  # Hands from the jointed model, for each that comes from a picture.
MIN_SPREAD = 0.02  # Keeps a feature that hardly varies from being amplified.
MIN_TO_CALIBRATE = 100
TEMPERATURES = (1.0, 4.0)  # Never sharper: strangers are harder than the people left out here.

Fit = Callable[[list[Example], Method], Perceptron]


def train(examples: list[Example], method: Method, fit: Fit) -> tuple[Perceptron, Perceptron]:
    """The perceptron from all the examples, and the one that left fold 0 out to calibrate it."""
    trial = fit([example for example in examples if example.sample.fold], method)
    scale = fit_temperature(trial, [example for example in examples if not example.sample.fold])
    return replace(fit(examples, method), temperature=scale), replace(trial, temperature=scale)


def adam(examples: list[Example], method: Method) -> Perceptron:
    """The default `Fit`. Each epoch draws newly augmented examples."""
    rng, views = np.random.default_rng(SEED), by_class(examples, method)
    network = MLPClassifier(
        (HIDDEN,), alpha=WEIGHT_DECAY, learning_rate_init=LEARNING_RATE, batch_size=256, random_state=SEED
    )
    for epoch in range(EPOCHS):
        features, labels = draw(views, method, PER_CLASS, rng)
        if epoch == 0:
            mean, spread = features.mean(axis=0), features.std(axis=0) + MIN_SPREAD
        else:  # scikit-learn has no schedule for Adam, and reads the rate only once.
            network._optimizer.learning_rate_init = LEARNING_RATE * (1 - epoch / EPOCHS)
        network.partial_fit((features - mean) / spread, labels, classes=np.unique(labels))
    return assembled(method, network.classes_, np.diag(1 / spread), mean, layers_of(network))


def layers_of(network: MLPClassifier) -> list[np.ndarray]:
    layers = [np.vstack(pair) for pair in zip(network.coefs_, network.intercepts_, strict=True)]
    if len(network.classes_) == 2:  # For two classes scikit-learn keeps only the second's logit.
        layers[-1] = layers[-1] * (0, 1)
    return layers


def assembled(
    method: Method, labels: np.ndarray, projection: np.ndarray, mean: np.ndarray, layers: list[np.ndarray]
) -> Perceptron:
    """A perceptron on raw features, from layers that were trained on `(features - mean) @ projection`."""
    weights = projection @ layers[0][:-1]
    matrices = [np.vstack([weights, layers[0][-1] - mean @ weights]), *layers[1:]]
    return Perceptron(1, method, labels.tolist(), len(mean), [m.astype("<f4").tobytes() for m in matrices])


def by_class(examples: list[Example], method: Method) -> dict[str, np.ndarray]:
    """All the views of each class, set upright."""
    upright: dict[str, list[np.ndarray]] = defaultdict(list)
    turned: dict[str, list[np.ndarray]] = defaultdict(list)
    for example in examples:
        if len(example.views):
            (turned if example.sample.turned else upright)[shape_of(example, method)].append(example.views)
    if len(upright) < 2:
        raise InputError("Training needs hands of two signs or more, in at least two pictures each.")
    if method == "landmarks":
        for label, known in upright.items():
            models = np.array([views[0] for views in known])
            known.extend(augmentation.set_upright(views, models) for views in turned[label])
    return {label: np.concatenate(upright[label]) for label in sorted(upright)}


def draw(
    views: dict[str, np.ndarray], method: Method, count: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Features and labels, about `count` for each class."""
    counts = {label: round(count * SHARE.get(label, 1)) for label in views}
    if method == "landmarks":
        hands = [(label, augmentation.varied(views[label], counts[label], rng)) for label in views]
        hands += augmentation.invented(views, count * 2 // 3, rng)
        hands += augmentation.modelled({label: round(MODELLED * n) for label, n in counts.items()}, rng)
        batches = [(label, geometry.features(batch.astype(np.float32))) for label, batch in hands]
    else:
        batches = [(label, rng.choice(views[label], counts[label] // 2)) for label in views]
    labels = np.repeat([label for label, _ in batches], [len(batch) for _, batch in batches])
    return np.concatenate([batch for _, batch in batches]), labels


def fit_temperature(perceptron: Perceptron, examples: list[Example]) -> float:
    """What to divide the logits by, so that a probability averaged over a hold comes true that often."""
    cases = [
        (example, perceptron.labels.index(label))
        for example in examples
        if len(example.views) and not example.sample.turned
        if (label := shape_of(example, perceptron.method)) in set(perceptron.labels) & {*STATIC, NONE}
    ]
    if len(cases) < MIN_TO_CALIBRATE:
        return 1.0

    def log_loss(temperature: float) -> float:
        tempered = replace(perceptron, temperature=float(temperature))
        # The floor keeps a few mislabelled pictures from deciding the result.
        return -sum(np.log(0.01 + example.probs(tempered)[at]) for example, at in cases)

    return round(float(minimize_scalar(log_loss, bounds=TEMPERATURES, options={"xatol": 0.02}).x), 2)


def average_poses(examples: list[Example]) -> dict[str, np.ndarray]:
    """Each class's mean hand, over the half of its hands that lie nearest its most typical one."""
    poses = {}
    for label, views in by_class(examples, "landmarks").items():
        hands = geometry.canonical(views)
        flat = hands.reshape(len(hands), -1)
        distances = np.array([np.linalg.norm(flat - hand, axis=1) for hand in flat])
        typical = distances[np.median(distances, axis=1).argmin()]
        poses[label] = hands[typical <= np.median(typical)].mean(axis=0)
    if "A" in poses:
        poses |= {label: hands[0] for label, hands in augmentation.thumbs(poses["A"][None])}
    return poses
