"""The rows of a corpus that is a table."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path

from rasa_nlu_ext.data.corpus_records import SHAPES, field_of, fields_of, shape_of
from rasa_nlu_ext.errors import UserError

_DELIMITERS = ",;\t|"
_MAX_TITLE_LINES = 20
_MAX_HEADER_CHARACTERS = 10_000


def csv_records(text: str, path: Path) -> Iterator[tuple[str, dict]]:
    lines = io.StringIO(text)
    header_line, delimiter, header = _find_header(lines, path)
    fields = fields_of(header, f"{path}:{header_line}")
    width = max(column for column, cell in enumerate(header, 1) if cell.strip())
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        where = f"{path}:{header_line + reader.line_num + 1}"
        try:
            row = next(reader, None)
        except csv.Error as error:
            raise UserError(
                f"{where}: This row is not valid CSV ({error}). Quote the whole cell, and double the quotes in it."
            ) from None
        if row is None:
            return
        if "".join(row[width:]).strip():
            raise UserError(
                f"{where}: This row has more cells than the header. Put a text that has {delimiter!r} inside quotes."
            )
        # A second header comes from joining two exports.
        if "".join(row).strip() and [cell.lstrip("\ufeff") for cell in row] != header:
            yield where, dict(zip(fields, row + [""] * len(fields), strict=False))


def _find_header(lines: Iterator[str], path: Path) -> tuple[int, str, list[str]]:
    """Its line, delimiter and cells. It may stand under a title."""
    for number, line in zip(range(1, _MAX_TITLE_LINES + 2), lines, strict=False):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:_MAX_HEADER_CHARACTERS]], delimiter=delimiter, skipinitialspace=True), [])
            if shape_of([field_of(cell) for cell in cells]):
                return number, delimiter, cells
    raise UserError(f"{path}:1: There is no header that names the columns. Add a row with {SHAPES}.")
