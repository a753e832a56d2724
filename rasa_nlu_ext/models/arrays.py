"""Lets a network be written once: it trains on TensorFlow's tensors, and serves on NumPy's arrays.

On one message, TensorFlow takes several times as long as NumPy, and its threads do not survive a fork.
"""

from types import ModuleType
from typing import Any

import numpy as np

Array = Any  # of NumPy or of TensorFlow
Weights = dict[str, Array]


def library(array: Array) -> ModuleType:
    """NumPy, or TensorFlow's copy of its interface."""
    if isinstance(array, np.ndarray):
        return np
    import tensorflow as tf

    return tf.experimental.numpy


def softmax(logits: Array, axis: int) -> Array:
    xp = library(logits)
    odds = xp.exp(logits - xp.max(logits, axis=axis, keepdims=True))
    return odds / xp.sum(odds, axis=axis, keepdims=True)


def sigmoid(logits: Array) -> Array:
    return 0.5 + 0.5 * library(logits).tanh(0.5 * logits)
