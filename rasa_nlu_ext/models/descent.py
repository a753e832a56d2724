"""The training loop of the capsule classifier and the induction network.

A network is a few functions of named weights. The same functions run here in TensorFlow and in use in NumPy, and only
the arrays are stored.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
import tensorflow as tf

from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.models import confidence
from rasa_nlu_ext.models.arrays import Weights
from rasa_nlu_ext.models.epochs import epoch_bar, rate_factor

_HELD_OUT_UNTIL = 0.5  # of the epochs
_MAX_HELD_OUT = 400


class Schedule(Protocol):
    epochs: int  # 0 leaves it to the task
    learning_rate: float
    random_seed: int


class Task(Protocol):
    """A network and its training examples, which are known by their row numbers."""

    labels: np.ndarray
    signature: list[tf.TensorSpec]  # of a batch
    typical_sharpness: float

    def automatic_epochs(self) -> int: ...

    def initial_weights(self, rows: np.ndarray, random: np.random.Generator) -> Weights: ...

    def optimizer(self, rate: tf.Variable) -> Any: ...

    def epoch(self, rows: np.ndarray, random: np.random.Generator) -> Sequence[Any]:
        """The rows of each step."""

    def batch(self, step: Any, random: np.random.Generator) -> list[np.ndarray]: ...

    def loss(self, weights: Weights, *batch: tf.Tensor) -> tf.Tensor: ...

    def scores(self, weights: Weights, rows: np.ndarray, held_out: np.ndarray) -> np.ndarray:
        """(held-out rows, labels), from a network that knows only `rows`."""

    def served(self, weights: Weights) -> Weights:
        """What serving needs beside the weights."""


def train(
    task: Task,
    is_name: np.ndarray,
    *,
    epochs: int,
    learning_rate: float,
    seed: int,
    title: str,
    earlier: Weights | None = None,
) -> Weights:
    """The arrays to store, with the `sharpness` that calibrates the scores.

    Some examples sit out the first half of training, are scored for calibration, and are then learnt like the rest.
    An `earlier` result has seen them already, so training that goes on from one keeps its sharpness.
    """
    random, everything = np.random.default_rng(seed), np.arange(len(task.labels))
    n_early = 0 if earlier else math.floor(_HELD_OUT_UNTIL * epochs)
    folds = confidence.held_out_folds(task.labels, ~is_name, random) if n_early else []
    held_out = folds[0][:_MAX_HELD_OUT] if folds else everything[:0]
    early = np.setdiff1d(everything, held_out)
    start, sharpness = task.initial_weights(early, random), task.typical_sharpness
    if earlier:
        if any(earlier[name].shape != array.shape for name, array in start.items()):
            raise UserError("The model to fine-tune was trained on other features. Train without --finetune.")
        start, sharpness = {name: earlier[name] for name in start}, earlier["sharpness"].item()
    weights = {name: tf.Variable(array, dtype=tf.float32) for name, array in start.items()}
    step = _step_function(task, weights)

    with epoch_bar(title, epochs) as bar:
        for epoch in range(epochs):
            if epoch == n_early and len(held_out):
                scores = task.scores(_arrays(weights), early, held_out)
                sharpness = confidence.fit_sharpness(scores, task.labels[held_out], typical=task.typical_sharpness)
            steps = task.epoch(early if epoch < n_early else everything, random)
            for number, rows in enumerate(steps):
                rate = learning_rate * rate_factor((epoch + (number + 0.5) / len(steps)) / epochs)
                loss = float(step(np.float32(rate), *task.batch(rows, random)))
                if not math.isfinite(loss):
                    raise UserError("Training has diverged. Lower 'learning_rate', or leave it out.")
                bar.set_postfix_str(f"loss {loss:.3f}", refresh=False)
                bar.update(epoch + (number + 1) / len(steps) - bar.n)
        result = _arrays(weights)
        return result | task.served(result) | {"sharpness": np.array([sharpness])}


def _step_function(task: Task, weights: Weights) -> Callable[..., tf.Tensor]:
    current_rate = tf.Variable(0.0)
    optimizer = task.optimizer(current_rate)

    def step(rate: tf.Tensor, *batch: tf.Tensor) -> tf.Tensor:
        current_rate.assign(rate)
        loss, variables = task.loss(weights, *batch), list(weights.values())
        pairs = zip(tf.gradients(loss, variables), variables, strict=True)
        optimizer.apply_gradients([pair for pair in pairs if pair[0] is not None])
        return loss

    graph = tf.function(step, autograph=False).get_concrete_function(tf.TensorSpec([]), *task.signature)
    return lambda *inputs: graph(*map(tf.constant, inputs))


def _arrays(variables: Weights) -> Weights:
    return {name: variable.numpy() for name, variable in variables.items()}
