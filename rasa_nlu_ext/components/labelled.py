"""Turns Rasa's messages into the arrays that classifiers take."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rasa.shared.nlu.constants import FEATURE_TYPE_SENTENCE, TEXT
from rasa.shared.nlu.training_data.message import Message

from rasa_nlu_ext.components.features import dense_parts, name_attribute
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.models.metric import Inputs
from rasa_nlu_ext.models.training_set import Row, TrainingSet, training_set


@dataclass(frozen=True)
class Labelled(TrainingSet):
    examples: list[Message]  # one for each row that is no name


def has_text(message: Message) -> bool:
    return bool((message.get(TEXT) or "").strip())


def sentence_parts(message: Message, featurizers: list[str] | None) -> list[np.ndarray]:
    parts = dense_parts(message, TEXT, FEATURE_TYPE_SENTENCE, featurizers)
    if not parts:
        origins = sorted({str(features.origin) for features in message.features if features.is_dense()})
        raise UserError(
            f"There are no dense sentence features from {featurizers or 'any featurizer'}. Put "
            f"rasa_nlu_ext.EncoderFeaturizer before this component, and give 'featurizers' only aliases from {origins}."
        )
    return parts


def message_inputs(message: Message, featurizers: list[str] | None) -> Inputs:
    return Inputs.of([message.get(TEXT)], sentence_parts(message, featurizers))


def labelled(messages: Sequence[Message], label_attribute: str, featurizers: list[str] | None) -> Labelled | None:
    """None if no message has both text and a label."""
    examples = [message for message in messages if message.get(label_attribute) and has_text(message)]
    if not examples:
        return None
    rows = [
        Row(message.get(label_attribute), message.get(TEXT), sentence_parts(message, featurizers))
        for message in examples
    ]
    one_of_each = {message.get(label_attribute): message for message in examples}
    attribute = name_attribute(label_attribute)
    data = training_set(
        rows, lambda label: dense_parts(one_of_each[label], attribute, FEATURE_TYPE_SENTENCE, featurizers)
    )
    return Labelled(**vars(data), examples=[examples[index] for index in data.order])
