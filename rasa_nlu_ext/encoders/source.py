"""What a `model:` value points to: a folder, a Hugging Face name, a TensorFlow Hub handle or a user's class."""

import hashlib
import re
from pathlib import Path

from rasa_nlu_ext.encoders import hub, saved_model
from rasa_nlu_ext.encoders.user_class import PREFIX, UserEncoder, names_class
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.files import remembered_digest

_HUB_NAME = re.compile(r"(?P<name>\w[\w.-]*(/\w[\w.-]*)?)(@(?P<revision>.+))?", re.ASCII)
_DOTTED_PATH = re.compile(r"[^\W\d]\w*([.:][^\W\d]\w*)+")
_COMMIT = re.compile(r"[0-9a-f]{40}")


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
    return hub.download(match["name"], match["revision"])


def weights_identity(model: str) -> str:
    """Changes whenever the weights behind `model` do. A name pinned to a commit needs no network for it."""
    if names_class(model):
        return UserEncoder(model).digest
    match = _HUB_NAME.fullmatch(model)
    if match and _COMMIT.fullmatch(match["revision"] or ""):
        return model
    folder = saved_model_folder(model)
    files = saved_model.saved_model_files(folder) if folder else hub.checkpoint_files(locate(model))
    return hashlib.sha256("".join(map(remembered_digest, files)).encode()).hexdigest()
