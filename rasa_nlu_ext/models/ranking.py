"""R10@k: how often the true reply is among the best k, of itself and nine random ones."""

import numpy as np

from rasa_nlu_ext.rows import Rows, row_products

N_CANDIDATES = 10


def draw_candidates(replies: np.ndarray, dialogues: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """(pairs, 10): each pair's reply, then nine different ones that its dialogue lacks, or -1 if there are too few.

    `replies` are numbers, equal for equal texts.
    """
    pool, places = np.unique(replies, return_inverse=True)
    candidates = np.full((len(replies), N_CANDIDATES), -1)
    order = np.argsort(dialogues, kind="stable")
    for pairs in np.split(order, np.flatnonzero(np.diff(dialogues[order])) + 1):
        own = np.unique(places[pairs])
        if (n_others := len(pool) - len(own)) >= N_CANDIDATES - 1:
            drawn = np.array([random.choice(n_others, N_CANDIDATES - 1, replace=False) for _ in pairs])
            drawn += (own - np.arange(len(own))).searchsorted(drawn, "right")  # steps over the dialogue's own
            candidates[pairs] = np.column_stack([replies[pairs], pool[drawn]])
    return candidates


def true_ranks(contexts: Rows, turn_vectors: Rows, candidates: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """The place of each first candidate by its cosine to the context, from 1. Ties fall at random."""
    scores = np.column_stack([row_products(contexts, turn_vectors[column]) for column in candidates.T])
    leads = scores[:, 1:] - scores[:, :1]
    n_tied = (np.abs(leads) <= 1e-6).sum(axis=1)
    return 1 + (leads > 1e-6).sum(axis=1) + random.integers(0, n_tied + 1)
