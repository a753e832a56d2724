"""The shapes that Rasa demands of its files."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from rasa_nlu_ext.data import tree
from rasa_nlu_ext.data.tree import Node
from rasa_nlu_ext.data.wording import did_you_mean, quote, quote_all

BLOCK_KINDS = ("intent", "synonym", "regex", "lookup")
# An offset in the source's text, and what is wrong there.
Violation = tuple[int, str]


@dataclass(frozen=True)
class Shape:
    """The kinds that a value may have, and the shapes of what it holds. With no kinds, anything goes."""

    kinds: tuple[str, ...] = ()
    fields: dict[str, Shape] = field(default_factory=dict)
    item: Shape | None = None
    required: tuple[str, ...] = ()
    allows_other_keys: bool = True

    def violations(self, node: Node, name: str) -> Iterator[Violation]:
        if self.kinds and node.kind not in self.kinds:
            advice = "Put it in quotes" if self.kinds[0] == tree.TEXT and node.text else f"Write {self.kinds[0]} there"
            yield node.start, f"{name} must be {self.kinds[0]}, but this is read as {node.kind}. {advice}."
            return
        for key in self.required:
            if key not in node.fields:
                yield node.start, f"{name} has no '{key}'. Add one."
        for key, value in node.fields.items():
            if key in self.fields:
                yield from self.fields[key].violations(value, quote(key))
            elif not self.allows_other_keys:
                advice = did_you_mean(key, self.fields) or f" Remove it; the keys here are {quote_all(self.fields)}."
                yield node.key_start(key), f"The key {quote(key)} is not allowed here.{advice}"
        if self.item:
            for item in node.items:
                yield from self.item.violations(item, f"An item of {name}")


def _closed(**fields: Shape) -> Shape:
    return Shape((tree.MAP,), fields, allows_other_keys=False)


def _open(*required: str, **fields: Shape) -> Shape:
    return Shape((tree.MAP,), fields, required=required)


def _list_of(item: Shape, *other_kinds: str) -> Shape:
    return Shape((tree.LIST, *other_kinds), item=item)


_ANY = Shape()
_TEXT = Shape((tree.TEXT,))
_OPTIONAL_TEXT = Shape((tree.TEXT, tree.NULL))

_LISTED_EXAMPLES = Shape((tree.TEXT, tree.LIST, tree.NULL), item=_closed(text=_TEXT, metadata=_ANY))
_BLOCKS = {kind: _closed(**{kind: _OPTIONAL_TEXT}, examples=_OPTIONAL_TEXT) for kind in BLOCK_KINDS}
_BLOCKS["intent"] = _closed(intent=_OPTIONAL_TEXT, examples=_LISTED_EXAMPLES, metadata=_ANY)
_BUTTONS = _list_of(_open(title=_OPTIONAL_TEXT, payload=_OPTIONAL_TEXT), tree.NULL)
_VARIANTS = _list_of(
    _closed(
        **dict.fromkeys(("text", "id", "image", "button_type", "channel"), _OPTIONAL_TEXT),
        custom=_open(),
        attachment=_open(),
        buttons=_BUTTONS,
        quick_replies=_BUTTONS,
        elements=_list_of(_open(), tree.NULL),
        condition=_list_of(_closed(type=_OPTIONAL_TEXT, name=_OPTIONAL_TEXT, value=_ANY), tree.NULL),
        metadata=_ANY,
    )
)
_YAML_FILE = _open(version=_OPTIONAL_TEXT, nlu=_list_of(_open(), tree.NULL), responses=_open())

_NUMBER = Shape((tree.NUMBER,))
_VALUE = Shape((tree.TEXT, tree.NUMBER))
_JSON_ENTITY = _open(
    "start", "end", "entity", start=_NUMBER, end=_NUMBER, entity=_TEXT, role=_TEXT, group=_TEXT, value=_VALUE
)
_JSON_EXAMPLES = _list_of(_open(text=_TEXT, intent=_TEXT, entities=_list_of(_JSON_ENTITY)))
_JSON_FILE = _closed(
    rasa_nlu_data=_open(
        **dict.fromkeys(("common_examples", "intent_examples", "entity_examples"), _JSON_EXAMPLES),
        entity_synonyms=_list_of(_open(synonyms=_list_of(_ANY, tree.TEXT))),
        regex_features=_list_of(_open("name", "pattern", name=_TEXT, pattern=_TEXT)),
        lookup_tables=_list_of(_open("name", "elements", name=_TEXT, elements=_list_of(_TEXT, tree.TEXT))),
    )
)


def kind_of_block(block: Node) -> str:
    """A block with no name key is taken for an intent."""
    return next((kind for kind in BLOCK_KINDS if kind in block.fields), "intent")


def yaml_violations(root: Node) -> Iterator[Violation]:
    yield from _YAML_FILE.violations(root, "The file")
    for block in root.get("nlu").items:
        kind, examples = kind_of_block(block), block.get("examples")
        if examples.items and (kind != "intent" or all(item.kind != tree.MAP for item in examples.items)):
            yield block.key_start("examples"), "These examples are a YAML list. Write 'examples: |' above them."
        elif unknown := [
            key for key in block.fields if key not in ("examples", "metadata") and kind not in block.fields
        ]:
            advice = did_you_mean(unknown[0], BLOCK_KINDS) or f" Remove it; the kinds are {quote_all(BLOCK_KINDS)}."
            yield block.key_start(unknown[0]), f"Rasa knows no block of the kind {quote(unknown[0])}.{advice}"
        elif block.kind == tree.MAP:
            yield from _BLOCKS[kind].violations(block, "A block")
    for name, variants in root.get("responses").fields.items():
        yield from _VARIANTS.violations(variants, quote(name))
        for variant in variants.items:
            if variant.kind == tree.MAP and variant.get("text").kind == tree.NULL and not variant.get("custom").fields:
                yield variant.start, f"A variant of {quote(name)} has neither 'text' nor 'custom'. Add one."


def json_violations(root: Node) -> Iterator[Violation]:
    return _JSON_FILE.violations(root, "The file")
