"""Reads a dialogue corpus from JSON Lines, CSV or Telegram's JSON export."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rasa_nlu_ext.data.corpus import Corpus, Post, link_posts
from rasa_nlu_ext.data.corpus_csv import csv_records
from rasa_nlu_ext.data.corpus_records import field_of, fields_of, record_posts
from rasa_nlu_ext.data.corpus_telegram import telegram_posts
from rasa_nlu_ext.data.wording import count
from rasa_nlu_ext.errors import UserError

logger = logging.getLogger(__name__)

MAX_CORPUS_BYTES = 512 * 2**20
_LINES_SUFFIXES = (".jsonl", ".ndjson")
_TABLE_SUFFIXES = (".csv", ".tsv")
# Telegram's .json is not among them: Rasa's training data has that ending too.
CORPUS_SUFFIXES = (*_LINES_SUFFIXES, *_TABLE_SUFFIXES)


def checked_corpus_path(path: Path) -> Path:
    if not path.is_file():
        raise UserError(f"There is no corpus file '{path}'. A relative path starts at the working directory.")
    if path.suffix.lower() not in (*CORPUS_SUFFIXES, ".json"):
        raise UserError(f"{path}: A corpus is a .jsonl, .csv or .tsv file, or Telegram's .json export. Save it as one.")
    if path.stat().st_size > MAX_CORPUS_BYTES:
        raise UserError(f"{path}: The corpus is larger than {MAX_CORPUS_BYTES >> 20} MB. Give a part of it.")
    return path


def read_corpus(path: str | Path, *, keep_contacts: bool = False) -> Corpus:
    """Raises UserError if the file cannot be read whole, or has no pairs."""
    path = checked_corpus_path(Path(path))
    corpus = link_posts(_posts(path, keep_contacts), keep_contacts=keep_contacts)
    withheld = f"Left out {count(corpus.n_withheld, 'reply', 'replies')} with a mention, link, address or phone number."
    if not corpus.replies:
        advice = f"{withheld} The option to keep contacts lets them in." if corpus.n_withheld else "Add dialogues."
        raise UserError(f"{path}: There is no turn that replies to another. {advice}")
    if corpus.n_withheld:
        logger.warning(f"{path}: {withheld}")
    return corpus


def _posts(path: Path, keep_contacts: bool) -> Iterator[Post]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UserError(f"{path}:{line}: This is not UTF-8 text. Save the file as UTF-8.") from None
    except OSError as error:
        raise UserError(f"{path}: The corpus cannot be read ({error.strerror}). Make it readable.") from None
    if "\0" in text:  # as in UTF-16 with no byte order mark
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UserError(f"{path}:{line}: This is not UTF-8 text: it has a NUL character. Save the file as UTF-8.")
    if path.suffix.lower() in _TABLE_SUFFIXES:
        return record_posts(csv_records(text, path))
    if path.suffix.lower() in _LINES_SUFFIXES:
        return record_posts(_json_records(text, path))
    advice = "Export the chat from Telegram again or, if the file has a dialogue on each line, name it .jsonl."
    return telegram_posts(_parse_json(text, path, 1, advice), path, keep_contacts=keep_contacts)


def _json_records(text: str, path: Path) -> Iterator[tuple[str, dict]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line := line.strip().removeprefix("\ufeff"):  # files joined by `cat` have a mark each
            value = _parse_json(line, path, number, "Each line must be one whole JSON object or list.")
            where, record = f"{path}:{number}", value if isinstance(value, dict) else {"turns": value}
            # A 'dialogue' is an id, or else the turns themselves.
            names = ["turns" if field_of(n) == "dialogue" and isinstance(record[n], list) else n for n in record]
            yield where, dict(zip(fields_of(names, where), record.values(), strict=True))


def _parse_json(text: str, path: Path, first_line: int, advice: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        place = f"{path}:{first_line + error.lineno - 1}"
        raise UserError(f"{place}: This is not valid JSON ({error.msg}, column {error.colno}). {advice}") from None
    except (RecursionError, ValueError):
        raise UserError(f"{path}:{first_line}: The JSON nests too deep, or has a huge number. {advice}") from None
