"""YAML to a tree, through libyaml, accepting what Rasa accepts.

Rasa parses each file twice with ruamel.yaml, in Python and in C, and types its values by YAML 1.2.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from typing import Any

import yaml

from rasa_nlu_ext.data import tree
from rasa_nlu_ext.data.limits import MAX_ALIAS_GROWTH, MAX_DEPTH
from rasa_nlu_ext.data.source import OverLimit, Source, Unreadable
from rasa_nlu_ext.data.tree import ListNode, MapNode, Node, TreeBuilder
from rasa_nlu_ext.data.wording import quote
from rasa_nlu_ext.data.yaml_values import value_of

_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ufffe\uffff]")
# Rasa's two parsers disagree on where these leave a line, so only quotes make them safe.
_ODD_BREAK = re.compile("[\x85\u2028\u2029](?! *$)|^\ufeff", re.MULTILINE)
_PLAIN_KINDS = (tree.NULL, tree.BOOLEAN, tree.NUMBER, tree.DATE)
_PLAIN = re.compile(
    r"""(~|null|Null|NULL|)
      | (true|True|TRUE|false|False|FALSE)
      | ((?!_)[-+]?(?:0b[01_]+|0o[0-7_]+|0x[0-9a-fA-F_]+|[0-9_]+|[0-9][0-9_]*(?:\.[0-9_]*)?(?:[eE][-+]?[0-9]+)?
                    |\.[0-9_]+(?:[eE][-+][0-9]+)?|\.(?:inf|Inf|INF))|\.(?:nan|NaN|NAN))
      | (\d{4}-\d\d-\d\d|\d{4}-\d\d?-\d\d?(?:[Tt]|[ ]+)\d\d?:\d\d:\d\d(?:\.\d*)?(?:[ ]*(?:Z|[-+]\d\d?(?::\d\d)?))?)""",
    re.VERBOSE | re.ASCII,
)
_HEADER_AGAINST_COMMENT = re.compile(r"[|>][-+0-9]*#")
_STANDARD_TAG = "tag:yaml.org,2002:"
# What a node costs beside its text when aliases are expanded, so that a bomb of empty lists counts too.
_NODE_WEIGHT = 10


def parse_yaml(source: Source) -> Node:
    """Raises Unreadable where Rasa's parser would stop, and OverLimit."""
    source.decode_escapes()
    if forbidden := _FORBIDDEN.search(source.text):
        message = f"YAML does not allow the control character U+{ord(forbidden.group()):04X}. Delete it."
        raise Unreadable(source.place(forbidden.start()), message)
    composer = _Composer(source)
    try:
        for event in yaml.parse(source.text, Loader=yaml.CBaseLoader):
            composer.take(event)
    except yaml.MarkedYAMLError as error:
        raise _explain(source, error) from None
    for key in composer.builder.repeated_keys:
        advice = "Start each block with '- ', and merge or rename what is repeated."
        raise Unreadable(source.place(key.start), f"The key '{key.text}' is repeated. {advice}")
    _refuse_tabs(source, composer.protected_spans)
    _refuse_odd_breaks(source, composer.protected_spans)
    return composer.builder.root


@dataclass(slots=True)
class _Extent:
    """The size and depth of a node with its aliases expanded."""

    weight: int = _NODE_WEIGHT
    depth: int = 0


