"""From a message to a point among the prototypes."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from rasa_nlu_ext.encoders.encoder import Encoder
from rasa_nlu_ext.encoders.loading import open_encoder
from rasa_nlu_ext.encoders.source import is_program, weights_identity
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.models.metric import Metric
from rasa_nlu_ext.models.training_set import stacked_inputs

FORMAT = 1


@dataclass(frozen=True)
class QueryEncoder:
    """Each training learns its own metric, so a query encoder fits only the prototypes that were exported with it."""

    metric: Metric
    model: str
    weights: str  # the identity of the model's weights

    @classmethod
    def load(cls, export: str | Path, *, model: str | None = None) -> "QueryEncoder":
        """The one beside an exported JSON Lines file. `model` says where the same encoder is now, if it has moved."""
        try:
            with Path(export).open(encoding="utf-8") as file:
                space = json.loads(file.readline())["space"]
            encoder = cls.from_bytes(query_path(Path(export)).read_bytes(), model=model)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise UserError(f"{export} is no whole export of prototypes ({error}). Export them again.") from error
        if encoder.space != space:
            raise UserError(f"{export} and {query_path(Path(export))} come from two exports. Export them again.")
        return encoder

    @classmethod
    def from_bytes(cls, content: bytes, *, model: str | None = None) -> "QueryEncoder":
        try:
            arrays = load(content)
            header = json.loads(arrays.pop("header").tobytes())
            if header["format"] > FORMAT:
                raise UserError(
                    f"The prototypes were exported in format {header['format']}, and this version of rasa-nlu-ext "
                    f"reads up to {FORMAT}. Upgrade rasa-nlu-ext."
                )
            if not model and is_program(header["model"]):  # no file or server may have code run
                raise UserError(
                    f"The export's encoder, '{header['model']}', is a program. If you trust it, pass it as model=."
                )
            return cls(Metric.from_arrays(arrays), model or header["model"], header["weights"])
        except (SafetensorError, ValueError, KeyError, TypeError) as error:
            raise UserError(f"The query encoder is damaged ({error}). Export the prototypes again.") from error

    def to_bytes(self) -> bytes:
        header = json.dumps({"format": FORMAT, "model": self.model, "weights": self.weights})
        arrays = self.metric.arrays() | {"header": np.frombuffer(header.encode(), np.uint8)}
        return save({name: np.ascontiguousarray(array) for name, array in arrays.items()})

    @cached_property
    def space(self) -> str:
        """Equal for vectors that can be compared."""
        arrays = b"".join(array.tobytes() for array in self.metric.arrays().values())
        return hashlib.sha256(self.weights.encode() + arrays).hexdigest()[:16]

    def vector(self, text: str) -> list[float]:
        """The nearest prototype is the one with the highest dot product, or cosine, with this."""
        (encoding,) = self._encoder.encode([text])
        points = self.metric.points(stacked_inputs([text], [encoding.sentence_parts]))
        return np.append(points.dense, points.dense_ngrams()).tolist()

    @cached_property
    def _encoder(self) -> Encoder:
        if weights_identity(self.model) != self.weights:
            raise UserError(
                f"'{self.model}' is not the encoder that these prototypes were made with. Export them again."
            )
        return open_encoder(self.model)


def query_path(export: Path) -> Path:
    return export.with_suffix(".query.safetensors")
