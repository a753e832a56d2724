"""What the capsule classifier and the induction network share: their inputs, their training and their confidences."""

import math
from abc import abstractmethod
from pathlib import Path
from typing import TypeVar, cast

import numpy as np
from rasa.shared.nlu.training_data.message import Message

from rasa_nlu_ext.components.base import State
from rasa_nlu_ext.components.classifier import ClassifierOptions, DenseClassifier
from rasa_nlu_ext.components.labelled import Labelled, message_inputs
from rasa_nlu_ext.components.storage import load_arrays, save_arrays
from rasa_nlu_ext.models import confidence, descent
from rasa_nlu_ext.models.arrays import Weights
from rasa_nlu_ext.models.lvq import LVQ, LVQSettings, train_lvq
from rasa_nlu_ext.models.metric import Points

_NETWORK = "network."  # before the names of its arrays

Options = TypeVar("Options", bound=ClassifierOptions)


class NetworkClassifier(DenseClassifier[Options]):
    """A subclass gives `options_class`, which is also a `descent.Schedule`, and `task` and `scores`.

    A quick LVQ is fitted beside the network. It gives the space in which the network sees whole messages, and the
    ceiling that keeps the confidence of gibberish low. It ranks only emoji and signs, which many encoders cannot read.
    """

    _lvq: LVQ
    _weights: Weights

    @abstractmethod
    def task(self, data: Labelled, points: Points) -> descent.Task:
        """`points` has one for each row of `data`."""

    @abstractmethod
    def scores(self, weights: Weights, message: Message, point: Points) -> np.ndarray:
        """(1, intents), for a message and its point."""

    def fit_model(self, data: Labelled, folder: Path) -> State:
        schedule = cast(descent.Schedule, self.options)
        quick = LVQSettings.beside_a_network(schedule.random_seed)
        self._lvq = train_lvq(data.inputs, data.labels, quick, is_name=data.is_name, calibrate=False)
        task = self.task(data, self._lvq.metric.points(data.inputs))
        weights = descent.train(
            task,
            data.is_name,
            epochs=schedule.epochs or max(1, math.ceil(self.epoch_fraction * task.automatic_epochs())),
            learning_rate=schedule.learning_rate,
            seed=schedule.random_seed,
            title=type(self).__name__,
            earlier=self._weights if self.intents == data.names else None,
        )
        save_arrays(folder, self._lvq.arrays() | {_NETWORK + name: array for name, array in weights.items()})
        return {}

    def restore_model(self, state: State, folder: Path) -> None:
        arrays = load_arrays(folder)
        self._lvq = LVQ.from_arrays(arrays)
        self._weights = {name.removeprefix(_NETWORK): arrays[name] for name in arrays if name.startswith(_NETWORK)}

    def confidences(self, message: Message) -> np.ndarray:
        inputs = message_inputs(message, self.options.featurizers)
        point = self._lvq.metric.points(inputs)
        scores, ceilings = self._lvq.scores_and_ceilings(inputs, point)
        if not inputs.has_words[0]:
            return confidence.confidences(scores, self._lvq.sharpness, ceilings)[0]
        scores = self.scores(self._weights, message, point)
        return confidence.confidences(scores, self._weights["sharpness"].item(), ceilings)[0]
