"""Turns Rasa's messages into the arrays that classifiers take."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rasa.shared.nlu.constants import FEATURE_TYPE_SENTENCE, TEXT
from rasa.shared.nlu.training_data.message import Message

from rasa_nlu_ext.components.features import dense_parts, name_attribute
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.models.metric import Inputs
from rasa_nlu_ext.text import label_as_text


@dataclass(frozen=True)
class Labelled:
    """Training examples in an order that does not depend on the files', then a row for each usable label name."""

    names: list[str]  # of the classes, sorted
    examples: list[Message]
    inputs: Inputs
    labels: np.ndarray
    is_name: np.ndarray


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
    examples.sort(key=lambda message: (message.get(label_attribute), message.get(TEXT)))
    rows = [
        (message.get(label_attribute), message.get(TEXT), sentence_parts(message, featurizers)) for message in examples
    ]

    one_of_each = {message.get(label_attribute): message for message in examples}
    uses = Counter(map(label_as_text, one_of_each))
    for label, message in one_of_each.items():
        parts = dense_parts(message, name_attribute(label_attribute), FEATURE_TYPE_SENTENCE, featurizers)
        # Names like `topic_1` and `topic_2` tell nothing apart, and only our featurizer encodes names.
        if uses[label_as_text(label)] == 1 and len(parts) == len(rows[0][2]):
            rows.append((label, label_as_text(label), parts))

    labels, texts, parts_by_row = zip(*rows, strict=True)
    index = {label: number for number, label in enumerate(one_of_each)}
    return Labelled(
        names=list(index),
        examples=examples,
        inputs=Inputs.of(texts, [np.vstack(block) for block in zip(*parts_by_row, strict=True)]),
        labels=np.array([index[label] for label in labels]),
        is_name=np.arange(len(rows)) >= len(examples),
    )