class _Composer:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.builder = TreeBuilder(source, value_of)
        # Quoted scalars and the bodies of block scalars, where a tab or a # is ordinary text.
        self.protected_spans: list[tuple[int, int]] = []
        self._anchors: dict[str, tuple[Node, _Extent]] = {}
        self._extents = [_Extent()]
        self._growth = 0
        self._n_documents = 0

    def take(self, event: Any) -> None:
        kind, start, end = type(event), event.start_mark.index, event.end_mark.index
        if kind is yaml.ScalarEvent:
            node = Node(_kind_of(event), start, end, event.value, event.style or "")
            extent = _Extent(_NODE_WEIGHT + len(node.text))
            self._register(event, node, extent)
            self._check_scalar(node)
            self.builder.add(node)
            self._count(extent)
            if node.style:
                body = self.source.text.find("\n", start, end) if node.style in "|>" else start
                self.protected_spans.append((end if body < 0 else body, end))
        elif kind is yaml.MappingStartEvent or kind is yaml.SequenceStartEvent:
            is_map = kind is yaml.MappingStartEvent
            node = MapNode(tree.MAP, start, end) if is_map else ListNode(tree.LIST, start, end)
            node.style = "[" if event.flow_style else ""
            if is_map and self.builder.expects_key:
                raise self._error(start, "YAML reads these braces as a mapping. Put the value in quotes.")
            self._extents.append(_Extent())
            self._register(event, node, self._extents[-1])
            self.builder.open(node)
        elif kind is yaml.MappingEndEvent or kind is yaml.SequenceEndEvent:
            node = self.builder.close(end)
            self._count(self._extents.pop())
            if isinstance(node, MapNode) and "<<" in node.children:
                self._merge(node)
        elif kind is yaml.AliasEvent:
            self._expand(event.anchor, start)
        elif kind is yaml.DocumentStartEvent:
            self._n_documents += 1
            if self._n_documents > 1:
                raise self._error(start, "A second YAML document starts here. Delete the '---', or split the file.")

    def _error(self, offset: int, message: str) -> Unreadable:
        return Unreadable(self.source.place(offset), message)

    def _check_scalar(self, node: Node) -> None:
        """Refuses what today's libyaml allows and Rasa does not."""
        parents = self.builder.open_nodes
        if node.style in ("|", ">"):
            if _HEADER_AGAINST_COMMENT.match(self.source.text, node.start):
                raise self._error(node.start, "A comment needs a space before it. Add one.")
        elif not node.style and (node.text == "=" or (parents and parents[-1].style and {":", "?"} & set(node.text))):
            raise self._error(node.start, f"Rasa cannot parse {quote(node.text)} here. Put it in quotes.")
        try:
            value_of(node)
        except ValueError:
            message = f"YAML reads {quote(node.text)} as {node.kind}, and there is none such. Correct or quote it."
            raise self._error(node.start, message) from None

    def _register(self, event: Any, node: Node, extent: _Extent) -> None:
        if event.tag not in (None, "!", "!env_var") and not event.tag.startswith(_STANDARD_TAG):
            raise self._error(node.start, f"YAML reads '{event.tag}' as a tag. Put the value in quotes.")
        parents = self.builder.open_nodes
        node.is_shared = bool(event.anchor) or bool(parents and parents[-1].is_shared)
        if event.anchor in self._anchors:
            raise self._error(node.start, f"The anchor '&{event.anchor}' is defined twice. Rename one.")
        if event.anchor:
            if self.source.text.startswith(f"&{event.anchor}:", node.start):
                raise self._error(node.start, "YAML reads & as the start of an anchor. Put the key in quotes.")
            self._anchors[event.anchor] = node, extent

    def _count(self, child: _Extent) -> None:
        parent = self._extents[-1]
        parent.weight += child.weight
        parent.depth = max(parent.depth, child.depth + 1)

    def _expand(self, anchor: str, offset: int) -> None:
        if anchor not in self._anchors:
            raise self._error(offset, f"YAML reads '*{anchor}' as an alias, with no anchor. Put the value in quotes.")
        node, extent = self._anchors[anchor]
        if node in self.builder.open_nodes:
            raise OverLimit(self.source.place(offset), f"The alias '*{anchor}' is inside its own anchor. Remove it.")
        self._growth += extent.weight
        if self._growth > MAX_ALIAS_GROWTH:
            message = f"Its aliases expand to over {MAX_ALIAS_GROWTH:,} characters. Use fewer aliases."
            raise OverLimit(self.source.place(offset), message)
        self.builder.check_depth(offset, extent.depth)
        self.builder.add(node)
        self._count(extent)

    def _merge(self, node: MapNode) -> None:
        merged = node.children.pop("<<")
        for other in merged.items if merged.kind == tree.LIST else [merged]:
            if other.kind != tree.MAP:
                raise self._error(node.key_starts["<<"], "Only mappings can be merged with '<<'. Remove it.")
            for key, value in other.fields.items():
                node.children.setdefault(key, value)
                node.key_starts.setdefault(key, other.key_start(key))


