"""`rasa_nlu_ext.LVQClassifier`."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.shared.nlu.constants import TEXT
from rasa.shared.nlu.training_data.message import Message

from rasa_nlu_ext.components.base import State
from rasa_nlu_ext.components.classifier import ClassifierOptions, DenseClassifier
from rasa_nlu_ext.components.labelled import Labelled, message_inputs
from rasa_nlu_ext.components.storage import load_arrays, save_arrays
from rasa_nlu_ext.models.lvq import LVQ, LVQSettings, train_lvq


@dataclass(frozen=True)
class LVQOptions(ClassifierOptions, LVQSettings):
    explain: bool = False


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER, is_trainable=True)
class LVQClassifier(DenseClassifier[LVQOptions]):
    """Intents from a few prototypes each. It trains in moments, so --finetune simply fits it afresh."""

    options_class = LVQOptions
    _model: LVQ
    _examples: list[str] | None  # the one nearest to each prototype; stored only for `explain`

    def fit_model(self, data: Labelled, folder: Path) -> State:
        model = train_lvq(data.inputs, data.labels, self.options, is_name=data.is_name)
        save_arrays(folder, model.arrays())
        if not self.options.explain:
            return {"examples": None}
        rows = np.flatnonzero(~data.is_name)
        nearest = model.nearest_examples(data.inputs[rows], data.labels[rows])
        return {"examples": [data.examples[row].get(TEXT) for row in nearest]}

    def restore_model(self, state: State, folder: Path) -> None:
        self._model = LVQ.from_arrays(load_arrays(folder))
        self._examples = state["examples"]

    def confidences(self, message: Message) -> np.ndarray:
        inputs = message_inputs(message, self.options.featurizers)
        (confidences,) = self._model.confidences(inputs)
        if self._examples:
            own = np.where(self._model.classes == confidences.argmax(), self._model.similarities(inputs)[0], -np.inf)
            explanation = {"example": self._examples[own.argmax()], "similarity": float(own.max())}
            message.set("intent_explanation", explanation, add_to_output=True)
        return confidences
