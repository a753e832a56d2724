"""The classifiers that `compare` can run. To add one, write its training function and list it in CLASSIFIERS."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, get_args

import numpy as np

from rasa_nlu_ext.cli.intent_data import Encoded
from rasa_nlu_ext.extras import import_extra
from rasa_nlu_ext.models.labels import membership
from rasa_nlu_ext.models.lvq import LVQSettings, train_lvq
from rasa_nlu_ext.models.metric import Inputs
from rasa_nlu_ext.models.prototypes import Rule
from rasa_nlu_ext.models.training_set import TrainingSet
from rasa_nlu_ext.vectors import unit_rows

# From texts and their inputs to the number of a class for each.
Predict = Callable[[list[str], Inputs], np.ndarray]


@dataclass(frozen=True)
class Task:
    data: TrainingSet
    encoded: Encoded
    lvq: LVQSettings
    seed: int


class Classifier(NamedTuple):
    train: Callable[[Task], Predict]
    by_default: bool = False
    reads_pieces: bool = False


def _nearest_neighbour(task: Task) -> Predict:
    vectors, labels = _sentence_vectors(task.data)
    return lambda texts, inputs: labels[(inputs.blocks[0] @ vectors.T).argmax(axis=1)]


def _class_means(task: Task) -> Predict:
    vectors, labels = _sentence_vectors(task.data)
    means = unit_rows(membership(labels, len(task.data.names)) @ vectors)
    return lambda texts, inputs: (inputs.blocks[0] @ means.T).argmax(axis=1)


def _sentence_vectors(data: TrainingSet) -> tuple[np.ndarray, np.ndarray]:
    return data.inputs.blocks[0][~data.is_name], data.labels[~data.is_name]


def _lvq(task: Task, *, changes: dict, read_out: bool) -> Predict:
    data, settings = task.data, replace(task.lvq, **changes, random_seed=task.lvq.random_seed + task.seed)
    # Calibration changes confidences and no prediction.
    model = train_lvq(data.inputs, data.labels, settings, is_name=data.is_name, calibrate=False)
    if read_out:
        return lambda texts, inputs: model.scores(inputs).argmax(axis=1)
    return lambda texts, inputs: model.classes[model.similarities(inputs).argmax(axis=1)]


def _network(name: str, task: Task) -> Predict:
    return getattr(import_extra("rasa_nlu_ext.cli.compare_networks", "rasa"), name)(task)


_LVQ_KINDS: dict[str, dict] = {**{rule: {"rule": rule} for rule in get_args(Rule)}, "unmoved": {"epochs": 0}}

CLASSIFIERS = {
    "nearest-neighbour": Classifier(_nearest_neighbour, by_default=True),
    "class-means": Classifier(_class_means, by_default=True),
    **{
        name: Classifier(partial(_lvq, changes=changes, read_out=True), by_default="rule" in changes)
        for name, changes in _LVQ_KINDS.items()
    },
    **{
        f"{name}-nearest": Classifier(partial(_lvq, changes=changes, read_out=False))
        for name, changes in _LVQ_KINDS.items()
    },
    "induction": Classifier(partial(_network, "induction")),
    "capsule": Classifier(partial(_network, "capsule"), reads_pieces=True),
}
