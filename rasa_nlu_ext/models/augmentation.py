"""New training examples from old ones, by swapping entity values (Dai and Adel 2020)."""

import random
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from rasa_nlu_ext.models.tagging import Example, Span

_SWAP_RATE = 0.5
_LISTED_RATE = 0.5  # of the swaps, where the type has a lookup table
_LOWER_CASE_RATE = 0.3  # people type names without the capitals that annotators give them
_ENDING_RATE = 0.2  # and they end messages with signs that the examples may never show
_ENDINGS = [".", ".", "?", "?", "!", "...", " 🙂", "👍"]


class Augmenter:
    def __init__(self, examples: Sequence[Example], listed: Mapping[str, Sequence[str]], rng: random.Random) -> None:
        """`listed` has further values for some entity types."""
        self._listed, self._rng = listed, rng
        counts: dict[tuple[str, str | None], Counter[str]] = defaultdict(Counter)
        for example in examples:
            for start, end, label in example.spans:
                for intent in example.intent, None:
                    counts[label.entity, intent][example.text[start:end]] += 1
        # The root favours rare values, without giving a slip in one annotation the weight of a common value.
        self._annotated = {
            key: [value for value, count in found.items() for _ in range(round(count**0.5))]
            for key, found in counts.items()
        }
        self._with_roles = {span.label.entity for example in examples for span in example.spans if any(span.label[1:])}

    def vary(self, example: Example) -> Example:
        if example.unclear:
            return example
        text, spans, done = "", [], 0
        for span in example.spans:
            text += example.text[done : span.start]
            value = self._value(example, span)
            spans.append(Span(len(text), len(text) + len(value), span.label))
            text, done = text + value, span.end
        text += example.text[done:]
        if self._rng.random() < _LOWER_CASE_RATE and len(text.lower()) == len(text):
            text = text.lower()
        if text[-1].isalnum() and self._rng.random() < _ENDING_RATE:
            text += self._rng.choice(_ENDINGS)
        return Example(text, example.intent, tuple(spans))

    def _value(self, example: Example, span: Span) -> str:
        entity = span.label.entity
        # A type with roles or groups is always swapped, so that its values say nothing of them.
        has_roles = entity in self._with_roles
        if not has_roles and self._rng.random() >= _SWAP_RATE:
            return example.text[span.start : span.end]
        if self._listed.get(entity) and self._rng.random() < _LISTED_RATE:
            return self._rng.choice(self._listed[entity])
        # Other values stay within their intent, which they may be all that tells.
        return self._rng.choice(self._annotated[entity, None if has_roles else example.intent])
