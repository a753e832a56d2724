"""Trains a tagger, and the encoder under it, in TensorFlow."""

import math
import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, Protocol

import numpy as np
import tensorflow as tf

from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.models import crf, tagger_head
from rasa_nlu_ext.models import tagger_schedule as schedule
from rasa_nlu_ext.models.augmentation import Augmenter
from rasa_nlu_ext.models.epochs import epoch_bar, rate_factor
from rasa_nlu_ext.models.tagger import Tagger
from rasa_nlu_ext.models.tagger_batches import Batch, Batcher
from rasa_nlu_ext.models.tagging import Example, Tokens
from rasa_nlu_ext.options import bounded

_HEAD_RATE = 5e-3
_LAYER_DECAY = 0.9  # each layer's rate, relative to the one above it
_BETA_1, _BETA_2 = 0.9, 0.98
_LABEL_SMOOTHING = 0.05
_DROPOUT = 0.1
_HELD_OUT_UNTIL = 0.5  # of the epochs


class TrainingEncoder(Protocol):
    width: int
    depth: int
    trained_layers: list[list[tf.Variable]]

    def read(self, text: str, tokens: Tokens) -> Iterable[tuple[slice, np.ndarray, np.ndarray]]: ...

    def __call__(self, pieces: tf.Tensor, mask: tf.Tensor, training: bool) -> tf.Tensor: ...


@dataclass(frozen=True)
class TrainingSettings:
    """A zero for `epochs`, `batch_size` or `learning_rate` leaves it to the schedule."""

    intent_classification: bool = False
    use_crf: bool = True
    epochs: int = bounded(0, 0)
    batch_size: int = bounded(0, 0)
    gradient_accumulation_steps: int = bounded(1, 1)
    learning_rate: float = bounded(0.0, 0, 1)
    intent_loss_weight: float = bounded(1.0, 0, 1000)
    entity_loss_weight: float = bounded(1.0, 0.001, 1000)
    random_seed: int = bounded(0, 0, 2**31 - 1)

    def __post_init__(self) -> None:
        if self.intent_classification and not self.intent_loss_weight:
            raise UserError("With 'intent_classification: true', the option 'intent_loss_weight' must be above 0.")


class HeldOut(NamedTuple):
    logits: np.ndarray  # (examples, intents)
    intents: np.ndarray  # (examples,)


def train(
    tagger: Tagger,
    encoder: TrainingEncoder,
    examples: Sequence[Example],
    listed: Mapping[str, Sequence[str]],
    settings: TrainingSettings,
    *,
    epoch_fraction: float = 1.0,
) -> HeldOut | None:
    """Update `tagger.weights` and the encoder. `epoch_fraction` scales the automatic number of epochs.

    Where intents are wanted, some examples sit out the first half of training. Their logits at that point are returned,
    for calibration, and then they are learnt like the rest.
    """
    rng = random.Random(settings.random_seed)
    tf.random.set_seed(settings.random_seed)
    size = len(schedule.epoch_examples(examples, rng, for_intents=settings.intent_classification))
    n_epochs = settings.epochs or math.ceil(epoch_fraction * schedule.automatic_epochs(size, width=encoder.width))
    n_early = math.ceil(_HELD_OUT_UNTIL * n_epochs - 0.5)
    held_out = schedule.held_out_examples(examples, rng) if settings.intent_classification and n_early else []
    early = sorted(set(examples) - set(held_out))
    batch_size = settings.batch_size or schedule.automatic_batch_size(size)
    drop_rate = schedule.piece_drop_rate(n_epochs)
    batcher = Batcher(tagger, encoder.read, batch_size=batch_size, piece_drop_rate=drop_rate, rng=rng)
    augmenter = Augmenter(early, listed, rng)
    learner, result, epochs_done = _Learner(tagger, encoder, settings), None, 0.0

    with epoch_bar("BertCRFExtractor", n_epochs) as bar:
        for epoch in range(n_epochs):
            if epoch == n_early and held_out:
                result = learner.score(batcher.batches(held_out, noisy=False))
                augmenter = Augmenter(examples, listed, rng)
            shown = early if epoch < n_early else examples
            shown = schedule.epoch_examples(shown, rng, for_intents=settings.intent_classification)
            batches = batcher.batches([augmenter.vary(example) for example in shown], noisy=True)
            while group := list(islice(batches, settings.gradient_accumulation_steps)):
                share = sum(float(batch.intent_weight.sum()) for batch in group) / len(shown)
                loss = learner.step(group, rate_factor((epochs_done + share / 2) / n_epochs))
                epochs_done += share
                bar.set_postfix_str(f"loss {loss:.2f}", refresh=False)
                bar.update(min(round(epochs_done, 3), n_epochs) - bar.n)
    tagger.weights.update({name: variable.numpy() for name, variable in learner.head.items()})
    return result


