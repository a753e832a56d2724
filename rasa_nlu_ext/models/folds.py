"""Seeded folds and planted wrong labels, for comparing models."""

from collections.abc import Sequence

import numpy as np


def deal_folds(strata: Sequence[str], n_folds: int, random: np.random.Generator) -> np.ndarray:
    """A fold for each item. Each stratum is shuffled and dealt out in turn, however few items it has."""
    folds = np.empty(len(strata), int)
    folds[np.lexsort((random.random(len(strata)), np.array(strata)))] = np.arange(len(strata)) % n_folds
    return folds


def with_wrong_labels(labels: Sequence[str], share: float, random: np.random.Generator) -> list[str]:
    """The labels, with `share` of them changed to another one at random."""
    names, numbers = np.unique(labels, return_inverse=True)
    chosen = random.permutation(len(labels))[: round(share * len(labels))]
    numbers[chosen] = (numbers[chosen] + random.integers(1, len(names), len(chosen))) % len(names)
    return names[numbers].tolist()
