"""How like its own intent and its likeliest rival each example is, with the example itself left out.

An example is compared with a bounded sample of its own intent and of a few rivals, so time and memory are linear
in the number of examples. Rows are sorted by intent.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rasa_nlu_ext.models.leaders import N_NEIGHBOURS, local_outlier_factors, nearest_neighbours
from rasa_nlu_ext.models.ngrams import ngram_counts
from rasa_nlu_ext.vectors import unit_rows, whitening

_N_RIVALS = 3
_N_NEAREST = 3
_MAX_SAMPLE = 300
_N_HASHES, _SPELLING_WIDTH = 2**20, 512
_ROWS_AT_ONCE = 4096
# Added to the within-intent covariance, in units of its mean variance. Few examples need more.
_RIDGE, _RIDGE_EXAMPLES = 1.0, 1000


class Views(NamedTuple):
    """Unit rows for the examples: the encoder's, the same with variation inside intents damped, and n-grams."""

    meaning: np.ndarray
    whitened: np.ndarray
    spelling: np.ndarray


class Likeness(NamedTuple):
    """Cosines between each example and one intent, and the row of that intent's nearest example."""

    to_mean: np.ndarray
    to_few_nearest: np.ndarray
    in_meaning: np.ndarray
    in_spelling: np.ndarray
    nearest: np.ndarray

    @property
    def overall(self) -> np.ndarray:
        return self.to_mean + self.to_few_nearest + self.in_spelling / 2


def views_of(texts: Sequence[str], vectors: np.ndarray, labels: np.ndarray) -> Views:
    return Views(vectors, _whitened(vectors, labels), _spelling(texts))


def intent_rows(labels: np.ndarray) -> list[np.ndarray]:
    return np.split(np.arange(len(labels)), np.flatnonzero(np.diff(labels)) + 1)


def sample(rows: np.ndarray, size: int = _MAX_SAMPLE) -> np.ndarray:
    return rows if len(rows) <= size else rows[np.linspace(0, len(rows) - 1, size).astype(int)]


def own_and_rival(
    views: Views, labels: np.ndarray, text_ids: np.ndarray, trusted: np.ndarray
) -> tuple[Likeness, Likeness]:
    """Only trusted rows serve as evidence, and no row does for another with the same text."""
    members = [rows[trusted[rows]] if trusted[rows].any() else rows for rows in intent_rows(labels)]
    sums = np.stack([views.whitened[rows].sum(axis=0) for rows in members])
    candidates = np.column_stack([labels, _rivals(views.whitened, labels, unit_rows(sums))])
    table = np.zeros((len(Likeness._fields), *candidates.shape))
    order = np.argsort(candidates, axis=None, kind="stable")
    bounds = np.searchsorted(candidates.ravel()[order], np.arange(len(members) + 1))
    for intent, rows in enumerate(members):
        for cells in _chunks(order[bounds[intent] : bounds[intent + 1]]):
            queries, slots = np.divmod(cells, candidates.shape[1])
            table[:, queries, slots] = _likeness(views, text_ids, queries, rows, sums[intent])
    if len(members) == 1:
        return Likeness(*table[:, :, 0]), Likeness(*np.zeros(table.shape[:2]))
    best = 1 + Likeness(*table).overall[:, 1:].argmax(axis=1)
    return Likeness(*table[:, :, 0]), Likeness(*table[:, np.arange(len(labels)), best])


