"""`rasa_nlu_ext.InductionClassifier`."""

from dataclasses import dataclass

import numpy as np
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.shared.nlu.training_data.message import Message

from rasa_nlu_ext.components.classifier import ClassifierOptions
from rasa_nlu_ext.components.labelled import Labelled
from rasa_nlu_ext.components.network_classifier import NetworkClassifier
from rasa_nlu_ext.models.arrays import Weights
from rasa_nlu_ext.models.induction import InductionSettings, InductionTask, induction_scores
from rasa_nlu_ext.models.metric import Points
from rasa_nlu_ext.vectors import unit_rows


@dataclass(frozen=True)
class InductionOptions(ClassifierOptions, InductionSettings):
    pass


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER, is_trainable=True)
class InductionClassifier(NetworkClassifier[InductionOptions]):
    """Intents from one class vector each, induced from their examples by dynamic routing."""

    options_class = InductionOptions

    def task(self, data: Labelled, points: Points) -> InductionTask:
        return InductionTask(self.options, unit_rows(points.dense), data.labels)

    def scores(self, weights: Weights, message: Message, point: Points) -> np.ndarray:
        return induction_scores(self.options, weights, unit_rows(point.dense))
