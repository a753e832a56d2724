"""Word vectors from gensim, as a plain table: serving needs no gensim, and stores no pickle."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from rasa_nlu_ext.encoders.vector_files import MAX_FILE_WORDS, gensim_models, read_vector_file

_MAX_SENTENCE = 10_000  # gensim reads no further
_WORDS_TO_SEE = 1_000_000  # a small corpus gets more epochs, up to about this many words in all


@dataclass(frozen=True)
class WordVectors:
    """`table` has a row for each of `words`, then one for each of `ngrams`, which spell the words that it lacks."""

    words: list[str]
    ngrams: list[str]
    table: np.ndarray

    def rows(self, word: str) -> list[int]:
        """The rows whose mean is the word's vector."""
        if word in self._word_rows:
            return [self._word_rows[word]]
        return [self._ngram_rows[gram] for gram in _ngrams(word) if gram in self._ngram_rows] if self.ngrams else []

    @cached_property
    def _word_rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    @cached_property
    def _ngram_rows(self) -> dict[str, int]:
        return {gram: row for row, gram in enumerate(self.ngrams, len(self.words))}


def train_word_vectors(documents: Sequence[list[str]], *, subwords: bool, seed: int) -> WordVectors:
    """Skip-gram word2vec, or fastText. One thread, since more would make the result vary."""
    models = gensim_models()
    sentences = [terms[at : at + _MAX_SENTENCE] for terms in documents for at in range(0, len(terms), _MAX_SENTENCE)]
    epochs = int(np.clip(_WORDS_TO_SEE / sum(map(len, sentences)), 5, 30))
    settings = {"sg": 1, "vector_size": 100, "window": 10, "min_count": 1, "epochs": epochs, "workers": 1}
    settings["seed"] = seed % 2**32
    model = (
        models.FastText(sentences, bucket=200_000, **settings) if subwords else models.Word2Vec(sentences, **settings)
    )
    return _as_table(model.wv, model.wv.index_to_key if subwords else [])


def load_word_vectors(path: Path, spelt: Iterable[str] = ()) -> WordVectors:
    """Of fastText's n-grams, only those of the words in `spelt` are kept."""
    return _as_table(read_vector_file(path), spelt)


def _as_table(vectors: Any, spelt: Iterable[str]) -> WordVectors:
    row_of: dict[str, int] = {}
    for row, word in enumerate(vectors.index_to_key[:MAX_FILE_WORDS]):
        if word:
            row_of.setdefault(word.lower(), row)
    table = vectors.vectors[list(row_of.values())]
    if ngrams := sorted({gram for word in spelt for gram in _ngrams(word)}):
        ngrams = [gram for gram in ngrams if vectors.bucket and vectors.min_n <= len(gram) <= vectors.max_n]
        buckets = [gensim_models().fasttext.ft_hash_bytes(gram.encode()) % vectors.bucket for gram in ngrams]
        table = np.vstack([table, vectors.vectors_ngrams[buckets]])
    return WordVectors(list(row_of), ngrams, table.astype(np.float16))


def _ngrams(word: str) -> list[str]:
    marked = f"<{word[:100]}>"
    return [marked[start : start + size] for size in range(3, 7) for start in range(len(marked) - size + 1)]
