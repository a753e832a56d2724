"""The LVQ classifier: a few prototypes a class, and a linear read-out over the similarities to them.

    score(x) = exp(kernel_scale * (cos(x, prototypes) - 1)) @ readout

The read-out is kernel ridge regression on one-hot labels with the prototypes as its landmarks (Nystrom's method), so
it has a closed form that is linear in the number of examples. No example takes part in a prediction.
"""

import logging
from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg, sparse

from rasa_nlu_ext.models import confidence
from rasa_nlu_ext.models.label_noise import credible
from rasa_nlu_ext.models.labels import membership, rank_in_class
from rasa_nlu_ext.models.metric import Inputs, Metric, Points
from rasa_nlu_ext.models.prototypes import Rule, initial_prototypes, move_prototypes
from rasa_nlu_ext.options import bounded
from rasa_nlu_ext.vectors import unit_rows

logger = logging.getLogger(__name__)

# Chosen on the dev files of BANKING77, CLINC150 and HWU64, and on held-out topics of HINT3's training files.
_NOISY_RIDGE_FACTOR = 10
_TYPICAL_SHARPNESS = 15.0
_PROTOTYPES_PER_ROOT = 2.5  # a class of n examples gets this times the root of n
_MAX_PROTOTYPES = 2000  # the read-out is cubic in them
_MAX_CLASS_WEIGHT = 10  # in median classes
_SAFE_MARGIN = 0.25  # of an example's own score over the next best
_MAX_MENDED, _MENDED_WEIGHT = 500, 4
_CHUNK = 2000


@dataclass(frozen=True)
class LVQSettings:
    rule: Rule = "glvq"
    epochs: int = bounded(3, 0, 1000)
    learning_rate: float = bounded(0.3, 0.0001, 1)
    prototypes_per_intent: int | None = bounded(None, 1, 1000)
    ngram_share: float | None = bounded(None, 0, 0.9)
    kernel_scale: float | None = bounded(None, 0.1, 20)
    regularization: float = bounded(0.025, 0.001, 100)
    drop_wrong_labels: bool = True
    random_seed: int = bounded(0, 0)

    @staticmethod
    def beside_a_network(seed: int) -> "LVQSettings":
        """For its metric and its ceilings, which moving the prototypes hardly changes. All labels count, as there."""
        return LVQSettings(epochs=0, drop_wrong_labels=False, random_seed=seed)


