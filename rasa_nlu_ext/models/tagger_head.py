"""The linear layers of the joint BERT-CRF (Chen et al. 2019), for NumPy in use and for TensorFlow in training.

A token's input is its vector, at a fixed length, followed by its features. Unlike in the paper, the layer for tags also
sees the token on either side, and the layer for intents sees the mean and the maximum of all tokens instead of [CLS].

    weights["tags"]         (3, inputs, parts)   for the token itself, the one before and the one after
    weights["transitions"]  (parts, parts)
    weights["intents"]      (2, inputs, intents) for the mean and the maximum
"""

import numpy as np

from rasa_nlu_ext.models.arrays import Array, Weights, library

# These scales are part of the stored format. They let one learning rate suit every encoder.
VECTOR_LENGTH = 8.0
FEATURE_SCALE = 2.0
NEIGHBOUR_SCALE = 0.5
PART_SCALE = 0.5


def scores(weights: Weights, membership: Array, vectors: Array, features: Array) -> tuple[Array, Array]:
    """Emissions of (batch * tokens, tags) and intent logits of (batch, intents). Padding is zero in both inputs."""
    xp = library(vectors)
    lengths = xp.sqrt(xp.sum(vectors * vectors, axis=2, keepdims=True) + 1e-6)
    inputs = xp.concatenate([vectors * (VECTOR_LENGTH / lengths), features * FEATURE_SCALE], axis=2)

    near, edge = inputs * NEIGHBOUR_SCALE, xp.zeros_like(inputs[:, :1])
    before, after = xp.concatenate([edge, near[:, :-1]], axis=1), xp.concatenate([near[:, 1:], edge], axis=1)
    parts = _linear(xp.concatenate([inputs, before, after], axis=2), weights["tags"])
    emissions = parts @ (membership * PART_SCALE)

    present = features[:, :, :1]
    mean = xp.sum(inputs, axis=1) / xp.sum(present, axis=1)
    peak = xp.max(inputs + (present - 1) * 1e4, axis=1)
    return emissions, _linear(xp.concatenate([mean, peak], axis=1), weights["intents"])


def transition_scores(weights: Weights, membership: np.ndarray) -> Array:
    parts = library(weights["transitions"]).asarray(membership.T * PART_SCALE)
    return parts @ weights["transitions"] @ (membership * PART_SCALE)


def _linear(inputs: Array, weight: Array) -> Array:
    xp, width = library(inputs), weight.shape[0] * weight.shape[1]
    return xp.reshape(inputs, (-1, width)) @ xp.reshape(weight, (width, weight.shape[2]))
