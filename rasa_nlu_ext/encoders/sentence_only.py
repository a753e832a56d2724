"""Token vectors for encoders that give only a vector a text: each word is encoded as a text of its own."""

from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import numpy as np

from rasa_nlu_ext.encoders.encoder import Encoding
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.text import without_surrogates, word_spans

# The most that is read of one text. These encoders have no windows, and each new word costs one more text.
MAX_CHARACTERS = 5000
_BATCH_SIZE = 128
_REMEMBERED_WORDS = 10_000


class SentenceOnlyEncoder(ABC):
    def __init__(self, name: str) -> None:
        self.name = name
        self._words: OrderedDict[str, np.ndarray] = OrderedDict()

    @abstractmethod
    def run(self, texts: list[str]) -> Any:
        """A row for each text."""

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        texts = [without_surrogates(text[:MAX_CHARACTERS]) for text in texts]
        spans = [word_spans(text) for text in texts]
        words = [[text[start:end] for start, end in found] for text, found in zip(texts, spans, strict=True)]
        distinct = {word for found in words for word in found}
        known = {word: self._words.pop(word) for word in distinct if word in self._words}
        # By length, since a batch is padded to its longest text.
        missing = sorted({*texts, *distinct} - known.keys(), key=lambda text: (len(text), text))
        for start in range(0, len(missing), _BATCH_SIZE):
            batch = missing[start : start + _BATCH_SIZE]
            known.update(zip(batch, map(np.copy, self.vectors(batch)), strict=True))
        self._words.update((word, known[word]) for word in distinct)
        while len(self._words) > _REMEMBERED_WORDS:
            self._words.popitem(last=False)
        stacks = [np.stack([known[part] for part in (text, *found)]) for text, found in zip(texts, words, strict=True)]
        return [
            Encoding(stack[0], stack[1:], np.array(found, np.int32).reshape(-1, 2))
            for stack, found in zip(stacks, spans, strict=True)
        ]

    def vectors(self, texts: list[str]) -> np.ndarray:
        """`run`, with its result checked."""
        try:
            vectors = np.asarray(self.run(list(texts)), np.float32)
        except UserError:
            raise
        except Exception as error:  # the code is not ours
            raise UserError(f"The encoder {self.name} failed with {error!r:.300}. Check that it works.") from error
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
            raise UserError(
                f"The encoder {self.name} gave an array of shape {vectors.shape} for {len(texts)} texts. "
                "It must give one row of numbers for each text."
            )
        if not np.isfinite(vectors).all():
            raise UserError(f"The encoder {self.name} gave NaN or infinity. It must give finite numbers for any text.")
        return vectors
