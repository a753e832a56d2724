"""Reads a user's word vectors: word2vec's text or binary format, GloVe's text, or fastText's .bin."""

import logging
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import numpy as np

from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.extras import import_extra

MAX_FILE_WORDS = 200_000  # such files start with the commonest
_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_PICKLE_MAGIC = b"\x80"
_FORMATS = "Give a file in word2vec's text or binary (.bin) format, GloVe's text format, or fastText's .bin."


def gensim_models() -> Any:
    logging.getLogger("gensim").setLevel(logging.ERROR)  # Rasa would show a line for each epoch
    return import_extra("gensim.models", "words")


def checked_vector_path(path: Path) -> Path:
    if not path.is_file():
        raise UserError(f"There is no file of word vectors '{path}'. A relative path starts at the working directory.")
    return path


def has_subwords(path: Path) -> bool:
    return _starts_with(checked_vector_path(path), _FASTTEXT_MAGIC)


def read_vector_file(path: Path) -> Any:
    """As gensim's KeyedVectors. The last file is remembered, since `compare` asks in every fold."""
    return _read(checked_vector_path(path).resolve(), path.stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _read(path: Path, changed_at: int) -> Any:
    models = gensim_models()
    if _starts_with(path, _PICKLE_MAGIC):
        raise UserError(f"{path} is a pickle, which could run code. Save it with `save_word2vec_format`. {_FORMATS}")
    with _explained(path):
        if has_subwords(path):
            if path.suffix.lower() in (".gz", ".bz2"):  # gensim would take the packed bytes for numbers
                raise UserError(f"{path} is a packed fastText model. Unpack it, and give the .bin file.")
            return models.fasttext.load_facebook_vectors(str(path))
        if ".bin" in map(str.lower, path.suffixes):
            # word2vec's own tool cuts long words inside a character.
            options = {"binary": True, "limit": MAX_FILE_WORDS, "unicode_errors": "replace"}
            vectors = models.KeyedVectors.load_word2vec_format(str(path), **options)
        else:
            vector_of = _read_text(path)
            table = np.stack(list(vector_of.values()))
            vectors = models.KeyedVectors(table.shape[1])
            vectors.add_vectors(list(vector_of), table)
        if not (np.abs(vectors.vectors) <= np.finfo(np.float16).max).all():
            raise ValueError("some numbers are NaN or huge")
    return vectors


def _read_text(path: Path) -> dict[str, np.ndarray]:
    """gensim's own reader names no line, stops at a blank one, and spreads a lone number over a whole vector."""
    vector_of: dict[str, np.ndarray] = {}
    n_promised = n_read = width = 0
    with _open(path, "r", encoding="utf-8-sig", errors="replace", newline=None) as file:
        for number, line in enumerate(file, 1):
            cells = list(filter(None, line.rstrip("\n").replace("\t", " ").split(" ")))  # other spaces are in words
            if not width and len(cells) == 2 and "".join(cells).isdecimal():
                n_promised, width = map(int, cells)
            elif cells:
                width, n_read = width or len(cells) - 1, n_read + 1
                try:
                    vector = np.array(cells[1:], np.float32).reshape(max(width, 2))
                except ValueError:
                    wanted = f"{width} numbers" if width > 1 else "its numbers"
                    raise UserError(f"{path}:{number}: This line is not a word and {wanted}. {_FORMATS}") from None
                vector_of.setdefault(cells[0], vector)
            if n_read == MAX_FILE_WORDS:
                return vector_of
    if n_read < max(n_promised, 1):
        raise ValueError(f"the file ends after {n_read:,} of its words")
    return vector_of


def _starts_with(path: Path, magic: bytes) -> bool:
    with _explained(path), _open(path, "rb") as file:
        return file.read(len(magic)) == magic


def _open(path: Path, mode: str, **options: Any) -> IO:
    """Unpacks as gensim does: the published files end in .gz."""
    return import_extra("gensim.utils", "words").open(str(path.resolve()), mode, **options)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (ValueError, EOFError, TypeError, AssertionError, MemoryError, OSError, struct.error, zlib.error) as error:
        raise UserError(f"{path}: The word vectors cannot be read ({error!s:.200}). {_FORMATS}") from error
