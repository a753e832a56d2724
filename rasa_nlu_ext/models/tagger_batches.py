"""From examples to the padded arrays that a training step takes."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rasa_nlu_ext.models.tagger import Tagger
from rasa_nlu_ext.models.tagging import Example, Tokens, without_loose_ends
from rasa_nlu_ext.models.token_features import N_SHAPES, mark_shared_pieces, token_features
from rasa_nlu_ext.text import word_spans

# For each window of a text: the tokens that it reads, its pieces' vectors, and the matrix that pools them into tokens.
Reader = Callable[[str, Tokens], Iterable[tuple[slice, np.ndarray, np.ndarray]]]

_POOL_SIZE = 512  # examples are sorted by length within pools of this size, so that batches have little padding
_MATCH_DROP_RATE = 0.4  # hiding matches teaches the model to find values that are not listed too


class Batch(NamedTuple):
    """Or, without the first axis, one window of one example."""

    pieces: np.ndarray  # (batch, pieces, width)
    piece_mask: np.ndarray  # (batch, pieces)
    pooling: np.ndarray  # (batch, tokens, pieces)
    features: np.ndarray  # (batch, tokens, features)
    tags: np.ndarray  # (batch, tokens)
    intent: np.ndarray  # (batch,)
    intent_weight: np.ndarray  # (batch,): the windows of a long example share one weight


class Batcher:
    def __init__(
        self, tagger: Tagger, read: Reader, *, batch_size: int, piece_drop_rate: float, rng: random.Random
    ) -> None:
        self._tagger, self._read, self._batch_size, self._rng = tagger, read, batch_size, rng
        self._piece_drop_rate = piece_drop_rate
        self._intent_index = {intent: index for index, intent in enumerate(tagger.intents)}

    def batches(self, examples: Sequence[Example], *, noisy: bool) -> Iterator[Batch]:
        for first in range(0, len(examples), _POOL_SIZE):
            pool = [window for example in examples[first:][:_POOL_SIZE] for window in self._windows(example, noisy)]
            pool.sort(key=lambda window: len(window.pieces))
            starts = list(range(0, len(pool), self._batch_size))
            self._rng.shuffle(starts)
            for start in starts:
                yield Batch(*map(_padded, zip(*pool[start : start + self._batch_size], strict=True)))

    def _windows(self, example: Example, noisy: bool) -> Iterator[Batch]:
        tokens = word_spans(example.text)
        tags = self._tagger.scheme.tags(example, tokens)
        features = token_features(example.text, tokens, self._tagger.lexicon)
        if noisy and self._rng.random() < _MATCH_DROP_RATE:
            features[:, N_SHAPES:] = 0
        windows = list(self._read(example.text, tokens))
        for read, pieces, pooling in windows:
            if noisy:
                inner = range(1, len(pieces) - 1)
                pieces[[index for index in inner if self._rng.random() < self._piece_drop_rate]] = 0
            mark_shared_pieces(features[read], pooling)
            yield Batch(
                pieces,
                np.ones(len(pieces), np.float32),
                pooling,
                features[read],
                without_loose_ends(tags[read]),
                np.array(self._intent_index[example.intent], np.int32),
                np.array(1 / len(windows), np.float32),
            )


def _padded(arrays: Sequence[np.ndarray]) -> np.ndarray:
    result = np.zeros((len(arrays), *map(max, zip(*(array.shape for array in arrays), strict=True))), arrays[0].dtype)
    for index, array in enumerate(arrays):
        place = index, *map(slice, array.shape)
        result[place] = array
    return result
