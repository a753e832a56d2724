"""From an encoder's sub-words to a tokenizer's tokens."""

from collections.abc import Sequence

import numpy as np

from rasa_nlu_ext.encoders.encoder import Encoding


def token_rows(encoding: Encoding, tokens: Sequence[tuple[int, int]]) -> np.ndarray:
    """A row for each token's (start, end): the mean of the pieces that overlap it, or zeros where none does."""
    spans = np.array(tokens, np.int32).reshape(-1, 2)
    if spans.tobytes() == encoding.spans.tobytes():  # the usual case in a short message
        return encoding.pieces
    first = encoding.spans[:, 1].searchsorted(spans[:, 0], side="right")
    counts = encoding.spans[:, 0].searchsorted(spans[:, 1], side="left") - first
    rows = np.zeros((len(spans), encoding.pieces.shape[1]), np.float32)
    # Most tokens are one piece, and are copied all at once.
    single = counts == 1
    rows[single] = encoding.pieces[first[single]]
    for token in np.flatnonzero(counts > 1):
        rows[token] = encoding.pieces[first[token] : first[token] + counts[token]].sum(axis=0) / counts[token]
    return rows
