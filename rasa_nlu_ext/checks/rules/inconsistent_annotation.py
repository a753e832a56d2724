"""A value or an entity type that is annotated one way as a rule, and another way here."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from rasa_nlu_ext.checks.comparison import comparison_key
from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Evidence, Finding, subject_of
from rasa_nlu_ext.data.records import Example
from rasa_nlu_ext.data.wording import count, quote

# A value's usual annotation has at least this many uses for each exception.
_MIN_MAJORITY = 3
# Shorter values, such as "us" or "2", are too often ordinary words.
_MIN_VALUE_LENGTH = 3
_MAX_VALUE_WORDS = 4
Fault = tuple[Example, str, Example]


def check(context: Context) -> Iterator[Finding]:
    by_label = defaultdict(list)
    for example in context.sound_examples:
        by_label[example.label].append(example)
    faults = list(_respelt_types(context.sound_examples))
    for examples in by_label.values():
        if any(example.entities for example in examples):
            faults += [*_same_texts(examples), *_exceptions(examples)]
    for example, message, model in {fault[0]: fault for fault in reversed(faults)}.values():
        yield Finding("warning", example.place, message, subject_of(example), (Evidence.of(model),))


def _respelt_types(examples: list[Example]) -> Iterator[Fault]:
    spellings: dict[str, dict[str, list[Example]]] = defaultdict(lambda: defaultdict(list))
    for example in examples:
        for entity in example.entities:
            spellings[re.sub(r"[\s_-]", "", entity.entity.lower())][entity.entity].append(example)
    for uses in spellings.values():
        usual, *others = sorted(uses, key=lambda name: -len(uses[name]))
        for name in others:
            message = (
                f"The entity {quote(name)} is spelt {quote(usual)} elsewhere, and Rasa tells the two apart. Use one."
            )
            yield from ((example, message, uses[usual][0]) for example in uses[name])


def _same_texts(examples: list[Example]) -> Iterator[Fault]:
    by_text = defaultdict(list)
    for example in examples:
        by_text[comparison_key(example.text)].append(example)
    for copies in (copies for copies in by_text.values() if len(copies) > 1):
        model = max(copies, key=lambda example: len(example.entities))
        for example in copies:
            if _spans(example) != _spans(model):
                yield example, f"The same text is annotated differently at {model.place}. Annotate both alike.", model


def _exceptions(examples: list[Example]) -> Iterator[Fault]:
    uses: dict[str, dict[str, list[Example]]] = defaultdict(lambda: defaultdict(list))
    for example in examples:
        for value, entity, _, _ in _spans(example):
            uses[value][entity].append(example)
    common = {value for value, types in uses.items() if max(map(len, types.values())) >= _MIN_MAJORITY}
    common = {value for value in common if len(value) >= _MIN_VALUE_LENGTH and not value.isdigit()}
    for example in examples if common else []:
        for value in _bare_phrases(example) & common:
            uses[value][""].append(example)
    for value in sorted(common):
        sizes = Counter({entity: len(users) for entity, users in uses[value].items()})
        usual, n_usual = sizes.most_common(1)[0]
        if not usual or n_usual < _MIN_MAJORITY * (sizes.total() - n_usual):
            continue
        model = uses[value][usual][0]
        for entity in sizes.keys() - {usual}:
            here = f"is {quote(entity)}" if entity else "is not annotated"
            message = (
                f"{quote(value)} {here} here, but is {quote(usual)} in {count(n_usual, 'other example')} "
                "of this intent. Annotate them alike."
            )
            for example in uses[value][entity]:
                if not any(span[:2] == (value, usual) for span in _spans(example)):
                    yield example, message, model


def _spans(example: Example) -> set[tuple[str, str, str | None, str | None]]:
    return {(comparison_key(example.text[e.start : e.end]), e.entity, e.role, e.group) for e in example.entities}


def _bare_phrases(example: Example) -> set[str]:
    """The runs of words outside the annotations."""
    phrases, position = set(), 0
    for start, end in [*sorted(entity[:2] for entity in example.entities), (len(example.text), 0)]:
        words = comparison_key(example.text[position:start]).split()
        for size in range(1, _MAX_VALUE_WORDS + 1):
            phrases |= {" ".join(words[index : index + size]) for index in range(len(words) - size + 1)}
        position = max(position, end)
    return phrases
