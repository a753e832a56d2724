"""Labelled examples and their vectors, as `compare` and `prototypes` take them."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from rasa_nlu_ext.data import load_examples
from rasa_nlu_ext.data.source import Place
from rasa_nlu_ext.data.wording import did_you_mean
from rasa_nlu_ext.encoders.encoder import Encoder
from rasa_nlu_ext.encoders.vector_cache import cached_encodings
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.models.lvq import LVQSettings
from rasa_nlu_ext.models.metric import Inputs
from rasa_nlu_ext.models.training_set import Row, TrainingSet, stacked_inputs, training_set
from rasa_nlu_ext.options import parse_options
from rasa_nlu_ext.text import label_as_text


class Line(NamedTuple):
    label: str
    text: str
    place: Place


def add_intent_arguments(parser: argparse._ActionsContainer) -> None:
    add = parser.add_argument
    add("--retrieval-intent", metavar="NAME", help="take the answers of this retrieval intent in place of the intents")
    add("--lvq", action="append", default=[], metavar="OPTION=VALUE", help="an option of LVQClassifier; may repeat")


def lvq_settings(assignments: list[str]) -> LVQSettings:
    config = {}
    for assignment in assignments:
        name, _, value = assignment.partition("=")
        try:
            config[name] = yaml.safe_load(value)
        except yaml.YAMLError:
            config[name] = value
    return parse_options(LVQSettings, config)


def load_lines(paths: Iterable[Path], retrieval_intent: str | None) -> tuple[list[Line], str | None]:
    """The examples under the labels that the intent classifier learns, or those that the selector learns.

    Data that holds one retrieval intent and nothing else has only the latter. The retrieval intent is returned too.
    """
    examples = [example for example in load_examples(paths) if example.text.strip()]
    if not examples:
        raise UserError("All the examples are blank. Give the path of the training data.")
    retrieval_intents = {example.intent for example in examples if example.retrieval_key}
    if retrieval_intent is None and len({example.intent for example in examples}) == 1:
        retrieval_intent = next(iter(retrieval_intents), None)
    if retrieval_intent is None:
        return [Line(example.intent, example.text, example.place) for example in examples], None
    if retrieval_intent not in retrieval_intents:
        raise UserError(
            f"There are no examples labelled '{retrieval_intent}/...'. Name a retrieval intent of the data."
            + did_you_mean(retrieval_intent, retrieval_intents)
        )
    chosen = [example for example in examples if example.intent == retrieval_intent and example.retrieval_key]
    return [Line(example.label, example.text, example.place) for example in chosen], retrieval_intent


class Encoded:
    """The encodings of some lines and of their labels' names, each made once."""

    def __init__(self, encoder: Encoder, lines: Sequence[Line], *, with_pieces: bool = False) -> None:
        names = map(label_as_text, sorted({line.label for line in lines}))
        texts = [text for text in dict.fromkeys([*(line.text for line in lines), *names]) if text]
        self.encoding_of = dict(zip(texts, cached_encodings(encoder, texts, with_pieces=with_pieces), strict=True))

    def inputs(self, texts: Sequence[str]) -> Inputs:
        return stacked_inputs(texts, [self._parts(text) for text in texts])

    def training_set(self, lines: Sequence[Line]) -> TrainingSet:
        rows = [Row(line.label, line.text, self._parts(line.text)) for line in lines]
        return training_set(rows, lambda label: self._parts(label_as_text(label)))

    def _parts(self, text: str) -> list[np.ndarray]:
        return self.encoding_of[text].sentence_parts
