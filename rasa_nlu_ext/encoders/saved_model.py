"""The Universal Sentence Encoder, and any other SavedModel that maps strings to vectors as it does."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any
from weakref import WeakValueDictionary

from rasa_nlu_ext.encoders.sentence_only import SentenceOnlyEncoder
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.files import cache_folder

FOLDER_NAME = "saved_model"
_FILES = ("saved_model.pb", "saved_model.pbtxt", "tfhub_module.pb", "variables/**/*", "assets/**/*")
_CACHE_VARIABLE = "TFHUB_CACHE_DIR"

_loaded: WeakValueDictionary[str, Any] = WeakValueDictionary()


def is_handle(model: str) -> bool:
    return model.startswith(("https://", "http://"))


def is_saved_model(folder: Path) -> bool:
    """A transformers checkpoint may have an export beside it, and is still read as a checkpoint."""
    return any((folder / name).is_file() for name in _FILES[:2]) and not (folder / "config.json").exists()


def saved_model_files(folder: Path) -> list[Path]:
    return sorted(path for pattern in _FILES for path in folder.glob(pattern) if path.is_file())


def download(handle: str) -> Path:
    hub = _tensorflow_hub()
    try:
        folder = Path(hub.resolve(handle)) if os.environ.get(_CACHE_VARIABLE) else _download_to_our_cache(hub, handle)
    except Exception as error:  # from urllib, tarfile or TensorFlow
        raise UserError(
            f"Could not get the model {handle} through TensorFlow Hub: {error}. Check the address and the network, or "
            "download and unpack the model elsewhere and give its folder. For Hugging Face, give the name alone."
        ) from error
    if not is_saved_model(folder):
        raise UserError(f"The download from {handle} holds no saved_model.pb. Check the address, and delete {folder}.")
    return folder


def _download_to_our_cache(hub: ModuleType, handle: str) -> Path:
    """Hub's own default is the system's temporary folder, which other users can write and cleaners half empty."""
    folder = cache_folder() / "tfhub" / hashlib.sha256(handle.encode()).hexdigest()[:32]
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        # Each try has a folder of its own, since Hub waits 20 minutes for the lock that a killed one has left.
        with tempfile.TemporaryDirectory(dir=folder.parent) as draft:
            os.environ[_CACHE_VARIABLE] = draft
            try:
                fetched = Path(hub.resolve(handle))
            finally:
                del os.environ[_CACHE_VARIABLE]
            with suppress(OSError):  # another run has finished first
                fetched.rename(folder)
    return folder


class SavedModelEncoder(SentenceOnlyEncoder):
    """Loaded on first use, and shared by all who use the same files."""

    def __init__(self, name: str, folder: Path, digest: str) -> None:
        super().__init__(name)
        self._folder = folder
        self.digest = digest

    @cached_property
    def _model(self) -> Any:
        return _loaded.get(self.digest) or _loaded.setdefault(self.digest, _load(self.name, self._folder))

    def run(self, texts: list[str]) -> Any:
        model = self._model
        import tensorflow as tf

        # TensorFlow 1 versions have only a signature, and they and some later ones give a dict.
        result = (model if callable(model) else model.signatures["default"])(tf.constant(texts))
        if isinstance(result, Mapping):
            return next((result[key] for key in ("outputs", "default") if key in result), None)
        return result

    def save(self, folder: Path) -> None:
        for path in saved_model_files(self._folder):
            copy = folder / FOLDER_NAME / path.relative_to(self._folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


def _load(name: str, folder: Path) -> Any:
    hub, has_text_operations = _tensorflow_hub(), False
    with suppress(Exception):  # one built for another TensorFlow fails with that library's errors
        import tensorflow_text  # noqa: F401  (it registers the operations of the multilingual models)

        has_text_operations = True
    try:
        return hub.load(str(folder))
    except Exception as error:  # TensorFlow raises many kinds
        cause = str(error).strip().partition("\n")[0][:200]
        if "Op type not registered" in cause and not has_text_operations:
            raise UserError(
                f"The model {name} needs the package tensorflow_text, as the multilingual USE models do. Install the "
                "version that matches TensorFlow (for Rasa 3.6: pip install 'tensorflow-text==2.12.*'). Where there "
                "is none, as on Windows and ARM, use sentence-transformers/distiluse-base-multilingual-cased-v2."
            ) from error
        raise UserError(f"Could not load the SavedModel {name}: {cause}. Download or save it again.") from error


def _tensorflow_hub() -> ModuleType:
    try:
        import tensorflow_hub
    except ImportError as error:
        raise UserError(
            f"A TensorFlow Hub model or SavedModel needs TensorFlow and tensorflow_hub ({error}). Run: "
            "pip install 'rasa-nlu-ext[rasa]'. Or use sentence-transformers/distiluse-base-multilingual-cased-v2, "
            "which is USE distilled and needs neither."
        ) from error
    return tensorflow_hub
