"""Rasa's YAML format."""

import re
from collections.abc import Iterator

from packaging.version import InvalidVersion, Version

from rasa_nlu_ext.data import tree
from rasa_nlu_ext.data.annotations import BadAnnotation, parse_markup
from rasa_nlu_ext.data.block_lines import TRIMMED, Line, dashed_lines, locate
from rasa_nlu_ext.data.file_reader import FileReader, with_examples
from rasa_nlu_ext.data.hash_sign import hash_signs
from rasa_nlu_ext.data.limits import MAX_EXAMPLE_BRACKETS
from rasa_nlu_ext.data.records import Block, Dataset, Entry, Example, Harm, split_label
from rasa_nlu_ext.data.schema import BLOCK_KINDS, kind_of_block, yaml_violations
from rasa_nlu_ext.data.source import OverLimit, Source
from rasa_nlu_ext.data.tree import Node
from rasa_nlu_ext.data.wording import count, quote
from rasa_nlu_ext.data.yaml_tree import parse_yaml
from rasa_nlu_ext.data.yaml_values import unset_variables

_FORMAT_VERSION = "3.1"
_DASHED = re.compile(r"^[ \t]*-", re.MULTILINE)
_COMMENT = re.compile(r" +#.*")
_NUMBER_AFTER_HASH = re.compile(r" +#[A-Z-]*\d")


def read_yaml(source: Source) -> Dataset:
    """Raises Unreadable for a file that cannot be parsed."""
    return _YamlReader(source).read(parse_yaml(source))


