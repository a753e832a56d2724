"""An intent's typical and odd examples, its leaders, and the distances between intents.

Vectors are rows of unit length, and a distance is 1 minus their cosine. Nothing here holds a matrix of all pairs.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

N_NEIGHBOURS = 5
RADIUS = 0.4
_CELLS_AT_ONCE = 2**22


class Clustering(NamedTuple):
    """`leaders` holds row numbers, the most typical first. `leader_of` gives each row's leader, as a row number."""

    leaders: np.ndarray
    leader_of: np.ndarray
    outlier_factors: np.ndarray


def nearest_neighbours(vectors: np.ndarray, n_neighbours: int) -> tuple[np.ndarray, np.ndarray]:
    """For each of two or more rows, the nearest other rows and the distances to them, nearest first."""
    n_neighbours = min(n_neighbours, len(vectors) - 1)
    step = max(1, _CELLS_AT_ONCE // len(vectors))
    rows, distances = [], []
    for start in range(0, len(vectors), step):
        block = np.maximum(1 - vectors[start : start + step] @ vectors.T, 0)
        np.fill_diagonal(block[:, start:], np.inf)
        nearest = np.argpartition(block, n_neighbours - 1, axis=1)[:, :n_neighbours]
        nearest = np.take_along_axis(nearest, np.take_along_axis(block, nearest, 1).argsort(axis=1), 1)
        rows.append(nearest)
        distances.append(np.take_along_axis(block, nearest, 1))
    return np.concatenate(rows), np.concatenate(distances)


def local_outlier_factors(neighbours: np.ndarray, distances: np.ndarray) -> np.ndarray:
    """LOF (Breunig et al. 2000) from a neighbour graph. About 1 is typical, and higher is odder.

    A row's density is 1 / mean(max(distance to a neighbour, that neighbour's k-distance)), and its factor is its
    neighbours' mean density over its own. scikit-learn gives the same, but takes longer to import than a check to run.
    """
    density = 1 / (np.maximum(distances, distances[neighbours, -1]).mean(axis=1) + 1e-6)
    return density[neighbours].mean(axis=1) / density


def leader_clustering(vectors: np.ndarray, *, radius: float = RADIUS, n_neighbours: int = N_NEIGHBOURS) -> Clustering:
    """Scan an intent's examples in rising LOF. One with no leader within `radius` leads; each follows the nearest."""
    n_rows = len(vectors)
    factors = local_outlier_factors(*nearest_neighbours(vectors, n_neighbours)) if n_rows > 1 else np.ones(n_rows)
    leaders: list[int] = []
    leader_of = np.arange(n_rows)
    gaps = np.full(n_rows, np.inf)
    # Rounded, so that rows that tie on paper keep their order.
    for row in np.argsort(factors.round(5), kind="stable").tolist():
        if gaps[row] > radius:
            leaders.append(row)
            distances = 1 - vectors @ vectors[row]
            distances[row] = -np.inf
            leader_of[distances < gaps] = row
            gaps = np.minimum(gaps, distances)
    return Clustering(np.array(leaders, dtype=int), leader_of, factors)


def intent_distances(leader_vectors: Sequence[np.ndarray]) -> np.ndarray:
    """The distance between each two intents, given the vectors of each one's leaders. Small means overlap.

    It is the mean, over the leaders of both, of the distance to the other intent's nearest leader.
    """
    sizes = np.array([len(vectors) for vectors in leader_vectors])
    starts = np.cumsum(sizes) - sizes
    everyone = np.concatenate(leader_vectors)
    step = max(1, _CELLS_AT_ONCE // len(everyone))
    totals = np.zeros((len(sizes), len(sizes)))
    for intent, vectors in enumerate(leader_vectors):
        for start in range(0, len(vectors), step):
            nearest = np.maximum.reduceat(vectors[start : start + step] @ everyone.T, starts, axis=1)
            totals[intent] += np.maximum(1 - nearest, 0).sum(axis=0)
    return (totals + totals.T) / (sizes[:, None] + sizes)
