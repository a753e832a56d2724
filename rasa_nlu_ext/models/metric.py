"""The learnt space in which messages and prototypes are compared by their dot product.

A point has a part for each dense feature vector (centred, mildly whitened within classes, unit length) and a part for
character n-grams (TF-IDF, folded with random signs into a fixed width).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy import sparse

from rasa_nlu_ext.models.labels import membership
from rasa_nlu_ext.models.ngrams import TELLING, ngram_counts
from rasa_nlu_ext.vectors import unit_rows, whitening

NGRAM_WIDTH = 4096
# How far the within-class covariance is trusted, given plenty of examples. More helped nearest-prototype accuracy on
# dev sets, and hurt the read-out's.
WHITENING = 0.2


@dataclass(frozen=True)
class Inputs:
    """What a classifier knows of some messages."""

    blocks: list[np.ndarray]  # each (messages, width)
    ngrams: list[tuple[np.ndarray, np.ndarray]]
    has_words: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str], blocks: Sequence[np.ndarray]) -> "Inputs":
        units = [unit_rows(block.astype(np.float32)) for block in blocks]
        has_words = np.array([any(map(str.isalnum, text)) for text in texts], bool)
        return cls(units, [ngram_counts(text) for text in texts], has_words)

    def __len__(self) -> int:
        return len(self.ngrams)

    def __getitem__(self, rows: np.ndarray) -> "Inputs":
        return Inputs([block[rows] for block in self.blocks], [self.ngrams[row] for row in rows], self.has_words[rows])


class Entries(NamedTuple):
    """A sparse matrix by rows. SciPy takes longer to check one message's than to multiply it."""

    values: np.ndarray
    columns: np.ndarray
    starts: np.ndarray


@dataclass(frozen=True)
class Points:
    """Rows of at most unit length. Unknown n-grams count toward the length but have no column."""

    dense: np.ndarray
    entries: Entries  # of the n-gram part
    coverage: np.ndarray  # the share of each row's telling n-grams, by weight, that training saw

    def __len__(self) -> int:
        return len(self.dense)

    def __getitem__(self, rows: np.ndarray | slice) -> "Points":
        ngrams = self.ngrams[rows]
        return Points(self.dense[rows], Entries(ngrams.data, ngrams.indices, ngrams.indptr), self.coverage[rows])

    @cached_property
    def ngrams(self) -> sparse.csr_matrix:
        return sparse.csr_matrix(tuple(self.entries), shape=(len(self), NGRAM_WIDTH))

    def dense_ngrams(self) -> np.ndarray:
        values, columns, starts = self.entries
        places = NGRAM_WIDTH * np.arange(len(self)).repeat(starts[1:] - starts[:-1]) + columns
        return np.bincount(places, values, len(self) * NGRAM_WIDTH).astype(np.float32).reshape(-1, NGRAM_WIDTH)

    def ngram_dot(self, columns: np.ndarray) -> np.ndarray:
        if len(self) == 1:
            return self.entries.values[None] @ columns.take(self.entries.columns, axis=0)
        return self.ngrams @ columns

    def dot(self, columns: np.ndarray) -> np.ndarray:
        """(points, k) products with the columns of a (whole width, k) array."""
        width = self.dense.shape[1]
        return self.dense @ columns[:width] + self.ngram_dot(columns[width:])

    def gram(self) -> np.ndarray:
        return self.dense @ self.dense.T + self.ngrams @ np.ascontiguousarray(self.ngrams.T.toarray())

    def combine(self, weights: sparse.spmatrix) -> np.ndarray:
        """(whole width, k): the sums of the points under the rows of a (k, points) matrix."""
        return np.vstack([(weights @ self.dense).T, (weights @ self.ngrams).T.toarray()])


