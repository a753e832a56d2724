"""Character n-grams, hashed so that a model stores no vocabulary.

Trained models depend on all that this file computes, so a change needs a new format version.
"""

import unicodedata
from functools import lru_cache
from zlib import crc32

import numpy as np

from rasa_nlu_ext.text import without_surrogates

# This bit of a hash marks the n-grams that gibberish seldom shares with real text.
TELLING = 1 << 30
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
    hashes = []
    for gram in grams:
        is_cjk = max(gram) >= _FIRST_CJK
        if gram != " " and not (is_cjk and len(gram) > 2):
            hashes.append(crc32(gram.encode()) & ~TELLING | TELLING * (is_cjk or len(gram) > 2))
    return np.array(hashes, np.uint32).tobytes()