def outlier_factors(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each row's local outlier factor within its intent. A huge intent is dealt into parts that are judged apart."""
    factors = np.ones(len(labels))
    for rows in intent_rows(labels):
        n_parts = -(-len(rows) // _ROWS_AT_ONCE)
        for part in (rows[first::n_parts] for first in range(n_parts) if len(rows) > 2):
            factors[part] = local_outlier_factors(*nearest_neighbours(vectors[part], min(N_NEIGHBOURS, len(part) // 2)))
    return factors


def _likeness(
    views: Views, text_ids: np.ndarray, queries: np.ndarray, members: np.ndarray, total: np.ndarray
) -> Likeness:
    references = sample(members)
    is_same_text = text_ids[queries, None] == text_ids[references]
    meaning, whitened, spelling = (
        np.where(is_same_text, -np.inf, view[queries] @ view[references].T) for view in views
    )
    vectors = views.whitened[queries]
    is_member = np.isin(text_ids[queries], text_ids[members])
    to_mean = np.einsum("ij,ij->i", vectors, unit_rows(total - vectors * is_member[:, None]))
    if len(members) == 1:
        to_mean[is_member] = 0
    nearest = references[(whitened + spelling / 2).argmax(axis=1)]
    return Likeness(
        to_mean,
        _top_mean(whitened, _N_NEAREST),
        _top_mean(meaning, 2),
        _top_mean(spelling, 2),
        nearest,
    )


def _top_mean(cosines: np.ndarray, size: int) -> np.ndarray:
    top = _take_largest(cosines, size)[1]
    is_real = np.isfinite(top)
    return np.where(is_real, top, 0).sum(axis=1) / np.maximum(is_real.sum(axis=1), 1)


def _take_largest(cosines: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns and the values of each row's largest cells, which are overwritten. For a few, this beats sorting."""
    rows = np.arange(len(cosines))
    columns, values = np.zeros((len(rows), size), dtype=int), np.zeros((len(rows), size))
    for rank in range(size):
        columns[:, rank] = cosines.argmax(axis=1)
        values[:, rank] = cosines[rows, columns[:, rank]]
        cosines[rows, columns[:, rank]] = -np.inf
    return columns, values


def _rivals(vectors: np.ndarray, labels: np.ndarray, means: np.ndarray) -> np.ndarray:
    n_rivals = min(_N_RIVALS, len(means) - 1)
    rivals = np.zeros((len(labels), n_rivals), dtype=int)
    for rows in _chunks(np.arange(len(labels))):
        cosines = vectors[rows] @ means.T
        cosines[np.arange(len(rows)), labels[rows]] = -np.inf
        rivals[rows] = _take_largest(cosines, n_rivals)[0]
    return rivals


def _whitened(vectors: np.ndarray, labels: np.ndarray) -> np.ndarray:
    n_rows, width = vectors.shape
    means = np.stack([vectors[rows].mean(axis=0) for rows in intent_rows(labels)])
    scatter = np.zeros((width, width))
    for rows in _chunks(np.arange(n_rows)):
        deviations = vectors[rows] - means[labels[rows]]
        scatter += deviations.T @ deviations
    transform = whitening(scatter, trust=1 / (1 + _RIDGE + _RIDGE_EXAMPLES / n_rows))
    # With few intents, their centre is mostly what they are about, so less of it is taken away.
    centre = means.sum(axis=0) / (len(means) + 10)
    whitened = vectors @ transform
    whitened -= centre @ transform
    return unit_rows(whitened, out=whitened)


def _spelling(texts: Sequence[str]) -> np.ndarray:
    """TF-IDF of character n-grams, folded with random signs into few columns, which keeps cosines roughly."""
    spelling = np.zeros((len(texts), _SPELLING_WIDTH), np.float32)
    all_columns = [(ngram_counts(text)[0] % _N_HASHES).astype(np.int32) for text in texts]
    n_texts_with = np.bincount(np.concatenate(all_columns))
    for rows in _chunks(np.arange(len(texts))):
        chunk = all_columns[rows[0] : rows[-1] + 1]
        columns = np.concatenate(chunk)
        weights = np.log((len(texts) + 1) / n_texts_with[columns]) * (1 - 2 * (columns // _SPELLING_WIDTH % 2))
        cells = (
            np.repeat(np.arange(len(rows)), [len(own) for own in chunk]) * _SPELLING_WIDTH + columns % _SPELLING_WIDTH
        )
        spelling[rows] = np.bincount(cells, weights, len(rows) * _SPELLING_WIDTH).reshape(len(rows), -1)
    return unit_rows(spelling, out=spelling)


def _chunks(rows: np.ndarray) -> Iterator[np.ndarray]:
    return (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))