@dataclass(frozen=True)
class LVQ:
    metric: Metric
    prototypes: np.ndarray  # (width, prototypes): unit columns, sorted by class
    classes: np.ndarray  # (prototypes,)
    readout: np.ndarray  # (prototypes, classes)
    kernel_scale: float
    sharpness: float = _TYPICAL_SHARPNESS

    def similarities(self, inputs: Inputs) -> np.ndarray:
        """(messages, prototypes) cosines."""
        return self.metric.points(inputs).dot(self.prototypes)

    def read_out(self, similarities: np.ndarray) -> np.ndarray:
        return _kernel(similarities, self.kernel_scale) @ self.readout

    def scores(self, inputs: Inputs) -> np.ndarray:
        return self.scores_and_ceilings(inputs)[0]

    def scores_and_ceilings(self, inputs: Inputs, points: Points | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The ceilings depend on no class, so they also serve other classifiers of the same messages."""
        points = self.metric.points(inputs) if points is None else points
        similarities = points.dot(self.prototypes)
        scores = self.read_out(similarities)
        ceilings = confidence.ceiling(similarities, points.coverage, scores)
        # Many encoders read all emoji as one unknown piece, so only spelling tells a thumb up from a thumb down.
        return scores, np.where(inputs.has_words, ceilings, np.minimum(ceilings, points.coverage))

    def confidences(self, inputs: Inputs) -> np.ndarray:
        """(messages, classes)."""
        scores, ceilings = self.scores_and_ceilings(inputs)
        return confidence.confidences(scores, self.sharpness, ceilings)

    def nearest_examples(self, inputs: Inputs, labels: np.ndarray) -> np.ndarray:
        """For each prototype, the row of the nearest example of its class."""
        points, nearest = self.metric.points(inputs), []
        for label in np.unique(self.classes):
            rows = np.flatnonzero(labels == label)
            nearest.append(rows[points[rows].dot(self.prototypes[:, self.classes == label]).argmax(axis=0)])
        return np.concatenate(nearest)

    def arrays(self) -> dict[str, np.ndarray]:
        own = {"prototypes": self.prototypes.astype(np.float16), "classes": self.classes, "readout": self.readout}
        numbers = {"kernel_scale": np.array([self.kernel_scale]), "sharpness": np.array([self.sharpness])}
        return self.metric.arrays() | own | numbers

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "LVQ":
        metric, prototypes = Metric.from_arrays(arrays), arrays["prototypes"].astype(np.float32)
        numbers = arrays["kernel_scale"].item(), arrays["sharpness"].item()
        return cls(metric, prototypes, arrays["classes"], arrays["readout"], *numbers)


def train_lvq(
    inputs: Inputs,
    labels: np.ndarray,
    settings: LVQSettings,
    *,
    is_name: np.ndarray | None = None,
    calibrate: bool = True,
) -> LVQ:
    """`labels` are 0 to C - 1, each at least once. `is_name` marks rows that are a class's name and not an example."""
    random = np.random.default_rng(settings.random_seed)
    is_name = np.zeros(len(labels), bool) if is_name is None else is_name
    n_given = len(labels)
    if settings.drop_wrong_labels:
        # Whitening would draw each example toward the very label that is in doubt.
        points = Metric.fit(inputs, labels, ngram_share=_ngram_share(settings, labels), whitening_strength=0).points(
            inputs
        )
        kept = np.flatnonzero(credible(points, labels, trusted=is_name, random=random))
        inputs, labels, is_name = inputs[kept], labels[kept], is_name[kept]
    if len(labels) < n_given:
        settings = replace(settings, regularization=_NOISY_RIDGE_FACTOR * settings.regularization)
    model = _fit(inputs, labels, is_name, settings, random)
    if len(labels) == n_given:  # among noisy labels, the stragglers are mostly the wrong ones that were missed
        model = _mend(model, inputs, labels, is_name, settings.regularization)
    else:
        logger.info(
            f"Left out {n_given - len(labels)} examples that seem to have the wrong label. "
            "`rasa-nlu-ext validate` shows such lines, and `drop_wrong_labels: false` keeps them."
        )
    if not calibrate:
        return model

    def score(training: np.ndarray, held_out: np.ndarray) -> np.ndarray:
        # Moving the prototypes hardly changes the scale of the scores.
        fold = _fit(inputs[training], labels[training], is_name[training], replace(settings, epochs=0), random)
        return fold.scores(inputs[held_out])

    sharpness = confidence.cross_validated_sharpness(score, labels, ~is_name, typical=_TYPICAL_SHARPNESS, random=random)
    return replace(model, sharpness=sharpness)


def _fit(
    inputs: Inputs, labels: np.ndarray, is_name: np.ndarray, settings: LVQSettings, random: np.random.Generator
) -> LVQ:
    metric = Metric.fit(inputs, labels, ngram_share=_ngram_share(settings, labels))
    points = metric.points(inputs)
    counts = _prototype_counts(np.bincount(labels, ~is_name), settings.prototypes_per_intent)
    prototypes, classes = initial_prototypes(points, labels, counts, random)
    prototypes = move_prototypes(
        prototypes,
        classes,
        points,
        labels,
        rule=settings.rule,
        epochs=settings.epochs,
        learning_rate=settings.learning_rate,
        random=random,
    )
    scale = _kernel_scale(settings, labels)
    readout = _solve_readout(prototypes, points, labels, _example_weights(labels), scale, settings.regularization)
    return LVQ(metric, prototypes, classes, readout, scale)


def _ngram_share(settings: LVQSettings, labels: np.ndarray) -> float:
    """Among few classes a shared word says much, typos and all. Among many, most words occur in several."""
    return min(max(7 / (labels.max() + 1), 0.12), 0.3) if settings.ngram_share is None else settings.ngram_share


def _prototype_counts(sizes: np.ndarray, wanted: int | None) -> np.ndarray:
    """Fewer than a class's examples, wherever it has more than one."""
    counts = np.minimum(wanted or np.round(_PROTOTYPES_PER_ROOT * np.sqrt(sizes)), sizes - 1)
    if not wanted:
        counts = np.round(counts * min(1, _MAX_PROTOTYPES / max(counts.sum(), 1)))
    return np.maximum(counts, 1).astype(int)


def _kernel_scale(settings: LVQSettings, labels: np.ndarray) -> float:
    """A wide kernel suits messages that are unlike the examples, but many classes need a narrow one to stay apart."""
    return float(settings.kernel_scale or min(max((labels.max() + 1) ** 0.5 / 4, 1), 2))


def _kernel(similarities: np.ndarray, scale: float) -> np.ndarray:
    return np.exp(scale * (similarities - 1))


def _example_weights(labels: np.ndarray) -> np.ndarray:
    """A large class counts for less an example, or it would claim all the space around the small ones."""
    sizes = np.bincount(labels)
    return np.minimum(1, _MAX_CLASS_WEIGHT * np.quantile(sizes, 0.5, method="lower") / sizes)[labels]


def _solve_readout(
    prototypes: np.ndarray, points: Points, labels: np.ndarray, weights: np.ndarray, scale: float, regularization: float
) -> np.ndarray:
    n_classes = int(labels.max()) + 1
    normal = regularization * _kernel(prototypes.T @ prototypes, scale).astype(float)
    normal += 1e-5 * np.eye(len(normal))  # prototypes may coincide
    targets = np.zeros((n_classes, len(normal)))
    for rows in _chunks(len(labels)):
        roots = np.sqrt(weights[rows, None])
        design = _kernel(points[rows].dot(prototypes), scale) * roots
        normal += design.T @ design
        targets += membership(labels[rows], n_classes) @ (design * roots)
    return np.ascontiguousarray(linalg.solve(normal, targets.T, assume_a="pos"), np.float32)


def _chunks(n_rows: int) -> list[slice]:
    return [slice(start, start + _CHUNK) for start in range(0, n_rows, _CHUNK)]


def _mend(model: LVQ, inputs: Inputs, labels: np.ndarray, is_name: np.ndarray, regularization: float) -> LVQ:
    """Give the examples that the model gets wrong, or barely right, a prototype each and more weight.

    People add a line to correct one mistake, and expect it to count however unlike the rest of its intent it is.
    """
    points = model.metric.points(inputs)
    scores = np.vstack([model.read_out(points[rows].dot(model.prototypes)) for rows in _chunks(len(labels))])
    own = np.arange(scores.shape[1]) == labels[:, None]
    margins = np.where(is_name, np.inf, scores[own] - np.where(own, -np.inf, scores).max(axis=1))
    room = np.bincount(labels, ~is_name) - np.bincount(model.classes) - 1
    order = np.argsort(margins, kind="stable")
    weak = order[margins[order] < _SAFE_MARGIN]
    if not len(weak):
        return model
    added = weak[rank_in_class(labels, order)[weak] < room[labels[weak]]][:_MAX_MENDED]
    own_places = unit_rows(points[added].combine(sparse.identity(len(added), np.float32, "csr")).T).T
    classes = np.append(model.classes, labels[added])
    by_class = np.argsort(classes, kind="stable")
    prototypes = np.ascontiguousarray(np.hstack([model.prototypes, own_places])[:, by_class])
    weights = _example_weights(labels)
    weights[weak] = _MENDED_WEIGHT
    readout = _solve_readout(prototypes, points, labels, weights, model.kernel_scale, regularization)
    return LVQ(model.metric, prototypes, classes[by_class], readout, model.kernel_scale)
