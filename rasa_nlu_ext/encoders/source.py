"""What a `model:` value points to: a folder, or a snapshot on the Hugging Face hub."""

import hashlib
import re
from functools import lru_cache
from pathlib import Path

from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.files import file_digest

_HUB_NAME = re.compile(r"(?P<name>\w[\w.-]*(/\w[\w.-]*)?)(@(?P<revision>.+))?", re.ASCII)
_COMMIT = re.compile(r"[0-9a-f]{40}")
# Data only: no Python file is ever fetched from a hub.
_CHECKPOINT_FILES = ["*.json", "vocab.txt", "merges.txt", "model*.safetensors", "*/model.safetensors"]
_EXPORTS = ["onnx/*", "openvino/*", "coreml/*"]


def locate(model: str) -> Path:
    """The folder with the checkpoint's files. A hub name, `name` or `name@revision`, is downloaded if need be."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        return folder
    match = _HUB_NAME.fullmatch(model)
    if not match or folder.exists():
        raise UserError(
            f"The model '{model}' is neither a folder nor a hub name. Give the folder that holds config.json "
            "(a relative path starts at the working directory), or a name such as 'FacebookAI/xlm-roberta-base'."
        )
    return _download(match["name"], match["revision"])


def weights_identity(model: str) -> str:
    """Changes whenever the weights behind `model` do. A name pinned to a commit needs no network for it."""
    match = _HUB_NAME.fullmatch(model)
    if match and _COMMIT.fullmatch(match["revision"] or ""):
        return model
    folder = locate(model)
    files = sorted({path for pattern in [*_CHECKPOINT_FILES, "*/config.json"] for path in folder.glob(pattern)})
    digests = [_remembered_digest(path, path.stat().st_size, path.stat().st_ctime_ns) for path in files]
    return hashlib.sha256("".join(digests).encode()).hexdigest()


@lru_cache(maxsize=256)
def _remembered_digest(path: Path, size: int, changed_at: int) -> str:
    return file_digest(path)


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(
            snapshot_download(name, revision=revision, allow_patterns=_CHECKPOINT_FILES, ignore_patterns=_EXPORTS)
        )
    except Exception as error:  # the hub client's error classes differ between its major versions
        cause = str(error).strip().partition("\n")[0]
        raise UserError(
            f"Could not get the model '{name}': there is no such folder, and the Hugging Face hub gave: {cause} "
            "Check the name and the network, or download the model elsewhere and give its folder as the model."
        ) from error
