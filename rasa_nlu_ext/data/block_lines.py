"""The lines of an `examples: |` block, and the ways in which Rasa skips or misreads them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rasa_nlu_ext.data.file_reader import FileReader
from rasa_nlu_ext.data.records import Block, Harm
from rasa_nlu_ext.data.source import Source
from rasa_nlu_ext.data.tree import Node
from rasa_nlu_ext.data.wording import count, quote

# Rasa trims these and no others: a tab stays in the text.
TRIMMED = "\n\r "
_HEADER = re.compile(r"-\s*(intent|synonym|regex|lookup):\s*(\S*)")
_BLOCK_KEY = re.compile(r"\s*(examples|metadata):")
# How far ahead a line of a quoted block is looked for; one with escapes is never found.
_SEARCH_MARGIN = 200


class Line(NamedTuple):
    """`offset` is where `text` starts in the source or, if it is not there verbatim, where its block does."""

    text: str
    offset: int
    is_verbatim: bool = True


def dashed_lines(reader: FileReader, block: Block, node: Node) -> Iterator[Line]:
    """The text after each dash. Faults go to the reader."""
    lines = _unfolded(reader, node) or _located(reader.source, node)
    index = 0
    while index < len(lines):
        text, offset, is_verbatim = lines[index]
        index += 1
        content = text.strip()
        if content.startswith("#"):
            continue
        if ":" in content and (n_lines := _swallowed_block(reader, block, lines, index - 1)):
            index += n_lines - 1
        elif text.startswith("-"):
            kept = text[1:].strip(TRIMMED)
            yield Line(kept, offset + text.index(kept, 1) if kept and is_verbatim else offset, is_verbatim)
        else:
            lost = "1 example" if block.kind == "intent" else f"1 {block.kind} entry"
            message = f"Rasa skips this line, so {quote(block.name)} loses {lost}. {_advice_for_skipped(text)}"
            reader.report(Harm.SKIPPED_LINE, offset + text.index(content) * is_verbatim, message)


def locate(source: Source, node: Node, text: str) -> Line:
    """Where the text of a scalar stands."""
    offset = source.text.find(text, _body_start(source, node), node.end)
    return Line(text, offset) if offset >= 0 else Line(text, _body_start(source, node), False)


def _body_start(source: Source, node: Node) -> int:
    if node.style in ("|", ">"):
        return source.text.find("\n", node.start, node.end) + 1 or node.start
    return node.start


def _located(source: Source, node: Node) -> list[Line]:
    """The lines that are not blank."""
    lines, position = [], _body_start(source, node)
    for text in node.text.splitlines():
        if text and not text.isspace():
            end = node.end if node.style == "|" else min(node.end, position + len(text) + _SEARCH_MARGIN)
            offset = source.text.find(text, position, end)
            lines.append(Line(text, node.start, False) if offset < 0 else Line(text, offset))
            position = position if offset < 0 else offset + len(text)
    return lines


def _unfolded(reader: FileReader, node: Node) -> list[Line]:
    """If YAML has joined examples, reports that and gives the lines as their author meant them."""
    if node.style == "|":
        return []
    source, start = reader.source, _body_start(reader.source, node)
    written = re.compile(r"[^\s\"'].*").finditer(source.text, start, node.end)
    lines = [Line(match.group(), match.start()) for match in written]
    n_written = sum(line.text.startswith("-") for line in lines)
    read = [text.lstrip() for text in node.text.splitlines()]
    has_joined_comment = any(line.text.startswith("#") and line.text not in read for line in lines[:_SEARCH_MARGIN])
    if n_written <= sum(text.startswith("-") for text in read) and not (node.style == ">" and has_joined_comment):
        return []
    message = (
        f"YAML joins these lines, so Rasa loses {count(n_written, 'example')} to one long text. Write 'examples: |'."
    )
    indicator = source.text.find(">", node.start, start) if node.style == ">" else -1
    is_certain = indicator >= 0 and all(line.text.startswith(("-", "#")) for line in lines)
    edit = source.edit(indicator, indicator + 1, "|") if is_certain else None
    reader.report(Harm.MISREAD_LINE, node.start, message, edit)
    return [line for line in lines if line.text.startswith(("-", "#"))]


def _swallowed_block(reader: FileReader, block: Block, lines: list[Line], index: int) -> int:
    """If a block's header stands at `index`, inside another block, reports it and counts that block's lines."""
    text, offset, _ = lines[index]
    header = _HEADER.fullmatch(text.strip())
    if not header or (
        header[1] != "intent" and not any(_BLOCK_KEY.match(line.text) for line in lines[index + 1 : index + 2])
    ):
        return 0
    end = index + 1
    while end < len(lines) and lines[end].text[0] in " #" and not _HEADER.fullmatch(lines[end].text.strip()):
        end += 1
    n_lost = sum(line.text.lstrip().startswith("-") for line in lines[index + 1 : end])
    message = (
        f"The {header[1]} {quote(header[2])} is indented into the examples of {quote(block.name)}, so Rasa takes it "
        f"for text and loses its {count(n_lost, 'example')}. Line it up with the block above."
    )
    reader.report(Harm.MISREAD_LINE, offset, message)
    return end - index


def _advice_for_skipped(text: str) -> str:
    content = text.strip()
    if not content.startswith("-"):
        return "Start it with '- ', or join it to the line above."
    if text[: text.index("-")].strip(" "):
        return "Indent it with ordinary spaces, not tabs or non-breaking spaces."
    return "It is indented further than the first line of its block; line them up."