class _Learner:
    def __init__(self, tagger: Tagger, encoder: TrainingEncoder, settings: TrainingSettings) -> None:
        self._scheme, self._encoder, self._settings = tagger.scheme, encoder, settings
        names = ["tags", "intents", "transitions"] if settings.use_crf else ["tags", "intents"]
        self.head = {name: tf.Variable(tagger.weights[name]) for name in names}

        top_rate = settings.learning_rate or schedule.automatic_rate(width=encoder.width, depth=encoder.depth)
        self._rates = [(variable, _HEAD_RATE) for variable in self.head.values()]
        for distance, layer in enumerate(reversed(encoder.trained_layers)):
            self._rates += [(variable, top_rate * _LAYER_DECAY**distance) for variable in layer]
        self._moments = [[tf.Variable(tf.zeros_like(variable)) for _ in range(2)] for variable, _ in self._rates]
        self._n_steps = 0

        n_features = tagger.weights["tags"].shape[1] - encoder.width
        shapes: list[list] = [[None, encoder.width], [None], [None, None], [None, n_features], [None], [], []]
        kinds = [*[tf.float32] * 4, tf.int32, tf.int32, tf.float32]
        signature = Batch(*(tf.TensorSpec([None, *shape], kind) for shape, kind in zip(shapes, kinds, strict=True)))
        self._gradients = tf.function(self._find_gradients, input_signature=[signature], autograph=False)
        self._update = tf.function(self._adam, autograph=False)

    def step(self, batches: list[Batch], rate_factor: float) -> float:
        """One update from the summed gradients of `batches`. Returns the mean loss."""
        loss, *gradients = self._gradients(batches[0])
        for batch in batches[1:]:
            loss, *gradients = map(tf.add, [loss, *gradients], self._gradients(batch))
        if not np.isfinite(loss):
            raise UserError("Training has diverged. Lower 'learning_rate' and the loss weights, or leave them out.")
        self._n_steps += 1
        self._update(gradients, tf.constant([rate_factor, _BETA_1**self._n_steps, _BETA_2**self._n_steps], tf.float32))
        return float(loss) / sum(len(batch.tags) for batch in batches)

    def score(self, batches: Iterable[Batch]) -> HeldOut:
        pairs = [(self._scores(Batch(*map(tf.constant, batch)), training=False)[1], batch.intent) for batch in batches]
        return HeldOut(*map(np.concatenate, zip(*pairs, strict=True)))

    def _scores(self, batch: Batch, *, training: bool) -> tuple[tf.Tensor, tf.Tensor]:
        vectors = tf.matmul(batch.pooling, self._encoder(batch.pieces, batch.piece_mask, training))
        if training:
            vectors = tf.nn.dropout(vectors, _DROPOUT)
        return tagger_head.scores(self.head, self._scheme.membership, vectors, batch.features)

    def _find_gradients(self, batch: Batch) -> list[tf.Tensor]:
        emissions, logits = self._scores(batch, training=True)
        emissions = tf.reshape(emissions, [tf.shape(batch.tags)[0], -1, len(self._scheme.barriers)])
        targets = (
            tf.one_hot(batch.intent, logits.shape[1]) * (1 - _LABEL_SMOOTHING) + _LABEL_SMOOTHING / logits.shape[1]
        )
        intent_loss = tf.reduce_sum(batch.intent_weight * tf.nn.softmax_cross_entropy_with_logits(targets, logits))
        # Without a CRF every transition is allowed and scores 0, which makes the tokens independent.
        transitions = tf.zeros_like(self._scheme.barriers)
        if self._settings.use_crf:
            transitions = tagger_head.transition_scores(self.head, self._scheme.membership)
            transitions += self._scheme.barriers
        entity_loss = _crf_loss(emissions, transitions, batch.tags, tf.reduce_sum(batch.features[:, :, 0], axis=1))
        loss = self._settings.intent_loss_weight * intent_loss + self._settings.entity_loss_weight * entity_loss
        return [loss, *tf.gradients(loss, [variable for variable, _ in self._rates])]

    def _adam(self, gradients: list[tf.Tensor], numbers: tf.Tensor) -> None:
        """The fused kernel, which Keras's optimizers offer with only one rate for all variables."""
        factor, beta_1_power, beta_2_power = tf.unstack(numbers)
        for (variable, rate), (mean, square), gradient in zip(self._rates, self._moments, gradients, strict=True):
            tf.raw_ops.ResourceApplyAdam(
                var=variable.handle,
                m=mean.handle,
                v=square.handle,
                beta1_power=beta_1_power,
                beta2_power=beta_2_power,
                lr=rate * factor,
                beta1=_BETA_1,
                beta2=_BETA_2,
                epsilon=1e-5,
                grad=gradient,
            )


def _crf_loss(emissions: tf.Tensor, transitions: tf.Tensor, tags: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    """Forward-backward gives the gradient outright, far faster than differentiating a loop over the tokens."""

    def in_numpy(*arguments: np.ndarray) -> list[np.ndarray]:
        value, *gradients = crf.negative_log_likelihood(*arguments)
        return [np.asarray(array, np.float32) for array in (value.sum(), *gradients)]

    @tf.custom_gradient
    def loss(*scores: tf.Tensor) -> tuple[tf.Tensor, Any]:
        value, *gradients = tf.numpy_function(in_numpy, [*scores, tags, lengths], [tf.float32] * 3)
        gradients = [tf.ensure_shape(gradient, score.shape) for gradient, score in zip(gradients, scores, strict=True)]
        return tf.ensure_shape(value, []), lambda upstream: [upstream * gradient for gradient in gradients]

    return loss(emissions, transitions)
