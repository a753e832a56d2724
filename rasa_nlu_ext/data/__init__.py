"""Training files to examples that know their file and line."""

from rasa_nlu_ext.data.load import load_examples
from rasa_nlu_ext.data.records import Entity, Example

__all__ = ["Entity", "Example", "load_examples"]
