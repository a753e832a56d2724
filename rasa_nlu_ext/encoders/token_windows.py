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
_CHUNK = 256


class Window(NamedTuple):
    text: str
    tokens: list[tuple[int, int]]  # offsets into this window's text
    read: slice  # of all the tokens
    keep: slice  # of this window's tokens


class TokenEncoding(NamedTuple):
    tokens: np.ndarray  # (tokens, width)
    sentence: np.ndarray  # this and `inner` as in `Encoding`, averaged over the windows
    inner: np.ndarray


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


def encode_tokens(encoder: Encoder, texts: Sequence[tuple[str, Sequence[tuple[int, int]]]]) -> Iterator[TokenEncoding]:
    """`texts` are pairs of a text and its tokens."""
    for first in range(0, len(texts), _CHUNK):
        plans = [list(token_windows(*text)) for text in texts[first : first + _CHUNK]]
        encodings = iter(encoder.encode([window.text for plan in plans for window in plan]))
        for plan in plans:
            parts = [(window, next(encodings)) for window in plan]
            yield TokenEncoding(
                np.concatenate([token_rows(encoding, window.tokens)[window.keep] for window, encoding in parts]),
                np.add.reduce([encoding.sentence for _, encoding in parts]) / len(parts),
                np.add.reduce([encoding.inner for _, encoding in parts]) / len(parts),
            )


def pooling_matrix(piece_spans: np.ndarray, tokens: Sequence[tuple[int, int]]) -> np.ndarray:
    """(tokens, pieces): multiplying piece vectors by it does what `token_rows` does, in a form that has a gradient."""
    return token_rows(Encoding(np.empty(0), np.eye(len(piece_spans), dtype=np.float32), piece_spans), tokens)
