"""Rasa's JSON format."""

import math
import os
from pathlib import Path

from rasa_nlu_ext.data import tree
from rasa_nlu_ext.data.file_reader import FileReader
from rasa_nlu_ext.data.records import Block, Dataset, Entity, Example, Harm, split_label
from rasa_nlu_ext.data.schema import json_violations
from rasa_nlu_ext.data.source import Source
from rasa_nlu_ext.data.tree import Node, TreeBuilder
from rasa_nlu_ext.data.wording import count, quote

_READ_KEYS = ("common_examples", "entity_synonyms", "regex_features", "lookup_tables")


def read_json(source: Source, parsed: TreeBuilder) -> Dataset:
    return _JsonReader(source).read(parsed)


class _JsonReader(FileReader):
    def read(self, parsed: TreeBuilder) -> Dataset:
        content = parsed.root.get("rasa_nlu_data")
        examples = content.get("common_examples").items
        violations = list(json_violations(parsed.root))
        for offset, message in violations:
            self.reject(offset, message)
        if violations:
            return self.finish(len(examples))
        for key in parsed.repeated_keys:
            message = f"The key {quote(key.text)} is repeated, so Rasa loses what it held before. Merge the two."
            self.report(Harm.SKIPPED_LINE, key.start, message)
        for name, value in content.fields.items():
            if name not in _READ_KEYS and value.items:
                lost = count(len(value.items), "example")
                message = (
                    f"Rasa ignores {quote(name)}, and loses its {lost}. Move them to one of: {', '.join(_READ_KEYS)}."
                )
                self.report(Harm.SKIPPED_LINE, content.key_start(name), message)
        blocks: dict[str, Block] = {}
        for item in examples:
            label = item.get("intent").text
            if label not in blocks:
                blocks[label] = self.start_block("intent", label, item.get("intent").start)
            self._read_example(blocks[label], item)
        for item in content.get("entity_synonyms").items:
            self._read_synonym(item)
        for item in content.get("regex_features").items:
            self._read_entries("regex", item.get("name"), [item.get("pattern")])
        for item in content.get("lookup_tables").items:
            self._read_entries("lookup", item.get("name"), item.get("elements").items)
            if item.get("elements").kind == tree.TEXT:
                self._check_lookup_file(item.get("name").text, item.get("elements"))
        return self.finish(len(examples))

    def _read_example(self, block: Block, item: Node) -> None:
        text = item.get("text")
        if not self.accepts(block, text.text, text.start):
            return
        entities = tuple(_entity(node, text.text) for node in item.get("entities").items)
        intent, key = split_label(block.name)
        if not intent and not entities:
            message = "This example has neither intent nor entities, so Rasa loses 1 example. Give it an 'intent'."
            self.report(Harm.SKIPPED_LINE, text.start, message)
        else:
            self.data.examples.append(
                Example(text.text, intent, key, entities, self.source.place(text.start + 1), block)
            )

    def _read_synonym(self, item: Node) -> None:
        if "value" in item.fields and item.get("synonyms").kind == tree.LIST:
            self._read_entries("synonym", item.get("value"), item.get("synonyms").items)
        else:
            self.report(
                Harm.SKIPPED_LINE, item.start, "Rasa loses this synonym. Give it a 'value' and a list of 'synonyms'."
            )

    def _check_lookup_file(self, name: str, file: Node) -> None:
        # The path starts from where Rasa runs: here, or a folder above the data.
        folders = (Path(), *Path(self.source.path).absolute().parents)
        if not any(os.path.isfile(folder / file.text) for folder in folders):  # noqa: PTH113
            message = (
                f"Rasa takes {quote(file.text)} for the file of the lookup {quote(name)}, and stops training because "
                "there is none. Give its path from the bot's folder, or a list of entries."
            )
            self.report(Harm.MISREAD_LINE, file.start + 1, message)

    def _read_entries(self, kind: str, name: Node, entries: list[Node]) -> None:
        block = self.start_block(kind, name.text, name.start)
        for entry in entries:
            self.add_entry(block, entry.text, entry.start + 1)


def _entity(node: Node, text: str) -> Entity:
    # An offset that is not a whole number becomes -1, which no text has.
    start, end = (int(number) if (number := _number(node.get(key))) == number // 1 else -1 for key in ("start", "end"))
    given = node.get("value")
    value = _number(given) if given.kind == tree.NUMBER else given.text if given.kind == tree.TEXT else text[start:end]
    return Entity(
        start, end, node.get("entity").text, value, node.get("role").text or None, node.get("group").text or None
    )


def _number(node: Node) -> float:
    number = float(node.text)
    return int(number) if math.isfinite(number) and node.text.lstrip("-").isdigit() else number
