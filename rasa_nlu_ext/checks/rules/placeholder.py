"""A button payload or an unfilled placeholder used as an example."""

import re
from collections.abc import Iterator

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Finding, subject_of
from rasa_nlu_ext.checks.markup import outside_annotations
from rasa_nlu_ext.data.wording import quote

_PAYLOAD = re.compile(r"/[^\W\d][\w.+/-]*(?:@[\d.]+)?(?:\s*\{.*\})?")
_PLACEHOLDER = re.compile(
    r"\[[^\[\]\0]{0,60}[^\W\d][^\[\]\0]{0,60}\]|\$?\{\{? ?[^\W\d][\w .-]{0,60}\}\}?|<[^\W\d][\w -]{0,60}>"
)
_OPEN_BRACKET = re.compile(r"(?<![:;=])\[[^\W\d][^\[\]]*$")


def check(context: Context) -> Iterator[Finding]:
    for example in context.sound_examples:
        written = example.markup or example.text
        if "/" in written and _PAYLOAD.fullmatch(written.strip()):
            index, message = 0, f"{quote(written.strip())} is a button payload, which needs no training. Delete it."
        elif not any(bracket in written for bracket in "[{<"):
            continue
        elif match := _PLACEHOLDER.search(rest := outside_annotations(written)):
            index = match.start()
            message = f"Rasa learns {quote(match.group())} letter for letter. Write a real value, as in [Oslo](city)."
        elif match := _OPEN_BRACKET.search(rest):
            index, message = match.start(), "This bracket is never closed. Finish the annotation, or delete it."
        else:
            continue
        yield Finding("warning", context.data.place_in(example, index), message, subject_of(example))
