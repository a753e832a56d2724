"""A file's text, and places in it."""

from __future__ import annotations

import re
from bisect import bisect_right
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from rasa_nlu_ext.data.limits import MAX_FILE_BYTES, MAX_FILE_LINES

BOM = "\ufeff"
LINE_END = re.compile(r"\r\n?|\n")
_ESCAPE = re.compile(r"\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\U\w{8}")


class Place(NamedTuple):
    """Lines and columns count from 1, in code points. A byte order mark is column 0."""

    path: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Edit(NamedTuple):
    """Put `text` in place of everything from `start` up to `end`."""

    start: Place
    end: Place
    text: str = ""


class Unreadable(Exception):
    """Rasa would stop at this place. The message names the cause and the remedy."""

    def __init__(self, place: Place, message: str) -> None:
        super().__init__(message)
        self.place = place


class OverLimit(Unreadable):
    """The input is past one of the checker's limits."""


class Source:
    """`text` is what the parser sees: no byte order mark, and `\\n` at each line's end."""

    def __init__(self, path: str, content: str) -> None:
        self.path = path
        self.content = content
        self.has_bom = content.startswith(BOM)
        self.lines = LINE_END.split(content.removeprefix(BOM))
        self._parse_as(self.lines)

    def _parse_as(self, lines: list[str]) -> None:
        self.text = "\n".join(lines)
        self._parsed_lines = lines
        self._line_starts = [0, *accumulate(len(line) + 1 for line in lines[:-1])]

    def decode_escapes(self) -> None:
        """Decode `\\uXXXX` as Rasa does before parsing YAML: everywhere, but only in a file of pure ASCII."""
        if not has_live_escapes(self.content):
            return
        lines = []
        for number, line in enumerate(self.lines, 1):
            try:
                lines.append(
                    line.encode().decode("raw_unicode_escape").encode("utf-16", "surrogatepass").decode("utf-16")
                )
            except UnicodeDecodeError as error:
                column = error.start + 1 if "escape" in error.encoding else line.find("\\") + 1
                raise Unreadable(
                    Place(self.path, number, column),
                    "In an all-ASCII file, \\u and \\U must start a whole Unicode escape. "
                    "Write the character itself, or write the backslash as \\u005c.",
                ) from None
        self._parse_as(lines)

    def place(self, offset: int) -> Place:
        """The place in the file of an offset in `text`."""
        index = bisect_right(self._line_starts, offset) - 1
        column = offset - self._line_starts[index]
        if self._parsed_lines is not self.lines:
            for escape in _ESCAPE.finditer(self.lines[index]):
                if escape.start() >= column:
                    break
                if escape.group() != "\\\\":
                    column += len(escape.group()) - 1
        return Place(self.path, index + 1, column + 1)

    def edit(self, start: int, end: int, text: str = "") -> Edit:
        return Edit(self.place(start), self.place(end), text)

    def line(self, number: int) -> str:
        return self.lines[number - 1] if 0 < number <= len(self.lines) else ""


def has_live_escapes(content: str) -> bool:
    return content.isascii() and ("\\u" in content or "\\U" in content)


def read_source(path: str) -> Source:
    """Raises Unreadable."""
    try:
        content = Path(path).read_bytes() if Path(path).stat().st_size <= MAX_FILE_BYTES else None
    except OSError as error:
        raise Unreadable(Place(path), f"The file cannot be opened ({error.strerror}). Make it readable.") from None
    if content is None or max(content.count(b"\n"), content.count(b"\r")) > MAX_FILE_LINES:
        raise OverLimit(Place(path), f"It has over {MAX_FILE_BYTES >> 20} MB or {MAX_FILE_LINES:,} lines. Split it.")
    try:
        return Source(path, content.decode())
    except UnicodeDecodeError as error:
        lines = LINE_END.split(content[: error.start].decode())
        raise Unreadable(Place(path, len(lines), len(lines[-1]) + 1), "This is not UTF-8. Save it as UTF-8.") from None
