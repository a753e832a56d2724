"""Learning vector quantisation on the unit sphere: where prototypes start, and how each rule moves them.

LVQ1, LVQ2.1 and LVQ3 are Kohonen's (1990); GLVQ is Sato and Yamada's (1995). Distance is 1 - cosine. Unlike in the
papers, examples come in batches.
"""

from typing import Literal

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from rasa_nlu_ext.models.labels import balanced_sample, membership
from rasa_nlu_ext.models.metric import Points
from rasa_nlu_ext.vectors import unit_rows

Rule = Literal["lvq1", "lvq2.1", "lvq3", "glvq"]

WINDOW = 0.3  # Kohonen's advice, as is the next
SAME_CLASS_PULL = 0.2
_BATCHES = 4  # an epoch
_MAX_EPOCH_SIZE = 4000
_MAX_CLUSTERED = 1000  # examples of one class; clustering is quadratic


def initial_prototypes(
    points: Points, labels: np.ndarray, counts: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Up to `counts[c]` Ward cluster centres for each class c, as (width, prototypes), and their classes, ascending."""
    rows, clusters = [], []
    classes: list[int] = []
    for label in np.unique(labels):
        members = np.flatnonzero(labels == label)
        if len(members) > _MAX_CLUSTERED:
            members = random.choice(members, _MAX_CLUSTERED, replace=False)
        groups = _cluster(points[members], counts[label])
        rows.append(members)
        clusters.append(len(classes) + groups)
        classes += [label] * (groups.max() + 1)
    sums = points[np.concatenate(rows)].combine(membership(np.concatenate(clusters), len(classes)))
    return np.ascontiguousarray(unit_rows(sums.T).T), np.array(classes)


def _cluster(points: Points, count: int) -> np.ndarray:
    if min(count, len(points)) == 1:
        return np.zeros(len(points), int)
    distances = np.sqrt(np.maximum(1 - points.gram(), 0))
    return fcluster(linkage(squareform(distances, checks=False), "ward"), count, "maxclust") - 1


def move_prototypes(
    prototypes: np.ndarray,
    classes: np.ndarray,
    points: Points,
    labels: np.ndarray,
    *,
    rule: Rule,
    epochs: int,
    learning_rate: float,
    random: np.random.Generator,
) -> np.ndarray:
    if classes[0] == classes[-1]:
        return prototypes
    prototypes = prototypes.copy()
    for epoch in range(epochs):
        for rows in np.array_split(balanced_sample(labels, _MAX_EPOCH_SIZE, random), min(_BATCHES, len(labels))):
            batch = points[rows]
            pulls = rule_pulls(rule, 1 - batch.dot(prototypes), labels[rows, None] == classes)
            pulls *= learning_rate * (1 - epoch / epochs)
            # However many examples a prototype wins in one batch, it moves no further than halfway.
            pulls = sparse.diags(1 / np.maximum(1, 2 * abs(pulls).sum(axis=1).A1)).astype(np.float32) @ pulls
            prototypes *= 1 - pulls.sum(axis=1).A1
            prototypes += batch.combine(pulls)
            prototypes /= np.sqrt(np.einsum("ij,ij->j", prototypes, prototypes) + 1e-12)
    return prototypes


def rule_pulls(rule: Rule, distances: np.ndarray, own: np.ndarray) -> sparse.csr_matrix:
    """(prototypes, examples): how hard each example draws each prototype, negative for a push.

    `distances` and `own`, which tells whether the two share their class, are (examples, prototypes).
    """
    examples = np.arange(len(distances))
    if rule == "glvq":
        first, second = np.where(own, distances, np.inf).argmin(1), np.where(own, np.inf, distances).argmin(1)
    else:
        first, second = np.argpartition(distances, 1)[:, :2].T
    near, far = (np.maximum(distances[examples, chosen], 1e-6) for chosen in (first, second))
    signs = [np.where(own[examples, chosen], 1.0, -1.0) for chosen in (first, second)]

    if rule == "lvq1":
        strengths = [signs[0], 0 * signs[1]]
    elif rule == "glvq":
        # The gradient of tanh(2 (near - far) / (near + far)), less the factor 1 / (near + far) that makes it unstable.
        slope = 2 * (1 - np.tanh(2 * (near - far) / (near + far)) ** 2) / (near + far)
        strengths = [slope * far, -slope * near]
    else:
        contested = (signs[0] != signs[1]) & (near / far > (1 - WINDOW) / (1 + WINDOW))
        agreed = SAME_CLASS_PULL * (rule == "lvq3") * (signs[0] + signs[1] == 2)
        strengths = [sign * contested + agreed for sign in signs]
    places = np.concatenate([first, second]), np.tile(examples, 2)
    return sparse.csr_matrix((np.concatenate(strengths).astype(np.float32), places), shape=distances.shape[::-1])
