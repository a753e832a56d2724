"""An annotation that starts or ends inside a word."""

from collections.abc import Iterator

from rasa_nlu_ext.checks.context import Context
from rasa_nlu_ext.checks.finding import Finding, subject_of
from rasa_nlu_ext.data.annotations import ANNOTATION
from rasa_nlu_ext.data.records import Example
from rasa_nlu_ext.data.wording import quote
from rasa_nlu_ext.text import word_spans


def check(context: Context) -> Iterator[Finding]:
    for example in context.sound_examples:
        text = example.text
        for entity in example.entities:
            cuts = [
                cut for cut in (entity.start, entity.end) if 0 < cut < len(text) and " " not in text[cut - 1 : cut + 1]
            ]
            words = (
                [(start, end) for start, end in word_spans(text) for cut in cuts if start < cut < end] if cuts else []
            )
            if words:
                start, end = words[0]
                message = (
                    f"The span {quote(text[entity.start : entity.end])} {'starts' if start < entity.start else 'ends'} "
                    f"inside the word {quote(text[start:end])}, and extractors learn whole words. "
                    "Annotate the whole word, or add a space."
                )
                place = context.data.place_in(example, _markup_index(example, entity.start))
                yield Finding("warning", place, message, subject_of(example))
                break


def _markup_index(example: Example, start: int) -> int:
    """Where the annotation stands whose span starts at this offset of the plain text."""
    n_hidden = 0
    for match in ANNOTATION.finditer(example.markup or ""):
        if match.start() - n_hidden == start:
            return match.start()
        n_hidden += len(match.group()) - len(match["text"])
    return 0
