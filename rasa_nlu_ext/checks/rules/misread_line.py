"""A line that Rasa reads as something else than its author meant."""

import os
import re
from collections.abc import Iterator

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Finding, reader_findings, subject_of
from rasa_nlu_ext.checks.markup import outside_annotations
from rasa_nlu_ext.data.records import Harm
from rasa_nlu_ext.data.wording import quote

FIXES = True

_COMMENT = re.compile(r"(?<!\S)(?:#+\s+(?![\d\W])|#(?:TODO|FIXME)\b)|(?<=\s\s)#(?!\d)")
# In "my order # is 12" and "press # to go on", the sign is a word of the sentence.
_WORD_BEFORE_SIGN = re.compile(
    r"\b(?:the|a|my|your|our|this|that|what|which|press|dial|hit|phone|cell|fax|account|acct|routing|tracking"
    r"|confirmation|reference|policy|serial|model|invoice|member|id)\s$",
    re.IGNORECASE,
)
_WORD_AFTER_SIGN = re.compile(r"#\s(?:is|was|of|key|sign|symbol|button|and|or|please|mean|means)\b", re.IGNORECASE)
_COMMENT_ADVICE = "Rasa keeps this comment as part of the text. Move it to a line of its own."


def check(context: Context) -> Iterator[Finding]:
    data = context.data
    yield from reader_findings(data, Harm.MISREAD_LINE)
    for example in context.sound_examples:
        markup = example.markup or ""
        if "#" in markup and (index := _comment_in(outside_annotations(markup))) is not None:
            yield Finding("error", data.place_in(example, index), _COMMENT_ADVICE, subject_of(example))
        elif "\n-" in markup:
            message = "Rasa reads these lines as 1 example. Give each its own '- text:', or use 'examples: |'."
            yield Finding("error", example.place, message, subject_of(example))
        elif markup.startswith("text: "):
            message = "Rasa keeps 'text:' as part of this example. Delete it, or delete the | after 'examples:'."
            yield Finding("error", example.place, message, subject_of(example))
    for entry in (*data.synonyms, *data.lookups, *data.regexes):
        is_yaml = not entry.place.path.endswith(".json")
        if "#" in entry.text and is_yaml and not entry.text.startswith("(?x)") and _comment_in(entry.text) is not None:
            yield Finding("error", entry.place, _COMMENT_ADVICE, f"{entry.name}: {entry.text}")
    for entry in {(entry.place.path, entry.name): entry for entry in reversed(data.lookups)}.values():
        if os.path.isfile(entry.text) or re.fullmatch(r"[\w./-]+/[\w.-]+\.(txt|csv)", entry.text):  # noqa: PTH113
            message = f"Rasa cannot load the lookup {quote(entry.name)} from a file. List its entries here."
            yield Finding("error", entry.place, message, f"{entry.name}: {entry.text}")


def _comment_in(text: str) -> int | None:
    for match in _COMMENT.finditer(text):
        index = match.start()
        is_set_apart = text[max(0, index - 2) : index] == "  "
        is_word = _WORD_BEFORE_SIGN.search(text[max(0, index - 20) : index]) or _WORD_AFTER_SIGN.match(text, index)
        if is_set_apart or not is_word:
            return index
    return None
