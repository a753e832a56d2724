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
_FROWN = re.compile(r"[:;]'?-?[(/](?![\w/])")
# Without their apostrophe these are other words, and standing alone nothing tells which is meant.
_LONE_CONTRACTION = re.compile(r"\W*(?:(?:i|we|s?he)['’](?:ll|d)|we['’]re)\W*", re.IGNORECASE)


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
    labels_by_marks = defaultdict(set)
    for example in examples:
        labels_by_marks[_telling_marks(example)].add(example.label)
    is_certain = any(len(alike) > 1 for alike in labels_by_marks.values())
    where = f"under {quote_all(labels)}"
    if not is_certain:
        differences = frozenset.union(*labels_by_marks) - frozenset.intersection(*labels_by_marks)
        where += f", told apart only by {' or '.join(sorted({kind for kind, *_ in differences}))}"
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


def _telling_marks(example: Example) -> frozenset[tuple]:
    """What the comparison key leaves out, but may change the meaning. Each mark starts with the name of its kind."""
    text = example.text
    signs = {
        # Greek keyboards type the question mark as a semicolon.
        "a question mark": _QUESTION_MARK.search(text) or _GREEK_LETTER.search(text.rpartition(";")[0]),
        "an emoticon": _FROWN.search(text),
        "an apostrophe": _LONE_CONTRACTION.fullmatch(text),
    }
    annotations = [
        ("an annotation", comparison_key(text[entity.start : entity.end]), entity.entity, entity.role, entity.group)
        for entity in example.entities
    ]
    return frozenset([*annotations, *((kind,) for kind, match in signs.items() if match)])
