"""Packages that only an extra installs."""

from importlib import import_module
from types import ModuleType

from rasa_nlu_ext.errors import UserError


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise UserError(f"This needs the extra '{extra}' ({error}). Install rasa-nlu-ext[{extra}].") from error
