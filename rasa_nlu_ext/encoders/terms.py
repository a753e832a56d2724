"""Text to the terms that word-based vectorisers count."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

from rasa_nlu_ext.encoders.defaults import language_weights
from rasa_nlu_ext.encoders.runtime import MAX_CHARACTERS
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.extras import import_extra
from rasa_nlu_ext.text import word_spans

NO_LANGUAGE = "none"


@dataclass(frozen=True)
class Terms:
    """Lower case, no punctuation, no stop words, stems, and optionally pairs of neighbours."""

    stop_words: list[str]
    stemmer: str | None  # a Snowball algorithm
    bigrams: bool

    @classmethod
    def for_language(cls, language: str, *, bigrams: bool, stem: bool = True) -> "Terms":
        lists = import_extra("stop_words", "words")
        name = lists.LANGUAGE_MAPPING.get(language)
        if name is None and language != NO_LANGUAGE:
            choices = ", ".join([*sorted(lists.LANGUAGE_MAPPING), NO_LANGUAGE])
            raise UserError(f"There are no stop words for the language '{language}'. Choose from: {choices}.")
        stop_words = sorted(set(words(" ".join(lists.get_stop_words(name))))) if name else []
        has_stemmer = stem and name in import_extra("snowballstemmer", "words").algorithms()
        return cls(stop_words, name if has_stemmer else None, bigrams)

    def __call__(self, text: str) -> list[str]:
        all_words = words(text[:MAX_CHARACTERS])
        # "How are you?" is nothing but stop words, and still wants a reply.
        kept = [word for word in all_words if word not in self._stop_set] or all_words
        stems = list(map(self._stem, kept)) if self.stemmer else kept
        return stems + [f"{first} {second}" for first, second in pairwise(stems)] if self.bigrams else stems

    @cached_property
    def _stop_set(self) -> frozenset[str]:
        return frozenset(self.stop_words)

    @cached_property
    def _stem(self) -> Any:
        return lru_cache(maxsize=2**16)(import_extra("snowballstemmer", "words").stemmer(self.stemmer).stemWord)


def words(text: str) -> list[str]:
    text = unicodedata.normalize("NFKC", text).lower()
    return [text[start:end] for start, end in word_spans(text) if text[start].isalnum()]


def main_language(texts: Iterable[str]) -> str:
    """The commonest language of the texts, if there are stop words for it."""
    weights = language_weights(texts)
    language = max(weights, key=weights.__getitem__, default=NO_LANGUAGE)
    return language if language in import_extra("stop_words", "words").LANGUAGE_MAPPING else NO_LANGUAGE
