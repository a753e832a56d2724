"""Encoders as a training loop sees them: a checkpoint in transformers' TensorFlow layers, or a frozen graph."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from rasa_nlu_ext.encoders.checkpoint import Affine, Checkpoint
from rasa_nlu_ext.encoders.encoder import Encoder
from rasa_nlu_ext.encoders.runtime import FILE_NAME
from rasa_nlu_ext.encoders.token_windows import pooling_matrix, token_windows
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.text import without_surrogates

_DROPOUT = 0.1
_MASKED = -1e4
# Where each part of a checkpoint's layer lies in a TFBertLayer.
_PATHS = {
    "query": "attention.self_attention.query",
    "key": "attention.self_attention.key",
    "value": "attention.self_attention.value",
    "mix": "attention.dense_output.dense",
    "mix_norm": "attention.dense_output.LayerNorm",
    "up": "intermediate.dense",
    "down": "bert_output.dense",
    "down_norm": "bert_output.LayerNorm",
}

# The tokens that a window reads, a vector for each of its pieces, and the (tokens, pieces) matrix that pools them.
Reading = tuple[slice, np.ndarray, np.ndarray]


class FrozenEncoder:
    """Runs the served graph itself, so nothing is left for TensorFlow."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self.width = encoder.encode(["a"])[0].pieces.shape[1]
        self.depth = 0
        self.trained_layers: list[list[tf.Variable]] = []

    def read(self, text: str, tokens: Sequence[tuple[int, int]]) -> Iterator[Reading]:
        for window in token_windows(text, tokens):
            (encoding,) = self._encoder.encode([window.text])
            yield window.read, encoding.pieces, pooling_matrix(encoding.spans, window.tokens)

    def __call__(self, pieces: tf.Tensor, mask: tf.Tensor, training: bool) -> tf.Tensor:
        return pieces

    def save(self, folder: Path) -> None:
        self._encoder.save(folder)


class TrainableEncoder:
    """Trains the top layers of a checkpoint. The word table stays in NumPy, since it may be most of the weights."""

    def __init__(self, checkpoint: Checkpoint, *, n_trained_layers: int, precision: str = "int8") -> None:
        self._checkpoint, self._precision = checkpoint, precision
        self.width, self.depth = checkpoint.words.shape[1], len(checkpoint.layers)
        self._first, *_, self._last = checkpoint.tokenizer.encode("a").ids
        self._layers = _bert_layers(checkpoint)
        self._n_frozen = max(0, self.depth - n_trained_layers)
        self.trained_layers = [layer.trainable_variables for layer in self._layers[self._n_frozen :]]

    def read(self, text: str, tokens: Sequence[tuple[int, int]]) -> Iterator[Reading]:
        room = len(self._checkpoint.positions) - 2
        for window in token_windows(text, tokens):
            pieces = self._checkpoint.tokenizer.encode(without_surrogates(window.text), add_special_tokens=False)
            spans = np.array(pieces.offsets, np.int32).reshape(-1, 2)
            ids = pieces.ids
            # Where words fall into very many pieces, even this window may be too long.
            for start in range(0, max(len(ids), 1), room):
                pooling = pooling_matrix(spans[start : start + room], window.tokens)
                reached = np.flatnonzero(pooling.any(axis=1)) if len(ids) > room else np.arange(len(pooling))
                if len(reached):
                    read = slice(window.read.start + reached[0], window.read.start + reached[-1] + 1)
                    vectors = self._checkpoint.words[[self._first, *ids[start : start + room], self._last]]
                    padded = np.zeros((read.stop - read.start, len(vectors)), np.float32)
                    padded[:, 1:-1] = pooling[reached[0] : reached[-1] + 1]
                    yield read, vectors, padded

    def __call__(self, pieces: tf.Tensor, mask: tf.Tensor, training: bool) -> tf.Tensor:
        """From word vectors of (batch, pieces, width), with a `mask` of 0 on padding, to the last layer's vectors."""
        checkpoint, length = self._checkpoint, tf.shape(pieces)[1]
        hidden = pieces + tf.constant(checkpoint.positions)[:length]
        mean, variance = tf.nn.moments(hidden, [2], keepdims=True)
        norm = checkpoint.embedding_norm
        hidden = tf.nn.batch_normalization(hidden, mean, variance, norm.bias, norm.weight, checkpoint.norm_epsilon)
        if training:
            hidden = tf.nn.dropout(hidden, _DROPOUT)
        bias = (1 - mask[:, None, None, :]) * _MASKED
        if checkpoint.distance_bias is not None:
            distances = tf.range(length)[None] - tf.range(length)[:, None] + len(checkpoint.positions) - 1
            bias += tf.gather(checkpoint.distance_bias, distances, axis=1)
        for index, layer in enumerate(self._layers):
            hidden = _run(layer, hidden, bias, training=training and index >= self._n_frozen)
        return hidden

    def save(self, folder: Path) -> None:
        """Write what `loading.load_encoder` needs."""
        from rasa_nlu_ext.encoders.graph import build_graph

        (folder / FILE_NAME).write_bytes(build_graph(self.checkpoint(), precision=self._precision))

    def checkpoint(self) -> Checkpoint:
        """The checkpoint with the weights as they are now."""
        layers = [
            {part: Affine(*_part(layer, part).get_weights()) for part in _PATHS}
            for layer in self._layers[self._n_frozen :]
        ]
        return replace(self._checkpoint, layers=[*self._checkpoint.layers[: self._n_frozen], *layers])


def _bert_layers(checkpoint: Checkpoint) -> list[Any]:
    try:
        from transformers.models.bert.configuration_bert import BertConfig
        from transformers.models.bert.modeling_tf_bert import TFBertLayer
    except ImportError as error:
        raise UserError(
            f"Fine-tuning needs the package transformers ({error}). Run: pip install 'rasa-nlu-ext[rasa]'. "
            "Or set 'freeze_encoder: true', which is less accurate."
        ) from error

    width, inner_width = checkpoint.layers[0]["up"].weight.shape
    config = BertConfig(
        hidden_size=width,
        intermediate_size=inner_width,
        num_attention_heads=checkpoint.n_heads,
        hidden_act=checkpoint.activation,
        layer_norm_eps=checkpoint.norm_epsilon,
        hidden_dropout_prob=_DROPOUT,
        attention_probs_dropout_prob=0.0,
    )
    layers = [TFBertLayer(config) for _ in checkpoint.layers]
    for layer, parts in zip(layers, checkpoint.layers, strict=True):
        _run(layer, tf.zeros((1, 1, width)), None, training=False)  # creates the variables
        for part, affine in parts.items():
            _part(layer, part).set_weights([affine.weight, affine.bias])
    return layers


def _run(layer: Any, hidden: tf.Tensor, attention_bias: tf.Tensor | None, *, training: bool) -> tf.Tensor:
    return layer(hidden, attention_bias, None, None, None, None, False, training=training)[0]


def _part(layer: Any, part: str) -> Any:
    return reduce(getattr, _PATHS[part].split("."), layer)
