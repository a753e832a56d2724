"""Character n-grams, hashed so that a model stores no vocabulary.

Trained models depend on all that this file computes, so a change needs a new format version.
"""

import unicodedata
from functools import lru_cache
from zlib import crc32

import numpy as np

from rasa_nlu_ext.text import without_surrogates

_SIZES = (1, 2, 3, 4)
_MAX_CHARACTERS = 2000
# From here on a character is a syllable or more, and longer runs than pairs hardly ever recur.
_FIRST_CJK = "\u2e80"


def ngram_counts(text: str) -> tuple[np.ndarray, np.ndarray]:
    """The 32-bit hashes of the n-grams within the words of `text`, ascending, and the count of each."""
    words = unicodedata.normalize("NFKC", without_surrogates(text[:_MAX_CHARACTERS])).casefold().split()
    return np.unique(np.frombuffer(b"".join(map(_word_hashes, words)), np.uint32), return_counts=True)


@lru_cache(maxsize=2048)
def _word_hashes(word: str) -> bytes:
    padded = f" {word} "
    grams = (padded[start : start + size] for size in _SIZES for start in range(len(padded) - size + 1))
    useful = (gram for gram in grams if gram != " " and (len(gram) <= 2 or max(gram) < _FIRST_CJK))
    return np.array([crc32(gram.encode()) for gram in useful], np.uint32).tobytes()
