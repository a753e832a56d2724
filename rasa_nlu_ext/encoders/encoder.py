"""What the rest of the package knows of an encoder."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np


class Encoding(NamedTuple):
    sentence: np.ndarray  # (sentence width,)
    pieces: np.ndarray  # (pieces, width): a vector for each of the encoder's own sub-words
    spans: np.ndarray  # (pieces, 2): their code-point offsets, ascending
    # The mean piece two thirds of the way up the layers, where wording has not yet given way to topic. May be empty.
    inner: np.ndarray = np.zeros(0, np.float32)

    @property
    def sentence_parts(self) -> list[np.ndarray]:
        """The vectors of the whole text that a classifier gets."""
        return [self.sentence, self.inner] if self.inner.size else [self.sentence]


class Encoder(Protocol):
    @property
    def digest(self) -> str:
        """Equal digests mean equal vectors."""

    def encode(self, texts: Sequence[str]) -> list[Encoding]: ...

    def save(self, folder: Path) -> None:
        """Write all that `loading.load_encoder` needs."""
