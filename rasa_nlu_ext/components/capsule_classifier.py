"""`rasa_nlu_ext.CapsuleClassifier`."""

from dataclasses import dataclass

import numpy as np
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.shared.nlu.constants import FEATURE_TYPE_SEQUENCE, TEXT
from rasa.shared.nlu.training_data.message import Message

from rasa_nlu_ext.components.classifier import ClassifierOptions
from rasa_nlu_ext.components.features import dense_parts
from rasa_nlu_ext.components.labelled import Labelled
from rasa_nlu_ext.components.network_classifier import NetworkClassifier
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.models.arrays import Weights
from rasa_nlu_ext.models.capsule_task import CapsuleTask, capsule_scores
from rasa_nlu_ext.models.capsules import CapsuleSettings
from rasa_nlu_ext.models.metric import Points
from rasa_nlu_ext.models.multi_intent import label_parts


@dataclass(frozen=True)
class CapsuleOptions(ClassifierOptions, CapsuleSettings):
    intent_split_symbol: str | None = "+"


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.INTENT_CLASSIFIER, is_trainable=True)
class CapsuleClassifier(NetworkClassifier[CapsuleOptions]):
    """Intents from a BiLSTM over the token features, and one capsule an intent."""

    options_class = CapsuleOptions

    def task(self, data: Labelled, points: Points) -> CapsuleTask:
        tokens = [self._token_rows(message) for message in data.examples]
        tokens += [tokens[0][:0]] * data.is_name.sum()  # a label's name has no token vectors
        parts = label_parts(data.names, self.options.intent_split_symbol)
        return CapsuleTask(self.options, tokens, points, data.labels, parts)

    def scores(self, weights: Weights, message: Message, point: Points) -> np.ndarray:
        return capsule_scores(self.options, weights, [self._token_rows(message)], point)

    def _token_rows(self, message: Message) -> np.ndarray:
        parts = dense_parts(message, TEXT, FEATURE_TYPE_SEQUENCE, self.options.featurizers)
        if not parts:
            raise UserError(
                f"There are no dense token features from {self.options.featurizers or 'any featurizer'}. "
                "Put rasa_nlu_ext.EncoderFeaturizer before this component."
            )
        return parts[0] if len(parts) == 1 else np.hstack(parts)
