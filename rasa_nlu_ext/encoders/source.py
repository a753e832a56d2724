"""What a `model:` value points to: a folder, a Hugging Face name, a TensorFlow Hub handle or a user's class."""

import hashlib
import re
from functools import lru_cache
from pathlib import Path

from rasa_nlu_ext.encoders import saved_model
from rasa_nlu_ext.encoders.user_class import PREFIX, UserEncoder, names_class
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.files import file_digest

_HUB_NAME = re.compile(r"(?P<name>\w[\w.-]*(/\w[\w.-]*)?)(@(?P<revision>.+))?", re.ASCII)
_DOTTED_PATH = re.compile(r"[^\W\d]\w*([.:][^\W\d]\w*)+")
_COMMIT = re.compile(r"[0-9a-f]{40}")
# Data only: no Python file is ever fetched from a hub.
_CHECKPOINT_FILES = ["*.json", "vocab.txt", "merges.txt", "model*.safetensors", "*/model.safetensors"]
_EXPORTS = ["onnx/*", "openvino/*", "coreml/*"]
_TORCH_FILES = "pytorch_model*.bin"


def is_program(model: str) -> bool:
    """Whether using `model` runs more than our own code on its weights. A SavedModel's graph can even write files."""
    return names_class(model) or saved_model.is_handle(model) or saved_model.is_saved_model(Path(model).expanduser())


def saved_model_folder(model: str) -> Path | None:
    """Where the SavedModel is, if `model` names one. A handle is downloaded if need be."""
    if saved_model.is_handle(model):
        return saved_model.download(model)
    folder = Path(model).expanduser()
    return folder if saved_model.is_saved_model(folder) else None


def locate(model: str) -> Path:
    """The folder with the checkpoint's files. A hub name, `name` or `name@revision`, is downloaded if need be."""
    if is_program(model):
        raise UserError(
            f"The model '{model}' is no transformer checkpoint, so it cannot be fine-tuned. "
            "Choose one that is, or set 'freeze_encoder: true'."
        )
    folder = Path(model).expanduser()
    if folder.is_dir():
        return folder
    if _DOTTED_PATH.fullmatch(model) and not folder.exists():
        raise UserError(
            f"The model '{model}' is neither a folder nor a hub name with its owner. "
            f"If it is a Python class, write '{PREFIX}{model.replace(':', '.')}'."
        )
    match = _HUB_NAME.fullmatch(model)
    if not match or folder.exists():
        raise UserError(
            f"The model '{model}' is neither a folder nor a hub name. Give the folder that holds config.json "
            "(a relative path starts at the working directory), or a name such as 'FacebookAI/xlm-roberta-base'."
        )
    return _download(match["name"], match["revision"])


def weights_identity(model: str) -> str:
    """Changes whenever the weights behind `model` do. A name pinned to a commit needs no network for it."""
    if names_class(model):
        return UserEncoder(model).digest
    match = _HUB_NAME.fullmatch(model)
    if match and _COMMIT.fullmatch(match["revision"] or ""):
        return model
    if folder := saved_model_folder(model):
        files = saved_model.saved_model_files(folder)
    else:
        folder = locate(model)
        patterns = [*_CHECKPOINT_FILES, "*/config.json", "*/tokenizer.json", "*/vocab.txt", *_torch_patterns(folder)]
        files = sorted({path for pattern in patterns for path in folder.glob(pattern)})
    digests = [_remembered_digest(path, path.stat().st_size, path.stat().st_ctime_ns) for path in files]
    return hashlib.sha256("".join(digests).encode()).hexdigest()


def _torch_patterns(folder: Path) -> list[str]:
    """PyTorch's weights, for the parts of a checkpoint that have no others. Many checkpoints have both kinds."""
    parts = [folder, *folder.glob("0_*"), *folder.glob("*_Dense")]
    lacking = [part for part in parts if not any(part.glob("model*.safetensors"))]
    return [(part.relative_to(folder) / _TORCH_FILES).as_posix() for part in lacking]


@lru_cache(maxsize=256)
def _remembered_digest(path: Path, size: int, changed_at: int) -> str:
    return file_digest(path)


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    try:
        folder = Path(
            snapshot_download(name, revision=revision, allow_patterns=_CHECKPOINT_FILES, ignore_patterns=_EXPORTS)
        )
        if patterns := _torch_patterns(folder):
            snapshot_download(name, revision=folder.name, allow_patterns=patterns)  # a snapshot is named by its commit
        return folder
    except Exception as error:  # the hub client's error classes differ between its major versions
        cause = str(error).strip().partition("\n")[0]
        raise UserError(
            f"Could not get the model '{name}': there is no such folder, and the Hugging Face hub gave: {cause} "
            "Check the name and the network, or download the model elsewhere and give its folder as the model."
        ) from error
