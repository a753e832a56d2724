"""Keeps the ONNX files built from checkpoints, so that each is built once."""

import atexit
import hashlib
import logging
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from rasa_nlu_ext.encoders.runtime import OnnxEncoder
from rasa_nlu_ext.encoders.source import locate, weights_identity
from rasa_nlu_ext.files import cache_folder, file_digest, write_atomically

logger = logging.getLogger(__name__)

MAX_BYTES = 2 * 2**30
_BUILDERS = ("checkpoint.py", "graph.py", "torch_file.py", "vocabulary.py")


def compiled_encoder(model: str, precision: str) -> OnnxEncoder:
    builders = [file_digest(Path(__file__).with_name(name)) for name in _BUILDERS]
    key = hashlib.sha256(repr([weights_identity(model), precision, builders]).encode()).hexdigest()[:32]
    folder = cache_folder() / "encoders"
    for path in folder.glob(f"{key}-*.onnx"):
        # A file is named after its content, so a damaged one is simply built again.
        with suppress(OSError):
            if path.stem == f"{key}-{(digest := file_digest(path))}":
                with suppress(OSError):
                    path.touch()
                return OnnxEncoder(path, digest)

    from rasa_nlu_ext.encoders.checkpoint import read_checkpoint
    from rasa_nlu_ext.encoders.graph import build_graph

    graph = build_graph(read_checkpoint(locate(model)), precision=precision)
    digest = hashlib.sha256(graph).hexdigest()
    path = folder / f"{key}-{digest}.onnx"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _evict(folder, room=len(graph))
        write_atomically(path, graph)
    except OSError as error:
        logger.warning(f"Cannot write to the cache ({error}), so the encoder will be built again next time.")
        path = Path(tempfile.mkdtemp(), path.name)
        atexit.register(shutil.rmtree, path.parent, ignore_errors=True)
        path.write_bytes(graph)
    return OnnxEncoder(path, digest)


def _evict(folder: Path, *, room: int) -> None:
    """Delete the least recently used files until `room` more bytes fit."""
    with suppress(FileNotFoundError):  # another run is doing the same
        for path in sorted(folder.iterdir(), key=lambda path: -path.stat().st_mtime):
            room += path.stat().st_size
            if room > MAX_BYTES:
                path.unlink()
