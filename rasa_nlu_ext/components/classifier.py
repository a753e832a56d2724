"""The adapter that all our intent classifiers share."""

import logging
from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
from rasa.nlu.classifiers.classifier import IntentClassifier
from rasa.nlu.featurizers.dense_featurizer.dense_featurizer import DenseFeaturizer
from rasa.shared.nlu.constants import INTENT
from rasa.shared.nlu.training_data.message import Message
from rasa.shared.nlu.training_data.training_data import TrainingData

from rasa_nlu_ext.components.base import State, TrainableComponent
from rasa_nlu_ext.components.intents import ranking, set_intent
from rasa_nlu_ext.components.labelled import Labelled, has_text, labelled
from rasa_nlu_ext.cpus import one_blas_thread
from rasa_nlu_ext.options import bounded

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ClassifierOptions:
    featurizers: list[str] | None = None
    ranking_length: int = bounded(10, 0)


Options = TypeVar("Options", bound=ClassifierOptions)


class DenseClassifier(TrainableComponent[Options], IntentClassifier):
    """A subclass gives `options_class`, `fit_model`, `restore_model` and `confidences`."""

    intents: list[str] | None = None

    @abstractmethod
    def fit_model(self, data: Labelled, folder: Path) -> State:
        """Like `fit`."""

    @abstractmethod
    def restore_model(self, state: State, folder: Path) -> None:
        """Like `restore`."""

    @abstractmethod
    def confidences(self, message: Message) -> np.ndarray:
        """One for each of `intents`, for a message that is not blank."""

    @classmethod
    def required_components(cls) -> list[type]:
        return [DenseFeaturizer]

    def fit(self, training_data: TrainingData, folder: Path) -> State | None:
        data = labelled(training_data.intent_examples, INTENT, self.options.featurizers)
        if data is None:
            logger.warning(f"{type(self).__name__} has no intent examples to learn from, and will predict no intent.")
            return None
        return {"intents": data.names, **self.fit_model(data, folder)}

    def restore(self, state: State, folder: Path) -> None:
        self.intents = state["intents"]
        self.restore_model(state, folder)

    def process(self, messages: list[Message]) -> list[Message]:
        for message in messages:
            if self.intents and has_text(message):
                with one_blas_thread():
                    confidences = self.confidences(message)
                set_intent(message, ranking(self.intents, confidences, self.options.ranking_length))
            else:
                set_intent(message, [])
        return messages
