"""The induction network (Geng et al. 2019), over frozen sentence vectors.

    support  (classes, examples, width)   each vector e becomes squash(e @ transform + shift)
    classes  (classes, width)             by dynamic routing, in which a class's examples compete
    scores   (queries, classes)           a relation between each query and each class vector

Training minimises the squared error of sigmoid(scores) in C-way K-shot episodes. Unlike in the paper, queries are
transformed too, the matrix starts as the identity, and each slice of the neural tensor is the identity plus a matrix
of low rank. So training starts from a good classifier, and ten examples a class are enough to improve it.
"""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import tensorflow as tf

from rasa_nlu_ext.models.arrays import Array, Weights, library
from rasa_nlu_ext.models.routing import length, route, squash
from rasa_nlu_ext.options import bounded

# These are part of the stored format. The slope and the midpoint put cosines on the sigmoid's steep part.
_SLOPE, _MIDPOINT = 10.0, 0.45
_BIAS_SCALE = 0.1  # a bias gets gradient from every pair in an episode, and would otherwise swing

# Chosen on the dev files of BANKING77, CLINC150 and HWU64.
_SLICES, _RANK = 8, 8
_EPISODES, _MIN_EPOCHS, _MAX_EPOCHS = 200, 3, 50
_QUERY_DROP_RATE = 0.3


@dataclass(frozen=True)
class InductionSettings:
    relation: Literal["cosine", "neural_tensor"] = "cosine"
    epochs: int = bounded(0, 0, 10_000)
    intents_per_episode: int = bounded(32, 2, 1000)
    support_size: int = bounded(5, 1, 100)
    query_size: int = bounded(2, 1, 100)
    routing_iterations: int = bounded(3, 1, 10)
    learning_rate: float = bounded(0.1, 0.000001, 10)
    random_seed: int = bounded(0, 0)


def transform(weights: Weights, vectors: Array) -> Array:
    return squash(library(vectors).tensordot(vectors, weights["transform"], 1) + _BIAS_SCALE * weights["shift"])


def induce(settings: InductionSettings, support: Array, present: Array | None = None) -> Array:
    """Class vectors, from transformed `support` vectors. `present`, (classes, examples), is 0 on padding."""
    return route(support[:, :, None], iterations=settings.routing_iterations, among="inputs", present=present)[:, 0]


def relate(settings: InductionSettings, weights: Weights, queries: Array, classes: Array) -> Array:
    """Scores, from transformed queries and class vectors."""
    xp = library(queries)
    queries, classes = queries / length(queries)[:, None], classes / length(classes)[:, None]
    relations = queries @ xp.transpose(classes)
    if settings.relation == "neural_tensor":
        left, right = xp.tensordot(queries, weights["left"], 1), xp.tensordot(classes, weights["right"], 1)
        slices = relations[..., None] + xp.einsum("qsr,csr->qcs", left, right) + _BIAS_SCALE * weights["slice_bias"]
        relations = xp.mean((slices + xp.abs(slices)) / 2 * weights["slice_weights"], axis=2)  # a ReLU
    return _SLOPE * (relations - _MIDPOINT + _BIAS_SCALE * weights["offset"])


def induction_scores(settings: InductionSettings, weights: Weights, vectors: np.ndarray) -> np.ndarray:
    """(messages, classes), from the messages' sentence vectors."""
    return relate(settings, weights, transform(weights, vectors), weights["classes"])


