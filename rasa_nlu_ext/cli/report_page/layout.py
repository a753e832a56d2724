"""Places on a plane for sentence vectors, such that similar ones lie close. Labels play no part.

t-SNE (van der Maaten and Hinton 2008) takes minutes on a large bot. So it places a bounded number of groups of similar
examples, and each group is then spread around its place along its own two principal axes.
"""

import numpy as np
from scipy.spatial import KDTree
from sklearn.manifold import TSNE
from sklearn.metrics import pairwise_distances_argmin

from rasa_nlu_ext.checks.likeness import sample
from rasa_nlu_ext.models.labels import membership
from rasa_nlu_ext.vectors import unit_rows

MAX_GROUPS = 1200
_MAX_EXACT = 200  # up to here, exact t-SNE is the quicker
_MIN_FOR_TSNE = 10
_PERPLEXITY = 20
_SPREAD = 0.25  # a group's radius, in gaps between groups, for each root of its size


def map_positions(vectors: np.ndarray) -> np.ndarray:
    """(rows, 2) within the unit square, for rows of unit length."""
    positions = _tsne(vectors) if len(vectors) <= MAX_GROUPS else _by_groups(vectors)
    positions = positions - positions.min(axis=0)
    return positions / np.maximum(positions.max(axis=0), 1e-6)


def _by_groups(vectors: np.ndarray) -> np.ndarray:
    nearest = pairwise_distances_argmin(vectors, sample(vectors, MAX_GROUPS))
    groups = np.unique(nearest, return_inverse=True)[1]
    places = _tsne(unit_rows(membership(groups, groups.max() + 1) @ vectors))
    gap = np.median(KDTree(places).query(places, k=2)[0][:, 1]) if len(places) > 1 else 1
    positions = places[groups]
    for group in range(len(places)):
        rows = np.flatnonzero(groups == group)
        offsets = _principal_plane(vectors[rows])
        positions[rows] += offsets * gap * _SPREAD * np.sqrt(len(rows)) / max(offsets.std(), 0.01)
    return positions


def _tsne(vectors: np.ndarray) -> np.ndarray:
    start = _principal_plane(vectors)
    if len(vectors) < _MIN_FOR_TSNE or start.std() < 1e-6:
        return start
    return TSNE(
        perplexity=min(_PERPLEXITY, (len(vectors) - 1) / 3),
        init=start * 1e-4 / start.std(),
        learning_rate=len(vectors) / 24,  # "auto" is never under 50, which flings dots of a small bot far away
        method="exact" if len(vectors) <= _MAX_EXACT else "barnes_hut",
        angle=0.8,
        random_state=0,
    ).fit_transform(vectors)


def _principal_plane(vectors: np.ndarray) -> np.ndarray:
    left, lengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    plane = left[:, :2] * lengths[:2]
    return np.pad(plane, [(0, 0), (0, 2 - plane.shape[1])])
