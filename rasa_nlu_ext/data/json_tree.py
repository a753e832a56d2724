"""JSON to a tree. The standard parser judges the syntax, but gives no positions."""

import json
import re
from contextlib import suppress

from rasa_nlu_ext.data import tree
from rasa_nlu_ext.data.source import Source
from rasa_nlu_ext.data.tree import ListNode, MapNode, Node, TreeBuilder

_TOKEN = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[\[\]{}]|[^\s\[\]{},:]+')
_WORD_KINDS = {"true": tree.BOOLEAN, "false": tree.BOOLEAN, "null": tree.NULL}


def parse_json(source: Source) -> TreeBuilder:
    """Raises ValueError for text that is not JSON, and OverLimit."""
    # The builder finds where the nesting gets too deep.
    with suppress(RecursionError):
        json.loads(source.text, object_pairs_hook=lambda _: None, parse_int=len)
    builder = TreeBuilder(source)
    for match in _TOKEN.finditer(source.text):
        token, (start, end) = match.group(), match.span()
        if token[0] == '"':
            builder.add(Node(tree.TEXT, start, end, json.loads(token) if "\\" in token else token[1:-1], '"'))
        elif token == "{":
            builder.open(MapNode(tree.MAP, start, end))
        elif token == "[":
            builder.open(ListNode(tree.LIST, start, end))
        elif token in ("}", "]"):
            builder.close(end)
        else:
            builder.add(Node(_WORD_KINDS.get(token, tree.NUMBER), start, end, token))
    return builder
