"""A component's folder in the model archive: its files, and a manifest that vouches for them.

`manifest.json` holds `format` (the component's own version number), `options` (all that were in effect), `state`
(null when there was nothing to learn), `files` (a SHA-256 for each) and `checksum` (over the other four).
"""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file, save_file

from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.files import file_digest

_MANIFEST = "manifest.json"
_ARRAYS = "arrays.safetensors"


def write_manifest(folder: Path, *, format_version: int, options: dict[str, Any], state: dict[str, Any] | None) -> None:
    files = {path.relative_to(folder).as_posix(): file_digest(path) for path in folder.rglob("*") if path.is_file()}
    manifest = json.loads(json.dumps({"format": format_version, "options": options, "state": state, "files": files}))
    (folder / _MANIFEST).write_text(json.dumps({**manifest, "checksum": _checksum(manifest)}), encoding="utf-8")


def read_manifest(folder: Path, *, format_version: int) -> dict[str, Any]:
    """The manifest, once it and all its files have been found intact."""
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["format"] > format_version:
            raise UserError(
                f"The model is stored in format {manifest['format']}, and this version of rasa-nlu-ext reads up to "
                f"{format_version}. Upgrade rasa-nlu-ext, or train the model again."
            )
        if manifest.pop("checksum") != _checksum(manifest):
            raise ValueError(f"{_MANIFEST} has changed")
        for name, digest in manifest["files"].items():
            if file_digest(folder / name) != digest:
                raise ValueError(f"{name} has changed")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise damaged(error) from error
    return manifest


def damaged(cause: Exception) -> UserError:
    return UserError(
        f"The trained model is damaged ({cause}). Restore the archive from a good copy, "
        "or delete .rasa/cache and train again."
    )


def save_arrays(folder: Path, arrays: dict[str, np.ndarray]) -> None:
    save_file({name: np.ascontiguousarray(array) for name, array in arrays.items()}, folder / _ARRAYS)


def load_arrays(folder: Path) -> dict[str, np.ndarray]:
    return load_file(folder / _ARRAYS)


def _checksum(manifest: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()
