"""LVQ prototypes outside Rasa: in a file or a search index, with the way from a message to its query vector."""

from rasa_nlu_ext.export.opensearch import PrototypeIndex
from rasa_nlu_ext.export.query import QueryEncoder

__all__ = ["PrototypeIndex", "QueryEncoder"]
