"""The vectorisers of a dialogue corpus. Each gives a turn a row of unit length, or of zeros if it knows no word."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from scipy import sparse

from rasa_nlu_ext.encoders.defaults import default_model
from rasa_nlu_ext.encoders.embed import embed
from rasa_nlu_ext.encoders.encoder import Encoder
from rasa_nlu_ext.encoders.loading import load_encoder, open_encoder
from rasa_nlu_ext.encoders.terms import Terms, main_language
from rasa_nlu_ext.encoders.vector_files import has_subwords
from rasa_nlu_ext.encoders.word_vectors import WordVectors, load_word_vectors, train_word_vectors
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.rows import Rows, unit_length

VectoriserName = Literal["encoder", "tfidf", "word2vec", "tfidf-word2vec", "fasttext"]
Dialogues = Sequence[Sequence[str]]
Stored = tuple[dict[str, Any], dict[str, np.ndarray]]

_OF_WORD_VECTORS = ("word2vec", "tfidf-word2vec", "fasttext")
_VECTORISERS_OF = {
    "model": ("encoder",),
    "language": ("tfidf", *_OF_WORD_VECTORS),
    "bigrams": ("tfidf", *_OF_WORD_VECTORS),
    "word_vectors": _OF_WORD_VECTORS,
}
_CENTRE_PRIOR = 50  # the mean of fewer turns than this is more their topic than what all texts share


@dataclass(frozen=True)
class VectoriserSettings:
    vectoriser: VectoriserName = "encoder"
    model: str | None = None
    language: str | None = None
    bigrams: bool = False
    word_vectors: str | None = None

    def __post_init__(self) -> None:
        for option, vectorisers in _VECTORISERS_OF.items():
            if getattr(self, option) and self.vectoriser not in vectorisers:
                raise UserError(
                    f"The vectoriser '{self.vectoriser}' takes no '{option}'. Remove that option, "
                    f"or set 'vectoriser' to one of: {', '.join(vectorisers)}."
                )


@dataclass(frozen=True)
class EncoderVectoriser:
    encoder: Encoder
    centre: np.ndarray

    def __call__(self, texts: Sequence[str]) -> Rows:
        vectors = np.stack([encoding.sentence for encoding in self.encoder.encode(texts)])
        return centred(unit_length(vectors), self.centre)

    def store(self, folder: Path) -> Stored:
        self.encoder.save(folder)
        return {}, {"centre": self.centre}


@dataclass(frozen=True)
class WordVectoriser:
    """Weighted counts of terms: the vector itself for TF-IDF, and otherwise the weights of a mean of word vectors."""

    terms: Terms
    vocabulary: list[str]
    rarities: np.ndarray  # inverse document frequencies, then one for unknown terms; all 1 for a plain mean
    word_vectors: WordVectors | None
    centre: np.ndarray

    def __call__(self, texts: Sequence[str]) -> Rows:
        values, columns, starts = [], [], [0]
        for text in texts:
            for term, n_uses in Counter(self.terms(text)).items():
                column = self._column_of.get(term, -1)
                places = self.word_vectors.rows(term) if self.word_vectors else [column] * (column >= 0)
                values += [n_uses * self.rarities[column] / len(places) for _ in places]
                columns += places
            starts.append(len(columns))
        width = len(self._table if self.word_vectors else self.vocabulary)
        weights = sparse.csr_matrix((values, columns, starts), shape=(len(texts), width), dtype=np.float32)
        return centred(unit_length(weights @ self._table), self.centre) if self.word_vectors else unit_length(weights)

    def store(self, folder: Path) -> Stored:
        state = {"terms": asdict(self.terms), "vocabulary": self.vocabulary}
        arrays = {"rarities": self.rarities, "centre": self.centre}
        if self.word_vectors:
            state |= {"words": self.word_vectors.words, "ngrams": self.word_vectors.ngrams}
            arrays["table"] = self.word_vectors.table
        return state, arrays

    @cached_property
    def _column_of(self) -> dict[str, int]:
        return {term: column for column, term in enumerate(self.vocabulary)}

    @cached_property
    def _table(self) -> np.ndarray:
        assert self.word_vectors
        return self.word_vectors.table.astype(np.float32)


Vectoriser = EncoderVectoriser | WordVectoriser


def centre_of(vectors: np.ndarray) -> np.ndarray:
    return vectors.sum(axis=0) / np.float32(len(vectors) + _CENTRE_PRIOR)


def centred(vectors: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """What all texts share would make everything seem near."""
    return unit_length((vectors - centre) * vectors.any(axis=1, keepdims=True))


def fit_vectoriser(
    settings: VectoriserSettings, dialogues: Dialogues, texts: Sequence[str], *, seed: int
) -> tuple[Vectoriser, Rows]:
    """The vectoriser, and the vectors of `texts`, which are the distinct turns."""
    if settings.vectoriser != "encoder":
        vectoriser = fit_word_vectoriser(settings, dialogues, seed=seed)
        return vectoriser, vectoriser(texts)
    model = settings.model or default_model(texts)
    vectors = embed(texts, model)
    centre = centre_of(vectors)
    return EncoderVectoriser(open_encoder(model), centre), centred(vectors, centre)


def fit_word_vectoriser(
    settings: VectoriserSettings,
    dialogues: Dialogues,
    *,
    seed: int,
    train: Callable[..., WordVectors] = train_word_vectors,
) -> WordVectoriser:
    texts = [turn for dialogue in dialogues for turn in dialogue]
    path = Path(settings.word_vectors) if settings.word_vectors else None
    subwords = settings.vectoriser == "fasttext"
    # A file's vectors are those of whole words.
    terms = Terms.for_language(settings.language or main_language(texts), bigrams=settings.bigrams, stem=not path)
    terms_of = {text: terms(text) for text in dict.fromkeys(texts)}
    uses = Counter(term for text in texts for term in set(terms_of[text]))
    if not uses:
        raise UserError(f"The corpus has no words for '{settings.vectoriser}' to count. Use the vectoriser 'encoder'.")
    vocabulary = sorted(uses)
    rarities = 1 + np.log((1 + len(texts)) / (1 + np.array([*map(uses.get, vocabulary), 0], np.float32)))
    if not settings.vectoriser.startswith("tfidf"):
        rarities = np.ones_like(rarities)

    word_vectors = None
    if path:
        if subwords and not has_subwords(path):
            raise UserError(f"{path} has no character n-grams. Give fastText's .bin file, or use 'word2vec'.")
        word_vectors = load_word_vectors(path, vocabulary if subwords else ())
        if not any(map(word_vectors.rows, vocabulary)):
            raise UserError(f"{path} has none of the corpus's words. Give vectors of plain words in its language.")
    elif settings.vectoriser != "tfidf":
        # Windows run across turns, so that words learn what answers them.
        documents = [[term for turn in dialogue for term in terms_of[turn]] for dialogue in dialogues]
        word_vectors = train(documents, subwords=subwords, seed=seed)
    vectoriser = WordVectoriser(terms, vocabulary, rarities, word_vectors, np.zeros(1, np.float32))
    return replace(vectoriser, centre=centre_of(vectoriser(list(terms_of)))) if word_vectors else vectoriser


def restore_vectoriser(settings: VectoriserSettings, stored: Stored, folder: Path) -> Vectoriser:
    state, arrays = stored
    if settings.vectoriser == "encoder":
        return EncoderVectoriser(load_encoder(folder, settings.model), arrays["centre"])
    word_vectors = WordVectors(state["words"], state["ngrams"], arrays["table"]) if "words" in state else None
    return WordVectoriser(
        Terms(**state["terms"]), state["vocabulary"], arrays["rarities"], word_vectors, arrays["centre"]
    )
