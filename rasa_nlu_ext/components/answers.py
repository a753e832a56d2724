"""The part of RetrievalSelector that picks the answers of retrieval intents, in the form that Rasa reads."""

from collections import defaultdict
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
from rasa.shared.nlu.training_data.training_data import TrainingData
from rasa.shared.nlu.training_data.util import intent_response_key_to_template_key

from rasa_nlu_ext.components.base import State
from rasa_nlu_ext.components.intents import ranking
from rasa_nlu_ext.components.labelled import Labelled
from rasa_nlu_ext.components.storage import load_arrays, save_arrays
from rasa_nlu_ext.models.confidence import confidences
from rasa_nlu_ext.models.lvq import LVQ, LVQSettings, train_lvq
from rasa_nlu_ext.models.metric import Inputs

Selection = dict[str, Any]


def write_answers(data: Labelled, training_data: TrainingData, settings: LVQSettings, folder: Path) -> State:
    folder.mkdir()
    save_arrays(folder, train_lvq(data.inputs, data.labels, settings, is_name=data.is_name).arrays())
    # Rasa has warned of any answer without a response. Its own selector puts the key in its place.
    responses = {
        key: training_data.responses.get(intent_response_key_to_template_key(key)) or [{"text": key}]
        for key in data.names
    }
    return {"responses": responses, "retrieval_intents": sorted(training_data.retrieval_intents)}


class Answers:
    """One model for the answers of all retrieval intents. Each intent's answers compete only among themselves."""

    def __init__(self, state: State, folder: Path, ranking_length: int) -> None:
        self.all_retrieval_intents: list[str] = state["retrieval_intents"]
        self._model = LVQ.from_arrays(load_arrays(folder))
        self._responses: dict[str, list] = state["responses"]
        self._ranking_length = ranking_length
        self._keys = np.array(sorted(self._responses), object)
        self._columns_of: dict[str, list[int]] = defaultdict(list)
        for column, key in enumerate(self._keys):
            self._columns_of[key.partition("/")[0]].append(column)

    def select(self, inputs: Inputs | None, intent: str | None) -> tuple[dict[str, Selection], Selection]:
        """A selection for each retrieval intent, and the one for `intent`, or else the best of all answers."""
        if inputs is None:
            return {name: self._selection([]) for name in self._columns_of}, self._selection([])
        scores, ceilings = self._model.scores_and_ceilings(inputs)

        def among(columns: list[int] | slice) -> list[tuple[str, float]]:
            (shares,) = confidences(scores[:, columns], self._model.sharpness, ceilings)
            return ranking(self._keys[columns].tolist(), shares, self._ranking_length)

        ranked = {name: among(columns) for name, columns in self._columns_of.items()}
        if len(ranked) == 1:
            (intent,) = ranked
        overall = ranked[intent] if intent in ranked else among(slice(None))
        return {name: self._selection(keys) for name, keys in ranked.items()}, self._selection(overall)

    def _selection(self, ranked: list[tuple[str, float]]) -> Selection:
        key, confidence = ranked[0] if ranked else (None, 0.0)
        return {
            "response": {
                "responses": deepcopy(self._responses[key]) if key else None,
                "confidence": confidence,
                "intent_response_key": key,
                "utter_action": intent_response_key_to_template_key(str(key)),
            },
            "ranking": [{"intent_response_key": key, "confidence": confidence} for key, confidence in ranked],
        }
