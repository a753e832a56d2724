"""Squash and dynamic routing (Sabour et al. 2017), for the capsule classifier and the induction network."""

from typing import Literal

import tensorflow as tf

_TINY = 1e-12  # keeps the gradient of a length finite at zero


def length(vectors: tf.Tensor) -> tf.Tensor:
    return tf.sqrt(tf.reduce_sum(vectors * vectors, axis=-1) + _TINY)


def squash(vectors: tf.Tensor) -> tf.Tensor:
    """Keeps each vector's direction, and turns its length n into n² / (1 + n²)."""
    norms = length(vectors)[..., None]
    return vectors * (norms / (1 + norms * norms))


def route(
    votes: tf.Tensor,
    *,
    iterations: int,
    among: Literal["outputs", "inputs"],
    gain: float = 1.0,
    present: tf.Tensor | None = None,
) -> tf.Tensor:
    """Output capsules of (batch, outputs, width), from `votes` of (batch, inputs, outputs, width).

    From zero logits, repeat: couplings = softmax(logits); outputs = squash(gain * sum(couplings * votes));
    logits += votes . outputs. The softmax makes either the outputs compete for each input, or the inputs for each
    output. `present`, (batch, inputs), is 0 where an input is padding.
    """
    logits = tf.zeros_like(votes[..., 0])
    if present is not None:
        votes *= present[:, :, None, None]
        logits += (present[:, :, None] - 1) * 1e9
    for remaining in reversed(range(iterations)):
        couplings = tf.nn.softmax(logits, axis=2 if among == "outputs" else 1)
        outputs = squash(gain * tf.reduce_sum(couplings[..., None] * votes, axis=1))
        if remaining:
            logits += tf.reduce_sum(votes * outputs[:, None], axis=3)
    return outputs
