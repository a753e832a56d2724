"""File plumbing that several packages share."""

import hashlib
import os
import shutil
import uuid
from contextlib import suppress
from functools import lru_cache
from pathlib import Path


def cache_folder() -> Path:
    """Where all our caches live. It may not exist yet."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "rasa-nlu-ext")


def write_atomically(path: Path, content: bytes) -> None:
    """Leave either the old file or the whole new one, whenever the process dies. Links, modes and owners stay."""
    if path.exists() and not path.is_file():
        path.write_bytes(content)  # a pipe or a device, such as /dev/stdout, must not be replaced
        return
    path = path.resolve()
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                with suppress(OSError, AttributeError):  # only root may, as in a container, and not on Windows
                    os.chown(draft, path.stat().st_uid, path.stat().st_gid)
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def file_digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            digest.update(block)
    return digest.hexdigest()


def remembered_digest(path: Path) -> str:
    """`file_digest`, read again only if the file has changed."""
    status = path.stat()
    return _digest_of_version(path.resolve(), status.st_size, status.st_ctime_ns)


@lru_cache(maxsize=256)
def _digest_of_version(path: Path, size: int, changed_at: int) -> str:
    return file_digest(path)
