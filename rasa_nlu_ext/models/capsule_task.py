"""How the capsule network is fed, in training and in use."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import tensorflow as tf

from rasa_nlu_ext.models import capsules
from rasa_nlu_ext.models.arrays import Weights
from rasa_nlu_ext.models.capsules import CapsuleSettings
from rasa_nlu_ext.models.labels import balanced_sample, membership
from rasa_nlu_ext.models.metric import NGRAM_WIDTH, Points
from rasa_nlu_ext.models.multi_intent import label_scores
from rasa_nlu_ext.vectors import unit_rows

# The BiLSTM reads this many tokens of a text. The sentence vector covers the rest.
MAX_TOKENS = 128
_POOL_BATCHES = 8  # examples are sorted by length within this many batches, so that there is little padding
_SAMPLE_SIZE = 500
_EPOCHS_TIMES_ROOT_OF_EXAMPLES, _MIN_EPOCHS, _MAX_EPOCHS = 500, 10, 60


class CapsuleTask:
    """A `descent.Task`. Each row has token vectors (none for a label's name), a point and a label."""

    typical_sharpness = 10.0

    def __init__(
        self,
        settings: CapsuleSettings,
        tokens: Sequence[np.ndarray],
        points: Points,
        labels: np.ndarray,
        parts: np.ndarray,
    ) -> None:
        self._settings, self._tokens, self._points, self._parts = settings, tokens, points, parts
        self._counts = np.array([len(rows) for rows in tokens])
        self.labels = labels
        self.signature = [
            tf.TensorSpec([None, None, tokens[0].shape[1]]),
            tf.TensorSpec([None], tf.int32),
            tf.TensorSpec([None, points.dense.shape[1]]),
            tf.TensorSpec([None, NGRAM_WIDTH]),
            tf.TensorSpec([], tf.int32),
            tf.TensorSpec([None, parts.shape[1]]),
        ]

    def automatic_epochs(self) -> int:
        epochs = round(_EPOCHS_TIMES_ROOT_OF_EXAMPLES / math.sqrt(len(self.labels)))
        return min(max(epochs, _MIN_EPOCHS), _MAX_EPOCHS)

    def initial_weights(self, rows: np.ndarray, random: np.random.Generator) -> Weights:
        sample = rows[balanced_sample(self.labels[rows], _SAMPLE_SIZE, random)]
        # Row 0 is an example, and so has tokens even if the sample holds only names.
        tokens = np.vstack([self._tokens[row][:MAX_TOKENS] for row in [0, *sample]])
        sums = self._parts.T @ (membership(self.labels[rows], len(self._parts)) @ self._points.dense[rows])
        return capsules.initial_weights(self._settings, tokens, unit_rows(sums), random)

    def optimizer(self, rate: tf.Variable) -> Any:
        return tf.keras.optimizers.legacy.Adam(rate, beta_2=0.98, epsilon=1e-5)  # the one with a fused kernel

    def epoch(self, rows: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
        size, batches = self._settings.batch_size, []
        for pool in _pieces(random.permutation(rows), size * _POOL_BATCHES):
            batches += _pieces(pool[np.argsort(self._counts[pool], kind="stable")], size)
        return [batches[index] for index in random.permutation(len(batches))]

    def batch(self, step: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
        seed = np.array(random.integers(2**31), np.int32)
        tokens = [self._tokens[row] for row in step]
        return [*_inputs(tokens, self._points[step]), seed, self._parts[self.labels[step]]]

    def loss(self, weights: Weights, *batch: tf.Tensor) -> tf.Tensor:
        *inputs, wanted = batch
        weights = weights | {name: tf.stop_gradient(weights[name]) for name in ("centre", "scale")}
        return tf.reduce_mean(capsules.margin_loss(capsules.capsule_lengths(self._settings, weights, *inputs), wanted))

    def scores(self, weights: Weights, rows: np.ndarray, held_out: np.ndarray) -> np.ndarray:
        score = partial(capsule_scores, self._settings, weights | self.served(weights))
        batches = _pieces(held_out, self._settings.batch_size)
        return np.vstack([score([self._tokens[row] for row in batch], self._points[batch]) for batch in batches])

    def served(self, weights: Weights) -> Weights:
        return {"parts": self._parts}


def capsule_scores(
    settings: CapsuleSettings, weights: Weights, tokens: Sequence[np.ndarray], points: Points
) -> np.ndarray:
    """(messages, labels), from the messages' token vectors and points."""
    return label_scores(capsules.capsule_lengths(settings, weights, *_inputs(tokens, points)), weights["parts"])


def _inputs(tokens: Sequence[np.ndarray], points: Points) -> list[np.ndarray]:
    counts = np.array([min(len(rows), MAX_TOKENS) for rows in tokens], np.int32)
    padded = np.zeros((len(tokens), max(counts.max(), 1), tokens[0].shape[1]), np.float32)
    for place, rows, count in zip(padded, tokens, counts, strict=True):
        place[:count] = rows[:count]
    return [padded, counts, unit_rows(points.dense), points.dense_ngrams()]


def _pieces(rows: np.ndarray, size: int) -> list[np.ndarray]:
    return np.array_split(rows, math.ceil(len(rows) / size))
