"""Tables for a terminal and for a spreadsheet."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from rasa_nlu_ext.checks.printable import printable
from rasa_nlu_ext.files import write_atomically

# Where a formula could start: at a cell's start, or after a semicolon, at which spreadsheets split in many countries.
_FORMULA_START = re.compile(r"""(^|;)(?=[\s"]*[=+\-@＝＋－＠])""")


def text_table(rows: Sequence[Sequence[str]], *, n_left: int) -> str:
    """The first `n_left` columns are aligned to the left, and the rest to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]

    def padded(column: int, cell: str) -> str:
        padding = " " * (widths[column] - _width(cell))
        return cell + padding if column < n_left else padding + cell

    return "\n".join("  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in cells)


def _width(text: str) -> int:
    spacing = (character for character in text if unicodedata.category(character) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in spacing)


def write_spreadsheet(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """CSV in which no cell is a formula, with the byte order mark by which Excel knows UTF-8."""
    content = io.StringIO()
    csv.writer(content).writerows([_FORMULA_START.sub(r"\1'", printable(str(cell))) for cell in row] for row in rows)
    write_atomically(path, content.getvalue().encode("utf-8-sig"))