class InductionTask:
    """A `descent.Task`, whose steps are episodes. An epoch has as many queries as there are examples."""

    typical_sharpness = 1.7

    def __init__(self, settings: InductionSettings, vectors: np.ndarray, labels: np.ndarray) -> None:
        self._settings, self._vectors, self.labels = settings, vectors, labels
        self._n_classes = labels.max() + 1
        self._n_ways = min(settings.intents_per_episode, self._n_classes)
        self._episodes_per_epoch = math.ceil(len(labels) / (self._n_ways * settings.query_size))
        support, width = [self._n_ways, settings.support_size], vectors.shape[1]
        self.signature = list(map(tf.TensorSpec, ([*support, width], support, [None, width], [None, self._n_ways])))

    def automatic_epochs(self) -> int:
        return min(max(round(_EPISODES / self._episodes_per_epoch), _MIN_EPOCHS), _MAX_EPOCHS)

    def initial_weights(self, rows: np.ndarray, random: np.random.Generator) -> Weights:
        width = self._vectors.shape[1]
        weights = {"transform": np.eye(width), "shift": np.zeros(width), "offset": np.zeros(1)}
        if self._settings.relation == "neural_tensor":
            weights |= {
                "left": random.normal(0, 0.3, (width, _SLICES, _RANK)),
                "right": np.zeros((width, _SLICES, _RANK)),
                "slice_bias": np.linspace(-2, 2, _SLICES),
                "slice_weights": np.ones(_SLICES),
            }
        return {name: array.astype(np.float32) for name, array in weights.items()}

    def optimizer(self, rate: tf.Variable) -> Any:
        # Adam's equal steps for all entries of the matrix overfit sooner.
        return tf.keras.optimizers.legacy.SGD(rate, momentum=0.9)

    def epoch(self, rows: np.ndarray, random: np.random.Generator) -> list[list[np.ndarray]]:
        members = self._by_class(rows)
        ways = (random.choice(self._n_classes, self._n_ways, replace=False) for _ in range(self._episodes_per_epoch))
        return [[members[label] for label in labels] for labels in ways]

    def batch(self, step: list[np.ndarray], random: np.random.Generator) -> list[np.ndarray]:
        n_support, n_queries = self._settings.support_size, self._settings.query_size
        support, present = np.zeros((len(step), n_support), int), np.zeros((len(step), n_support), np.float32)
        queries, answers = [], []
        for way, members in enumerate(step):
            drawn = random.choice(members, min(len(members), n_support + n_queries), replace=False)
            asked = drawn[: max(len(drawn) - n_support, min(n_queries, len(drawn) // 2), 1)]
            shown = drawn[len(asked) :] if len(drawn) > 1 else drawn  # a lone example has to be both
            support[way, : len(shown)], present[way, : len(shown)] = shown, 1
            queries += list(asked)
            answers += [way] * len(asked)
        kept = random.random((len(queries), self._vectors.shape[1])) >= _QUERY_DROP_RATE
        wanted = np.eye(len(step), dtype=np.float32)[answers]
        return [self._vectors[support], present, self._vectors[queries] * kept, wanted]

    def loss(self, weights: Weights, *batch: tf.Tensor) -> tf.Tensor:
        support, present, queries, wanted = batch
        classes = induce(self._settings, transform(weights, support), present)
        relations = tf.sigmoid(relate(self._settings, weights, transform(weights, queries), classes))
        return tf.reduce_mean(tf.reduce_sum((relations - wanted) ** 2, axis=1))

    def scores(self, weights: Weights, rows: np.ndarray, held_out: np.ndarray) -> np.ndarray:
        known = weights | {"classes": self._class_vectors(weights, rows)}
        return induction_scores(self._settings, known, self._vectors[held_out])

    def served(self, weights: Weights) -> Weights:
        return {"classes": self._class_vectors(weights, np.arange(len(self.labels)))}

    def _class_vectors(self, weights: Weights, rows: np.ndarray) -> np.ndarray:
        """From all of each class's rows, one class at a time."""
        supports = (transform(weights, self._vectors[members]) for members in self._by_class(rows))
        return np.vstack([induce(self._settings, support[None]) for support in supports])

    def _by_class(self, rows: np.ndarray) -> list[np.ndarray]:
        labels = self.labels[rows]
        return np.split(rows[np.argsort(labels, kind="stable")], np.cumsum(np.bincount(labels))[:-1])
