"""The two ways to get an encoder: by the name that a user gives, and from a trained model."""

from pathlib import Path

from rasa_nlu_ext.cpus import keep_to_usable_cpus
from rasa_nlu_ext.encoders.encoder import Encoder
from rasa_nlu_ext.encoders.graph_cache import compiled_encoder
from rasa_nlu_ext.encoders.runtime import FILE_NAME, OnnxEncoder
from rasa_nlu_ext.encoders.saved_model import FOLDER_NAME, SavedModelEncoder
from rasa_nlu_ext.encoders.source import saved_model_folder, weights_identity
from rasa_nlu_ext.encoders.user_class import PROBE_FILE, UserEncoder, names_class
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.files import file_digest


def open_encoder(model: str, precision: str = "int8") -> Encoder:
    keep_to_usable_cpus()
    if names_class(model):
        return UserEncoder(model)
    if folder := saved_model_folder(model):
        return SavedModelEncoder(model, folder, weights_identity(model))
    return compiled_encoder(model, precision)


def load_encoder(folder: Path, model: str | None = None) -> Encoder:
    """The encoder that was saved in `folder`, read whole and warmed up: Rasa deletes the folder afterwards.

    `model` is the option as the user wrote it. It alone can have a class imported; no file in the folder can.
    """
    encoder: Encoder
    if (folder / PROBE_FILE).exists():
        if not model or not names_class(model):
            raise UserError("The model was trained with an encoder class, which 'model' does not name. Train again.")
        encoder = UserEncoder(model)
        encoder.check_against(folder)
    elif (saved := folder / FOLDER_NAME).exists():
        encoder = SavedModelEncoder(model or FOLDER_NAME, saved, weights_identity(str(saved)))
    else:
        encoder = OnnxEncoder(folder / FILE_NAME, file_digest(folder / FILE_NAME))
    encoder.encode(["hello"])
    return encoder
