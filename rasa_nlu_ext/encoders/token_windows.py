"""A vector for each token of a text of any length, read in the same windows in training and in use."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rasa_nlu_ext.encoders.alignment import token_rows
from rasa_nlu_ext.encoders.encoder import Encoder, Encoding
from rasa_nlu_ext.encoders.runtime import MAX_CHARACTERS, MAX_PIECES, warn_of_cut_text, windows
from rasa_nlu_ext.text import word_spans

# Far under the encoders' own limits, because one that was fine-tuned on short examples does badly on long input.
WINDOW_TOKENS = 64


class Window(NamedTuple):
    text: str
    tokens: list[tuple[int, int]]  # offsets into this window's text
    read: slice  # of all the tokens
    keep: slice  # of this window's tokens


def readable_part(text: str) -> tuple[str, list[tuple[int, int]]]:
    """As much of a text as is read, and its tokens."""
    tokens = word_spans(text[:MAX_CHARACTERS])
    if len(text) > MAX_CHARACTERS or len(tokens) > MAX_PIECES:
        warn_of_cut_text()
    return text[:MAX_CHARACTERS], tokens[:MAX_PIECES]


def token_windows(text: str, tokens: Sequence[tuple[int, int]]) -> Iterator[Window]:
    for read, keep in windows(len(tokens), WINDOW_TOKENS):
        first, last = tokens[read.start][0], tokens[read.stop - 1][1]
        yield Window(text[first:last], [(start - first, end - first) for start, end in tokens[read]], read, keep)


def token_vectors(encoder: Encoder, text: str, tokens: Sequence[tuple[int, int]]) -> np.ndarray:
    parts = list(token_windows(text, tokens))
    encodings = encoder.encode([part.text for part in parts])
    return np.vstack([token_rows(found, part.tokens)[part.keep] for part, found in zip(parts, encodings, strict=True)])


def pooling_matrix(piece_spans: np.ndarray, tokens: Sequence[tuple[int, int]]) -> np.ndarray:
    """(tokens, pieces): multiplying piece vectors by it does what `token_rows` does, in a form that has a gradient."""
    return token_rows(Encoding(np.empty(0), np.eye(len(piece_spans), dtype=np.float32), piece_spans), tokens)
