"""One text mapped to two values, of which Rasa keeps only the last."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Evidence, Finding
from rasa_nlu_ext.data.records import Entry
from rasa_nlu_ext.data.wording import quote, quote_all


def check(context: Context) -> Iterator[Finding]:
    inline = (
        Entry(str(entity.value), text, example.place)
        for example in context.sound_examples
        for entity in example.entities
        if (text := example.text[entity.start : entity.end]) != str(entity.value)
    )
    # Rasa's mapper has one table for all entity types, with its keys in lower case.
    by_text: dict[str, dict[str, list[Entry]]] = defaultdict(lambda: defaultdict(list))
    for entry in sorted((*context.data.synonyms, *inline), key=lambda entry: entry.place):
        by_text[unicodedata.normalize("NFC", entry.text).lower()][entry.name].append(entry)
    for text, by_value in by_text.items():
        if len(by_value) > 1:
            first, second, *_ = (entries[0] for entries in by_value.values())
            yield Finding(
                "error",
                second.place,
                f"{quote(second.text)} is a synonym of {quote_all(by_value)}: here and at {first.place}. "
                "Rasa keeps only one, whatever the entity type. Delete the other.",
                f"{' | '.join(sorted(by_value))}: {text}",
                related=tuple(
                    Evidence(entry.place, f"{quote(entry.text)} means {quote(entry.name)}")
                    for entries in by_value.values()
                    for entry in entries
                ),
            )
