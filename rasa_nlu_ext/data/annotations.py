"""Inline entity annotations, read exactly as Rasa reads them, mistakes included."""

import json
import re
from typing import Any

from rasa_nlu_ext.data.records import Entity

# [text](type), [text](type:value), [text]{…} and [text][{…}, {…}]
ANNOTATION = re.compile(
    r"""\[ (?P<text>[^\]]+) \]
        (?: \( (?P<type>[^:)]+) (?: : (?P<value>[^)]+) )? \)
          | (?P<object> \{ [^}]+ \} )
          | \[ (?P<objects>[^\]\n]*) \] )""",
    re.VERBOSE,
)
ATTRIBUTES = ("entity", "role", "group", "value")
_OBJECT = re.compile(r"\{[^}]+\}")


class BadAnnotation(ValueError):
    """An annotation for which Rasa rejects the file. `index` is its offset in the example."""

    def __init__(self, index: int, message: str) -> None:
        super().__init__(message)
        self.index = index


def parse_markup(markup: str) -> tuple[str, tuple[Entity, ...]]:
    """The plain text of an example and its entities."""
    if "[" not in markup:
        return markup, ()
    text, entities, position = "", [], 0
    for match in ANNOTATION.finditer(markup):
        text += markup[position : match.start()]
        start, end, position = len(text), len(text) + len(match["text"]), match.end()
        text += match["text"]
        for found in attributes_of(match):
            value: Any = found.get("value", match["text"])
            entities.append(
                Entity(start, end, found["entity"], value, found.get("role") or None, found.get("group") or None)
            )
    return text + markup[position:], tuple(entities)


def attributes_of(match: re.Match[str]) -> list[dict[str, Any]]:
    """The attributes of each entity in one annotation."""
    if match["type"]:
        return [{"entity": match["type"], "value": match["value"] or match["text"]}]
    return [_load(written, match.start()) for written in objects_of(match)]


def objects_of(match: re.Match[str]) -> list[str]:
    """The JSON objects that Rasa picks out of one annotation."""
    if match["object"]:
        return [match["object"]]
    listed = match["objects"] or ""
    # Past the last }, each { would start a search to the end.
    return _OBJECT.findall(listed, 0, listed.rfind("}") + 1)


def _load(written: str, index: int) -> dict[str, Any]:
    try:
        attributes = json.loads(written)
    except (ValueError, RecursionError):
        if re.search("[“”„‘’«»]|{\\s*'", written):
            advice = 'Use straight double quotes, as in {"entity": "city"}.'
        elif "\xa0" in written:
            advice = "Replace its non-breaking spaces with ordinary ones."
        else:
            advice = 'Write it as {"entity": "city"}, with a comma between keys and no } inside.'
        raise BadAnnotation(index, f"This annotation is not valid JSON. {advice}") from None
    if "entity" not in attributes:
        raise BadAnnotation(index, 'This annotation has no "entity" key. Add one.')
    for key in ATTRIBUTES:
        if type(attributes.get(key, "")) not in ((str, int, float) if key == "value" else (str,)):
            raise BadAnnotation(index, f'The "{key}" of this annotation is not text. Put it in double quotes.')
    return attributes
