"""A lookup table whose name is no annotated entity type, so that nothing extracts its entries."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Finding
from rasa_nlu_ext.data.wording import did_you_mean, quote


def check(context: Context) -> Iterator[Finding]:
    data = context.data
    if not data.is_complete:
        return
    type_of = {e.text[entity.start : entity.end].lower(): entity.entity for e in data.examples for entity in e.entities}
    types = {entity.entity for example in data.examples for entity in example.entities}
    unused = {b.name: b for b in reversed(data.blocks) if b.kind == "lookup" and b.size and b.name not in types}
    annotated_as: dict[str, Counter[str]] = defaultdict(Counter)
    for entry in data.lookups:
        if entry.name in unused and (entity := type_of.get(entry.text.lower())):
            annotated_as[entry.name][entity] += 1
    for name, block in unused.items():
        guess = did_you_mean(name, sorted(types))
        for entity, _ in annotated_as[name].most_common(1):
            guess = f" Its entries are annotated as {quote(entity)}."
        message = (
            f"No example has an entity {quote(name)}, so nothing extracts this lookup's entries. "
            f"Annotate one of them, or rename the lookup.{guess}"
        )
        yield Finding("warning", block.place, message, name)
