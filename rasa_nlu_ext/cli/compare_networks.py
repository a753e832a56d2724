"""The classifiers that need TensorFlow, trained as their components are by default. Imported only on request."""

from functools import partial

import numpy as np

from rasa_nlu_ext.cli.compare_classifiers import Predict, Task
from rasa_nlu_ext.encoders.alignment import token_rows
from rasa_nlu_ext.models import descent
from rasa_nlu_ext.models.capsule_task import CapsuleTask, capsule_scores
from rasa_nlu_ext.models.capsules import CapsuleSettings
from rasa_nlu_ext.models.induction import InductionSettings, InductionTask, induction_scores
from rasa_nlu_ext.models.lvq import LVQSettings, train_lvq
from rasa_nlu_ext.models.metric import Metric
from rasa_nlu_ext.models.multi_intent import label_parts
from rasa_nlu_ext.text import word_spans
from rasa_nlu_ext.vectors import unit_rows


def induction(task: Task) -> Predict:
    settings, metric = InductionSettings(), _metric(task)
    network = InductionTask(settings, unit_rows(metric.points(task.data.inputs).dense), task.data.labels)
    weights = _trained(network, task, settings.learning_rate, "induction")
    return lambda texts, inputs: induction_scores(settings, weights, unit_rows(metric.points(inputs).dense)).argmax(
        axis=1
    )


def capsule(task: Task) -> Predict:
    def tokens(text: str) -> np.ndarray:
        return token_rows(task.encoded.encoding_of[text], word_spans(text) or [(0, len(text))])

    data, settings, metric = task.data, CapsuleSettings(), _metric(task)
    rows = [tokens(text)[: 0 if is_name else None] for text, is_name in zip(data.texts, data.is_name, strict=True)]
    network = CapsuleTask(settings, rows, metric.points(data.inputs), data.labels, label_parts(data.names, "+"))
    score = partial(capsule_scores, settings, _trained(network, task, settings.learning_rate, "capsule"))
    return lambda texts, inputs: score(list(map(tokens, texts)), metric.points(inputs)).argmax(axis=1)


def _metric(task: Task) -> Metric:
    data, quick = task.data, LVQSettings.beside_a_network(task.seed)
    return train_lvq(data.inputs, data.labels, quick, is_name=data.is_name, calibrate=False).metric


def _trained(network: descent.Task, task: Task, rate: float, title: str) -> descent.Weights:
    epochs = network.automatic_epochs()
    return descent.train(network, task.data.is_name, epochs=epochs, learning_rate=rate, seed=task.seed, title=title)
