"""A bidirectional LSTM. Training uses TensorFlow's fused kernel; Keras's layer is slow to trace and to run."""

import numpy as np
import tensorflow as tf

from rasa_nlu_ext.models.arrays import Array, library, sigmoid

_FORGET_BIAS, _CELL_LIMIT = 1.0, 3.0


def bilstm(kernels: Array, biases: Array, inputs: Array, counts: Array) -> Array:
    """States of (batch, tokens, 2 * hidden), from `kernels` of (2, width + hidden, 4 * hidden).

    Only the first `counts` tokens are real. Padding comes after them in both directions, so it reaches none.
    """
    xp = library(inputs)
    reverse, run = (_reverse_arrays, _run_arrays) if xp is np else (_reverse_tensors, _run_tensors)
    steps = xp.transpose(inputs, [1, 0, 2])
    forward, backward = run([steps, reverse(steps, counts)], kernels, biases)
    return xp.transpose(xp.concatenate([forward, reverse(backward, counts)], axis=2), [1, 0, 2])


def _reverse_tensors(steps: tf.Tensor, counts: tf.Tensor) -> tf.Tensor:
    return tf.reverse_sequence(steps, counts, seq_axis=0, batch_axis=1)


def _reverse_arrays(steps: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return steps[counts - 1 - np.arange(len(steps))[:, None], np.arange(len(counts))]


def _run_tensors(directions: list[tf.Tensor], kernels: tf.Tensor, biases: tf.Tensor) -> list[tf.Tensor]:
    hidden, shape = biases.shape[1] // 4, tf.shape(directions[0], tf.int64)
    start, no_peephole = tf.zeros([shape[1], hidden]), tf.zeros([hidden])
    return [
        tf.raw_ops.BlockLSTM(
            seq_len_max=shape[0],
            x=steps,
            cs_prev=start,
            h_prev=start,
            w=kernel,
            wci=no_peephole,
            wcf=no_peephole,
            wco=no_peephole,
            b=bias,
            forget_bias=_FORGET_BIAS,
            cell_clip=_CELL_LIMIT,
        ).h
        for steps, kernel, bias in zip(directions, tf.unstack(kernels), tf.unstack(biases), strict=True)
    ]


def _run_arrays(directions: list[np.ndarray], kernels: np.ndarray, biases: np.ndarray) -> np.ndarray:
    """Both directions in one loop. The gates are in BlockLSTM's order: input, candidate, forget, output."""
    n_steps, n_texts, width = directions[0].shape
    fed = np.reshape(directions, (2, -1, width)) @ kernels[:, :width] + biases[:, None]
    fed = fed.reshape(2, n_steps, n_texts, 4, -1)
    fed[:, :, :, 2] += _FORGET_BIAS
    states = np.empty_like(fed[:, :, :, 0])
    cell = state = np.zeros_like(states[:, 0])
    for step in range(n_steps):
        logits = fed[:, step] + (state @ kernels[:, width:]).reshape(2, n_texts, 4, -1)
        gates = sigmoid(logits)
        cell = gates[:, :, 0] * np.tanh(logits[:, :, 1]) + gates[:, :, 2] * cell
        cell = np.minimum(np.maximum(cell, -_CELL_LIMIT), _CELL_LIMIT)
        states[:, step] = state = gates[:, :, 3] * np.tanh(cell)
    return states
