"""Recognises annotated values without storing them, since they may be addresses or card numbers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import blake2b

from rasa_nlu_ext.models.lexicon import Lexicon, annotated_types, majority, phrase_key
from rasa_nlu_ext.models.tagging import Example
from rasa_nlu_ext.text import without_surrogates

_MAX_TOKENS = 12  # longer values hardly recur


@dataclass(frozen=True)
class KnownValues:
    types: dict[str, str]  # by the value's digest
    lengths: list[int]  # in tokens, descending

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "KnownValues":
        """The values that have one type in most of the places where they occur."""
        values = {phrase_key(example.text[start:end]) for example in examples for start, end, _ in example.spans}
        (counts,) = annotated_types(examples, Lexicon({"all": values}, {}))
        types = {value: entity for value, found in counts.items() if (entity := majority(found))}
        lengths = {value.count(" ") + 1 for value in types} & set(range(_MAX_TOKENS + 1))
        return cls({_digest(value): entity for value, entity in types.items()}, sorted(lengths, reverse=True))

    def find(self, words: Sequence[str]) -> Iterator[tuple[str, range]]:
        """The type and the tokens of each match. Within a type they do not overlap, and the longer one wins."""
        free: dict[str, int] = defaultdict(int)
        for first in range(len(words)):
            for length in self.lengths:
                if first + length <= len(words):
                    entity = self.types.get(_digest(" ".join(words[first : first + length])))
                    if entity and first >= free[entity]:
                        free[entity] = first + length
                        yield entity, range(first, first + length)


def _digest(value: str) -> str:
    """So short that trying every card number leaves too many candidates. A rare false match is only a hint."""
    return blake2b(without_surrogates(value).encode(), digest_size=4).hexdigest()
