"""An encoder that the user wrote, named as `class:package.module.Name`."""

import hashlib
import inspect
import json
from contextlib import suppress
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from rasa_nlu_ext.encoders.sentence_only import SentenceOnlyEncoder
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.files import file_digest

# No hub name has a colon.
PREFIX = "class:"
PROBE_FILE = "probe.json"

# We cannot see the weights behind a class, so its vectors for these texts stand for them. Stored models depend on them.
_PROBES = ["hello", "Where is my order 1042?", "Добрый день", "你好"]
_MAX_DRIFT = 0.1  # of the vectors' length; other hardware or precision stays well under it


class TextEncoder(Protocol):
    """What a user's class provides. It is made with no arguments."""

    def encode(self, texts: list[str]) -> Any:
        """An array, or nested lists, of (texts, width)."""


def names_class(model: str) -> bool:
    return model.startswith(PREFIX)


class UserEncoder(SentenceOnlyEncoder):
    def run(self, texts: list[str]) -> Any:
        return _instance(_find_class(self.name)).encode(texts)

    @cached_property
    def _probe(self) -> np.ndarray:
        return self.vectors(_PROBES)

    @cached_property
    def digest(self) -> str:
        source = ""
        with suppress(OSError, TypeError):  # a compiled class has no file
            source = file_digest(Path(inspect.getfile(_find_class(self.name))))
        # A few coarse numbers, so that a service's rounding noise leaves the digest alone.
        sketch = np.rint(50 * self._probe[:, :16] / (np.abs(self._probe).max() or 1)).astype(int).tolist()
        size = f"{np.linalg.norm(self._probe):.2g}"
        return hashlib.sha256(repr([self.name, source, self._probe.shape, size, sketch]).encode()).hexdigest()

    def save(self, folder: Path) -> None:
        (folder / PROBE_FILE).write_text(json.dumps(self._probe.tolist()), encoding="utf-8")

    def check_against(self, folder: Path) -> None:
        """A model trained on other vectors would give wrong answers without any sign."""
        then, now = np.array(json.loads((folder / PROBE_FILE).read_bytes())), self._probe
        if then.shape != now.shape or np.linalg.norm(now - then) > _MAX_DRIFT * np.linalg.norm(then):
            raise UserError(
                f"The encoder {self.name} gives other vectors than it did in training. "
                "Go back to the encoder that the model was trained with, or train again."
            )


def _find_class(model: str) -> type[TextEncoder]:
    path = model.removeprefix(PREFIX).strip()
    module, _, name = path.rpartition(".")
    if not module or not all(part.isidentifier() for part in path.split(".")):
        raise UserError(f"The model '{model}' names no class. Write it as '{PREFIX}package.module.ClassName'.")
    try:
        found = getattr(import_module(module), name)
    except Exception as error:  # importing runs the user's code
        raise UserError(
            f"Could not import the encoder {path}: {error!r:.300}. It must be installed, or on PYTHONPATH, "
            "wherever the model is trained or loaded."
        ) from error
    if not isinstance(found, type) or not callable(getattr(found, "encode", None)):
        raise UserError(f"{path} is no encoder. It must be a class with the method encode(self, texts).")
    return found


@cache
def _instance(kind: type[TextEncoder]) -> TextEncoder:
    return kind()
