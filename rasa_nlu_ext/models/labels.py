"""Grouping and sampling examples by their class, given as a number from 0."""

import numpy as np
from scipy import sparse


def membership(labels: np.ndarray, n_classes: int) -> sparse.csr_matrix:
    """(classes, examples), with a one where an example has the class."""
    ones = np.ones(len(labels), np.float32)
    return sparse.csr_matrix((ones, (labels, np.arange(len(labels)))), shape=(n_classes, len(labels)))


def rank_in_class(labels: np.ndarray, order: np.ndarray) -> np.ndarray:
    """For each example, how many of its class come before it in `order`."""
    grouped = order[np.argsort(labels[order], kind="stable")]
    ranks = np.empty(len(labels), int)
    ranks[grouped] = np.arange(len(labels)) - labels[grouped].searchsorted(labels[grouped])
    return ranks


def balanced_sample(labels: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
    """Up to `size` examples in random order, taken from the classes in turn, so that only large classes lose any."""
    order = random.permutation(len(labels))
    chosen = np.argsort(rank_in_class(labels, order)[order], kind="stable")[:size]
    return order[np.sort(chosen)]
