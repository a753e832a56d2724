"""A BiLSTM and capsules over token vectors (Sabour et al. 2017; primary capsules by attention as in Xia et al. 2018).

    tokens   (batch, tokens, width)   standardised, then a BiLSTM
    states   (batch, tokens, 2 * lstm_width)
    primary  (batch, primary_capsules, 2 * lstm_width)   each an attention-weighted mean of the states, squashed
    votes    (batch, primary_capsules + 2, intents, capsule_width)   the extra two from the whole message
    lengths  (batch, intents)   of the routed capsules, from 0 to 1

Two things differ from the papers. The sentence vector and the character n-grams are primary capsules too, and the
former's votes start out as the intents' means, so that ten examples an intent are enough. And the couplings are
multiplied by the number of intents, or a large bot's capsules would all start near zero, where squash has no gradient.
"""

import math
from dataclasses import dataclass

import numpy as np
import tensorflow as tf

from rasa_nlu_ext.models.arrays import Array, Weights, library, sigmoid, softmax
from rasa_nlu_ext.models.lstm import bilstm
from rasa_nlu_ext.models.metric import NGRAM_WIDTH
from rasa_nlu_ext.models.routing import length, route, squash
from rasa_nlu_ext.options import bounded

# The margin loss, as in Sabour et al.
PRESENT_MARGIN, ABSENT_MARGIN, ABSENT_WEIGHT = 0.9, 0.1, 0.5
# These scales are part of the stored format. They let one learning rate suit all the weights.
TOKEN_SCALE = 0.5
NGRAM_SCALE = 8.0
_NGRAM_CAPSULE_WIDTH = 32
_START_GAIN, _START_BIAS = 1.5, 0.2


@dataclass(frozen=True)
class CapsuleSettings:
    epochs: int = bounded(0, 0, 10_000)
    batch_size: int = bounded(32, 1)
    learning_rate: float = bounded(0.003, 0.000001, 1)
    drop_rate: float = bounded(0.4, 0, 0.9)
    use_bilstm: bool = True
    use_capsules: bool = True
    lstm_width: int = bounded(64, 1, 1024)
    primary_capsules: int = bounded(4, 1, 64)
    capsule_width: int = bounded(8, 1, 64)
    routing_iterations: int = bounded(3, 1, 10)
    random_seed: int = bounded(0, 0)


def initial_weights(
    settings: CapsuleSettings, tokens: np.ndarray, means: np.ndarray, random: np.random.Generator
) -> Weights:
    """`tokens` is a sample of token vectors, and `means` has a sentence vector of unit length for each capsule."""

    def normal(*shape: int, spread: float = 1.0) -> np.ndarray:
        return random.normal(0, spread / np.sqrt(shape[-2]), shape)

    width, hidden = tokens.shape[1], settings.lstm_width
    votes = len(means), settings.capsule_width if settings.use_capsules else 1
    sentence_votes, bias = np.zeros((means.shape[1], *votes)), np.zeros(votes)
    sentence_votes[:, :, 0], bias[:, 0] = _START_GAIN * means.T, _START_BIAS
    # Halfway to one scale for all columns, since a few examples tell little about each.
    variances = tokens.var(axis=0) + tokens.var(axis=0).mean() + 0.01 * np.mean(tokens**2) + 1e-12
    weights = {
        "centre": tokens.mean(axis=0),
        "scale": TOKEN_SCALE * np.sqrt(2 / variances),
        "attention": normal(2 * hidden, settings.primary_capsules),
        "votes": normal(settings.primary_capsules, 2 * hidden, math.prod(votes), spread=0.1),
        "sentence_votes": sentence_votes.reshape(len(sentence_votes), -1),
        "vote_bias": bias,
        "ngrams": np.zeros((NGRAM_WIDTH, _NGRAM_CAPSULE_WIDTH)),
        "ngram_votes": normal(_NGRAM_CAPSULE_WIDTH, math.prod(votes), spread=0.5),
    }
    if settings.use_bilstm:
        weights |= {"lstm": normal(2, width + hidden, 4 * hidden), "lstm_bias": np.zeros((2, 4 * hidden))}
    else:
        weights |= {"projection": normal(width, 2 * hidden), "projection_bias": np.zeros(2 * hidden)}
    return {name: array.astype(np.float32) for name, array in weights.items()}


def capsule_lengths(
    settings: CapsuleSettings,
    weights: Weights,
    tokens: Array,
    counts: Array,
    sentence: Array,
    ngrams: Array,
    seed: tf.Tensor | None = None,
) -> Array:
    """(batch, capsules). Only the first `counts` of each row of `tokens` matter. A `seed` turns dropout on."""

    def dropout(values: Array, place: int) -> Array:
        if seed is None:
            return values
        return tf.nn.experimental.stateless_dropout(values, settings.drop_rate, tf.stack([seed, place]))

    xp = library(tokens)
    inputs = dropout((tokens - weights["centre"]) * weights["scale"], 0)
    if settings.use_bilstm:
        states = bilstm(weights["lstm"], weights["lstm_bias"], inputs, counts)
    else:
        states = xp.tanh(inputs @ weights["projection"] + weights["projection_bias"])
    places = xp.cumsum(xp.ones_like(tokens[:, None, :, 0]), axis=2)
    present = xp.asarray(places <= xp.asarray(counts, np.float32)[:, None, None], np.float32)
    attention = softmax(xp.transpose(states @ weights["attention"], [0, 2, 1]) + (present - 1) * 1e9, axis=2) * present
    primary = dropout(squash(attention @ states), 1)

    from_sentence = dropout(sentence, 2) @ weights["sentence_votes"] + xp.reshape(weights["vote_bias"], [-1])
    from_ngrams = dropout(NGRAM_SCALE * ngrams, 3) @ weights["ngrams"] @ weights["ngram_votes"]
    from_tokens = xp.transpose(xp.transpose(primary, [1, 0, 2]) @ weights["votes"], [1, 0, 2])
    votes = xp.concatenate([from_tokens, from_sentence[:, None], from_ngrams[:, None]], axis=1)
    votes = xp.reshape(votes, [-1, settings.primary_capsules + 2, *weights["vote_bias"].shape])
    if not settings.use_capsules:
        return sigmoid(4 * (xp.sum(votes, axis=(1, 3)) - 1))  # as squash, it is a half at 1
    return length(route(votes, iterations=settings.routing_iterations, among="outputs", gain=votes.shape[2]))


def margin_loss(lengths: tf.Tensor, wanted: tf.Tensor) -> tf.Tensor:
    """For each example. `wanted` is 1 for each of its intents and 0 for the rest."""
    too_short, too_long = tf.nn.relu(PRESENT_MARGIN - lengths), tf.nn.relu(lengths - ABSENT_MARGIN)
    return tf.reduce_sum(wanted * too_short**2 + ABSENT_WEIGHT * (1 - wanted) * too_long**2, axis=1)
