"""Gets a checkpoint from the Hugging Face hub, whole and unaltered.

With no network, the hub's client returns whatever its cache holds of a model, and it never checks a cached file.
"""

import errno
import hashlib
import logging
import re
from pathlib import Path

from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.files import remembered_digest

logger = logging.getLogger(__name__)

# Data only: no Python file is ever fetched from a hub.
_SETTINGS = ["*.json", "vocab.txt", "merges.txt", "*/vocab.txt", "*/merges.txt"]
_WEIGHTS = ["model*.safetensors", "*/model.safetensors"]
_TORCH_WEIGHTS = "pytorch_model*.bin"
_EXPORTS = ["onnx/*", "openvino/*", "coreml/*"]
_CANNOT_WRITE = (errno.EACCES, errno.EDQUOT, errno.ENOSPC, errno.ENOTDIR, errno.EROFS)


def checkpoint_files(folder: Path) -> list[Path]:
    patterns = [*_SETTINGS, *_WEIGHTS, "*/config.json", "*/tokenizer.json", *_torch_patterns(folder)]
    return sorted({path for pattern in patterns for path in folder.glob(pattern)})


def download(name: str, revision: str | None) -> Path:
    try:
        folder = _fetch(name, revision)
    except Exception as error:  # the hub client's error classes differ between its major versions
        if isinstance(error, OSError) and error.errno in _CANNOT_WRITE:
            raise UserError(
                f"Could not store the model '{name}': {error}. "
                "Make room, or set HF_HOME to a folder that can be written."
            ) from error
        cause = str(error).strip().partition("\n")[0]
        raise UserError(
            f"Could not get the model '{name}': there is no such folder, and the Hugging Face hub gave: {cause} "
            "Check the name and the network, or download the model elsewhere and give its folder as the model."
        ) from error
    if lacking := _lacking(name, folder):
        raise UserError(
            f"The download of '{name}' in {folder} has no {lacking}. If it was cut short, run again with the network. "
            "If the hub has no such file, save the model with transformers' save_pretrained and give that folder."
        )
    return folder


def _fetch(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    def fetch(patterns: list[str], revision: str | None) -> Path:
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns, ignore_patterns=_EXPORTS))

    # A model can be read without some of its settings, and then gives other vectors. So the weights come last.
    folder = fetch(_SETTINGS, revision)
    commit = folder.name
    fetch([*_SETTINGS, *_WEIGHTS], commit)
    if patterns := _torch_patterns(folder):
        fetch([*_SETTINGS, *patterns], commit)
    for path in filter(_is_damaged, checkpoint_files(folder)):
        _fetch_again(name, commit, path.relative_to(folder))
    return folder


def _fetch_again(name: str, commit: str, file: Path) -> None:
    from huggingface_hub import hf_hub_download

    logger.warning(f"The cached {file} of {name} is damaged, and has to be downloaded again.")
    hf_hub_download(name, file.as_posix(), revision=commit, force_download=True)


def _is_damaged(path: Path) -> bool:
    """The cache links to files named as in Git: large ones by their SHA-256, the rest by the SHA-1 of their blob."""
    if not path.exists():
        return True
    name = path.readlink().name if path.is_symlink() else ""  # a further link may be named by another kind of hash
    if re.fullmatch("[0-9a-f]{64}", name):
        return remembered_digest(path) != name
    if re.fullmatch("[0-9a-f]{40}", name):
        content = path.read_bytes()
        return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest() != name
    return False


def _lacking(name: str, folder: Path) -> str | None:
    def has_weights(part: Path) -> bool:
        return any(part.glob(_WEIGHTS[0])) or any(part.glob(_TORCH_WEIGHTS))

    if not any(map(has_weights, [folder, *folder.glob("0_*")])) or not all(map(has_weights, folder.glob("*_Dense"))):
        return "model.safetensors or pytorch_model.bin"
    # transformers shares the cache, and fetches the weights without the pooling.
    if name.startswith("sentence-transformers/") and not (folder / "modules.json").exists():
        return "modules.json"
    return None


def _torch_patterns(folder: Path) -> list[str]:
    """PyTorch's weights, for the parts of a checkpoint that have no others. Many checkpoints have both kinds."""
    parts = [folder, *folder.glob("0_*"), *folder.glob("*_Dense")]
    lacking = [part for part in parts if not any(part.glob(_WEIGHTS[0]))]
    return [(part.relative_to(folder) / _TORCH_WEIGHTS).as_posix() for part in lacking]
