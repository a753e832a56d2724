"""Annotations that Rasa accepts without a word, but not as their author meant them."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from rasa_nlu_ext.data.annotations import ANNOTATION, ATTRIBUTES, BadAnnotation, attributes_of, objects_of, parse_markup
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
# The two branches share no character, or a failing match would try every way through them.
_TYPE = r"[^\W\d](?:[A-Za-z0-9_.-]|[^\x00-\x7f\s（）])*"
_LABEL = rf"(?:\(\s*{_TYPE}\s*(?::[^():]+)?\)|\[?\{{\s*\"[^{{}}]+\}}\]?)"
_SPAN = r"\[[^\[\]]+\]"
_ADVICE = 'Write [text](type) or [text]{"entity": "type"}.'
_LOST = "so Rasa keeps the markup as text and loses the entity."
_ONE_LABEL = 'Write one label, as in [text]{"entity": "a", "role": "b"}.'
_SPACE_BEFORE_LABEL = re.compile(rf"{_SPAN}(\s+)({_LABEL})")
_LINK = re.compile(r"\((?:www\.|/|mailto:|[^:]*://)")
# Words that people put in parentheses as a remark.
_ASIDES = ("optional", "required", "again", "sorry", "please", "maybe", "thanks", "urgent", "sic", "lol")
# A JSON key where the short form has its type: (entity: city), (city role:to).
_KEY_IN_TYPE = re.compile(r"^entity$|[\s,;](?:role|group|value)$")
_ROUND_LABEL = re.compile(rf"\(({_TYPE})(?::[^():]+)?\)")
# As in "[ticket](item)(s)".
_MAX_ENDING_LENGTH = 2
_OPENER_OF = {")": "(", "]": "[", "}": "{"}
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
    is_certain: bool = True


def annotated_types(examples: Iterable[Example]) -> set[str]:
    """The entity types that some annotation names beyond doubt."""
    return {
        entity.entity
        for example in examples
        for entity in example.entities
        if entity.value == example.text[entity.start : entity.end]
        or not (str(entity.value)[:1].isspace() or _KEY_IN_TYPE.search(entity.entity.strip()))
    }


def markup_fault(example: Example, types: Collection[str] = ()) -> MarkupFault | None:
    """The first fault in an example's annotations, a certain one if there is any. `types` are the bot's entities."""
    if example.markup is None:
        return next(_offset_faults(example), None)
    if not _ANY_BRACKET.search(example.markup):
        return None
    faults = _markup_faults(example.markup, types)
    fault = min(faults, key=lambda fault: (not fault.is_certain, fault.start), default=None)
    if fault and fault.mended is not None and not _mends(example.markup, fault, types):
        return fault._replace(mended=None)
    return fault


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


def _mends(markup: str, fault: MarkupFault, types: Collection[str]) -> bool:
    """Whether Rasa would read the mended annotation as it is meant."""
    mended = f"{markup[: fault.start]}{fault.mended}{markup[fault.end :]}"
    start = mended.index("[", fault.start)
    try:
        parse_markup(mended)
    except BadAnnotation:
        return False
    match = next((match for match in ANNOTATION.finditer(mended) if match.start() == start), None)
    return match is not None and not _misread_annotation(match, outside_annotations(mended), types)


def _markup_faults(markup: str, types: Collection[str]) -> Iterator[MarkupFault]:
    rest = outside_annotations(markup)
    for match in ANNOTATION.finditer(markup):
        if fault := _misread_annotation(match, rest, types) or _stray_space(match, types):
            yield fault
    if gap := next(_gaps(markup, rest, types), None):
        yield gap
    elif _ANY_BRACKET.search(rest):
        for pattern, message in _UNREAD:
            if unread := pattern.search(rest):
                yield MarkupFault(unread.start(), message)
                break


def _gaps(markup: str, rest: str, types: Collection[str]) -> Iterator[MarkupFault]:
    message = f"A space follows this annotation's text, {_LOST} Delete the space"
    for gap in _SPACE_BEFORE_LABEL.finditer(rest):
        label = gap[2]
        name = label[1:-1].partition(":")[0].strip()
        if _LINK.match(label):
            continue
        if not label.startswith("(") or name in types:
            yield MarkupFault(gap.start(), f"{message}.", gap.end(1), markup[gap.start() : gap.start(1)])
        elif name.lower() not in _ASIDES:
            yield MarkupFault(gap.start(), f"{message}, or the square brackets if {quote(name)} is no entity.")


def _misread_annotation(match: re.Match[str], rest: str, types: Collection[str]) -> MarkupFault | None:
    if message := _misreading(match) or _lost_json(match):
        return MarkupFault(match.start(), message)
    return _key_in_type(match, types) or _leftover(match, rest, types)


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
        if _LINK.match(label):
            return f"Rasa takes this link for an entity named {quote(match['type'])}. Keep only the link's text."
        if re.search(r"[\[\]{}(\"“”]", match["type"]) or "](" in (match["value"] or ""):
            return f"Rasa takes all of {quote(label)} for the entity's name and value. {_ADVICE}"
    for key in (key for entity in entities for key in entity if key not in ATTRIBUTES + _IDLE_KEYS):
        advice = did_you_mean(key, ATTRIBUTES) or f" The keys are {quote_all(ATTRIBUTES)}."
        return f"Rasa drops the unknown key {quote(key)} from this annotation.{advice}"
    if _SECOND_LABEL.match(following) or following.startswith((label, f"({entities[0]['entity']})")):
        return f"Rasa keeps the second label here as text. {_ONE_LABEL}"
    if len(text) > 1 and following.startswith(match.group()):
        return f"This annotation is doubled, so Rasa reads the text {quote(text * 2)}. Delete one copy."
    return None


def _lost_json(match: re.Match[str]) -> str | None:
    objects = objects_of(match)
    for written in objects:
        values: dict[str, object] = {}
        for key, value in json.loads(written, object_pairs_hook=list):
            if values.setdefault(key, value) != value and key in ATTRIBUTES:
                return (
                    f"The key {quote(key)} is repeated, and Rasa keeps only the last. "
                    'For two entities, write [text][{"entity": "a"}, {"entity": "b"}].'
                )
    dropped = match["objects"] or ""
    for written in objects:
        dropped = dropped.replace(written, "", 1)
    if any(map(str.isalnum, dropped)):
        return f"Rasa drops {quote(dropped.strip(', '))} from this list. Put each entity between {{ and }}."
    return None


def _key_in_type(match: re.Match[str], types: Collection[str]) -> MarkupFault | None:
    name = (match["type"] or "").strip()
    if not match["value"] or name in types or not (key := _KEY_IN_TYPE.search(name)):
        return None
    message = (
        f"Rasa reads an entity named {quote(name)} with the value {quote(match['value'].strip())}. "
        'Keys need JSON, as in [text]{"entity": "a", "role": "b"}.'
    )
    # "age group" could be a type.
    return MarkupFault(match.start(), message, is_certain=name == "entity" or name[: key.start()].strip(",; ") in types)


def _leftover(match: re.Match[str], rest: str, types: Collection[str]) -> MarkupFault | None:
    """Markup that directly follows an annotation, and that Rasa keeps as text."""
    start, following = match.start(), rest[match.end() : match.end() + 1]
    if second := _ROUND_LABEL.match(rest, match.end()):
        name = second[1]
        if name in types or (name.isascii() and len(name) > _MAX_ENDING_LENGTH and name.lower() not in _ASIDES):
            message = f"Rasa keeps {quote(second.group())} as text, and not as a second label. {_ONE_LABEL}"
            return MarkupFault(start, message, is_certain=name in types)
    elif following in _OPENER_OF and rest.count(_OPENER_OF[following], 0, start) <= rest.count(following, 0, start):
        message = f"This annotation has one {following} too many, which Rasa keeps as text. Delete it."
        # A lone ) is also a smiley.
        return MarkupFault(start, message, is_certain=following != ")")
    return None


def _stray_space(match: re.Match[str], types: Collection[str]) -> MarkupFault | None:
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
    # In (kind: city), what stands before the colon may be meant as a key.
    may_be_key = (match["value"] or "")[:1].isspace() and match["type"].strip() not in types
    return MarkupFault(match.start(), message, match.end(), None if may_be_key else mended)
