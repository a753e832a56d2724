"""The chance that an example is mislabelled or foreign to the bot, from measures of how it fits.

A multinomial logistic model with fixed weights, so that what it flags in one bot does not depend on how many
faults that bot has. `benchmarks/checker.py fit` prints the weights.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rasa_nlu_ext.checks.likeness import Likeness, Views, intent_rows, outlier_factors, own_and_rival

# For each measure, what it adds to the log-odds of (mislabelled, foreign) against sound.
WEIGHTS = {
    "constant": (0.42, -1.09),
    "own to_mean": (-11.55, -12.73),
    "own to_few_nearest": (-2.33, -1.30),
    "own in_meaning": (-4.63, -8.60),
    "own in_spelling": (-5.62, -5.38),
    "rival to_mean": (7.60, -0.93),
    "rival to_few_nearest": (0.18, 3.64),
    "rival in_meaning": (2.29, -7.77),
    "rival in_spelling": (1.44, -0.86),
    "usual to_mean": (3.87, 4.92),
    "usual in_meaning": (1.43, 3.63),
    "bot's usual in_meaning": (-1.89, 1.00),
    "log outlier factor": (0.52, 0.25),
    "log intents": (-0.91, -0.19),
    "log length": (0.16, 0.63),
}
# A first pass sets aside the examples that are plainly out of place, so that they do not vouch for each other.
_MAX_TRUSTED_MARGIN = 0.25
_MIN_TRUSTED_SHARE_OF_USUAL = 0.3
# Unrelated texts have cosines up to about this.
UNRELATED = 0.25


class Measures(NamedTuple):
    table: dict[str, np.ndarray]
    own: Likeness
    rival: Likeness
    # False for a row that is far from its own intent.
    is_at_home: np.ndarray
    # True for a row that has some likeness to its intent, would be unusual in its rival, and shares few words with it.
    has_faint_rival: np.ndarray


def measure(texts: Sequence[str], views: Views, labels: np.ndarray, text_ids: np.ndarray) -> Measures:
    trusted = np.ones(len(labels), dtype=bool)
    own, rival = own_and_rival(views, labels, text_ids, trusted)
    is_at_home = own.overall > _MIN_TRUSTED_SHARE_OF_USUAL * _usual(own.overall, labels, trusted)
    trusted = is_at_home & (rival.overall - own.overall < _MAX_TRUSTED_MARGIN)
    own, rival = own_and_rival(views, labels, text_ids, trusted)
    sizes = np.bincount(labels)
    table = {
        "constant": np.ones(len(labels)),
        **{f"own {name}": getattr(own, name) for name in Likeness._fields if name != "nearest"},
        **{f"rival {name}": getattr(rival, name) for name in Likeness._fields if name != "nearest"},
        "usual to_mean": _usual(own.to_mean, labels, trusted),
        "usual in_meaning": _usual(own.in_meaning, labels, trusted),
        "bot's usual in_meaning": np.full(len(labels), np.median(own.in_meaning)),
        # Each is held to the range in which it was fitted.
        "log outlier factor": np.log(outlier_factors(views.meaning, labels).clip(0.5, 5)),
        "log intents": np.full(len(labels), np.log(np.clip(len(sizes), 3, 150))),
        "log length": np.log(np.clip([len(text.encode(errors="replace")) for text in texts], 1, 60)),
    }
    is_unusual_there = rival.to_mean < table["usual to_mean"][rival.nearest.astype(int)]
    has_faint_rival = is_unusual_there & (rival.in_spelling < np.median(own.in_spelling) / 2)
    has_faint_rival &= own.in_meaning > UNRELATED
    return Measures(table, own, rival, is_at_home, has_faint_rival)


def chances(measures: Measures) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the chance that it is mislabelled and the chance that it is foreign."""
    log_odds = np.column_stack([measures.table[name] for name in WEIGHTS]) @ np.array(list(WEIGHTS.values()))
    odds = np.exp(log_odds)
    mislabelled, foreign = (odds / (1 + odds.sum(axis=1, keepdims=True))).T
    return mislabelled, foreign


def _usual(values: np.ndarray, labels: np.ndarray, trusted: np.ndarray) -> np.ndarray:
    """For each row, the median in its intent."""
    medians = [np.median(values[rows[trusted[rows]] if trusted[rows].any() else rows]) for rows in intent_rows(labels)]
    return np.array(medians)[labels]
