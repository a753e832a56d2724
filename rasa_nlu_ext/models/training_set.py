"""The arrays that a classifier learns from, built alike by `rasa train` and by the commands."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rasa_nlu_ext.models.metric import Inputs
from rasa_nlu_ext.text import label_as_text


class Row(NamedTuple):
    label: str
    text: str
    parts: list[np.ndarray]  # its dense sentence vectors


@dataclass(frozen=True)
class TrainingSet:
    """Training examples in an order that does not depend on the files', then a row for each usable label name."""

    names: list[str]  # of the classes, sorted
    texts: list[str]
    inputs: Inputs
    labels: np.ndarray
    is_name: np.ndarray
    order: list[int]  # where each example stood among those given


def training_set(examples: Sequence[Row], name_parts: Callable[[str], list[np.ndarray]]) -> TrainingSet:
    """`name_parts` gives the vectors of a label's name as text, as far as there are any."""
    order = sorted(range(len(examples)), key=lambda index: examples[index][:2])
    rows = [examples[index] for index in order]
    index_of = {label: index for index, label in enumerate(dict.fromkeys(row.label for row in rows))}
    uses = Counter(map(label_as_text, index_of))
    lines = {(row.label, _words(row.text)) for row in rows}
    line_uses = Counter(words for _, words in lines)
    for label in index_of:
        text = label_as_text(label)
        # Names like `topic_1` and `topic_2` tell nothing apart, and a name must not contest another class's line.
        is_telling = text and uses[text] == 1 and line_uses[text] == ((label, text) in lines)
        # Only our featurizer encodes names.
        if is_telling and len(parts := name_parts(label)) == len(rows[0].parts):
            rows.append(Row(label, text, parts))

    texts = [row.text for row in rows]
    return TrainingSet(
        names=list(index_of),
        texts=texts,
        inputs=stacked_inputs(texts, [row.parts for row in rows]),
        labels=np.array([index_of[row.label] for row in rows]),
        is_name=np.arange(len(rows)) >= len(examples),
        order=order,
    )


def _words(text: str) -> str:
    return label_as_text(text.replace("/", " "))


def stacked_inputs(texts: Sequence[str], parts_by_text: Sequence[list[np.ndarray]]) -> Inputs:
    return Inputs.of(texts, [np.vstack(block) for block in zip(*parts_by_text, strict=True)])
