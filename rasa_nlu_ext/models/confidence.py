"""From scores to confidences.

A confidence is the calibrated probability of a class among the classes, times a ceiling that falls as the message
gets less like anything in training. So confidences need not sum to 1, and junk needs no junk class.
"""

from collections.abc import Callable

import numpy as np

from rasa_nlu_ext.models.arrays import softmax
from rasa_nlu_ext.models.labels import rank_in_class
from rasa_nlu_ext.models.softmax_fit import fit_softmax

# Familiarity adds up the cosine to the nearest prototype, the share of known spelling and the best score's lead over
# the others, less what chance gives among so many prototypes. The weights and the curve were fitted on the dev or
# held-out lines of 20 sets, with 1 to 150 intents in four languages, against gibberish and word salad. Gibberish lies
# left of the curve's first step, and nonsense with one known word left of the second.
_NEAREST_WEIGHT, _COVERAGE_WEIGHT, _LEAD_WEIGHT, _CHANCE_WEIGHT = 0.88, 0.755, 0.12, 0.056
_FAMILIARITIES = (-0.11, 0.21, 0.265, 0.57, 0.72, 1.02, 1.42)
_CEILINGS = (0.0, 0.25, 0.565, 0.68, 0.92, 0.99, 1.0)

_FOLDS = 5
_ENOUGH_HELD_OUT = 500
_MAX_FOLD_SIZE = 1500


def ceiling(similarities: np.ndarray, coverage: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """One for each message, from its (messages, prototypes) cosines and (messages, classes) read-out scores."""
    n_classes = scores.shape[1]
    lead = (n_classes * scores.max(axis=1) - scores.sum(axis=1)) / max(n_classes - 1, 1)
    familiarity = _NEAREST_WEIGHT * similarities.max(axis=1) + _COVERAGE_WEIGHT * coverage + _LEAD_WEIGHT * lead
    familiarity -= _CHANCE_WEIGHT * np.log(similarities.shape[1])
    return np.interp(familiarity, _FAMILIARITIES, _CEILINGS)


def confidences(scores: np.ndarray, sharpness: float, ceilings: np.ndarray) -> np.ndarray:
    """(messages, classes), from scores of that shape."""
    return softmax(sharpness * scores.astype(float), axis=1) * ceilings[:, None]


def fit_sharpness(scores: np.ndarray, labels: np.ndarray, *, typical: float) -> float:
    """The factor on held-out `scores` that calibrates them. Few examples leave it near `typical`."""
    if not len(labels) or scores.shape[1] == 1:
        return typical
    return float(fit_softmax(scores[None], labels, typical=typical)[0][0])


def held_out_folds(labels: np.ndarray, eligible: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Stratified folds of the `eligible` examples, as many as calibration needs. No fold takes a whole class."""
    ranks = rank_in_class(labels, np.lexsort((random.random(len(labels)), ~eligible)))
    folds = np.where(eligible & (np.bincount(labels)[labels] > 1), (ranks + labels) % _FOLDS, -1)
    result: list[np.ndarray] = []
    for fold in np.unique(folds[folds >= 0]):
        if sum(map(len, result)) < _ENOUGH_HELD_OUT:
            result.append(random.permutation(np.flatnonzero(folds == fold))[:_MAX_FOLD_SIZE])
    return result


def cross_validated_sharpness(
    score: Callable[[np.ndarray, np.ndarray], np.ndarray],
    labels: np.ndarray,
    eligible: np.ndarray,
    *,
    typical: float,
    random: np.random.Generator,
) -> float:
    """`score(training rows, held-out rows)` trains on the one and scores the other."""
    folds = held_out_folds(labels, eligible, random)
    if not folds:
        return typical
    scores = [score(np.setdiff1d(np.arange(len(labels)), fold), fold) for fold in folds]
    return fit_sharpness(np.vstack(scores), labels[np.concatenate(folds)], typical=typical)
