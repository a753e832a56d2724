"""Labelled examples and their vectors, as `compare` and `prototypes` take them."""

import argparse
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from rasa_nlu_ext.cli.arguments import distinct
from rasa_nlu_ext.data import Example, load_examples
from rasa_nlu_ext.data.source import Place
from rasa_nlu_ext.encoders.encoder import Encoder
from rasa_nlu_ext.encoders.vector_cache import cached_encodings
from rasa_nlu_ext.errors import UserError
from rasa_nlu_ext.models.folds import deal_folds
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
    add("--answers", action="store_const", const=True, help="take the answers of retrieval intents, not the intents")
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


def load_lines(paths: Iterable[Path], *, answers: bool | None) -> tuple[list[Line], bool]:
    return lines_of(load_examples(paths), answers=answers)


def lines_of(examples: Sequence[Example], *, answers: bool | None) -> tuple[list[Line], bool]:
    """The examples, sorted, under the labels that the intent classifier learns or the `answers` that the selector does.

    With None, it is the answers if the data holds one retrieval intent and nothing else. The choice is returned too.
    """
    examples = [example for example in examples if example.text.strip()]
    if not examples:
        raise UserError("All the examples are blank. Give the path of the training data.")
    answered = [example for example in examples if example.retrieval_key]
    if answers is None:
        answers = bool(answered) and len({example.intent for example in examples}) == 1
    if not answers:
        return sorted(Line(example.intent, example.text, example.place) for example in examples), False
    if not answered:
        raise UserError(f"{examples[0].path} has no retrieval intents, such as 'faq/hours', and so no answers.")
    return sorted(Line(example.label, example.text, example.place) for example in answered), True


def held_out_parts(
    lines: list[Line], n_folds: int, random: np.random.Generator
) -> Iterator[tuple[list[Line], list[Line], np.ndarray]]:
    """Copies of a line share a fold, and a label's only text is never held out."""
    lone = lone_labels(lines)
    keys = distinct(line[:2] for line in lines if line.label not in lone)
    if not keys:
        raise UserError("Each intent has one example, so none can be held out. Add examples, or give --test FILE.")
    fold_of = dict(zip(keys, deal_folds([label for label, _ in keys], n_folds, random), strict=True))
    for fold in range(min(n_folds, len(keys))):
        held_out = [line for line in lines if fold_of.get(line[:2]) == fold]
        yield [line for line in lines if fold_of.get(line[:2]) != fold], held_out, np.full(len(held_out), fold)


def lone_labels(lines: list[Line]) -> set[str]:
    sizes = Counter(label for label, _ in {line[:2] for line in lines})
    return {label for label, size in sizes.items() if size == 1}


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
