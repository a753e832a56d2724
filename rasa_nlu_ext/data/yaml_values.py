"""What Rasa makes of the scalars that YAML does not read as text."""

import os
import re
from collections.abc import Hashable, Iterator
from datetime import datetime

from rasa_nlu_ext.data import tree
from rasa_nlu_ext.data.tree import Node

_DATE_AND_TIME = re.compile(r"(\d+)-(\d+)-(\d+)(?:[Tt ]+(\d+):(\d+):(\d+))?")
_BASES = {"0b": 2, "0o": 8, "0x": 16}


def value_of(node: Node) -> Hashable:
    """Equal for two scalars that Rasa takes for one key. Raises ValueError for a date or number that cannot be."""
    if node.kind == tree.NUMBER:
        return _number(node.text.replace("_", "").lower())
    if node.kind == tree.BOOLEAN:
        return node.text.lower() == "true"
    if node.kind == tree.DATE and (parts := _DATE_AND_TIME.match(node.text)):
        year, month, day, hour, minute, second = map(int, parts.groups("0"))
        return datetime(year, month, day, hour, minute, second), node.text[parts.end() :]
    return None if node.kind == tree.NULL else node.text


def _number(text: str) -> float:
    digits = text.lstrip("+-")
    if digits.isdigit() or digits[:2] in _BASES:
        return int(text, _BASES.get(digits[:2], 10))
    return float(text.replace(".inf", "inf").replace(".nan", "nan"))


def unset_variables(node: Node) -> Iterator[tuple[int, str]]:
    """The offset and the word of each value at which Rasa would stop, given this process's environment."""
    if node.kind == tree.VARIABLE:
        words = [word for word in os.path.expandvars(node.text).split() if word.startswith("$") and word in node.text]
        if words:
            yield node.start, words[0]
    for child in (*node.items, *node.fields.values()):
        yield from unset_variables(child)