def _kind_of(event: Any) -> str:
    if event.style or event.tag == _STANDARD_TAG + "str":
        return tree.TEXT
    if plain := _PLAIN.fullmatch(event.value):
        return _PLAIN_KINDS[(plain.lastindex or 1) - 1]
    _, opened, rest = event.value.partition("${")
    return tree.VARIABLE if opened and "}" in rest and "\n" not in event.value else tree.TEXT


def _refuse_tabs(source: Source, protected_spans: list[tuple[int, int]]) -> None:
    """libyaml takes a tab for a space between tokens. Rasa's other parser does so nowhere."""
    text, tab = source.text, source.text.find("\t")
    while tab >= 0:
        index = bisect_right(protected_spans, (tab, len(text) + 1))
        span_end = protected_spans[index - 1][1] if index else 0
        if span_end <= tab:
            unprotected = text[max(span_end, text.rfind("\n", span_end, tab) + 1) : tab]
            if " #" not in " " + unprotected:
                raise Unreadable(source.place(tab), "Rasa does not allow a tab here. Use spaces, or delete it.")
            span_end = text.find("\n", tab) % (len(text) + 1)
        tab = text.find("\t", span_end)


def _refuse_odd_breaks(source: Source, protected_spans: list[tuple[int, int]]) -> None:
    for odd in _ODD_BREAK.finditer(source.text):
        index = bisect_right(protected_spans, (odd.start(), len(source.text) + 1))
        start, end = protected_spans[index - 1] if index else (0, 0)
        if odd.start() >= end or source.text[start] == "\n":
            raise Unreadable(source.place(odd.start()), _odd_break_advice(odd))


def _odd_break_advice(odd: re.Match[str]) -> str:
    return f"The invisible character U+{ord(odd.group()):04X} breaks this line. Delete it."


def _explain(source: Source, error: yaml.MarkedYAMLError) -> Unreadable:
    unfinished = "quoted scalar" in (error.context or "") or "simple key" in (error.context or "")
    mark = error.context_mark if unfinished else error.problem_mark
    place = source.place(min(mark.index if mark else 0, len(source.text)))
    line = source.line(place.line)
    header = next((above for above in reversed(source.lines[: place.line]) if "examples:" in above), "")
    if "nesting" in (error.problem or ""):
        return OverLimit(place, f"It is nested over {MAX_DEPTH} levels deep. Flatten it.")
    if odd := _ODD_BREAK.search(line):
        advice = _odd_break_advice(odd)
    elif "\t" in line:
        advice = "Indent with spaces, not tabs."
    elif re.search(r"^[ -]*[\xa0\u3000]|:[\xa0\u3000]", line + "\n" + source.line(place.line - 1), re.MULTILINE):
        advice = "Replace the non-breaking or wide spaces here with ordinary ones."
    elif line.startswith("```"):
        advice = "Delete the Markdown fences."
    elif line.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        advice = "Resolve the merge conflict."
    elif header.rstrip().endswith("examples:") and re.match(r"\s+- (?!text:|intent:)", line):
        advice = "Write 'examples: |' above the examples."
    elif re.search(r"text: *[\[{]", line):
        advice = "Put a text that starts with a bracket in single quotes."
    else:
        advice = "Check the indentation and the quotes."
    problem = ", ".join(part for part in (error.problem, error.context) if part)
    return Unreadable(place, f"This is not valid YAML ({problem}). {advice}")
