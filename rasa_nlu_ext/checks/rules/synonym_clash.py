"""One text mapped to two values, of which Rasa keeps only the last."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Evidence, Finding
from rasa_nlu_ext.data.source import Place
from rasa_nlu_ext.data.wording import quote, quote_all


class _Synonym(NamedTuple):
    place: Place
    text: str
    value: str
    # None in a `synonym:` block, which holds for every type.
    entity: str | None = None


def check(context: Context) -> Iterator[Finding]:
    listed = [_Synonym(entry.place, entry.text, entry.name) for entry in context.data.synonyms]
    inline = [
        _Synonym(example.place, text, str(entity.value), entity.entity)
        for example in context.sound_examples
        for entity in example.entities
        if (text := example.text[entity.start : entity.end]) != str(entity.value)
    ]
    # Rasa's mapper has one table for all entity types, with its keys in lower case.
    by_text = defaultdict(list)
    for synonym in sorted(listed + inline, key=lambda synonym: synonym.place):
        by_text[unicodedata.normalize("NFC", synonym.text).lower()].append(synonym)
    for text, synonyms in by_text.items():
        if len(values := list(dict.fromkeys(synonym.value for synonym in synonyms))) > 1:
            yield _finding(text, synonyms, values)


def _finding(text: str, synonyms: list[_Synonym], values: list[str]) -> Finding:
    first, second = synonyms[0], next(synonym for synonym in synonyms if synonym.value == values[1])
    value_by_type = {synonym.entity: synonym.value for synonym in synonyms if synonym.entity}
    is_told_by_type = set(value_by_type.values()) == set(values) and all(
        value_by_type[synonym.entity] == synonym.value for synonym in synonyms if synonym.entity
    )
    advice = (
        "BertCRFExtractor goes by the entity type, but with any other extractor Rasa keeps only one."
        if is_told_by_type
        else "Rasa keeps only one, whatever the entity type. Delete the other."
    )
    return Finding(
        "warning" if is_told_by_type else "error",
        second.place,
        f"{quote(second.text)} is a synonym of {quote_all(values)}: here and at {first.place}. {advice}",
        f"{' | '.join(sorted(values))}: {text}",
        related=tuple(Evidence(place, f"{quote(text)} means {quote(value)}") for place, text, value, _ in synonyms),
    )
