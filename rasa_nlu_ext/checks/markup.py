"""Annotations that Rasa accepts without a word, but not as their author meant them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from rasa_nlu_ext.data.annotations import ANNOTATION, ATTRIBUTES, attributes_of
from rasa_nlu_ext.data.records import Example
from rasa_nlu_ext.data.wording import did_you_mean, quote, quote_all

# What Rasa's own tools write into annotations; dropping these loses nothing.
_IDLE_KEYS = (
    "start",
    "end",
    "extractor",
    "processors",
    "confidence",
    "confidence_entity",
    "confidence_role",
    "confidence_group",
)
_TYPE = r"[^\W\d](?:[\w.-]|[^\x00-\x7f\s（）])*"
_LABEL = rf"(?:\(\s*{_TYPE}\s*(?::[^():]+)?\)|\[?\{{\s*\"[^{{}}]+\}}\]?)"
_SPAN = r"\[[^\[\]]+\]"
_ADVICE = 'Write [text](type) or [text]{"entity": "type"}.'
_LOST = "so Rasa keeps the markup as text and loses the entity."
_SPACE_BEFORE_LABEL = re.compile(rf"{_SPAN}(\s+){_LABEL}")
_UNREAD = [
    (re.compile(pattern), f"{cause}, {_LOST} {_ADVICE}")
    for pattern, cause in [
        (
            rf"{_SPAN}\s*[（｛]|[【［][^\[\]【】［］]+[】］\]]\s*[（(｛{{]|\[[^\[\]]+[】］][（({{]",
            "This annotation has full-width brackets",
        ),
        (rf"\[\][({{]|{_SPAN}(?:\(\)|\{{\}}|\([^():]*:\)|\(:)", "This annotation has an empty part"),
        (rf"{_SPAN}(?:[({{]|\[\{{)", "This annotation is not closed by the right bracket"),
        (r"\{\s*[\"“']entity[\"”']\s*:", "This JSON does not directly follow a [text]"),
        (rf"\({_TYPE}\){_SPAN}|\([^()]+\)\[{_TYPE}\]", "This annotation has its brackets the wrong way round"),
        (
            rf"\[[^\[\]()]+\)?\({_TYPE}\)(?![^\[\]]*\])|\{{[^{{}}]+[}}\]]\({_TYPE}\)",
            "This annotation's text is not in square brackets",
        ),
        (rf"\]{_LABEL}|(?<!\()\[[^\[\]()]+\]{_TYPE}\)", "This annotation lacks an opening bracket"),
    ]
]
_SECOND_LABEL = re.compile(r"\s*\{\s*[\"“'](?:entity|role|group|value)")
_ANY_BRACKET = re.compile(r"[\[\]{【［]")


class MarkupFault(NamedTuple):
    """`start` is an offset in the markup. `mended` takes the place of the markup from there to `end`."""

    start: int
    message: str
    end: int = 0
    mended: str | None = None


def markup_fault(example: Example) -> MarkupFault | None:
    """The first fault in an example's annotations."""
    if example.markup is None:
        return next(_offset_faults(example), None)
    if not _ANY_BRACKET.search(example.markup):
        return None
    return min(_markup_faults(example.markup), key=lambda fault: fault.start, default=None)


def outside_annotations(markup: str) -> str:
    """The markup with each annotation that Rasa reads blotted out. Offsets stay."""
    return ANNOTATION.sub(lambda match: "\0" * len(match.group()), markup)


def _offset_faults(example: Example) -> Iterator[MarkupFault]:
    for entity in example.entities:
        span, name = example.text[entity.start : entity.end], quote(entity.entity)
        if not 0 <= entity.start < entity.end <= len(example.text):
            yield MarkupFault(
                0, f"The 'start' and 'end' of {name} mark no part of the text, so it is lost. Correct them."
            )
        elif span != span.strip():
            yield MarkupFault(0, f"The span of {name} starts or ends with a space, so it is lost. Correct its offsets.")
        elif not entity.entity.strip():
            yield MarkupFault(0, f"The entity at {quote(span)} has an empty name. Name it.")


