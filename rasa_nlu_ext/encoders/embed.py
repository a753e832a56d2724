"""Sentence vectors in one call, for the checker and the other commands."""

from collections.abc import Sequence

import numpy as np

from rasa_nlu_ext.encoders.defaults import default_model
from rasa_nlu_ext.encoders.loading import open_encoder
from rasa_nlu_ext.encoders.vector_cache import cached_encodings
from rasa_nlu_ext.vectors import unit_rows


def embed(texts: Sequence[str], model: str | None = None) -> np.ndarray:
    """A unit-length row for each text, through the cache. With no `model`, the texts decide, as in the featurizer."""
    if not texts:
        return np.zeros((0, 0), np.float32)
    encoder = open_encoder(model or default_model(texts))
    vectors = np.stack([encoding.sentence for encoding in cached_encodings(encoder, texts, with_pieces=False)])
    return unit_rows(vectors, out=vectors)
