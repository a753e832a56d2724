"""Finds the training examples whose label is more likely wrong than right.

The rate of wrong labels is estimated from the data, so a clean set keeps even its odd examples.
"""

import numpy as np
from scipy.special import softmax

from rasa_nlu_ext.models.labels import balanced_sample, membership, rank_in_class
from rasa_nlu_ext.models.metric import Points
from rasa_nlu_ext.models.softmax_fit import fit_softmax

# Under this rate or count there is little to win, and a line that looks out of place was more likely added on purpose.
_MIN_NOISE, _MIN_WRONG = 0.03, 5
_MIN_CLASS_SIZE = 5  # a smaller class cannot vouch for its own members
_MAX_NEIGHBOURS = 4000
_MAX_FITTED = 2000
_NEIGHBOUR_SHARPNESS = 10


def credible(points: Points, labels: np.ndarray, *, trusted: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Which examples to learn from. The `trusted` ones stay, and so does the better half of every class."""
    sizes = np.bincount(labels)
    judged = np.flatnonzero(~trusted & (np.bincount(labels, ~trusted)[labels] >= _MIN_CLASS_SIZE))
    if len(sizes) == 1 or not len(judged):
        return np.ones(len(labels), bool)
    scores = _leave_one_out_scores(points, labels, random)
    sample = random.permutation(judged)[:_MAX_FITTED]
    weights, noise = fit_softmax(scores[:, sample], labels[sample], typical=10)
    if noise < _MIN_NOISE or noise * len(judged) < _MIN_WRONG:
        return np.ones(len(labels), bool)
    own = np.ones(len(labels))
    own[judged] = softmax(np.tensordot(weights.astype(np.float32), scores, 1), axis=1)[judged, labels[judged]]
    likely_right = (1 - noise) * own > noise * (1 - own) / (len(sizes) - 1)
    return likely_right | (rank_in_class(labels, np.argsort(-own, kind="stable")) < sizes[labels] / 2)


def _leave_one_out_scores(points: Points, labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """(2, examples, classes): likeness to each class's mean, and to its nearest examples, the example itself aside.

    The mean is the steadier judge; the neighbours speak up for classes that have several topics.
    """
    n_classes, examples = labels.max() + 1, np.arange(len(labels))
    sums = points.combine(membership(labels, n_classes))
    products, lengths = points.dot(sums), np.einsum("ij,ij->j", sums, sums)
    by_mean = products / np.sqrt(lengths + 1e-6)
    own = products[examples, labels]
    by_mean[examples, labels] = (own - 1) / np.sqrt(np.maximum(lengths[labels] - 2 * own + 1, 1e-3))

    sample = balanced_sample(labels, max(_MAX_NEIGHBOURS, 2 * n_classes), random)
    neighbours, members = points.dense[sample], membership(labels[sample], n_classes)
    by_neighbours = np.empty_like(by_mean)
    for rows in np.array_split(examples, -(-len(labels) // 1000)):
        votes = np.exp(_NEIGHBOUR_SHARPNESS * (neighbours @ points.dense[rows].T))
        votes[sample[:, None] == rows] = 0
        by_neighbours[rows] = np.log(members @ votes + 1e-6).T / _NEIGHBOUR_SHARPNESS
    return np.stack([by_mean, by_neighbours])
