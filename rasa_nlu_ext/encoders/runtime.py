"""Runs an ONNX encoder file."""

import logging
import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from rasa_nlu_ext.cpus import usable_cpus
from rasa_nlu_ext.encoders.encoder import Encoding
from rasa_nlu_ext.text import without_surrogates

logger = logging.getLogger(__name__)

FILE_NAME = "encoder.onnx"
# The most that is read of one text, about 12,000 English words. It bounds the encoder's time and memory.
MAX_CHARACTERS = 100_000
MAX_PIECES = 16_384
# Under this many windows, starting threads costs more than it saves.
_MIN_PARALLEL = 8


def windows(n_pieces: int, size: int) -> list[tuple[slice, slice]]:
    """Cover a long text with overlapping windows of at most `size` pieces.

    Each is a pair: the pieces to read, and the part of the result to keep. The kept parts tile the text, and each kept
    piece has an eighth of a window or more as context on both sides, as far as the text goes.
    """
    margin, result, done = size // 8, [], 0
    while True:
        start = max(0, min(done - margin, n_pieces - size))
        stop = min(start + size, n_pieces)
        kept_until = stop if stop == n_pieces else stop - margin
        result.append((slice(start, stop), slice(done - start, kept_until - start)))
        if stop == n_pieces:
            return result
        done = kept_until


class Vectors(NamedTuple):
    sentence: np.ndarray
    pieces: np.ndarray
    inner: np.ndarray


class Session:
    """The weights in memory. All who use the same file share one."""

    def __init__(self, path: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # from 1.29, it would report to Microsoft
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        # Texts run side by side instead, which is faster, spins no idle core and survives a fork.
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # it is fused already
        options.enable_mem_pattern = False  # it would keep a plan for every length seen
        self._session = onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
        properties = self._session.get_modelmeta().custom_metadata_map
        self.tokenizer = Tokenizer.from_str(properties["tokenizer"])
        self.window_size = int(properties["longest"]) - 2
        self._first, self._last = self.tokenizer.encode("").ids
        self._latest: tuple[list[list[int]], list[Vectors]] = [], []

    def run(self, texts: Sequence[list[int]]) -> list[Vectors]:
        """The vectors of each list of piece ids, given without special tokens."""
        latest_texts, latest_vectors = self._latest
        if texts == latest_texts:  # a later component is reading the same message
            return latest_vectors
        plans = [windows(len(ids), self.window_size) for ids in texts]
        jobs = [(ids[read], keep) for ids, plan in zip(texts, plans, strict=True) for read, keep in plan]
        if len(jobs) < _MIN_PARALLEL:
            results = map(self._run_window, jobs)
        else:
            with ThreadPoolExecutor(usable_cpus()) as pool:
                results = pool.map(self._run_window, jobs)  # type: ignore[assignment]
        vectors = [_join([next(results) for _ in plan]) for plan in plans]
        if len(texts) == 1:
            self._latest = list(texts), vectors
        return vectors

    def _run_window(self, job: tuple[list[int], slice]) -> Vectors:
        ids, keep = job
        inputs = {"ids": np.array([[self._first, *ids, self._last]], np.int64)}
        sentence, pieces, inner = self._session.run(None, inputs)
        return Vectors(sentence[0], pieces[0, 1:-1][keep], inner[0])


def _join(parts: list[Vectors]) -> Vectors:
    if len(parts) == 1:
        return parts[0]
    sentences, pieces, inners = zip(*parts, strict=True)
    shares = np.array([len(rows) for rows in pieces], np.float32) / sum(map(len, pieces))
    mean = shares @ sentences
    # Averaging shortens a vector; give it the length that the encoder's own have.
    mean *= np.linalg.norm(sentences, axis=1).mean() / np.linalg.norm(mean)
    return Vectors(mean, np.vstack(pieces), shares @ inners)


@cache
def warn_of_cut_text() -> None:
    """Once a process, since anyone can send long messages."""
    logger.warning(
        f"A text has over {MAX_CHARACTERS:,} characters or {MAX_PIECES:,} sub-words. Only that much of it is read."
    )


_sessions: WeakValueDictionary[str, Session] = WeakValueDictionary()


class OnnxEncoder:
    """An encoder file, loaded on first use: a run that finds all its vectors in the cache never pays for it."""

    def __init__(self, path: Path, digest: str) -> None:
        self.path = path
        self.digest = digest

    @cached_property
    def session(self) -> Session:
        return _sessions.get(self.digest) or _sessions.setdefault(self.digest, Session(self.path))

    def encode(self, texts: Sequence[str]) -> list[Encoding]:
        tokenizer = self.session.tokenizer
        split = [
            tokenizer.encode(without_surrogates(text[:MAX_CHARACTERS]), add_special_tokens=False) for text in texts
        ]
        if any(len(text) > MAX_CHARACTERS for text in texts) or any(len(pieces) > MAX_PIECES for pieces in split):
            warn_of_cut_text()
        vectors = self.session.run([pieces.ids[:MAX_PIECES] for pieces in split])
        return [
            Encoding(sentence, rows, np.array(pieces.offsets[:MAX_PIECES], np.int32).reshape(-1, 2), inner)
            for (sentence, rows, inner), pieces in zip(vectors, split, strict=True)
        ]

    def save(self, folder: Path) -> None:
        shutil.copyfile(self.path, folder / FILE_NAME)