class _YamlReader(FileReader):
    def read(self, root: Node) -> Dataset:
        for offset, message in yaml_violations(root):
            self.reject(offset, message)
        for offset, word in unset_variables(root) if "${" in self.source.text else ():
            message = (
                f"{quote(word)} is not set in this environment, and Rasa rejects the whole file unless it is set "
                "where Rasa runs. Set it, or put the value in quotes."
            )
            self.report(Harm.REJECTED_FILE, offset, message, loses_data=False)
        blocks = [block for block in root.get("nlu").items if block.kind == tree.MAP]
        n_examples = sum(self._size_of(block) for block in blocks if "intent" in block.fields)
        version = root.get("version")
        if version.kind == tree.TEXT and _is_too_new(version.text):
            message = (
                f"Rasa skips the whole file{with_examples(n_examples)}, because 'version' is the version of the data "
                f'format, not of Rasa, and {quote(version.text)} is too high. Write "{_FORMAT_VERSION}".'
            )
            self.report(Harm.SKIPPED_FILE, root.key_start("version"), message)
            return self.finish(n_examples)
        for block in blocks:
            self._read_block(block)
        responses = root.get("responses")
        for name, variants in responses.fields.items():
            self.data.responses.append(Entry(name, variants.summary(), self.source.place(responses.key_start(name))))
        self._report_strays(root)
        return self.finish(n_examples)

    def _size_of(self, block: Node) -> int:
        examples = block.get("examples")
        return len(examples.items) or len(_DASHED.findall(examples.text))

    def _read_block(self, node: Node) -> None:
        kind, examples = kind_of_block(node), node.get("examples")
        name = "" if node.get(kind).kind == tree.NULL else node.get(kind).text
        if not (split_label(name)[0] if kind == "intent" else name):
            # Any other key has the file rejected, which is reported.
            if set(node.fields) <= {kind, "examples", "metadata"} and (size := self._size_of(node)):
                message = (
                    f"This block has no name, so Rasa loses its {count(size, 'example')}. Name it after '{kind}:'."
                )
                self.report(Harm.SKIPPED_LINE, node.start, message)
            return
        block = self.start_block(kind, name, node.start)
        metadata = node.get("metadata").summary()
        if examples.kind == tree.TEXT:
            is_editable = examples.style == "|" and not examples.is_shared and not self._has_odd_breaks(examples)
            for line in dashed_lines(self, block, examples):
                if kind != "intent":
                    self.add_entry(block, line.text, line.offset)
                elif example := self._add_example(block, line, metadata):
                    example.own_lines = range(example.line, example.line + 1) if is_editable else None
        elif kind == "intent":
            for item in examples.items:
                self._read_listed(block, item, metadata, is_editable=not (examples.is_shared or examples.style))
        has_content = examples.items or any(line.strip()[:1] not in ("", "#") for line in examples.text.split("\n"))
        if not has_content and set(node.fields) <= {kind, "examples", "metadata"}:
            message = f"The {kind} {quote(name)} has no examples here, so Rasa skips it. Add some, or delete it."
            self.report(Harm.SKIPPED_LINE, node.start, message, loses_data=False)

    def _has_odd_breaks(self, node: Node) -> bool:
        """Whether YAML sees line ends in the node that an editor does not."""
        written = self.source.text[node.start : node.end]
        n_lines = self.source.place(node.end).line - self.source.place(node.start).line
        return len(re.findall("[\n\r\x85\u2028\u2029]", written)) != n_lines

    def _read_listed(self, block: Block, item: Node, metadata: str, *, is_editable: bool) -> None:
        node = item.get("text")
        if not item.fields or (node.kind != tree.TEXT and set(item.fields) != {"metadata"}):
            return
        line = locate(self.source, node, node.text.strip(TRIMMED))
        if not node.style:
            self._report_cut(node)
        own_metadata = item.get("metadata").summary()
        example = self._add_example(block, line, f"{metadata}|{own_metadata}" if own_metadata else metadata)
        if (
            example
            and is_editable
            and line.is_verbatim
            and not (node.is_shared or item.style or "metadata" in item.fields)
        ):
            first, last = self.source.place(item.start).line, self.source.place(line.offset + len(line.text)).line
            written = "\n".join(self.source.lines[first - 1 : last])
            if written.lstrip().startswith("-") and written.count("#") == line.text.count("#"):
                example.own_lines = range(first, last + 1)

    def _report_cut(self, node: Node) -> None:
        """After an unquoted text, YAML takes any # for a comment, and as a rule it is one."""
        if not (comment := _COMMENT.match(self.source.text, node.end)):
            return
        sign = next(hash_signs(node.text.rpartition("#")[2] + comment.group()))
        if _NUMBER_AFTER_HASH.match(comment.group()):
            message = "YAML takes the number after # for a comment, so Rasa cuts this example short. Put it in quotes."
            self.report(Harm.MISREAD_LINE, node.end, message)
        elif (sign.reads_as_word or sign.is_attached) and not sign.n_marks_of_comment:
            message = "YAML takes this # for a comment, so Rasa cuts the example here. If it goes on, put it in quotes."
            self.report(Harm.MISREAD_LINE, node.end, message, loses_data=False)

    def _add_example(self, block: Block, line: Line, metadata: str) -> Example | None:
        if not self.accepts(block, line.text, line.offset):
            return None
        place = self.source.place(line.offset)
        if line.text.count("[") > MAX_EXAMPLE_BRACKETS:
            raise OverLimit(place, f"This example has over {MAX_EXAMPLE_BRACKETS} square brackets. Split it.")
        try:
            text, entities = parse_markup(line.text)
        except BadAnnotation as error:
            self.reject(line.offset + error.index * line.is_verbatim, str(error))
            return None
        offset = line.offset if line.is_verbatim else None
        example = Example(text, *split_label(block.name), entities, place, block, line.text, offset, metadata)
        self.data.examples.append(example)
        return example

    def _report_strays(self, root: Node) -> None:
        """Rasa ignores every other key at the top of the file."""
        for key, value in root.fields.items():
            if key in ("nlu", "responses") or value.is_shared:
                continue
            blocks = [root] if key == "examples" else _blocks_under(value)
            if size := sum(self._size_of(block) for block in blocks):
                advice = "Indent it under its intent." if key == "examples" else "Put its blocks under 'nlu:'."
                message = f"Rasa ignores {quote(key)} at the top level, and loses {count(size, 'example')}. {advice}"
                self.report(Harm.SKIPPED_LINE, root.key_start(key), message)


def _blocks_under(node: Node) -> Iterator[Node]:
    if node.is_shared:
        return
    if "examples" in node.fields and any(kind in node.fields for kind in BLOCK_KINDS):
        yield node
    else:
        for child in (*node.items, *node.fields.values()):
            yield from _blocks_under(child)


def _is_too_new(version: str) -> bool:
    try:
        return Version(version.strip("\"'")[:100]) > Version(_FORMAT_VERSION)
    except InvalidVersion:
        return False
