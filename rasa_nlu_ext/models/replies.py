"""Retrieval of replies by the cosine between contexts (Zherebtsova and Chizhik 2020).

A context's vector is the sum of its turns' vectors, each earlier turn at half the weight. So each turn is encoded once,
however many contexts it is in. A context is given as rows of the turn vectors, the latest first, padded with -1.
"""

import logging
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from rasa_nlu_ext.rows import Rows, unit_length

logger = logging.getLogger(__name__)

# On DailyDialog's validation part R10@1 is flat from 0.5 to 0.7. The lower one lets a user change the subject.
DECAY = 0.5
MAX_EXACT_PAIRS = 15_000  # about a millisecond and a half of exact search
SHORTLIST = 200
_QUANTISER_SAMPLE = 2048


class Matches(NamedTuple):
    """Pairs, best first, with their cosines to the whole context and to its last turn."""

    pairs: np.ndarray
    scores: np.ndarray
    last_turn_scores: np.ndarray


def padded(contexts: Sequence[Sequence[int]], n_turns: int) -> np.ndarray:
    return np.array([[*turns, *[-1] * (n_turns - len(turns))] for turns in contexts], np.int32)


def context_vectors(turn_vectors: Rows, contexts: np.ndarray) -> Rows:
    rows, ages = np.nonzero(contexts >= 0)
    shape = len(contexts), turn_vectors.shape[0]
    weights = sparse.csr_matrix((DECAY**ages, (rows, contexts[rows, ages])), shape=shape, dtype=np.float32)
    return unit_length(weights @ turn_vectors)


class ContextIndex:
    """Finds the contexts nearest to a conversation.

    Many dense vectors are first scanned in 4-bit product codes by Faiss, and only its shortlist is scored exactly.
    The codes are made here and never stored, so that a trained model depends on no version of Faiss.
    """

    def __init__(self, turn_vectors: Rows, contexts: np.ndarray, *, max_exact: int = MAX_EXACT_PAIRS) -> None:
        self._turn_vectors = turn_vectors
        self._last_turns = contexts[:, 0]
        self._vectors = context_vectors(turn_vectors, contexts)
        self._codes = None
        if sparse.issparse(self._vectors):
            self._vectors = self._vectors.tocsc()
        elif len(contexts) > max_exact:
            self._codes = _quantised(self._vectors)

    def search(self, turns: Rows, n_pairs: int = SHORTLIST) -> Matches:
        """`turns` has the vectors of the conversation's last turns, the latest first."""
        if sparse.issparse(turns):
            turns = turns.toarray()
        query = unit_length((DECAY ** np.arange(len(turns), dtype=np.float32))[None] @ turns)[0]
        n_pairs = min(n_pairs, len(self._last_turns))
        if self._codes is not None:
            pairs = self._codes.search(_even(query[None]), n_pairs)[1][0]
            pairs = pairs[pairs >= 0]
            scores = self._vectors[pairs] @ query
        else:
            if sparse.issparse(self._vectors):
                used = np.flatnonzero(query)
                scores = self._vectors[:, used] @ query[used]
            else:
                scores = self._vectors @ query
            pairs = np.argpartition(-scores, n_pairs - 1)[:n_pairs]
            scores = scores[pairs]
        order = np.lexsort((pairs, -scores))
        return Matches(pairs[order], scores[order], self._turn_vectors[self._last_turns[pairs[order]]] @ turns[0])


def _quantised(vectors: np.ndarray) -> Any:
    try:
        import faiss
    except ImportError:
        logger.warning(f"Searching all {len(vectors):,} pairs for each reply. rasa-nlu-ext[index] makes that faster.")
        return None
    vectors = _even(vectors)
    index = faiss.IndexPQFastScan(vectors.shape[1], vectors.shape[1] // 2, 4, faiss.METRIC_INNER_PRODUCT)
    index.train(np.ascontiguousarray(vectors[:: max(1, len(vectors) // _QUANTISER_SAMPLE)]))
    index.add(vectors)
    faiss.omp_set_num_threads(1)  # one query is too small to share, and idle threads would spin
    return index


def _even(vectors: np.ndarray) -> np.ndarray:
    """A code stands for two dimensions."""
    return np.pad(vectors, ((0, 0), (0, 1))) if vectors.shape[1] % 2 else vectors
