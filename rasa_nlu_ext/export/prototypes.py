"""The prototypes of a trained LVQ model as records, and as a JSON Lines file."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rasa_nlu_ext.encoders.source import weights_identity
from rasa_nlu_ext.export.query import QueryEncoder, query_path
from rasa_nlu_ext.files import write_atomically
from rasa_nlu_ext.models.lvq import LVQ, LVQSettings, train_lvq
from rasa_nlu_ext.models.training_set import TrainingSet

_DECIMALS = 6


@dataclass(frozen=True)
class Prototypes:
    vectors: np.ndarray  # (prototypes, width)
    intents: list[str]
    examples: list[str]  # the nearest of each one's own intent
    query_encoder: QueryEncoder

    @classmethod
    def train(cls, data: TrainingSet, settings: LVQSettings, model: str) -> "Prototypes":
        trained = train_lvq(data.inputs, data.labels, settings, is_name=data.is_name, calibrate=False)
        rows = np.flatnonzero(~data.is_name)
        examples = [data.texts[row] for row in trained.nearest_examples(data.inputs[rows], data.labels[rows])]
        lvq = LVQ.from_arrays(trained.arrays())  # rounded as in a model archive
        folder = Path(model).expanduser()
        encoder = QueryEncoder(lvq.metric, str(folder.resolve()) if folder.is_dir() else model, weights_identity(model))
        return cls(lvq.prototypes.T, [data.names[label] for label in lvq.classes], examples, encoder)

    def records(self) -> Iterator[dict[str, Any]]:
        space = self.query_encoder.space
        for number, (intent, example, vector) in enumerate(zip(self.intents, self.examples, self.vectors, strict=True)):
            rounded = vector.astype(float).round(_DECIMALS).tolist()
            yield {"id": number, "intent": intent, "example": example, "space": space, "vector": rounded}

    def write(self, path: Path) -> None:
        lines = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in self.records())
        write_atomically(query_path(path), self.query_encoder.to_bytes())
        write_atomically(path, lines.encode())