@dataclass(frozen=True)
class Metric:
    centres: list[np.ndarray]
    whitenings: list[np.ndarray]
    hashes: np.ndarray  # the n-grams seen in training, ascending
    rarities: np.ndarray  # their inverse document frequencies, then one for all others
    ngram_share: float

    @classmethod
    def fit(
        cls, inputs: Inputs, labels: np.ndarray, *, ngram_share: float, whitening_strength: float = WHITENING
    ) -> "Metric":
        hashes, counts = np.unique(np.concatenate([hashes for hashes, _ in inputs.ngrams]), return_counts=True)
        rarities = 1 + np.log((1 + len(inputs)) / (1 + np.append(counts, 0)))
        # Each class counts alike, so that a huge one is not centred to nothing; nor, with the 1, is a lone example.
        shares = 1 / np.bincount(labels)[labels]
        shares = (shares / shares.sum() * len(labels) / (len(labels) + 1)).astype(np.float32)
        centres = [shares @ block for block in inputs.blocks]
        whitenings = [_whitening(block, labels, whitening_strength) for block in inputs.blocks]
        return cls(centres, whitenings, hashes, rarities.astype(np.float32), ngram_share)

    def arrays(self) -> dict[str, np.ndarray]:
        arrays = {"hashes": self.hashes, "rarities": self.rarities, "ngram_share": np.array([self.ngram_share], float)}
        for index, (centre, matrix) in enumerate(zip(self.centres, self.whitenings, strict=True)):
            arrays |= {f"centre{index}": centre, f"whitening{index}": matrix}
        return arrays

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> "Metric":
        blocks = range(sum(name.startswith("centre") for name in arrays))
        centres, whitenings = ([arrays[f"{name}{index}"] for index in blocks] for name in ("centre", "whitening"))
        return cls(centres, whitenings, arrays["hashes"], arrays["rarities"], arrays["ngram_share"].item())

    def points(self, inputs: Inputs) -> Points:
        parts = zip(inputs.blocks, self.centres, self.whitenings, strict=True)
        units = [unit_rows((block - centre) @ matrix) for block, centre, matrix in parts]
        dense = np.hstack([unit * length for unit, length in zip(units, self._lengths, strict=True)])
        return Points(dense, *self._ngram_part(inputs.ngrams))

    def _ngram_part(self, ngrams: list[tuple[np.ndarray, np.ndarray]]) -> tuple[Entries, np.ndarray]:
        hashes, counts = map(np.concatenate, zip(*ngrams, strict=True))
        sizes = [len(row) for row, _ in ngrams]
        rows = np.arange(len(ngrams)).repeat(sizes)
        places = self.hashes.searchsorted(hashes)
        known = self._padded_hashes[places] == hashes
        values = (1 + np.log(counts)) * self.rarities[np.where(known, places, -1)]
        telling = values * (hashes & TELLING > 0)
        coverage = np.bincount(rows, telling * known, len(ngrams)) / (np.bincount(rows, telling, len(ngrams)) + 1e-9)
        values *= known / np.sqrt(np.bincount(rows, values**2)[rows])
        values *= np.sqrt(self.ngram_share) * (1 - 2.0 * (hashes >> 31))
        columns, starts = (hashes % NGRAM_WIDTH).astype(np.int32), np.array([0, *accumulate(sizes)], np.int32)
        return Entries(values.astype(np.float32), columns, starts), coverage

    @cached_property
    def _lengths(self) -> list[float]:
        """The dense parts share what the n-grams leave, each as far as its vectors spread around their centre."""
        spreads = np.sqrt([max(1 - centre @ centre, 1e-6) for centre in self.centres])
        return np.sqrt((1 - self.ngram_share) * spreads / spreads.sum()).tolist()

    @cached_property
    def _padded_hashes(self) -> np.ndarray:
        return np.append(self.hashes, np.uint32(0))


def _whitening(block: np.ndarray, labels: np.ndarray, strength: float) -> np.ndarray:
    """Damps the directions in which the examples of one class differ."""
    sizes, width = np.bincount(labels), block.shape[1]
    means = membership(labels, len(sizes)) @ block / np.maximum(sizes, 1)[:, None].astype(np.float32)
    spread = (block - means[labels]).T @ (block - means[labels])
    return whitening(spread, trust=strength * len(block) / (len(block) + width))
