"""Keeps the vectors of training texts on disk, so that only new lines are encoded.

Only training and the command line come here. Messages parsed in production never do.
"""

import hashlib
import logging
import sqlite3
import struct
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from zlib import crc32

import numpy as np

from rasa_nlu_ext.encoders.encoder import Encoder, Encoding
from rasa_nlu_ext.files import cache_folder

logger = logging.getLogger(__name__)

MAX_BYTES = 2**30
_CHUNK = 500
_HEADER = struct.Struct("<IIII")  # sentence width, inner width, pieces, piece width
# Any other error from SQLite means damage. Before Python 3.11 its errors have no code.
_NO_DAMAGE = ("database is locked", "database or disk is full", "attempt to write", "unable to open", "disk I/O error")


def cached_encodings(encoder: Encoder, texts: Sequence[str], *, with_pieces: bool) -> Iterator[Encoding]:
    """An encoding for each text, in order. Fresh ones take the stored form too, so a warm cache changes no result."""
    store = _Store()
    with closing(store), _progress(len(texts)) as advance:
        for start in range(0, len(texts), _CHUNK):
            chunk = texts[start : start + _CHUNK]
            keys = [_key(encoder.digest, text, with_pieces) for text in chunk]
            found = store.get(keys)
            missing = {key: text for key, text in zip(keys, chunk, strict=True) if key not in found}
            if missing:
                encodings = encoder.encode(list(missing.values()))
                fresh = {key: _pack(encoding, with_pieces) for key, encoding in zip(missing, encodings, strict=True)}
                store.put(fresh)
                found |= fresh
            advance(len(chunk))
            yield from (_unpack(found[key]) for key in keys)


@contextmanager
def _progress(total: int) -> Iterator:
    if total <= _CHUNK:
        yield lambda count: None
        return
    from tqdm import tqdm

    with tqdm(total=total, desc="Encoding", unit=" texts", delay=2, mininterval=1) as bar:
        yield bar.update


def _key(digest: str, text: str, with_pieces: bool) -> bytes:
    return hashlib.sha256(f"{digest}{with_pieces:d}{text}".encode(errors="surrogatepass")).digest()[:16]


def _pack(encoding: Encoding, with_pieces: bool) -> bytes:
    kept = slice(None if with_pieces else 0)
    sentence, pieces, inner = encoding.sentence, encoding.pieces[kept], encoding.inner
    arrays = np.append(sentence, inner).astype("<f4"), encoding.spans[kept].astype("<i4"), pieces.astype("<f2")
    return _HEADER.pack(len(sentence), len(inner), *pieces.shape) + b"".join(array.tobytes() for array in arrays)


def _unpack(value: bytes) -> Encoding:
    sentence_width, inner_width, n_pieces, width = _HEADER.unpack_from(value)
    pooled = np.frombuffer(value, "<f4", sentence_width + inner_width, _HEADER.size).copy()
    spans = np.frombuffer(value, "<i4", 2 * n_pieces, _HEADER.size + pooled.nbytes).reshape(n_pieces, 2)
    pieces = np.frombuffer(value, "<f2", n_pieces * width, _HEADER.size + pooled.nbytes + spans.nbytes)
    return Encoding(
        pooled[:sentence_width], pieces.reshape(n_pieces, width).astype(np.float32), spans, pooled[sentence_width:]
    )


class _Store:
    """Bytes by key in SQLite, oldest out first. A cache that fails only costs time, so no failure is an error."""

    def __init__(self) -> None:
        self._path = cache_folder() / "vectors-1.sqlite"
        self._database: sqlite3.Connection | None = None
        with self._giving_up_on_failure():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(mode=0o600)  # vectors tell of the texts behind them
            self._database = sqlite3.connect(self._path, timeout=30)
            # Rows have checksums and a broken file is replaced, so there is no need to wait for the disk.
            self._database.execute("PRAGMA synchronous = OFF")
            self._database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB UNIQUE, checksum INT, value BLOB)")

    def get(self, keys: list[bytes]) -> dict[bytes, bytes]:
        with self._giving_up_on_failure():
            if self._database:
                query = f"SELECT key, checksum, value FROM vectors WHERE key IN ({','.join('?' * len(keys))})"
                rows = self._database.execute(query, keys)
                return {key: value for key, checksum, value in rows if crc32(value, crc32(key)) == checksum}
        return {}

    def put(self, values: dict[bytes, bytes]) -> None:
        with self._giving_up_on_failure():
            if self._database:
                with self._database as database:
                    rows = [(key, crc32(value, crc32(key)), value) for key, value in values.items()]
                    database.executemany("REPLACE INTO vectors VALUES (?, ?, ?)", rows)
                    while _used_bytes(database) > MAX_BYTES:
                        oldest = "SELECT rowid FROM vectors ORDER BY rowid LIMIT 100"
                        if not database.execute(f"DELETE FROM vectors WHERE rowid IN ({oldest})").rowcount:
                            break

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    @contextmanager
    def _giving_up_on_failure(self) -> Iterator[None]:
        try:
            yield
        except (OSError, TypeError, ValueError, sqlite3.Error) as error:
            logger.warning(f"Going on without the vector cache in {self._path}: {error}.")
            self.close()
            if not isinstance(error, OSError) and not str(error).startswith(_NO_DAMAGE):
                with suppress(OSError):
                    self._path.unlink()


def _used_bytes(database: sqlite3.Connection) -> int:
    pages, free, size = (
        database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "freelist_count", "page_size")
    )
    return (pages - free) * size
