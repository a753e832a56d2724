"""One text under two intents or two retrieval keys."""

import re
from collections import defaultdict
from collections.abc import Iterator

from rasa_nlu_ext.checks.comparison import comparison_key
from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Evidence, Finding
from rasa_nlu_ext.data.records import Example
from rasa_nlu_ext.data.wording import quote, quote_all

_QUESTION_MARK = re.compile("[?？¿؟՞⁇⁈⁉‽\u037e]")
_GREEK_LETTER = re.compile("[\u0386-\u03ce\u1f00-\u1ffc]")


def check(context: Context) -> Iterator[Finding]:
    # A hyphen stands for a space or for nothing: "top-up" is both "top up" and "topup".
    hyphenated = {key.replace(" ", "") for example, key in context.keys.items() if "-" in example.text}
    by_key = defaultdict(list)
    for example, key in context.keys.items():
        joined = key.replace(" ", "")
        by_key[joined if joined in hyphenated else key].append(example)
    for key, examples in by_key.items():
        if len(examples) > 1 and len(labels := sorted({example.label for example in examples})) > 1:
            yield _finding(key, examples, labels)


def _finding(key: str, examples: list[Example], labels: list[str]) -> Finding:
    labels_by_form = defaultdict(set)
    for example in examples:
        labels_by_form[_form(example)].add(example.label)
    is_certain = any(len(same_form) > 1 for same_form in labels_by_form.values())
    where = f"under {quote_all(labels)}"
    if not is_certain:
        where += ", told apart only by a question mark or an annotation"
    first = examples[0]
    other = next(example for example in examples if example.label != first.label)
    return Finding(
        "error" if is_certain else "warning",
        first.place,
        f"{quote(first.text)} is {where}: here and at {other.place}. Keep it under one.",
        f"{' | '.join(labels)}: {key}",
        related=tuple(map(Evidence.of, examples)),
        details={"intents": labels},
        group=f"texts are {where}. Keep each under one, or merge the intents.",
    )


def _form(example: Example) -> tuple[bool, frozenset[tuple]]:
    annotations = frozenset(
        (comparison_key(example.text[entity.start : entity.end]), entity.entity, entity.role, entity.group)
        for entity in example.entities
    )
    # Greek keyboards type the question mark as a semicolon.
    is_question = _QUESTION_MARK.search(example.text) or _GREEK_LETTER.search(example.text.rpartition(";")[0])
    return bool(is_question), annotations
