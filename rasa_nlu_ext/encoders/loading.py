"""The two ways to get an encoder: by the name that a user gives, and from a trained model."""

from pathlib import Path

from rasa_nlu_ext.encoders.encoder import Encoder
from rasa_nlu_ext.encoders.graph_cache import compiled_encoder
from rasa_nlu_ext.encoders.runtime import FILE_NAME, OnnxEncoder
from rasa_nlu_ext.files import file_digest


def open_encoder(model: str, precision: str = "int8") -> Encoder:
    return compiled_encoder(model, precision)


def load_encoder(folder: Path) -> Encoder:
    """The encoder that was saved in `folder`, read whole and warmed up: Rasa deletes the folder after loading."""
    encoder = OnnxEncoder(folder / FILE_NAME, file_digest(folder / FILE_NAME))
    encoder.encode(["hello"])
    return encoder