def _markup_faults(markup: str) -> Iterator[MarkupFault]:
    for match in ANNOTATION.finditer(markup):
        if message := _misreading(match):
            yield MarkupFault(match.start(), message)
        elif fault := _stray_space(match):
            yield fault
    rest = outside_annotations(markup)
    if gap := _SPACE_BEFORE_LABEL.search(rest):
        message = f"A space follows this annotation's text, {_LOST} Delete the space."
        mended = markup[gap.start() : gap.start(1)]
        yield MarkupFault(gap.start(), message, gap.end(1), mended)
    elif _ANY_BRACKET.search(rest):
        for pattern, message in _UNREAD:
            if unread := pattern.search(rest):
                yield MarkupFault(unread.start(), message)
                break


def _misreading(match: re.Match[str]) -> str | None:
    text, entities, following = match["text"], attributes_of(match), match.string[match.end() :]
    label = match.group()[len(text) + 2 :]
    if "[" in text:
        return "A square bracket is still open here, so Rasa garbles the text and the span. Close or delete it."
    if not entities:
        return f"Rasa finds no entity in {quote(label)} and deletes it from the text. {_ADVICE}"
    if not text.strip() or not all(entity["entity"].strip() for entity in entities):
        return f"This annotation has an empty part, so Rasa learns nothing from it. {_ADVICE}"
    if match["type"]:
        if (
            (match["value"] or "").startswith("//")
            or match["type"].startswith(("www.", "/"))
            or label.startswith("(mailto:")
        ):
            return f"Rasa takes this link for an entity named {quote(match['type'])}. Keep only the link's text."
        if re.search(r"[\[\]{}(\"“”]", match["type"]) or "](" in (match["value"] or ""):
            return f"Rasa takes all of {quote(label)} for the entity's name and value. {_ADVICE}"
    for key in (key for entity in entities for key in entity if key not in ATTRIBUTES + _IDLE_KEYS):
        advice = did_you_mean(key, ATTRIBUTES) or f" The keys are {quote_all(ATTRIBUTES)}."
        return f"Rasa drops the unknown key {quote(key)} from this annotation.{advice}"
    if _SECOND_LABEL.match(following) or following.startswith((label, f"({entities[0]['entity']})")):
        return 'Rasa keeps the second label here as text. Write one label, as in [text]{"entity": "a", "role": "b"}.'
    if len(text) > 1 and following.startswith(match.group()):
        return f"This annotation is doubled, so Rasa reads the text {quote(text * 2)}. Delete one copy."
    return None


def _stray_space(match: re.Match[str]) -> MarkupFault | None:
    markup, text = match.string, match["text"]
    label = match.group()[len(text) + 2 :]
    if match["type"]:
        value = (match["value"] or "").strip()
        trimmed = f"({match['type'].strip()}{':' if value else ''}{value})"
    else:
        trimmed = re.sub(r'("(?:entity|role|group)"\s*:\s*")([^"\\]*)', lambda pair: pair[1] + pair[2].strip(), label)
    if text == text.strip() and trimmed == label:
        return None
    # A space that parts two words moves out of the brackets; any other goes.
    before = " " if text[0].isspace() and markup[max(0, match.start() - 1) : match.start()].strip() else ""
    after = " " if text[-1].isspace() and markup[match.end() : match.end() + 1].strip() else ""
    mended = f"{before}[{text.strip()}]{trimmed}{after}"
    harm = (
        "makes the space part of the entity's name or value" if text == text.strip() else "cannot align it with words"
    )
    message = f"This annotation has a stray space, so Rasa {harm}. Write {quote(mended.strip())}."
    return MarkupFault(match.start(), message, match.end(), mended)
