"""Rasa's training data as the entity extractor learns from it."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from rasa.shared.nlu.constants import ENTITIES, EXTRACTOR, INTENT, TEXT
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData
from rasa.shared.utils.io import raise_warning

from rasa_nlu_ext.encoders.token_windows import readable_part
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.models.lexicon import Lexicon, annotated_types, majority, phrase_key
from rasa_nlu_ext.models.tagging import Example, Label, Span, covered, whole_tokens


def annotations(message: Message, extractor: str) -> list[dict[str, Any]]:
    """As in Rasa, an annotation that names another extractor is not ours to learn."""
    return [entity for entity in message.get(ENTITIES) or [] if (entity.get(EXTRACTOR) or extractor) == extractor]


def read_examples(messages: Sequence[Message], extractor: str) -> list[Example]:
    """Sorted, so that the order of files does not matter. Warns, once, of all annotations that cannot be learnt."""
    examples, faults = set(), set()
    for message in messages:
        text, tokens = readable_part(message.get(TEXT) or "")
        spans, unclear, taken = [], [], set[int]()
        given = {Span(entity["start"], entity["end"], _label(entity)) for entity in annotations(message, extractor)}
        for start, end, label in sorted(given, key=lambda span: (span.start - span.end, span)):
            inside = whole_tokens(tokens, start, end)
            if inside and taken.isdisjoint(inside):
                taken.update(inside)
                spans.append(Span(tokens[inside[0]][0], tokens[inside[-1]][1], label))
                continue
            if inside:
                cause = "overlaps another annotation, which is learnt instead"
            else:
                cause = "starts or ends inside a word" if covered(tokens, start, end) else "holds no word that is read"
                unclear.append((start, end))
            faults.add(f"{message.get(TEXT)[start:end]!r} ({label.entity}) in {_excerpt(text, start, end)!r} {cause}")
        if tokens:
            examples.add(Example(text, message.get(INTENT), tuple(sorted(spans)), tuple(unclear)))
    if faults:
        raise_warning(
            f"{extractor} cannot learn {len(faults)} of the entity annotations. Annotate whole words, each once; "
            "a synonym can map a word to the value that you want.\n" + "\n".join(f"  {x}" for x in sorted(faults))
        )
    return sorted(examples)


def read_lexicon(
    data: TrainingData, examples: Sequence[Example], extractor: str
) -> tuple[Lexicon, dict[str, list[str]]]:
    """The lookups and regexes, and the values that are listed for each entity type.

    A table or regex takes the name of the type that it stands for. Synonyms of a type's values are listed values too.
    """
    tables, patterns = defaultdict[str, dict[str, str]](dict), defaultdict(list)
    for table in data.lookup_tables:
        # Rasa puts the text of a file in place of its name.
        lines = table["elements"].splitlines() if isinstance(table["elements"], str) else table["elements"]
        tables[table["name"]].update((str(line).strip(), phrase_key(str(line))) for line in lines)
    for regex in data.regex_features:
        try:
            re.compile(regex["pattern"])
        except (re.error, OverflowError) as error:
            raise UserError(
                f"The regex '{regex['name']}' has an invalid pattern, {regex['pattern']} ({error}). "
                "Mend it in the training data."
            ) from error
        patterns[regex["name"]].append(regex["pattern"])

    types = {span.label.entity for example in examples for span in example.spans}
    others = Lexicon(
        {name: table.values() for name, table in tables.items() if name not in types},
        {name: found for name, found in patterns.items() if name not in types},
    )
    for (kind, name), counts in zip(others.channels, annotated_types(examples, others), strict=True):
        if entity := majority(sum(counts.values(), Counter())):
            if kind == "lookup":
                tables[entity].update(tables.pop(name))
            else:
                patterns[entity] += patterns.pop(name)

    _add_synonyms(tables, data, types, extractor)
    listed = {name: sorted(line for line, key in tables[name].items() if key) for name in types & tables.keys()}
    return Lexicon({name: table.values() for name, table in tables.items()}, patterns), listed


def values_by_type(messages: Sequence[Message], extractor: str) -> dict[str, dict[str, Any]]:
    """For each text that is annotated with different values in different types: its value in each.

    `EntitySynonymMapper` knows only one value for a text.
    """
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for message in sorted(messages, key=lambda message: message.get(TEXT)):
        for entity in annotations(message, extractor):
            text = message.get(TEXT)[entity["start"] : entity["end"]]
            if entity.get("value", text) != text:
                found[phrase_key(text)][entity["entity"]] = entity["value"]
    return {key: values for key, values in found.items() if len(set(map(str, values.values()))) > 1}


def _add_synonyms(tables: dict[str, dict[str, str]], data: TrainingData, types: set[str], extractor: str) -> None:
    annotated = {
        (entity["entity"], message.get(TEXT)[entity["start"] : entity["end"]], str(entity.get("value", "")))
        for message in data.intent_examples
        for entity in annotations(message, extractor)
    }
    inline = {(text, value) for _, text, value in annotated if value and text != value}
    # Rasa's table keeps whichever value of a text came last, so the annotations speak for themselves.
    inline_texts = {text for text, _ in inline}
    declared = {(str(text), str(value)) for text, value in data.entity_synonyms.items() if text not in inline_texts}
    spellings = defaultdict(set)
    for text, value in inline | declared:
        spellings[phrase_key(value)].add(text)
    values = {entity: set(tables.get(entity, {}).values()) for entity in types}
    for entity, _, value in annotated:
        values.get(entity, set()).add(phrase_key(value))
    for entity, keys in values.items():
        for key in keys & spellings.keys():
            tables[entity].update((spelling, phrase_key(spelling)) for spelling in spellings[key])


def _label(entity: dict[str, Any]) -> Label:
    return Label(*(str(entity.get(field) or "") for field in Label._fields))


def _excerpt(text: str, start: int, end: int) -> str:
    return text[max(0, start - 80) : end + 80]
